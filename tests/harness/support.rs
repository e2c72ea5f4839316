//! A scratch folder to run gridbench in, and ways to look at what it did.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal};

pub const GRIDBENCH: &str = env!("CARGO_BIN_EXE_gridbench");
/// The best is 4 moves, though P and K are 2 apart.
pub const BOARD: &str = "3\nPXK\n.#.\nXXX\n";
/// A shell command that prints a right answer to [`BOARD`].
pub const RIGHT: &str = "printf '4\\n2 2\\nDPPG\\n'";

pub type Row = HashMap<String, String>;

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Said {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Said {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Said {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "`{text}` is missing from\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

impl Folder {
    /// Holds [`BOARD`] as `board.in`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("board.in", BOARD);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_program(&self, name: &str, content: &str) {
        // Written by a child: a file that this process held open could be busy in another test's fork.
        self.write("draft", content);
        fs::set_permissions(self.path("draft"), fs::Permissions::from_mode(0o755)).unwrap();
        self.shell(&format!("cp draft {name}")).exits(0);
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(GRIDBENCH);
        command.args(shlex::split(line).unwrap()).current_dir(self.path("")).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    pub fn run(&self, line: &str) -> Said {
        self.command(line).output().unwrap().into()
    }

    pub fn start(&self, line: &str) -> Child {
        Self::spawn(self.command(line))
    }

    /// In a process group of its own, as a terminal would start it.
    pub fn spawn(mut command: Command) -> Child {
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a shell line, in which `$G` is gridbench.
    pub fn shell(&self, line: &str) -> Said {
        Command::new("sh")
            .args(["-c", line])
            .env("G", GRIDBENCH)
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .current_dir(self.path(""))
            .output()
            .unwrap()
            .into()
    }

    /// Times the shell script `script` as the solver `it` on `board.in`, into `out`.
    pub fn run_script(&self, script: &str, options: &str) -> Said {
        self.write("it.sh", script);
        self.run(&format!("run --input board.in --external 'it=sh it.sh' --out out {options}"))
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.csv("out/timings.csv")
    }

    pub fn info(&self) -> serde_json::Value {
        serde_json::from_str(&self.read("out/run.json")).unwrap()
    }

    /// Waits until the file has at least `count` whole lines.
    pub fn await_lines(&self, name: &str, count: usize) {
        let lines =
            || fs::read_to_string(self.path(name)).unwrap_or_default().matches('\n').count();
        await_that(&format!("{name} has {count} lines"), || lines() >= count);
    }

    /// Those of the process ids in the file `pids` that are still there.
    pub fn survivors(&self) -> Vec<String> {
        let pids = self.read("pids");
        assert!(!pids.is_empty());
        pids.split_whitespace()
            .filter(|pid| Path::new("/proc").join(pid).exists())
            .map(Into::into)
            .collect()
    }
}

pub fn is_installed(tool: &str) -> bool {
    let found = Folder::new().shell(&format!("command -v {tool}")).code == Some(0);
    if !found {
        eprintln!("skipped, since {tool} is missing");
    }
    found
}

pub fn await_that(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Signals the child's whole process group, and waits for the child.
pub fn signal(child: Child, signal: Signal) -> Said {
    rustix::process::kill_process_group(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

/// The named columns of each row, joined by spaces.
pub fn columns(rows: &[Row], names: &str) -> Vec<String> {
    rows.iter()
        .map(|row| Vec::from_iter(names.split(' ').map(|name| &*row[name])).join(" "))
        .collect()
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// The program of `tests/solvers` for a puzzle, compiled once.
pub fn test_solver(puzzle: &str) -> &'static str {
    static BUILT: LazyLock<HashMap<&str, OnceLock<String>>> =
        LazyLock::new(|| ["bomberman", "boggle"].map(|name| (name, OnceLock::new())).into());
    BUILT[puzzle].get_or_init(|| {
        let source = format!("{}/tests/solvers/{puzzle}.rs", env!("CARGO_MANIFEST_DIR"));
        let built = format!("{}/{puzzle}-solver", env!("CARGO_TARGET_TMPDIR"));
        // Another test process may be building or running it too.
        let drafts = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let draft = drafts.path().join("solver");
        let status = Command::new("rustc")
            .args(["-O", "--edition=2024", &source, "-o"])
            .arg(&draft)
            .status();
        assert!(status.unwrap().success());
        fs::rename(draft, &built).unwrap();
        shlex::try_quote(&built).unwrap().into()
    })
}
