//! A `matrix`: lists of values, of which every combination is tried.

use std::collections::BTreeMap;

/// The most combinations of one matrix, and the most solvers of a recipe.
pub const MOST_CHOICES: usize = 10_000;

#[derive(Default)]
pub struct Matrix(pub BTreeMap<String, Vec<String>>);

impl Matrix {
    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).fold(1, usize::saturating_mul)
    }

    /// Each combination, as keys with their values. The last key varies fastest.
    pub fn choices(&self) -> Vec<Vec<(&str, &str)>> {
        let mut choices: Vec<Vec<(&str, &str)>> = vec![Vec::new()];
        for (key, values) in &self.0 {
            let extend = |choice: Vec<_>| {
                values.iter().map(move |value| [&choice[..], &[(&**key, &**value)]].concat())
            };
            choices = choices.into_iter().flat_map(extend).collect();
        }
        choices
    }
}
