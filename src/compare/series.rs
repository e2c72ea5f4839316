//! One solver on one case, or on all its cases, through many runs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::chain::Chain;
use super::run_summary::CaseSummary;
use super::trend::{OPEN, Trend};
use super::{Causes, Change, Decision, Reason, Rules, Settings, Shift, decide};
use crate::record::{Metric, Name, Scope};
use crate::stats::{self, Estimate};

/// The default threshold for the times of a history.
pub(super) const THRESHOLD: f64 = 0.05;
/// Times are assumed to vary by at least 0.4% from run to run, as a standard deviation.
const LEAST_NOISE: f64 = 0.004;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Series {
    pub puzzle: Name,
    pub solver: Name,
    pub scope: Scope,
    /// None for a geometric mean.
    pub case: Option<Name>,
    pub points: Vec<Point>,
    pub steps: Vec<Step>,
    /// The latest level over the level at the pin; None without two runs to compare.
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
    /// Whether it is unsettled for a reason other than noise.
    pub fn looks_worse(&self) -> bool {
        self.change == Change::Unsettled && self.reason != Some(Reason::Noise)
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
    #[serde(rename = "doubt")]
    pub caveat: Option<String>,
    /// Whether pairs show it, so that the machine cannot be the cause.
    #[serde(skip)]
    pub(super) paired: bool,
}

/// A series before it is judged. It has at least one sample.
pub(super) struct Track<'a> {
    pub is_mean: bool,
    pub samples: Vec<Observation<'a>>,
}

/// A run in which a series has a value.
#[derive(Clone, Copy)]
pub(super) struct Observation<'a> {
    pub run: usize,
    /// The logarithm of the value, without the machine's drift.
    pub log: f64,
    /// In a mean, one of its cases: an unconfirmed one, if there is any.
    pub case: &'a CaseSummary,
}

/// Judges `tracks`, which share the chance of a false alarm. `pin` is the run that the user chose.
pub(super) fn judge(tracks: &[Track], pin: Option<usize>, settings: &Settings) -> Vec<Series> {
    let noise_of = |track: &Track| stats::noise_of_series(&track.logs());
    // A short series can look calm by luck, so none is taken to be calmer than the typical one.
    let typical = stats::median(&Vec::from_iter(tracks.iter().filter_map(noise_of)));
    let least = typical.unwrap_or(0.0).max(LEAST_NOISE);
    let threshold = settings.unpaired_threshold(THRESHOLD);
    // A step could appear at any run, so every point of every series may raise a false alarm.
    let tests = tracks.iter().map(|track| track.samples.len()).sum();
    let judge = |track: &Track| {
        let noise = noise_of(track).unwrap_or(0.0).max(least);
        // One case has two bad runs in a row far more often than a mean of cases does.
        let shortest = if track.is_mean { 2 } else { 3 };
        let trend = Trend::new(track.logs(), noise, shortest, Rules { threshold, tests });
        track.judge(&trend, pin, settings.metric, Rules { threshold, tests: tracks.len() })
    };
    tracks.iter().map(judge).collect()
}

impl Track<'_> {
    /// The geometric mean of one solver's cases. From run to run it moves by the mean change of the
    /// cases that have been seen before, so a case that joins or leaves makes no step.
    pub fn mean_of(cases: &[Self]) -> Self {
        let mut runs: BTreeMap<usize, Vec<(usize, Observation)>> = BTreeMap::new();
        for (case, track) in cases.iter().enumerate() {
            for &sample in &track.samples {
                runs.entry(sample.run).or_default().push((case, sample));
            }
        }
        // This goes back from the latest run, so that the series ends at that run's true mean.
        let mut distance_from_mean: Vec<Option<f64>> = vec![None; cases.len()];
        let mut samples = Vec::new();
        for seen in runs.values().rev() {
            let known =
                seen.iter().filter_map(|(case, it)| Some(it.log - distance_from_mean[*case]?));
            let plain = || stats::mean(seen.iter().map(|(_, sample)| sample.log));
            let log = stats::mean(known).or_else(plain).unwrap_or_default();
            seen.iter().for_each(|(case, it)| distance_from_mean[*case] = Some(it.log - log));
            let (_, sample) =
                seen.iter().find(|it| it.1.case.row.is_unconfirmed()).unwrap_or(&seen[0]);
            samples.push(Observation { log, ..*sample });
        }
        samples.reverse();
        Self { is_mean: true, samples }
    }

    fn logs(&self) -> Vec<f64> {
        self.samples.iter().map(|sample| sample.log).collect()
    }

    /// Judges one series. `rules` apply to counts and pairs, which compare two runs directly.
    fn judge(&self, trend: &Trend, chosen: Option<usize>, metric: Metric, rules: Rules) -> Series {
        let (samples, last) = (&self.samples, self.samples.len() - 1);
        let mut chain = Chain::default();
        for Observation { case, .. } in samples {
            let link = if self.is_mean { &case.link_of_mean } else { &case.link };
            chain.push(case.program.as_deref(), link.as_ref());
        }
        let direct = |from: usize, to: usize| {
            if metric.is_time() {
                let (log, causes) = chain.between(from, to)?;
                return Some(decide(&Shift::fixed(log), &causes, &rules));
            }
            // Without rounding, floating-point error would make equal counts look different.
            let value = ((samples[to].log - samples[from].log) * 1e12).round() / 1e12;
            let threshold = rules.threshold.max(metric.least_change() / samples[from].log.exp());
            let exact = Estimate { value, variance: 0.0, freedom: 1.0 };
            Some(decide(&Shift::fixed(exact), &Causes::default(), &Rules { threshold, ..rules }))
        };
        let step = |at: usize| {
            let paired = direct(at - 1, at);
            let ratio =
                paired.or_else(|| trend.step_at(at)).filter(|it| it.change.is_shown())?.ratio;
            Some(Step { run: samples[at].run, ratio, caveat: None, paired: paired.is_some() })
        };

        let pin = samples.partition_point(|sample| sample.run < chosen.unwrap_or(0));
        let since_pin = if pin < last {
            let plain = trend.since(pin, chosen.is_some());
            // The errors of pairs add up from run to run, so unpaired times can become more
            // precise. They may settle a noisy paired verdict as "no change", but never as slower.
            let is_cleared =
                |it: &Decision| it.reason == OPEN.reason && plain.change == Change::Same;
            Some(direct(pin, last).filter(|paired| !is_cleared(paired)).unwrap_or(plain))
        } else {
            // Pinning the latest run accepts it. A series that begins there has no verdict.
            let accepted = Decision { ratio: 1.0, change: Change::Same, reason: None };
            (last > 0 && Some(samples[last].run) == chosen).then_some(accepted)
        };
        let Decision { change, reason, .. } = since_pin.unwrap_or(OPEN);
        let row = &samples[last].case.row;
        Series {
            puzzle: row.puzzle.clone(),
            solver: row.solver.clone(),
            scope: row.scope,
            case: (!self.is_mean).then(|| row.case.clone()),
            points: samples.iter().map(|it| Point { run: it.run, ns: it.log.exp() }).collect(),
            steps: (1..=last).filter_map(step).collect(),
            since_pin: since_pin.map(|shift| shift.ratio),
            change,
            reason,
            noise: trend.known_noise().filter(|_| metric.is_time()).map(f64::exp_m1),
            unconfirmed: samples.iter().any(|it| it.case.row.is_unconfirmed()),
        }
    }
}
