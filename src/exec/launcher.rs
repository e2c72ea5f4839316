//! Starting a launcher process and sending it programs to run.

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
use super::spawn::Stack;
use super::{Cancel, End, Finished, LAUNCHER_VERB, Request, SELF, Scratch, Usage};
use super::{lock, machine, tree};

/// How long after a time limit a silent launcher counts as lost.
const GRACE: Duration = Duration::from_secs(10);
/// A batch system signals a job's processes one by one, so a program may die before the runner is
/// told. The runner waits up to this long for its signal, or `SIGNAL_DELAY` around a repeat.
const LONGEST_SIGNAL_DELAY: Duration = Duration::from_millis(500);
const SIGNAL_DELAY: Duration = Duration::from_millis(100);
/// How often in a row one execution may be suspended before that is an error.
const MOST_SUSPENSIONS: usize = 5;

/// Starts the name of every temporary folder of this process, and of no other.
pub(super) static TEMP_PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("gridbench-{:016x}-", RandomState::new().hash_one(())));

/// The launchers alive. Any other child of the runner was orphaned by a lost launcher.
static LAUNCHERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// Runs programs one at a time. Its process starts on first use and again after a loss.
pub struct Launcher<'a> {
    process: Option<Process>,
    /// See [`Self::within`].
    time_cap: Option<Duration>,
    cancel: &'a Cancel,
    repeats: u64,
}

/// What must be ruled out before a crash or a wrong answer is held against a program.
#[derive(Debug, Clone)]
pub struct OutsideCause {
    wall: Duration,
    machine_fault: Option<String>,
}

impl Finished {
    pub fn outside_cause(&self) -> OutsideCause {
        let cause = self.machine_fault().or_else(|| self.shortfall());
        OutsideCause {
            wall: self.usage.wall,
            machine_fault: cause.map(|cause| self.excuse(&cause)),
        }
    }

    fn excuse(&self, cause: &str) -> String {
        format!("{cause}, so this result does not count: {}", self.describe())
    }
}

impl OutsideCause {
    /// Fails if the machine may be to blame.
    pub fn rule_out(&self, launcher: &Launcher) -> Result<()> {
        if let Some(fault) = &self.machine_fault {
            bail!("{fault}");
        }
        // The program may have failed because the whole job is being terminated, so wait for that
        // signal. The wait is no longer than the program ran, which keeps short failures quick.
        launcher.wait_for_signal(self.wall.min(LONGEST_SIGNAL_DELAY))
    }
}

impl<'a> Launcher<'a> {
    pub fn new(cancel: &'a Cancel) -> Self {
        Self { process: None, time_cap: None, cancel, repeats: 0 }
    }

    /// How often an execution has been started again.
    pub fn repeats(&self) -> u64 {
        self.repeats
    }

    /// Runs `calls`, whose programs get at most `limit` each, whatever their own time limit.
    pub fn within<T>(&mut self, limit: Option<Duration>, calls: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.time_cap, limit);
        let result = calls(self);
        self.time_cap = outer;
        result
    }

    /// Returns once the program and all its descendants are gone. An error is never the
    /// program's fault: it is [`Cancelled`](super::Cancelled), the machine's or the harness's.
    ///
    /// An execution that may have been stopped or killed from outside is repeated. If that happens
    /// again, the program is blamed.
    pub fn run(&mut self, mut request: Request) -> Result<Finished> {
        request.limits.time = request.limits.time.min(self.time_cap.unwrap_or(Duration::MAX));
        let program = request.words.first().context("the command is empty")?;
        let context = || format!("cannot run `{}`", program.display());
        let first = self.run_unsuspended(&request).with_context(context)?;
        if !first.looks_interrupted() {
            return Ok(first);
        }
        self.wait_for_signal(SIGNAL_DELAY)?;
        self.repeats += 1;
        let kills = machine::out_of_memory_kills();
        let second = self.run_unsuspended(&request).with_context(context)?;
        if second.looks_interrupted() {
            self.wait_for_signal(SIGNAL_DELAY)?;
            if machine::out_of_memory_kills() != kills {
                let cause = second.excuse("the machine or the batch job ran out of memory");
                bail!("{}: {cause}", context());
            }
        }
        Ok(second)
    }

    fn run_unsuspended(&mut self, request: &Request) -> Result<Finished> {
        for _ in 0..MOST_SUSPENSIONS {
            let output = Scratch::empty().context("cannot create a file in memory")?;
            let usage = match self.exchange(request, &output)? {
                Some(Reply::Ended(usage)) => usage,
                Some(Reply::Suspended) => {
                    self.repeats += 1;
                    continue;
                }
                Some(Reply::Failed(cause)) => bail!(cause),
                Some(Reply::Signalled | Reply::Ready) | None => Usage::of_lost_launcher(),
            };
            let exited = matches!(usage.end, End::Exited(_));
            let stdout = if exited { output.read()? } else { Vec::new() };
            let finished =
                Finished { usage, stdout, limits: request.limits, stack: Stack::of(request) };
            if !finished.succeeded()
                && let Some(cause) = finished.machine_fault()
            {
                bail!(finished.excuse(&cause));
            }
            return Ok(finished);
        }
        bail!("the job was suspended or the machine stalled, {MOST_SUSPENSIONS} times in a row")
    }

    /// None if the launcher is lost.
    fn exchange(&mut self, request: &Request, output: &Scratch) -> Result<Option<Reply>> {
        let cancel = self.cancel;
        let process = self.start()?;
        let order = Order::Run { request: request.clone(), pipe_bytes: pipes::fair_capacity() };
        let files: Vec<_> = [output].into_iter().chain(&request.stdin).map(AsFd::as_fd).collect();
        let reply = match process.channel.send(&order, &files) {
            Ok(()) => process.await_reply(request.limits.time.saturating_add(GRACE), cancel),
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(None),
            Err(error) => Err(error.into()),
        };
        if !matches!(reply, Ok(Some(_))) {
            self.process = None;
        }
        reply
    }

    /// Makes sure that the launcher's process is there.
    pub(super) fn start(&mut self) -> Result<&mut Process> {
        self.cancel.check()?;
        let process = match self.process.take() {
            Some(process) => process,
            None => Process::start(self.cancel).context("cannot start a launcher")?,
        };
        Ok(self.process.insert(process))
    }

    fn wait_for_signal(&self, timeout: Duration) -> Result<()> {
        Cancel::wait_any(&[self.cancel], timeout)?;
        Ok(self.cancel.check()?)
    }
}

pub(super) struct Process {
    child: Child,
    channel: Channel,
}

impl Process {
    fn start(cancel: &Cancel) -> Result<Self> {
        tree::adopt_orphans()?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut known = lock(&LAUNCHERS);
        // In its own process group, the launcher survives signals to the runner's group.
        let child = Command::new(SELF)
            .arg0("gridbench")
            .arg(LAUNCHER_VERB)
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        known.push(Pid::from_child(&child));
        drop(known);
        let mut process = Self { child, channel: Channel(ours) };
        process.channel.send(&Order::Start { temp_prefix: TEMP_PREFIX.clone() }, &[])?;
        match process.await_reply(GRACE, cancel)? {
            Some(Reply::Ready) => Ok(process),
            _ => bail!("it ended at once; check the limits that `ulimit -a` shows"),
        }
    }

    /// None if the launcher has died, or was silent for `timeout` and has been killed.
    fn await_reply(&mut self, timeout: Duration, cancel: &Cancel) -> Result<Option<Reply>> {
        // This counts one-second waits, so that time spent suspended is not part of the timeout.
        for _ in 0..=timeout.as_secs() {
            let mut watched =
                [PollFd::new(&self.channel, PollFlags::IN), PollFd::new(cancel, PollFlags::IN)];
            wait_for(&mut watched, Duration::from_secs(1))?;
            cancel.check()?;
            if !watched[0].revents().is_empty() {
                return Ok(self.channel.receive().ok().map(|(reply, _)| reply));
            }
        }
        self.child.kill()?;
        Ok(None)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let pid = Pid::from_child(&self.child);
        let _ = self.channel.send(&Order::Quit, &[]);
        let _ = rustix::process::kill_process(pid, Signal::CONT);
        let cleaned_up = self.child.wait().is_ok_and(|status| status.success());
        let mut known = lock(&LAUNCHERS);
        known.retain(|&other| other != pid);
        if !cleaned_up {
            tree::kill_children_except(&known);
        }
    }
}
