//! A stop signal that threads can both test and wait for.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};

use super::pipes::wait_for;

/// The error of work that was cut short by a [`Cancel`].
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

pub struct Cancel {
    fired: Arc<AtomicBool>,
    /// Readable from the moment of firing.
    reader: PipeReader,
    writer: PipeWriter,
}

impl Cancel {
    pub fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { fired: Arc::default(), reader, writer })
    }

    /// A `Cancel` that Ctrl-C and SIGTERM fire. SIGHUP is left alone, so that `nohup` works.
    pub fn on_interrupt() -> io::Result<Self> {
        let cancel = Self::new()?;
        for signal in [libc::SIGINT, libc::SIGTERM] {
            signal_hook::flag::register(signal, cancel.fired.clone())?;
            signal_hook::low_level::pipe::register(signal, cancel.writer.try_clone()?)?;
        }
        Ok(cancel)
    }

    pub fn fire(&self) {
        if !self.fired.swap(true, Ordering::SeqCst) {
            // The pipe is empty and its reader is ours, so this cannot fail.
            let _ = (&self.writer).write(b"!");
        }
    }

    pub fn is_fired(&self) -> bool {
        self.fired.load(Ordering::SeqCst)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_fired() { Err(Cancelled) } else { Ok(()) }
    }

    /// Waits until one of `cancels` fires, for at most `timeout`. May return early.
    pub fn wait_any(cancels: &[&Self], timeout: Duration) -> io::Result<()> {
        let watch = |&cancel| PollFd::new(cancel, PollFlags::IN);
        wait_for(&mut Vec::from_iter(cancels.iter().map(watch)), timeout)
    }

    pub fn flag(&self) -> &AtomicBool {
        &self.fired
    }
}

impl AsFd for Cancel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}
