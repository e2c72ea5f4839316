//! Estimates with a standard error, judged by Student's t.
//!
//! Assumes that the estimate is about normal. Trimming, and averaging over many cases, bring
//! heavy-tailed timings close to that.

use std::f64::consts::SQRT_2;

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc_inv;

use super::order::sorted;
use super::{Interval, TAIL, mean};

/// The value that a standard normal variable stays under with this chance.
pub fn normal_quantile(chance: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * chance)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// The square of the standard error.
    pub variance: f64,
    /// The degrees of freedom behind `variance`.
    pub freedom: f64,
}

impl Estimate {
    /// None under two values.
    pub fn mean(sample: &[f64]) -> Option<Self> {
        Self::trimmed(sample, 0)
    }

    /// The mean without the lowest and highest fifth, with Yuen's standard error. None under two
    /// values.
    pub fn trimmed_mean(sample: &[f64]) -> Option<Self> {
        Self::trimmed(sample, sample.len() / 5)
    }

    fn trimmed(sample: &[f64], cut: usize) -> Option<Self> {
        let sorted = sorted(sample);
        let kept = &sorted[cut..sorted.len() - cut];
        let &[least, .., most] = kept else { return None };
        let clamped = || sorted.iter().map(|value| value.clamp(least, most));
        let centre = mean(clamped())?;
        let squares: f64 = clamped().map(|value| (value - centre).powi(2)).sum();
        let freedom = (kept.len() - 1) as f64;
        let variance = squares / (kept.len() as f64 * freedom);
        Some(Self { value: mean(kept.iter().copied())?, variance, freedom })
    }

    /// The sum of independent estimates, with Welch and Satterthwaite's degrees of freedom.
    pub fn sum(parts: &[Self]) -> Self {
        let variance: f64 = parts.iter().map(|part| part.variance).sum();
        let doubt: f64 = parts.iter().map(|part| part.variance.powi(2) / part.freedom).sum();
        let freedom = if doubt > 0.0 { variance.powi(2) / doubt } else { 1.0 };
        Self { value: parts.iter().map(|part| part.value).sum(), variance, freedom }
    }

    /// The mean of independent estimates, of which there must be some.
    pub fn average(parts: &[Self]) -> Self {
        Self::sum(parts).times(1.0 / parts.len() as f64)
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, variance: self.variance * factor.powi(2), ..self }
    }

    /// The two-sided p-value for "the true value is within `margin` of zero".
    pub fn p_value(&self, margin: f64) -> f64 {
        let excess = self.value.abs() - margin;
        if excess <= 0.0 { 1.0 } else { 2.0 * self.student().sf(excess / self.variance.sqrt()) }
    }

    /// The true value whose [`Self::p_value`] is at most `level` four times in five, given errors
    /// like this one.
    pub fn detectable(&self, margin: f64, level: f64) -> f64 {
        let critical = self.student().inverse_cdf(1.0 - level / 2.0);
        // The standard error is itself estimated, both here and in the sample that will be tested.
        // That matters when `critical` is large.
        let spread = (1.0 + critical.powi(2) / self.freedom).sqrt();
        margin + (critical + spread) * self.variance.sqrt()
    }

    /// The 95% interval.
    pub fn interval(&self) -> Interval {
        let reach = self.student().inverse_cdf(1.0 - TAIL) * self.variance.sqrt();
        Interval { low: self.value - reach, high: self.value + reach }
    }

    fn student(&self) -> StudentsT {
        // statrs inverts the distribution poorly beyond this, where it is normal in any case.
        const MOST_FREEDOM: f64 = 1e4;
        StudentsT::new(0.0, 1.0, self.freedom.clamp(1.0, MOST_FREEDOM))
            .expect("finite samples give positive degrees of freedom")
    }
}
