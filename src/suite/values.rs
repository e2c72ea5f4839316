//! The kinds of value that a recipe holds.

use std::collections::BTreeMap;
use std::time::Duration;

use derive_more::{Deref, DerefMut};
use itertools::Itertools;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use crate::text::any_case;
use crate::units;

/// The most combinations of one matrix, and the most solvers of a recipe.
pub const MOST_CHOICES: usize = 10_000;

/// A value, with its offset in the recipe if it comes from one, so that an error can name its line.
#[derive(Clone, Deref, DerefMut)]
pub struct Placed<T> {
    #[deref]
    #[deref_mut]
    pub value: T,
    pub offset: Option<usize>,
}

impl<T> From<T> for Placed<T> {
    fn from(value: T) -> Self {
        Self { value, offset: None }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Placed<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let spanned = Spanned::deserialize(source)?;
        Ok(Self { offset: Some(spanned.span().start), value: spanned.into_inner() })
    }
}

/// A list, which may be written as its only item.
#[derive(Clone, Default, Deref, DerefMut)]
pub struct List<T>(pub Vec<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(source)? {
            list @ Value::Array(_) => list.try_into(),
            item => item.try_into().map(|item| vec![item]),
        };
        items.map(Self).map_err(|error| Error::custom(error.message()))
    }
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number of seeds from 1 to 1000000, or a list of seeds")]
pub enum Seeds {
    /// This many seeds, counting up from the suite's seed.
    Count(Count),
    These(Vec<u64>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected \"all\" or a list of numbers")]
pub enum Symmetries {
    All(#[serde(deserialize_with = "any_case")] All),
    These(Vec<usize>),
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum All {
    All,
}

/// A number from `LEAST` to a million.
#[derive(Clone, Copy)]
pub struct Count<const LEAST: i64 = 1>(pub u32);

impl<'de, const LEAST: i64> Deserialize<'de> for Count<LEAST> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let count = i64::deserialize(source)?;
        let refusal =
            || Error::custom(format!("found {count}; expected a number from {LEAST} to 1000000"));
        (LEAST..=1_000_000).contains(&count).then_some(Self(count as u32)).ok_or_else(refusal)
    }
}

/// A string, a number or a truth value, as the text that goes into a command.
#[derive(Clone)]
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match Value::deserialize(source)? {
            Value::String(text) if !text.contains('\0') => Ok(Self(text)),
            value @ (Value::Integer(_) | Value::Float(_) | Value::Boolean(_)) => {
                Ok(Self(value.to_string()))
            }
            _ => Err(Error::custom("expected a number, true, false or a string without NUL")),
        }
    }
}

/// Any value as text, so that the parser of its unit can say what is wrong with it.
fn as_typed<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    let value = Value::deserialize(source)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), String::from))
}

#[derive(Clone, Copy, PartialEq)]
pub struct Time(pub Duration);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        units::parse_time(&as_typed(source)?).map(Self).map_err(Error::custom)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Size(pub u64);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        units::parse_bytes(&as_typed(source)?).map(Self).map_err(Error::custom)
    }
}

/// Lists of values, of which every combination is tried.
#[derive(Clone, Default, Deref)]
pub struct Matrix(BTreeMap<String, Vec<Scalar>>);

impl<'de> Deserialize<'de> for Matrix {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let matrix = Self(BTreeMap::deserialize(source)?);
        let cause =
            if let Some(key) = ["input", "tmp"].iter().find(|key| matrix.contains_key(**key)) {
                format!("`{{{key}}}` stands for a path; give the key another name")
            } else if let Some((key, _)) = matrix.iter().find(|(_, values)| values.is_empty()) {
                format!("`{key}` has no values")
            } else if matrix.count() > MOST_CHOICES {
                format!("this `matrix` has over {MOST_CHOICES} choices")
            } else {
                return Ok(matrix);
            };
        Err(Error::custom(cause))
    }
}

impl Matrix {
    pub fn count(&self) -> usize {
        self.values().map(Vec::len).fold(1, usize::saturating_mul)
    }

    /// Each combination, as keys with their values. An empty matrix has one, with no keys.
    pub fn choices(&self) -> impl Iterator<Item = Vec<(&str, &str)>> {
        let lists = self.iter().map(|(key, values)| values.iter().map(|value| (&**key, &*value.0)));
        lists.multi_cartesian_product()
    }
}
