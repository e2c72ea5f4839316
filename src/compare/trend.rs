//! The shifts in a series of unpaired times, from the level stretches of their logarithms.

use std::ops::Range;

use super::series::Decided;
use super::{Causes, Change, Reason, Rules};
use crate::stats::{self, Estimate};

/// What explains a level of too few runs: a busy machine, up to ten times the usual time.
const BAD_MOMENT: Causes = Causes { allowance: 9.0, reason: Reason::BusyMachine };

pub(super) struct Trend<'a> {
    pub values: &'a [f64],
    pub levels: Vec<Range<usize>>,
    /// The error of a single value.
    pub noise: Estimate,
    /// The fewest runs that make a level.
    pub shortest: usize,
    pub rules: Rules,
}

impl Trend<'_> {
    fn estimate(&self, runs: Range<usize>) -> Estimate {
        let values = &self.values[runs];
        // A few runs can agree by luck, so they are never taken to be calmer than the whole series.
        let own = Estimate::trimmed_mean(values).map_or(0.0, |mean| mean.variance);
        let variance = own.max(self.noise.variance / values.len() as f64);
        Estimate { value: stats::median(values).unwrap_or_default(), variance, ..self.noise }
    }

    fn between(&self, old: Range<usize>, new: Range<usize>) -> Decided {
        let is_short = new.len() < self.shortest;
        let log = Estimate::sum(&[self.estimate(new), self.estimate(old).times(-1.0)]);
        match Decided::of(log, Causes::default(), &self.rules) {
            shown if is_short && shown.is_change() => Decided::of(log, BAD_MOMENT, &self.rules),
            decided => decided,
        }
    }

    fn level_of(&self, at: usize) -> Range<usize> {
        self.levels[self.levels.partition_point(|level| level.end <= at)].clone()
    }

    /// The shift from the level before, if a new level starts at the value `at`.
    pub fn step_at(&self, at: usize) -> Option<Decided> {
        let (old, new) = (self.level_of(at - 1), self.level_of(at));
        (old != new && old.len() >= self.shortest).then(|| self.between(old, new))
    }

    /// The shift from the level of the value `pin` to the last level. If those are the same level,
    /// the later half of the values since `pin` is compared with the earlier half.
    pub fn since(&self, pin: usize, pin_is_chosen: bool) -> Decided {
        let end = self.values.len();
        let (old, new, middle) = (self.level_of(pin), self.level_of(end - 1), pin.midpoint(end));
        // One run makes no level, so the latest run is also judged alone. So is a pin that the user
        // chose, if no run comes before it.
        let latest = self.between(old.start..old.end.min(end - 1), end - 1..end);
        let first = (pin_is_chosen && pin == 0).then(|| self.between(0..1, new.start.max(1)..end));
        let (old, new) = if old == new { (pin..middle, middle..end) } else { (old, new) };
        let by_levels = self.between(old, new);
        let all = || [Some(by_levels), first, Some(latest)].into_iter().flatten();
        let slower = all().find(|shift| shift.change == Change::Slower);
        slower.or_else(|| all().find(Decided::looks_worse)).unwrap_or(by_levels)
    }
}
