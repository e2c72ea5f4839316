//! Searching for inputs: `stress` for one that makes a solver fail, `worst` for one that makes it
//! slow.
//!
//! Inputs are [`Case`]s, which are generated only when they are tried. A case's name says where it
//! comes from.

mod editor;
mod format;
mod generator;
mod shrink;
pub mod stress;
mod trial;
pub mod worst;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use generator::Generator;
pub use shrink::{Ending, Shrunk};
pub use trial::Counterexample;

use crate::exec::{self, JobPool};
use crate::record::Scope;
use crate::solver::Solver;
use crate::suite::{self, Case, CaseOptions, CaseSettings, Options, Plan, SolverOptions, Source};
use crate::task::{Registry, Task};
use crate::{files, units};

/// The embedded recipe whose settings of the puzzles' families are tried too.
const PUZZLE_RECIPE: &str = "nightly";
/// For one execution on a built-in puzzle, in place of the embedded recipe's limit.
const TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct SearchOptions {
    /// bomberman, boggle, or the path of a recipe; not needed with --generator and --reference
    pub puzzle: Option<PathBuf>,
    #[command(flatten)]
    pub solvers: SolverOptions,
    /// How long to go on
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = units::parse_time)]
    budget: Duration,
    /// Decides the inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Keep the input that is found, so that later runs and searches include it
    #[arg(long)]
    keep: bool,
    /// Where kept inputs live
    #[arg(long, value_name = "DIR", default_value = suite::KEPT)]
    kept: PathBuf,
    #[command(flatten)]
    parallel: suite::Jobs,
    #[command(flatten)]
    pub task: suite::TaskOptions,
}

/// What both searches share.
pub struct Search {
    pub options: SearchOptions,
    /// The folder for what is found.
    pub out: PathBuf,
    /// Whether `options.puzzle` is the path of a recipe.
    pub has_recipe: bool,
    settings: Arc<CaseSettings>,
    /// The kept inputs and the recipe's own files.
    given: Vec<Case>,
    generators: Vec<Generator>,
    max_size: usize,
    /// Where `--keep` puts an input.
    kept: Option<PathBuf>,
    pool: JobPool,
    start: Instant,
}

impl Search {
    /// Builds the solvers that `options` name, or else the recipe's own. The budget starts after that.
    pub fn new(
        registry: &Registry,
        options: SearchOptions,
        out: PathBuf,
        max_size: Option<usize>,
    ) -> Result<Self> {
        let name = options.puzzle.clone();
        let has_recipe = name.as_ref().is_some_and(|path| suite::is_recipe(registry, path));
        ensure!(
            name.is_some() || !options.task.is_empty(),
            "name a puzzle or a recipe, or give --generator and --reference"
        );
        let mut for_suite = Options {
            cases: CaseOptions {
                suite: name.clone(),
                kept: Some(options.kept.clone()),
                ..Default::default()
            },
            solvers: options.solvers.clone(),
            task: options.task.clone(),
            scope: Some(Scope::Process),
            is_search: true,
            ..Options::default()
        };
        let plan = match name.filter(|_| !has_recipe) {
            Some(puzzle) => {
                for_suite.cases.puzzle = Some(puzzle.to_string_lossy().into());
                for_suite.solvers.time_limit.get_or_insert(TIME_LIMIT);
                Plan::find(Path::new(PUZZLE_RECIPE))?
            }
            None => for_suite.find_plan(registry)?,
        };
        let mut settings = suite::load_task(registry, &plan, &for_suite)?;
        let (cases, kept) = suite::cases_of_task(registry, &plan, &for_suite, &settings)?;
        let solvers = &mut Arc::make_mut(&mut settings).solvers;
        if options.solvers.name_any() {
            // A named solver's failures are reported even if the recipe expects them.
            solvers.iter_mut().for_each(|solver| solver.expect.clear());
        } else {
            solvers.retain(|solver| solver.command().is_some());
        }
        let threads = solvers.iter().map(|solver| solver.threads).max();
        let threads = threads
            .context("name the solver to try, with --external NAME=COMMAND or --solver NAME")?;

        let info = settings.task.info();
        let max_size = max_size.unwrap_or(info.stated_size).min(info.max_size);
        let generators = Generator::all(&settings, &cases, max_size);
        let named = |case: Case| Case {
            name: format!("the input {}", case.name).into(),
            settings: settings.clone(),
            ..case
        };
        let given =
            Vec::from_iter(cases.into_iter().filter(|case| case.seed().is_none()).map(named));
        ensure!(
            !given.is_empty() || !generators.is_empty(),
            "there is nothing to try: no input is given, and no generator makes one of at most size {max_size}"
        );
        check_writable(&out)?;
        exec::catch_interrupts()?;
        suite::prepare([&*settings.task], &settings.solvers)?;
        let (pool, start) = (JobPool::new(options.parallel.jobs, threads), Instant::now());
        Ok(Self {
            options,
            out,
            has_recipe,
            settings,
            given,
            generators,
            max_size,
            kept,
            pool,
            start,
        })
    }

    fn task(&self) -> &dyn Task {
        &*self.settings.task
    }

    fn solvers(&self) -> &[Solver] {
        &self.settings.solvers
    }

    fn deadline(&self) -> Instant {
        self.start + self.options.budget
    }

    /// A brute-force reference that takes longer than this has failed, whatever its own limit.
    fn reference_limit(&self) -> Duration {
        (self.options.budget / 8).max(Duration::from_secs(1))
    }

    /// Does `work` with nothing else running, whatever the budget.
    fn alone<T: Send>(&self, work: impl Fn() -> Result<T> + Sync) -> Result<T> {
        self.pool.with_one_job().each(None, work)?.remove(0)
    }

    /// Writes one file into the search's folder.
    fn save(&self, name: &str, text: &[u8]) -> Result<PathBuf> {
        let path = self.out.join(name);
        files::write_own(&path, text).map(|()| path)
    }

    /// If `--keep` was given, adds an input to those that later runs and searches include.
    pub fn keep(&self, text: &[u8]) -> Result<Option<PathBuf>> {
        let Some(folder) = self.kept.as_ref().filter(|_| self.options.keep) else {
            return Ok(None);
        };
        let path = folder.join(format!("kept-{}.in", &files::sha256(text)[..12]));
        files::write_own(&path, text).map(|()| Some(path))
    }
}

fn is_over(deadline: Instant) -> bool {
    exec::is_interrupted() || Instant::now() >= deadline
}

fn hash(text: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

/// An input that was made by editing `original`.
fn edited(original: &Case, text: &[u8]) -> Case {
    Case { source: Source::Text(text.into()), ..original.clone() }
}

/// Fails now if a counterexample could not be saved in `folder` later. It does not create the folder.
fn check_writable(folder: &Path) -> Result<()> {
    for name in [Counterexample::FILE, "answer.out", "reference.out", "reason.txt"] {
        files::ensure_own(&folder.join(name))?;
    }
    let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
    let test = tempfile::tempfile_in(nearest.unwrap_or(Path::new(".")));
    test.map(drop).with_context(|| format!("cannot write into {}", folder.display()))
}
