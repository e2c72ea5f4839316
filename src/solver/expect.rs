//! What a recipe expects of a solver.

use serde::Deserialize;

use crate::record::{Expectation, Outcome, Row};
use crate::text::any_case;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expected {
    #[serde(alias = "finished")]
    Finish,
    Timeout,
    Memory,
    Wrong,
    Crash,
    /// It may pass, or fail in any way. A package says so of the solutions that it calls wrong.
    #[serde(skip)]
    Anything,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Expect {
    #[serde(deserialize_with = "any_case")]
    pub outcome: Expected,
    pub family: Option<String>,
    pub min_size: Option<usize>,
    pub max_size: Option<usize>,
}

impl Expected {
    /// A wrong program is right on most inputs, so it only has to fail somewhere. The other
    /// outcomes are expected of every execution.
    pub fn once_is_enough(self) -> bool {
        matches!(self, Self::Wrong | Self::Crash)
    }

    /// None if this row alone settles nothing.
    pub fn judge(self, row: &Row) -> Option<Expectation> {
        let met = match self {
            Self::Finish => row.is_solved(),
            Self::Timeout => matches!(row.outcome, Outcome::Timeout | Outcome::Skipped),
            Self::Memory => row.outcome == Outcome::Memory,
            Self::Wrong => row.is_wrong(),
            Self::Crash => row.outcome == Outcome::Crash,
            Self::Anything => return (!row.is_solved()).then_some(Expectation::Allowed),
        };
        if met {
            Some(Expectation::Met)
        } else {
            (!self.once_is_enough()).then_some(Expectation::Broken)
        }
    }

    /// Completes "expected to".
    pub fn verb(self) -> &'static str {
        match self {
            Self::Finish => "finish",
            Self::Timeout => "time out",
            Self::Memory => "run out of memory",
            Self::Wrong => "be wrong on some case",
            Self::Crash => "crash on some case",
            Self::Anything => "pass or fail",
        }
    }
}
