//! What an answer is worth.

use std::fmt;
use std::str::FromStr;

/// The quantity that a puzzle minimises. Less is better, and any value beats `Impossible`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Objective {
    /// Moves or cubes.
    Value(u64),
    /// There is no solution; written `NIE`.
    Impossible,
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Impossible => f.pad("NIE"),
        }
    }
}

impl FromStr for Objective {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "NIE" { Ok(Self::Impossible) } else { text.parse().map(Self::Value) }
    }
}
