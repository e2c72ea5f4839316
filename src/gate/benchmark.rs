//! One suite under one gate, ready to be run on any pair of builds.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::git::Repository;
use super::revision::Side;
use super::{Gate, Measured, publish};
use crate::compare::{self, Comparison};
use crate::progress;
use crate::record::{Build, BuildInfo, Outcome, Row, Run};
use crate::run::{Runner, Setup};
use crate::solver::Binary;
use crate::suite::Suite;

#[derive(Clone)]
pub struct Benchmark {
    pub suite: Suite,
    pub gate: Option<Gate>,
    pub setup: Setup,
    /// The build of this gridbench.
    pub harness: BuildInfo,
}

/// The error of a run that left a case undone, as when a solver wrote no `output` file.
#[derive(Debug, thiserror::Error)]
#[error("a run could not be finished")]
pub struct Unfinished;

/// What the solvers are paired with.
pub enum Baseline {
    /// Another gridbench.
    Binary(PathBuf),
    /// A revision of the repository that the solvers come from.
    Revision(String),
}

impl Benchmark {
    /// Measures today's solvers. `commit` is recorded in place of the one that they come from.
    pub fn run(&self, baseline: Option<&Baseline>, commit: Option<&str>) -> Result<Measured> {
        let as_given = || Side::as_given(self.describe_current());
        let (old, mut new) = match baseline {
            None => (None, as_given()),
            Some(Baseline::Binary(path)) => {
                (Some(Side::of_binary(Binary::handshake(path)?)?), as_given())
            }
            Some(Baseline::Revision(name)) => {
                self.sides_against(name).map(|(old, new)| (Some(old), new))?
            }
        };
        if !matches!(baseline, Some(Baseline::Binary(_))) {
            self.add_working_layouts(&mut new)?;
        }
        if let Some(commit) = commit {
            new.info = self.relabel(new.info, commit);
        }
        self.measure(&new, old.as_ref(), self.setup.out.clone())
    }

    /// External solvers come from the recipe's repository, and built-in ones from gridbench's own.
    fn describe_current(&self) -> BuildInfo {
        let harness = self.harness.clone();
        let checked_out = || {
            let repository = Repository::holding(&self.suite.folder).ok()?;
            let head = repository.commit("HEAD").ok()?;
            Some(repository.describe(&head, repository.is_dirty().ok(), harness.clone()))
        };
        match &harness.commit {
            // gridbench's own commit would not identify a user's programs.
            _ if !self.suite.has_built_in_solver() => {
                checked_out().unwrap_or(BuildInfo { commit: None, ..harness })
            }
            _ if self.suite.has_external_solver() => checked_out().unwrap_or(harness),
            Some(commit) => self.relabel(harness.clone(), commit),
            None => harness,
        }
    }

    /// `build` labelled as `commit`, with that commit's time and depth if the repository has it.
    fn relabel(&self, build: BuildInfo, commit: &str) -> BuildInfo {
        let unplaced = BuildInfo { dirty: None, commit_time: None, commit_depth: None, ..build };
        let placed = || {
            let repository = Repository::holding(&self.suite.folder).ok()?;
            Some(repository.describe(&repository.commit(commit).ok()?, None, unplaced.clone()))
        };
        BuildInfo { commit: Some(commit.into()), ..placed().unwrap_or(unplaced) }
    }

    /// Runs the two sides in the folder `out`, and writes the run with its summary and report.
    pub(super) fn measure(
        &self,
        new: &Side,
        old: Option<&Side>,
        out: Option<PathBuf>,
    ) -> Result<Measured> {
        let runner = self.open(new, old, out)?;
        let hint = format!(
            "finished rows are in {}; repeat the command with --resume to go on, unless you change a program",
            runner.so_far().path.display()
        );
        let measured =
            publish(self.run_rounds(&runner).context(hint.clone())?, self.gate.as_ref())?;
        if measured.status().is_none() {
            progress::say(format!("The run is incomplete: {hint}"));
        }
        let is_old_crash =
            |row: &Row| row.build == Build::Baseline && row.outcome == Outcome::Crash;
        if old.is_some_and(|old| old.checkout.is_some())
            && measured.run.rows.iter().any(is_old_crash)
        {
            progress::say(
                "The old side crashed. It has only the files of its commit; give it another with \
                 --input FILE and {input}, or with `carry` in a recipe.",
            );
        }
        // A verdict carries these warnings itself.
        if self.gate.is_none() {
            let incomplete =
                compare::incomplete(&measured.run).filter(|_| measured.status().is_none());
            compare::busy(&measured.run).into_iter().chain(incomplete).for_each(progress::warn);
        }
        Ok(measured)
    }

    /// Runs the two sides in the folder `out` for their verdict alone, without a report.
    pub(super) fn compare(
        &self,
        new: &Side,
        old: &Side,
        out: PathBuf,
    ) -> Result<(Run, Comparison)> {
        let run = self.run_rounds(&self.open(new, Some(old), Some(out))?)?;
        ensure!(run.info.as_ref().is_some_and(|info| info.complete), Unfinished);
        let verdict = self.gate.as_ref().context("there is no gate")?.verdict(&run)?;
        Ok((run, verdict))
    }

    fn open(&self, new: &Side, old: Option<&Side>, out: Option<PathBuf>) -> Result<Runner> {
        let (build, baseline) = (new.info.clone(), old.map(|old| old.info.clone()));
        let gate = self.gate.as_ref().map(Gate::info);
        Runner::open(self.with_sides(new, old)?, Setup { out, build, baseline, gate, ..self.setup })
    }

    fn run_rounds(&self, runner: &Runner) -> Result<Run> {
        let rounds =
            self.gate.as_ref().map_or_else(|| runner.run_planned(), |gate| gate.run_rounds(runner));
        let run = runner.finish(rounds.is_ok());
        rounds.and(run)
    }
}
