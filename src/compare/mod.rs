//! Verdicts from stored records. docs/methodology.md gives the reasons for each rule.

mod comparison;
mod drift;
mod findings;
mod follow_up;
mod history;
mod night;
mod paired;
mod render;
mod sides;
mod stored;
#[cfg(test)]
mod tests;
mod trend;
mod warnings;

pub use comparison::{Change, Comparison, Design, Status, Timing};
pub use findings::{Finding, FindingKind};
pub use follow_up::{FollowUp, follow_up};
pub use history::{History, Point, Series, Step, history};
pub use night::Night;
pub use paired::paired;
pub use render::{ExportFormat, Format, export};
pub use stored::stored;
pub use warnings::incomplete;

use crate::record::Name;

/// What is compared with what inside one run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pairing {
    /// Each solver of the baseline build with the same solver of the current one.
    Builds,
    Solvers {
        old: Name,
        new: Name,
    },
}

/// The least effects that count as a change, as fractions: 0.03 is 3%.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    /// For the pairs inside one run.
    pub threshold: f64,
    /// For a geometric mean of two stored runs, between which the machine drifts.
    pub stored_threshold: f64,
    /// For a step or a creep over many runs.
    pub history_threshold: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threshold: 0.03, stored_threshold: 0.25, history_threshold: 0.05 }
    }
}

/// The two-sided level of a whole comparison. Half of it, 1%, is the chance of a false alarm.
const LEVEL: f64 = 0.02;

/// Reads a threshold such as `3%` as a fraction.
pub fn parse_threshold(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches('%').trim_end();
    match number.parse::<f64>() {
        Ok(value) if value > 0.0 && value < 1.0 && !text.contains('%') => {
            Err(format!("write {number}% or {}%, whichever you mean", (value * 1e8).round() / 1e6))
        }
        Ok(value) if value >= 0.0 && value.is_finite() => Ok(value / 100.0),
        _ => Err("expected a percentage that is not negative, such as 3%".into()),
    }
}
