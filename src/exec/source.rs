//! Programs that are given as source files: how each language is built and run.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use super::{Cancelled, Limits, Request, TempFolder};

pub const BUILD_LIMITS: Limits =
    Limits { time: Duration::from_secs(1800), memory: u64::MAX, output: 1 << 28 };

const C_FLAGS: [&str; 5] = ["-O2", "-w", "-DONLINE_JUDGE", "-pthread", "-lm"];
/// Checks the syntax without writing a file. It also prints the interpreter's own path, so that a
/// version manager's wrapper around it is not timed.
const PYTHON_CHECK: &str = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec'); \
                            sys.stdout.write(sys.executable)";

/// The error of a build whose compiler or interpreter is not on this machine.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not installed")]
pub struct MissingTool(&'static str);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    C,
    Cpp,
    Rust,
    Java,
    Python,
    Python2,
    JavaScript,
}

impl Language {
    /// By the file's ending. Python 2 must be named in a `#!` line.
    pub fn of(path: &Path) -> Option<Self> {
        let ending = path.extension()?.to_str()?;
        let asks_for = |name| first_line(path).is_some_and(|line| line.contains(name));
        Some(match ending.to_lowercase().as_str() {
            "c" if ending == "c" => Self::C,
            "c" | "cc" | "cpp" | "cxx" | "c++" => Self::Cpp,
            "rs" => Self::Rust,
            "java" => Self::Java,
            "py2" => Self::Python2,
            "py" if asks_for("python2") => Self::Python2,
            "py" | "py3" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            _ => return None,
        })
    }
}

/// What follows `#!` on a file's first line. A CR stays part of it, as it does for the kernel.
pub(super) fn first_line(script: &Path) -> Option<String> {
    let head = head(script);
    let text = String::from_utf8_lossy(head.strip_prefix(b"#!")?);
    Some(text.split('\n').next()?.trim_start_matches([' ', '\t']).into())
}

/// Whether the file begins as a program that the kernel can start.
pub(super) fn is_program(path: &Path) -> bool {
    let head = head(path);
    head.starts_with(b"#!") || head.starts_with(b"\x7FELF")
}

fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    // Opening a pipe would block.
    if path.is_file() {
        let _ = fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    }
    head
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SourceCode {
    pub language: Language,
    /// Absolute paths; the main file comes first.
    pub files: Vec<PathBuf>,
    /// More arguments for a C, C++ or Rust compiler.
    pub flags: Vec<OsString>,
}

/// Source code that is ready to run. Dropping it removes what the build made.
#[derive(Debug)]
pub struct Built {
    language: Language,
    /// The binary, or the interpreter.
    program: PathBuf,
    /// What an interpreter is told to run.
    target: Vec<OsString>,
    /// The program, the source files, and all that the build made.
    pub(super) files: Vec<PathBuf>,
    _folder: TempFolder,
}

impl SourceCode {
    /// None if the file is in no language that gridbench builds.
    pub fn of(file: PathBuf) -> Option<Self> {
        Some(Self { language: Language::of(&file)?, files: vec![file], flags: Vec::new() })
    }

    /// Builds into a temporary folder, with the flags that a contest would use.
    pub fn build(&self) -> Result<Built> {
        let folder = TempFolder::new()?;
        let (out, main) = (folder.path(), &self.files[0]);
        let binary = out.join("program");
        let run = |tool, words: &[&[OsString]]| run_tool(tool, words.concat());
        let (sources, script) = (words(&self.files), words([main]));
        let to_binary = words([Path::new("-o"), &binary]);
        let (program, target) = match self.language {
            Language::C | Language::Cpp => {
                let rest = [to_binary, sources, words(C_FLAGS), self.flags.clone()].concat();
                let compile = |tool, standard: &str| run(tool, &[&words([standard]), &rest]);
                if self.language == Language::C {
                    compile("gcc", "-std=gnu17")?;
                } else if let Err(error) = compile("g++", "-std=gnu++23") {
                    // Before version 11, g++ refuses that name, and C++20 is the newest that it has.
                    if !error.to_string().contains("-std=gnu++23") {
                        return Err(error);
                    }
                    compile("g++", "-std=gnu++2a")?;
                }
                (binary, Vec::new())
            }
            Language::Rust => {
                let mut flags = words(["-O", "-Awarnings", "--crate-name=main"]);
                // rustc refuses a second edition.
                if !self.flags.iter().any(|flag| flag.to_string_lossy().starts_with("--edition")) {
                    flags.push("--edition=2021".into());
                }
                run("rustc", &[&flags, &to_binary, &script, &self.flags])?;
                (binary, Vec::new())
            }
            Language::Java => {
                let flags = words(["-encoding", "UTF-8", "-nowarn", "-sourcepath"]);
                let places = words([main.parent().unwrap_or(out), Path::new("-d"), out]);
                let named = self.files.iter().map(|file| named_for_javac(file, &folder));
                run("javac", &[&flags, &places, &words(named.collect::<Result<Vec<_>>>()?)])?;
                (find("java")?, words([Path::new("-cp"), out, &main_class(out, main)?]))
            }
            Language::Python | Language::Python2 => {
                let tool = if self.language == Language::Python { "python3" } else { "python2" };
                let interpreter = run(tool, &[&words(["-c", PYTHON_CHECK]), &script])?;
                (String::from_utf8(interpreter)?.into(), script)
            }
            Language::JavaScript => {
                run("node", &[&words(["--check"]), &script])?;
                (find("node")?, script)
            }
        };
        let made = files_in(out).filter(|file| *file != program);
        let files = [program.clone()].into_iter().chain(self.files.clone()).chain(made).collect();
        Ok(Built { language: self.language, program, target, files, _folder: folder })
    }
}

impl Built {
    /// Whether it ended by filling the heap that [`Self::words`] gave it.
    pub(super) fn filled_its_heap(&self, stderr: &str) -> bool {
        match self.language {
            Language::Java => stderr.contains("java.lang.OutOfMemoryError: Java heap space"),
            Language::JavaScript => stderr.contains("JavaScript heap out of memory"),
            _ => false,
        }
    }

    /// The words that run it. Java and Node ignore the stack limit and size their heap by the
    /// host, so they are told both.
    pub(super) fn words(&self, memory_limit: u64) -> Vec<OsString> {
        let mebibytes = (memory_limit >> 20).clamp(32, 1 << 16);
        // The rest is for the runtime itself.
        let heap = mebibytes - (mebibytes / 4).min(64);
        let stack = (mebibytes / 2).min(512);
        let flags = match self.language {
            Language::C | Language::Cpp | Language::Rust => Vec::new(),
            Language::Java => vec![
                format!("-Xss{stack}m"),
                format!("-Xmx{heap}m"),
                // A small young generation leaves room for one large array.
                format!("-Xmn{}m", heap / 8),
                "-XX:+UseSerialGC".into(),
                "-XX:-UsePerfData".into(),
                "-Dfile.encoding=UTF-8".into(),
                // Since Java 19, the locale decides this one.
                "-Dstdout.encoding=UTF-8".into(),
            ],
            // Without it, an import would leave `__pycache__` in the user's folder.
            Language::Python | Language::Python2 => vec!["-B".into()],
            Language::JavaScript => {
                vec![
                    format!("--stack-size={}", stack << 10),
                    format!("--max-old-space-size={heap}"),
                ]
            }
        };
        [words([&self.program]), words(flags), self.target.clone()].concat()
    }
}

fn words(items: impl IntoIterator<Item: Into<OsString>>) -> Vec<OsString> {
    items.into_iter().map(Into::into).collect()
}

fn find(tool: &'static str) -> Result<PathBuf, MissingTool> {
    which::which(tool).map_err(|_| MissingTool(tool))
}

/// Returns what the tool printed.
fn run_tool(tool: &'static str, rest: Vec<OsString>) -> Result<Vec<u8>> {
    let program = words([find(tool)?]);
    let run = |rest| Request::new([program.clone(), rest].concat(), BUILD_LIMITS).run();
    let error = match run(rest) {
        Ok(finished) if finished.succeeded() => return Ok(finished.stdout),
        Ok(finished) => {
            anyhow!("`{tool}`: {}\n{}", finished.ending(), finished.usage.stderr_tail.trim_end())
        }
        Err(error) => error,
    };
    // A version manager's wrapper is on `PATH` even if it has no such tool.
    let starts = run(words(["--version"])).is_ok_and(|finished| finished.succeeded());
    Err(if starts || error.is::<Cancelled>() { error } else { MissingTool(tool).into() })
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

/// javac wants a public class in a file of its name, but `a.java` often holds `public class Main`.
fn named_for_javac(file: &Path, folder: &TempFolder) -> Result<PathBuf> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    let declaration = text.lines().find_map(|line| {
        line.strip_prefix("public class ").or(line.strip_prefix("public final class "))
    });
    let ends_name = |letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$';
    match declaration.and_then(|rest| rest.split(ends_name).next()) {
        Some(name) if file.file_stem() != Some(name.as_ref()) => {
            folder.write(&format!("{name}.java"), &bytes)
        }
        _ => Ok(file.into()),
    }
}

/// The class with a `main` method; of several, the one named like the source file.
fn main_class(classes: &Path, source: &Path) -> Result<PathBuf> {
    let has_main = |class: &PathBuf| {
        // In a class file, a name follows its length.
        let names_main = |bytes: Vec<u8>| memchr::memmem::find(&bytes, b"\0\x04main").is_some();
        class.extension() == Some("class".as_ref()) && fs::read(class).is_ok_and(names_main)
    };
    let class = files_in(classes).filter(has_main).min_by_key(|class| {
        let stem = class.file_stem();
        (stem != source.file_stem(), stem != Some("Main".as_ref()), class.as_os_str().len())
    });
    let class = class.context("no class has a `main` method")?;
    Ok(class.strip_prefix(classes)?.with_extension(""))
}
