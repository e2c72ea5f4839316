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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Nanoseconds,
    Bytes,
    Count,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noise {
    /// It varies with the moment and the machine, so it is tested and corrected for drift.
    Sampled,
    /// It repeats to within this many units, so one execution of each side decides.
    Within(u64),
}

impl Metric {
    pub fn unit(self) -> Quantity {
        match self {
            Self::Wall | Self::Cpu => Quantity::Nanoseconds,
            Self::Memory => Quantity::Bytes,
            Self::Instructions | Self::Work => Quantity::Count,
        }
    }

    /// The least change that counts unless the user names one, as a fraction: 0.03 is 3%.
    pub fn threshold(self) -> f64 {
        match self {
            Self::Wall | Self::Cpu => 0.03,
            Self::Instructions => 0.01,
            Self::Memory => 0.1,
            Self::Work => 0.0,
        }
    }

    pub fn noise(self) -> Noise {
        match self {
            Self::Wall | Self::Cpu => Noise::Sampled,
            // Two copies of one program can differ by over 1 MiB in how much of it the kernel maps.
            Self::Memory => Noise::Within(2 << 20),
            Self::Instructions | Self::Work => Noise::Within(0),
        }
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

    /// The value that comparisons use: a wall time is without its wait for a core.
    #[allow(dead_code)]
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
        match self.unit() {
            Quantity::Nanoseconds => units::time(value),
            Quantity::Bytes => units::bytes(value),
            Quantity::Count => format!("{value:.0}"),
        }
    }
}
