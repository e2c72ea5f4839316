//! The power of the size with which a measurement grows.

use super::marks::Mark;
use crate::stats;

/// How far the slopes of the fitted steps may differ, as a share of the exponent.
const STRAIGHT: f64 = 0.25;

/// The slope of a curve on log-log axes, over its largest sizes. `curve` holds a size and a mark
/// for each, by rising size.
///
/// It needs three sizes without a failure that span a factor of two, with values of at least
/// `least` that lie on a straight line. If the next size failed, that must be a timeout which the
/// line predicts.
pub fn exponent(curve: &[(f64, Mark)], least: f64) -> Option<f64> {
    let finished = curve.iter().take_while(|(_, mark)| mark.failure.is_none());
    let logs = finished.map(|(size, mark)| Some((size.ln(), mark.value?.ln())));
    let logs: Vec<(f64, f64)> = logs.collect::<Option<_>>()?;
    let (largest, last_value) = *logs.last()?;
    let half_as_large = logs.iter().rposition(|&(size, _)| size <= largest - 2_f64.ln() + 1e-9)?;
    let fitted = &logs[half_as_large.min(logs.len().checked_sub(3)?)..];
    let line = stats::fit_line(fitted)?;

    let middle = fitted.len() / 2;
    let [first, second] = [&fitted[..=middle], &fitted[middle..]].map(stats::fit_line);
    let is_straight = (first?.slope - second?.slope).abs() <= STRAIGHT * line.slope.max(1.0);
    let is_measurable = fitted[0].1 >= least.ln();
    let foretells_failure = curve.get(logs.len()).is_none_or(|(size, mark)| {
        mark.limit
            .is_some_and(|limit| last_value + line.slope * (size.ln() - largest) >= limit.ln())
    });
    (is_straight && is_measurable && foretells_failure).then_some(line.slope.max(0.0))
}
