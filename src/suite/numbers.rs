//! The counts, seeds and symmetries that recipes give and plans hold.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::text::any_case;

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number of seeds from 1 to 1000000, or a list of seeds")]
pub enum Seeds {
    /// This many seeds, counting up from the suite's seed.
    Count(Count),
    These(Vec<u64>),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected \"all\" or a list of numbers")]
pub enum Symmetries {
    All(#[serde(deserialize_with = "any_case")] All),
    These(Vec<usize>),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum All {
    All,
}

/// A number from `LEAST` to a million.
#[derive(Debug, Clone, Copy)]
pub struct Count<const LEAST: i64 = 1>(pub u32);

impl<'de, const LEAST: i64> Deserialize<'de> for Count<LEAST> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let count = i64::deserialize(source)?;
        let refusal =
            || Error::custom(format!("found {count}; expected a number from {LEAST} to 1000000"));
        (LEAST..=1_000_000).contains(&count).then_some(Self(count as u32)).ok_or_else(refusal)
    }
}
