//! Ordinary least squares in one variable.

use super::mean;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
}

/// The line through `(x, y)` points with the least squared error in y; None unless two x differ.
pub fn fit_line(points: &[(f64, f64)]) -> Option<Line> {
    if points.windows(2).all(|pair| pair[0].0 == pair[1].0) {
        return None;
    }
    let mean_x = mean(points.iter().map(|point| point.0))?;
    let mean_y = mean(points.iter().map(|point| point.1))?;
    let spread: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    let slope = points.iter().map(|(x, y)| (x - mean_x) * (y - mean_y)).sum::<f64>() / spread;
    Some(Line { slope, intercept: mean_y - slope * mean_x })
}
