//! What is compared, by which metric, and how large a change has to be.

use itertools::Itertools;

use crate::record::{GateInfo, Metric, Name, Run};
use crate::text::find_named;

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

impl Pairing {
    /// What the gate of `run` compared, or the two builds if it had no gate.
    pub fn of(run: &Run) -> Self {
        match gate(run).and_then(|gate| gate.solvers.as_ref()) {
            Some([old, new]) => Self::Solvers { old: old[..].into(), new: new[..].into() },
            None => Self::Builds,
        }
    }

    /// With the solvers' names in the letter case that the run has.
    pub(super) fn as_spelled_in(&self, run: &Run) -> Self {
        let Self::Solvers { old, new } = self else { return Self::Builds };
        let known = |name| find_named(&run.rows, name, |row| &row.solver).map(|row| &row.solver);
        Self::Solvers {
            old: known(old).unwrap_or(old).clone(),
            new: known(new).unwrap_or(new).clone(),
        }
    }
}

impl std::str::FromStr for Pairing {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let names = text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Name::from);
        let solvers = names.collect_tuple().map(|(old, new)| Self::Solvers { old, new });
        solvers.ok_or("expected two solvers with a comma between them, as in naive,segments")
    }
}

fn gate(run: &Run) -> Option<&GateInfo> {
    run.info.as_ref()?.gate.as_ref()
}

/// What the user asked of a comparison. Thresholds are fractions: 0.03 is 3%.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Settings {
    pub metric: Metric,
    /// For the pairs inside one run.
    pub threshold: f64,
    /// Whether a comparison that could not settle fails.
    pub strict: bool,
    given: Option<f64>,
}

impl Settings {
    /// A `given` threshold replaces the default one in every kind of comparison.
    pub fn new(metric: Metric, given: Option<f64>) -> Self {
        Self { metric, threshold: given.unwrap_or(metric.threshold()), strict: false, given }
    }

    /// Settings that default to those of the gate of `run`.
    pub fn of(run: &Run, metric: Option<Metric>, given: Option<f64>) -> Self {
        let gate = gate(run).filter(|gate| metric.is_none_or(|metric| metric == gate.metric));
        let metric = metric.or(gate.map(|gate| gate.metric)).unwrap_or_default();
        Self { given, ..Self::new(metric, given.or(gate.map(|gate| gate.threshold))) }
    }

    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// The threshold between runs that were not paired. `for_times` is its default for a time. A
    /// count is the same in any run, so it needs no allowance for drift.
    pub(super) fn unpaired_threshold(&self, for_times: f64) -> f64 {
        if self.metric.is_time() { self.given.unwrap_or(for_times) } else { self.threshold }
    }
}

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
