//! `run.json`: what ran, where and how.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Scope;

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
    pub jobs: usize,
    /// Whether each job had cores of its own.
    pub pinned: bool,
    /// The suite's limits; a solver's own are in `solvers`.
    pub limits: Limits,
    pub suite: SuiteInfo,
    pub solvers: Vec<SolverSetup>,
    /// What the run ended by comparing, if anything.
    pub gate: Option<GateInfo>,
    /// RFC 3339, in UTC.
    pub started: String,
    pub finished: Option<String>,
    pub complete: bool,
    /// The part of the suite that this run holds, if not all.
    pub shard: Option<Shard>,
    /// The runs that this one was merged from.
    pub shards: Vec<ShardInfo>,
}

impl RunInfo {
    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        crate::files::replace(path, serde_json::to_string_pretty(self)? + "\n")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BuildInfo {
    pub version: String,
    pub commit: Option<String>,
    pub compiler: String,
    pub binary_sha256: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateInfo {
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
    /// The rows of stage 0 that a complete run holds; for a shard, its own.
    pub executions: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SolverSetup {
    pub puzzle: String,
    pub name: String,
    /// None for a built-in solver.
    pub command: Option<String>,
    /// Of an external solver's program and scripts.
    pub program_sha256: Option<String>,
    pub scope: Scope,
    pub threads: usize,
    pub limits: Limits,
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
