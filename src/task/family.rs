//! Families of generated inputs, and their parameters.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::objective::Objective;

/// Named and portable, so that a seed gives the same bytes everywhere.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// One row in a puzzle's table of families.
pub struct Family<I> {
    pub name: &'static str,
    /// What the family is meant to break.
    pub breaks: &'static str,
    pub min_size: usize,
    pub params: &'static [Param],
    /// Builds an input of exactly the given size, from `min_size` to the puzzle's largest. It
    /// fails only for bad parameters, and then at every size. The harness applies a symmetry.
    pub generate: fn(usize, &Params, &mut Rng) -> Result<Generated<I>, String>,
}

pub struct Generated<I> {
    pub input: I,
    /// The optimum, where the construction proves one.
    pub optimum: Option<Objective>,
}

/// Everything that decides a generated input, besides its size and seed.
#[derive(Debug, Clone, PartialEq)]
pub struct Variant {
    pub family: String,
    pub params: Params,
    /// Drawn from the seed if None.
    pub symmetry: Option<usize>,
}

impl Variant {
    pub fn new(family: &str, params: Params) -> Self {
        Self { family: family.into(), params, symmetry: None }
    }

    /// The family's name with its settings, as in `random-brick0.3`.
    pub fn label(&self) -> String {
        let settings = self.params.0.iter().map(|(name, value)| format!("-{name}{value}"));
        std::iter::once(self.family.clone()).chain(settings).collect()
    }
}

/// A setting that a recipe may give a family.
#[derive(Debug, Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    pub about: &'static str,
    pub default: f64,
}

#[derive(Debug, Clone, PartialEq, serde::Deserialize, strum::Display)]
#[serde(untagged, expecting = "a parameter must be a number or a string")]
pub enum ParamValue {
    #[strum(transparent)]
    Number(f64),
    #[strum(transparent)]
    Text(String),
}

/// The parameters that a recipe gave; the rest take their defaults.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Params(pub BTreeMap<String, ParamValue>);

impl Params {
    pub fn value(&self, param: &Param) -> ParamValue {
        self.0.get(param.name).cloned().unwrap_or(ParamValue::Number(param.default))
    }

    /// A share from 0 to 1.
    pub fn fraction(&self, param: &Param) -> Result<f64, String> {
        match self.value(param) {
            ParamValue::Number(share) if (0.0..=1.0).contains(&share) => Ok(share),
            found => Err(format!("`{}` is {found}; expected a number from 0 to 1", param.name)),
        }
    }

    /// A whole number within `range`.
    pub fn count(&self, param: &Param, range: RangeInclusive<usize>) -> Result<usize, String> {
        let (least, most) = range.into_inner();
        match self.value(param) {
            ParamValue::Number(count)
                if count.fract() == 0.0 && (least as f64..=most as f64).contains(&count) =>
            {
                Ok(count as usize)
            }
            found => Err(format!(
                "`{}` is {found}; expected a whole number from {least} to {most}",
                param.name
            )),
        }
    }
}
