//! Running a program through a launcher process.

use std::hash::{BuildHasher, RandomState};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal};

use super::channel::{Channel, Order, Reply};
use super::pipes::{self, wait_for};
use super::pool::{ensure_job_goes_on, job_cpus};
use super::spawn::Stack;
use super::{End, Finished, LAUNCHER_VERB, Request, SELF, Scratch, Usage, lock, machine, tree};

/// How long after a time limit a silent launcher counts as lost.
const GRACE: Duration = Duration::from_secs(10);
/// How often a job that waits for a program checks whether it should stop.
const TICK: Duration = Duration::from_millis(50);
/// A batch system signals a job's processes one by one, so a program may die before the runner is
/// told. After a failure, the runner waits up to this long for its own signal.
const LONGEST_SIGNAL_DELAY: Duration = Duration::from_millis(500);
/// The same wait, before and after an execution that is repeated.
const SIGNAL_DELAY: Duration = Duration::from_millis(100);
/// How often in a row one execution may be suspended before that is an error.
const MOST_SUSPENSIONS: usize = 5;

/// Starts the name of every temporary folder of this process, and of no other.
pub(super) static TEMP_PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("gridbench-{:016x}-", RandomState::new().hash_one(())));

/// The launchers alive. Any other child of the runner was orphaned by a lost launcher.
static ALIVE: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
/// The launchers that wait for their next program.
static IDLE: Mutex<Vec<Launcher>> = Mutex::new(Vec::new());

impl Request {
    /// Returns once the program and all its descendants are gone. An error is never the
    /// program's fault: it is [`Cancelled`](super::Cancelled), the machine's or the harness's.
    ///
    /// An execution that may have been stopped or killed from outside is repeated. If that happens
    /// again, the program is blamed.
    pub fn run(&self) -> Result<Finished> {
        let program = self.words.first().context("the command is empty")?;
        let context = || format!("cannot run `{}`", program.display());
        let first = self.run_unsuspended().with_context(context)?;
        if !first.looks_interrupted() {
            return Ok(first);
        }
        wait_for_signal(SIGNAL_DELAY)?;
        let kills = machine::out_of_memory_kills();
        let second = self.run_unsuspended().with_context(context)?;
        if second.looks_interrupted() {
            wait_for_signal(SIGNAL_DELAY)?;
            if machine::out_of_memory_kills() != kills {
                let cause = second.excuse("the machine or the batch job ran out of memory");
                bail!("{}: {cause}", context());
            }
        }
        Ok(Finished { was_repeated: true, ..second })
    }

    fn run_unsuspended(&self) -> Result<Finished> {
        for attempt in 0..MOST_SUSPENSIONS {
            let output = Scratch::empty().context("cannot create a file in memory")?;
            let usage = match Launcher::on(&self.cpus)?.run(self, &output)? {
                Reply::Ended(usage) => usage,
                Reply::Suspended => continue,
                Reply::Failed(cause) => bail!(cause),
                Reply::Lost => Usage::default(),
            };
            let exited = matches!(usage.end, End::Exited(_));
            let stdout = if exited { output.read()? } else { Vec::new() };
            let (limits, stack, was_repeated) = (self.limits, Stack::of(self), attempt > 0);
            let finished = Finished { usage, stdout, limits, stack, was_repeated };
            if !finished.succeeded()
                && let Some(cause) = finished.machine_fault()
            {
                bail!(finished.excuse(&cause));
            }
            return Ok(finished);
        }
        bail!("the job was suspended or the machine stalled, {MOST_SUSPENSIONS} times in a row")
    }
}

impl Finished {
    /// An error if the machine may be to blame for this crash or wrong answer.
    pub fn rule_out_the_machine(&self) -> Result<()> {
        if let Some(cause) = self.machine_fault().or_else(|| self.shortfall()) {
            bail!(self.excuse(&cause));
        }
        // The program may have failed because the whole job is being terminated, so wait for that
        // signal. The wait is no longer than the program ran, which keeps short failures quick.
        wait_for_signal(self.usage.wall.min(LONGEST_SIGNAL_DELAY))
    }

    fn excuse(&self, cause: &str) -> String {
        format!("{cause}, so this result does not count: {}", self.describe())
    }
}

fn wait_for_signal(time: Duration) -> Result<()> {
    std::thread::sleep(time);
    Ok(ensure_job_goes_on()?)
}

/// Starts a launcher unless one is idle. It removes the temporary folders if the runner is killed.
pub(super) fn ensure_a_launcher() -> Result<()> {
    let launcher = Launcher::on(&[])?;
    lock(&IDLE).push(launcher);
    Ok(())
}

/// Ends the idle launchers, and waits for them.
pub fn shut_down() {
    lock(&IDLE).clear();
}

/// A process that runs programs one at a time, always on the same CPUs.
struct Launcher {
    child: Child,
    channel: Channel,
    cpus: Vec<usize>,
}

impl Launcher {
    /// An idle launcher on `cpus`, or else a new one. An empty `cpus` means the calling job's CPUs,
    /// or all if the job is not pinned.
    fn on(cpus: &[usize]) -> Result<Self> {
        ensure_job_goes_on()?;
        let cpus = [cpus.to_vec(), job_cpus()].into_iter().find(|cpus| !cpus.is_empty());
        let cpus = cpus.map_or_else(machine::all_cpus, Ok)?;
        let idle = lock(&IDLE).extract_if(.., |launcher| launcher.cpus == cpus).next();
        // A launcher that was killed while idle must not be held against the next program.
        let alive =
            idle.and_then(|mut one| matches!(one.child.try_wait(), Ok(None)).then_some(one));
        alive.map_or_else(|| Self::start(cpus).context("cannot start a launcher"), Ok)
    }

    fn start(cpus: Vec<usize>) -> Result<Self> {
        tree::adopt_orphans()?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut alive = lock(&ALIVE);
        // In its own process group, the launcher survives signals to the runner's group.
        let child = Command::new(SELF)
            .arg0("gridbench")
            .args([LAUNCHER_VERB, &TEMP_PREFIX])
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        alive.push(Pid::from_child(&child));
        drop(alive);
        let launcher = Self { child, channel: Channel(ours), cpus };
        let ready = launcher.channel.receive::<()>();
        ready.ok().context("it ended at once; check the limits that `ulimit -a` shows")?;
        machine::pin(Some(Pid::from_child(&launcher.child)), &launcher.cpus)?;
        Ok(launcher)
    }

    /// Afterwards the launcher is idle again if it replied, and is ended otherwise.
    fn run(mut self, request: &Request, output: &Scratch) -> Result<Reply> {
        let order = Order::Run { request: request.clone(), pipe_bytes: pipes::fair_capacity() };
        let files: Vec<_> =
            [output].into_iter().chain(&request.stdin).map(|it| it.0.as_fd()).collect();
        match self.channel.send(&order, &files) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => return Ok(Reply::Lost),
            sent => sent?,
        }
        // Ticks are counted, so that time spent suspended is not part of the timeout.
        for _ in 0..request.limits.time.saturating_add(GRACE).as_millis() / TICK.as_millis() {
            let mut watched = [PollFd::new(&self.channel.0, PollFlags::IN)];
            wait_for(&mut watched, TICK)?;
            ensure_job_goes_on()?;
            if !watched[0].revents().is_empty() {
                let Ok((reply, _)) = self.channel.receive() else { return Ok(Reply::Lost) };
                lock(&IDLE).push(self);
                return Ok(reply);
            }
        }
        self.child.kill()?;
        Ok(Reply::Lost)
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        let pid = Pid::from_child(&self.child);
        let _ = self.channel.send(&Order::Quit, &[]);
        // Once it has been reaped, its id may be another process's.
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = rustix::process::kill_process(pid, Signal::CONT);
        }
        let cleaned_up = self.child.wait().is_ok_and(|status| status.success());
        let mut alive = lock(&ALIVE);
        alive.retain(|&other| other != pid);
        if !cleaned_up {
            tree::kill_children_except(&alive);
        }
    }
}
