//! Telling the machine's failure from the program's.
//!
//! The kernel does not say that a process ran into a `ulimit`: a system call fails, and each
//! program reacts differently. So a limit is blamed if it is set and the symptoms match it.

use rustix::process::{Resource, getrlimit};

use super::machine::inherited_memory_limit;
use super::{End, Finished};
use crate::units;

/// What C, C++, Rust, Python, Java, Node and the sanitizers print when they are refused memory.
const NO_MEMORY: &[&str] = &[
    "cannot allocate",
    "bad_alloc",
    "memory allocation of",
    "memoryerror",
    "memory exhausted",
    "out of memory",
    "could not reserve",
    "could not allocate",
    "insufficient memory",
    "failed to allocate",
    "failed to reserve",
    "failed to map segment",
    "fatal process oom",
];
/// What they and the shells print when they are refused a process or a thread.
const NO_PROCESS: &[&str] = &[
    "resource temporarily unavailable",
    "cannot fork",
    "can't start new thread",
    "unable to create native thread",
    "pthread_create",
    "uv_thread_create",
];
const STACK_OVERFLOW: &[&str] = &["has overflowed its stack", "Sanitizer: stack-overflow"];
const FILE_TOO_LARGE: &[&str] = &["file too large", "file size limit exceeded"];
const NO_DESCRIPTOR: &[&str] = &["too many open files"];
const DISK_FULL: &[&str] = &["no space left on device", "disk quota exceeded"];
/// What the loader, a shell or `env` prints before it exits with 126 or 127.
const NOT_STARTED: &[&str] = &[
    "error while loading shared libraries",
    "symbol lookup error",
    "not found",
    "no such file or directory",
    "permission denied",
    "exec format error",
    "text file busy",
];

/// Only a `ulimit` below these is blamed. A program that needs more is at fault itself.
const USUAL_OPEN_FILES: u64 = 1024;
const USUAL_PROCESSES: u64 = 4097;

fn inherited(option: &str, amount: &str) -> String {
    format!("it ran under an inherited `ulimit {option}` of {amount}")
}

impl Finished {
    /// The signal that killed the program, or that its exit code reports in a shell's manner.
    pub(super) fn signal(&self) -> Option<i32> {
        match self.usage.end {
            End::Signalled(signal) => Some(signal),
            End::Exited(code @ 129..=159) => Some(code - 128),
            _ => None,
        }
    }

    /// Whether it ended as it would have if a batch system had stopped or terminated it.
    pub(super) fn looks_interrupted(&self) -> bool {
        use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
        let from_outside = [SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU];
        self.usage.was_stopped
            || self.usage.end == End::LauncherLost
            || self.signal().is_some_and(|signal| from_outside.contains(&signal))
    }

    /// The machine's failure that the program ran into, if any, whatever its exit code.
    pub(super) fn machine_fault(&self) -> Option<String> {
        if matches!(self.usage.end, End::MemoryLimit | End::OutputLimit) {
            return None;
        }
        let stderr = self.usage.stderr_tail.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
        let limit = |resource| getrlimit(resource).current;

        if let Some(bytes) = limit(Resource::Fsize)
            && (self.signal() == Some(libc::SIGXFSZ) || says(FILE_TOO_LARGE))
        {
            return Some(inherited("-f", &units::bytes(bytes as f64)));
        }
        // The kernel enforces this limit by a coarser clock than the one that it reports.
        if let Some(seconds) = limit(Resource::Cpu)
            && self.usage.end != End::TimeLimit
            && self.usage.cpu.as_secs_f64() >= 0.75 * seconds as f64
        {
            return Some(inherited("-t", &format!("{seconds} s")));
        }
        if let Some((bytes, option)) = inherited_memory_limit()
            && (says(NO_MEMORY) || says(NO_PROCESS))
        {
            return Some(inherited(option, &units::bytes(bytes as f64)));
        }
        if let Some(count @ ..USUAL_PROCESSES) = limit(Resource::Nproc)
            && says(NO_PROCESS)
        {
            return Some(inherited("-u", &format!("{count} processes")));
        }
        if let Some(count @ ..USUAL_OPEN_FILES) = limit(Resource::Nofile)
            && says(NO_DESCRIPTOR)
        {
            return Some(inherited("-n", &format!("{count} open files")));
        }
        if says(DISK_FULL) {
            return Some("a disk is full".into());
        }
        let not_started = matches!(self.usage.end, End::Exited(126 | 127)) && says(NOT_STARTED);
        let old_library = !self.succeeded() && says(&["' not found (required by "]);
        (not_started || old_library).then(|| "it or a program in it could not be started".into())
    }

    /// Why a crash proves nothing: the program had less memory or stack than it was promised.
    pub(super) fn shortfall(&self) -> Option<String> {
        let (promised, end) = (self.limits.memory, &self.usage.end);
        if self.succeeded() || !matches!(end, End::Exited(_) | End::Signalled(_)) {
            return None;
        }
        if let Some((bytes, option)) = inherited_memory_limit()
            && bytes < promised
            && promised < u64::MAX
        {
            let limit = inherited(option, &units::bytes(bytes as f64));
            return Some(format!("{limit}, which is below its memory limit"));
        }
        let stack = self.stack.granted.filter(|&granted| granted < self.stack.wanted)?;
        // A segfault counts as a stack overflow only if the peak reached the stack's size.
        let filled = self.signal() == Some(libc::SIGSEGV) && self.usage.peak_rss >= stack;
        let said = STACK_OVERFLOW.iter().any(|phrase| self.usage.stderr_tail.contains(phrase));
        let limit = inherited("-s", &units::bytes(stack as f64));
        (filled || said).then(|| format!("{limit}, which its stack may have passed"))
    }
}
