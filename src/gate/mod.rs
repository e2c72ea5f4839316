//! Running a suite through to its verdict, and what is built on that: `run --against`, `bisect` and
//! `nightly`.

mod benchmark;
mod bisect;
mod cargo;
mod checkout;
mod follow_up;
mod git;
mod isolation;
mod next_step;
mod nightly;
mod paired;
mod revision;
mod sides;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::slice;

use anyhow::Result;
pub use benchmark::{Baseline, Benchmark};
pub use bisect::Bisection;
pub use nightly::NightlyStore;
pub use paired::{Gate, load_suite};

use crate::compare::{Comparison, Pairing, Settings, Status};
use crate::record::{self, RUN_JSON, Run, RunStatus, SUMMARY};
use crate::{report, run};

/// A run that has ended, with its summary and report written.
pub struct Measured {
    pub run: Run,
    pub page: PathBuf,
    /// None without a gate, or without rows.
    pub verdict: Option<Comparison>,
}

impl Measured {
    /// None if the run is incomplete, because the harness or a task's own command failed.
    pub fn status(&self) -> Option<Status> {
        let status = match &self.verdict {
            Some(verdict) => verdict.status,
            None if RunStatus::of(&self.run).failed() => Status::Fault,
            None => Status::Pass,
        };
        self.run.info.as_ref().is_none_or(|info| info.complete).then_some(status)
    }
}

/// Joins the shards of a run in the folder `out`.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Measured> {
    let (run, _lock) = run::merge(shards, out)?;
    let has_gate = run.info.as_ref().is_some_and(|info| info.gate.is_some());
    let gate =
        Gate { pairing: Pairing::of(&run), settings: Settings::of(&run, None, None), budget: None };
    publish(run, has_gate.then_some(&gate))
}

/// Writes the summary and the report, and has the run's gate judge it. `run.json` is written after
/// the other two, so that a run marked complete always has both.
fn publish(run: Run, gate: Option<&Gate>) -> Result<Measured> {
    record::write_summary(&run.path.join(SUMMARY), &run.rows)?;
    let page = report::write(slice::from_ref(&run), &run.path.join("report"), &Default::default())?;
    run.info.iter().try_for_each(|info| info.write(&run.path.join(RUN_JSON)))?;
    let verdict =
        gate.filter(|_| !run.rows.is_empty()).map(|gate| gate.verdict(&run)).transpose()?;
    Ok(Measured { run, page, verdict })
}
