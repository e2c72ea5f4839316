//! Finding changes in a series of unpaired times. A level is a stretch of runs with a steady time.

use std::ops::Range;

use super::{Causes, Change, Decision, Reason, Rules, Shift, decide};
use crate::stats::{self, Estimate};

/// The allowance for a very short level: a busy machine can make a run take ten times as long.
const BUSY_SPELL: Causes = Causes { allowance: 9.0, reason: Reason::BusyMachine };
/// The fewest runs from which the noise of a series can be estimated.
const FEWEST_RUNS: usize = 4;

/// The verdict where there are too few runs for one.
pub(super) const OPEN: Decision =
    Decision { ratio: 1.0, change: Change::Unsettled, reason: Some(Reason::Noise) };

pub(super) struct Trend {
    values: Vec<f64>,
    levels: Vec<Range<usize>>,
    /// The standard deviation of a single value.
    noise: f64,
    /// The fewest runs that make a level.
    shortest: usize,
    rules: Rules,
}

impl Trend {
    pub fn new(values: Vec<f64>, noise: f64, shortest: usize, rules: Rules) -> Self {
        Self { levels: stats::find_levels(&values, noise), values, noise, shortest, rules }
    }

    pub fn known_noise(&self) -> Option<f64> {
        (self.values.len() >= FEWEST_RUNS).then_some(self.noise)
    }

    fn estimate(&self, runs: Range<usize>) -> Estimate {
        let values = &self.values[runs];
        let (value, own) = Estimate::trimmed_mean(values)
            .map_or((values[0], 0.0), |mean| (mean.value, mean.variance));
        // A few runs can agree by luck, so they are never taken to be calmer than the whole series.
        let variance = own.max(self.noise.powi(2) / values.len() as f64);
        // The noise is estimated from the whole history, and `tests` is its number of values.
        Estimate { value, variance, freedom: self.rules.tests as f64 }
    }

    fn between(&self, old: Range<usize>, new: Range<usize>) -> Decision {
        let is_short = new.len() < self.shortest;
        let shift =
            Shift::fixed(Estimate::sum(&[self.estimate(new), self.estimate(old).times(-1.0)]));
        match decide(&shift, &Causes::default(), &self.rules) {
            shown if is_short && shown.change.is_shown() => {
                decide(&shift, &BUSY_SPELL, &self.rules)
            }
            decided => decided,
        }
    }

    fn level_of(&self, at: usize) -> Range<usize> {
        self.levels[self.levels.partition_point(|level| level.end <= at)].clone()
    }

    /// The shift from the level before, if a new level starts at the value `at`.
    pub fn step_at(&self, at: usize) -> Option<Decision> {
        let (old, new) = (self.level_of(at - 1), self.level_of(at));
        if old == new || old.len() < self.shortest {
            return None;
        }
        // A gradual slope is cut into levels too. To tell it from a step, compare the halves of the
        // two levels nearest to `at`: a step shows its whole shift there, and a slope only half.
        let before = self.estimate(old.start.midpoint(at)..at).value;
        let after = self.estimate(at..at + new.len().div_ceil(2)).value;
        Some(self.between(old, new)).filter(|shift| (after - before) / shift.ratio.ln() > 0.75)
    }

    /// The shift from the level of the value `pin` to the last level. If those are the same level,
    /// the later half of the values since `pin` is compared with the earlier half.
    pub fn since(&self, pin: usize, pin_is_chosen: bool) -> Decision {
        let end = self.values.len();
        let (old, new, middle) = (self.level_of(pin), self.level_of(end - 1), pin.midpoint(end));
        // A single run is too short to be a level, so the latest run is also judged alone. So is
        // the first run, if the user chose it as the pin.
        let latest = self.between(old.start..old.end.min(end - 1), end - 1..end);
        let first = (pin_is_chosen && pin == 0).then(|| self.between(0..1, new.start.max(1)..end));
        let (old, new) = if old == new { (pin..middle, middle..end) } else { (old, new) };
        let mut by_levels = self.between(old, new);
        if self.known_noise().is_none() {
            by_levels = Decision { ratio: by_levels.ratio, ..OPEN };
        }
        let all = || [Some(by_levels), first, Some(latest)].into_iter().flatten();
        let slower = all().find(|shift| shift.change == Change::Slower);
        let maybe_busy = all().find(|shift| shift.reason == Some(BUSY_SPELL.reason));
        slower.or(maybe_busy).unwrap_or(by_levels)
    }
}
