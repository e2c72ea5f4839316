//! From a plan and options to a suite.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::fingerprint::fingerprint;
use super::group::{Group, MOST_CASES};
use super::listing::list;
use super::plan::{GroupPlan, Plan};
use super::resolver::Resolver;
use super::values::{Count, List, Placed, Seeds};
use super::{
    Case, CaseOptions, CaseSettings, Options, Source, Suite, inputs, kept, mistakes, select,
};
use crate::progress;
use crate::task::{Registry, Task};

/// How many inputs a generator that takes no size is asked for, if no recipe says.
const SEEDS_WITHOUT_SIZES: u32 = 5;

pub fn load(registry: &Registry, plan: &Plan, options: &Options) -> Result<Suite> {
    let CaseOptions { families, filters, seeds, sizes, shard, .. } = &options.cases;
    let resolver = Resolver::new(registry, plan, options)?;
    let mut cases = resolver.all_cases()?;
    select::name_apart(&mut cases);
    let all = cases.len();
    select::keep_families(&mut cases, families)?;
    select::filter(&mut cases, filters)?;
    let is_generated = cases.iter().any(|case| case.seed().is_some());
    ensure!(seeds.is_none() || is_generated, "--seeds needs generated cases");
    let filtered = cases.len() < all;
    let used = |task: &&Arc<dyn Task>| cases.iter().any(|case| case.puzzle() == task.name());
    resolver.validate_choice(&resolver.tasks.iter().filter(used).collect_vec())?;
    if !options.solvers.names.is_empty() {
        cases.retain(|case| !case.settings.solvers.is_empty());
    }

    let (origin, defaults) = (&plan.origin, GroupPlan::default());
    let suite = Suite {
        name: match plan.task {
            _ if !options.inputs.is_empty() => "input".into(),
            None if !sizes.is_empty() => "families".into(),
            _ => origin.name.clone(),
        },
        about: plan.about.clone(),
        seed: resolver.seed(),
        rounds: resolver.rounds(&defaults),
        limits: resolver.limits(&*resolver.tasks[0], &defaults, &Default::default()),
        sha256: fingerprint(&cases, resolver.seed()),
        settings: cases.iter().map(|case| case.settings.clone()).unique_by(Arc::as_ptr).collect(),
        cases: select::shard(cases, *shard),
        shard: *shard,
        filtered,
        folder: Path::new(".").join(&origin.folder),
        recipe: origin.is_file.then(|| origin.recipe.clone()),
        carry: plan.carry.iter().map(|path| origin.folder.join(path)).collect(),
    };
    ensure!(options.prepare.is_none() || suite.has_external_solver(), "--prepare needs --external");
    Ok(suite)
}

/// Whether `name` is meant as the path of a recipe or a package, and not as a puzzle.
pub fn is_recipe(registry: &Registry, name: &Path) -> bool {
    registry.get(&name.to_string_lossy()).is_err() && (name.extension().is_some() || name.exists())
}

/// The one task that a plan is about, with the solvers that the options name.
pub fn load_task(registry: &Registry, plan: &Plan, options: &Options) -> Result<Arc<CaseSettings>> {
    let resolver = Resolver::new(registry, plan, options)?;
    let own = resolver.own_task().map(|task| task.name());
    let name =
        options.cases.puzzle.as_deref().or(own).or(resolver.only_puzzle().map(|name| &***name));
    let task = resolver
        .task(name.context("the recipe has neither a [task] nor cases of a single puzzle")?)?;
    resolver.validate_choice(&[task])?;
    resolver.settings(task, &GroupPlan::default(), &[])
}

/// The kept inputs and the plan's cases of one task, and the folder where more of them are kept.
pub fn cases_of_task(
    registry: &Registry,
    plan: &Plan,
    options: &Options,
    settings: &Arc<CaseSettings>,
) -> Result<(Vec<Case>, Option<PathBuf>)> {
    let has_matrix = plan.cases.iter().any(|group| !group.matrix.is_empty());
    ensure!(!has_matrix, "a search cannot try the `matrix` of a [[cases]] table");
    let mut cases = kept::cases(settings, plan, options)?;
    cases.extend(Resolver::new(registry, plan, options)?.group_cases(&plan.cases)?);
    cases.retain(|case| case.puzzle() == settings.task.name());
    Ok((cases, kept::folders(&*settings.task, plan, options).map(|[_, own]| own)))
}

impl Resolver<'_> {
    /// The cases that the options give, or else the plan's.
    fn all_cases(&self) -> Result<Vec<Case>> {
        let Self { plan, options, .. } = self;
        let chosen = options.cases.puzzle.as_deref().map(|name| self.task(name)).transpose()?;
        let one_task = chosen.or(self.own_task());
        let tasks = one_task.map_or(&self.tasks[..], std::slice::from_ref);
        let mut cases = if !options.cases.sizes.is_empty() {
            self.group_cases(&self.groups_of_sizes(tasks))?
        } else if !options.inputs.is_empty() {
            Vec::new()
        } else if plan.cases.is_empty() {
            self.group_cases(&[self.default_group()?.into()])?
        } else {
            self.group_cases(&plan.cases)?
        };
        if options.cases.sizes.is_empty() {
            mistakes::warn_of_idle_expectations(plan, &cases);
        }
        if let Some(task) = chosen {
            cases.retain(|case| case.puzzle() == task.name());
            let has_cases = !cases.is_empty() || !options.inputs.is_empty();
            ensure!(has_cases, "the suite `{}` has no cases of {}", plan.origin.name, task.name());
        }
        let has_input =
            |case: &&Case| !matches!(&case.source, Source::Text(text) if text.is_empty());
        let firsts = cases.iter().filter(has_input).unique_by(|case| case.puzzle());
        for settings in firsts.map(|case| case.settings.clone()).collect_vec() {
            cases.extend(kept::cases(&settings, plan, options)?);
        }
        cases.extend(self.input_cases(tasks)?);
        Ok(cases)
    }

    /// The cases that `--size` asks for, of each task that has the named families and solvers.
    fn groups_of_sizes(&self, tasks: &[Arc<dyn Task>]) -> Vec<Placed<GroupPlan>> {
        let CaseOptions { sizes, families, .. } = &self.options.cases;
        let fits = |task: &Arc<dyn Task>| {
            families.iter().all(|name| task.info().family(name).is_ok())
                && self.options.solvers.names.iter().all(|name| self.has_solver(task, name))
        };
        let group = |task: &Arc<dyn Task>| GroupPlan {
            puzzle: Some(task.name().to_owned().into()),
            family: (!families.is_empty()).then(|| List(families.clone()).into()),
            sizes: Some(List(sizes.clone()).into()),
            ..GroupPlan::default()
        };
        // If no task fits, all are kept, so that a later error names what is missing.
        let fitting = tasks.iter().filter(|task| fits(task) || !tasks.iter().any(fits));
        fitting.map(|task| group(task).into()).collect()
    }

    /// The cases of a task that has no [[cases]].
    fn default_group(&self) -> Result<GroupPlan> {
        let recipe = self.plan.origin.recipe.display();
        let task = self.own_task();
        let task = task
            .with_context(|| format!("{recipe}: there are no cases; add --input or [[cases]]"))?;
        let generator = task.info().families.first();
        let needs_sizes = generator.is_some_and(|family| family.takes_size);
        ensure!(!needs_sizes, "the generator needs sizes; add --size N, once for each");
        let seeds = generator.map(|_| Seeds::Count(Count(SEEDS_WITHOUT_SIZES)));
        Ok(GroupPlan { seeds, ..GroupPlan::default() })
    }

    fn group_cases(&self, groups: &[Placed<GroupPlan>]) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for plan in groups {
            let task = self.task_of(plan.offset, plan.puzzle.as_ref())?;
            // The limit is on cases times solver variants.
            let room = MOST_CASES / self.plan.largest_sweep.max(1) - cases.len();
            let settings = self.settings(task, plan, &[])?;
            cases.extend(Group { resolver: self, plan, settings, room }.cases()?);
        }
        Ok(cases)
    }

    /// The cases of `--input`, each for the first of `tasks` whose format it has.
    fn input_cases(&self, tasks: &[Arc<dyn Task>]) -> Result<Vec<Case>> {
        let with_answers = tasks.iter().any(|task| task.info().reads_stored_answers);
        let settings = |task| self.settings(task, &GroupPlan::default(), &[]);
        let mut cases = Vec::new();
        let all: Vec<_> =
            tasks.iter().filter(|_| !self.options.inputs.is_empty()).map(settings).try_collect()?;
        for path in &self.options.inputs {
            let files = list("".as_ref(), path, with_answers)?;
            ensure!(!files.is_empty(), "{} holds no inputs", path.display());
            for file in files {
                cases.push(inputs::recognise(&file, &all)?);
            }
        }
        let may_be_misread = tasks.len() > 1 && !self.options.solvers.externals.is_empty();
        if may_be_misread && let Some(case) = cases.first() {
            progress::say_once(format!(
                "The inputs are read as {}. For a task of your own, add --reference or write a recipe",
                case.puzzle()
            ));
        }
        Ok(cases)
    }
}
