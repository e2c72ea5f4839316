//! Running a suite: schedule, execute, judge, store. Knows no particular task.

mod assignment;
mod awaited;
mod calibration;
mod case;
mod counting;
mod folder;
mod info;
mod journal;
mod merge;
mod programs;
mod schedule;
mod sharing;
mod store;
mod threads;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, RwLock};
use std::time::Instant;

use anyhow::{Result, ensure};
use assignment::Assignment;
use calibration::Calibrator;
use itertools::Itertools;
pub use merge::merge;
use programs::Programs;
use schedule::{Queue, Timeouts};
use sharing::CoreSharing;
use store::Store;
use threads::ThreadWatch;

use crate::exec::{self, Cancelled, JobPool, lock};
use crate::progress;
use crate::record::{self, BuildInfo, GateInfo, Name, Outcome, Row, Run};
use crate::suite::{Case, Suite};

/// The run stops after this many errors of the harness or the task, since more would follow.
const MOST_ERRORS: usize = 5;

/// How to run a suite, as opposed to what it holds.
#[derive(Clone, Default)]
pub struct Setup {
    /// None for a new folder in the default place.
    pub out: Option<PathBuf>,
    pub jobs: Option<usize>,
    pub resume: bool,
    /// Whether the planned rounds are followed by a count of every solver on every case.
    pub count: bool,
    /// What to record of the current build, and of the baseline if the suite is paired.
    pub build: BuildInfo,
    pub baseline: Option<BuildInfo>,
    pub gate: Option<GateInfo>,
}

/// Further rounds for some solvers on one case.
pub struct Extra {
    pub puzzle: Name,
    pub case: Name,
    pub solvers: Vec<Name>,
    pub rounds: u32,
    /// Whether the two sides may run at once on one core, if the programs allow that.
    pub may_share_core: bool,
}

/// A run that owns its folder. Its jobs share all of this.
pub struct Runner {
    suite: Suite,
    setup: Setup,
    pool: JobPool,
    programs: Programs,
    store: Store,
    /// Held for reading while a job times or judges a program, or for writing to do that alone.
    machine: RwLock<()>,
    threads: ThreadWatch,
    core_sharing: CoreSharing,
    timeouts: Timeouts,
    /// The solvers whose first failure has been repeated alone.
    checked_alone: Mutex<HashSet<Name>>,
    /// Why cases could not be finished.
    errors: Mutex<Vec<String>>,
    /// The built-in references that crashed or were refuted.
    reference_faults: Mutex<Vec<String>>,
}

/// Rows, by the names of their puzzle and case.
struct RowsByCase<'a>(HashMap<(&'a str, &'a str), Vec<&'a Row>>);

impl<'a> RowsByCase<'a> {
    fn new(rows: &'a [Row]) -> Self {
        Self(rows.iter().into_group_map_by(|&row| (&*row.puzzle, &*row.case)))
    }

    fn of(&self, case: &'a Case) -> impl Iterator<Item = &'a Row> {
        self.0.get(&(case.puzzle(), &*case.name)).into_iter().flatten().copied()
    }
}

impl Runner {
    /// Checks all that can be checked beforehand, and only then takes a folder. The programs of
    /// `suite` are already built.
    pub fn open(suite: Suite, setup: Setup) -> Result<Self> {
        exec::fix_allocator_policy();
        if setup.count {
            crate::count::find_valgrind()?;
        }
        for settings in &suite.settings {
            let name = settings.task.name();
            let advice = "add a [[solvers]] table or --external";
            ensure!(!settings.solvers.is_empty(), "`{name}` has no solver; {advice}");
        }
        suite.check_for_mistakes()?;
        let threads = suite.solvers().map(|solver| solver.threads).max();
        let pool = JobPool::new(setup.jobs, threads.unwrap_or(1));
        if !pool.is_pinned() {
            progress::warn(
                "the jobs need more cores than there are, so they are not pinned and timings will \
                 be noisy",
            );
        }
        let programs = Programs::of(&suite)?;
        let info = info::describe(&suite, &setup, &pool, &programs);
        let folder = match &setup.out {
            Some(out) => out.clone(),
            None if setup.resume => folder::unfinished(&suite)?,
            None => folder::create(&suite.name)?,
        };
        Ok(Self {
            store: Store::open(&folder, info, setup.resume)?,
            suite,
            setup,
            pool,
            programs,
            machine: RwLock::default(),
            threads: ThreadWatch::default(),
            core_sharing: CoreSharing::default(),
            timeouts: Timeouts::default(),
            checked_alone: Mutex::default(),
            errors: Mutex::default(),
            reference_faults: Mutex::default(),
        })
    }

    /// The run as it stands, without its calibration.
    pub fn so_far(&self) -> Run {
        let (path, info) = (self.store.folder.clone(), Some(self.store.info.clone()));
        Run { path, info, rows: self.store.rows(), calibration: Vec::new() }
    }

    pub fn has_errors(&self) -> bool {
        !lock(&self.errors).is_empty()
    }

    /// Whether no further round should start.
    fn is_over(&self, deadline: Option<Instant>) -> bool {
        exec::is_interrupted()
            || self.store.is_broken()
            || lock(&self.errors).len() >= MOST_ERRORS
            || deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Shares `assignments` among the jobs.
    fn run_all(&self, assignments: &[Assignment], deadline: Option<Instant>) -> Result<()> {
        // Only a timeout in the planned rounds of a generated case makes larger cases pointless.
        let is_ordered = |one: &Assignment| one.stage == 0 && one.case.seed().is_some();
        let queue =
            Queue::new(assignments.iter().map(|one| is_ordered(one).then_some(one.case)).collect());
        self.pool.each(None, || {
            let mut calibrator = Calibrator::default();
            while let Some(ticket) = queue.take().filter(|_| !self.is_over(deadline)) {
                let assignment = &assignments[ticket.position];
                let result = assignment.run(self, &mut calibrator, ticket, deadline);
                if let Some(error) = result.err().filter(|error| !error.is::<Cancelled>()) {
                    lock(&self.errors).push(format!("{}: {error:#}", assignment.case));
                }
            }
        })?;
        Ok(exec::ensure_not_interrupted()?)
    }

    /// Runs every planned execution that is not stored yet.
    pub fn run_planned(&self) -> Result<()> {
        let stored = self.store.rows();
        let done = stored.iter().filter(|row| row.stage == 0).count();
        progress::begin(self.store.info.suite.executions, done as u64);
        let rows = RowsByCase::new(&stored);
        // The user's files come first, then the generated cases by size.
        let cases = self.suite.cases.iter().sorted_by_key(|case| case.seed().map(|_| case.size));
        let assignments = cases.map(|case| Assignment {
            case,
            stage: 0,
            solvers: case::solvers_in(case, 0),
            rounds: 0..case.settings.rounds,
            earlier: rows.of(case).collect(),
            may_share_core: false,
        });
        self.run_all(&assignments.collect_vec(), None)?;
        if self.setup.count && !self.has_errors() { self.count(|_, _| true) } else { Ok(()) }
    }

    /// Runs `extras` as a new stage, starting no round after `deadline`.
    pub fn run_extra(&self, extras: &[Extra], deadline: Instant) -> Result<()> {
        let stored = self.store.rows();
        let rows = RowsByCase::new(&stored);
        let stage = stored.iter().map(|row| row.stage).max().unwrap_or(0).saturating_add(1);
        let cases = self.suite.cases.iter().map(|case| ((case.puzzle(), &*case.name), case));
        let cases = HashMap::<_, _>::from_iter(cases);
        let assign = |extra: &Extra| {
            let case = *cases.get(&(&*extra.puzzle, &*extra.case))?;
            let first = rows.of(case).map(|row| row.round).max()?.checked_add(1)?;
            let mut solvers = case::solvers_in(case, stage);
            solvers.retain(|solver| extra.solvers.contains(&solver.name));
            // An earlier timeout would make these rounds skip the solver.
            let earlier = rows.of(case).filter(|row| row.outcome != Outcome::Timeout).collect();
            let (rounds, may_share_core) =
                (first..first.saturating_add(extra.rounds), extra.may_share_core);
            Some(Assignment { case, stage, solvers, rounds, earlier, may_share_core })
        };
        self.run_all(&extras.iter().filter_map(assign).collect_vec(), Some(deadline))
    }

    /// Ends the run, which is complete if it ran `to_the_end` and left no case unfinished. The
    /// stored `run.json` says incomplete until the caller writes the returned one.
    pub fn finish(&self, to_the_end: bool) -> Result<Run> {
        let (path, mut info) = (self.store.folder.clone(), self.store.info.clone());
        let (errors, reference_faults) = (lock(&self.errors), lock(&self.reference_faults));
        for error in errors.iter().chain(&*reference_faults) {
            progress::say(format!("error: {error}"));
        }
        info.reference_faults.extend_from_slice(&reference_faults);
        info.write(&path.join(record::RUN_JSON))?;
        info.complete = to_the_end && errors.is_empty();
        // A filtered suite may lack the very case on which a solver is expected to fail.
        if info.complete && !self.suite.filtered {
            let rows = self.store.rows();
            let awaited = awaited::failures(&self.suite, &rows);
            match self.suite.shard {
                Some(shard) if shard.count > 1 => info.awaited_failures = awaited,
                _ => self.store.amend(&record::broken_expectations(&awaited, &rows))?,
            }
        }
        if info.complete {
            info.finished.get_or_insert_with(info::now);
        }
        let (rows, calibration) = (self.store.close()?, record::read_calibration(&path, true)?);
        Ok(Run { path, info: Some(info), rows, calibration })
    }
}
