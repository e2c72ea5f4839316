//! The result of a comparison, as plain data.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::sides::{Sides, values};
use super::{Change, Difference, Finding, Settings, findings, warnings};
use crate::record::{Metric, Outcome, Run, RunStatus};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    #[serde(rename = "design")]
    pub kind: ComparisonKind,
    pub metric: Metric,
    pub status: Status,
    /// Of the run that holds the new side.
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
    /// The largest [`Difference::placement`], if any code can have moved.
    #[serde(rename = "batched_threshold")]
    pub placement: Option<f64>,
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
    /// In a strict comparison, none was shown but one is not ruled out.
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
    /// Beside those that every comparison looks for.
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

        let unmeasured = sides.iter().filter(|sides| lacks(sides, metric)).count();
        ensure!(unmeasured == 0 || regressed || !differences.is_empty(), no_values(metric));
        let mut warnings = Vec::from_iter(runs.iter().filter_map(|run| warnings::incomplete(run)));
        if unmeasured > 0 {
            let cases = sides.len();
            warnings.push(format!("{unmeasured} of {cases} cases lack `{metric}` on a side"));
        }
        let settled = unmeasured == 0
            && runs.iter().all(|run| run.info.as_ref().is_none_or(|info| info.complete))
            && differences.iter().all(Difference::is_settled)
            && !findings.iter().any(|finding| finding.unsettled)
            && sides.iter().all(Sides::share_a_scope);
        warnings.extend(warnings::mixed_scopes(sides));
        warnings.extend(warnings::unmatched(sides, kind));
        warnings.extend(warnings::never_finished(sides));
        if !settings.is_exact() {
            warnings.extend(runs.iter().filter_map(|run| warnings::busy(run)));
        }

        let run_status = RunStatus::of(runs[runs.len() - 1]);
        // A gate must not pass for want of anything to look at.
        let mut new_rows = sides.iter().flat_map(|sides| &sides.new);
        let has_result =
            new_rows.any(|row| row.outcome == Outcome::Finished || row.expectation.is_some());
        let status = if run_status.failed() || !(has_result || regressed) {
            Status::Fault
        } else {
            Status::of(regressed, settled, settings)
        };
        let placement = differences.iter().map(|one| one.placement).fold(0.0, f64::max);
        let (cases, totals) = differences.into_iter().partition(|one| one.case.is_some());
        Ok(Self {
            kind,
            metric,
            status,
            run_status,
            settled,
            old,
            new,
            threshold: settings.threshold,
            case_threshold: settings.threshold,
            placement: (placement > 0.0).then_some(placement),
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
}

/// Whether both sides solved the case, but one of them has no value of `metric`.
fn lacks(sides: &Sides, metric: Metric) -> bool {
    let both =
        |metric| [&sides.old, &sides.new].iter().all(|rows| !values(rows, metric).is_empty());
    both(Metric::Wall) && !both(metric)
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
