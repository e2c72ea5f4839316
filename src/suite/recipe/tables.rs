//! A recipe as it is written in TOML.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::record::Scope;
use crate::solver::Expect;
use crate::suite::numbers::{Count, Seeds, Symmetries};
use crate::task::{CheckerStyle, CompareBy};
use crate::text::any_case;
use crate::units;

/// The version of the recipe format.
pub const FORMAT: u32 = 1;

pub type MatrixTable = BTreeMap<String, Vec<Scalar>>;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Recipe {
    pub format: Option<u32>,
    pub about: String,
    pub seed: Option<u64>,
    pub rounds: Option<Count>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    pub output_limit: Option<Size>,
    pub build: Option<Spanned<OneOrMany<String>>>,
    pub carry: Vec<String>,
    pub task: Option<Spanned<TaskTable>>,
    pub solvers: Vec<Spanned<SolverTable>>,
    pub cases: Vec<Spanned<CaseTable>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct CaseTable {
    pub puzzle: Option<Spanned<String>>,
    #[serde(alias = "families")]
    pub family: Option<Spanned<OneOrMany<String>>>,
    pub name: Option<String>,
    pub generator: Option<Spanned<String>>,
    pub params: BTreeMap<String, Spanned<toml::Value>>,
    #[serde(alias = "size")]
    pub sizes: Option<Spanned<OneOrMany<usize>>>,
    pub seeds: Option<Seeds>,
    pub symmetries: Option<Spanned<Symmetries>>,
    pub inputs: Option<Spanned<OneOrMany<String>>>,
    pub texts: Vec<Spanned<String>>,
    pub matrix: Option<Spanned<MatrixTable>>,
    pub solvers: Option<Spanned<Vec<String>>>,
    pub rounds: Option<Count>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct SolverTable {
    pub name: String,
    pub puzzle: Option<Spanned<String>>,
    pub command: Option<Spanned<String>>,
    pub build: Option<Spanned<OneOrMany<String>>>,
    pub exact: Option<bool>,
    pub threads: Option<Count>,
    pub budget: Option<Time>,
    pub time_limit: Option<Time>,
    pub memory_limit: Option<Size>,
    #[serde(default)]
    pub expect: Vec<Expect>,
    pub matrix: Option<Spanned<MatrixTable>>,
    pub prepare: Option<Spanned<String>>,
    pub output: Option<String>,
    pub exit_codes: Option<Vec<u8>>,
    #[serde(default)]
    pub env: BTreeMap<String, Scalar>,
    pub warmup: Option<Count<0>>,
    #[serde(default, deserialize_with = "any_case")]
    pub scope: Option<Scope>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct TaskTable {
    pub name: Option<String>,
    pub build: Option<Spanned<OneOrMany<String>>>,
    pub generator: Option<Spanned<String>>,
    pub reference: Option<Spanned<String>>,
    #[serde(default, deserialize_with = "any_case")]
    pub compare: Option<CompareBy>,
    pub tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
    pub ignore: Option<Spanned<String>>,
    pub checker: Option<Spanned<String>>,
    pub validator: Option<Spanned<String>>,
    #[serde(default, deserialize_with = "any_case")]
    pub checker_style: Option<CheckerStyle>,
    pub min_size: Option<usize>,
    pub max_size: Option<usize>,
    pub time_limit: Option<Time>,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected one value or a list of them: whole numbers for sizes, else strings"
)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// A string, a number or a truth value, as the text that goes into a command.
#[derive(Debug)]
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        use toml::Value::{Boolean, Float, Integer};
        match toml::Value::deserialize(source)? {
            toml::Value::String(text) if !text.contains('\0') => Ok(Self(text)),
            value @ (Integer(_) | Float(_) | Boolean(_)) => Ok(Self(value.to_string())),
            _ => Err(Error::custom("expected a number, true, false or a string without NUL")),
        }
    }
}

/// Reads a quantity with a unit. A bare number gets the same advice as a string without one.
fn with_unit<'de, D: Deserializer<'de>, T>(
    source: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    match toml::Value::deserialize(source)? {
        toml::Value::String(text) => parse(&text),
        other => parse(&other.to_string()),
    }
    .map_err(Error::custom)
}

#[derive(Debug, Clone, Copy)]
pub struct Time(pub Duration);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        with_unit(source, units::parse_time).map(Self)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Size(pub u64);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        with_unit(source, units::parse_bytes).map(Self)
    }
}
