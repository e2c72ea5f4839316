//! Finding the first commit that fails the gate. `git bisect` picks the commits, in a scratch
//! clone, and each is paired with the good end on the cases in which the two ends differ.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Conclusion;
use super::benchmark::Benchmark;
use super::git::{Commit, Repository};
use super::revision::{Builder, DoesNotBuild, Side};
use crate::compare::{Comparison, Culprit, Explanation, Failure, Pairing};
use crate::exec::{Launcher, TempFolder};
use crate::record::{Build, Run};
use crate::units::count;

pub enum Bisection {
    /// The verdict on the two ends, which is no failure.
    NoDifference(Box<Comparison>),
    Found(Box<Culprit>),
}

fn fails(verdict: &Comparison) -> bool {
    matches!(Conclusion::of(verdict), Conclusion::Regression | Conclusion::Fault)
}

/// Whether a verdict that passes looks more like the `failing` one than like no change.
fn is_in_doubt(verdict: &Comparison, failing: &Comparison) -> bool {
    let worst = failing.failures().first().and_then(|failure| failure.ratio);
    let halfway = worst.map_or(f64::INFINITY, f64::sqrt);
    verdict.differences().any(|one| one.looks_slower() && one.ratio > halfway)
}

impl Benchmark<'_> {
    /// Searches the commits after the revision `good`, up to `bad`.
    pub fn bisect(&self, good: &str, bad: &str) -> Result<Bisection> {
        let builder = self.builder(None)?;
        let (good, bad) = (builder.repository.commit(good)?, builder.repository.commit(bad)?);
        builder.repository.range(&good, &bad)?;
        let (old, new) = (builder.at(&good, &self.suite)?, builder.at(&bad, &self.suite)?);
        let mut launcher = Launcher::new(self.cancel);
        let scratch = TempFolder::new(&mut launcher)?;
        let (run, ends) = self.compare(&new, &old, scratch.path())?;
        if !fails(&ends) {
            return Ok(Bisection::NoDifference(ends.into()));
        }
        Ok(Bisection::Found(self.find_culprit(&builder, [&good, &bad], &run, &ends)?.into()))
    }

    /// Searches between two commits whose paired `run` has the failing `verdict`.
    pub(super) fn find_culprit(
        &self,
        builder: &Builder,
        [good, bad]: [&Commit; 2],
        run: &Run,
        verdict: &Comparison,
    ) -> Result<Culprit> {
        let mut launcher = Launcher::new(self.cancel);
        let scratch = TempFolder::new(&mut launcher)?;
        let search = Search {
            whole: self,
            narrow: self.narrowed_to(run, verdict).with_context(|| {
                format!(
                    "{} fails in the same way as {}, so there is nothing to search for",
                    good.short(),
                    bad.short()
                )
            })?,
            builder,
            clone: builder.repository.borrow_into(&scratch.path().join("clone"))?,
            good_end: builder.at(good, &self.suite)?,
            scratch: scratch.path(),
        };
        let mut known =
            Known { goods: vec![good.hash.clone()], bad: bad.clone(), verdict: verdict.clone() };
        search.narrow_down(&mut known)?;
        search.describe(known, good)
    }

    /// Only the solvers and cases that fail in `verdict` and not in its baseline; None if none does.
    fn narrowed_to(&self, run: &Run, verdict: &Comparison) -> Option<Self> {
        let old_faults =
            run.rows.iter().filter(|row| row.build == Build::Baseline && row.is_fault());
        let old_faults: HashSet<_> =
            old_faults.map(|row| (&row.puzzle, &row.solver, Some(&row.case))).collect();
        let mut failures = verdict.failures();
        failures.retain(|one| !old_faults.contains(&(&one.puzzle, &one.solver, one.case.as_ref())));
        // A geometric mean stands for all cases only where no single case explains it.
        if failures.iter().any(|failure| failure.case.is_some()) {
            failures.retain(|failure| failure.case.is_some());
        }
        let mut suite = self.suite.with_solvers(|puzzle, solver| {
            let differs =
                failures.iter().any(|one| *one.puzzle == *puzzle && one.solver == solver.name);
            Vec::from_iter(differs.then(|| solver.clone()))
        });
        suite.cases.retain(|case| {
            let names_it = |one: &Failure| {
                *one.puzzle == *case.puzzle()
                    && one.case.as_ref().is_none_or(|name| *name == case.name)
            };
            !case.settings.solvers.is_empty() && failures.iter().any(names_it)
        });
        suite.settings.retain(|settings| !settings.solvers.is_empty());
        suite.filtered = true;
        (!suite.cases.is_empty()).then(|| Self { suite, ..self.clone() })
    }
}

struct Search<'a> {
    /// Commits are built for the whole suite, so that other commands find them in the cache.
    whole: &'a Benchmark<'a>,
    narrow: Benchmark<'a>,
    builder: &'a Builder<'a>,
    clone: Repository,
    good_end: Side,
    scratch: &'a Path,
}

/// What the search has shown so far.
struct Known {
    goods: Vec<String>,
    /// The earliest commit that fails, and its verdict against the good end.
    bad: Commit,
    verdict: Comparison,
}

impl Search<'_> {
    /// The commits that may still be the first to fail, and the good ones that border on them.
    fn candidates(&self, known: &Known) -> Result<(Vec<String>, Vec<String>)> {
        let mut arguments = vec!["rev-list", "--boundary", &known.bad.hash, "--not"];
        arguments.extend(known.goods.iter().map(String::as_str));
        let listing = self.clone.git(&arguments)?;
        let border = listing.lines().filter_map(|line| line.strip_prefix('-')).map(Into::into);
        let inside = listing.lines().filter(|line| !line.starts_with('-')).map(Into::into);
        Ok((inside.collect(), border.collect()))
    }

    /// None if the commit does not build.
    fn build(&self, commit: &Commit) -> Result<Option<Side>> {
        match self.builder.at(commit, &self.whole.suite) {
            Err(error) if error.is::<DoesNotBuild>() => Ok(None),
            built => built.map(Some),
        }
    }

    fn narrow_down(&self, known: &mut Known) -> Result<()> {
        let progress = self.whole.progress;
        let commits = count(self.candidates(known)?.0.len(), "commit");
        progress.say(&format!(
            "Searching {commits} on {}.",
            count(self.narrow.suite.cases.len(), "case")
        ));
        self.clone.git(&["update-ref", "--no-deref", "HEAD", &known.bad.hash])?;
        self.clone.git(&[
            "bisect",
            "start",
            "--no-checkout",
            &known.bad.hash,
            &known.goods[0],
            "--",
        ])?;
        let mut tried = HashSet::from([known.bad.hash.clone()]);
        while !self.candidates(known)?.0.iter().all(|hash| tried.contains(hash)) {
            let commit = self.clone.commit("BISECT_HEAD")?;
            ensure!(
                tried.insert(commit.hash.clone()),
                "git bisect came back to {}",
                commit.short()
            );
            let compare =
                |side| self.narrow.compare(&side, &self.good_end, &self.scratch.join(&commit.hash));
            let (mark, said) = match self.build(&commit)?.map(compare).transpose()? {
                None => ("skip", "does not build"),
                Some((_, verdict)) if fails(&verdict) => {
                    (known.bad, known.verdict) = (commit.clone(), verdict);
                    ("bad", "fails")
                }
                Some((_, verdict)) if is_in_doubt(&verdict, &known.verdict) => {
                    ("skip", "is unsettled")
                }
                Some(_) => {
                    known.goods.push(commit.hash.clone());
                    ("good", "passes")
                }
            };
            progress.say(&format!("  {} {said}: {}", commit.short(), commit.subject));
            // Its exit code also tells that only skipped commits are left, which the loop sees itself.
            self.clone.attempt(["bisect", mark, &commit.hash])?;
        }
        Ok(())
    }

    /// Pairs the first failing commit with the last good one, to see what it did by itself.
    fn describe(&self, known: Known, good_end: &Commit) -> Result<Culprit> {
        let (mut skipped, border) = self.candidates(&known)?;
        skipped.retain(|hash| *hash != known.bad.hash);
        let parent = self.clone.commit(&format!("{}^", known.bad.hash))?;
        let before = match border.first() {
            Some(hash) if skipped.contains(&parent.hash) => self.clone.commit(hash)?,
            _ => parent,
        };
        let new = self.builder.at(&known.bad, &self.whole.suite)?;
        let folder = self.scratch.join("culprit");
        let compare = |old| self.narrow.compare(&new, &old, &folder);
        let own = self.build(&before)?.map(compare).transpose()?;
        let (against, verdict) = match &own {
            Some((_, own)) if fails(own) => (&before, own),
            _ => (good_end, &known.verdict),
        };
        let failure =
            verdict.failures().into_iter().next().context("nothing finished at the bad end")?;
        let explanation = match (&own, &failure.case) {
            (Some((run, _)), Some(case)) => {
                Explanation::of(run, &Pairing::Builds, &failure.puzzle, case, &failure.solver)?
            }
            _ => None,
        };
        Ok(Culprit {
            gradual: own.is_some() && *against != before,
            against: against.hash.clone(),
            hash: known.bad.hash,
            subject: known.bad.subject,
            skipped,
            function: explanation.and_then(|explanation| explanation.grew_most().cloned()),
            failure,
        })
    }
}
