//! Estimates with a standard error, judged by Student's t.
//!
//! Assumes that the estimate is about normal. Trimming, and averaging over many cases, bring
//! heavy-tailed timings close to that.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::mean;
use super::order::sorted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// The square of the standard error.
    pub variance: f64,
    /// The degrees of freedom behind `variance`.
    pub freedom: f64,
}

impl Estimate {
    /// The mean without the lowest and highest eighth, with Yuen's standard error. None under two
    /// values.
    pub fn trimmed_mean(sample: &[f64]) -> Option<Self> {
        let cut = sample.len() / 8;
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
        let weight: f64 = parts.iter().map(|part| part.variance.powi(2) / part.freedom).sum();
        let freedom = if weight > 0.0 { variance.powi(2) / weight } else { 1.0 };
        Self { value: parts.iter().map(|part| part.value).sum(), variance, freedom }
    }

    /// The mean of independent estimates, of which there must be some.
    pub fn average(parts: &[Self]) -> Self {
        Self::sum(parts).times(1.0 / parts.len() as f64)
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, variance: self.variance * factor.powi(2), ..self }
    }

    /// The two-sided p-value for "the true value is zero".
    pub fn p_value(&self) -> f64 {
        let t = self.value.abs() / self.variance.sqrt();
        if self.value == 0.0 { 1.0 } else { 2.0 * self.student().sf(t) }
    }

    /// Half the width of the interval that misses the true value with chance `level`.
    pub fn reach(&self, level: f64) -> f64 {
        self.student().inverse_cdf(1.0 - level / 2.0) * self.variance.sqrt()
    }

    fn student(&self) -> StudentsT {
        // statrs inverts the distribution poorly beyond this, where it is normal in any case.
        const MOST_FREEDOM: f64 = 1e4;
        StudentsT::new(0.0, 1.0, self.freedom.clamp(1.0, MOST_FREEDOM))
            .expect("finite samples give positive degrees of freedom")
    }
}
