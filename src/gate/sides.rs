//! From a suite and its two sides to the built solvers that a run executes.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Benchmark;
use super::revision::Side;
use crate::compare::Pairing;
use crate::exec::SourceCode;
use crate::progress;
use crate::record::Build;
use crate::solver::Solver;
use crate::suite::{self, Suite};

impl Benchmark {
    /// The suite with each solver as `new` has it, followed by its baseline if `old` has one.
    pub fn with_sides(&self, new: &Side, old: Option<&Side>) -> Result<Suite> {
        let suite = self.suite.with_solvers(|puzzle, solver| {
            let has_task_build =
                self.suite.tasks().any(|task| task.name() == puzzle && !task.builds().is_empty());
            let has_build = has_task_build || !solver.builds().is_empty();
            let compiled = has_build || solver.command().is_none() || source_of(solver).is_some();
            let solver = &Solver { compiled, ..solver.clone() };
            let today = || new.add_layouts(solver, solver.clone());
            let baseline = old.and_then(|old| old.solver(puzzle, solver));
            let baseline = baseline.map(|solver| Solver { build: Build::Baseline, ..solver });
            [new.solver(puzzle, solver).unwrap_or_else(today)].into_iter().chain(baseline).collect()
        });
        ensure!(
            old.is_none() || suite.solvers().any(|solver| solver.build == Build::Baseline),
            "the baseline has none of this run's built-in solvers; for your own program, use \
             --against REV or --compare OLD,NEW"
        );
        suite::prepare(suite.tasks(), suite.solvers())?;
        for checkout in old.into_iter().chain([new]).flat_map(|side| &side.checkout) {
            checkout.ensure_isolated(&suite)?;
        }
        if self.needs_layouts() { self.with_source_layouts(&suite) } else { Ok(suite) }
    }

    /// Gives layouts to each compared solver that is a single source file.
    fn with_source_layouts(&self, suite: &Suite) -> Result<Suite> {
        let compared: HashSet<_> = match self.gate.as_ref().map(|gate| &gate.pairing) {
            Some(Pairing::Solvers { old, new }) => [old, new].into(),
            _ => {
                let baselines = suite.solvers().filter(|one| one.build == Build::Baseline);
                baselines.map(|one| &one.name).collect()
            }
        };
        let source =
            |solver: &Solver| source_of(solver).filter(|_| compared.contains(&solver.name));
        let build = |source: SourceCode| {
            progress::status("building layouts");
            let layouts = source.build_layouts()?;
            Ok((source, layouts))
        };
        let sources: HashSet<_> = suite.solvers().filter_map(source).collect();
        let layouts: HashMap<_, _> = sources.into_par_iter().map(build).collect::<Result<_>>()?;
        Ok(suite.with_solvers(|_, solver| {
            let (Some(source), Some(command)) = (source(solver), solver.command()) else {
                return vec![solver.clone()];
            };
            let programs = layouts[&source].iter().map(|built| {
                let command = command.in_folder(command.folder());
                command.use_build(built.clone());
                solver.running(command).program
            });
            vec![solver.clone().with_layouts(programs)]
        }))
    }
}

/// The source file that gridbench compiles to machine code for `solver`, if there is one.
fn source_of(solver: &Solver) -> Option<SourceCode> {
    let command = solver.command()?;
    command.in_folder(command.folder()).unbuilt_source().filter(SourceCode::is_native)
}
