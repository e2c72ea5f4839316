//! One execution, as a row of `timings.csv`.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::objective::Objective;
use crate::text::natural_order;

/// Text that repeats from row to row, and so is shared.
pub type Name = Arc<str>;

/// Which side of a paired run a program is. Any other run has only `Current`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Build {
    #[default]
    Current,
    Baseline,
}

impl Build {
    /// A solver's name, with its build unless that is the current one.
    pub fn label(self, solver: &str) -> String {
        if self == Self::Current { solver.into() } else { format!("{solver}@baseline") }
    }
}

/// What the clock covered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Scope {
    /// The algorithm alone.
    Solve,
    /// From start to exit.
    #[default]
    Process,
}

/// How the process ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Finished,
    Timeout,
    Memory,
    Crash,
    OutputLimit,
    /// Not started, because the solver timed out on this case or a smaller one of its family.
    Skipped,
}

/// What the cross-check made of a finished execution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// Valid, and shown optimal by evidence from outside the solver.
    Confirmed,
    /// Valid, but nothing outside the solver shows it optimal.
    Unconfirmed,
    /// A valid better answer refutes what the solver claimed.
    Suboptimal,
    Invalid,
}

/// How the execution compares with what its recipe expects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Expectation {
    Met,
    Broken,
    /// The recipe lets the solver fail, and it did. That is no fault, but it is not ranked.
    Allowed,
}

/// The fields are the columns, in order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub puzzle: Name,
    /// The family with its parameters: one curve of time against size.
    pub family: Name,
    /// Unique within a puzzle and a run.
    pub case: Name,
    pub size: u64,
    /// None for the user's own files.
    pub seed: Option<u64>,
    pub input_sha256: Name,
    pub solver: Name,
    pub build: Build,
    /// From 0. Executions of one case and round ran back to back on one core: they are the pairs.
    pub round: u32,
    pub scope: Scope,
    pub outcome: Outcome,
    pub verdict: Option<Verdict>,
    /// None for a task that is defined by commands.
    pub objective: Option<Objective>,
    /// None for a solver that states no bound.
    pub lower_bound: Option<Objective>,
    /// None unless the execution finished with an answer that is not wrong.
    pub wall_ns: Option<u64>,
    pub cpu_ns: Option<u64>,
    pub iterations: Option<u64>,
    pub peak_rss_bytes: Option<u64>,
    pub work: Option<u64>,
    pub note: Name,
    /// 0 for the planned rounds; 1 and up for the gate's further rounds, which give only ratios.
    pub stage: u32,
    /// None if the recipe expects nothing in particular.
    pub expectation: Option<Expectation>,
    /// Counted once, in a separate untimed execution, and so the same for all rounds.
    pub instructions: Option<u64>,
    /// The part of `wall_ns` for which the program was ready to run, but had no core.
    pub wait_ns: Option<u64>,
    /// True if both sides of the pair ran at once, taking turns on one core.
    pub shared_core: Option<bool>,
    /// For a timeout, the limit that it passed.
    pub time_limit_ns: Option<u64>,
}

impl Row {
    /// The order of every table, whatever finished first.
    pub fn natural_order(&self, other: &Self) -> Ordering {
        natural_order(&self.puzzle, &other.puzzle)
            .then_with(|| natural_order(&self.family, &other.family))
            .then_with(|| natural_order(&self.case, &other.case))
            .then_with(|| self.scope.cmp(&other.scope))
            .then_with(|| natural_order(&self.solver, &other.solver))
            .then_with(|| self.build.cmp(&other.build))
    }

    pub fn is_unconfirmed(&self) -> bool {
        self.verdict == Some(Verdict::Unconfirmed)
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Suboptimal | Verdict::Invalid))
    }

    /// Whether the solver did wrong: a wrong answer, a crash or a broken expectation.
    pub fn is_fault(&self) -> bool {
        match self.expectation {
            Some(expectation) => expectation == Expectation::Broken,
            None => {
                self.is_wrong() || matches!(self.outcome, Outcome::Crash | Outcome::OutputLimit)
            }
        }
    }

    /// Whether the solver stopped with a gap between its bounds. Its time is then its budget, and
    /// its `work` depends on the machine.
    pub fn is_bounded(&self) -> bool {
        matches!((self.lower_bound, self.objective), (Some(lower), Some(upper)) if lower < upper)
    }

    /// Whether the solver ran to its end and its answer is not wrong, so that its cost counts.
    pub fn is_solved(&self) -> bool {
        let valid = matches!(self.verdict, Some(Verdict::Confirmed | Verdict::Unconfirmed));
        self.outcome == Outcome::Finished && valid && self.wall_ns.is_some() && !self.is_bounded()
    }
}

/// A row of `calibration.csv`: one timing of a fixed workload, which tracks the machine's drift.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The workload's name. A changed workload must get a new name.
    pub workload: String,
    /// The case that was running on the same core.
    pub puzzle: String,
    pub case: String,
    pub wall_ns: u64,
}
