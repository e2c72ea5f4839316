//! Trends over many runs: the night on which a series changed, and its creep since a pinned run.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::night::Median;
use super::sides::group;
use super::{Change, LEVEL, Night, Settings, warnings};
use crate::record::{Name, Scope};
use crate::stats;

/// A level is the median of this many nights, so that one odd night cannot move it.
const WINDOW: usize = 3;
/// The nights for which a change must last. Among a thousand cases, some always have two bad
/// nights running.
const TOTAL_LASTS: usize = 2;
const CASE_LASTS: usize = 3;
/// The least standard deviation granted to a night's log time.
const LEAST_NOISE: f64 = 0.004;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct History {
    /// Oldest first.
    pub nights: Vec<Night>,
    /// The night that creep is measured from.
    pub pin: usize,
    pub threshold: f64,
    /// Each solver's geometric mean over its cases.
    pub totals: Vec<Series>,
    pub cases: Vec<Series>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Series {
    pub puzzle: Name,
    pub solver: Name,
    pub scope: Scope,
    /// None for a geometric mean.
    pub case: Option<Name>,
    pub points: Vec<Point>,
    pub steps: Vec<Step>,
    /// The level of the last nights over the level at the pin; None with too few nights.
    pub since_pin: Option<f64>,
    /// The verdict on `since_pin`.
    #[serde(rename = "verdict")]
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Point {
    /// An index into [`History::nights`].
    pub night: usize,
    /// With the machine's drift removed.
    pub ns: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Step {
    /// The first night at the new level.
    pub night: usize,
    /// The new level over the old.
    pub ratio: f64,
}

impl History {
    /// Whether any series is now slower than at the pin.
    pub fn alarm(&self) -> bool {
        self.series().any(|series| series.change == Change::Slower)
    }

    pub(super) fn series(&self) -> impl Iterator<Item = &Series> {
        self.totals.iter().chain(&self.cases)
    }
}

/// Follows every solver and case through `nights`, which may come in any order. `pin` is the path
/// of one of them; without it, creep is measured from the oldest.
pub fn history(mut nights: Vec<Night>, pin: Option<&Path>, settings: &Settings) -> History {
    if nights.iter().all(|night| night.started.is_some()) {
        nights.sort_by_cached_key(|night| (night.started.clone(), night.place_by_name()));
    } else {
        nights.sort_by_cached_key(Night::place_by_name);
    }
    let pin = nights.iter().position(|night| Some(&*night.path) == pin).unwrap_or(0);
    let threshold = settings.history_threshold;

    let drifts = drifts(&nights);
    let medians = nights.iter().enumerate().flat_map(|(at, night)| {
        let drift = drifts[at];
        night.medians.iter().map(move |median| (median, (at, median.log_ns - drift)))
    });
    let tracks = group(medians, |(one, _)| (&one.puzzle, &one.solver, one.scope, &one.input));
    let track = |points: Vec<(_, _)>| {
        let (labels, logs): (Vec<&Median>, _) = points.into_iter().unzip();
        Track { label: labels[labels.len() - 1], logs }
    };
    let mut cases: Vec<Track> = tracks.into_iter().map(track).collect();
    cases.sort_by_key(|track| (track.solver(), &track.label.case));
    let totals: Vec<Track> = cases.chunk_by(|a, b| a.solver() == b.solver()).map(total).collect();

    let mut warnings = warnings(&nights);
    let mixed = totals.windows(2).map(|pair| [pair[0].label, pair[1].label]);
    warnings.extend(
        mixed.filter(|[a, b]| (&a.puzzle, &a.solver) == (&b.puzzle, &b.solver)).map(|[one, _]| {
            format!("the scopes differ for {}: each has its own series", one.solver)
        }),
    );
    let cases = judge(&cases, pin, threshold, CASE_LASTS);
    let mut totals = judge(&totals, pin, threshold, TOTAL_LASTS);
    totals.iter_mut().for_each(|series| series.case = None);
    History { nights, pin, threshold, totals, cases, warnings }
}

/// For each night, the log of how much slower the machine was than usual.
fn drifts(nights: &[Night]) -> Vec<f64> {
    let calibrated = nights.iter().rev().find(|night| night.pace.since(&night.pace).is_some());
    let drifts: Vec<Option<f64>> =
        nights.iter().map(|night| night.pace.since(&calibrated?.pace)).collect();
    let usual = stats::median(&Vec::from_iter(drifts.iter().flatten().copied())).unwrap_or(0.0);
    drifts.into_iter().map(|drift| drift.map_or(0.0, |drift| drift - usual)).collect()
}

fn warnings(nights: &[Night]) -> Vec<String> {
    let mut all: Vec<String> = nights.iter().filter_map(|night| night.incomplete.clone()).collect();
    for pair in nights.windows(2) {
        let differences = warnings::differences(&pair[0].conditions, &pair[1].conditions);
        all.extend(differences.map(|difference| format!("at {} {difference}", pair[1].name)));
    }
    all
}

/// Log times by night.
struct Track<'a> {
    label: &'a Median,
    logs: Vec<(usize, f64)>,
}

impl<'a> Track<'a> {
    fn solver(&self) -> (&'a Name, &'a Name, Scope) {
        (&self.label.puzzle, &self.label.solver, self.label.scope)
    }

    fn values(&self) -> Vec<f64> {
        self.logs.iter().map(|(_, log)| *log).collect()
    }
}

/// The geometric mean of one solver's cases. Each case is taken relative to the mean on the night
/// it was last seen, so that a case which joins or leaves makes no step.
fn total<'a>(cases: &[Track<'a>]) -> Track<'a> {
    let mut nights: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
    for (case, track) in cases.iter().enumerate() {
        track.logs.iter().for_each(|&(at, log)| nights.entry(at).or_default().push((case, log)));
    }
    let mut offsets: Vec<Option<f64>> = vec![None; cases.len()];
    let mut logs: Vec<(usize, f64)> = Vec::new();
    for (at, seen) in nights {
        let level = stats::mean(seen.iter().filter_map(|&(case, log)| Some(log - offsets[case]?)))
            .or(logs.last().map(|(_, level)| *level))
            .or_else(|| stats::mean(seen.iter().map(|(_, log)| *log)))
            .unwrap_or_default();
        seen.iter().for_each(|&(case, log)| offsets[case] = Some(log - level));
        logs.push((at, level));
    }
    Track { label: cases[0].label, logs }
}

fn judge(tracks: &[Track], pin: usize, threshold: f64, lasts: usize) -> Vec<Series> {
    let noises: Vec<f64> =
        tracks.iter().map(|track| stats::noise_of_series(&track.values()).unwrap_or(0.0)).collect();
    // A short series can look calm by luck, so none is taken for calmer than the typical one.
    let typical = stats::median(&noises).unwrap_or(0.0).max(LEAST_NOISE);
    let least = threshold.ln_1p();
    let series = |(track, noise): (&Track, f64)| {
        let (values, noise) = (track.values(), noise.max(typical));
        let chance = LEVEL / 2.0 / (tracks.len() * values.len()) as f64;
        let reach = -noise * stats::normal_quantile(chance);
        let calm = stats::without_spikes(&values, noise);
        let steps = stats::find_steps(&calm, reach).into_iter().filter(|&(at, size)| {
            let around = at.checked_sub(lasts).and_then(|start| calm.get(start..at + lasts));
            let lasting = around.is_some_and(|all| apart(&all[..lasts], &all[lasts..], size));
            size.abs() > least && lasting
        });
        let step = |(at, size): (usize, f64)| Step { night: track.logs[at].0, ratio: size.exp() };

        let pinned = track.logs.partition_point(|(at, _)| *at < pin);
        let since = &values[pinned..];
        let creep = creep(since);
        let change = creep.map_or(Change::TooFewSamples, |creep| {
            let calm = stats::without_spikes(since, noise);
            let shown = creep.abs() > least
                && apart(&calm[..lasts], &since[since.len() - lasts..], creep)
                && stats::rise(&calm, reach) * creep > 0.0;
            match shown {
                true if creep > 0.0 => Change::Slower,
                true => Change::Faster,
                false => Change::Same,
            }
        });
        Series {
            puzzle: track.label.puzzle.clone(),
            solver: track.label.solver.clone(),
            scope: track.label.scope,
            case: Some(track.label.case.clone()),
            points: track.logs.iter().map(|&(night, log)| Point { night, ns: log.exp() }).collect(),
            steps: steps.map(step).collect(),
            since_pin: creep.map(f64::exp),
            change,
        }
    };
    tracks.iter().zip(noises).map(series).collect()
}

/// The level of the last nights less that of the first.
fn creep(values: &[f64]) -> Option<f64> {
    let last = values.len().checked_sub(WINDOW).filter(|&last| last > 0)?;
    Some(stats::median(&values[last..])? - stats::median(&values[..WINDOW])?)
}

/// Whether each night `after` lies at least a quarter of `size` beyond each night `before`.
fn apart(before: &[f64], after: &[f64], size: f64) -> bool {
    before.iter().all(|old| after.iter().all(|new| (new - old) / size > 0.25))
}
