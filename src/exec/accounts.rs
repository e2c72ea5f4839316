//! A process's scheduling and I/O statistics. They are left empty if the kernel keeps none.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use super::tree::ProcEntry;

pub const OWN_SCHEDSTAT: &str = "/proc/self/schedstat";

/// What can be read of a process after it has ended, until it is reaped.
#[derive(Default)]
pub struct Accounts {
    /// How long its first thread was ready to run while its core ran something else.
    pub wait: Duration,
    /// The bytes that it and its children wrote, to any file or pipe.
    pub written: Option<u64>,
}

impl Accounts {
    pub fn of(process: ProcEntry) -> Self {
        let written = || {
            let io = process.read("io")?;
            io.lines().find_map(|line| line.strip_prefix("wchar: "))?.parse().ok()
        };
        let wait = wait_in(process.read("schedstat").unwrap_or_default().as_bytes());
        Self { wait, written: written() }
    }
}

/// Reads how long this process has waited for a core so far.
pub struct OwnWait(Option<File>);

impl OwnWait {
    pub fn open() -> Self {
        Self(File::open(OWN_SCHEDSTAT).ok())
    }

    pub fn total(&self) -> Duration {
        let mut bytes = [0; 64];
        let length = self.0.as_ref().and_then(|file| file.read_at(&mut bytes, 0).ok());
        wait_in(&bytes[..length.unwrap_or(0)])
    }
}

pub fn wait_in(schedstat: &[u8]) -> Duration {
    let text = String::from_utf8_lossy(schedstat);
    Duration::from_nanos(text.split(' ').nth(1).and_then(|wait| wait.parse().ok()).unwrap_or(0))
}
