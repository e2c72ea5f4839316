//! Running other programs under limits, and all else that touches the operating system.
//!
//! ```text
//! runner ── requests and replies ── launcher ── solver ── its children
//! ```
//!
//! Every program is started through a launcher, a small re-execution of this binary. A child's
//! peak memory starts from its parent's and a fork costs by the parent's size, so the big runner
//! never forks a solver. The launcher also outlives a killed runner for long enough to clean up.

mod accounts;
mod blame;
mod channel;
mod command;
mod finished;
mod interrupt;
mod launcher;
mod layout;
mod machine;
mod memory;
mod pipes;
mod pool;
mod scratch;
mod shell;
mod signals;
mod source;
mod spawn;
mod supervisor;
mod temp;
mod tree;
mod tuning;

use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use command::CommandLine;
pub use finished::Finished;
pub use interrupt::{
    Cancelled, INTERRUPTED, catch_interrupts, ensure_not_interrupted, is_interrupted,
};
pub use launcher::shut_down;
pub use layout::{LAYOUTS, shuffle_flag};
pub use machine::{all_cpus, cpu_count, cpu_name, host_name, os_name};
pub use memory::own_peak_without_code;
pub use pool::{JobPool, both, job_cpus, start_shared_threads};
pub use scratch::Scratch;
use serde::{Deserialize, Serialize};
pub use source::{BUILD_LIMITS, Language, MissingTool, SourceCode};
pub use supervisor::serve;
pub use temp::TempFolder;
pub use tuning::{cpu_time, fix_allocator_policy, report_full_files_as_errors, thread_cpu_time};

/// This binary, even after its file has been replaced.
pub const SELF: &str = "/proc/self/exe";
/// The first argument that makes this binary a launcher.
pub const LAUNCHER_VERB: &str = "launcher";

/// Locks a mutex whose value stays sound if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Wall time.
    pub time: Duration,
    /// Resident bytes of the whole process tree.
    pub memory: u64,
    /// Bytes on stdout.
    pub output: u64,
}

/// One program to run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    /// The program's path, then its arguments.
    pub words: Vec<OsString>,
    pub folder: Option<OsString>,
    /// Set on top of the environment that gridbench was given.
    pub env: Vec<(String, String)>,
    /// None for an empty input. It reaches the launcher as an open file.
    #[serde(skip)]
    pub stdin: Option<Scratch>,
    pub limits: Limits,
    /// The CPUs that it may use; if empty, those of the job that runs it.
    pub cpus: Vec<usize>,
    /// Lets the stack grow to the memory limit, as contest judges do.
    pub deep_stack: bool,
    /// Whether its time and memory are wanted. If not, it starts faster, and its [`Usage`] is only
    /// exact enough to hold it to its limits.
    pub is_measured: bool,
    /// How many bytes at the end of stderr are kept.
    pub stderr_kept: usize,
}

impl Request {
    pub fn new(words: Vec<OsString>, limits: Limits) -> Self {
        Self { words, limits, stderr_kept: 4096, ..Self::default() }
    }

    /// The size that its stack may grow to.
    pub fn stack_bytes(&self) -> u64 {
        spawn::Stack::of(self).wanted
    }

    pub fn reading(self, input: &[u8]) -> std::io::Result<Self> {
        Ok(Self { stdin: Some(Scratch::sealed(input)?), ..self })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    /// The program killed or stopped its launcher.
    #[default]
    LauncherLost,
}

/// What the launcher saw of one execution. The default stands for a lost launcher.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    pub end: End,
    pub wall: Duration,
    pub cpu: Duration,
    /// The part of `wall` for which the program was ready to run, but had no core.
    pub wait: Duration,
    /// Whether it may have written to anything but stdout and stderr.
    pub wrote_files: bool,
    pub peak_rss: u64,
    /// The most threads of one process that were seen ready to run at once.
    pub busy_threads: usize,
    pub stderr_tail: String,
    /// Whether a signal stopped the program for a while.
    was_stopped: bool,
}
