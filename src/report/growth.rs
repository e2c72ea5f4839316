//! How a measurement grows with size.

use crate::stats;

/// The slope of `points` on log-log axes. Each is a size and a value, by rising size.
///
/// Fixed costs flatten the small sizes, so only the larger half is fitted. That is widened to three
/// sizes and to a factor of two, as a slope over less is mostly noise. None if there are not that
/// many, or if no value reaches `least`. The fit starts where the curve begins to rise, since smaller
/// sizes show only the start of a process.
pub fn exponent(points: &[(f64, f64)], least: f64) -> Option<f64> {
    let (largest, _) = *points.last()?;
    let half_as_large = points.iter().rposition(|&(size, _)| 2.0 * size <= largest)?;
    let first = points.len().checked_sub(3)?.min(points.len() / 2).min(half_as_large);
    let logs = Vec::from_iter(points[first..].iter().map(|(size, value)| (size.ln(), value.ln())));
    let measurable = points.iter().any(|&(_, value)| value >= least);
    stats::fit_line(rising_part(&logs)?).filter(|_| measurable).map(|line| line.slope)
}

/// `logs` without a flat start; all of them if the whole curve is flat.
fn rising_part(logs: &[(f64, f64)]) -> Option<&[(f64, f64)]> {
    const FLAT_FACTOR: f64 = 1.25;
    const FLAT_SLOPE: f64 = 0.5;
    if logs.last()?.1 - logs.first()?.1 < FLAT_FACTOR.ln() {
        return Some(logs);
    }
    let slope = |pair: &[(f64, f64)]| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0);
    let slopes = Vec::from_iter(logs.windows(2).map(slope));
    let least = FLAT_SLOPE.min(slopes.last()? / 2.0);
    Some(&logs[slopes.iter().position(|&slope| slope >= least)?..])
}
