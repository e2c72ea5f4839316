//! Ctrl-C and SIGTERM, and the error of work that they or a job's deadline cut short.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

pub static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The error of work that was cut short, by a signal or by the deadline of its job.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

/// From now on, these signals only set [`INTERRUPTED`]. SIGHUP is left alone, so that `nohup` works.
pub fn catch_interrupts() -> io::Result<()> {
    let catch = |signal| signal_hook::flag::register(signal, INTERRUPTED.clone()).map(drop);
    catch(libc::SIGINT).and(catch(libc::SIGTERM))
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

pub fn ensure_not_interrupted() -> Result<(), Cancelled> {
    if is_interrupted() { Err(Cancelled) } else { Ok(()) }
}
