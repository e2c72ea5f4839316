//! Did this run fail? Every verb and the report ask here, so that they agree.

use super::{Build, Outcome, Row, Run};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum RunStatus {
    /// A shard may have no cases at all, and that is no fault.
    #[strum(to_string = "nothing was run")]
    Empty,
    #[strum(to_string = "passed")]
    Passed,
    /// Some row [fails the run](Row::fails_run).
    #[strum(to_string = "a solver is at fault")]
    Faulty,
    /// A built-in reference crashed or was refuted, so its verdicts cannot be trusted.
    #[strum(to_string = "a reference failed")]
    ReferenceFailed,
    /// Nothing finished, and the recipe did not expect that.
    #[strum(to_string = "nothing finished")]
    NothingFinished,
}

impl RunStatus {
    pub fn of(run: &Run) -> Self {
        let ended_as_planned =
            |row: &Row| row.outcome == Outcome::Finished || row.expectation.is_some();
        if run.rows.iter().any(Row::fails_run) {
            Self::Faulty
        } else if run.info.as_ref().is_some_and(|info| !info.reference_faults.is_empty()) {
            Self::ReferenceFailed
        } else if run.rows.is_empty() {
            Self::Empty
        } else if run.rows.iter().any(ended_as_planned) {
            Self::Passed
        } else {
            Self::NothingFinished
        }
    }

    /// Whether the run exits 1.
    pub fn failed(self) -> bool {
        !matches!(self, Self::Empty | Self::Passed)
    }
}

impl Row {
    /// Only the current build's faults count: one that the baseline alone has was fixed since.
    pub fn fails_run(&self) -> bool {
        self.build == Build::Current && self.is_fault()
    }
}
