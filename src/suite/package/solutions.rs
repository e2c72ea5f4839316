//! A package's solutions as solvers.

use std::path::PathBuf;

use anyhow::Result;

use super::{Package, file_name};
use crate::exec::{CommandLine, MissingTool, ensure_not_interrupted};
use crate::progress;
use crate::solver::{Expect, Expected};
use crate::suite::plan::SolverPlan;
use crate::suite::prepare::build_sources;
use crate::suite::values::Placed;
use crate::text::same_name;

pub struct Solution {
    /// A file, or a folder that holds one program.
    pub path: PathBuf,
    /// None if it is in no language that gridbench builds.
    pub command: Option<CommandLine>,
    /// Whether the package calls it right. The others may fail in any way.
    pub is_right: bool,
}

impl Package<'_> {
    /// Builds the solutions that will run, and the right ones if `with_right_ones`. Those that
    /// cannot run here are skipped with a message. A right one that does not build is an error.
    pub(super) fn solvers(
        &self,
        solutions: &[Solution],
        with_right_ones: bool,
    ) -> Result<Vec<Placed<SolverPlan>>> {
        let (mut solvers, mut needed, mut foreign) = (Vec::new(), Vec::new(), Vec::new());
        for solution in solutions {
            let name = name_among(solution, solutions);
            let is_named = self.options.names.iter().any(|chosen| same_name(chosen, &name));
            let will_run = is_named || !self.options.name_any();
            let Some(command) = &solution.command else {
                foreign.extend(will_run.then_some(name));
                continue;
            };
            if will_run || (with_right_ones && solution.is_right) {
                needed.push((name.clone(), command, will_run && solution.is_right));
            }
            let outcome = if solution.is_right { Expected::Finish } else { Expected::Anything };
            let expect = vec![Expect { outcome, family: None, min_size: None, max_size: None }];
            let command = Some(command.clone());
            solvers.push(Placed::from(SolverPlan { name, command, expect, ..Default::default() }));
        }
        if !foreign.is_empty() {
            let names = foreign.join(", ");
            progress::say(format!("Skipped, in languages that gridbench does not build: {names}"));
        }

        let commands = Vec::from_iter(needed.iter().map(|(_, command, _)| *command));
        let failures = build_sources(&commands);
        ensure_not_interrupted()?;
        for (at, error) in failures {
            let (name, _, must_build) = &needed[at];
            let cause = if error.is::<MissingTool>() {
                error.to_string()
            } else if *must_build {
                return Err(error.context(format!("the build of the solver `{name}` failed")));
            } else {
                "it does not build".into()
            };
            progress::say(format!("Skipped {name}: {cause}"));
            solvers.retain(|solver| solver.name != *name);
        }
        Ok(solvers)
    }
}

/// The name of the solution's file. If another has the same name, its folder is put in front.
fn name_among(solution: &Solution, all: &[Solution]) -> String {
    let name = file_name(&solution.path);
    let namesakes = all.iter().filter(|other| file_name(&other.path) == name).count();
    match solution.path.parent() {
        Some(folder) if namesakes > 1 => format!("{}/{name}", file_name(folder)),
        _ => name,
    }
}
