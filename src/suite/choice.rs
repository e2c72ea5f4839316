//! The task that `solve` and `check` work on: a puzzle, or that of a recipe or a package.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result};

use super::{Options, load_task};
use crate::progress::Progress;
use crate::solver::Solver;
use crate::task::{Registry, Task};

pub struct Choice {
    pub task: Arc<dyn Task>,
    /// The recipe's own solver that `options` name, if they name one.
    pub external: Option<Solver>,
}

/// Whether `name` is meant as the path of a recipe or a package, and not as a puzzle.
pub fn is_recipe(registry: &Registry, name: &Path) -> bool {
    registry.get(&name.to_string_lossy()).is_err() && (name.extension().is_some() || name.exists())
}

pub fn choose(
    registry: &Registry,
    name: &Path,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Choice> {
    if !is_recipe(registry, name) {
        let puzzle = registry.get(&name.to_string_lossy());
        let puzzle =
            puzzle.map_err(|cause| Error::msg(format!("{cause}, or the path of a recipe")))?;
        return Ok(Choice { task: puzzle.clone(), external: None });
    }
    let plan = options.find_plan(registry, Some(name), progress)?;
    let settings = load_task(registry, &plan, options)?.settings;
    let named = settings.solvers.first().filter(|_| !options.solvers.is_empty());
    let external = named.filter(|solver| solver.command().is_some()).cloned();
    Ok(Choice { task: settings.task.clone(), external })
}
