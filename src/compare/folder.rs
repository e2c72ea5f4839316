//! Reading a folder of runs, and its history.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::comparison::no_values;
use super::history::{oldest_first, once};
use super::{History, RunSummary, Settings, history};
use crate::record::{Metric, RUN_JSON, Run, RunInfo, TIMINGS};
use crate::text::natural_order;

/// `pin` is the name, path or commit of the run that change is measured from.
pub fn history_of_folder(dir: &Path, pin: Option<&str>, settings: &Settings) -> Result<History> {
    let (runs, warning) = read_folder(dir, settings.metric)?;
    let mut history = pinned_history(runs, pin, settings)?;
    history.warnings.extend(warning);
    Ok(history)
}

/// Like [`history_of_folder`], for runs that have been read.
pub fn pinned_history(
    mut runs: Vec<RunSummary>,
    pin: Option<&str>,
    settings: &Settings,
) -> Result<History> {
    let measured = runs.iter().flat_map(|run| &run.cases).any(|case| case.median.is_some());
    ensure!(measured || settings.metric == Metric::Wall, no_values(settings.metric));
    let pin = pin.map(|pin| find_pin(pin, &mut runs, settings.metric)).transpose()?;
    Ok(history(runs, pin.as_deref(), settings))
}

/// `paths`, with each folder of runs replaced by the runs in it, oldest first. `warn` is told of
/// damaged ones.
pub fn expand_folders(paths: Vec<PathBuf>, warn: impl Fn(String)) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        if path.is_dir() && !is_run_folder(&path) {
            let (runs, warning) = read_folder(&path, Metric::Wall)?;
            warning.into_iter().for_each(&warn);
            all.extend(runs.into_iter().map(|run| run.path));
        } else {
            all.push(path);
        }
    }
    Ok(all)
}

fn is_run_folder(path: &Path) -> bool {
    path.join(TIMINGS).exists() || path.join(RUN_JSON).exists()
}

/// The runs in `dir`, oldest first, and a warning if any had to be left out.
fn read_folder(dir: &Path, metric: Metric) -> Result<(Vec<RunSummary>, Option<String>)> {
    let (mut runs, mut unreadable) = (Vec::new(), Vec::new());
    for path in runs_in(dir)? {
        match Run::open(&path) {
            Ok(run) => runs.push(RunSummary::of(&run, metric)),
            Err(error) => unreadable.push((path, error)),
        }
    }
    // A damaged old run must not end a history, but without the newest there is no verdict.
    for (path, error) in &unreadable {
        ensure!(is_older(path, &runs), "cannot read what may be the newest run: {error:#}");
    }
    let shown = dir.display();
    ensure!(!runs.is_empty(), "{shown} holds no runs: expected folders with a {TIMINGS} in each");
    oldest_first(&mut runs);
    Ok((runs, once(unreadable.iter().map(|(_, error)| format!("left out: {error:#}")))))
}

/// Whether the unreadable run at `path` is known to be older than one of `runs`. Its start time
/// decides. Without one, its name does, provided that the other runs' names sort by start time.
fn is_older(path: &Path, runs: &[RunSummary]) -> bool {
    let starts = || runs.iter().filter_map(|run| run.started.as_ref());
    if let Ok(info) = RunInfo::read(&path.join(RUN_JSON)) {
        return starts().any(|start| *start > info.started);
    }
    starts().is_sorted() && runs.last().is_some_and(|last| by_name(path, &last.path).is_lt())
}

fn by_name(a: &Path, b: &Path) -> Ordering {
    natural_order(&a.to_string_lossy(), &b.to_string_lossy())
}

pub fn runs_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let name = dir.display();
    ensure!(!dir.join(TIMINGS).exists(), "{name} is one run: expected the folder that holds runs");
    let list = || dir.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>();
    let mut paths: Vec<PathBuf> = list().with_context(|| format!("cannot list {name}"))?;
    paths.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let sheet = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        !hidden && (sheet || is_run_folder(path))
    });
    // A link such as `latest` must not count its target twice.
    paths.sort_by_key(|path| (path.is_symlink(), path.clone()));
    let distinct = paths.into_iter().unique_by(|path| path.canonicalize().unwrap_or(path.clone()));
    Ok(distinct.sorted_by(|a, b| by_name(a, b)).collect())
}

/// The path of the pinned run. A run that is kept elsewhere joins `runs`.
fn find_pin(pin: &str, runs: &mut Vec<RunSummary>, metric: Metric) -> Result<PathBuf> {
    let path = Path::new(pin);
    let outside = path.exists().then(|| Run::open(path));
    let folder = outside.iter().flatten().next().and_then(|run| run.path.canonicalize().ok());
    let is_folder = |path: &Path| folder.is_some() && path.canonicalize().ok() == folder;
    let named = runs.iter().find(|run| run.name == pin || is_folder(&run.path));
    let built = runs.iter().filter(|run| {
        pin.len() >= 4 && run.commit.as_ref().is_some_and(|commit| commit.starts_with(pin))
    });
    if let Some(run) = named.or(built.min_by_key(|run| &run.started)) {
        return Ok(run.path.clone());
    }
    let run = outside.with_context(|| format!("no run has the name, path or commit `{pin}`"))??;
    runs.push(RunSummary::of(&run, metric));
    Ok(run.path)
}
