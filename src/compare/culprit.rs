//! What a bisection found, as plain data.

use serde::Serialize;

use super::findings::FindingKind;
use super::{Change, Comparison, FunctionCost, Status};
use crate::record::{Metric, Name};

#[derive(Serialize)]
pub struct Culprit {
    #[serde(rename = "culprit")]
    pub hash: String,
    pub subject: String,
    /// The skipped commits just before it. Any of them may be the true cause.
    pub skipped: Vec<String>,
    /// The commit that `failure` is measured against: the last good one, or the good end of the
    /// range if the change is `gradual`.
    pub against: String,
    /// Whether it passes against the last good commit, so that the change built up over several.
    pub gradual: bool,
    #[serde(flatten)]
    pub failure: GateFailure,
    /// The function that gained the most instructions, if they were counted.
    pub function: Option<FunctionCost>,
}

/// One reason why a comparison failed.
#[derive(Clone, Serialize)]
pub struct GateFailure {
    pub puzzle: Name,
    pub solver: Name,
    /// None for a solver's geometric mean.
    pub case: Option<Name>,
    #[serde(skip)]
    pub metric: Metric,
    /// New over old.
    pub ratio: Option<f64>,
    /// The low end of that ratio's interval.
    #[serde(skip)]
    pub least_ratio: Option<f64>,
    /// What failed, if the failure is a finding rather than a slowdown.
    pub finding: Option<String>,
    /// The kind of that finding.
    #[serde(skip)]
    pub kind: Option<FindingKind>,
}

impl Comparison {
    /// A case that could not be compared, and why, if there is one.
    pub fn not_compared(&self) -> Option<String> {
        let kinds = [FindingKind::NotCompared, FindingKind::OutOfMemory, FindingKind::Timeout];
        let finding = self.findings.iter().find(|finding| kinds.contains(&finding.kind))?;
        Some(format!("`{}` on {} ({})", finding.solver, finding.case, finding.detail))
    }

    /// Whether every case is shown to have at most this ratio.
    pub fn is_within(&self, ratio: f64) -> bool {
        self.differences().all(|one| one.rules_out(ratio - 1.0))
    }

    /// Every reason why the comparison failed, the most serious first.
    pub fn failures(&self) -> Vec<GateFailure> {
        let findings = self.findings.iter().filter(|it| it.fails()).map(|finding| GateFailure {
            puzzle: finding.puzzle.clone(),
            solver: finding.solver.clone(),
            case: Some(finding.case.clone()),
            metric: self.metric,
            ratio: None,
            least_ratio: None,
            finding: Some(format!("{} ({})", finding.kind, finding.detail)),
            kind: Some(finding.kind),
        });
        let differences = self.cases.iter().chain(&self.totals);
        let slower =
            differences.filter(|one| one.change == Change::Slower).map(|one| GateFailure {
                puzzle: one.puzzle.clone(),
                solver: one.solver.clone(),
                case: one.case.clone(),
                metric: self.metric,
                ratio: Some(one.ratio),
                least_ratio: Some(one.shift.interval().low),
                finding: None,
                kind: None,
            });
        match self.status {
            Status::Fault => findings.chain(slower).collect(),
            _ => slower.chain(findings).collect(),
        }
    }
}
