//! Which tasks and solvers there are, and who runs on a group of cases.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use super::plan::{GroupPlan, Plan, SolverPlan};
use super::values::Placed;
use super::{CaseSettings, Options};
use crate::exec::{CommandLine, Limits};
use crate::record::Scope;
use crate::solver::{Cores, Handling, Program, Solver};
use crate::task::{Commands, Registry, SolverInfo, Task, find_or_list, unknown};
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
    pub plan: &'a Plan,
    pub options: &'a Options,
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

    pub fn task(&self, name: &str) -> Result<&Arc<dyn Task>> {
        find_or_list("puzzle", name, &self.tasks, |task| task.name()).map_err(Error::msg)
    }

    /// The task of this name; without a name, the plan's own. An error names the line of
    /// the recipe at the offset `table`.
    pub fn task_of(
        &self,
        table: Option<usize>,
        name: Option<&Placed<String>>,
    ) -> Result<&Arc<dyn Task>> {
        let origin = &self.plan.origin;
        match name {
            Some(name) => self.task(name).map_err(|cause| origin.fault(name.offset, cause)),
            None => self.own_task().ok_or_else(|| origin.fault(table, "`puzzle` is missing")),
        }
    }

    /// The puzzle that all the plan's cases name, if there is one.
    pub fn only_puzzle(&self) -> Option<&Placed<String>> {
        let named = || self.plan.cases.iter().map(|group| group.puzzle.as_ref());
        named()
            .next()?
            .filter(|_| named().map(|name| Some(name?.trim().to_lowercase())).all_equal())
    }

    pub fn has_solver(&self, task: &Arc<dyn Task>, name: &str) -> bool {
        find_named(self.candidates[task.name()].keys(), name, |known| known).is_some()
    }

    fn add(&mut self, solver: &'a Placed<SolverPlan>) -> Result<()> {
        // Settings without a command or a puzzle are for any puzzle that has such a solver.
        let task = (solver.puzzle.is_some() || solver.command.is_some())
            .then(|| self.task_of(solver.offset, solver.puzzle.as_ref().or(self.only_puzzle())));
        let (puzzle, name) = (task.transpose()?.map(|task| task.name().to_owned()), &*solver.name);
        let fault =
            |cause: &str| Err(self.plan.origin.fault(solver.offset, format!("`{name}` {cause}")));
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
        let chosen = &self.options.solvers;
        let known =
            BTreeSet::from_iter(names.chain(chosen.externals.iter().map(|(name, _)| &**name)));
        for name in &chosen.names {
            ensure!(
                find_named(&known, name, |known| known).is_some(),
                unknown("solver", name, &known)
            );
        }
        if let (Some((name, _)), [_, _, ..]) = (chosen.externals.first(), tasks) {
            let puzzles = tasks.iter().map(|task| task.name()).join(" or --puzzle ");
            bail!("which puzzle does `{name}` solve? Add --puzzle {puzzles}");
        }
        Ok(())
    }

    pub fn seed(&self) -> u64 {
        self.options.cases.seed.or(self.plan.seed).unwrap_or(1)
    }

    pub fn rounds(&self, group: &GroupPlan) -> u32 {
        self.options
            .rounds
            .or(group.rounds.or(self.plan.rounds).map(|count| count.0))
            .unwrap_or(ROUNDS)
    }

    /// The order of precedence is the command line, the solver, the group, and then the plan.
    pub fn limits(&self, task: &dyn Task, group: &GroupPlan, solver: &SolverPlan) -> Limits {
        let is_own = task.definition().is_some_and(|task| !task.is_contest);
        let defaults =
            if is_own && !self.options.is_search { LOOSE_LIMITS } else { CONTEST_LIMITS };
        let (given, plan) = (&self.options.solvers, self.plan);
        let (time, memory) =
            group.contest.solver_limits.get(&solver.name).copied().unwrap_or_default();
        let time = time.or(solver.time_limit).or(group.time_limit).or(plan.time_limit);
        let memory = memory.or(solver.memory_limit).or(group.memory_limit).or(plan.memory_limit);
        Limits {
            time: given.time_limit.or(time.map(|time| time.0)).unwrap_or(defaults.time),
            memory: given.memory_limit.or(memory.map(|size| size.0)).unwrap_or(defaults.memory),
            output: plan.output_limit.map_or(defaults.output, |size| size.0),
        }
    }

    /// `values` are one choice of the group's `matrix`.
    pub fn settings(
        &self,
        task: &Arc<dyn Task>,
        group: &GroupPlan,
        values: &[(&str, &str)],
    ) -> Result<Arc<CaseSettings>> {
        let external = |(name, command): &(String, CommandLine)| {
            let (name, command, build) =
                (name.clone(), Some(command.clone()), self.plan.build.clone());
            SolverPlan { name, command, build, ..SolverPlan::default() }
        };
        let externals = self.options.solvers.externals.iter().map(external).collect_vec();
        let externals = externals.iter().map(|plan| Candidate { builtin: None, plan: Some(plan) });
        let chosen =
            self.choose(&self.candidates[task.name()], group)?.into_iter().chain(externals);
        let solvers =
            chosen.filter_map(|one| self.solver(one, &**task, group, values)).collect_vec();
        if let Some(name) = solvers.iter().map(|solver| &solver.name).duplicates().next() {
            bail!("two solvers are called `{name}`");
        }
        let judging = group.contest.judging.clone().filter(|_| self.options.task.checker.is_none());
        let task = match task.definition().cloned() {
            Some(commands) if judging.is_some() || !values.is_empty() => {
                let judging = judging.unwrap_or(commands.judging.clone());
                Commands { judging, ..commands }.filled(values).into_task()
            }
            _ => task.clone(),
        };
        Ok(Arc::new(CaseSettings {
            limits: self.limits(&*task, group, &SolverPlan::default()),
            rounds: self.rounds(group),
            choice: values.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            between_revisions: self.options.between_revisions,
            task,
            solvers,
        }))
    }

    /// The solvers that the options name, or else those that the group names, or else all.
    fn choose(&self, all: &Candidates<'a>, group: &GroupPlan) -> Result<Vec<Candidate<'a>>> {
        let find = |name: &String| find_named(all.keys().copied(), name, |known| known);
        if let Some(listed) = &group.solvers {
            let stranger = listed.iter().find(|name| find(name).is_none());
            let stranger = stranger.map(|name| unknown("solver", name, all.keys()));
            if let Some(cause) = stranger.or(listed.is_empty().then(|| "`solvers` is empty".into()))
            {
                return Err(self.plan.origin.fault(listed.offset, cause));
            }
        }
        let given = &self.options.solvers;
        let named = given.name_any().then_some(&given.names).or(group.solvers.as_deref());
        let named = named.map(|names| names.iter().filter_map(find).collect_vec());
        let is_chosen = |name: &str| named.as_ref().is_none_or(|names| names.contains(&name));
        Ok(all.iter().filter(|(name, _)| is_chosen(name)).map(|(_, one)| *one).collect())
    }

    fn solver(
        &self,
        candidate: Candidate,
        task: &dyn Task,
        group: &GroupPlan,
        values: &[(&str, &str)],
    ) -> Option<Solver> {
        let plan = candidate.plan.cloned().unwrap_or_default();
        let limits = self.limits(task, group, &plan);
        let solver = if let Some(info) = candidate.builtin {
            let most = limits.time.mul_f64(BUDGET_SHARE);
            let budget = plan.budget.map(|time| time.0.min(most)).or(info.anytime.then_some(most));
            let scope = self.options.scope.or(plan.scope).unwrap_or(Scope::Solve);
            Solver { scope, ..Solver::new(info.name, Program::builtin(info, budget), limits) }
        } else {
            let (command, exact) = (plan.command?.filled(values), plan.exact != Some(false));
            let program = Program::External { command, build: plan.build.0, exact };
            let own_clock = plan.scope.filter(|&scope| scope == Scope::Solve);
            let prepare = self.options.prepare.clone().or(plan.prepare);
            // A contest grants one core, whatever a solution would like.
            let is_contest = task.definition().is_some_and(|task| task.is_contest);
            Solver {
                scope: own_clock.map_or(Scope::Process, |own| self.options.scope.unwrap_or(own)),
                cores: if plan.threads.is_none() && !is_contest {
                    Cores::AsNeeded
                } else {
                    Cores::Granted
                },
                handling: Handling { prepare, output: plan.output, exit_codes: plan.exit_codes }
                    .filled(values),
                ..Solver::new(&plan.name, program, limits)
            }
        };
        let threads = plan.threads.map_or(1, |count| count.0 as usize);
        Some(Solver {
            threads,
            warmup: plan.warmup.map_or(0, |count| count.0),
            expect: plan.expect,
            ..solver
        })
    }
}

/// The plan's own task, with the commands that the options give.
fn own_commands(registry: &Registry, plan: &Plan, options: &Options) -> Result<Option<Commands>> {
    let Some(task) = &plan.task else {
        if let Some(flag) = options.task.flags().first() {
            bail!(
                "{flag} is for a task of your own, and the suite `{}` has no [task]",
                plan.origin.name
            );
        }
        return Ok(None);
    };
    if task.name.is_empty() || registry.0.iter().any(|puzzle| puzzle.name() == task.name) {
        return Err(plan.origin.fault(
            task.offset,
            format!("`{}` cannot be a task's name; choose another", task.name),
        ));
    }
    Ok(Some(options.task.apply(task.value.clone())))
}
