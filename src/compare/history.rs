//! Trends over many runs: the run in which a series changed, and its creep since a pinned run.

use std::path::Path;

use serde::Serialize;

use super::findings::{FindingKind, NEAR_LIMIT};
use super::series::{self, Sighting, Track};
use super::settings::Subject;
use super::{Change, Finding, RunSummary, Series, Settings, Status, Step, trend, warnings};
use crate::record::{Metric, group};
use crate::stats;
use crate::text::natural_order;
use crate::units::count;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct History {
    /// Oldest first.
    #[serde(rename = "nights")]
    pub runs: Vec<RunSummary>,
    /// The run that creep is measured from.
    pub pin: usize,
    pub metric: Metric,
    pub threshold: f64,
    pub status: Status,
    /// Whether a regression is shown or ruled out in every series.
    pub settled: bool,
    /// Each solver's geometric mean over its cases.
    pub totals: Vec<Series>,
    pub cases: Vec<Series>,
    /// The cases that were solved since the pin, but not in the latest run.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

impl History {
    /// Whether anything is now slower than at the pin, or has begun to fail.
    pub fn alarm(&self) -> bool {
        self.status == Status::Regression
    }

    pub fn series(&self) -> impl Iterator<Item = &Series> {
        self.totals.iter().chain(&self.cases)
    }
}

/// Follows every solver and case through `runs`, which may come in any order. `pin` is the path
/// of one of them; without it, creep is measured from the oldest.
pub fn history(mut runs: Vec<RunSummary>, pin: Option<&Path>, settings: &Settings) -> History {
    sort(&mut runs);
    let pin = runs.iter().position(|run| Some(&*run.path) == pin);
    let case_tracks = case_tracks(&runs);
    let solvers = case_tracks.chunk_by(|a, b| a.solver() == b.solver());
    let mut total_tracks: Vec<Track> = solvers.map(Track::of_solver).collect();
    for track in &mut total_tracks {
        let solver = (track.label.puzzle.clone(), track.label.solver.clone());
        for visit in &mut track.visits {
            visit.link = runs[visit.run].content.total_links.get(&solver);
        }
    }
    let mut cases = series::judge(&case_tracks, pin, trend::CASE, settings);
    let mut totals = series::judge(&total_tracks, pin, trend::TOTAL, settings);
    totals.iter_mut().for_each(|total| total.case = None);

    let mut findings = Vec::new();
    for (track, case) in case_tracks.iter().zip(&mut cases) {
        let Some(finding) = new_failure(track, &runs, pin.unwrap_or(0)) else { continue };
        // The times that are left say nothing of how the solver does now.
        let solver =
            |total: &&mut Series| (&total.puzzle, &total.solver, total.scope) == track.solver();
        for series in totals.iter_mut().filter(solver).chain([case]) {
            if finding.fails || finding.unsettled {
                series.change = series.change.min(Change::Unsettled);
            }
        }
        findings.push(finding);
    }
    let mut findings = missing_once_a_solver(findings);
    findings.sort_by_key(|finding| (!finding.fails, !finding.unsettled, finding.kind));
    for series in totals.iter_mut().chain(&mut cases) {
        for step in &mut series.steps {
            let earlier =
                series.points.iter().map(|point| point.run).take_while(|&run| run < step.run);
            step.doubt = earlier.last().and_then(|before| doubt(step, before, &runs));
        }
    }

    let changes = || totals.iter().chain(&cases).map(|series| series.change);
    let regressed =
        changes().any(|change| change == Change::Slower) || findings.iter().any(|it| it.fails);
    let settled = changes().all(Change::is_settled);
    let failed = runs.last().is_some_and(|latest| latest.status.failed());
    History {
        pin: pin.unwrap_or(0),
        metric: settings.metric,
        threshold: settings.threshold_for(Subject::History),
        status: if failed { Status::Fault } else { Status::of(regressed, settled, settings) },
        settled,
        warnings: warnings(&runs, &totals),
        totals,
        cases,
        findings,
        runs,
    }
}

/// By commit where every run records its place, so that an old commit can be measured later; then
/// by start, then by name.
fn sort(runs: &mut [RunSummary]) {
    runs.sort_by(|a, b| natural_order(&a.name, &b.name));
    if runs.iter().all(|run| run.started.is_some()) {
        runs.sort_by(|a, b| a.started.cmp(&b.started));
    }
    if runs.iter().all(|run| run.content.build.commit_depth.is_some()) {
        runs.sort_by_key(|run| run.content.build.commit_depth);
    } else if runs.iter().all(|run| run.content.build.commit_time.is_some()) {
        runs.sort_by_key(|run| run.content.build.commit_time);
    }
}

fn case_tracks(runs: &[RunSummary]) -> Vec<Track<'_>> {
    let mut sightings = Vec::new();
    for ((at, run), drift) in runs.iter().enumerate().zip(drifts(runs)) {
        let baseline = baseline_solver(run, runs);
        let medians = run.content.medians.iter().filter(|median| Some(&*median.solver) != baseline);
        sightings.extend(medians.map(|median| Sighting {
            run: at,
            median,
            log: median.log - drift,
        }));
    }
    let cases = group(sightings, |&Sighting { median, .. }| {
        (&median.puzzle, &median.solver, median.scope, &median.input)
    });
    let mut tracks: Vec<Track> = cases.iter().map(|case| Track::of_case(case)).collect();
    tracks.sort_by(|a, b| {
        a.solver().cmp(&b.solver()).then(natural_order(&a.label.case, &b.label.case))
    });
    tracks
}

/// The old solver of `run`, if it is only there to be measured against: it never changes, or it is
/// the program that another solver had in some run. A series of it would only show the machine.
fn baseline_solver<'a>(run: &'a RunSummary, runs: &[RunSummary]) -> Option<&'a str> {
    let (name, program) = run.content.old_solver.as_ref()?;
    let has_program = |other: &RunSummary| {
        other
            .content
            .medians
            .iter()
            .any(|median| median.solver != *name && median.program.as_ref() == Some(program))
    };
    let unchanged = runs.len() > 1
        && runs.iter().all(|other| other.content.old_solver == run.content.old_solver);
    (unchanged || runs.iter().any(has_program)).then_some(name)
}

/// For each run, the log of how much slower the machine was than usual.
fn drifts(runs: &[RunSummary]) -> Vec<f64> {
    let speeds = || runs.iter().map(|run| &run.content.speed);
    let calibrated = speeds().rev().find(|speed| speed.since(speed).is_some());
    let drifts = Vec::from_iter(speeds().map(|speed| Some(speed.since(calibrated?)?.log)));
    let usual = stats::median(&Vec::from_iter(drifts.iter().flatten().copied())).unwrap_or(0.0);
    drifts.into_iter().map(|drift| drift.map_or(0.0, |drift| drift - usual)).collect()
}

/// Why a case that was solved since the pin has no time in the latest run.
fn new_failure(track: &Track, runs: &[RunSummary], pin: usize) -> Option<Finding> {
    let solved = track.visits.last()?.run;
    let first_failed = runs.get(solved + 1).filter(|_| solved >= pin)?;
    let label = track.label;
    let (latest, own) = (&runs.last()?.content, (&label.puzzle, &label.solver, &label.input));
    let failure = latest
        .failures
        .iter()
        .find(|failure| (&failure.finding.puzzle, &failure.finding.solver, &failure.input) == own);
    let Some(failure) = failure else {
        // It may have been left out on purpose, but nothing shows that it is still as fast.
        let is_there = latest.medians.iter().any(|it| (&it.puzzle, &it.solver, &it.input) == own);
        let is_pinned = track.visits.iter().any(|visit| visit.run == pin);
        return (is_pinned && !is_there).then(|| Finding {
            puzzle: label.puzzle.clone(),
            solver: label.solver.clone(),
            case: label.case.clone(),
            kind: FindingKind::Missing,
            fails: false,
            unsettled: true,
            detail: format!("not measured since {}", runs[solved].label()),
        });
    };
    let mut finding = Finding {
        detail: format!("no time since {}", first_failed.label()),
        ..failure.finding.clone()
    };
    if finding.fails && label.wall_ns * NEAR_LIMIT >= failure.limit_ns {
        (finding.fails, finding.unsettled) = (false, true);
        finding.detail += ": too near the limit to tell";
    }
    Some(finding)
}

fn missing_once_a_solver(findings: Vec<Finding>) -> Vec<Finding> {
    let (missing, mut findings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.kind == FindingKind::Missing);
    for own in group(&missing, |finding| (&finding.puzzle, &finding.solver)) {
        let mut first = own[0].clone();
        if own.len() > 1 {
            first.detail += &format!(" (likewise {})", count(own.len() - 1, "other case"));
        }
        findings.push(first);
    }
    findings
}

/// Why the commit of a step's run may be innocent. `before` is the series' previous run.
fn doubt(step: &Step, before: usize, runs: &[RunSummary]) -> Option<String> {
    let (old, new) = (&runs[before], &runs[step.run]);
    let changed =
        warnings::changed_conditions(&old.content.conditions, &new.content.conditions).next();
    let depths = old.content.build.commit_depth.zip(new.content.build.commit_depth);
    let unmeasured = depths.map_or(0, |(old, new)| new.saturating_sub(old + 1));
    if let Some(condition) = changed.filter(|_| !step.paired) {
        Some(format!("the {condition} changed too"))
    } else if step.run > before + 1 {
        Some(format!("or in the {} before it", count(step.run - before - 1, "run")))
    } else if new.commit.is_some() && new.commit == old.commit {
        Some("the run before has the same commit".into())
    } else if unmeasured > 0 {
        Some(format!("or in the {} before it", count(unmeasured as usize, "commit")))
    } else {
        None
    }
}

/// The first of several warnings of one kind, with a count of the rest.
pub(super) fn once(warnings: Vec<String>) -> Option<String> {
    match &warnings[..] {
        [] => None,
        [only] => Some(only.clone()),
        [first, rest @ ..] => {
            Some(format!("{first} (likewise in {})", count(rest.len(), "other run")))
        }
    }
}

fn warnings(runs: &[RunSummary], totals: &[Series]) -> Vec<String> {
    let incomplete = runs.iter().filter_map(|run| run.content.incomplete.clone()).collect();
    let busy = runs.iter().filter_map(|run| run.content.busy.clone()).collect();
    let unused_pairs = runs.iter().filter_map(|run| run.content.unused_pairs.clone()).collect();
    let mut all = Vec::from_iter([incomplete, busy, unused_pairs].into_iter().filter_map(once));

    let mut changes = Vec::new();
    for pair in runs.windows(2) {
        let (old, new) = (&pair[0].content.conditions, &pair[1].content.conditions);
        let texts =
            warnings::differences(old, new).map(|text| format!("at {} {text}", pair[1].name));
        changes.extend(warnings::changed_conditions(old, new).zip(texts));
    }
    let by_condition = group(changes, |(condition, _)| *condition).into_iter();
    all.extend(
        by_condition.filter_map(|same| once(same.into_iter().map(|(_, text)| text).collect())),
    );

    for pair in totals.windows(2) {
        if (&pair[0].puzzle, &pair[0].solver) == (&pair[1].puzzle, &pair[1].solver) {
            all.push(format!("the scopes differ for {}: each has its own series", pair[0].solver));
        }
    }
    all
}
