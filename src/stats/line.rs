//! Ordinary least squares in one variable.

use itertools::Itertools;

use super::mean;

/// The slope of the line through `(x, y)` points with the least squared error in y. None unless
/// two x differ.
pub fn slope(points: &[(f64, f64)]) -> Option<f64> {
    let xs = || points.iter().map(|point| point.0);
    let (mean_x, mean_y) = (mean(xs())?, mean(points.iter().map(|point| point.1))?);
    let spread: f64 = xs().map(|x| (x - mean_x).powi(2)).sum();
    let covariance: f64 = points.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum();
    (!xs().all_equal()).then(|| covariance / spread)
}
