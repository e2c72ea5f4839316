//! The result of a comparison, as plain data.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::sides::Sides;
use super::{Change, Difference, Finding, Settings, findings, warnings};
use crate::record::{Metric, Outcome, Run, RunStatus};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    #[serde(rename = "design")]
    pub kind: ComparisonKind,
    pub metric: Metric,
    pub status: Status,
    /// Whether the run that holds the new side failed, and why.
    #[serde(skip)]
    pub run_status: RunStatus,
    /// Whether a regression is shown or ruled out everywhere.
    pub settled: bool,
    /// What to call the two sides.
    pub old: String,
    pub new: String,
    /// The least changes that count for a solver and for one of its cases, as fractions.
    pub threshold: f64,
    pub case_threshold: f64,
    /// The largest [`Difference::allowance`], if there is any.
    #[serde(rename = "batched_threshold")]
    pub allowance: Option<f64>,
    /// For stored runs: new over old time of the calibration workload. Ratios are divided by it.
    pub drift: Option<f64>,
    /// Each solver's geometric mean over its cases, if it has several; worst first.
    pub totals: Vec<Difference>,
    /// Worst first.
    pub cases: Vec<Difference>,
    /// What changed other than the metric; those that fail the gate come first.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ComparisonKind {
    Builds,
    Solvers,
    Stored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// No regression was shown.
    Pass,
    /// Nothing could be compared, or a strict comparison did not rule a regression out.
    Unsettled,
    Regression,
    /// The run that holds the new side has failed, or nothing finished on that side.
    Fault,
}

impl Comparison {
    /// `runs` hold the `sides`, the new side's last.
    pub(super) fn new(
        kind: ComparisonKind,
        [old, new]: [String; 2],
        runs: &[&Run],
        sides: &[Sides],
        mut differences: Vec<Difference>,
        settings: &Settings,
    ) -> Result<Self> {
        let (metric, run) = (settings.metric, runs[runs.len() - 1]);
        differences.sort_by(|a, b| a.change.cmp(&b.change).then(b.ratio.total_cmp(&a.ratio)));
        let mut findings = findings::find(sides, kind, run, metric);
        if kind == ComparisonKind::Solvers {
            // The gate fails when the run does, whichever solver is at fault.
            findings.extend(findings::faults(run.rows.iter().filter(|row| *row.solver != new)));
        }
        findings.sort_by_key(|finding| (finding.severity, finding.kind));
        let regressed = findings.iter().any(Finding::fails)
            || differences.iter().any(|one| one.change == Change::Slower);
        let lacks_metric = sides.iter().any(|sides| sides.lacks(metric));
        ensure!(!lacks_metric || regressed || !differences.is_empty(), no_values(metric));

        let mut warnings = Vec::from_iter(runs.iter().filter_map(|run| warnings::incomplete(run)));
        if kind == ComparisonKind::Stored && metric == Metric::Wall {
            warnings.extend(runs.iter().filter_map(|run| warnings::busy(run)));
        }
        let settled = runs.iter().all(|run| run.info.as_ref().is_none_or(|info| info.complete))
            && differences.iter().all(Difference::is_settled)
            && !findings.iter().any(Finding::is_unsettled);

        let run_status = RunStatus::of(run);
        // A gate that had nothing to compare must not pass.
        let mut new_rows = sides.iter().flat_map(|sides| &sides.new);
        let has_result =
            new_rows.any(|row| row.outcome == Outcome::Finished || row.expectation.is_some());
        let has_compared = findings.iter().filter(|it| it.is_not_compared()).count() < sides.len();
        let status = match regressed {
            _ if run_status.failed() => Status::Fault,
            true => Status::Regression,
            false if !has_result => Status::Fault,
            false if !has_compared || (settings.strict && !settled) => Status::Unsettled,
            false => Status::Pass,
        };
        let allowance = differences.iter().map(|one| one.allowance).fold(0.0, f64::max);
        let (cases, totals) = differences.into_iter().partition(|one| one.case.is_some());
        Ok(Self {
            kind,
            metric,
            status,
            run_status,
            settled: settled && has_compared,
            old,
            new,
            threshold: settings.threshold,
            case_threshold: settings.threshold,
            allowance: (allowance > 0.0).then_some(allowance),
            drift: None,
            totals,
            cases,
            findings,
            warnings,
        })
    }

    /// The totals, then the cases.
    pub fn differences(&self) -> impl Iterator<Item = &Difference> {
        self.totals.iter().chain(&self.cases)
    }

    /// The geometric mean of the solver of `case`, if that has several cases.
    pub fn total_of(&self, case: &Difference) -> Option<&Difference> {
        self.totals.iter().find(|it| (&it.puzzle, &it.solver) == (&case.puzzle, &case.solver))
    }

    /// Whether a new timeout, or a slowdown of twice `Difference::limit`, is neither shown nor
    /// ruled out. Smaller slowdowns are ignored: a large suite nearly always leaves some open.
    pub fn may_be_slower(&self) -> bool {
        self.status == Status::Unsettled
            || self.differences().any(|one| !one.is_settled() && !one.rules_out(2.0 * one.limit()))
            || self.findings.iter().any(|it| it.is_unsettled() && !it.is_not_compared())
    }
}

pub(super) fn no_values(metric: Metric) -> String {
    let hint = match metric {
        Metric::Instructions => {
            "they are counted by `run --count`, in programs that run under valgrind"
        }
        Metric::Work => "an external solver reports it as `gridbench: work=N` on stderr",
        _ => "the column is empty",
    };
    format!("no case has `{metric}` to compare: {hint}")
}
