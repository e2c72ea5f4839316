//! Counting a solver's instructions with valgrind's callgrind, in an execution of its own.

mod callgrind;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use callgrind::{Costs, Extent};

use crate::exec::{Executor, Limits, Request, SELF, TempFolder, lock};
use crate::judge::{Judge, Submission};
use crate::objective::Objective;
use crate::record::{Outcome, Profile, Scope, Verdict};
use crate::solver::{Execution, Program, Solver};
use crate::text::printable;

/// How many times slower a program may be under callgrind, and how long it may take to start.
const SLOWDOWN: u32 = 100;
const START_TIME: Duration = Duration::from_secs(60);
/// Callgrind's own memory.
const EXTRA_MEMORY: u64 = 1 << 30;
/// A count repeats if a second one differs from it by no more than this fraction.
const AGREEMENT: f64 = 0.001;

/// Why a solver has no count on an input, where another attempt would not help.
#[derive(Debug, thiserror::Error)]
pub enum NoCount {
    #[error("it uses threads, and only one thread of a built-in solver can be counted")]
    Threads,
    #[error("it stops by its budget, so its count cannot repeat")]
    Budget,
    #[error("its work or its result varies, so its count cannot repeat")]
    ResultVaries,
    /// With the difference between two counts, as a fraction.
    #[error("its count does not repeat")]
    CountVaries(f64),
    #[error("it forks where valgrind sees no `fork` symbol, as in a stripped static program")]
    HiddenFork,
}

/// The count of an execution whose answer was valid.
pub struct Count {
    costs: Costs,
    pub objective: Option<Objective>,
    pub work: Option<u64>,
}

impl Count {
    pub fn total(&self) -> u64 {
        self.costs.values().sum()
    }

    pub fn profile(&self) -> Profile {
        Profile::new(self.costs.clone())
    }

    /// How much higher the total of `other` is, as a fraction.
    fn growth(&self, other: &Costs) -> f64 {
        other.values().sum::<u64>() as f64 / self.total() as f64 - 1.0
    }
}

pub fn is_available() -> bool {
    find_valgrind().is_ok()
}

/// The error says how to install it.
pub fn find_valgrind() -> Result<PathBuf> {
    which::which("valgrind").ok().context(
        "counting instructions needs valgrind, which is not on the PATH; on Debian or Ubuntu, \
         install it with `sudo apt-get install valgrind`",
    )
}

pub struct Counter {
    valgrind: PathBuf,
    /// Holds a copy of this binary, if its file has been replaced.
    own_copy: Mutex<Option<TempFolder>>,
}

impl Counter {
    pub fn new() -> Result<Self> {
        Ok(Self { valgrind: find_valgrind()?, own_copy: Mutex::default() })
    }

    /// Counts `solver` once on the judge's input, and has its answer judged.
    pub fn count(
        &self,
        solver: &Solver,
        judge: &mut Judge,
        executor: &mut Executor,
    ) -> Result<Count> {
        ensure!(solver.command().is_some() || solver.threads == 1, NoCount::Threads);
        let (execution, costs) = self.execute(solver, &[], judge, executor)?;
        let judgement = judge.judge(&Submission::of(solver, &execution), executor)?;
        if matches!(judgement.verdict, Verdict::Invalid | Verdict::Suboptimal) {
            bail!("its answer under valgrind is wrong: {}", judgement.note);
        }
        let has_budget = matches!(solver.program, Program::Builtin { budget: Some(_), .. });
        let bounds = execution.lower_bound.zip(judgement.objective);
        let has_gap = bounds.is_some_and(|(lower, upper)| lower < upper);
        ensure!(!(has_budget && has_gap), NoCount::Budget);
        let count = Count { costs, objective: judgement.objective, work: execution.work };
        ensure!(count.total() > 0, "callgrind counted nothing; the binary may be stripped");
        Ok(count)
    }

    /// A count that was seen to repeat, less the cost of reading the inherited environment.
    ///
    /// Every process spends some hundred instructions on each variable as it starts. Removing the
    /// variables could change what a program does, so the second count has each of them twice, and
    /// what that adds is their cost. If it adds any, a third count must match the first.
    pub fn count_and_repeat(
        &self,
        solver: &Solver,
        judge: &mut Judge,
        executor: &mut Executor,
    ) -> Result<Count> {
        let started = Instant::now();
        let mut count = self.count(solver, judge, executor)?;
        if solver.command().is_some() {
            // A program that seeds its random numbers with `time(0)` must get another seed.
            std::thread::sleep(Duration::from_secs(1).saturating_sub(started.elapsed()));
        }
        let copies = std::env::vars_os()
            .map(|(name, value)| (format!("{}_2", name.display()), value.display().to_string()));
        let (_, doubled) = self.execute(solver, &Vec::from_iter(copies), judge, executor)?;
        let added = count.growth(&doubled);
        if added.abs() > AGREEMENT {
            // The variables cannot cost less than nothing, nor more than the whole.
            ensure!((0.0..1.0).contains(&added), NoCount::CountVaries(added.abs()));
            let varied = count.growth(&self.execute(solver, &[], judge, executor)?.1).abs();
            ensure!(varied <= AGREEMENT, NoCount::CountVaries(varied));
            for (function, cost) in &mut count.costs {
                *cost = (2 * *cost).saturating_sub(*doubled.get(function).unwrap_or(cost));
            }
        }
        Ok(count)
    }

    /// `solver` with a single solve, and with room for callgrind in its limits.
    fn slowed(&self, solver: &Solver, executor: &mut Executor) -> Result<Solver> {
        let mut program = solver.program.clone();
        if let Program::Builtin { binary, budget, .. } = &mut program {
            // To valgrind, `SELF` would mean valgrind.
            if binary == Path::new(SELF) {
                *binary = self.own_path(executor)?;
            }
            *budget = budget.map(|budget| budget.saturating_mul(SLOWDOWN));
        }
        let limits = Limits {
            time: solver.limits.time.saturating_mul(SLOWDOWN).saturating_add(START_TIME),
            memory: solver.limits.memory.saturating_add(EXTRA_MEMORY),
            ..solver.limits
        };
        Ok(Solver { program, limits, scope: Scope::Process, ..solver.clone() })
    }

    /// The path of this binary, or of a copy if a build has replaced its file.
    fn own_path(&self, executor: &mut Executor) -> Result<PathBuf> {
        // The kernel adds " (deleted)" to the name of a file that has been replaced.
        let path = std::env::current_exe()?;
        if path.exists() {
            return Ok(path);
        }
        let mut own_copy = lock(&self.own_copy);
        let folder = match &mut *own_copy {
            Some(folder) => folder,
            none => {
                let folder = TempFolder::new(&mut executor.launcher)?;
                std::fs::copy(SELF, folder.path().join("gridbench"))
                    .context("cannot copy this binary")?;
                none.insert(folder)
            }
        };
        Ok(folder.path().join("gridbench"))
    }

    /// Runs `solver` under callgrind to a normal end, with the variables `added`.
    fn execute(
        &self,
        solver: &Solver,
        added: &[(String, String)],
        judge: &Judge,
        executor: &mut Executor,
    ) -> Result<(Execution, Costs)> {
        let solver = self.slowed(solver, executor)?;
        let folder = TempFolder::new(&mut executor.launcher)?;
        let extent = if solver.command().is_some() { Extent::Whole } else { Extent::Solve };
        let under_callgrind = |mut request: Request| {
            let options = callgrind::options(extent, folder.path(), request.stack_bytes());
            request.words.splice(..0, [self.valgrind.clone().into()].into_iter().chain(options));
            // These would otherwise be drawn anew for each process.
            let seeds = ["PYTHONHASHSEED", "PERL_HASH_SEED"].map(|name| (name.into(), "0".into()));
            request.env.splice(..0, seeds.into_iter().chain(added.iter().cloned()));
            Request { deep_stack: false, ..request }
        };
        let repeats = executor.launcher.repeats();
        let execution =
            solver.run_wrapped(judge.puzzle(), judge.file(), executor, &under_callgrind)?;
        if execution.outcome != Outcome::Finished {
            let complaint = callgrind::read_complaint(folder.path())?;
            let complaint = complaint.map(|text| format!("; valgrind: {}", printable(&text)));
            bail!("it fails under valgrind: {}{}", execution.ending, complaint.unwrap_or_default());
        }
        // The launcher repeats an execution that was suspended, and both would be in the dumps.
        ensure!(executor.launcher.repeats() == repeats, "its counting was interrupted");
        Ok((execution, callgrind::read_costs(folder.path())?))
    }
}
