//! Estimating the exponent k of a measurement that grows as n^k.

use super::points::DataPoint;
use crate::stats;

/// A curve is straight if the slopes of its two halves differ by at most this share of its slope.
const STRAIGHT: f64 = 0.25;

/// The slope of a curve on log-log axes, over its largest sizes. `curve` holds a size and a point
/// for each, by rising size.
///
/// It needs three sizes without a failure that span a factor of two, with values of at least
/// `least` that lie on a straight line. If the next size failed, that must be a timeout which the
/// line predicts.
pub fn exponent(curve: &[(f64, DataPoint)], least: f64) -> Option<f64> {
    let finished = curve.iter().take_while(|(_, point)| point.failure.is_none());
    let logs = finished.map(|(size, point)| Some((size.ln(), point.value?.ln())));
    let logs: Vec<(f64, f64)> = logs.collect::<Option<_>>()?;
    let (largest, last_value) = *logs.last()?;
    let half_as_large = logs.iter().rposition(|&(size, _)| size <= largest - 2_f64.ln() + 1e-9)?;
    let fitted = &logs[half_as_large.min(logs.len().checked_sub(3)?)..];
    let exponent = stats::slope(fitted)?;

    let middle = fitted.len() / 2;
    let [first, second] = [&fitted[..=middle], &fitted[middle..]].map(stats::slope);
    let is_straight = (first? - second?).abs() <= STRAIGHT * exponent.max(1.0);
    let is_measurable = fitted[0].1 >= least.ln();
    let foretells_failure = curve.get(logs.len()).is_none_or(|(size, point)| {
        point.limit.is_some_and(|limit| last_value + exponent * (size.ln() - largest) >= limit.ln())
    });
    (is_straight && is_measurable && foretells_failure).then_some(exponent.max(0.0))
}
