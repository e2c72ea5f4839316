//! From a plan and options to a suite.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};

use super::fingerprint::fingerprint;
use super::group::{Group, MOST_CASES, NO_INPUT};
use super::inputs;
use super::kept::KeptFolders;
use super::listing::{InputFile, list};
use super::numbers::{Count, Seeds};
use super::plan::{GroupPlan, Plan};
use super::resolver::Resolver;
use super::{Case, CaseSettings, Options, Source, Suite, select, slips};
use crate::task::{Registry, Task};
use crate::text::printable;
use crate::units;

/// How many inputs a generator that takes no size is asked for, if no recipe says.
const SEEDS_WITHOUT_SIZES: u32 = 5;

pub fn load(registry: &Registry, plan: &Plan, options: &Options) -> Result<Suite> {
    let mut builder = Builder::new(registry, plan, options)?;
    let mut cases = builder.all_cases()?;
    let Builder { resolver, seed, warnings, .. } = builder;
    select::name_apart(&mut cases);
    let all = cases.len();
    select::keep_families(&mut cases, &options.families)?;
    select::filter(&mut cases, &options.filters)?;
    let is_generated = cases.iter().any(|case| case.seed().is_some());
    ensure!(options.seeds.is_none() || is_generated, "--seeds needs generated cases");
    let mut solvers = cases.iter().flat_map(|case| &case.settings.solvers);
    let has_command = solvers.any(|solver| solver.command().is_some());
    ensure!(options.prepare.is_none() || has_command, "--prepare needs --external");
    let filtered = cases.len() < all;
    let used = |task: &&Arc<dyn Task>| cases.iter().any(|case| case.puzzle() == task.name());
    resolver.validate_choice(&Vec::from_iter(resolver.tasks.iter().filter(used)))?;
    if !options.solvers.is_empty() {
        cases.retain(|case| !case.settings.solvers.is_empty());
    }

    let mut seen = HashSet::new();
    let settings = cases.iter().map(|case| &case.settings);
    let settings = settings.filter(|one| seen.insert(Arc::as_ptr(one))).cloned().collect();
    let defaults = GroupPlan::default();
    Ok(Suite {
        name: match plan.task {
            _ if !options.inputs.is_empty() => "input".into(),
            None if !options.sizes.is_empty() => "families".into(),
            _ => plan.name.clone(),
        },
        about: plan.about.clone(),
        seed,
        rounds: resolver.rounds(&defaults),
        limits: resolver.limits(&*resolver.tasks[0], &defaults, None),
        sha256: fingerprint(&cases, seed),
        cases: select::shard(cases, options.shard),
        shard: options.shard,
        filtered,
        recipe: plan.recipe.clone(),
        carry: plan.carry.clone(),
        settings,
        warnings,
    })
}

/// The part of a plan that is about one task.
pub struct TaskSuite {
    /// With the solvers that the options name.
    pub settings: Arc<CaseSettings>,
    /// The kept inputs, and the plan's own inputs and family settings.
    pub cases: Vec<Case>,
    /// Where `--keep` puts its inputs.
    pub kept: Option<PathBuf>,
    pub warnings: Vec<String>,
}

pub fn load_task(registry: &Registry, plan: &Plan, options: &Options) -> Result<TaskSuite> {
    let has_matrix = plan.groups.iter().any(|group| !group.matrix.0.is_empty());
    ensure!(
        !(options.is_search && has_matrix),
        "a search cannot try the `matrix` of a [[cases]] table"
    );
    let mut builder = Builder::new(registry, plan, options)?;
    let mut cases = builder.group_cases(&plan.groups)?;
    let first = cases.first().map(Case::puzzle);
    let only = first.filter(|first| cases.iter().all(|case| case.puzzle() == *first));
    let own = builder.resolver.own_task().map(|task| task.name());
    let name = options.puzzle.as_deref().or(own).or(only);
    let name = name.context("the recipe has neither a [task] nor cases of a single puzzle")?;
    let task = builder.resolver.task(name).map_err(Error::msg)?;
    builder.resolver.validate_choice(&[task])?;
    let settings = builder.resolver.settings(task, &GroupPlan::default(), &[])?;
    cases.retain(|case| case.puzzle() == task.name());
    cases.splice(..0, builder.kept_cases(&settings)?);
    let kept = KeptFolders::of(&*settings.task, plan, options).map(|folders| folders.own);
    Ok(TaskSuite { settings, cases, kept, warnings: builder.warnings })
}

struct Builder<'a> {
    plan: &'a Plan,
    options: &'a Options,
    resolver: Resolver<'a>,
    seed: u64,
    warnings: Vec<String>,
}

impl<'a> Builder<'a> {
    fn new(registry: &Registry, plan: &'a Plan, options: &'a Options) -> Result<Self> {
        let resolver = Resolver::new(registry, plan, options)?;
        let seed = options.seed.or(plan.seed).unwrap_or(1);
        Ok(Self { plan, options, resolver, seed, warnings: plan.warnings.clone() })
    }

    /// The cases that the options give, or else the plan's.
    fn all_cases(&mut self) -> Result<Vec<Case>> {
        let chosen = self.options.puzzle.as_deref().map(|name| self.resolver.task(name).cloned());
        let chosen = chosen.transpose().map_err(Error::msg)?;
        let mut cases = match self.groups_of_options(chosen.as_ref())? {
            Some(groups) => self.group_cases(&groups)?,
            None if !self.options.inputs.is_empty() => Vec::new(),
            None if self.plan.groups.is_empty() => {
                return Err(self.plan.place.fault("there are no cases; add --input or [[cases]]"));
            }
            None => self.group_cases(&self.plan.groups)?,
        };
        if self.options.sizes.is_empty() {
            self.warnings.extend(slips::idle_expectations(self.plan, &cases));
        }
        if let Some(task) = &chosen {
            cases.retain(|case| case.puzzle() == task.name());
            let has_cases = !cases.is_empty() || !self.options.inputs.is_empty();
            ensure!(has_cases, "the suite `{}` has no cases of {}", self.plan.name, task.name());
        }
        for task in self.resolver.tasks.clone() {
            let has_input =
                |case: &&Case| !matches!(&case.source, Source::Text(text) if text.is_empty());
            if let Some(first) =
                cases.iter().filter(has_input).find(|case| case.puzzle() == task.name())
            {
                cases.extend(self.kept_cases(&first.settings)?);
            }
        }
        let one_task = chosen.or(self.resolver.own_task().cloned());
        let tasks = one_task.map_or_else(|| self.resolver.tasks.clone(), |task| vec![task]);
        cases.extend(self.input_cases(&tasks)?);
        Ok(cases)
    }

    /// The cases that `--size` asks for, or those of a task that has no [[cases]].
    fn groups_of_options(&self, chosen: Option<&Arc<dyn Task>>) -> Result<Option<Vec<GroupPlan>>> {
        let Options { sizes, families, inputs, solvers, .. } = self.options;
        let own = self.resolver.own_task();
        if !sizes.is_empty() {
            let mut tasks =
                chosen.or(own).map_or(self.resolver.tasks.clone(), |task| vec![task.clone()]);
            let fits = |task: &Arc<dyn Task>| {
                families.iter().all(|name| task.info().family(name).is_ok())
                    && solvers.iter().all(|name| self.resolver.has_solver(task, name))
            };
            // If no puzzle fits, all are kept, so that a later error names what is missing.
            if tasks.iter().any(fits) {
                tasks.retain(fits);
            }
            let group = |task: &Arc<dyn Task>| GroupPlan {
                puzzle: Some(task.name().to_owned().into()),
                families: (!families.is_empty()).then(|| families.clone().into()),
                sizes: Some(sizes.clone().into()),
                ..GroupPlan::default()
            };
            return Ok(Some(tasks.iter().map(group).collect()));
        }
        let Some(task) = own.filter(|_| self.plan.groups.is_empty() && inputs.is_empty()) else {
            return Ok(None);
        };
        let generator = task.info().families.first();
        let needs_sizes = generator.is_some_and(|family| family.takes_size);
        ensure!(!needs_sizes, "the generator needs sizes; add --size N, once for each");
        let seeds = generator.map(|_| Seeds::Count(Count(SEEDS_WITHOUT_SIZES)));
        Ok(Some(vec![GroupPlan { seeds, ..GroupPlan::default() }]))
    }

    fn group_cases(&mut self, groups: &[GroupPlan]) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for plan in groups {
            let task = self.resolver.task_of(&plan.place, plan.puzzle.as_ref())?;
            let settings = self.resolver.settings(task, plan, &[])?;
            // The limit is on cases times solver variants.
            let room = MOST_CASES / self.plan.largest_sweep.max(1) - cases.len();
            for key in plan.matrix.0.keys() {
                if !settings.solvers.iter().any(|solver| solver.has_placeholder(key)) {
                    let slip = plan.place.describe(format!("no solver uses `{{{key}}}`"));
                    self.warnings.push(format!("warning: {slip}"));
                }
            }
            let group = Group { plan, settings, seed: self.seed, seeds: self.options.seeds, room };
            let plain = group.cases(&self.plan.folder, &mut self.warnings)?;
            if plan.matrix.0.is_empty() {
                cases.extend(plain);
                continue;
            }
            for choice in plan.matrix.choices() {
                let settings = self.resolver.settings(task, plan, &choice)?;
                cases.extend(plain.iter().map(|case| with_choice(case, &settings)));
            }
        }
        Ok(cases)
    }

    /// The cases of `--input`, each for the first of `tasks` whose format it has.
    fn input_cases(&mut self, tasks: &[Arc<dyn Task>]) -> Result<Vec<Case>> {
        let with_answers = tasks.iter().any(|task| task.info().reads_stored_answers);
        let mut cases: Vec<Case> = Vec::new();
        for path in &self.options.inputs {
            let files = list("".as_ref(), path, with_answers, &mut self.warnings)?;
            if files.is_empty() {
                bail!("{} holds no inputs", path.display());
            }
            for file in files {
                let (task, input) = inputs::recognise(&file, tasks)?;
                let settings = match cases.iter().rfind(|case| case.puzzle() == task.name()) {
                    Some(case) => case.settings.clone(),
                    None => self.resolver.settings(task, &GroupPlan::default(), &[])?,
                };
                cases.push(input.into_case(&settings, "input"));
            }
        }
        let may_be_misread = tasks.len() > 1 && !self.options.externals.is_empty();
        if may_be_misread && let Some(case) = cases.first() {
            self.warnings.push(format!(
                "The inputs are read as {}. For a task of your own, add --reference or write \
                 a recipe",
                case.puzzle()
            ));
        }
        Ok(cases)
    }

    /// The inputs that `stress` and `worst` have kept for this task.
    fn kept_cases(&mut self, settings: &Arc<CaseSettings>) -> Result<Vec<Case>> {
        let task = &*settings.task;
        let Some(kept) = KeptFolders::of(task, self.plan, self.options) else {
            return Ok(Vec::new());
        };
        let (mut files, own) = (Vec::new(), kept.own.display());
        for folder in BTreeSet::from([&kept.shared, &kept.own]).into_iter().filter(|it| it.is_dir())
        {
            let found =
                list("".as_ref(), folder, task.info().reads_stored_answers, &mut self.warnings)?;
            if !found.is_empty() && *folder != kept.own {
                self.warnings.push(format!(
                    "Adding {} from {}, which all tasks of this name read; only this task reads {own}",
                    units::count(found.len(), "kept input"),
                    folder.display()
                ));
            }
            files.extend(found);
        }
        self.warnings.extend(kept.namesake().map(|other| {
            format!(
                "{} was kept for another task; if it is for this one, rename it to {own}",
                other.display()
            )
        }));
        let case = |file: &InputFile| Ok(inputs::read(file, task)?.into_case(settings, "kept"));
        files.iter().map(case).collect()
    }
}

/// `case` for one choice of a `matrix`, named as in `words.txt-pattern=a`.
fn with_choice(case: &Case, settings: &Arc<CaseSettings>) -> Case {
    let label = printable(settings.choice.join(",").trim());
    let labelled =
        |name: &str| if name == NO_INPUT { label.clone() } else { format!("{name}-{label}") };
    let mut case =
        Case { settings: settings.clone(), name: labelled(&case.name).into(), ..case.clone() };
    if case.seed().is_some() {
        // A generated family is one curve of time against size, and each choice has its own.
        case.family = labelled(&case.family).into();
    }
    case
}
