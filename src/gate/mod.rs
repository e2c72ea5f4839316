//! A run from start to verdict, and the commands that are made of such runs: a revision against the
//! working tree, a bisection, a night.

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
pub use benchmark::{Baseline, Benchmark, Destination};
pub use bisect::Bisection;
pub use nightly::NightlyStore;
pub use paired::{Gate, load_suite};

use crate::compare::{Comparison, Status};
use crate::progress::Progress;
use crate::record::{self, RUN_JSON, Run, RunStatus, SUMMARY};
use crate::{report, run};

/// A run that has ended, with its summary and report written.
pub struct Measured {
    pub run: Run,
    pub page: PathBuf,
    /// None without a gate, or without rows.
    pub verdict: Option<Comparison>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conclusion {
    Passed,
    /// Nothing was compared, or a strict gate neither showed a regression nor ruled one out.
    Unsettled,
    Regression,
    Fault,
    /// The harness or a task's own command failed.
    Incomplete,
}

impl From<Status> for Conclusion {
    fn from(status: Status) -> Self {
        match status {
            Status::Pass => Self::Passed,
            Status::Unsettled => Self::Unsettled,
            Status::Regression => Self::Regression,
            Status::Fault => Self::Fault,
        }
    }
}

impl Conclusion {
    pub fn of(verdict: &Comparison) -> Self {
        verdict.status.into()
    }
}

impl Measured {
    pub fn conclusion(&self) -> Conclusion {
        if self.run.info.as_ref().is_some_and(|info| !info.complete) {
            Conclusion::Incomplete
        } else if RunStatus::of(&self.run).failed() {
            Conclusion::Fault
        } else {
            self.verdict.as_ref().map_or(Conclusion::Passed, Conclusion::of)
        }
    }
}

/// Joins the shards of a run in the folder `out`.
pub fn merge(shards: &[PathBuf], out: &Path, progress: &dyn Progress) -> Result<Measured> {
    let (run, _lock) = run::merge(shards, out, progress)?;
    publish(run)
}

/// Writes the summary and the report. `run.json` is written last, so that a run marked complete
/// always has both.
fn publish(run: Run) -> Result<Measured> {
    record::write_summary(&run.path.join(SUMMARY), &run.rows)?;
    let page = report::write(slice::from_ref(&run), &run.path.join("report"), &Default::default())?;
    run.info.iter().try_for_each(|info| info.write(&run.path.join(RUN_JSON)))?;
    Ok(Measured { run, page, verdict: None })
}
