//! What the gate should measure next, given its verdicts so far and the time that is left.

use std::time::Duration;

use crate::compare::{Change, Comparison, Difference, Reason};

/// What an execution costs beside the program's own time: its start and the check of its answer.
const OVERHEAD_NS: f64 = 5e6;
/// A step gives a case at least this many pairs.
const LEAST_PAIRS: usize = 4;
/// A step takes this fraction of the time left, so that later steps can use its results.
const STEP_SHARE: f64 = 0.25;
/// A solver's mean is sampled until it is clearly slower, or under this fraction of the threshold.
const MEAN_PRECISION: f64 = 1.0 / 3.0;

/// The cases to sample next, most urgent first, each with its number of further pairs.
pub fn next_step(
    verdicts: &Comparison,
    time_left: Duration,
    jobs: usize,
) -> Vec<(&Difference, u32)> {
    let mut open = Vec::from_iter(verdicts.cases.iter().filter(|case| is_open(case)));
    // Cases that look slower come first, and then those that are cheapest to decide.
    let cost = |case: &Difference| pair_ns(case) * pairs_to_decide(case);
    let looks_slower = |case: &Difference| case.ratio > 1.0 + case.limit();
    open.sort_by(|a, b| looks_slower(b).cmp(&looks_slower(a)).then(cost(a).total_cmp(&cost(b))));
    let mut wanted = Vec::from_iter(open.into_iter().map(|case| (case, pairs_to_decide(case))));
    if wanted.is_empty() {
        let is_in_open_total = |case: &&Difference| {
            let is_own = |total: &&Difference| {
                (&total.puzzle, &total.solver) == (&case.puzzle, &case.solver)
            };
            verdicts.totals.iter().find(is_own).is_some_and(is_open_total)
        };
        let cases = verdicts.cases.iter().filter(is_in_open_total);
        wanted.extend(cases.map(|case| (case, case.samples as f64 / 2.0)));
        wanted.sort_by_key(|(case, _)| case.samples);
    }

    let step_ns = time_left.as_nanos() as f64 * STEP_SHARE;
    let mut room = step_ns * jobs as f64;
    let mut step = Vec::new();
    for (case, pairs) in wanted {
        if room <= 0.0 {
            break;
        }
        // The estimate of what is needed is rough, so a step at most doubles a case's pairs.
        let pairs = pairs.min(case.samples as f64).min(step_ns / pair_ns(case));
        let pairs = (pairs.ceil() as usize).max(LEAST_PAIRS);
        room -= pairs as f64 * pair_ns(case);
        step.push((case, pairs as u32));
    }
    step
}

/// Whether the case is unsettled, and more pairs could settle it.
fn is_open(case: &Difference) -> bool {
    let (interval, allowed) = (case.shift.interval(), 1.0 + case.allowance);
    let is_within_allowance = case.reason == Some(Reason::Layout)
        && interval.high.max(1.0 / interval.low) <= allowed
        && !case.sampling.has_layouts;
    case.change == Change::Unsettled && !is_within_allowance
}

fn is_open_total(total: &Difference) -> bool {
    // More precision helps only if there is no allowance, or if more layouts will remove it.
    let can_be_precise = total.allowance == 0.0 || total.sampling.has_layouts;
    let is_shown = total.shift.interval().low > 1.0 && total.allowance == 0.0;
    let is_small = total.rules_out(total.threshold * MEAN_PRECISION);
    is_open(total) || (can_be_precise && !is_shown && !is_small)
}

fn pair_ns(case: &Difference) -> f64 {
    case.sampling.pair_ns + 2.0 * OVERHEAD_NS
}

/// How many more pairs would narrow the interval until it excludes the case's limit.
fn pairs_to_decide(case: &Difference) -> f64 {
    let reach = (case.shift.interval().high / case.ratio).ln();
    let distance = (case.ratio.ln().abs() - case.limit().ln_1p()).abs();
    // The ratio will move as pairs arrive, so never plan to narrow the interval over threefold.
    let narrowing = reach / distance.max(reach / 3.0).max(f64::MIN_POSITIVE);
    (case.samples as f64 * (narrowing.powi(2) - 1.0)).max(LEAST_PAIRS as f64)
}
