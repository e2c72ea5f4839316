//! The statistics of pairs: both sides of a round ran back to back, in random order, on one core.
//!
//! A case is looked at once after the planned rounds and once after each batch of follow-up
//! rounds. The size of every look is fixed beforehand and each has its own share of the level, so
//! the chance of a false alarm is bounded by the sum, whichever cases are followed and for however
//! long. The rounds that made a case suspect take no part in deciding it.

use std::collections::HashMap;

use super::difference::{gross_factor, is_gross};
use super::settings::Subject;
use super::sides::{Sides, log};
use super::{Change, Difference, LEVEL, Settings};
use crate::record::{Metric, Row};
use crate::stats::{self, Estimate, FEWEST_FOR_INTERVAL};

/// The looks at fresh rounds that a case can get.
pub(super) const MOST_LOOKS: usize = 6;
/// The share of the level that the planned rounds get; the other looks divide the rest evenly.
const PLANNED_SHARE: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub old: &'a Row,
    pub new: &'a Row,
}

impl Pair<'_> {
    /// The logarithm of new over old.
    pub fn shift(&self, metric: Metric) -> Option<f64> {
        Some(log(metric.value(self.new)? as f64) - log(metric.value(self.old)? as f64))
    }
}

fn shifts(pairs: &[Pair], metric: Metric) -> Vec<f64> {
    pairs.iter().filter_map(|pair| pair.shift(metric)).collect()
}

/// The rounds of one case in which both sides have a time.
pub(super) struct Pairs<'a> {
    pub sides: &'a Sides<'a>,
    pub planned: Vec<Pair<'a>>,
    pub fresh: Vec<Pair<'a>>,
}

impl<'a> Pairs<'a> {
    /// None if there is no pair, or if a bad round has voided a side.
    pub fn of(sides: &'a Sides<'a>, metric: Metric) -> Option<Self> {
        Difference::of_case(sides, metric, 0.0).filter(|_| sides.share_a_scope())?;
        let round = |row: &Row| (row.stage, row.round);
        let mut old: HashMap<_, _> = sides.old.iter().map(|&row| (round(row), row)).collect();
        let pair = |&new: &&'a Row| Some(Pair { old: old.remove(&round(new))?, new });
        let timed = sides.new.iter().filter_map(pair).filter(|pair| pair.shift(metric).is_some());
        let (planned, fresh): (Vec<_>, _) = timed.partition(|pair| pair.new.stage == 0);
        (!planned.is_empty()).then_some(Self { sides, planned, fresh })
    }

    /// A follow-up that the budget cut short must not replace a larger sample.
    pub fn is_followed_up(&self) -> bool {
        self.fresh.len() >= self.planned.len()
    }

    /// The pairs that decide the case.
    pub fn deciding(&self) -> &[Pair<'a>] {
        if self.is_followed_up() { &self.fresh } else { &self.planned }
    }

    /// `tests` is the number of tests in the suite, and `placement` what moved code can explain.
    pub fn measure(&self, tests: usize, placement: f64, settings: &Settings) -> Option<Difference> {
        let (metric, threshold) = (settings.metric, settings.threshold_for(Subject::Pairs));
        let pairs = self.deciding();
        let deciding = Sides {
            old: pairs.iter().map(|pair| pair.old).collect(),
            new: pairs.iter().map(|pair| pair.new).collect(),
        };
        let mut case = Difference::of_case(&deciding, metric, threshold)?;
        case.unconfirmed = Difference::of_case(self.sides, metric, threshold)?.unconfirmed;
        case.placement = placement;
        let shifts = shifts(pairs, metric);
        let (shift, interval) = stats::pseudo_median(&shifts)?;
        case.set_shift(shift, (pairs.len() >= FEWEST_FOR_INTERVAL).then_some(interval));

        // Ranks assume nothing about the noise, but a few of them can never be significant. A t
        // test can; it assumes more, so it has to show a change beyond a margin.
        let margin = threshold.max(metric.threshold()).ln_1p();
        let trimmed = Estimate::trimmed_mean(&shifts);
        let means = [Estimate::mean(&shifts), trimmed].into_iter().flatten();
        let p_values = means.filter(|mean| mean.freedom >= 2.0).map(|mean| mean.p_value(margin));
        let share = if self.is_followed_up() {
            (1.0 - PLANNED_SHARE) / MOST_LOOKS as f64
        } else {
            PLANNED_SHARE
        };
        case.p_value = p_values.fold(stats::signed_rank_test(&shifts), f64::min) / share;

        let gross = gross_factor(pairs.len()).max(1.0 + threshold);
        let huge = gross_factor(1).max(1.0 + threshold);
        let beyond = |factor| {
            pairs.iter().filter(|pair| is_gross(pair.old, pair.new, metric, factor)).count()
        };
        if beyond(gross) == pairs.len() || 2 * beyond(huge) > pairs.len() {
            case.change = Change::Slower;
        }

        // Counting on one test alone errs on the safe side. This one outlasts a stall, which the next
        // sample may hold though this one does not.
        let level = LEVEL * share / tests as f64;
        let least = threshold.max(placement).ln_1p();
        let by_test = trimmed.map_or(f64::INFINITY, |mean| {
            mean.detectable(margin, level).max(mean.detectable(least, 1.0))
        });
        let by_size = gross.ln() + 2.0 * (interval.high - interval.low);
        case.detectable = case.interval.map(|_| by_test.min(by_size).exp_m1());
        Some(case)
    }
}

/// One solver's geometric mean. It is estimated from all pairs, but tested on the planned ones
/// alone, which every case has whatever it showed.
pub(super) fn total(
    pairs: &[Pairs],
    cases: &[Difference],
    tests: usize,
    metric: Metric,
) -> Difference {
    let mean = |pairs: &[Pair]| {
        let shifts = shifts(pairs, metric);
        // If nothing changed, a lone shift is all noise.
        let lone = || Estimate { value: shifts[0], variance: shifts[0].powi(2), freedom: 1.0 };
        Estimate::trimmed_mean(&shifts).unwrap_or_else(lone)
    };
    let planned = Estimate::average(&Vec::from_iter(pairs.iter().map(|case| mean(&case.planned))));
    let all = pairs.iter().map(|case| mean(&[&case.planned[..], &case.fresh].concat()));
    let all = Estimate::average(&Vec::from_iter(all));
    let planned_pairs = pairs.iter().map(|case| case.planned.len()).sum();

    let mut total = Difference::of_solver(cases, cases[0].threshold);
    total.samples = planned_pairs + pairs.iter().map(|case| case.fresh.len()).sum::<usize>();
    let repeated = pairs.iter().all(|case| case.planned.len() + case.fresh.len() > 1);
    let enough = repeated && total.samples >= FEWEST_FOR_INTERVAL;
    total.set_shift(all.value, enough.then(|| all.interval()));
    if planned.value * all.value > 0.0 {
        total.p_value = planned.p_value(0.0).max(stats::least_p_value(planned_pairs));
    }
    let level = LEVEL / tests as f64;
    if enough && stats::least_p_value(planned_pairs) <= level {
        let least = total.threshold.max(total.placement).ln_1p();
        total.detectable =
            Some(planned.detectable(0.0, level).max(all.detectable(least, 1.0)).exp_m1());
    }
    total
}
