//! Running a solver once, and saying how that went.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::own_report::OwnReport;
use super::protocol::{Job, Report, VERSION};
use super::{Cores, Input, Program, Solver};
use crate::exec::{End, Finished, Request, all_cpus, job_cpus};
use crate::objective::Objective;
use crate::record::{Outcome, Scope};

/// How long a batch of very short solves lasts.
const BATCH: Duration = Duration::from_millis(4);
/// The CPU time of a process includes its start, which comes before the wall clock starts.
const START_UP: Duration = Duration::from_millis(2);

/// One execution, before its answer is judged.
pub struct Execution {
    /// The process. Its `stdout` is the answer.
    pub process: Finished,
    pub outcome: Outcome,
    /// What the solver says it has proved; None if it claims that its answer is optimal.
    pub lower_bound: Option<Objective>,
    /// The mean of `iterations` solves, as is `cpu_ns`.
    pub wall_ns: u64,
    pub cpu_ns: u64,
    /// The part of `wall_ns` that it waited for a core. None if `wall_ns` is by its own clock.
    pub wait_ns: Option<u64>,
    pub iterations: u64,
    pub work: Option<u64>,
}

impl Solver {
    /// An error says nothing about the solver's answer: the machine, the harness or the solver's
    /// `prepare` failed, or its `output` file is missing.
    pub fn run(&self, input: &Input) -> Result<Execution> {
        self.run_wrapped(input, &|request| request)
    }

    /// Runs the request that `wrap` makes of the solver's own.
    pub fn run_wrapped(
        &self,
        input: &Input,
        wrap: &dyn Fn(Request) -> Request,
    ) -> Result<Execution> {
        let cpus = match self.cores {
            Cores::All => all_cpus()?,
            _ => job_cpus().into_iter().take(self.threads).collect(),
        };
        let (stdin, is_measured) = (input.bytes.clone(), self.is_measured);
        let start = |request| wrap(Request { cpus, stdin, is_measured, ..request }).run();
        match &self.program {
            Program::Builtin { info, binary, budget } => {
                // A batch must not be what makes a solve miss a short limit.
                let batch = BATCH.min(self.limits.time / 16).as_nanos() as u64;
                let job = Job {
                    protocol: VERSION,
                    puzzle: input.puzzle.clone(),
                    solver: info.name.into(),
                    threads: self.threads,
                    budget_ns: budget.map(|budget| budget.as_nanos() as u64),
                    batch_ns: if self.scope == Scope::Solve { batch } else { 0 },
                };
                let process = start(Request::new(job.command(binary)?, self.limits))?;
                let mut execution = Execution::of(process, self);
                if execution.is_finished() && execution.take_report(self.scope).is_none() {
                    execution.outcome = Outcome::Crash;
                    execution.process.usage.stderr_tail += "the worker printed no report";
                }
                Ok(execution)
            }
            Program::External { command, .. } => {
                let process =
                    self.handling.run(command, input, |it| start(it.request(self.limits)));
                let mut execution = Execution::of(process.with_context(|| self.label())?, self);
                if execution.is_finished() {
                    let taken = execution.take_own_report(self.scope);
                    taken.map_err(|cause| anyhow!("the stderr of `{}`: {cause}", self.name))?;
                }
                Ok(execution)
            }
        }
    }
}

impl Execution {
    fn of(process: Finished, solver: &Solver) -> Self {
        let usage = &process.usage;
        let refused = match solver.command() {
            Some(command) => command.filled_its_heap(&usage.stderr_tail),
            // Rust aborts alike on a refused allocation and on a stack overflow; only its words differ.
            None => usage.stderr_tail.contains("memory allocation of "),
        };
        let outcome = match usage.end {
            End::Exited(code) if solver.handling.accepts(code) => Outcome::Finished,
            End::TimeLimit => Outcome::Timeout,
            End::MemoryLimit => Outcome::Memory,
            End::OutputLimit => Outcome::OutputLimit,
            _ if refused => Outcome::Memory,
            _ => Outcome::Crash,
        };
        let inexact = matches!(solver.program, Program::External { exact: false, .. });
        Self {
            outcome,
            lower_bound: inexact.then_some(Objective::Value(0)),
            wall_ns: usage.wall.as_nanos() as u64,
            cpu_ns: usage.cpu.as_nanos() as u64,
            wait_ns: Some(usage.wait.as_nanos() as u64),
            iterations: 1,
            work: None,
            process,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.outcome == Outcome::Finished
    }

    pub fn answer(&self) -> &[u8] {
        &self.process.stdout
    }

    /// Whether it ran on several cores at once, or was seen ready to.
    pub fn used_threads(&self) -> bool {
        let usage = &self.process.usage;
        usage.busy_threads > 1 || usage.cpu > usage.wall.mul_f64(1.1) + START_UP
    }

    /// Takes an external solver's count, and its clock if that is what the scope asks for.
    fn take_own_report(&mut self, scope: Scope) -> Result<(), String> {
        let OwnReport { work, solve_ns } = OwnReport::read(&self.process.usage.stderr_tail)?;
        self.work = work;
        if scope == Scope::Solve {
            let solve_ns = solve_ns
                .ok_or("`scope = \"solve\"` needs a last line such as `gridbench: solve_ns=456`")?;
            if solve_ns > self.wall_ns {
                return Err(format!("`solve_ns={solve_ns}` is longer than the process ran"));
            }
            // A coarse clock reads 0, which no ratio can be taken of.
            (self.wall_ns, self.wait_ns) = (solve_ns.max(1), None);
        }
        Ok(())
    }

    /// Takes a worker's report off the front of the answer.
    fn take_report(&mut self, scope: Scope) -> Option<()> {
        let end = memchr::memchr(b'\n', &self.process.stdout)?;
        let Report { wall_ns, cpu_ns, iterations, lower_bound, work, peak_bytes } =
            serde_json::from_slice(&self.process.stdout[..end]).ok()?;
        self.lower_bound = Some(lower_bound.parse().ok()?);
        self.work = Some(work);
        self.process.usage.peak_rss = peak_bytes.unwrap_or(self.process.usage.peak_rss);
        if scope == Scope::Solve {
            // Any sleep of the process is assumed to be in the timed solves. The rest of their time
            // off the processor was spent waiting for a core.
            let slept = self.wall_ns.saturating_sub(self.cpu_ns + self.wait_ns?);
            let slept = slept.checked_div(iterations)?;
            self.wait_ns = Some(wall_ns.saturating_sub(cpu_ns).saturating_sub(slept));
            (self.wall_ns, self.cpu_ns, self.iterations) = (wall_ns, cpu_ns, iterations);
        }
        self.process.stdout.drain(..=end);
        Some(())
    }
}
