//! Callgrind's options, and reading what it leaves behind.
//!
//! The format is described at <https://valgrind.org/docs/manual/cl-format.html>.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::NoCount;
use crate::solver::SOLVE_SYMBOL;

const LONGEST_NAME: usize = 300;

/// The instructions that each function executed itself, without its callees.
pub type Costs = HashMap<String, u64>;

/// What is counted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// A worker's solve.
    Solve,
    /// A program and all its children.
    Whole,
}

/// Valgrind's options. It writes into `folder`, and so leaves the program's stderr alone. Each
/// process writes files named `dump.PID` or `dump.PID.N`. One that has started a program, and is
/// not just a fork, also writes `log.PID`.
pub fn options(extent: Extent, folder: &Path, stack_bytes: u64) -> Vec<OsString> {
    let folder = folder.to_string_lossy().replace('%', "%%");
    let mut options = format!(
        "--tool=callgrind --quiet --command-line-only=yes --vgdb=no --fair-sched=try \
         --trace-children=yes --child-silent-after-fork=yes --compress-strings=no \
         --compress-pos=no --separate-recs=1 --main-stacksize={stack_bytes}"
    );
    options += &match extent {
        // Only the thread that enters the function is counted, so valgrind must stop at a second.
        Extent::Solve => format!(" --max-threads=2 --toggle-collect={SOLVE_SYMBOL}"),
        // A dump resets the counts. Without one, a fork would inherit them and an `exec` lose them.
        Extent::Whole => " --dump-before=fork --dump-before=vfork --dump-before=posix_spawn* \
            --dump-before=execve"
            .into(),
    };
    let files =
        [format!("--callgrind-out-file={folder}/dump.%p"), format!("--log-file={folder}/log.%p")];
    options.split_whitespace().map(String::from).chain(files).map(OsString::from).collect()
}

/// Each file in `folder` whose name starts with `prefix`: the rest of its name, and its text.
fn read_files(folder: &Path, prefix: &str) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(rest) = entry.file_name().to_string_lossy().strip_prefix(prefix) {
            files.push((rest.into(), String::from_utf8_lossy(&fs::read(entry.path())?).into()));
        }
    }
    Ok(files)
}

/// The costs of all the processes that wrote into `folder`.
pub fn read_costs(folder: &Path) -> Result<Costs> {
    let mut costs = Costs::new();
    for (suffix, dump) in read_files(folder, "dump.")? {
        // Callgrind finds `fork` by its symbol. If there is none, the child's dump starts at the
        // beginning of its parent, and holds the parent's instructions a second time.
        let process = suffix.split('.').next().unwrap_or_default();
        let is_fork = !folder.join(format!("log.{process}")).exists();
        ensure!(!(is_fork && dump.contains("Timerange: Basic block 0 -")), NoCount::HiddenFork);
        add_dump(&mut costs, &dump);
    }
    Ok(costs)
}

/// Why a program failed under valgrind, if valgrind said so.
pub fn read_complaint(folder: &Path) -> Result<Option<String>> {
    let log = String::from_iter(read_files(folder, "log.")?.into_iter().map(|(_, text)| text));
    ensure!(!log.contains("--max-threads"), NoCount::Threads);
    let messages = log.lines().filter_map(|line| line.strip_prefix("==")?.split_once("== "));
    Ok(messages.map(|(_, text)| text.trim()).find(|text| !text.is_empty()).map(String::from))
}

fn add_dump(costs: &mut Costs, dump: &str) {
    let (mut object, mut function) = (Path::new(""), String::new());
    let mut is_call = false;
    for line in dump.lines() {
        if let Some(path) = line.strip_prefix("ob=") {
            object = Path::new(path);
        } else if let Some(symbol) = line.strip_prefix("fn=") {
            function = stable_name(symbol, object);
        } else if line.starts_with(|first: char| first.is_ascii_digit()) && !is_call {
            let cost = line.split(' ').nth(1).and_then(|cost| cost.parse::<u64>().ok());
            *costs.entry(function.clone()).or_default() += cost.unwrap_or(0);
        }
        // The line after a call gives the callee's cost, which the callee's own entry has too.
        is_call = line.starts_with("calls=");
    }
}

/// A demangled symbol without the parts that change from one build to the next.
fn stable_name(symbol: &str, object: &Path) -> String {
    if symbol.starts_with("0x") {
        return format!("(unnamed code in {})", object.file_name().unwrap_or_default().display());
    }
    let suffixes =
        [" [clone ", ".llvm.", ".constprop.", ".isra.", ".part.", ".lto_priv.", ".cold", "@"];
    let end = suffixes.iter().filter_map(|suffix| symbol.find(suffix)).min();
    let mut name = &symbol[..end.unwrap_or(symbol.len())];
    if let Some((path, hash)) = name.rsplit_once("::h")
        && hash.len() == 16
        && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
    {
        name = path;
    }
    name.chars().take(LONGEST_NAME).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_charged_for_its_own_instructions_only() {
        let dump = "events: Ir\nsummary: 36\n\nob=/bin/it\nfl=a.c\nfn=main\n3 5\ncfn=work\n\
            calls=2 9\n4 30\nfi=b.h\n5 1\n\nfn=work.part.0\n9 20\nfn=work\n9 6\nfn=0x0010\n0 4\n\ntotals: 36\n";
        let mut costs = Costs::new();
        add_dump(&mut costs, dump);
        let expected = [("main", 6), ("work", 26), ("(unnamed code in it)", 4)];
        assert_eq!(costs, expected.map(|(name, count)| (name.into(), count)).into());
    }

    #[test]
    fn names_lose_what_differs_between_builds() {
        for (symbol, name) in [
            ("app::solve::h0123456789abcdef.llvm.42", "app::solve"),
            ("dfs(int, int) [clone .isra.0]", "dfs(int, int)"),
            ("memcpy@@GLIBC_2.14", "memcpy"),
            ("app::helper", "app::helper"),
        ] {
            assert_eq!(stable_name(symbol, Path::new("")), name);
        }
    }
}
