//! Cutting a series into level stretches, in time proportional to its length.
//!
//! The best cut has the least sum of distances from each value to its level, plus a penalty for
//! each step. Distances are not squared and are capped, so a spike or a second mode moves no level.
//! Levels are taken from a fine grid, which lets one pass keep the best cut that ends on each.

use std::f64::consts::PI;
use std::ops::Range;

use super::mean;
use super::order::sorted;

/// The standard deviation of one value, from the differences of neighbours. The largest is left
/// out, since it may be a step. None under three values.
pub fn noise_of_series(series: &[f64]) -> Option<f64> {
    let mut gaps = sorted(&Vec::from_iter(series.windows(2).map(|two| (two[1] - two[0]).abs())));
    gaps.pop();
    // Two normal values lie 2/√π standard deviations apart on average.
    Some(mean(gaps)? * PI.sqrt() / 2.0)
}

/// The level stretches of `series`, in order. `noise` must be above zero.
pub fn find_levels(series: &[f64], noise: f64) -> Vec<Range<usize>> {
    let penalty = 3.0 * noise * (series.len() as f64).ln();
    // With this cap, one outlier never justifies a step, nor two a step there and back.
    let cap = 0.75 * penalty;
    let mut grid = sorted(series);
    grid.dedup_by(|value, kept| *value - *kept < noise / 4.0);

    // For each level of the grid, the cost of the best cut that ends on it, and its last step.
    let mut cuts = vec![(0.0, 0); grid.len()];
    let mut best = (0.0, 0);
    // For each value, where the last stretch of the best cut up to that value starts.
    let mut starts = Vec::new();
    for (at, value) in series.iter().enumerate() {
        for (cut, level) in cuts.iter_mut().zip(&grid) {
            if best.0 + penalty < cut.0 {
                *cut = (best.0 + penalty, at);
            }
            cut.0 += (value - level).abs().min(cap);
        }
        best = cuts.iter().copied().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(best);
        starts.push(best.1);
    }
    let mut levels = Vec::new();
    while let Some(&start) = starts.last() {
        levels.push(start..starts.len());
        starts.truncate(start);
    }
    levels.reverse();
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_end_at_a_step_and_not_at_a_spike() {
        let mut series = Vec::from_iter((0..20).map(|at| f64::from(at >= 7)));
        series[12] = 100.0;
        assert_eq!(find_levels(&series, 0.01), [0..7, 7..20]);
        assert_eq!(find_levels(&[], 0.01), []);
    }
}
