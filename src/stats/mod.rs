//! Statistics, as pure functions. Samples must be finite; none needs to be sorted.

mod line;
mod order;
mod peeking;
mod steps;
mod student;
#[cfg(test)]
mod tests;

pub use line::slope;
pub use order::{mean, median, median_interval};
pub use peeking::{level_of_all_looks, level_of_one_look};
pub use steps::{find_levels, noise_of_series};
pub use student::Estimate;

/// A range of values, both ends included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// Five values span their median 94% of the time. Fewer give nothing near a 95% interval.
pub const FEWEST_FOR_INTERVAL: usize = 5;

/// The chance left outside each end of every interval: they are 95% intervals.
const TAIL: f64 = 0.025;
