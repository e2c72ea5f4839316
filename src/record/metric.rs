//! What is measured.

use serde::{Deserialize, Serialize};

use super::Row;
use crate::units;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, strum::Display, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Metric {
    #[default]
    Wall,
    Cpu,
    Instructions,
    Memory,
    Work,
}

impl Metric {
    /// The least change that counts unless the user names one, as a fraction: 0.03 is 3%.
    pub fn threshold(self) -> f64 {
        match self {
            Self::Wall | Self::Cpu => 0.03,
            Self::Instructions => 0.01,
            Self::Memory => 0.1,
            Self::Work => 0.0,
        }
    }

    /// A time varies with the moment and the machine. The other metrics repeat.
    pub fn is_time(self) -> bool {
        matches!(self, Self::Wall | Self::Cpu)
    }

    /// The least change that counts whatever the threshold, in the metric's unit.
    pub fn least_change(self) -> f64 {
        // The kernel counts resident pages only roughly.
        if self == Self::Memory { f64::from(2 << 20) } else { 0.0 }
    }

    /// None unless the row is solved and has this measurement.
    pub fn value(self, row: &Row) -> Option<u64> {
        let value = match self {
            Self::Wall => row.wall_ns,
            Self::Cpu => row.cpu_ns,
            Self::Instructions => row.instructions,
            Self::Memory => row.peak_rss_bytes,
            Self::Work => row.work,
        };
        value.filter(|_| row.is_solved())
    }

    /// The value that comparisons use. For wall time, the wait for a core is subtracted.
    pub fn compared(self, row: &Row) -> Option<u64> {
        let value = self.value(row)?;
        match self {
            // Only programs that never sleep share a core, so all their other time is waiting.
            Self::Wall if row.shared_core == Some(true) => row.cpu_ns,
            Self::Wall => {
                let off_processor = value.saturating_sub(row.cpu_ns.unwrap_or(0));
                Some(value - row.wait_ns.unwrap_or(0).min(off_processor))
            }
            _ => Some(value),
        }
    }

    /// A value with its unit, for people.
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Wall | Self::Cpu => units::time(value),
            Self::Memory => units::bytes(value),
            Self::Instructions | Self::Work => format!("{value:.0}"),
        }
    }

    /// The words for a higher and for a lower value. Only a time can be slower or faster.
    pub fn comparatives(self) -> [&'static str; 2] {
        if self.is_time() { ["slower", "faster"] } else { ["more", "less"] }
    }

    /// New over old, as in `+5.2%`, or from a factor of two as in `230× faster`.
    pub fn show_change(self, factor: f64) -> String {
        units::change(factor, self.comparatives())
    }
}
