//! A suite's description, independent of file format. Recipes and packages are read into it.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Error, anyhow};

use super::listing::InputFile;
use super::matrix::Matrix;
use super::numbers::{Seeds, Symmetries};
use crate::exec::CommandLine;
use crate::record::Scope;
use crate::solver::{Expect, Handling};
use crate::task::{Commands, Judging, ParamValue};

pub const UNNAMED_TASK: &str = "task";

/// Where something was written, as in `task.toml: line 3`. Empty for the command line.
#[derive(Debug, Clone, Default)]
pub struct Place(pub String);

impl Place {
    pub fn describe(&self, cause: impl Display) -> String {
        if self.0.is_empty() { cause.to_string() } else { format!("{}: {cause}", self.0) }
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        anyhow!(self.describe(cause))
    }
}

/// A value, with the place that an error about it should name.
#[derive(Debug, Clone)]
pub struct Placed<T> {
    pub value: T,
    pub place: Place,
}

impl<T> From<T> for Placed<T> {
    fn from(value: T) -> Self {
        Self { value, place: Place::default() }
    }
}

/// The limits that one level sets. The rest come from the level above.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LimitPlan {
    pub time: Option<Duration>,
    pub memory: Option<u64>,
}

impl LimitPlan {
    pub fn or(self, other: Self) -> Self {
        Self { time: self.time.or(other.time), memory: self.memory.or(other.memory) }
    }
}

#[derive(Default)]
pub struct Plan {
    pub name: String,
    /// Where its paths and commands start from.
    pub folder: PathBuf,
    /// The recipe that it was read from.
    pub(super) recipe: Option<PathBuf>,
    /// The paths of the working tree that are laid over each old checkout.
    pub(super) carry: Vec<PathBuf>,
    pub(super) place: Place,
    pub(super) about: String,
    pub(super) seed: Option<u64>,
    pub(super) rounds: Option<u32>,
    pub(super) limits: LimitPlan,
    pub(super) output_limit: Option<u64>,
    pub(super) task: Option<Placed<Commands>>,
    /// Builds every external solver, before the solver's own `build`.
    pub build: Vec<CommandLine>,
    pub solvers: Vec<SolverPlan>,
    /// The most solvers that one `matrix` has given.
    pub(super) largest_sweep: usize,
    pub(super) groups: Vec<GroupPlan>,
    pub(super) warnings: Vec<String>,
}

impl Plan {
    /// The solvers that both plans have, paired by name.
    pub fn solvers_also_in<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a SolverPlan, &'a SolverPlan)> {
        let twin = |own: &SolverPlan| other.solvers.iter().find(|one| one.name == own.name);
        self.solvers.iter().filter_map(move |own| Some((own, twin(own)?)))
    }

    pub fn task_builds(&self) -> &[CommandLine] {
        self.task.as_ref().map_or(&[], |task| &task.value.build)
    }

    /// An empty plan, for a task that the command line defines.
    pub fn none() -> Self {
        let task = Some(Commands::new(UNNAMED_TASK.into()).into());
        Self { name: UNNAMED_TASK.into(), task, ..Self::default() }
    }
}

/// An external solver or, without a command, the settings of a built-in one.
#[derive(Clone, Default)]
pub struct SolverPlan {
    pub place: Place,
    pub name: String,
    pub puzzle: Option<Placed<String>>,
    pub command: Option<CommandLine>,
    pub build: Vec<CommandLine>,
    pub is_heuristic: bool,
    pub threads: Option<u32>,
    pub budget: Option<Duration>,
    pub limits: LimitPlan,
    pub scope: Option<Scope>,
    pub warmup: u32,
    pub expect: Vec<Expect>,
    pub handling: Handling,
}

/// Cases that share their solvers and limits.
#[derive(Default)]
pub struct GroupPlan {
    pub place: Place,
    pub puzzle: Option<Placed<String>>,
    /// The `family` column.
    pub name: Option<String>,

    pub families: Option<Placed<Vec<String>>>,
    pub params: BTreeMap<String, Placed<ParamValue>>,
    pub sizes: Option<Placed<Vec<usize>>>,
    pub seeds: Option<Seeds>,
    pub symmetries: Option<Placed<Symmetries>>,

    /// Files, folders and globs.
    pub paths: Option<Placed<Vec<String>>>,
    pub files: Vec<InputFile>,
    pub texts: Vec<Placed<String>>,
    /// Each case is run once for each of its choices, which fill the solvers' commands.
    pub matrix: Matrix,

    pub solvers: Option<Placed<Vec<String>>>,
    pub rounds: Option<u32>,
    pub limits: LimitPlan,
    /// Limits for single solvers, by name. They override the solver's own.
    pub solver_limits: HashMap<String, LimitPlan>,
    /// How this group's answers are judged, if that differs from the task.
    pub judging: Option<Judging>,
}
