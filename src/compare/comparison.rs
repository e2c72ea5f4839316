//! The result of a comparison, as plain data.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::findings::FindingKind;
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

impl Status {
    pub(super) fn of(regressed: bool, settled: bool, settings: &Settings) -> Self {
        if regressed {
            Self::Regression
        } else if settings.strict && !settled {
            Self::Unsettled
        } else {
            Self::Pass
        }
    }
}

/// What a comparison is made of.
pub(super) struct Parts<'a> {
    pub kind: ComparisonKind,
    pub old: String,
    pub new: String,
    pub sides: &'a [Sides<'a>],
    /// The runs that hold the sides, the new side's last.
    pub runs: &'a [&'a Run],
    pub differences: Vec<Difference>,
    /// Extra findings, which are added to those that every comparison looks for.
    pub findings: Vec<Finding>,
}

impl Comparison {
    pub(super) fn new(parts: Parts, settings: &Settings) -> Result<Self> {
        let Parts { kind, old, new, sides, runs, mut differences, mut findings } = parts;
        let metric = settings.metric;
        differences.sort_by(|a, b| a.change.cmp(&b.change).then(b.ratio.total_cmp(&a.ratio)));
        findings.extend(findings::find(sides, kind, runs[runs.len() - 1], metric));
        findings.sort_by_key(|finding| (!finding.fails, !finding.unsettled, finding.kind));
        let regressed = findings.iter().any(|finding| finding.fails)
            || differences.iter().any(|one| one.change == Change::Slower);
        let lacks_metric = sides.iter().any(|sides| sides.lacks(metric));
        ensure!(!lacks_metric || regressed || !differences.is_empty(), no_values(metric));

        let mut warnings = Vec::from_iter(runs.iter().filter_map(|run| warnings::incomplete(run)));
        if kind == ComparisonKind::Stored && metric == Metric::Wall {
            warnings.extend(runs.iter().filter_map(|run| warnings::busy(run)));
        }
        let settled = runs.iter().all(|run| run.info.as_ref().is_none_or(|info| info.complete))
            && differences.iter().all(Difference::is_settled)
            && !findings.iter().any(|finding| finding.unsettled);

        let run_status = RunStatus::of(runs[runs.len() - 1]);
        // A gate that had nothing to compare must not pass.
        let mut new_rows = sides.iter().flat_map(|sides| &sides.new);
        let has_result =
            new_rows.any(|row| row.outcome == Outcome::Finished || row.expectation.is_some());
        let not_compared = findings.iter().filter(|it| it.kind == FindingKind::NotCompared);
        let has_compared = not_compared.count() < sides.len();
        let status = if run_status.failed() || !(has_result || regressed) {
            Status::Fault
        } else if !has_compared && !regressed {
            Status::Unsettled
        } else {
            Status::of(regressed, settled, settings)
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

    /// Whether a new timeout, or a slowdown of twice `Difference::limit`, is still possible but not
    /// shown. Smaller slowdowns are ignored, as a large suite nearly always leaves some unsettled.
    pub fn may_be_slower(&self) -> bool {
        self.status == Status::Unsettled
            || self.differences().any(|one| !one.is_settled() && !one.rules_out(2.0 * one.limit()))
            || self.findings.iter().any(|it| it.unsettled && it.kind != FindingKind::NotCompared)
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
