//! Counting a solver's instructions with valgrind's callgrind, in an execution of its own.

mod callgrind;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use callgrind::{Costs, Extent};

use crate::exec::{Limits, Request, SELF, TempFolder};
use crate::judge::{Claim, Judge};
use crate::objective::Objective;
use crate::record::{Profile, Scope, Verdict};
use crate::solver::{Execution, Program, Solver};
use crate::text::printable;

const OWN_NAME: &str = "gridbench";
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

/// The error says how to install it.
pub fn find_valgrind() -> Result<PathBuf> {
    which::which("valgrind").ok().context(
        "counting instructions needs valgrind, which is not on the PATH; on Debian or Ubuntu, \
         install it with `sudo apt-get install valgrind`",
    )
}

pub struct Counter {
    valgrind: PathBuf,
    /// Holds a copy of this binary, for valgrind to run if a build replaces our own file.
    own_copy: TempFolder,
}

impl Counter {
    pub fn new() -> Result<Self> {
        let (valgrind, own_copy) = (find_valgrind()?, TempFolder::new()?);
        std::fs::copy(SELF, own_copy.path().join(OWN_NAME)).context("cannot copy this binary")?;
        Ok(Self { valgrind, own_copy })
    }

    /// Counts `solver` once on the judge's input, and has its answer judged.
    pub fn count(&self, solver: &Solver, judge: &mut Judge) -> Result<Count> {
        ensure!(solver.command().is_some() || solver.threads == 1, NoCount::Threads);
        let (execution, costs) = self.execute(solver, &[], judge)?;
        let claim = |objective| Claim::of(solver, objective, execution.lower_bound);
        let judgement = judge.judge(execution.answer(), claim)?;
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
    pub fn count_and_repeat(&self, solver: &Solver, judge: &mut Judge) -> Result<Count> {
        let started = Instant::now();
        let mut count = self.count(solver, judge)?;
        if solver.command().is_some() {
            // A program that seeds its random numbers with `time(0)` must get another seed.
            std::thread::sleep(Duration::from_secs(1).saturating_sub(started.elapsed()));
        }
        let copies = std::env::vars_os()
            .map(|(name, value)| (format!("{}_2", name.display()), value.display().to_string()));
        let (_, doubled) = self.execute(solver, &Vec::from_iter(copies), judge)?;
        let added = count.growth(&doubled);
        if added.abs() > AGREEMENT {
            // The variables cannot cost less than nothing, nor more than the whole.
            ensure!((0.0..1.0).contains(&added), NoCount::CountVaries(added.abs()));
            let varied = count.growth(&self.execute(solver, &[], judge)?.1).abs();
            ensure!(varied <= AGREEMENT, NoCount::CountVaries(varied));
            for (function, cost) in &mut count.costs {
                *cost = (2 * *cost).saturating_sub(*doubled.get(function).unwrap_or(cost));
            }
        }
        Ok(count)
    }

    /// `solver` with a single solve, and with room for callgrind in its limits.
    fn slowed(&self, solver: &Solver) -> Solver {
        let mut program = solver.program.clone();
        if let Program::Builtin { binary, budget, .. } = &mut program {
            // To valgrind, `SELF` would mean valgrind.
            if binary == Path::new(SELF) {
                let unreplaced = std::env::current_exe().ok().filter(|path| path.exists());
                *binary = unreplaced.unwrap_or_else(|| self.own_copy.path().join(OWN_NAME));
            }
            *budget = budget.map(|budget| budget.saturating_mul(SLOWDOWN));
        }
        let limits = Limits {
            time: solver.limits.time.saturating_mul(SLOWDOWN).saturating_add(START_TIME),
            memory: solver.limits.memory.saturating_add(EXTRA_MEMORY),
            ..solver.limits
        };
        Solver { program, limits, scope: Scope::Process, ..solver.clone() }
    }

    /// Runs `solver` under callgrind to a normal end, with the variables `added`.
    fn execute(
        &self,
        solver: &Solver,
        added: &[(String, String)],
        judge: &Judge,
    ) -> Result<(Execution, Costs)> {
        let solver = self.slowed(solver);
        let folder = TempFolder::new()?;
        let extent = if solver.command().is_some() { Extent::Whole } else { Extent::Solve };
        let under_callgrind = |mut request: Request| {
            let options = callgrind::options(extent, folder.path(), request.stack_bytes());
            request.words.splice(..0, [self.valgrind.clone().into()].into_iter().chain(options));
            // These would otherwise be drawn anew for each process.
            let seeds = ["PYTHONHASHSEED", "PERL_HASH_SEED"].map(|name| (name.into(), "0".into()));
            request.env.splice(..0, seeds.into_iter().chain(added.iter().cloned()));
            Request { deep_stack: false, ..request }
        };
        let execution = solver.run_wrapped(&judge.input, &under_callgrind)?;
        if !execution.is_finished() {
            let complaint = callgrind::read_complaint(folder.path())?;
            let complaint = complaint.map(|text| format!("; valgrind: {}", printable(&text)));
            bail!(
                "it fails under valgrind: {}{}",
                execution.process.describe(),
                complaint.unwrap_or_default()
            );
        }
        // The launcher repeats an execution that was suspended, and both would be in the dumps.
        ensure!(!execution.process.was_repeated, "its counting was interrupted");
        Ok((execution, callgrind::read_costs(folder.path())?))
    }
}
