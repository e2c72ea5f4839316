//! How many times as fast one solver is as another, with timeouts counted.

use super::results::{self, CaseResult, PuzzleResults, least_measurable};
use crate::record::{State, group};
use crate::{stats, units};

/// A ratio that lies between two bounds. They differ where a solver did not finish: a timeout at
/// 1 s against a time of 50 ms gives a speed-up from 20 to infinity.
#[derive(Clone, Copy)]
pub struct Speedup {
    pub least: f64,
    pub most: f64,
}

impl Speedup {
    fn exactly(ratio: f64) -> Self {
        Self { least: ratio, most: ratio }
    }

    pub fn exact(self) -> Option<f64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn inverse(self) -> Self {
        Self { least: 1.0 / self.most, most: 1.0 / self.least }
    }
}

impl std::fmt::Display for Speedup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // More than two digits of a large ratio are noise.
        let show = |ratio: f64| match ratio {
            100.0.. => units::ratio(format!("{ratio:.1e}").parse().unwrap_or(ratio)),
            _ => units::ratio(ratio),
        };
        match self.exact() {
            Some(ratio) => write!(f, "{}", show(ratio)),
            None if self.least > 0.0 => write!(f, ">{}", show(self.least)),
            None if self.most.is_finite() => write!(f, "<{}", show(self.most)),
            None => write!(f, "unknown"),
        }
    }
}

/// The results of two solvers on one case, which at least one of them finished.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    base: &'a CaseResult<'a>,
    own: &'a CaseResult<'a>,
    speedup: Speedup,
}

/// The cases that both `base` and `own` were started on. `base` is in the order of the cases.
pub fn pairs<'a>(base: &[&'a CaseResult<'a>], own: &[&'a CaseResult<'a>]) -> Vec<Pair<'a>> {
    let bounds = |result: &CaseResult| match result.value() {
        Some(value) => Some((value, value)),
        None if result.summary.state == State::Skipped => None,
        None => Some((result.passed_limit.unwrap_or(0.0), f64::INFINITY)),
    };
    let pair = |&own: &&'a CaseResult<'a>| {
        let base = base[base.binary_search_by_key(&own.case, |result| result.case).ok()?];
        let ((base_least, base_most), (own_least, own_most)) = (bounds(base)?, bounds(own)?);
        let speedup = Speedup { least: base_least / own_most, most: base_most / own_least };
        base.value().or(own.value()).map(|_| Pair { base, own, speedup })
    };
    own.iter().filter_map(pair).collect()
}

/// The median speed-up of some pairs, and its range.
pub struct Speedups {
    pub median: Speedup,
    pub lowest: Speedup,
    pub highest: Speedup,
}

impl Speedups {
    pub fn of(pairs: &[Pair]) -> Option<Self> {
        // A median, a minimum or a maximum lies between that of the lower and of the upper bounds.
        let bounded = |statistic: fn(&[f64]) -> Option<f64>| {
            let least = statistic(&Vec::from_iter(pairs.iter().map(|pair| pair.speedup.least)))?;
            let most = statistic(&Vec::from_iter(pairs.iter().map(|pair| pair.speedup.most)))?;
            Some(Speedup { least, most })
        };
        Some(Self {
            median: bounded(|ratios| {
                let logs = Vec::from_iter(ratios.iter().map(|ratio| ratio.ln()));
                stats::median(&logs).map(f64::exp)
            })?,
            lowest: bounded(|ratios| ratios.iter().copied().reduce(f64::min))?,
            highest: bounded(|ratios| ratios.iter().copied().reduce(f64::max))?,
        })
    }

    pub fn inverse(self) -> Self {
        let (lowest, highest) = (self.highest.inverse(), self.lowest.inverse());
        Self { median: self.median.inverse(), lowest, highest }
    }
}

/// One solver against another, over a whole puzzle.
pub struct HeadToHead {
    pub speedups: Speedups,
    /// Whether it comes from a single case. The range is then over that case's rounds.
    pub is_one_case: bool,
    pub is_unconfirmed: bool,
}

impl HeadToHead {
    /// Goes by the largest inputs of each family. Cases on which both solvers are too quick to be
    /// timed well are left out, unless there are no others.
    pub fn of(puzzle: &PuzzleResults, base: &[&CaseResult], own: &[&CaseResult]) -> Option<Self> {
        let kinds = group(pairs(base, own), |pair| results::kind_of_input(pair.own.row()));
        let mut pairs = Vec::from_iter(kinds.into_iter().flat_map(largest));
        let is_measurable = |pair: &Pair| {
            let least = least_measurable(puzzle.metric, pair.own.row().scope);
            [pair.base, pair.own].iter().any(|it| it.value().is_none_or(|value| value >= least))
        };
        if pairs.iter().any(is_measurable) {
            pairs.retain(is_measurable);
        }
        let mut speedups = Speedups::of(&pairs)?;
        if let [Pair { base, own, .. }] = pairs[..]
            && let (Some(base), Some(own)) = (spread(base), spread(own))
        {
            speedups.lowest = Speedup::exactly(base.0 / own.1);
            speedups.highest = Speedup::exactly(base.1 / own.0);
        }
        let is_unconfirmed = pairs.iter().any(|it| results::any_unconfirmed(&[it.base, it.own]));
        Some(Self { speedups, is_one_case: pairs.len() == 1, is_unconfirmed })
    }
}

/// The pairs of a family at the largest size that both solvers finish. A timeout at a larger size
/// takes their place if it proves a wider gap.
fn largest(family: Vec<Pair>) -> Vec<Pair> {
    let mut sizes = group(family, |pair| pair.own.row().size);
    sizes.sort_by_key(|pairs| pairs[0].own.row().size);
    let chosen = sizes.into_iter().reduce(|smaller, larger| {
        let says_more =
            Speedups::of(&smaller).zip(Speedups::of(&larger)).is_some_and(|(old, new)| {
                let (old, new) = (old.median, new.median);
                new.exact().is_some() || new.least > old.least || new.most < old.most
            });
        if says_more { larger } else { smaller }
    });
    chosen.unwrap_or_default()
}

/// The interval of a median, or the range of the rounds where they are too few for one.
pub fn spread(result: &CaseResult) -> Option<(f64, f64)> {
    let values = &result.summary.values;
    let (low, high) = result.summary.interval().or(Some((*values.first()?, *values.last()?)))?;
    Some((low.max(1.0), high.max(1.0)))
}
