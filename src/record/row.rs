//! One execution, as a row of `timings.csv`.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::objective::Objective;

/// Text that repeats from row to row, and so is shared.
pub type Name = Arc<str>;

/// Declares an enum together with the words that stand for it in stored files.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)+
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)+ })
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of {}", [$($word),+].join(", "))),
                }
            }
        }
    };
}

words! {
    /// Which binary ran a built-in solver. External solvers are `Current`.
    Build {
        Current = "current",
        Baseline = "baseline",
    }
}

words! {
    /// What the clock covered.
    Scope {
        /// The algorithm alone.
        Solve = "solve",
        /// From start to exit.
        Process = "process",
    }
}

words! {
    /// How the process ended.
    Outcome {
        Finished = "finished",
        Timeout = "timeout",
        Memory = "memory",
        Crash = "crash",
        OutputLimit = "output-limit",
        /// Not started, because the solver timed out on this case or a smaller one of its family.
        Skipped = "skipped",
    }
}

words! {
    /// What the cross-check made of a finished execution.
    Verdict {
        /// Valid, and shown optimal by evidence from outside the solver.
        Confirmed = "confirmed",
        /// Valid, but nothing outside the solver shows it optimal.
        Unconfirmed = "unconfirmed",
        /// A valid better answer refutes what the solver claimed.
        Suboptimal = "suboptimal",
        Invalid = "invalid",
    }
}

words! {
    /// How the execution compares with what its recipe expects.
    Expectation {
        Met = "met",
        Broken = "broken",
    }
}

#[derive(Debug, Clone, PartialEq)]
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
    /// 0 for the planned rounds; 1 and up for each batch of further rounds given to a suspect.
    pub stage: u32,
    /// None if the recipe expects nothing in particular.
    pub expectation: Option<Expectation>,
}

impl Row {
    pub fn is_wrong(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Suboptimal | Verdict::Invalid))
    }

    /// Whether this row makes a run exit 1.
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

    /// The time, if it may be ranked or compared.
    pub fn solving_ns(&self) -> Option<u64> {
        let valid = matches!(self.verdict, Some(Verdict::Confirmed | Verdict::Unconfirmed));
        self.wall_ns.filter(|_| self.outcome == Outcome::Finished && valid && !self.is_bounded())
    }
}

/// A row of `calibration.csv`: one timing of a fixed workload, which tracks the machine's drift.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Names one fixed workload for good; a changed workload takes a new name.
    pub workload: String,
    /// The case that was running on the same core.
    pub puzzle: String,
    pub case: String,
    pub wall_ns: u64,
}
