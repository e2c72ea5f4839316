//! Trends over many runs: the run in which a series changed, and its change since a pinned run.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Serialize;

use super::findings::Severity::Remark;
use super::run_summary::CaseSummary;
use super::series::{self, Observation, Track};
use super::sides::{self, Sides};
use super::{Change, Finding, RunSummary, Series, Settings, Status, Step, findings, warnings};
use crate::record::{Metric, Name, Row, Scope, group};
use crate::text::natural_order;
use crate::units::count;

/// One solver on one input: each run that has it, by its index, oldest first.
type CaseRuns<'a> = Vec<(usize, &'a CaseSummary)>;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct History {
    /// Oldest first.
    #[serde(rename = "nights")]
    pub runs: Vec<RunSummary>,
    /// The run that change is measured from.
    pub pin: usize,
    pub metric: Metric,
    pub threshold: f64,
    pub status: Status,
    /// Whether a regression is shown or ruled out in every series.
    pub settled: bool,
    /// Whether the latest run could be compared with the pin at all.
    #[serde(skip)]
    pub compared: bool,
    /// Each solver's geometric mean over its cases.
    pub totals: Vec<Series>,
    pub cases: Vec<Series>,
    /// The cases that have no value in the latest run.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

impl History {
    pub fn series(&self) -> impl Iterator<Item = &Series> {
        self.totals.iter().chain(&self.cases)
    }

    /// Whether to list `series`: it is a geometric mean, or a case that moved unlike its mean.
    pub fn is_notable(&self, series: &Series) -> bool {
        let has_moved = series.change.is_shown() || series.looks_worse();
        let of_mean = |mean: &Series| mean.since_pin.filter(|_| mean.change == series.change);
        let ratio = series.since_pin.unwrap_or(1.0);
        series.case.is_none() || (has_moved && self.is_unlike_mean(series, ratio, of_mean))
    }

    /// Whether to list `step`: it is in a geometric mean, or in a case and unlike the mean's step.
    pub fn is_own_step(&self, series: &Series, step: &Step) -> bool {
        let of_mean = |mean: &Series| Some(mean.steps.iter().find(|it| it.run == step.run)?.ratio);
        series.case.is_none() || self.is_unlike_mean(series, step.ratio, of_mean)
    }

    /// Whether `ratio` is far from the change that `of_mean` reads from the solver's mean.
    fn is_unlike_mean(
        &self,
        case: &Series,
        ratio: f64,
        of_mean: impl Fn(&Series) -> Option<f64>,
    ) -> bool {
        let mean = self.totals.iter().find(|mean| {
            (&mean.puzzle, &mean.solver, mean.scope) == (&case.puzzle, &case.solver, case.scope)
        });
        mean.and_then(of_mean).is_none_or(|mean| {
            (ratio / mean).ln().abs() > self.threshold.ln_1p().max(mean.ln().abs() / 2.0)
        })
    }
}

/// Follows every solver and case through `runs`, which may come in any order. `pin` is the path
/// of one of them; without it, change is measured from the oldest.
pub fn history(mut runs: Vec<RunSummary>, pin: Option<&Path>, settings: &Settings) -> History {
    oldest_first(&mut runs);
    let chosen = runs.iter().position(|run| Some(&*run.path) == pin);
    let pin = chosen.unwrap_or(0);
    let all_cases = cases_of(&runs);
    let tracks = tracks(&all_cases, &runs);
    let solver_of = |track: &Track<'_>| solver_key(&track.samples[0].case.row);
    let solvers = tracks.chunk_by(|a, b| solver_of(a) == solver_of(b));
    let mut totals = series::judge(&Vec::from_iter(solvers.map(Track::mean_of)), chosen, settings);
    let mut cases = series::judge(&tracks, chosen, settings);

    let finding = |case| finding(case, &runs, pin, settings.metric);
    let mut findings = Vec::from_iter(all_cases.iter().filter_map(finding));
    findings.sort_by_key(|finding| (finding.severity, finding.kind));
    let lost = Vec::from_iter(findings.iter().filter(|it| it.severity != Remark));
    for series in totals.iter_mut().chain(&mut cases) {
        // A series is unsettled if one of its cases has no value in the latest run.
        let covers = |it: &&Finding| {
            (&it.puzzle, &it.solver) == (&series.puzzle, &series.solver)
                && series.case.as_ref().is_none_or(|case| *case == it.case)
        };
        if series.change != Change::Slower && lost.iter().any(covers) {
            (series.change, series.reason) = (Change::Unsettled, None);
        }
        for step in &mut series.steps {
            let before = series.points.partition_point(|point| point.run < step.run) - 1;
            step.caveat = caveat(step, series.points[before].run, &runs);
        }
    }

    // A series that ended before the pin was dropped on purpose.
    let is_current = |series: &&Series| series.points.last().is_some_and(|last| last.run >= pin);
    let current = || totals.iter().chain(&cases).filter(is_current);
    let regressed =
        current().any(|series| series.change == Change::Slower) || lost.iter().any(|it| it.fails());
    let settled = current().all(|series| series.change != Change::Unsettled) && lost.is_empty();
    let reaches_latest = |it: &Series| it.points.last().is_some_and(|it| it.run + 1 == runs.len());
    let compared = regressed || cases.iter().any(|it| it.since_pin.is_some() && reaches_latest(it));
    let status = match regressed {
        _ if runs.last().is_some_and(|latest| latest.status.failed()) => Status::Fault,
        true => Status::Regression,
        false if !compared || (settings.strict && !settled) => Status::Unsettled,
        false => Status::Pass,
    };
    History {
        pin,
        metric: settings.metric,
        threshold: settings.unpaired_threshold(series::THRESHOLD),
        status,
        compared,
        settled,
        warnings: warnings(&runs),
        totals,
        cases,
        findings,
        runs,
    }
}

/// Sorts by commit time, so that an old commit can be measured later; then by start, then by name.
/// The number of a commit's ancestors is not used, since a force-push can lower it.
pub fn oldest_first(runs: &mut [RunSummary]) {
    runs.sort_by(|a, b| natural_order(&a.name, &b.name));
    if runs.iter().all(|run| run.started.is_some()) {
        runs.sort_by(|a, b| a.started.cmp(&b.started));
    }
    if runs.iter().all(|run| run.build.commit_time.is_some()) {
        // Commits of the same second stay in the order in which they were first measured.
        let first = runs.iter().enumerate().rev().map(|(at, run)| (run.commit.clone(), at));
        let first = HashMap::<_, _>::from_iter(first);
        runs.sort_by_key(|run| (run.build.commit_time, first[&run.commit]));
    }
}

/// Every case, sorted by name. The old solver of `--compare` is left out if it is only a baseline:
/// either it never changes, or it is an earlier version of another solver.
fn cases_of(runs: &[RunSummary]) -> Vec<CaseRuns<'_>> {
    let all = runs.iter().enumerate();
    let mut all: CaseRuns =
        all.flat_map(|(at, run)| run.cases.iter().map(move |case| (at, case))).collect();
    let [old, others] = [true, false].map(|is_old| {
        let side = all.iter().filter(|(_, case)| case.is_old_side == is_old);
        HashSet::<_>::from_iter(side.map(|&(_, case)| &case.program))
    });
    if old.len() == 1 || !old.is_disjoint(&others) {
        all.retain(|(_, case)| !case.is_old_side);
    }
    let mut cases = group(all, |&(_, case)| (solver_key(&case.row), &case.row.input_sha256));
    cases.sort_by(|a, b| {
        let (a, b) = (&a[0].1.row, &b[0].1.row);
        solver_key(a).cmp(&solver_key(b)).then(natural_order(&a.case, &b.case))
    });
    cases
}

fn solver_key(row: &Row) -> (Name, Name, Scope) {
    (row.puzzle.clone(), row.solver.clone(), row.scope)
}

/// The tracks of the cases that ever had a value. Times are scaled to the speed that the machine
/// had in the latest calibrated run.
fn tracks<'a>(cases: &[CaseRuns<'a>], runs: &[RunSummary]) -> Vec<Track<'a>> {
    let speeds = || runs.iter().map(|run| &run.speed);
    let latest = speeds().rfind(|speed| speed.since(speed).is_some());
    let drifts = Vec::from_iter(speeds().map(|speed| Some(speed.since(latest?)?.log)));
    let sample = |&(run, case): &(usize, &'a CaseSummary)| {
        Some(Observation { run, log: sides::log(case.median?) - drifts[run].unwrap_or(0.0), case })
    };
    let track = |case: &CaseRuns<'a>| Track {
        is_mean: false,
        samples: case.iter().filter_map(sample).collect(),
    };
    cases.iter().map(track).filter(|track| !track.samples.is_empty()).collect()
}

/// Why `case` has no value in the latest run. The old side is the last run since the pin that had a
/// value, or else the first run since the pin.
fn finding(case: &CaseRuns, runs: &[RunSummary], pin: usize, metric: Metric) -> Option<Finding> {
    let since_pin = &case[case.partition_point(|(run, _)| *run < pin)..];
    let solved = since_pin.iter().rfind(|(_, case)| case.median.is_some());
    let &(old_run, old) = solved.or(since_pin.first())?;
    let latest = since_pin.last().filter(|(run, _)| run + 1 == runs.len()).map(|&(_, case)| case);
    // A case that was added after the pin and then removed does not count as missing.
    if latest.map_or(case[0].0 > pin, |latest| latest.median.is_some()) {
        return None;
    }
    let sides = Sides { old: vec![&old.row], new: latest.iter().map(|case| &case.row).collect() };
    let finding = findings::lost_value(&sides, metric)?;
    let lost = if latest.is_some() { "no value" } else { "not measured" };
    let detail = format!("{lost} after {}: {}", runs[old_run].label(), finding.detail);
    match solved {
        Some(_) => Some(Finding { detail, ..finding }),
        // A case that never had a value is reported only if the recipe does not expect that.
        None => (finding.severity != Remark).then_some(finding),
    }
}

/// Why the commit of a step's run may be innocent. `before` is the series' previous run.
fn caveat(step: &Step, before: usize, runs: &[RunSummary]) -> Option<String> {
    let (old, new) = (&runs[before], &runs[step.run]);
    let changed = warnings::changes(&old.conditions, &new.conditions).next();
    let depths = old.build.commit_depth.zip(new.build.commit_depth);
    let unmeasured = depths.map_or(0, |(old, new)| new.saturating_sub(old.saturating_add(1)));
    if let Some((condition, _)) = changed.filter(|_| !step.paired) {
        Some(format!("the {condition} changed too"))
    } else if step.run > before + 1 {
        Some(format!("or in the {} before it", count(step.run - before - 1, "run")))
    } else if new.commit.is_some() && new.commit == old.commit {
        Some("the run before has the same commit".into())
    } else {
        (unmeasured > 0)
            .then(|| format!("or in the {} before it", count(unmeasured as usize, "commit")))
    }
}

/// The first of several warnings of one kind, with a count of the rest.
pub(super) fn once(warnings: impl IntoIterator<Item = String>) -> Option<String> {
    let mut warnings = warnings.into_iter();
    let first = warnings.next()?;
    Some(match warnings.count() {
        0 => first,
        rest => format!("{first} (likewise in {})", count(rest, "other run")),
    })
}

fn warnings(runs: &[RunSummary]) -> Vec<String> {
    let mut all = Vec::from_iter(runs.iter().flat_map(|run| run.warnings.clone()));
    for pair in runs.windows(2) {
        let changes = warnings::changes(&pair[0].conditions, &pair[1].conditions);
        all.extend(changes.map(|(kind, text)| (kind, format!("at {} {text}", pair[1].name))));
    }
    let kinds = group(all, |(kind, _)| *kind).into_iter();
    kinds.filter_map(|same| once(same.into_iter().map(|(_, text)| text))).collect()
}
