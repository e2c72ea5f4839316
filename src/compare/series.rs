//! One solver on one case, or on all its cases, through many runs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::chain::{Chain, Visit};
use super::exact::exceeds;
use super::run_summary::Median;
use super::settings::Subject;
use super::trend::{Caution, Creep, Trend};
use super::{Change, Settings};
use crate::record::{Metric, Name, Scope};
use crate::stats;

/// How much slower than usual the calibration beside a case may be.
const MOST_LOCAL_DRIFT: f64 = 0.05;
/// No bad moment explains a time of this many times the usual.
const WORST_MOMENT: f64 = 3.0;
/// The weight of the newest run in a case's distance from its solver's mean.
const NEWEST_WEIGHT: f64 = 0.3;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Series {
    pub puzzle: Name,
    pub solver: Name,
    pub scope: Scope,
    /// None for a geometric mean.
    pub case: Option<Name>,
    pub points: Vec<Point>,
    pub steps: Vec<Step>,
    /// The latest level over the level at the pin; None with too few runs.
    pub since_pin: Option<f64>,
    /// The verdict on `since_pin`.
    #[serde(rename = "verdict")]
    pub change: Change,
    /// The standard deviation of one point, as a fraction. None for a count, or with too few runs.
    pub noise: Option<f64>,
    /// Whether nothing confirmed one of the answers behind it.
    pub unconfirmed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Point {
    /// An index into [`History::runs`](super::History::runs).
    #[serde(rename = "night")]
    pub run: usize,
    /// In the metric's unit, with the machine's drift removed.
    pub ns: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    /// The first run at the new level.
    #[serde(rename = "night")]
    pub run: usize,
    /// The new level over the old.
    pub ratio: f64,
    /// Why the commit of that run may not be the cause.
    pub doubt: Option<String>,
    /// Whether pairs show it, so that the machine cannot be the cause.
    #[serde(skip)]
    pub(super) paired: bool,
}

/// A series before it is judged.
pub(super) struct Track<'a> {
    /// From the latest run.
    pub label: &'a Median,
    /// The runs that count, each with its logarithm of the metric.
    pub logs: Vec<(usize, f64)>,
    /// The logarithm in the latest run, whether or not that counts.
    pub latest: f64,
    pub visits: Vec<Visit<'a>>,
    pub unconfirmed: bool,
}

/// A case in one run.
pub(super) struct Sighting<'a> {
    pub run: usize,
    pub median: &'a Median,
    /// Without the machine's drift.
    pub log: f64,
}

impl<'a> Track<'a> {
    /// Leaves out the times of the runs in which the case ran in a bad moment. The calibration
    /// shows such a moment, but understates what it does to a solver.
    pub fn of_case(all: &[Sighting<'a>]) -> Self {
        let usual = |of: fn(&Sighting) -> f64| {
            stats::median(&Vec::from_iter(all.iter().map(of))).unwrap_or(0.0)
        };
        let most_drift = usual(|seen| seen.median.local_drift) + MOST_LOCAL_DRIFT;
        let gross = usual(|seen| seen.log) + WORST_MOMENT.ln();
        let counted =
            all.iter().filter(|seen| seen.median.local_drift <= most_drift || seen.log > gross);
        let visit = |&Sighting { run, median, .. }: &Sighting<'a>| Visit {
            run,
            program: median.program.as_deref(),
            link: median.link.as_ref(),
        };
        Self {
            label: all[all.len() - 1].median,
            logs: counted.map(|seen| (seen.run, seen.log)).collect(),
            latest: all[all.len() - 1].log,
            visits: all.iter().map(visit).collect(),
            unconfirmed: all.iter().any(|seen| seen.median.unconfirmed),
        }
    }

    /// The geometric mean of one solver's cases, as yet without links. Each case is taken relative
    /// to its usual distance from that mean, so that a case which joins or leaves makes no step.
    pub fn of_solver(cases: &[Self]) -> Self {
        let mut runs: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
        for (case, track) in cases.iter().enumerate() {
            track.logs.iter().for_each(|&(at, log)| runs.entry(at).or_default().push((case, log)));
        }
        // For each case, a moving average of its distance from the mean.
        let mut offsets: Vec<Option<f64>> = vec![None; cases.len()];
        let mut logs: Vec<(usize, f64)> = Vec::new();
        for (at, seen) in runs {
            let level =
                stats::mean(seen.iter().filter_map(|&(case, log)| Some(log - offsets[case]?)))
                    .or(logs.last().map(|(_, level)| *level))
                    .or_else(|| stats::mean(seen.iter().map(|(_, log)| *log)))
                    .unwrap_or_default();
            for (case, log) in seen {
                let offset = offsets[case].get_or_insert(log - level);
                *offset += (log - level - *offset) * NEWEST_WEIGHT;
            }
            logs.push((at, level));
        }
        let programs: BTreeMap<_, _> = cases
            .iter()
            .flat_map(|case| &case.visits)
            .map(|visit| (visit.run, visit.program))
            .collect();
        let last_run = programs.keys().last();
        let in_last_run = |case: &&Self| case.visits.last().map(|visit| &visit.run) == last_run;
        let latest = stats::mean(cases.iter().filter(in_last_run).map(|case| case.latest));
        Self {
            label: cases[0].label,
            logs,
            latest: latest.unwrap_or_default(),
            visits: programs
                .into_iter()
                .map(|(run, program)| Visit { run, program, link: None })
                .collect(),
            unconfirmed: cases.iter().any(|case| case.unconfirmed),
        }
    }

    pub fn solver(&self) -> (&'a Name, &'a Name, Scope) {
        (&self.label.puzzle, &self.label.solver, self.label.scope)
    }

    /// The place in `logs` of the run `pin`, or of the first one after it.
    fn place_of(&self, pin: usize) -> usize {
        self.logs.partition_point(|(run, _)| *run < pin)
    }

    /// The points, with no verdict yet.
    fn series(&self) -> Series {
        Series {
            puzzle: self.label.puzzle.clone(),
            solver: self.label.solver.clone(),
            scope: self.label.scope,
            case: Some(self.label.case.clone()),
            points: self.logs.iter().map(|&(run, log)| Point { run, ns: log.exp() }).collect(),
            steps: Vec::new(),
            since_pin: None,
            change: Change::TooFewSamples,
            noise: None,
            unconfirmed: self.unconfirmed,
        }
    }
}

fn step(run: usize, shift: f64, paired: bool) -> Step {
    Step { run, ratio: shift.exp(), doubt: None, paired }
}

/// `pin` is the run that somebody chose to measure from, if any.
pub(super) fn judge(
    tracks: &[Track],
    pin: Option<usize>,
    caution: Caution,
    settings: &Settings,
) -> Vec<Series> {
    let threshold = settings.threshold_for(Subject::History);
    if settings.is_exact() {
        let counts = |track| judge_counts(track, pin.unwrap_or(0), settings.metric, threshold);
        return tracks.iter().map(counts).collect();
    }
    let logs = |track: &Track| track.logs.iter().map(|(_, log)| *log).collect();
    let values: Vec<Vec<f64>> = tracks.iter().map(logs).collect();
    let times = |(track, trend): (&Track, Trend)| {
        judge_times(track, &trend, &Chain::new(&track.visits, tracks.len(), threshold), pin)
    };
    tracks.iter().zip(Trend::of_each(&values, threshold, caution)).map(times).collect()
}

/// A count repeats, so one run is enough to show a change.
fn judge_counts(track: &Track, pin: usize, metric: Metric, threshold: f64) -> Series {
    let verdict = |old: f64, new: f64| {
        if exceeds(old.exp(), new.exp(), metric, threshold) {
            Change::Slower
        } else if exceeds(new.exp(), old.exp(), metric, threshold) {
            Change::Faster
        } else {
            Change::Same
        }
    };
    let mut series = track.series();
    for pair in track.logs.windows(2) {
        let ((_, old), (run, new)) = (pair[0], pair[1]);
        series
            .steps
            .extend((verdict(old, new) != Change::Same).then(|| step(run, new - old, true)));
    }
    if let [(_, old), .., (_, new)] = track.logs[track.place_of(pin)..] {
        (series.since_pin, series.change) = (Some((new - old).exp()), verdict(old, new));
    }
    series
}

/// Pairs know nothing of the machine's drift, but their errors add up from run to run. Plain times
/// have the opposite faults. So pairs place the steps wherever there are some, and they judge the
/// change since the pin unless the plain times agree with them and are more precise.
fn judge_times(track: &Track, trend: &Trend, chain: &Chain, pin: Option<usize>) -> Series {
    let mut series = track.series();
    let joined = chain.steps();
    series.steps.extend(joined.iter().filter_map(|&(run, size)| Some(step(run, size?, true))));
    let plain = trend.steps().map(|(at, size)| step(track.logs[at].0, size, false));
    series.steps.extend(plain.filter(|step| joined.iter().all(|(run, _)| *run != step.run)));
    series.steps.sort_by_key(|step| step.run);

    let creep = trend.creep(pin.map(|pin| track.place_of(pin)));
    let by_pairs = chain.since(pin.unwrap_or(0)).filter(|(shift, change)| {
        let interval = shift.interval();
        let agrees = |creep: &Creep| (interval.low..=interval.high).contains(&creep.shift);
        let is_better = |creep: Creep| agrees(&creep) && creep.margin < interval.high - shift.value;
        *change == Change::Slower || !creep.is_some_and(is_better)
    });
    if let Some((shift, change)) = by_pairs {
        let point = |(run, level): (usize, f64)| Point { run, ns: (track.latest + level).exp() };
        let levels = chain.levels();
        series.points.retain(|point| levels.iter().all(|(run, _)| *run != point.run));
        series.points.extend(levels.into_iter().map(point));
        series.points.sort_by_key(|point| point.run);
        series.noise = stats::median(&chain.errors()).map(f64::exp_m1);
        (series.since_pin, series.change) = (Some(shift.value.exp()), change);
    } else if let Some(creep) = creep {
        series.noise = Some(trend.noise.exp_m1());
        (series.since_pin, series.change) = (Some(creep.shift.exp()), creep.change);
    }
    series
}
