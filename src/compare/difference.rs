//! How one solver's cost changed on one case, or on all its cases, and the verdict on that.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::decide::{detectable, limit};
use super::sides::{Sides, log, values};
use super::{Causes, Change, Decision, Reason, Rules, Shift, decide};
use crate::record::{Metric, Name, group};
use crate::stats::{self, Estimate, Interval};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    pub puzzle: Name,
    /// The new side's name.
    pub solver: Name,
    /// None for a solver's geometric mean.
    pub case: Option<Name>,
    /// The medians of the planned rounds in the metric's unit, or their geometric mean.
    #[serde(rename = "old_ns")]
    pub old: f64,
    #[serde(rename = "new_ns")]
    pub new: f64,
    /// The number of pairs or, without pairs, the number of values on the side that has fewer.
    pub samples: usize,
    /// New over old.
    pub ratio: f64,
    /// The 95% interval of the ratio. None for a count or a peak.
    #[serde(flatten, serialize_with = "low_and_high")]
    pub interval: Option<Interval>,
    /// Two-sided, and corrected for the number of tests in the comparison.
    pub p_value: f64,
    #[serde(rename = "verdict")]
    pub change: Change,
    pub reason: Option<Reason>,
    /// A slowdown, as a fraction, that samples like these would detect four times in five.
    pub detectable: f64,
    /// The least change that counts, as a fraction.
    pub threshold: f64,
    /// See [`Causes::allowance`].
    #[serde(rename = "placement")]
    pub allowance: f64,
    /// Whether nothing confirmed one of the answers behind it.
    pub unconfirmed: bool,
    #[serde(skip)]
    pub shift: Shift,
    #[serde(skip)]
    pub sampling: Sampling,
}

fn low_and_high<S: Serializer>(interval: &Option<Interval>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([("low", interval.map(|it| it.low)), ("high", interval.map(|it| it.high))])
}

/// What the gate needs to know before it takes more pairs of a case.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sampling {
    /// How long the two executions of a pair ran.
    pub pair_ns: f64,
    /// Whether further pairs take turns in several code layouts.
    pub has_layouts: bool,
    /// Whether pairs on a shared core have disagreed with ordinary ones.
    pub sharing_misleads: bool,
}

/// One case as an estimator has measured it, before the verdict.
pub(super) struct EstimatedCase<'a> {
    pub sides: &'a Sides<'a>,
    pub shift: Shift,
    pub causes: Causes,
    pub threshold: f64,
    pub samples: usize,
    pub sampling: Sampling,
}

/// The verdict on each case, and on the geometric mean of each solver that has several. A solver's
/// cases must be adjacent: `mean` gets their range in `cases`, and returns their mean shift.
pub(super) fn judge(
    cases: &[EstimatedCase],
    metric: Metric,
    solver_threshold: f64,
    mean: impl Fn(Range<usize>) -> Shift,
) -> Vec<Difference> {
    let solvers = group(0..cases.len(), |&at| cases[at].sides.solver()).into_iter();
    let solvers =
        Vec::from_iter(solvers.filter(|own| own.len() > 1).map(|it| it[0]..it[0] + it.len()));
    let tests = cases.len() + solvers.len();

    let mut all = Vec::from_iter(cases.iter().map(|case| Difference::of(case, metric, tests)));
    for own in solvers {
        let (first, judged) = (&cases[own.start], &all[own.clone()]);
        let mean_of = |value: fn(&Difference) -> f64| {
            stats::mean(judged.iter().map(|case| log(value(case)))).map_or(0.0, f64::exp)
        };
        let allowance = mean_of(|case| 1.0 + case.allowance) - 1.0;
        let total = EstimatedCase {
            shift: mean(own),
            causes: Causes { allowance, ..first.causes },
            threshold: solver_threshold,
            samples: judged.iter().map(|case| case.samples).sum(),
            ..*first
        };
        all.push(Difference {
            case: None,
            old: mean_of(|case| case.old),
            new: mean_of(|case| case.new),
            unconfirmed: judged.iter().any(|case| case.unconfirmed),
            ..Difference::of(&total, metric, tests)
        });
    }
    all
}

/// The mean of the shifts of `cases`, whose errors are independent.
pub(super) fn average(cases: &[EstimatedCase]) -> Estimate {
    Estimate::average(&Vec::from_iter(cases.iter().map(|case| case.shift.log)))
}

impl Difference {
    fn of(measured: &EstimatedCase, metric: Metric, tests: usize) -> Self {
        let EstimatedCase { sides, ref shift, ref causes, threshold, samples, sampling } =
            *measured;
        let (row, rules) = (sides.label(), Rules { threshold, tests });
        let Decision { ratio, change, reason } = decide(shift, causes, &rules);
        let [old, new] = [&sides.old, &sides.new]
            .map(|rows| stats::median(&values(rows, metric)).unwrap_or_default());
        Self {
            puzzle: row.puzzle.clone(),
            solver: row.solver.clone(),
            case: Some(row.case.clone()),
            old,
            new,
            samples,
            ratio,
            interval: metric.is_time().then(|| shift.interval()),
            p_value: (shift.p_value() * tests as f64).min(1.0),
            change,
            reason,
            detectable: detectable(shift, causes, &rules),
            threshold,
            allowance: causes.allowance,
            unconfirmed: sides.rows().any(|row| row.is_unconfirmed()),
            shift: *shift,
            sampling,
        }
    }

    /// The slowdown, as a fraction, that "no change" rules out.
    pub fn limit(&self) -> f64 {
        limit(self.threshold, self.allowance)
    }

    /// Whether the interval rules out a slowdown of more than `fraction`.
    pub fn rules_out(&self, fraction: f64) -> bool {
        self.shift.interval().high <= 1.0 + fraction
    }

    /// Whether a slowdown is shown or ruled out. A speed-up may remain undecided.
    pub fn is_settled(&self) -> bool {
        self.change != Change::Unsettled || (self.ratio < 1.0 && self.rules_out(self.limit()))
    }

    /// Whether it is unsettled, yet the slowdown exceeds the threshold and two standard errors.
    pub fn looks_slower(&self) -> bool {
        let standard_errors = self.shift.log.value / self.shift.log.variance.sqrt();
        !self.is_settled() && self.ratio > 1.0 + self.threshold && standard_errors > 2.0
    }
}
