//! How many times as fast one solver is as another, with timeouts counted.

use foldhash::HashMap;
use itertools::Itertools;

use super::results::{self, CaseResult};
use crate::record::{Row, State, group};
use crate::{stats, units};

/// A ratio that lies between two bounds. They differ where a solver did not finish: a timeout at
/// 1 s against a time of 50 ms gives a speed-up from 20 to infinity.
#[derive(Clone, Copy)]
pub struct Speedup {
    pub least: f64,
    pub most: f64,
}

impl Speedup {
    pub fn exact(self) -> Option<f64> {
        (self.least == self.most).then_some(self.least)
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

/// The median speed-up over some cases, and its range.
pub struct Speedups {
    pub median: Speedup,
    pub lowest: Speedup,
    pub highest: Speedup,
    /// Whether it rests on one case, on which the rounds of the two solvers overlap.
    pub is_too_close: bool,
}

impl Speedups {
    /// The speed-up of `own` over `base`, on all the cases that they share.
    pub fn on_all(base: &[&CaseResult], own: &[&CaseResult]) -> Option<Self> {
        Self::of(&shared_cases(base, own))
    }

    /// The same on the largest inputs of each family. Cases on which both solvers take less than
    /// `least` are left out, unless there are no others.
    pub fn on_largest_inputs(
        base: &[&CaseResult],
        own: &[&CaseResult],
        least: f64,
    ) -> Option<Self> {
        let families = group(shared_cases(base, own), |case| results::kind_of_input(case.row));
        let (measurable, quick): (Vec<_>, Vec<_>) =
            families.into_iter().flat_map(largest).partition(|case| case.higher_cost >= least);
        Self::of(&measurable).or(Self::of(&quick))
    }

    fn of(cases: &[SharedCase]) -> Option<Self> {
        // Applying the statistic to the lower and to the upper bounds gives its own two bounds.
        let bounded = |statistic: fn(Vec<f64>) -> Option<f64>| {
            let least = statistic(cases.iter().map(|case| case.speedup.least).collect())?;
            let most = statistic(cases.iter().map(|case| case.speedup.most).collect())?;
            Some(Speedup { least, most })
        };
        let median = |ratios: Vec<f64>| {
            stats::median(&ratios.into_iter().map(f64::ln).collect_vec()).map(f64::exp)
        };
        Some(Self {
            median: bounded(median)?,
            lowest: bounded(|ratios| ratios.into_iter().reduce(f64::min))?,
            highest: bounded(|ratios| ratios.into_iter().reduce(f64::max))?,
            is_too_close: matches!(cases, [only] if only.rounds_overlap),
        })
    }
}

/// A case that two solvers were started on, and that at least one of them finished.
struct SharedCase<'a> {
    row: &'a Row,
    speedup: Speedup,
    higher_cost: f64,
    rounds_overlap: bool,
}

fn shared_cases<'a>(base: &[&CaseResult<'a>], own: &[&CaseResult<'a>]) -> Vec<SharedCase<'a>> {
    let base = HashMap::from_iter(base.iter().map(|result| (&result.row().case, result)));
    // A failure took at least the time limit, if it is a timeout.
    let least = |result: &CaseResult| {
        let started = result.summary.state != State::Skipped;
        started.then(|| result.value().or(result.passed_limit).unwrap_or(0.0))
    };
    let shared = |own: &&CaseResult<'a>| {
        let base =
            base.get(&own.row().case).filter(|base| base.value().or(own.value()).is_some())?;
        let speedup = Speedup { least: least(base)? / own.cost(), most: base.cost() / least(own)? };
        let overlap = base.spread().zip(own.spread()).map(|(a, b)| a.0 <= b.1 && b.0 <= a.1);
        let (higher_cost, rounds_overlap) = (base.cost().max(own.cost()), overlap == Some(true));
        Some(SharedCase { row: own.row(), speedup, higher_cost, rounds_overlap })
    };
    own.iter().filter_map(shared).collect()
}

/// The cases of a family at the largest size that both solvers finish. A timeout at a larger size
/// takes their place if it proves a wider gap.
fn largest(family: Vec<SharedCase>) -> Vec<SharedCase> {
    let sizes = group(family, |case| case.row.size).into_iter().sorted_by_key(|it| it[0].row.size);
    let chosen = sizes.reduce(|smaller, larger| {
        let [old, new] = [&smaller, &larger].map(|it| Speedups::of(it).map(|it| it.median));
        let says_more = old.zip(new).is_some_and(|(old, new)| {
            new.exact().is_some() || new.least > old.least || new.most < old.most
        });
        if says_more { larger } else { smaller }
    });
    chosen.unwrap_or_default()
}
