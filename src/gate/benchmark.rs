//! One suite under one gate, ready to be run on any pair of builds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::git::Repository;
use super::revision::{Builder, Side};
use super::{Conclusion, Gate, Measured, publish};
use crate::compare::{self, Comparison};
use crate::exec::Cancel;
use crate::progress::Progress;
use crate::record::{Build, BuildInfo, Outcome, Row, Run};
use crate::run::{Runner, Setup};
use crate::solver::Binary;
use crate::suite::Suite;
use crate::task::Registry;

#[derive(Clone)]
pub struct Benchmark<'a> {
    pub registry: &'a Registry,
    pub suite: Suite,
    /// Where the recipe lies.
    pub folder: PathBuf,
    pub gate: Option<&'a Gate>,
    pub jobs: Option<usize>,
    /// Whether to count instructions too.
    pub count: bool,
    pub cancel: &'a Cancel,
    pub progress: &'a dyn Progress,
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

/// Where a run is stored.
#[derive(Default)]
pub struct Destination {
    /// None for a new folder in the default place.
    pub out: Option<PathBuf>,
    pub resume: bool,
}

impl Benchmark<'_> {
    fn has_external_solver(&self) -> bool {
        self.suite.solvers().any(|solver| solver.command().is_some())
    }

    pub(super) fn builder(&self) -> Builder<'_> {
        let Self { registry, ref suite, ref folder, gate, cancel, progress, .. } = *self;
        Builder { registry, suite, folder, gate, cancel, progress }
    }

    /// Measures today's solvers. `commit` is recorded in place of the one that they come from.
    pub fn run(
        &self,
        baseline: Option<&Baseline>,
        commit: Option<&str>,
        to: Destination,
    ) -> Result<Measured> {
        let as_given = || self.describe_current().map(Side::as_given);
        let (mut new, old) = match baseline {
            None => (as_given()?, None),
            Some(Baseline::Binary(path)) => {
                (as_given()?, Some(Side::of_binary(Binary::handshake(path, self.cancel)?)?))
            }
            Some(Baseline::Revision(revision)) => {
                let (old, new) = self.builder().sides_against(revision)?;
                (new, Some(old))
            }
        };
        if !matches!(baseline, Some(Baseline::Binary(_))) {
            self.builder().add_working_layouts(&mut new)?;
        }
        if let Some(commit) = commit {
            new.info = self.relabel(new.info, commit);
        }
        self.measure(&new, old.as_ref(), to)
    }

    /// External solvers come from the recipe's repository, and built-in ones from gridbench's own.
    fn describe_current(&self) -> Result<BuildInfo> {
        let harness = Binary::current(self.registry).info()?;
        let checked_out = || {
            let repository = Repository::holding(&self.folder).ok()?;
            let head = repository.commit("HEAD").ok()?;
            Some(repository.describe(&head, repository.is_dirty().ok(), harness.clone()))
        };
        Ok(match &harness.commit {
            // gridbench's own commit would not identify a user's programs.
            _ if self.suite.solvers().all(|solver| solver.command().is_some()) => {
                checked_out().unwrap_or(BuildInfo { commit: None, ..harness })
            }
            _ if self.has_external_solver() => checked_out().unwrap_or(harness),
            Some(commit) => self.relabel(harness.clone(), commit),
            None => harness,
        })
    }

    /// `build` labelled as `commit`, with that commit's time and depth if the repository has it.
    fn relabel(&self, build: BuildInfo, commit: &str) -> BuildInfo {
        let unplaced = BuildInfo { dirty: None, commit_time: None, commit_depth: None, ..build };
        let placed = || {
            let repository = Repository::holding(&self.folder).ok()?;
            Some(repository.describe(&repository.commit(commit).ok()?, None, unplaced.clone()))
        };
        BuildInfo { commit: Some(commit.into()), ..placed().unwrap_or(unplaced) }
    }

    /// Runs the two sides, and writes the run with its summary and report.
    pub(super) fn measure(
        &self,
        new: &Side,
        old: Option<&Side>,
        to: Destination,
    ) -> Result<Measured> {
        let suite = self.builder().with_sides(new, old)?;
        let runner = self.open(&suite, new, old, to)?;
        let hint = format!(
            "finished rows are in {}; repeat the command with --resume to go on, unless you change a program",
            runner.folder().display()
        );
        let mut measured = publish(self.run_rounds(&runner).context(hint.clone())?)?;
        if measured.conclusion() == Conclusion::Incomplete {
            self.progress.say(&format!("The run is incomplete: {hint}"));
        }
        let is_old_crash =
            |row: &Row| row.build == Build::Baseline && row.outcome == Outcome::Crash;
        if old.is_some_and(|old| old.checkout.is_some())
            && measured.run.rows.iter().any(is_old_crash)
        {
            self.progress.say(
                "The old side crashed. It has only the files of its commit; give it another with \
                 --input FILE and {input}, or with `carry` in a recipe.",
            );
        }
        // A verdict carries this warning itself.
        if let Some(warning) = compare::busy(&measured.run).filter(|_| self.gate.is_none()) {
            self.progress.say(&format!("warning: {warning}"));
        }
        let gate = self.gate.filter(|_| !measured.run.rows.is_empty());
        measured.verdict = gate.map(|gate| gate.verdict(&measured.run)).transpose()?;
        Ok(measured)
    }

    /// Runs the two sides in the folder `out` for their verdict alone, without a report.
    pub(super) fn compare(&self, new: &Side, old: &Side, out: &Path) -> Result<(Run, Comparison)> {
        let suite = self.builder().with_sides(new, Some(old))?;
        let to = Destination { out: Some(out.into()), resume: false };
        let run = self.run_rounds(&self.open(&suite, new, Some(old), to)?)?;
        ensure!(run.info.as_ref().is_some_and(|info| info.complete), Unfinished);
        let verdict = self.gate.context("there is no gate")?.verdict(&run)?;
        Ok((run, verdict))
    }

    fn open<'s>(
        &'s self,
        suite: &'s Suite,
        new: &Side,
        old: Option<&Side>,
        to: Destination,
    ) -> Result<Runner<'s>> {
        let setup = Setup {
            out: to.out,
            resume: to.resume,
            jobs: self.jobs,
            count: self.count,
            build: new.info.clone(),
            baseline: old.map(|old| old.info.clone()),
            gate: self.gate.map(Gate::info),
        };
        Runner::open(suite, &setup, self.cancel, self.progress)
    }

    fn run_rounds(&self, runner: &Runner) -> Result<Run> {
        let rounds = match self.gate {
            Some(gate) => gate.run_rounds(runner, self.progress),
            None => runner.run_planned(),
        };
        let run = runner.finish(rounds.is_ok());
        rounds.and(run)
    }
}
