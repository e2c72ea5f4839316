//! The result of a comparison, as plain data.

use serde::Serialize;

use super::{Finding, LEVEL};
use crate::record::Name;
use crate::stats::{self, Interval};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub design: Design,
    pub status: Status,
    /// What to call the two sides.
    pub old: String,
    pub new: String,
    /// The least effects for a geometric mean and for one case, as fractions.
    pub threshold: f64,
    pub case_threshold: f64,
    /// For two builds: the least effect for a case that was timed in batches, if any was.
    pub batched_threshold: Option<f64>,
    /// For stored runs: new over old time of the calibration workload. Ratios are divided by it.
    pub drift: Option<f64>,
    /// Each solver's geometric mean over its cases, if it has several; worst first.
    pub totals: Vec<Timing>,
    /// Worst first.
    pub cases: Vec<Timing>,
    /// What changed other than time; those that fail the gate come first.
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Design {
    Builds,
    Solvers,
    Stored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pass,
    Regression,
    /// The new side of a paired run is wrong or crashes, or nothing finished.
    Fault,
}

/// The times of one solver on one case, or on all its cases.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Timing {
    pub puzzle: Name,
    /// The new side's name.
    pub solver: Name,
    /// None for a geometric mean.
    pub case: Option<Name>,
    /// Medians, or their geometric mean.
    pub old_ns: f64,
    pub new_ns: f64,
    /// The pairs behind the ratio; for stored runs, the executions of the side with fewer.
    pub samples: usize,
    /// New over old.
    pub ratio: f64,
    /// The 95% interval of the ratio, not corrected across the suite.
    pub low: f64,
    pub high: f64,
    /// Two-sided, and corrected across the suite and its stages.
    pub p_value: f64,
    #[serde(rename = "verdict")]
    pub change: Change,
    /// The least slowdown, as a fraction, that stands out from this much noise four times in five.
    /// None if the samples are too few to tell.
    pub detectable: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Change {
    #[serde(rename = "slower")]
    Slower,
    /// A change beyond the threshold is neither shown nor ruled out.
    #[serde(rename = "too few samples")]
    TooFewSamples,
    #[serde(rename = "no change")]
    Same,
    #[serde(rename = "faster")]
    Faster,
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Slower => "slower",
            Self::TooFewSamples => "too few samples",
            Self::Same => "no change",
            Self::Faster => "faster",
        })
    }
}

/// A log ratio as measured, before the correction across the suite.
pub(super) struct Evidence {
    pub puzzle: Name,
    pub solver: Name,
    pub case: Option<Name>,
    pub old_ns: f64,
    pub new_ns: f64,
    pub samples: usize,
    pub shift: f64,
    pub interval: Interval,
    /// Whether there are samples enough to trust `interval`.
    pub sound: bool,
    /// The change, as a fraction, that a bias could explain; the threshold is at least this.
    pub bias: f64,
    pub p_value: f64,
}

impl Evidence {
    /// Sums up `cases`, all of one solver, whose mean log ratio is `estimate`.
    pub fn total(cases: &[&Self], estimate: stats::Estimate) -> Self {
        let geometric_mean = |time: fn(&Self) -> f64| {
            stats::mean(cases.iter().map(|case| time(case).ln())).map_or(0.0, f64::exp)
        };
        Self {
            puzzle: cases[0].puzzle.clone(),
            solver: cases[0].solver.clone(),
            case: None,
            old_ns: geometric_mean(|case| case.old_ns),
            new_ns: geometric_mean(|case| case.new_ns),
            samples: cases.iter().map(|case| case.samples).sum(),
            shift: estimate.value,
            interval: estimate.interval(),
            sound: true,
            bias: 0.0,
            p_value: estimate.p_value(0.0),
        }
    }
}

/// Corrects across all of `evidence` and gives each its verdict, in the same order. `thresholds`
/// are for a geometric mean and for a case.
pub(super) fn decide(evidence: Vec<Evidence>, thresholds: [f64; 2]) -> Vec<Timing> {
    /// (1.96 + 0.84) / 1.96: from half a 95% interval to the shift found with a power of 80%.
    const POWER: f64 = 1.43;
    let p_values = stats::holm(&evidence.iter().map(|one| one.p_value).collect::<Vec<_>>());
    let verdict = |(one, p_value): (Evidence, f64)| {
        let Evidence { shift, interval: Interval { low, high }, sound, .. } = one;
        let threshold = thresholds[usize::from(one.case.is_some())].max(one.bias);
        let least = threshold.ln_1p();
        let change = if p_value <= LEVEL && shift.abs() > least {
            if shift > 0.0 { Change::Slower } else { Change::Faster }
        } else if sound && high <= least && shift >= -least {
            Change::Same
        } else {
            Change::TooFewSamples
        };
        Timing {
            puzzle: one.puzzle,
            solver: one.solver,
            case: one.case,
            old_ns: one.old_ns,
            new_ns: one.new_ns,
            samples: one.samples,
            ratio: shift.exp(),
            low: low.exp(),
            high: high.exp(),
            p_value,
            change,
            detectable: sound.then(|| (POWER * (high - shift)).exp_m1().max(threshold)),
        }
    };
    evidence.into_iter().zip(p_values).map(verdict).collect()
}

impl Comparison {
    pub(super) fn new(
        design: Design,
        [old, new]: [String; 2],
        [threshold, case_threshold]: [f64; 2],
        mut timings: Vec<Timing>,
        mut findings: Vec<Finding>,
    ) -> Self {
        timings.sort_by(|a, b| a.change.cmp(&b.change).then(b.ratio.total_cmp(&a.ratio)));
        findings.sort_by_key(|finding| (!finding.fails, finding.kind));
        let failures = || findings.iter().filter(|finding| finding.fails);
        let slower = timings.iter().any(|timing| timing.change == Change::Slower);
        let status = if design != Design::Stored && failures().any(|found| found.kind.is_fault()) {
            Status::Fault
        } else if slower || failures().next().is_some() {
            Status::Regression
        } else {
            Status::Pass
        };
        let (cases, totals) = timings.into_iter().partition(|timing| timing.case.is_some());
        let (drift, warnings) = (None, Vec::new());
        Self {
            design,
            status,
            old,
            new,
            threshold,
            case_threshold,
            batched_threshold: None,
            drift,
            totals,
            cases,
            findings,
            warnings,
        }
    }

    /// A gate must not pass for want of anything to look at.
    pub(super) fn fail_unless(&mut self, anything_finished: bool) {
        if !anything_finished && self.status == Status::Pass {
            self.status = Status::Fault;
        }
    }
}
