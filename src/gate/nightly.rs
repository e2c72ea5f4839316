//! A nightly run, or night: compares HEAD with the last accepted commit, and stores the results.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Error, Result, bail};

use super::Measured;
use super::benchmark::Benchmark;
use super::bisect::{Bisection, Revision, Trial};
use super::git::{Commit, Repository};
use super::revision::repository_for;
use crate::compare::{self, Culprit, History, Settings, Status};
use crate::exec::Cancelled;
use crate::files;
use crate::progress;
use crate::record::{RUN_JSON, Run, RunInfo};
use crate::report::{self, Format, ReportOptions};
use crate::suite::Plan;

/// The file that names the commit that nights are compared with.
const ACCEPTED: &str = "accepted";
/// The file that names the run from which the history measures change.
const PIN: &str = "pin";
const RUNS: &str = "runs";
const LATEST: &str = "latest";
const HISTORY: &str = "history.md";

/// A store, locked against other nights.
pub struct NightlyStore {
    folder: PathBuf,
    _lock: File,
}

/// How a night ended.
pub struct Night {
    /// None if the run is incomplete.
    pub status: Option<Status>,
    pub head: Commit,
    /// The history of all nights, and the report's page.
    pub published: Option<(History, PathBuf)>,
    pub culprit: Option<Culprit>,
}

impl NightlyStore {
    pub fn lock(folder: &Path) -> Result<Self> {
        ensure_no_foreign_files(folder)?;
        let lock = files::lock_folder(folder, "lock", "another night")?;
        Ok(Self { folder: folder.into(), _lock: lock })
    }

    /// The line in one of the store's small files, unless that is missing or empty.
    fn recall(&self, name: &str) -> Result<Option<String>> {
        let path = self.folder.join(name);
        let text = path.exists().then(|| fs::read_to_string(&path)).transpose();
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(text.map(|text| text.trim().to_owned()).filter(|line| !line.is_empty()))
    }

    fn remember(&self, name: &str, line: &str) -> Result<()> {
        files::replace(&self.folder.join(name), format!("{line}\n"))
    }

    /// Makes `revision`, of the repository that holds the recipe, the baseline.
    pub fn accept(&self, plan: &Plan, revision: &str) -> Result<Commit> {
        let has_external = plan.solvers.iter().any(|solver| solver.command.is_some());
        let has_puzzle = plan.task.is_none();
        let repository = repository_for(&plan.origin.folder, has_puzzle, has_external)?;
        let commit = repository.commit(revision)?;
        self.remember(ACCEPTED, &commit.hash)?;
        // Without this file, the next run of the accepted commit becomes the pin.
        files::remove(&self.folder.join(PIN))?;
        Ok(commit)
    }

    /// Runs a whole night. `show` gets the verdict before the search for a guilty commit begins.
    pub fn night(
        &self,
        benchmark: &Benchmark,
        show: impl FnOnce(&Measured) -> Result<()>,
    ) -> Result<Night> {
        let repository = benchmark.repository()?;
        let head = repository.commit("HEAD")?;
        let accepted = self.accepted(&repository)?;
        let with_itself = |why: &str| {
            progress::say(format!("{why}, so {} is compared with itself.", head.short()));
            head.clone()
        };
        // An old night that is run again must not move the accepted commit back.
        let is_later = |commit: &Commit| *commit != head && repository.is_ancestor(&head, commit);
        let (baseline, may_accept) = match &accepted {
            None => (with_itself("No commit is accepted yet"), true),
            Some(commit) if is_later(commit) => (with_itself("A later commit is accepted"), false),
            Some(commit) => (commit.clone(), true),
        };
        let old = benchmark.revision(&repository, baseline.clone())?;
        let new = benchmark.revision(&repository, head.clone())?;
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "");
        let out = Some(self.folder.join(RUNS).join(format!("{time}-{}", head.short())));
        let measured = benchmark.measure(&new.side, Some(&old.side), out)?;

        let status = measured.status();
        let is_cleared = baseline == head || measured.verdict.iter().all(|it| !it.may_be_slower());
        let accepts = status == Some(Status::Pass) && is_cleared && may_accept;
        let accepted = if accepts { Some(head.clone()) } else { accepted };
        accepted.iter().try_for_each(|commit| self.remember(ACCEPTED, &commit.hash))?;
        show(&measured)?;
        if status == Some(Status::Pass) && !is_cleared {
            let kept = baseline.short();
            progress::say(format!(
                "A slowdown is not ruled out, so {kept} stays the accepted commit."
            ));
        }
        let mut night = Night { status, head, published: None, culprit: None };
        if status.is_none() {
            return Ok(night);
        }

        // Whatever goes wrong from here on, a failed gate keeps its exit code.
        let tolerate = |error: Error, what: &str| {
            if status == Some(Status::Pass) || error.is::<Cancelled>() {
                return Err(error);
            }
            progress::say(format!("error: cannot {what}: {error:#}"));
            Ok(())
        };
        match self.publish(&measured.run, accepted.as_ref()) {
            Ok(published) => night.published = Some(published),
            Err(error) => tolerate(error, "update the history and the report")?,
        }
        match culprit(benchmark, &repository, [old, new], measured) {
            Ok(culprit) => night.culprit = culprit,
            Err(error) => tolerate(error, "find the guilty commit")?,
        }
        Ok(night)
    }

    /// The accepted commit; None before the first night. If a force-push has removed it, or its file
    /// is lost, the newest commit that an earlier night had as its baseline takes its place.
    fn accepted(&self, repository: &Repository) -> Result<Option<Commit>> {
        let gone = match self.recall(ACCEPTED)?.map(|hash| repository.commit(&hash)) {
            Some(Ok(commit)) => return Ok(Some(commit)),
            Some(Err(error)) => Some(error),
            None => None,
        };
        let baseline_of = |run: &PathBuf| {
            let info = RunInfo::read(&run.join(RUN_JSON)).ok()?;
            let hash =
                info.baseline?.commit.filter(|old| Some(old) != info.build.commit.as_ref())?;
            repository.commit(&hash).ok()
        };
        let runs = compare::runs_in(&self.folder.join(RUNS)).unwrap_or_default();
        match (runs.iter().rev().find_map(baseline_of), gone) {
            (Some(commit), _) => {
                let earlier = commit.short();
                progress::say(format!(
                    "The accepted commit is gone, so the earlier {earlier} is used."
                ));
                Ok(Some(commit))
            }
            (None, Some(error)) => {
                Err(error.context("the accepted commit is gone; choose another with --accept"))
            }
            (None, None) => Ok(None),
        }
    }

    /// Brings `latest`, the history and the report up to date. Returns the history and the page.
    fn publish(&self, run: &Run, accepted: Option<&Commit>) -> Result<(History, PathBuf)> {
        let runs = self.folder.join(RUNS);
        let name = run.path.file_name().unwrap_or_default().to_string_lossy();
        // The pin must be a run of the accepted commit, or the history would accept a slowdown.
        let paths = compare::runs_in(&runs)?;
        let mut names = paths.iter().rev().filter_map(|path| path.file_name()?.to_str());
        let of_accepted = accepted.and_then(|it| names.find(|name| name.ends_with(it.short())));
        let pin = self.recall(PIN)?.filter(|pin| runs.join(pin).is_dir());
        let pin = pin.as_deref().or(of_accepted);
        pin.iter().try_for_each(|pin| self.remember(PIN, pin))?;
        files::remove(&self.folder.join(LATEST))?;
        symlink(Path::new(RUNS).join(&*name), self.folder.join(LATEST))?;

        let history = compare::history_of_folder(
            &runs,
            Some(pin.unwrap_or(&name)),
            &Settings::new(Settings::of(run, None, None).metric, None),
        )?;
        files::replace(&self.folder.join(HISTORY), history.render(Format::Markdown, false)?)?;
        let options = ReportOptions {
            history: Some(history.clone()).filter(|history| history.runs.len() > 2),
            ..Default::default()
        };
        let page = report::write(std::slice::from_ref(run), &self.folder.join("report"), &options)?;
        Ok((history, page))
    }
}

/// An error if `folder` has a file that a night would replace, and no sign of being a store.
fn ensure_no_foreign_files(folder: &Path) -> Result<()> {
    let is_hash = |text: String| text.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_store = fs::read_to_string(folder.join(ACCEPTED)).is_ok_and(is_hash)
        || folder.join(LATEST).read_link().is_ok_and(|run| run.starts_with(RUNS));
    if is_store { Ok(()) } else { files::ensure_unused(folder, [ACCEPTED, PIN, LATEST, HISTORY]) }
}

/// The commit that made the night fail; None if it did not fail, or if no commit is new.
fn culprit(
    benchmark: &Benchmark,
    repository: &Repository,
    [old, new]: [Revision; 2],
    measured: Measured,
) -> Result<Option<Culprit>> {
    let failed = matches!(measured.status(), Some(Status::Regression | Status::Fault));
    let Some(verdict) = measured.verdict.filter(|_| failed && old.commit != new.commit) else {
        return Ok(None);
    };
    let base = repository.merge_base(&old.commit, &new.commit)?;
    if base == old.commit {
        let trial = Trial { new, run: measured.run, verdict };
        return benchmark.find_culprit(repository, old, trial).map(Some);
    }
    // After a force-push, the search starts where the old and the new history part.
    match benchmark.bisect(&base.hash, &new.commit.hash)? {
        Bisection::Found(culprit) => Ok(Some(*culprit)),
        Bisection::NoDifference(_) => {
            bail!("the history was rewritten after {}, and HEAD passes against that", base.short())
        }
    }
}
