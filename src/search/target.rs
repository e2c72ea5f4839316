//! What a search is about: one task, its solvers and the inputs that come with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::progress::Progress;
use crate::record::Scope;
use crate::solver::Solver;
use crate::suite::{self, Case, CaseSettings, Options, Plan, TaskSuite};
use crate::task::{Registry, Task};

/// The embedded recipe whose settings of the puzzles' families are tried too.
const PUZZLE_RECIPE: &str = "nightly";
/// For one execution, where no recipe sets a limit.
const TIME_LIMIT: Duration = Duration::from_secs(2);

pub struct Target {
    pub(super) settings: Arc<CaseSettings>,
    /// The kept inputs, and the recipe's cases.
    pub(super) cases: Vec<Case>,
    /// Where `--keep` puts an input.
    pub(super) kept: Option<PathBuf>,
    /// The arguments that name the task to `run`.
    task_arguments: Vec<String>,
    /// The options as the user gave them, without the search's defaults.
    pub(super) options: Options,
}

impl Target {
    /// `name` is a puzzle or a recipe. The solvers are those that `options` name, or else the
    /// recipe's own.
    pub fn load(
        registry: &Registry,
        name: Option<&Path>,
        options: Options,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let recipe = name.filter(|path| suite::is_recipe(registry, path));
        let mut resolved =
            Options { scope: Some(Scope::Process), is_search: true, ..options.clone() };
        let plan = match (recipe, name) {
            (Some(path), _) => options.find_plan(registry, Some(path), progress)?,
            (None, Some(puzzle)) => {
                resolved.puzzle = Some(puzzle.to_string_lossy().into());
                Plan::find(Path::new(PUZZLE_RECIPE))?
            }
            (None, None) if options.task.is_empty() => {
                bail!("name a puzzle or a recipe, or give --generator and --reference")
            }
            (None, None) => Plan::none(),
        };
        if recipe.is_none() {
            resolved.time_limit.get_or_insert(TIME_LIMIT);
        }
        let TaskSuite { mut settings, cases, kept, warnings } =
            suite::load_task(registry, &plan, &resolved)?;
        warnings.iter().for_each(|warning| progress.say(warning));
        let solvers = &mut Arc::make_mut(&mut settings).solvers;
        if options.solvers.is_empty() && options.externals.is_empty() {
            solvers.retain(|solver| solver.command().is_some());
        } else {
            // A named solver's failures are reported even if the recipe expects them.
            solvers.iter_mut().for_each(|solver| solver.expect.clear());
        }
        ensure!(
            !solvers.is_empty(),
            "name the solver to try, with --external NAME=COMMAND or --solver NAME"
        );
        let mut task_arguments = options.task.flags();
        task_arguments.splice(..0, recipe.map(|path| path.to_string_lossy().into()));
        task_arguments
            .extend(resolved.puzzle.into_iter().flat_map(|name| ["--puzzle".into(), name]));
        Ok(Self { settings, cases, kept, task_arguments, options })
    }

    pub fn task(&self) -> &dyn Task {
        &*self.settings.task
    }

    pub(super) fn solvers(&self) -> &[Solver] {
        &self.settings.solvers
    }

    /// The most threads that any solver is granted.
    pub(super) fn threads(&self) -> usize {
        self.solvers().iter().map(|solver| solver.threads).max().unwrap_or(1)
    }

    /// The arguments of `gridbench` that run `solver` once on `input`.
    pub fn arguments_to_repeat(&self, solver: &Solver, input: &Path) -> Vec<String> {
        let mut words = [&["run".into()], &self.task_arguments[..]].concat();
        let mut flag = |name: &str, value: String| words.extend([name.into(), value]);
        flag("--input", input.to_string_lossy().into());
        flag("--rounds", "1".into());
        match self.options.externals.iter().find(|(name, _)| **name == *solver.name) {
            Some((name, command)) => flag("--external", format!("{name}={}", command.text())),
            None => flag("--solver", solver.name.to_string()),
        }
        flag("--time-limit", humantime::format_duration(solver.limits.time).to_string());
        if let Some(bytes) = self.options.memory_limit {
            flag("--memory-limit", format!("{bytes}B"));
        }
        words
    }
}
