//! Summaries of one sample that assume nothing about its distribution.

use statrs::distribution::{Binomial, DiscreteCDF};

use super::{Interval, TAIL};

pub(super) fn sorted(sample: &[f64]) -> Vec<f64> {
    let mut sorted = sample.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// None for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, n), value| (sum + value, n + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// None for an empty sample.
pub fn median(sample: &[f64]) -> Option<f64> {
    let sorted = sorted(sample);
    let upper = *sorted.get(sorted.len() / 2)?;
    Some(upper.midpoint(sorted[(sorted.len() - 1) / 2]))
}

/// A 95% interval for the median, between two order statistics. Under six values no such interval
/// exists, and this is the whole range: 94% for five values, 75% for three.
pub fn median_interval(sample: &[f64]) -> Option<Interval> {
    let sorted = sorted(sample);
    let last = sorted.len().checked_sub(1)?;
    // The median lies below `sorted[k]` when at most k values fall below it: coin tosses.
    let below = Binomial::new(0.5, sorted.len() as u64).ok()?;
    // Hoeffding's inequality shows that the answer is no further out than this.
    let mut cut = (last as f64 / 2.0 - 1.4 * (sorted.len() as f64).sqrt()).max(0.0) as usize;
    while below.cdf(cut as u64 + 1) <= TAIL {
        cut += 1;
    }
    Some(Interval { low: sorted[cut], high: sorted[last - cut] })
}
