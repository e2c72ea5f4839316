//! How much a cost changed, and how well that is known. Every comparison comes down to this.

use crate::stats::{self, Estimate, Interval};

/// The chance that an interval misses the truth: they are 95% intervals.
const MISS: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shift {
    /// The logarithm of new over old.
    pub log: Estimate,
    /// The number of pairs, if their results decided when to stop. That widens the interval.
    pub(super) pairs: Option<usize>,
}

impl Shift {
    /// From a sample whose size was fixed beforehand. A variance of 0 makes it exact.
    pub fn fixed(log: Estimate) -> Self {
        Self { log, pairs: None }
    }

    /// From `pairs` that were tested repeatedly while sampling, which widens the interval.
    pub fn sequential(log: Estimate, pairs: usize) -> Self {
        Self { log, pairs: Some(pairs) }
    }

    pub fn ratio(&self) -> f64 {
        self.log.value.exp()
    }

    /// The 95% interval of the ratio.
    pub fn interval(&self) -> Interval {
        let reach = self.reach(MISS);
        Interval { low: (self.log.value - reach).exp(), high: (self.log.value + reach).exp() }
    }

    /// The two-sided p-value for "nothing changed".
    pub fn p_value(&self) -> f64 {
        let p_value = self.log.p_value();
        self.pairs.map_or(p_value, |pairs| stats::level_of_all_looks(p_value, pairs))
    }

    /// Half the width of the interval that misses with chance `level`, as a logarithm.
    fn reach(&self, level: f64) -> f64 {
        self.log.reach(self.pairs.map_or(level, |pairs| stats::level_of_one_look(level, pairs)))
    }

    /// The smallest true ratio whose interval would lie above `bound` in four samples of five, at
    /// this noise. `level` is the chance that the interval misses the truth; None means 5%.
    pub(super) fn clears(&self, bound: f64, level: Option<f64>) -> f64 {
        let reach = self.reach(level.unwrap_or(MISS));
        // The standard error is itself estimated, here and in the sample to come, which adds spread.
        let spread = (self.log.variance + reach.powi(2) / self.log.freedom).sqrt();
        bound * (reach + spread).exp()
    }
}
