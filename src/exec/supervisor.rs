//! The launcher process: runs one program at a time, holds it to its limits and accounts for it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::signalfd::SignalFd;
use rustix::event::{PollFd, PollFlags};

use super::accounts::{Accounts, OwnWait};
use super::channel::{Channel, Order, Reply};
use super::memory::MemoryMeter;
use super::pipes::{Drain, wait_for};
use super::signals::{self, take_interruption};
use super::spawn::Spawner;
use super::tree::{self, ProcEntry, Reaped, Wait};
use super::{End, Request, Usage, cpu_time, temp};

/// How often memory is read.
const TICK: Duration = Duration::from_millis(10);
/// If the launcher wakes this late, it was frozen. That is the only sign of a paused container,
/// which gets no SIGSTOP.
const STALL: Duration = Duration::from_millis(250);
const NOT_STARTED: &str = "it could not be started";

/// Serves the orders that come through the socket on stdin. If the runner is killed, this removes
/// its temporary folders, whose names start with `temp_prefix`.
pub fn serve(temp_prefix: &str) -> io::Result<()> {
    tree::adopt_orphans()?;
    // With its own name, the launcher survives `killall gridbench` and can clean up.
    rustix::thread::set_name(c"gb-launcher")?;
    let mut supervisor = Supervisor {
        runner: Channel(io::stdin().as_fd().try_clone_to_owned()?.into()),
        signals: signals::hold()?,
        spawner: Spawner::new()?,
        own_wait: OwnWait::open(),
        buffer: vec![0; 1 << 16],
    };
    supervisor.runner.send(&(), &[])?;
    loop {
        match supervisor.runner.receive() {
            Ok((Order::Run { request, pipe_bytes }, files)) => {
                let outcome = supervisor.execute(&request, pipe_bytes, files);
                tree::kill_all(drop);
                let reply = outcome.unwrap_or_else(|error| Reply::Failed(format!("{error:#}")));
                // If the runner has gone, the next `receive` finds that out.
                let _ = supervisor.runner.send(&reply, &[]);
            }
            Ok((Order::Quit, _)) => return Ok(()),
            Err(error) => {
                temp::remove_all(temp_prefix);
                return Err(error);
            }
        }
    }
}

struct Supervisor {
    runner: Channel,
    signals: SignalFd,
    spawner: &'static Spawner,
    own_wait: OwnWait,
    buffer: Vec<u8>,
}

/// One program while it runs.
struct Watch<'a> {
    request: &'a Request,
    pid: i32,
    stdout: Drain,
    stderr: Drain,
    output: File,
    memory: MemoryMeter,
    seen: Seen,
}

/// What a program has done so far.
#[derive(Default)]
struct Seen {
    output_bytes: u64,
    stderr_bytes: u64,
    stderr_tail: Vec<u8>,
    accounts: Accounts,
    cpu: Duration,
    busy_threads: usize,
    was_stopped: bool,
    /// The time for which the launcher was frozen.
    stalled: Duration,
}

impl Supervisor {
    fn execute(&mut self, request: &Request, pipe_bytes: usize, files: Vec<File>) -> Result<Reply> {
        let mut files = files.into_iter();
        let output = files.next().context("too many open files")?;
        let input = match files.next() {
            // Opened again, the input is read-only and is read from its start.
            Some(input) => File::open(format!("/proc/self/fd/{}", input.as_raw_fd()))?,
            None => File::open("/dev/null")?,
        };
        let (stdout, stdout_end) = Drain::new(pipe_bytes)?;
        let (stderr, stderr_end) = Drain::new(pipe_bytes)?;
        // Signals that came between two executions disturbed neither.
        take_interruption(&mut self.signals);
        let streams = [input.into(), stdout_end.into(), stderr_end.into()];
        let pid = self.spawner.spawn(request, streams).context(NOT_STARTED)?;
        let (memory, seen) = (MemoryMeter::new(request.limits.memory), Seen::default());
        let mut watch = Watch { request, pid, stdout, stderr, output, memory, seen };
        let reply = self.supervise(&mut watch)?;
        self.spawner.failure(request).map_or(Ok(reply), Err).context(NOT_STARTED)
    }

    fn supervise(&mut self, watch: &mut Watch) -> Result<Reply> {
        let mut next_tick = Instant::now() + TICK;
        let mut ticks = 0u64;
        let mut idle_before = Duration::ZERO;
        let cpu_at_start = cpu_time();
        let (mut changed, mut waited) = (None, self.own_wait.total());
        let (end, wall, own_wait) = loop {
            // One SIGCHLD may stand for several children, so look again at once after each.
            if self.wait(watch, if changed.is_some() { Instant::now() } else { next_tick })? {
                bail!("the runner has given up on it");
            }
            if let Some(interruption) = take_interruption(&mut self.signals) {
                return Ok(interruption);
            }
            changed = tree::changed_child();
            let wall = self.spawner.elapsed();
            // `wall` includes the launcher's own wait for a core before it noticed the exit.
            let own_wait = self.own_wait.total().saturating_sub(waited);
            waited += own_wait;
            let ended = changed.and_then(|child| watch.reap(child));
            let idle = wall.saturating_sub(cpu_time() - cpu_at_start);
            if idle > idle_before + STALL {
                watch.seen.stalled += idle - idle_before;
            }
            idle_before = idle;
            if let Some(end) = ended {
                break (end, wall, own_wait);
            }
            watch.pump(&mut self.buffer)?;
            if Instant::now() >= next_tick {
                watch.memory.sample();
                ticks += 1;
                // Threads are counted ever more rarely, since that takes time from the program.
                if ticks.is_power_of_two() {
                    watch.seen.busy_threads = watch.seen.busy_threads.max(tree::busy_threads());
                }
                next_tick = Instant::now() + TICK;
            }
            if let Some(end) = watch.over_limit(wall) {
                break (end, wall, own_wait);
            }
        };
        // A suspension may also have come just before the clock was read.
        if let Some(interruption) = take_interruption(&mut self.signals) {
            return Ok(interruption);
        }
        // A short stall in a long execution is ordinary noise.
        if watch.seen.stalled > wall / 10 {
            return Ok(Reply::Suspended);
        }
        tree::kill_all(|child| watch.charge(&child));
        watch.pump(&mut self.buffer)?;
        // A limit can also be passed between the last look and the exit.
        let (end, seen) = (watch.over_limit(wall).unwrap_or(end), &watch.seen);
        let wait = seen.accounts.wait.saturating_sub(self.spawner.wait_before_start());
        Ok(Reply::Ended(Usage {
            end,
            wall,
            cpu: seen.cpu,
            // Other threads may run while one waits, so the wait is capped at wall minus CPU time.
            wait: (wait + own_wait).min(wall.saturating_sub(seen.cpu)),
            wrote_files: seen.accounts.written != Some(seen.output_bytes + seen.stderr_bytes),
            peak_rss: watch.memory.peak(),
            busy_threads: seen.busy_threads,
            stderr_tail: String::from_utf8_lossy(&seen.stderr_tail).into_owned(),
            was_stopped: seen.was_stopped,
        }))
    }

    /// Sleeps until there is something to do. True if the runner has quit or died.
    fn wait(&self, watch: &Watch, next_tick: Instant) -> io::Result<bool> {
        let now = Instant::now();
        let drains = [&watch.stdout, &watch.stderr];
        let wake =
            drains.iter().filter_map(|drain| drain.wakes_at(now)).fold(next_tick, Instant::min);
        let time_left = watch.request.limits.time.saturating_sub(self.spawner.elapsed());
        let mut watched = vec![
            PollFd::new(&self.runner.0, PollFlags::IN),
            PollFd::new(&self.signals, PollFlags::IN),
        ];
        let pipes = drains.iter().filter_map(|drain| drain.watched(now));
        watched.extend(pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        wait_for(&mut watched, wake.saturating_duration_since(now).min(time_left))?;
        Ok(!watched[0].revents().is_empty())
    }
}

impl Watch<'_> {
    fn charge(&mut self, child: &Reaped) {
        self.seen.cpu += child.cpu;
        self.memory.record(child.peak_rss);
    }

    /// Reaps the child `pid`, and says how it ended if it is the program itself.
    fn reap(&mut self, pid: i32) -> Option<End> {
        if pid == self.pid && self.request.is_measured {
            self.seen.accounts = ProcEntry::of_child(pid).map(Accounts::of).unwrap_or_default();
        }
        let Wait::Reaped(child) = tree::reap_one(pid) else {
            self.seen.was_stopped = true;
            return None;
        };
        self.charge(&child);
        let status = ExitStatus::from_raw(child.status);
        let end = status.code().map(End::Exited).or(status.signal().map(End::Signalled));
        end.filter(|_| pid == self.pid)
    }

    fn pump(&mut self, buffer: &mut [u8]) -> Result<()> {
        let keep = |bytes: &[u8]| {
            self.seen.output_bytes += bytes.len() as u64;
            self.output.write_all(bytes)
        };
        match self.stdout.pump(buffer, keep) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                bail!("its output is larger than the inherited `ulimit -f` allows")
            }
            result => result.context("cannot keep its output")?,
        }
        let (tail, kept) = (&mut self.seen.stderr_tail, self.request.stderr_kept);
        Ok(self.stderr.pump(buffer, |bytes| {
            tail.extend(&bytes[bytes.len().saturating_sub(kept)..]);
            tail.drain(..tail.len().saturating_sub(kept));
            self.seen.stderr_bytes += bytes.len() as u64;
            Ok(())
        })?)
    }

    fn over_limit(&self, wall: Duration) -> Option<End> {
        if self.memory.peak() > self.request.limits.memory {
            Some(End::MemoryLimit)
        } else if self.seen.output_bytes > self.request.limits.output {
            Some(End::OutputLimit)
        } else {
            (wall >= self.request.limits.time).then_some(End::TimeLimit)
        }
    }
}
