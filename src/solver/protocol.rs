//! The worker protocol: how a runner drives the built-in solvers of this or an older binary.
//!
//! It is a promise across releases. A field may be added if it has a default and an older worker
//! may ignore it; anything else takes a new version, and the old one is still served.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;
/// The first argument that makes this binary a worker.
pub const VERB: &str = "worker";
pub const HELLO: &str = "hello";
/// The function of a worker that holds one solve and nothing else.
pub const SOLVE_SYMBOL: &str = "gridbench_solve";

/// What `worker hello` prints.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hello {
    pub protocols: Vec<u32>,
    pub version: String,
    pub commit: Option<String>,
    pub compiler: String,
    /// Whether the worker runs under valgrind, and solves inside [`SOLVE_SYMBOL`].
    #[serde(default)]
    pub countable: bool,
    /// By puzzle.
    pub solvers: BTreeMap<String, Vec<String>>,
}

/// The argument of `worker JOB`. The input comes on stdin.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub protocol: u32,
    pub puzzle: String,
    pub solver: String,
    pub threads: usize,
    /// When a solve should return with its bounds.
    pub budget_ns: Option<u64>,
    /// A solve under four times this is timed again, warm, in a batch of about this length; 0 for
    /// a single solve.
    pub batch_ns: u64,
}

impl Job {
    pub fn command(&self, binary: &Path) -> serde_json::Result<Vec<OsString>> {
        Ok(vec![binary.into(), VERB.into(), serde_json::to_string(self)?.into()])
    }
}

/// The first line of a worker's stdout. The answer follows it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    /// The mean of `iterations` solves, as is `cpu_ns`.
    pub wall_ns: u64,
    pub cpu_ns: u64,
    pub iterations: u64,
    /// A number, or `NIE`.
    pub lower_bound: String,
    pub work: u64,
    /// The peak memory without the pages of the worker's own code and libraries, if it can tell.
    pub peak_bytes: Option<u64>,
}
