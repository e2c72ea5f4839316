//! `run.json`: what ran, where and how.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{ExpectedFailure, Scope};

/// The version of a run folder's layout.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunInfo {
    pub format: u32,
    #[serde(flatten)]
    pub build: BuildInfo,
    pub baseline: Option<BuildInfo>,
    #[serde(flatten)]
    pub machine: Machine,
    /// The other machines on which the run was resumed.
    #[serde(default)]
    pub resumed_on: Vec<Machine>,
    pub jobs: usize,
    /// Whether each job had cores of its own.
    pub pinned: bool,
    /// The suite's limits; a solver's own are in `solvers`.
    pub limits: Limits,
    pub suite: SuiteInfo,
    pub solvers: Vec<SolverSetup>,
    /// The generators, references and checkers of tasks that are defined by commands.
    #[serde(default)]
    pub programs: Vec<TaskProgram>,
    /// The run's gate, if it had one.
    pub gate: Option<GateInfo>,
    /// RFC 3339, in UTC.
    pub started: String,
    pub finished: Option<String>,
    pub complete: bool,
    /// The part of the suite that this run holds, if not all.
    pub shard: Option<Shard>,
    /// The runs that this one was merged from.
    pub shards: Vec<ShardInfo>,
    /// Built-in references that crashed or were refuted, which have no rows to say so.
    #[serde(default)]
    pub reference_faults: Vec<String>,
    /// What a shard saw of the failures that the recipe expects, for `merge` to settle.
    #[serde(default)]
    pub awaited_failures: Vec<ExpectedFailure>,
}

impl RunInfo {
    /// How the solver of `row` was set up.
    pub fn setup_of(&self, row: &super::Row) -> Option<&SolverSetup> {
        self.solvers.iter().find(|one| one.puzzle == *row.puzzle && one.name == *row.solver)
    }

    /// Every machine that made rows of this run. One may come more than once.
    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        let of_shards = self.shards.iter().map(|shard| &shard.machine);
        [&self.machine].into_iter().chain(&self.resumed_on).chain(of_shards)
    }

    /// Names a program, such as the baseline, that differs in `other`, a run of the same suite.
    pub fn differing_program(&self, other: &Self) -> Option<String> {
        // Rebuilding an old commit may give other bytes, so its programs' hashes are not compared.
        let baseline = |info: &Self| {
            info.baseline.as_ref().map(|build| (build.binary_sha256.clone(), build.commit.clone()))
        };
        if self.build.binary_sha256 != other.build.binary_sha256 {
            return Some("gridbench binary".into());
        }
        if baseline(self) != baseline(other) {
            return Some("baseline".into());
        }
        for (ours, theirs) in self.solvers.iter().zip(&other.solvers) {
            if ours.program_sha256 != theirs.program_sha256 {
                return Some(format!("binary or script of `{}`", ours.name));
            }
        }
        let mut programs = self.programs.iter().zip(&other.programs);
        let (changed, _) = programs.find(|(ours, theirs)| ours != theirs)?;
        Some(format!("{} `{}`", changed.role, changed.command))
    }

    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        crate::files::replace(path, serde_json::to_string_pretty(self)? + "\n")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BuildInfo {
    pub version: String,
    /// The commit of the repository that holds the measured programs.
    pub commit: Option<String>,
    /// Whether tracked files differed from the commit; None if that is unknown.
    pub dirty: Option<bool>,
    /// When the commit was made, in seconds since 1970.
    pub commit_time: Option<i64>,
    /// How many commits lead up to it; None in a shallow clone.
    pub commit_depth: Option<u64>,
    pub compiler: String,
    pub binary_sha256: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateInfo {
    #[serde(default)]
    pub metric: super::Metric,
    pub threshold: f64,
    /// Old and new; None for the two builds.
    pub solvers: Option<[String; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub host: String,
    pub cpu: String,
    /// Usable physical cores.
    pub cores: usize,
    pub os: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub time_ns: u64,
    pub memory_bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SuiteInfo {
    pub name: String,
    /// Covers every case, solver, limit and round of the whole suite, so all shards share it.
    pub sha256: String,
    pub seed: u64,
    pub rounds: u32,
    /// The cases of this run; for a shard, its own.
    pub cases: usize,
    /// How many rows the planned rounds give in a complete run; for a shard, its own.
    pub executions: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SolverSetup {
    pub puzzle: String,
    pub name: String,
    /// What a built-in solver does, in a few words.
    pub about: Option<String>,
    /// None for a built-in solver.
    pub command: Option<String>,
    /// The hash of an external solver's program and scripts.
    pub program_sha256: Option<String>,
    /// The same for its baseline, if it has one.
    pub baseline_sha256: Option<String>,
    /// The size of an external solver's program. An unknown part of it counts as peak memory.
    #[serde(default)]
    pub program_bytes: u64,
    pub scope: Scope,
    pub threads: usize,
    pub limits: Limits,
    /// The number of code layouts that follow-up rounds cycle through; 0 if there are none.
    #[serde(default)]
    pub layouts: usize,
    /// Whether nothing builds it, so that both sides of a pair run the same machine code.
    #[serde(default)]
    pub interpreted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskProgram {
    pub puzzle: String,
    pub role: String,
    pub command: String,
    /// The hash of the program and its scripts.
    pub sha256: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShardInfo {
    #[serde(flatten)]
    pub shard: Shard,
    #[serde(flatten)]
    pub machine: Machine,
    pub jobs: usize,
    pub started: String,
}
