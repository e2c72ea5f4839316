//! Running a suite: schedule, execute, judge, store. Knows no particular task.

mod assignment;
mod awaited;
mod calibration;
mod case;
mod counting;
mod folder;
mod info;
mod journal;
mod machine_lock;
mod merge;
mod programs;
mod queue;
mod schedule;
mod sharing;
mod stage;
mod store;
mod threads;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Result, ensure};
use assignment::Assignment;
use machine_lock::MachineLock;
pub use merge::merge;
use programs::Programs;
use sharing::CoreSharing;
use stage::{HarnessErrors, Purpose, Stage};
use store::Store;
use threads::ThreadWatch;

use crate::exec::{self, Cancel, JobPool, lock};
use crate::progress::Progress;
use crate::record::{self, BuildInfo, GateInfo, Name, Outcome, Row, Run, RunInfo};
use crate::suite::{Case, Suite};

/// Follow-up rounds get this many times the time limit. Sharing a core takes longer, and a longer
/// limit tells a hang from a program that only just timed out.
const LONGER_LIMIT: u32 = 3;

/// How to run a suite, as opposed to what it holds.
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

/// A run that owns its folder.
pub struct Runner<'a> {
    suite: &'a Suite,
    pool: JobPool,
    threads: Option<ThreadWatch>,
    /// None without a gate.
    core_sharing: Option<CoreSharing>,
    counts_all: bool,
    programs: Programs,
    store: Store,
    cancel: &'a Cancel,
    progress: &'a dyn Progress,
    errors: Mutex<HarnessErrors>,
}

fn by_case(rows: &[Row]) -> HashMap<(&str, &str), Vec<&Row>> {
    let mut cases: HashMap<_, Vec<_>> = HashMap::new();
    rows.iter().for_each(|row| cases.entry((&*row.puzzle, &*row.case)).or_default().push(row));
    cases
}

impl<'a> Runner<'a> {
    /// Checks all that can be checked beforehand, and only then takes a folder. The programs of
    /// `suite` are already built.
    pub fn open(
        suite: &'a Suite,
        setup: &Setup,
        cancel: &'a Cancel,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        exec::fix_allocator_policy();
        if setup.count {
            crate::count::find_valgrind()?;
        }
        for settings in &suite.settings {
            ensure!(
                !settings.solvers.is_empty(),
                "`{}` has no solver; add a [[solvers]] table or --external",
                settings.task.name()
            );
        }
        suite.point_out_slips(cancel, progress)?;
        let threads = suite.solvers().map(|solver| solver.threads).max();
        let pool = JobPool::new(setup.jobs, threads.unwrap_or(1));
        if !pool.is_pinned() {
            progress.say(
                "warning: the jobs need more cores than there are, so they are not pinned and \
                 timings will be noisy",
            );
        }
        let programs = Programs::of(suite)?;
        let info = info::describe(suite, setup, &pool, &programs);
        let folder = match &setup.out {
            Some(out) => out.clone(),
            None if setup.resume => folder::unfinished(suite)?,
            None => folder::create(&suite.name)?,
        };
        let store = Store::open(&folder, info, setup.resume, progress)?;
        Ok(Self {
            suite,
            pool,
            threads: setup.jobs.is_none_or(|jobs| jobs == 1).then(ThreadWatch::default),
            core_sharing: setup.gate.as_ref().map(|_| CoreSharing::default()),
            counts_all: setup.count,
            programs,
            store,
            cancel,
            progress,
            errors: Mutex::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    pub fn info(&self) -> &RunInfo {
        &self.store.info
    }

    pub fn rows(&self) -> Vec<Row> {
        self.store.rows()
    }

    pub fn has_errors(&self) -> bool {
        !lock(&self.errors).unfinished.is_empty()
    }

    fn run_stage(&self, purpose: Purpose, seed: String, work: &[Assignment]) -> Result<()> {
        let stage = Stage {
            purpose,
            seed,
            store: &self.store,
            programs: &self.programs,
            machine_lock: (self.pool.jobs > 1 && work.len() > 1).then(MachineLock::default),
            cancel: self.cancel,
            progress: self.progress,
            threads: self.threads.as_ref(),
            core_sharing: self.core_sharing.as_ref(),
            timeouts: Default::default(),
            warnings: Default::default(),
            errors: &self.errors,
        };
        schedule::run(&stage, &self.pool, work)
    }

    /// Runs every planned execution that is not stored yet.
    pub fn run_planned(&self) -> Result<()> {
        let stored = self.rows();
        let done = stored.iter().filter(|row| row.stage == 0).count();
        self.progress.begin(self.info().suite.executions, done as u64);
        let mut earlier = by_case(&stored);
        let assign = |case: &'a Case| Assignment {
            case,
            solvers: case.settings.solvers.iter().collect(),
            rounds: 0..case.settings.rounds,
            may_share_core: false,
            earlier: earlier.remove(&(case.puzzle(), &*case.name)).unwrap_or_default(),
        };
        let assignments: Vec<Assignment> = self.suite.cases.iter().map(assign).collect();
        self.run_stage(Purpose::Planned, self.suite.seed.to_string(), &assignments)?;
        if self.counts_all && !self.has_errors() { self.count_all() } else { Ok(()) }
    }

    /// Runs `extras` as a new stage, starting no round after `deadline`.
    pub fn run_extra(&self, extras: &[Extra], deadline: Instant) -> Result<()> {
        let suite = self.suite.with_solvers(|_, solver| {
            let mut solver = solver.clone();
            solver.limits.time = solver.limits.time.saturating_mul(LONGER_LIMIT);
            vec![solver]
        });
        let stored = self.rows();
        let mut earlier = by_case(&stored);
        let cases: HashMap<_, _> =
            suite.cases.iter().map(|case| ((case.puzzle(), &*case.name), case)).collect();
        let assign = |extra: &Extra| {
            let case = *cases.get(&(&*extra.puzzle, &*extra.case))?;
            let mut earlier = earlier.remove(&(case.puzzle(), &*case.name))?;
            let first = earlier.iter().map(|row| row.round).max()?.checked_add(1)?;
            // An earlier timeout would make these rounds skip the solver.
            earlier.retain(|row| row.outcome != Outcome::Timeout);
            let solvers = case.settings.solvers.iter();
            let solvers = solvers.filter(|solver| extra.solvers.contains(&solver.name)).collect();
            let rounds = first..first.saturating_add(extra.rounds);
            Some(Assignment {
                case,
                solvers,
                rounds,
                earlier,
                may_share_core: extra.may_share_core,
            })
        };
        let assignments: Vec<Assignment> = extras.iter().filter_map(assign).collect();
        let number = stored.iter().map(|row| row.stage).max().unwrap_or(0).saturating_add(1);
        // These rounds decide a verdict, so their order must not repeat from night to night.
        let seed = self.info().started.clone();
        self.run_stage(Purpose::FollowUp { number, deadline }, seed, &assignments)
    }

    /// Ends the run, which is complete if it ran `to_the_end` and left no case unfinished. The
    /// stored `run.json` says incomplete until the caller writes the returned one.
    pub fn finish(&self, to_the_end: bool) -> Result<Run> {
        let mut info = self.info().clone();
        let errors = std::mem::take(&mut *lock(&self.errors));
        for error in errors.unfinished.iter().chain(&errors.reference_faults) {
            self.progress.say(&format!("error: {error}"));
        }
        info.reference_faults.extend(errors.reference_faults);
        info.write(&self.folder().join(record::RUN_JSON))?;
        info.complete = to_the_end && errors.unfinished.is_empty();
        // A filtered suite may lack the very case on which a solver is expected to fail.
        if info.complete && !self.suite.filtered {
            let rows = self.rows();
            let awaited = awaited::failures(self.suite, &rows);
            match self.suite.shard {
                Some(shard) if shard.count > 1 => info.awaited_failures = awaited,
                _ => self.store.amend(&record::broken_expectations(&awaited, &rows))?,
            }
        }
        if info.complete {
            info.finished.get_or_insert_with(info::now);
        }
        let (path, rows) = (self.folder().to_owned(), self.store.close()?);
        let calibration = record::read_calibration(&path, true)?;
        Ok(Run { path, info: Some(info), rows, calibration })
    }
}
