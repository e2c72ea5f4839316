//! A suite's description: the tables of a recipe. A contest's package is read into the same.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Error, anyhow};
use serde::Deserialize;

use super::listing::InputFile;
use super::values::{Count, List, Matrix, Placed, Scalar, Seeds, Size, Symmetries, Time};
use crate::exec::CommandLine;
use crate::record::Scope;
use crate::solver::Expect;
use crate::task::{Commands, Judging, ParamValue};
use crate::text::any_case;

pub const UNNAMED_TASK: &str = "task";

/// The keys are those of docs/recipes.md.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Plan {
    pub(super) format: Option<u64>,
    pub(super) about: String,
    pub(super) seed: Option<u64>,
    pub(super) rounds: Option<Count>,
    pub(super) time_limit: Option<Time>,
    pub(super) memory_limit: Option<Size>,
    pub(super) output_limit: Option<Size>,
    /// Builds every external solver, before the solver's own `build`.
    pub build: List<CommandLine>,
    pub(super) carry: Vec<PathBuf>,
    pub task: Option<Placed<Commands>>,
    pub solvers: Vec<Placed<SolverPlan>>,
    pub(super) cases: Vec<Placed<GroupPlan>>,
    #[serde(skip)]
    pub origin: Origin,
    /// The most solvers that one `matrix` has given.
    #[serde(skip)]
    pub(super) largest_sweep: usize,
}

/// Where a plan comes from.
#[derive(Clone, Default)]
pub struct Origin {
    pub name: String,
    /// Where its paths and commands start from.
    pub folder: PathBuf,
    /// The recipe's path, for messages. For an embedded suite it is only the name.
    pub recipe: PathBuf,
    /// False for an embedded suite, a package, or a task that the command line defines.
    pub is_file: bool,
    /// The offset of the end of each line of the recipe.
    pub(super) line_ends: Vec<usize>,
}

impl Origin {
    /// An error that names the line at this `offset` of the recipe, if there is one.
    pub(super) fn fault(&self, offset: Option<usize>, cause: impl Display) -> Error {
        let Some(offset) = offset else { return anyhow!("{cause}") };
        let line = 1 + self.line_ends.partition_point(|&end| end < offset);
        anyhow!("{}: line {line}: {cause}", self.recipe.display())
    }
}

impl Plan {
    /// The solvers that both plans have, paired by name.
    pub fn solvers_also_in<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a SolverPlan, &'a SolverPlan)> {
        let twin = |own: &SolverPlan| other.solvers.iter().find(|one| one.name == own.name);
        self.solvers.iter().filter_map(move |own| Some((&own.value, &twin(own)?.value)))
    }

    pub fn task_builds(&self) -> &[CommandLine] {
        self.task.as_ref().map_or(&[], |task| &task.build)
    }

    /// An empty plan, for a task that the command line defines.
    pub fn empty() -> Self {
        let origin = Origin { name: UNNAMED_TASK.into(), ..Origin::default() };
        Self { origin, task: Some(Commands::new(UNNAMED_TASK.into()).into()), ..Self::default() }
    }
}

/// A `[[solvers]]` table: an external solver or, without a command, the settings of a built-in one.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct SolverPlan {
    pub name: String,
    pub puzzle: Option<Placed<String>>,
    pub command: Option<CommandLine>,
    pub build: List<CommandLine>,
    pub prepare: Option<CommandLine>,
    pub output: Option<String>,
    pub exit_codes: Option<Vec<u8>>,
    pub env: BTreeMap<String, Scalar>,
    pub matrix: Option<Placed<Matrix>>,
    pub exact: Option<bool>,
    pub threads: Option<Count>,
    pub budget: Option<Time>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    pub warmup: Option<Count<0>>,
    pub expect: Vec<Expect>,
    #[serde(deserialize_with = "any_case")]
    pub scope: Option<Scope>,
}

/// A `[[cases]]` table: a group of cases that share their solvers and limits.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct GroupPlan {
    pub puzzle: Option<Placed<String>>,
    /// The `family` column.
    pub name: Option<String>,
    #[serde(alias = "families")]
    pub family: Option<Placed<List<String>>>,
    pub generator: Option<Placed<CommandLine>>,
    pub params: BTreeMap<String, Placed<ParamValue>>,
    #[serde(alias = "size")]
    pub sizes: Option<Placed<List<usize>>>,
    pub seeds: Option<Seeds>,
    pub symmetries: Option<Placed<Symmetries>>,
    pub inputs: Option<Placed<List<PathBuf>>>,
    pub texts: Vec<Placed<String>>,
    pub matrix: Matrix,
    pub solvers: Option<Placed<Vec<String>>>,
    pub rounds: Option<Count>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    #[serde(skip)]
    pub contest: ContestGroup,
}

/// What only a package says of a group.
#[derive(Default)]
pub struct ContestGroup {
    pub files: Vec<InputFile>,
    /// Limits for single solvers, by name. They override the solver's own.
    pub solver_limits: HashMap<String, (Option<Time>, Option<Size>)>,
    /// How its answers are judged, if that differs from the task.
    pub judging: Option<Judging>,
}
