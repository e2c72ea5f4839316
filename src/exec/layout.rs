//! One source file built in several code layouts.
//!
//! Where a function lies changes its speed, and unrelated edits move it. So each layout is one sample
//! of the places that the functions could have had.

use std::fs;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::source::Built;
use super::{Language, SourceCode, TempFolder, ensure_not_interrupted};

/// How many layouts each side of a gate gets.
pub const LAYOUTS: usize = 16;

/// Tells lld to put the functions in the random order `seed`. Other linkers refuse it.
pub fn shuffle_flag(seed: usize) -> String {
    format!("-Clink-arg=-Wl,--shuffle-sections=.text*={seed}")
}

impl SourceCode {
    /// Whether it is compiled to machine code.
    pub fn is_native(&self) -> bool {
        matches!(self.language, Language::C | Language::Cpp | Language::Rust)
    }

    /// Builds native code that is known to compile. It has no layouts if the tools cannot make them,
    /// as for several C files, or for Rust without lld.
    pub fn build_layouts(&self) -> Result<Vec<Arc<Built>>> {
        let layouts = TempFolder::new().and_then(|folder| {
            let sources = self.in_each_layout(&folder)?;
            sources.par_iter().map(|source| source.build().map(Arc::new)).collect()
        });
        ensure_not_interrupted()?;
        Ok(layouts.unwrap_or_default())
    }

    /// What to build for each layout. C and C++ are compiled only once, to assembly in `folder`.
    fn in_each_layout(&self, folder: &TempFolder) -> Result<Vec<Self>> {
        let with_flag =
            |flag: &str| Self { flags: [&self.flags[..], &[flag.into()]].concat(), ..self.clone() };
        if self.language == Language::Rust {
            return Ok((1..=LAYOUTS).map(|seed| with_flag(&shuffle_flag(seed))).collect());
        }
        let assembly = fs::read_to_string(&with_flag("-S").build()?.files[0])?;
        let write = |layout| {
            let file =
                folder.write(&format!("{layout}.s"), laid_out(&assembly, layout).as_bytes())?;
            Ok(Self { files: vec![file], ..self.clone() })
        };
        (0..LAYOUTS).map(write).collect()
    }
}

/// `assembly` with each function, and the zeroed variables, at their places in `layout`.
fn laid_out(assembly: &str, layout: usize) -> String {
    const BEFORE_A_NAME: [&str; 5] = [".p2align", ".align", ".globl", ".weak", ".hidden"];
    let mut text = format!("\t.bss\n{}\t.text\n", padding(".bss", layout));
    // The padding goes before a function's own directives, so that its alignment still holds.
    let mut start = text.len();
    for line in assembly.lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            [".type", name, "@function" | "%function"] => {
                text.insert_str(start, &padding(name, layout))
            }
            [directive, ..] if BEFORE_A_NAME.contains(&directive) => {
                text.extend([line, "\n"]);
                continue;
            }
            _ => {}
        }
        text.extend([line, "\n"]);
        start = text.len();
    }
    text
}

/// Assembly that pads to the offset of `name` within a 4096-byte page. Only the name and layout
/// decide the offset, so a function has the same one on both sides of a pair. The cache line is
/// random, and successive layouts cycle through the four 16-byte slots of a line.
fn padding(name: &str, layout: usize) -> String {
    let random = |text: &str| usize::from(Sha256::digest(text)[0]);
    let line = random(&format!("{name} {layout}")) % 64;
    let place = (random(&format!("{name} round {}", layout / 4)) + layout) % 4;
    format!("\t.p2align 12\n\t.fill {}\n", 64 * line + 16 * place)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::process::Command;

    use super::*;

    /// Prints the place of `work` in its page, once an exception has passed through that function.
    const PROGRAM: &str = r#"
        extern "C" int printf(const char*, ...);
        __attribute__((noinline)) void work(int count) { if (count) throw count; }
        int main(int count, char**) {
            try { work(count); } catch (int) { printf("%ld", (long)work % 4096); }
        }"#;

    fn places(source: &str) -> Vec<usize> {
        let folder = tempfile::tempdir().unwrap();
        let run = |line: &str| {
            let output =
                Command::new("sh").args(["-c", line]).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        fs::write(folder.path().join("a.cpp"), source).unwrap();
        let assembly = run("g++ -O2 -S -o - a.cpp");
        let place = |layout| {
            fs::write(folder.path().join("a.s"), laid_out(&assembly, layout)).unwrap();
            run("g++ a.s && ./a.out").parse().unwrap()
        };
        (0..8).map(place).collect()
    }

    #[test]
    fn a_function_moves_with_the_layout_and_not_with_unrelated_code() {
        if which::which("g++").is_err() {
            return eprintln!("skipped: g++ is not installed");
        }
        let found = places(PROGRAM);
        let distinct =
            |part: fn(&usize) -> usize| found.iter().map(part).collect::<HashSet<_>>().len();
        assert!(
            distinct(|place| place % 64) == 4 && distinct(|place| place / 64) >= 6,
            "{found:?}"
        );
        assert_eq!(places(&format!("int unrelated(int x) {{ return x / 7; }} {PROGRAM}")), found);
    }
}
