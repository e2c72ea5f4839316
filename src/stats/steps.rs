//! Change points of a series, by optimal partitioning: O(n²) time.
//!
//! Assumes level stretches with independent noise. A lone spike is taken out first, and a cut that
//! a straight line explains better is dropped, so that a slope is not reported as a staircase.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use super::{fit_line, mean, median, robust_deviation};

/// One point is an accident; it takes two to make a level.
const SHORTEST: usize = 2;

/// The standard deviation of a point, from the differences of neighbours: neither a step nor a
/// steady slope inflates it. None under two points.
pub fn noise_of_series(series: &[f64]) -> Option<f64> {
    let differences: Vec<f64> = series.windows(2).map(|pair| pair[1] - pair[0]).collect();
    Some(robust_deviation(&differences)? / SQRT_2)
}

/// The series with each point that is far from the median of the nearest three set to that median.
pub fn without_spikes(series: &[f64], noise: f64) -> Vec<f64> {
    let calm = |(at, &value): (usize, &f64)| {
        let start = at.saturating_sub(1).min(series.len().saturating_sub(3));
        let usual = series.get(start..start + 3).and_then(median);
        usual.filter(|usual| (value - usual).abs() > 3.0 * noise).unwrap_or(value)
    };
    series.iter().enumerate().map(calm).collect()
}

/// The first index of each new level with the size of its step. `reach` is the furthest that noise
/// is believed to move one point.
pub fn find_steps(series: &[f64], reach: f64) -> Vec<(usize, f64)> {
    let step = |pair: &[Range<usize>]| {
        let (before, after) = (&series[pair[0].clone()], &series[pair[1].clone()]);
        let both = &series[pair[0].start..pair[1].end];
        let points: Vec<(f64, f64)> = (0..).map(f64::from).zip(both.iter().copied()).collect();
        let line = fit_line(&points)?;
        let as_slope: f64 = points.iter().map(|&(x, y)| (y - line.at(x)).powi(2)).sum();
        let size = median(after)? - median(before)?;
        (scatter(before)? + scatter(after)? < as_slope).then_some((pair[1].start, size))
    };
    partition(series, reach.powi(2)).windows(2).filter_map(step).collect()
}

/// The last level less the first, by steps or by a slope; zero if noise could explain it.
pub fn rise(series: &[f64], reach: f64) -> f64 {
    let [first, .., last] = &partition(series, reach.powi(2))[..] else { return 0.0 };
    let [from, to] = [first, last].map(|level| median(&series[level.clone()]).unwrap_or_default());
    let noise = reach * (1.0 / first.len() as f64 + 1.0 / last.len() as f64).sqrt();
    if (to - from).abs() > noise { to - from } else { 0.0 }
}

fn scatter(level: &[f64]) -> Option<f64> {
    let centre = mean(level.iter().copied())?;
    Some(level.iter().map(|value| (value - centre).powi(2)).sum())
}

/// The levels with the least squared error plus `penalty` for each.
fn partition(series: &[f64], penalty: f64) -> Vec<Range<usize>> {
    // For each prefix: its least cost, and where its last level starts.
    let mut best = vec![(0.0, 0)];
    for end in 1..=series.len() {
        let (mut sum, mut squares) = (0.0, 0.0);
        let mut cheapest = (f64::INFINITY, 0);
        for start in (0..end).rev() {
            let value = series[start] - series[end - 1];
            sum += value;
            squares += value * value;
            let cost = best[start].0 + penalty + squares - sum * sum / (end - start) as f64;
            if end - start >= SHORTEST && cost < cheapest.0 {
                cheapest = (cost, start);
            }
        }
        best.push(cheapest);
    }
    let mut levels = Vec::new();
    let mut end = series.len();
    while end > 0 {
        levels.push(best[end].1..end);
        end = best[end].1;
    }
    levels.reverse();
    levels
}
