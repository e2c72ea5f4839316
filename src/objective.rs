//! What an answer is worth.

use std::str::FromStr;

/// The quantity that a puzzle minimises. Less is better, and any value beats `Impossible`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Objective {
    /// Moves or cubes.
    #[strum(transparent)]
    Value(u64),
    /// There is no solution; written `NIE`.
    #[strum(to_string = "NIE")]
    Impossible,
}

serde_plain::derive_serialize_from_display!(Objective);
serde_plain::derive_deserialize_from_fromstr!(Objective, "a whole number or NIE");

impl FromStr for Objective {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "NIE" { Ok(Self::Impossible) } else { text.parse().map(Self::Value) }
    }
}
