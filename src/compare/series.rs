//! One solver on one case, or on all its cases, through many runs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::chain::{Chain, Link};
use super::run_summary::CaseSummary;
use super::settings::Subject;
use super::trend::Trend;
use super::{Causes, Change, Reason, Rules, Settings, Shift, decide};
use crate::record::{Metric, Name, Scope};
use crate::stats::{self, Estimate};

/// The least standard deviation granted to the logarithm of a run's time.
const LEAST_NOISE: f64 = 0.004;
/// With fewer unpaired runs, their noise is unknown.
const FEWEST_RUNS: usize = 4;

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
    /// Why it is unsettled. None if the cause is a finding.
    pub reason: Option<Reason>,
    /// The standard deviation of one point, as a fraction. None for a count, or with too few runs.
    pub noise: Option<f64>,
    /// Whether nothing confirmed one of the answers behind it.
    pub unconfirmed: bool,
}

impl Series {
    /// Whether it is unsettled by more than noise.
    pub fn looks_worse(&self) -> bool {
        self.change == Change::Unsettled && self.reason != Some(Reason::Noise)
    }

    pub(super) fn solver_key(&self) -> (&Name, &Name, Scope) {
        (&self.puzzle, &self.solver, self.scope)
    }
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

/// A shift with its verdict.
#[derive(Clone, Copy)]
pub(super) struct Decided {
    ratio: f64,
    pub change: Change,
    reason: Option<Reason>,
}

impl Decided {
    pub fn of(log: Estimate, causes: Causes, rules: &Rules) -> Self {
        let shift = Shift::fixed(log);
        let (change, reason) = decide(&shift, &causes, rules);
        Self { ratio: shift.ratio(), change, reason }
    }

    pub fn is_change(&self) -> bool {
        matches!(self.change, Change::Slower | Change::Faster)
    }

    pub fn looks_worse(&self) -> bool {
        self.reason == Some(Reason::BusyMachine)
    }
}

/// A series before it is judged.
pub(super) struct Track<'a> {
    /// The case, or one of the solver's cases, as the latest run has it.
    pub label: &'a CaseSummary,
    pub is_total: bool,
    pub unconfirmed: bool,
    pub samples: Vec<Sample<'a>>,
}

/// A run in which a series has a value.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub run: usize,
    /// The logarithm of the value, without the machine's drift.
    pub log: f64,
    pub program: Option<&'a str>,
    pub link: Option<&'a Link>,
}

impl<'a> Track<'a> {
    /// The geometric mean of one solver's cases. From run to run it moves by the mean change of the
    /// cases that have been seen before, so a case that joins or leaves makes no step.
    pub fn of_solver(cases: &[Self], link_of: impl Fn(usize) -> Option<&'a Link>) -> Self {
        let mut runs: BTreeMap<usize, Vec<(usize, Sample)>> = BTreeMap::new();
        for (case, track) in cases.iter().enumerate() {
            for &sample in &track.samples {
                runs.entry(sample.run).or_default().push((case, sample));
            }
        }
        // Each case's distance from the mean when it was last seen.
        let mut offsets: Vec<Option<f64>> = vec![None; cases.len()];
        let (mut samples, mut log) = (Vec::new(), 0.0);
        for (&run, seen) in &runs {
            let known = seen.iter().filter_map(|(case, sample)| Some(sample.log - offsets[*case]?));
            log = stats::mean(known).unwrap_or(log);
            seen.iter().for_each(|(case, sample)| offsets[*case] = Some(sample.log - log));
            samples.push(Sample { log, link: link_of(run), ..seen[0].1 });
        }
        // The series ends at the true mean of the latest run.
        let latest = runs.values().last().into_iter().flatten().map(|(_, sample)| sample.log);
        let lift = stats::mean(latest).unwrap_or(log) - log;
        samples.iter_mut().for_each(|sample| sample.log += lift);
        let unconfirmed = cases.iter().any(|case| case.unconfirmed);
        Self { label: cases[0].label, is_total: true, unconfirmed, samples }
    }

    fn logs(&self) -> Vec<f64> {
        self.samples.iter().map(|sample| sample.log).collect()
    }
}

/// Judges `tracks`, which share the chance of a false alarm. `pin` is the run that the user chose.
pub(super) fn judge(tracks: &[Track], pin: Option<usize>, settings: &Settings) -> Vec<Series> {
    let logs = Vec::from_iter(tracks.iter().map(Track::logs));
    let noises = Vec::from_iter(logs.iter().map(|logs| stats::noise_of_series(logs)));
    // A short series can look calm by luck, so none is taken to be calmer than the typical one.
    let typical = stats::median(&Vec::from_iter(noises.iter().flatten().copied()));
    let least = typical.unwrap_or(0.0).max(LEAST_NOISE);
    let threshold = settings.threshold_for(Subject::History);
    // A level can start at any value, so each value counts as a test.
    let tests = logs.iter().map(Vec::len).sum();
    let judge = |((track, values), noise): ((&Track, &Vec<f64>), Option<f64>)| {
        let noise = noise.unwrap_or(0.0).max(least);
        let trend = Trend {
            values,
            levels: stats::find_levels(values, noise),
            noise: Estimate { value: 0.0, variance: noise.powi(2), freedom: tests as f64 },
            // One case has two bad runs in a row far more often than a mean of cases does.
            shortest: if track.is_total { 2 } else { 3 },
            rules: Rules { threshold, tests },
        };
        track.judge(&trend, pin, settings.metric, &Rules { threshold, tests: tracks.len() })
    };
    tracks.iter().zip(&logs).zip(noises).map(judge).collect()
}

impl Track<'_> {
    /// `rules` are those for counts and pairs, which compare two runs directly.
    fn judge(&self, trend: &Trend, chosen: Option<usize>, metric: Metric, rules: &Rules) -> Series {
        let samples = &self.samples;
        let mut chain = Chain::default();
        samples.iter().for_each(|sample| chain.push(sample.program, sample.link));
        let direct = |from: usize, to: usize| {
            if metric.is_time() {
                return chain
                    .between(from, to)
                    .map(|(log, causes)| Decided::of(log, causes, rules));
            }
            // Rounding keeps the errors of floating point from changing a mean of equal counts.
            let value = ((samples[to].log - samples[from].log) * 1e12).round() / 1e12;
            let threshold = rules.threshold.max(metric.least_change() / samples[from].log.exp());
            let exact = Estimate { value, variance: 0.0, freedom: 1.0 };
            Some(Decided::of(exact, Causes::default(), &Rules { threshold, ..*rules }))
        };
        let step = |at: usize| {
            let paired = direct(at - 1, at);
            let ratio = paired.or_else(|| trend.step_at(at)).filter(Decided::is_change)?.ratio;
            Some(Step { run: samples[at].run, ratio, doubt: None, paired: paired.is_some() })
        };

        let pin = samples.partition_point(|sample| sample.run < chosen.unwrap_or(0));
        let (last, has_noise) = (samples.len() - 1, samples.len() >= FEWEST_RUNS);
        let open = Decided { ratio: 1.0, change: Change::Unsettled, reason: Some(Reason::Noise) };
        let by_levels = || match trend.since(pin, chosen.is_some()) {
            it if has_noise || it.change <= Change::Unsettled => it,
            it => Decided { ratio: it.ratio, ..open },
        };
        let since_pin = if pin < last {
            Some(match direct(pin, last) {
                // The errors of pairs add up from run to run, so after many runs the plain times
                // can be more precise. They may clear a series, but not blame it.
                Some(it) if it.reason == open.reason && by_levels().change == Change::Same => {
                    by_levels()
                }
                Some(it) => it,
                None => by_levels(),
            })
        } else {
            // Pinning the latest run accepts it. A series that begins there has no verdict.
            let accepted = Decided { ratio: 1.0, change: Change::Same, reason: None };
            (last > 0 && Some(samples[last].run) == chosen).then_some(accepted)
        };
        let Decided { change, reason, .. } = since_pin.unwrap_or(open);
        Series {
            puzzle: self.label.puzzle.clone(),
            solver: self.label.solver.clone(),
            scope: self.label.scope,
            case: (!self.is_total).then(|| self.label.case.clone()),
            points: samples.iter().map(|it| Point { run: it.run, ns: it.log.exp() }).collect(),
            steps: (1..samples.len()).filter_map(step).collect(),
            since_pin: since_pin.map(|it| it.ratio),
            change,
            reason,
            noise: (has_noise && metric.is_time()).then(|| trend.noise.variance.sqrt().exp_m1()),
            unconfirmed: self.unconfirmed,
        }
    }
}
