//! Which tasks and solvers there are, and who runs on a group of cases.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::plan::{GroupPlan, LimitPlan, Place, Placed, Plan, SolverPlan};
use super::{CaseSettings, Options};
use crate::exec::Limits;
use crate::record::Scope;
use crate::solver::{Cores, Program, Solver};
use crate::task::{Commands, Registry, SolverInfo, Task, unknown};
use crate::text::find_named;

const ROUNDS: u32 = 5;
/// The defaults for puzzles, packages and searches.
const CONTEST_LIMITS: Limits =
    Limits { time: Duration::from_secs(2), memory: 512 << 20, output: 128 << 20 };
/// The defaults for a user's own task. They only end a program that has run away.
const LOOSE_LIMITS: Limits =
    Limits { time: Duration::from_secs(600), memory: 2 << 30, ..CONTEST_LIMITS };
/// The share of its time limit that an anytime solver may search for; the rest is for starting
/// and printing.
const BUDGET_SHARE: f64 = 0.8;

/// A solver that a task can be run with: built in, in the plan, or both.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    builtin: Option<SolverInfo>,
    plan: Option<&'a SolverPlan>,
}

/// By name: the built-in solvers of a task, then the plan's.
type Candidates<'a> = IndexMap<&'a str, Candidate<'a>>;

pub struct Resolver<'a> {
    plan: &'a Plan,
    options: &'a Options,
    /// The plan's own task first, then the built-in puzzles.
    pub tasks: Vec<Arc<dyn Task>>,
    /// By the task's name.
    candidates: HashMap<String, Candidates<'a>>,
}

impl<'a> Resolver<'a> {
    pub fn new(registry: &Registry, plan: &'a Plan, options: &'a Options) -> Result<Self> {
        let own = own_commands(registry, plan, options)?.map(Commands::into_task);
        let tasks = Vec::from_iter(own.into_iter().chain(registry.0.iter().cloned()));
        let builtin = |task: &Arc<dyn Task>| {
            let entry =
                |&info: &SolverInfo| (info.name, Candidate { builtin: Some(info), plan: None });
            (task.name().to_owned(), task.info().solvers.iter().map(entry).collect())
        };
        let candidates = tasks.iter().map(builtin).collect();
        let mut resolver = Self { plan, options, tasks, candidates };
        plan.solvers.iter().try_for_each(|solver| resolver.add(solver))?;
        Ok(resolver)
    }

    pub fn own_task(&self) -> Option<&Arc<dyn Task>> {
        self.tasks.first().filter(|task| task.definition().is_some())
    }

    pub fn task(&self, name: &str) -> Result<&Arc<dyn Task>, String> {
        let found = find_named(&self.tasks, name, |task| task.name());
        found.ok_or_else(|| unknown("puzzle", name, self.tasks.iter().map(|task| task.name())))
    }

    /// The task of this name; without a name, the plan's own.
    pub fn task_of(&self, place: &Place, name: Option<&Placed<String>>) -> Result<&Arc<dyn Task>> {
        match name {
            Some(name) => self.task(&name.value).map_err(|cause| name.place.fault(cause)),
            None => self.own_task().ok_or_else(|| place.fault("`puzzle` is missing")),
        }
    }

    pub fn has_solver(&self, task: &Arc<dyn Task>, name: &str) -> bool {
        find_named(self.candidates[task.name()].keys(), name, |known| known).is_some()
    }

    /// The puzzle that a solver is for; None if it is for any that has such a solver.
    fn puzzle_of(&self, solver: &SolverPlan) -> Result<Option<String>> {
        if solver.puzzle.is_none() && solver.command.is_none() {
            return Ok(None);
        }
        // A plan about one puzzle need not repeat its name.
        let task_name = |name: Option<&Placed<String>>| Some(self.task(&name?.value).ok()?.name());
        let mut named = self.plan.groups.iter().map(|group| group.puzzle.as_ref());
        let first = named.next().flatten();
        let only = first.filter(|_| named.all(|other| task_name(other) == task_name(first)));
        Ok(Some(self.task_of(&solver.place, solver.puzzle.as_ref().or(only))?.name().into()))
    }

    fn add(&mut self, solver: &'a SolverPlan) -> Result<()> {
        let (puzzle, name) = (self.puzzle_of(solver)?, solver.name.as_str());
        let fault = |cause: &str| Err(solver.place.fault(format!("`{name}` {cause}")));
        let mut is_known = false;
        for (task, candidates) in &mut self.candidates {
            if puzzle.as_ref().is_some_and(|puzzle| puzzle != task) {
                continue;
            }
            let candidate = if solver.command.is_some() {
                candidates.entry(name).or_insert(Candidate { builtin: None, plan: None })
            } else if let Some((_, known)) = find_named(candidates, name, |(name, _)| name) {
                known
            } else {
                continue;
            };
            if candidate.plan.replace(solver).is_some() {
                return fault("is defined twice");
            }
            if solver.command.is_some() && candidate.builtin.is_some() {
                return fault("is a built-in solver; give yours another name");
            }
            is_known = true;
        }
        if is_known { Ok(()) } else { fault("is no built-in solver, and has no `command`") }
    }

    /// Checks that the solvers named on the command line fit the puzzles that will be run.
    pub fn validate_choice(&self, tasks: &[&Arc<dyn Task>]) -> Result<()> {
        let names = tasks.iter().flat_map(|task| self.candidates[task.name()].keys().copied());
        let externals = self.options.externals.iter().map(|(name, _)| name.as_str());
        let known = BTreeSet::from_iter(names.chain(externals));
        for name in &self.options.solvers {
            ensure!(
                find_named(&known, name, |known| known).is_some(),
                unknown("solver", name, &known)
            );
        }
        if let (Some((name, _)), [_, _, ..]) = (self.options.externals.first(), tasks) {
            let puzzles = Vec::from_iter(tasks.iter().map(|task| task.name()));
            bail!(
                "which puzzle does `{name}` solve? Add --puzzle {}",
                puzzles.join(" or --puzzle ")
            );
        }
        Ok(())
    }

    pub fn rounds(&self, group: &GroupPlan) -> u32 {
        self.options.rounds.or(group.rounds).or(self.plan.rounds).unwrap_or(ROUNDS)
    }

    /// The order of precedence is the command line, the solver, the group, and then the plan.
    pub fn limits(
        &self,
        task: &dyn Task,
        group: &GroupPlan,
        solver: Option<&SolverPlan>,
    ) -> Limits {
        let is_own = task.definition().is_some_and(|task| !task.is_contest);
        let defaults =
            if is_own && !self.options.is_search { LOOSE_LIMITS } else { CONTEST_LIMITS };
        let given = LimitPlan { time: self.options.time_limit, memory: self.options.memory_limit };
        let in_group = solver.and_then(|solver| group.solver_limits.get(&solver.name)).copied();
        let levels = [
            in_group,
            solver.map(|solver| solver.limits),
            Some(group.limits),
            Some(self.plan.limits),
        ];
        let LimitPlan { time, memory } = levels.into_iter().flatten().fold(given, LimitPlan::or);
        Limits {
            time: time.unwrap_or(defaults.time),
            memory: memory.unwrap_or(defaults.memory),
            output: self.plan.output_limit.unwrap_or(defaults.output),
        }
    }

    /// `values` are one choice of the group's `matrix`.
    pub fn settings(
        &self,
        task: &Arc<dyn Task>,
        group: &GroupPlan,
        values: &[(&str, &str)],
    ) -> Result<Arc<CaseSettings>> {
        let mut chosen = Vec::from_iter(self.choose(&self.candidates[task.name()], group)?);
        let externals =
            Vec::from_iter(self.options.externals.iter().map(|(name, command)| SolverPlan {
                name: name.clone(),
                command: Some(command.clone()),
                build: self.plan.build.clone(),
                ..SolverPlan::default()
            }));
        chosen.extend(externals.iter().map(|plan| Candidate { builtin: None, plan: Some(plan) }));
        let solvers = Vec::from_iter(
            chosen.into_iter().filter_map(|one| self.solver(one, &**task, group, values)),
        );
        let mut names = HashSet::new();
        if let Some(twin) = solvers.iter().find(|solver| !names.insert(&solver.name)) {
            bail!("two solvers are called `{}`", twin.name);
        }
        let judging = group.judging.clone().filter(|_| self.options.task.checker.is_none());
        let task = match task.definition().cloned() {
            Some(commands) if judging.is_some() || !values.is_empty() => {
                let judging = judging.unwrap_or(commands.judging.clone());
                Commands { judging, ..commands }.filled(values).into_task()
            }
            _ => task.clone(),
        };
        Ok(Arc::new(CaseSettings {
            limits: self.limits(&*task, group, None),
            rounds: self.rounds(group),
            choice: values.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            between_revisions: self.options.between_revisions,
            task,
            solvers,
        }))
    }

    /// The solvers that the options name, or else those that the group names, or else all.
    fn choose(
        &self,
        candidates: &Candidates<'a>,
        group: &GroupPlan,
    ) -> Result<impl Iterator<Item = Candidate<'a>>> {
        let find = |name: &String| find_named(candidates.keys().copied(), name, |known| known);
        if let Some(Placed { value: listed, place }) = &group.solvers {
            if let Some(stranger) = listed.iter().find(|name| find(name).is_none()) {
                return Err(place.fault(unknown("solver", stranger, candidates.keys())));
            }
            if listed.is_empty() {
                return Err(place.fault("`solvers` is empty"));
            }
        }
        let by_options = self.options.names_solvers().then_some(&self.options.solvers);
        let named = by_options.or(group.solvers.as_ref().map(|listed| &listed.value));
        let named = named.map(|names| Vec::from_iter(names.iter().filter_map(find)));
        let is_chosen = move |name: &str| named.as_ref().is_none_or(|names| names.contains(&name));
        Ok(candidates.iter().filter(move |(name, _)| is_chosen(name)).map(|(_, one)| *one))
    }

    fn solver(
        &self,
        candidate: Candidate,
        task: &dyn Task,
        group: &GroupPlan,
        values: &[(&str, &str)],
    ) -> Option<Solver> {
        let limits = self.limits(task, group, candidate.plan);
        let defaults = SolverPlan::default();
        let plan = candidate.plan.unwrap_or(&defaults);
        let (name, program, scope) = if let Some(info) = candidate.builtin {
            let most = limits.time.mul_f64(BUDGET_SHARE);
            let budget =
                plan.budget.map(|budget| budget.min(most)).or(info.anytime.then_some(most));
            let scope = self.options.scope.or(plan.scope).unwrap_or(Scope::Solve);
            (info.name, Program::builtin(info, budget), scope)
        } else {
            let (command, build) = (plan.command.as_ref()?.filled(values), plan.build.clone());
            let has_clock = plan.scope == Some(Scope::Solve);
            let scope =
                if has_clock { self.options.scope.unwrap_or(Scope::Solve) } else { Scope::Process };
            (&*plan.name, Program::External { command, build, exact: !plan.is_heuristic }, scope)
        };
        let mut handling = plan.handling.clone();
        if plan.command.is_some() {
            handling.prepare = self.options.prepare.clone().or(handling.prepare);
        }
        // A contest grants one core, whatever a solution would like.
        let is_contest = task.definition().is_some_and(|task| task.is_contest);
        let may_widen = plan.command.is_some() && plan.threads.is_none() && !is_contest;
        Some(Solver {
            scope,
            cores: if may_widen { Cores::AsNeeded } else { Cores::Granted },
            handling: handling.filled(values),
            threads: plan.threads.unwrap_or(1) as usize,
            warmup: plan.warmup,
            expect: plan.expect.clone(),
            ..Solver::new(name, program, limits)
        })
    }
}

/// The plan's own task, with the commands that the options give.
fn own_commands(registry: &Registry, plan: &Plan, options: &Options) -> Result<Option<Commands>> {
    let Some(Placed { value: task, place }) = &plan.task else {
        if let Some(flag) = options.task.flags().first() {
            bail!("{flag} is for a task of your own, and the suite `{}` has no [task]", plan.name);
        }
        return Ok(None);
    };
    if task.name.is_empty() || registry.0.iter().any(|puzzle| puzzle.name() == task.name) {
        return Err(place.fault(format!("`{}` cannot be a task's name; choose another", task.name)));
    }
    Ok(Some(options.task.apply(task.clone())))
}
