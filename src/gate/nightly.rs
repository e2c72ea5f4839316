//! A night: HEAD against the last accepted commit, kept in a store with its history and report.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::benchmark::{Benchmark, Destination};
use super::git::Commit;
use super::revision::{Builder, repository_for};
use super::{Conclusion, Measured};
use crate::compare::{self, Culprit, History, Settings};
use crate::files;
use crate::progress::Progress;
use crate::report::{self, Format, ReportOptions};

/// The commit that nights are compared with.
const ACCEPTED: &str = "accepted";
/// The name of the run that creep is measured from.
const PIN: &str = "pin";
const RUNS: &str = "runs";
const LATEST: &str = "latest";

/// A store, locked against other nights.
pub struct NightlyStore {
    folder: PathBuf,
    _lock: File,
}

/// A night whose paired run has ended.
pub struct Night<'a> {
    pub measured: Measured,
    accepted: Commit,
    pub head: Commit,
    builder: Builder<'a>,
}

impl NightlyStore {
    pub fn lock(folder: &Path, progress: &dyn Progress) -> Result<Self> {
        let lock = files::lock_folder(folder, "lock", "another night", progress)?;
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
    pub fn accept(&self, recipe_folder: &Path, revision: &str) -> Result<Commit> {
        let commit = repository_for(recipe_folder, true)?.commit(revision)?;
        self.remember(ACCEPTED, &commit.hash)?;
        // The next run that passes becomes the one that creep is measured from.
        files::remove(&self.folder.join(PIN))?;
        Ok(commit)
    }

    /// Builds and pairs the two commits, and accepts HEAD if the gate passes.
    pub fn run<'a>(&self, benchmark: &Benchmark<'a>) -> Result<Night<'a>> {
        let builder = benchmark.builder(Some(&self.folder))?;
        let head = builder.repository.commit("HEAD")?;
        let accepted = match self.recall(ACCEPTED)? {
            Some(hash) => (builder.repository.commit(&hash))
                .context("the accepted commit is gone; choose another with --accept")?,
            None => {
                let head_is = format!("No commit has been accepted yet, so {} is", head.short());
                benchmark.progress.say(&format!("{head_is} compared with itself."));
                head.clone()
            }
        };
        let (old, new) =
            (builder.at(&accepted, &benchmark.suite)?, builder.at(&head, &benchmark.suite)?);
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "");
        let out = self.folder.join(RUNS).join(format!("{time}-{}", head.short()));
        let measured =
            benchmark.measure(&new, Some(&old), Destination { out: Some(out), resume: false })?;
        if measured.conclusion() == Conclusion::Passed {
            self.remember(ACCEPTED, &head.hash)?;
        }
        Ok(Night { measured, accepted, head, builder })
    }

    /// Brings `latest`, the history and the report up to date. Returns the history and the page.
    pub fn publish(&self, night: &Night) -> Result<(History, PathBuf)> {
        let (run, runs) = (&night.measured.run, self.folder.join(RUNS));
        let name = run.path.file_name().unwrap_or_default().to_string_lossy();
        let pin = match self.recall(PIN)?.filter(|pin| runs.join(pin).is_dir()) {
            Some(pin) => Some(pin),
            None if night.measured.conclusion() == Conclusion::Passed => Some(name.to_string()),
            // Measured from a night that failed, its slowdown would pass for accepted.
            None => latest_run_of(&night.accepted, &runs)?,
        };
        pin.iter().try_for_each(|pin| self.remember(PIN, pin))?;
        files::remove(&self.folder.join(LATEST))?;
        symlink(Path::new(RUNS).join(&*name), self.folder.join(LATEST))?;

        let history = compare::history_of_folder(
            &runs,
            Some(pin.as_deref().unwrap_or(&name)),
            &Settings::new(Settings::of(run, None, None).metric, None),
        )?;
        files::replace(&self.folder.join("history.md"), history.render(Format::Markdown, false)?)?;
        let options = ReportOptions {
            history: Some(history.clone()).filter(|history| history.runs.len() > 2),
            ..Default::default()
        };
        let page = report::write(std::slice::from_ref(run), &self.folder.join("report"), &options)?;
        Ok((history, page))
    }
}

/// The name of the newest of `runs` that measured `commit`.
fn latest_run_of(commit: &Commit, runs: &Path) -> Result<Option<String>> {
    let paths = compare::runs_in(runs)?;
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
    Ok(names.filter(|name| name.ends_with(commit.short())).max().map(Into::into))
}

impl Night<'_> {
    /// The first commit since the accepted one that fails the gate; None if the night did not fail.
    pub fn culprit(&self, benchmark: &Benchmark) -> Result<Option<Culprit>> {
        let Self { measured, accepted, head, builder } = self;
        let failed = matches!(measured.conclusion(), Conclusion::Regression | Conclusion::Fault);
        let Some(verdict) = measured.verdict.as_ref().filter(|_| failed) else { return Ok(None) };
        if builder.repository.range(accepted, head)?.is_empty() {
            return Ok(None);
        }
        benchmark.find_culprit(builder, [accepted, head], &measured.run, verdict).map(Some)
    }
}
