//! The signals that a launcher reads from a file instead of receiving.

use std::io;

use nix::sys::signal::Signal::{self, *};
use nix::sys::signalfd::{SfdFlags, SigSet, SignalFd};

use super::channel::Reply;

/// Those that a terminal or a batch system ends a job with.
const TERMINATING: [Signal; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

pub fn held() -> SigSet {
    TERMINATING.into_iter().chain([SIGCHLD, SIGCONT, SIGXFSZ]).collect()
}

/// Blocks the [`held`] signals. The result is readable while one is pending.
pub fn hold() -> io::Result<SignalFd> {
    // An inherited "ignore" would have the kernel discard exit statuses.
    // SAFETY: the default action runs no code of ours.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    held().thread_block()?;
    Ok(SignalFd::with_flags(&held(), SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?)
}

/// Takes all pending signals, and returns the reply if one of them spoils an execution.
pub fn take_interruption(signals: &mut SignalFd) -> Option<Reply> {
    let pending = Vec::from_iter(signals.map(|record| record.ssi_signo));
    let came = |signal: Signal| pending.contains(&(signal as u32));
    if TERMINATING.into_iter().any(came) {
        Some(Reply::Lost)
    } else {
        came(SIGCONT).then_some(Reply::Suspended)
    }
}
