//! The signals that a launcher reads from a file instead of receiving.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::FromRawFd;

use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};

use super::channel::Reply;

/// Those that a terminal or a batch system ends a job with.
const TERMINATING: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

pub fn held() -> libc::sigset_t {
    // SAFETY: the set is initialised by `sigemptyset` before valid signal numbers are added.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        for signal in TERMINATING.into_iter().chain([SIGCHLD, SIGCONT, SIGXFSZ]) {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

/// Readable while a signal is pending.
pub struct Signals(pub File);

impl Signals {
    pub fn hold() -> io::Result<Self> {
        let set = held();
        // SAFETY: `set` is initialised, and a descriptor from `signalfd` has no other owner.
        unsafe {
            // An inherited "ignore" would have the kernel discard exit statuses.
            libc::signal(SIGCHLD, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
            match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                -1 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(File::from_raw_fd(descriptor))),
            }
        }
    }

    /// Takes all pending signals, and returns the reply if one of them spoils an execution.
    pub fn take_interruption(&self) -> Option<Reply> {
        const RECORD: usize = size_of::<libc::signalfd_siginfo>();
        // Each held signal can be pending once, so this has room for all.
        let mut records = [0; 16 * RECORD];
        let length = (&self.0).read(&mut records).ok()?;
        let came = |signal: i32| {
            records[..length].chunks(RECORD).any(|record| record.starts_with(&signal.to_ne_bytes()))
        };
        if TERMINATING.into_iter().any(came) {
            Some(Reply::Lost)
        } else {
            came(SIGCONT).then_some(Reply::Suspended)
        }
    }
}
