//! Draining a program's output without slowing it down.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, Timespec, poll};
use rustix::io::Errno;

const MOST_CAPACITY: usize = 1 << 20;
const LEAST_CAPACITY: usize = 1 << 16;
/// Once the pipes of one user hold 64 MiB, Linux gives that user's new ones 8 KiB. A run takes at
/// most this much, and leaves the rest to its programs.
const ALL_PIPES: usize = 48 << 20;
/// The launcher shares a core with the program, so waking for each small write would be charged to
/// it. After a read below this size, the pipe is left to fill for 1 ns per byte of its capacity.
const SMALL_READ: usize = 1 << 15;

/// The size for each of a job's two pipes. Other runs of this user share the same 64 MiB, so at
/// least one job is assumed for each of the machine's CPUs.
pub fn fair_capacity() -> usize {
    // SAFETY: `sysconf` only reads a setting.
    static CPUS: LazyLock<libc::c_long> =
        LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) });
    let jobs = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    capacity_for(jobs.max(usize::try_from(*CPUS).unwrap_or(1)))
}

fn capacity_for(jobs: usize) -> usize {
    // The kernel would round up to a power of two.
    1 << (ALL_PIPES / 2 / jobs).clamp(LEAST_CAPACITY, MOST_CAPACITY).ilog2()
}

/// Waits until one of `watched` is ready, `timeout` has passed or a signal was handled.
pub fn wait_for(watched: &mut [PollFd<'_>], timeout: Duration) -> io::Result<()> {
    match poll(watched, Timespec::try_from(timeout).ok().as_ref()) {
        Ok(_) | Err(Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

pub struct Drain {
    /// None once every writer has gone.
    pipe: Option<PipeReader>,
    capacity: usize,
    resting_until: Instant,
}

impl Drain {
    pub fn new(capacity: usize) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        // Where this is refused, the default size only costs more wake-ups.
        let _ = rustix::pipe::fcntl_setpipe_size(&reader, capacity);
        Ok((Self { pipe: Some(reader), capacity, resting_until: Instant::now() }, writer))
    }

    /// The pipe, if it should be watched now.
    pub fn watched(&self, now: Instant) -> Option<&PipeReader> {
        self.pipe.as_ref().filter(|_| now >= self.resting_until)
    }

    /// When its rest ends, if it is resting.
    pub fn wakes_at(&self, now: Instant) -> Option<Instant> {
        self.pipe.as_ref().and(Some(self.resting_until)).filter(|&until| now < until)
    }

    /// Hands at most a pipeful to `sink`.
    pub fn pump(
        &mut self,
        buffer: &mut [u8],
        mut sink: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut total = 0;
        while let Some(pipe) = self.pipe.as_mut().filter(|_| total < self.capacity) {
            match pipe.read(buffer) {
                Ok(0) => self.pipe = None,
                Ok(count) => {
                    sink(&buffer[..count])?;
                    total += count;
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        if (1..SMALL_READ).contains(&total) {
            self.resting_until = Instant::now() + Duration::from_nanos(self.capacity as u64);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pipes_of_all_jobs_stay_within_the_allowance() {
        assert_eq!(capacity_for(24), MOST_CAPACITY);
        for jobs in 1..=384 {
            assert!(2 * jobs * capacity_for(jobs) <= ALL_PIPES, "{jobs} jobs");
        }
    }
}
