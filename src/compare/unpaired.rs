//! Comparisons without pairs: counts and peak memory in any run, and the times of two stored runs.

use super::difference::{self, Difference, EstimatedCase, Sampling};
use super::drift::MachineSpeeds;
use super::sides::{Sides, log, values};
use super::{Causes, Reason, Shift};
use crate::record::{Metric, Row, Run};
use crate::stats::{self, Estimate};

/// The standard deviation of a case's log time from one run to another. The rounds of a run share
/// a moment and a core, so they cannot show it.
const RUN_TO_RUN_NOISE: f64 = 0.1;
/// Between two runs, this much extra time off the processor may be due to the machine.
const STALL_NS: f64 = 20e6;

/// Judges a count or a peak, which drift does not affect. `run` holds the new side.
pub(super) fn judge_amounts(
    all: &[Sides],
    run: &Run,
    metric: Metric,
    threshold: f64,
) -> Vec<Difference> {
    // Two copies of one program can differ by megabytes in how much of their code is resident.
    let code_bytes = |sides: &Sides| {
        let setup = run.info.as_ref().filter(|_| metric == Metric::Memory)?.setup_of(sides.label());
        Some(setup?.program_bytes as f64)
    };
    let case = |sides| {
        let case = measure(sides, metric, threshold)?;
        let old = *values(&sides.old, metric).last()?;
        let least_change = metric.least_change() + code_bytes(sides).unwrap_or(0.0);
        Some(EstimatedCase { threshold: threshold.max(least_change / old.max(1.0)), ..case })
    };
    let is_fair = |it: &&Sides| metric != Metric::Memory || !it.new_peaks_are_inflated();
    let cases = Vec::from_iter(all.iter().filter(is_fair).filter_map(case));
    let least = cases.iter().map(|case| case.threshold).reduce(f64::min).unwrap_or(threshold);
    difference::judge(&cases, metric, least, |own| Shift::fixed(difference::average(&cases[own])))
}

/// Judges the times of two runs. Also returns the machine's drift, as a ratio, if that is known.
pub(super) fn judge_times(
    all: &[Sides],
    runs: [&Run; 2],
    metric: Metric,
    threshold: f64,
) -> (Vec<Difference>, Option<f64>) {
    let [old, new] = runs.map(|run| MachineSpeeds::of(&run.calibration));
    let mut cases = Vec::new();
    for own in all.chunk_by(|a, b| a.solver() == b.solver()) {
        // A brief load can slow all rounds of one case, so each of several gets a higher threshold.
        let threshold = if own.len() == 1 { threshold } else { 3.0 * threshold };
        for case in own.iter().filter_map(|sides| measure(sides, metric, threshold)) {
            let sides = case.sides;
            let drift =
                new.beside(sides.new[0]).since(old.beside(sides.old[0])).unwrap_or_default();
            let correction = rough(-drift.log, drift.spread.hypot(RUN_TO_RUN_NOISE));
            let shift = Shift::fixed(Estimate::sum(&[case.shift.log, correction]));
            let allowance = if metric == Metric::Wall { stall(sides) } else { 0.0 };
            let causes = Causes { allowance, reason: Reason::BusyMachine };
            cases.push(EstimatedCase { shift, causes, ..case });
        }
    }
    let drift = new.overall.since(&old.overall);
    // Load that lasts the whole run moves every case alike, so averaging does not reduce it.
    let common = rough(0.0, drift.unwrap_or_default().spread);
    let mean = |own| Shift::fixed(Estimate::sum(&[difference::average(&cases[own]), common]));
    (difference::judge(&cases, metric, threshold, mean), drift.map(|it| it.log.exp()))
}

/// The difference of the two sides' mean logarithms, with the error that their rounds show.
fn measure<'a>(sides: &'a Sides, metric: Metric, threshold: f64) -> Option<EstimatedCase<'a>> {
    let [old, new] = [&sides.old, &sides.new].map(|rows| values(rows, metric));
    // Subtracting one of the values avoids rounding, so equal amounts give a shift of exactly 0.
    let unit = log(*old.first().filter(|_| sides.is_comparable())?);
    let mean = |values: &[f64]| {
        let logs = Vec::from_iter(values.iter().map(|value| log(*value) - unit));
        Estimate::trimmed_mean(&logs).or(logs.first().map(|lone| rough(*lone, 0.0)))
    };
    Some(EstimatedCase {
        sides,
        shift: Shift::fixed(Estimate::sum(&[mean(&new)?, mean(&old)?.times(-1.0)])),
        causes: Causes::default(),
        threshold,
        samples: old.len().min(new.len()),
        sampling: Sampling::default(),
    })
}

/// A value whose standard error is known only roughly.
fn rough(value: f64, error: f64) -> Estimate {
    Estimate { value, variance: error.powi(2), freedom: 30.0 }
}

/// The slowdown, as a fraction, that the new side's extra time off the processor accounts for.
fn stall(sides: &Sides) -> f64 {
    let off_processor = |rows: &[&Row]| {
        let [wall, cpu] = [Metric::Wall, Metric::Cpu].map(|it| stats::median(&values(rows, it)));
        Some(((wall? - cpu?).max(0.0), wall?))
    };
    let sides = off_processor(&sides.old).zip(off_processor(&sides.new));
    sides.map_or(0.0, |((old, wall), (new, _))| (new - old).clamp(0.0, STALL_NS) / wall.max(1.0))
}
