//! The puzzles that a binary knows.

use std::sync::Arc;

use itertools::Itertools;

use super::{Task, find_or_list};

pub struct Registry(pub Vec<Arc<dyn Task>>);

impl Registry {
    /// Refuses two solvers of one name, which a program that adds its own can cause.
    pub fn validate(&self) -> Result<(), String> {
        for info in self.0.iter().map(|puzzle| puzzle.info()) {
            if let Some(name) = info.solvers.iter().map(|solver| solver.name).duplicates().next() {
                return Err(format!("two {} solvers are called `{name}`", info.name));
            }
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Result<&Arc<dyn Task>, String> {
        find_or_list("puzzle", name, &self.0, |task| task.name())
    }
}
