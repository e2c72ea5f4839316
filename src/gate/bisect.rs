//! Finding the commit that introduced the failure seen at the bad end of a range.
//!
//! The search halves one line of descent, and pairs each commit with the good end. If it ends at a
//! merge, it goes on in the merged branch, where commits are paired with the branch's own start. So
//! no commit is blamed for lacking a speed-up that was made beside it.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};

use super::benchmark::{Benchmark, Unfinished};
use super::checkout::DoesNotBuild;
use super::git::{Commit, Repository};
use super::revision::Side;
use crate::compare::{Comparison, Culprit, Explanation, GateFailure, Pairing, Status};
use crate::exec::TempFolder;
use crate::progress;
use crate::record::{Build, Run};
use crate::suite;
use crate::units::count;

pub enum Bisection {
    /// The bad end does not fail against the good one. This is their comparison.
    NoDifference(Box<Comparison>),
    Found(Box<Culprit>),
}

/// A commit with its built solvers.
pub(super) struct Revision {
    pub commit: Commit,
    pub side: Side,
}

/// A commit that was paired with an older one.
pub(super) struct Trial {
    pub new: Revision,
    pub run: Run,
    pub verdict: Comparison,
}

impl Benchmark {
    pub(super) fn revision(&self, repository: &Repository, commit: Commit) -> Result<Revision> {
        let side = self.side_at(repository, &commit)?;
        // Source files are compiled here, so that a failure is reported as this commit's.
        let solvers = self.suite.solvers().filter_map(|one| side.checkout.as_ref()?.solver(one));
        suite::prepare([], &Vec::from_iter(solvers))
            .map_err(|error| DoesNotBuild::wrap(&commit, error))?;
        Ok(Revision { side, commit })
    }

    /// Searches the commits after the revision `good`, up to `bad`.
    pub fn bisect(&self, good: &str, bad: &str) -> Result<Bisection> {
        let repository = self.repository()?;
        let (good, bad) = (repository.commit(good)?, repository.commit(bad)?);
        repository.line_between(&good, &bad)?;
        let (good, new) = (self.revision(&repository, good)?, self.revision(&repository, bad)?);
        let scratch = TempFolder::new()?;
        let (run, verdict) = self.compare(&new.side, &good.side, scratch.path().into())?;
        if matches!(verdict.status, Status::Regression | Status::Fault) {
            let culprit = self.find_culprit(&repository, good, Trial { new, run, verdict })?;
            return Ok(Bisection::Found(culprit.into()));
        }
        if let Some(case) = verdict.not_compared() {
            bail!(
                "the two ends could not be compared for {case}; if the good end lacks the benchmark's files, list them in `carry`"
            );
        }
        Ok(Bisection::NoDifference(verdict.into()))
    }

    /// Searches between `good` and a commit that fails against it.
    pub(super) fn find_culprit(
        &self,
        repository: &Repository,
        good: Revision,
        bad: Trial,
    ) -> Result<Culprit> {
        let mut failures = new_failures(&bad);
        let gravest = failures.first().cloned().with_context(|| {
            let (good, bad) = (good.commit.short(), bad.new.commit.short());
            format!("{good} fails in the same way as {bad}, so there is nothing to search for")
        })?;
        failures.retain(|failure| failure.kind == gravest.kind);
        let scratch = TempFolder::new()?;
        Search { whole: self, narrow: self.narrowed_to(&failures), repository, gravest, scratch }
            .between(good, bad)
    }

    /// Only the solvers and cases of `failures`.
    fn narrowed_to(&self, failures: &[GateFailure]) -> Self {
        let mut suite = self.suite.with_solvers(|puzzle, solver| {
            let fails =
                failures.iter().any(|one| *one.puzzle == *puzzle && one.solver == solver.name);
            Vec::from_iter(fails.then(|| solver.clone()))
        });
        suite.cases.retain(|case| {
            let names_it = |one: &GateFailure| {
                *one.puzzle == *case.puzzle()
                    && one.case.as_ref().is_none_or(|name| *name == case.name)
            };
            !case.settings.solvers.is_empty() && failures.iter().any(names_it)
        });
        suite.settings.retain(|settings| !settings.solvers.is_empty());
        suite.filtered = true;
        Self { suite, ..self.clone() }
    }
}

/// Whether each case has a right answer from both sides.
fn is_comparable(verdict: &Comparison) -> bool {
    verdict.status != Status::Fault && verdict.not_compared().is_none()
}

/// The failures of a trial that its old side does not have, gravest first.
fn new_failures(Trial { run, verdict, .. }: &Trial) -> Vec<GateFailure> {
    let old_faults = run.rows.iter().filter(|row| row.build == Build::Baseline && row.is_fault());
    let old_faults: HashSet<_> =
        old_faults.map(|row| (&row.puzzle, &row.solver, Some(&row.case))).collect();
    let mut failures = verdict.failures();
    failures.retain(|one| !old_faults.contains(&(&one.puzzle, &one.solver, one.case.as_ref())));
    // A failing geometric mean is searched for only if no single case fails.
    if failures.iter().any(|failure| failure.case.is_some()) {
        failures.retain(|failure| failure.case.is_some());
    }
    failures
}

struct Search<'a> {
    /// Commits are built for the whole suite, since one solver may need the build of another.
    whole: &'a Benchmark,
    /// Commits are run only on the solvers and cases that fail at the bad end.
    narrow: Benchmark,
    repository: &'a Repository,
    gravest: GateFailure,
    scratch: TempFolder,
}

impl Search<'_> {
    /// The worst failure in `trial` of the kind that is searched for.
    fn failure_in(&self, trial: &Trial) -> Option<GateFailure> {
        new_failures(trial).into_iter().find(|failure| failure.kind == self.gravest.kind)
    }

    /// None if the commit does not build.
    fn build(&self, commit: &Commit) -> Result<Option<Revision>> {
        match self.whole.revision(self.repository, commit.clone()) {
            Err(error) if error.is::<DoesNotBuild>() => Ok(None),
            built => built.map(Some),
        }
    }

    fn pair(&self, new: Revision, old: &Revision) -> Result<Trial> {
        let folder = self.scratch.path().join(format!("{}-{}", old.commit.hash, new.commit.hash));
        let (run, verdict) = self.narrow.compare(&new.side, &old.side, folder)?;
        Ok(Trial { new, run, verdict })
    }

    fn between(&self, good_end: Revision, mut bad: Trial) -> Result<Culprit> {
        let mut line = self.repository.line_between(&good_end.commit, &bad.new.commit)?;
        let (commits, cases) = (count(line.len() + 1, "commit"), self.narrow.suite.cases.len());
        progress::say(format!("Searching {commits} on {}.", count(cases, "case")));
        // A commit is bad once its slowdown is half of the bad end's, on a log scale. The bad end's
        // ratio is noisy, so the low end of its interval is used.
        let least = self.failure_in(&bad).and_then(|failure| failure.least_ratio);
        let halfway = least.map(f64::sqrt);
        let is_bad = |trial: &Trial| self.failure_in(trial).is_some_and(|one| one.ratio >= halfway);
        let is_unsettled =
            |trial: &Trial| least.is_some_and(|least| !trial.verdict.is_within(least));

        let (mut last_good, mut tried) = (None, HashSet::new());
        loop {
            let untried = Vec::from_iter((0..line.len()).filter(|&at| !tried.contains(&line[at])));
            let Some(&at) = untried.get(untried.len() / 2) else { break };
            let commit = self.repository.commit(&line[at])?;
            tried.insert(commit.hash.clone());
            let trial = self.build(&commit)?.map(|new| self.pair(new, &good_end));
            let said = match trial {
                None => "does not build",
                Some(Err(error)) if error.is::<Unfinished>() => "fails in another way",
                Some(Err(error)) => return Err(error),
                Some(Ok(trial)) if is_bad(&trial) => {
                    line.truncate(at);
                    bad = trial;
                    "is bad"
                }
                Some(Ok(trial)) if !is_comparable(&trial.verdict) => "fails in another way",
                Some(Ok(trial)) if is_unsettled(&trial) => "is unsettled",
                Some(Ok(trial)) => {
                    line.drain(..=at);
                    last_good = Some(trial.new);
                    "is good"
                }
            };
            progress::say(format!("  {} {said}: {}", commit.short(), commit.subject));
        }

        let before = &last_good.as_ref().unwrap_or(&good_end).commit;
        if line.is_empty()
            && let Some((start, branch)) = self.failing_branch(&bad.new.commit, before)?
        {
            return self.between(start, branch);
        }
        self.describe(bad, &good_end.commit, last_good, line)
    }

    /// The start and the tip of a branch that `merge` joins to `before`, if it fails by itself.
    fn failing_branch(&self, merge: &Commit, before: &Commit) -> Result<Option<(Revision, Trial)>> {
        for parent in merge.parents.iter().filter(|parent| **parent != before.hash) {
            let tip = self.repository.commit(parent)?;
            let Ok(start) = self.repository.merge_base(before, &tip) else { continue };
            let (Some(start), Some(tip)) = (self.build(&start)?, self.build(&tip)?) else {
                continue;
            };
            let trial = self.pair(tip, &start)?;
            if self.failure_in(&trial).is_some() {
                return Ok(Some((start, trial)));
            }
        }
        Ok(None)
    }

    /// Pairs the first bad commit with the last good one, to see what it did by itself.
    fn describe(
        &self,
        mut bad: Trial,
        good_end: &Commit,
        last_good: Option<Revision>,
        skipped: Vec<String>,
    ) -> Result<Culprit> {
        let mut failure = self.failure_in(&bad).context("the bad end does not fail")?;
        let (mut against, mut gradual) = (good_end.hash.clone(), false);
        if let Some(last_good) = last_good {
            bad = self.pair(bad.new, &last_good)?;
            match self.failure_in(&bad) {
                Some(own) => (failure, against) = (own, last_good.commit.hash),
                None => gradual = true,
            }
        }
        let GateFailure { puzzle, solver, case, .. } = &failure;
        let explain = |case| Explanation::of(&bad.run, &Pairing::Builds, puzzle, case, solver);
        let explanation = case.as_deref().map(explain).transpose()?.flatten();
        let function = explanation.and_then(|explanation| explanation.grew_most().cloned());
        let Commit { hash, subject, .. } = bad.new.commit;
        Ok(Culprit { hash, subject, skipped, against, gradual, function, failure })
    }
}
