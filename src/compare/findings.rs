//! What changed other than the metric: outcomes, answers, bounds, work and memory.

use rayon::prelude::*;
use serde::Serialize;

use super::sides::{Sides, values};
use super::{Change, ComparisonKind, exact};
use crate::objective::Objective;
use crate::record::{Expectation, Metric, Name, Outcome, Row, Run, Verdict, group};
use crate::units;

/// A case within this factor of its limit can cross it by noise alone.
pub(super) const NEAR_LIMIT: f64 = 1.5;
/// The same, when other rounds of the new side did finish.
const NEAR_LIMIT_ONCE: f64 = 3.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub puzzle: Name,
    pub solver: Name,
    pub case: Name,
    pub kind: FindingKind,
    pub fails: bool,
    /// Bad news without enough evidence. A finding that is neither is a remark.
    pub unsettled: bool,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    Remark,
    Unsettled,
    Fails,
}

impl Weight {
    fn fails_if(fails: bool) -> Self {
        if fails { Self::Fails } else { Self::Remark }
    }

    pub(super) fn fails_if_shown(shown: bool) -> Self {
        if shown { Self::Fails } else { Self::Unsettled }
    }
}

impl Finding {
    pub(super) fn new(row: &Row, kind: FindingKind, weight: Weight, detail: String) -> Self {
        let Row { puzzle, solver, case, .. } = row.clone();
        let (fails, unsettled) = (weight == Weight::Fails, weight == Weight::Unsettled);
        Self { puzzle, solver, case, kind, fails, unsettled, detail }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "lowercase")]
pub enum FindingKind {
    #[strum(to_string = "wrong answer")]
    WrongAnswer,
    Crash,
    #[strum(to_string = "broken expectation")]
    BrokenExpectation,
    #[strum(to_string = "changed optimum")]
    ChangedOptimum,
    #[strum(to_string = "new timeout")]
    Timeout,
    #[strum(to_string = "out of memory")]
    OutOfMemory,
    #[strum(to_string = "missing case")]
    Missing,
    #[strum(to_string = "worse bound")]
    WorseBound,
    #[strum(to_string = "more work")]
    MoreWork,
    #[strum(to_string = "more memory")]
    MoreMemory,
    #[strum(to_string = "more instructions")]
    MoreInstructions,
    #[strum(to_string = "more waiting")]
    MoreWaiting,
    #[strum(to_string = "maybe moved code")]
    MaybePlacement,
    Skipped,
    Mended,
}

/// A kind, its weight and the detail.
type Found = (FindingKind, Weight, String);

/// `run` holds the new side. `metric` is judged elsewhere, and gives no finding.
pub(super) fn find(
    all: &[Sides],
    comparison: ComparisonKind,
    run: &Run,
    metric: Metric,
) -> Vec<Finding> {
    // Each solver counts work in a unit of its own, and another may well buy time with memory.
    let one_solver = comparison != ComparisonKind::Solvers;
    let find_in = |sides: &Sides| {
        let mut found = Vec::from_iter(fault(sides).or_else(|| outcome(sides, comparison, run)));
        if found.is_empty() {
            found.extend(optimum(sides).or_else(|| lost_proof(sides)).or_else(|| bounds(sides)));
            if one_solver && metric != Metric::Work {
                found.extend(growth(sides, Metric::Work, FindingKind::MoreWork, true));
            }
            if metric != Metric::Memory {
                found.extend(growth(sides, Metric::Memory, FindingKind::MoreMemory, one_solver));
            }
        }
        let finding = |(kind, weight, detail)| Finding::new(sides.label(), kind, weight, detail);
        Vec::from_iter(found.into_iter().map(finding))
    };
    all.par_iter().flat_map_iter(find_in).collect()
}

/// One finding for each solver and case in which a row fails the run.
pub(super) fn faults<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<Finding> {
    let cases =
        group(rows.filter(|row| row.fails_run()), |row| (&row.puzzle, &row.solver, &row.case));
    let finding = |rows: &Vec<&Row>| {
        Some(Finding::new(rows[0], fault_kind(rows[0])?, Weight::Fails, reason(rows[0])))
    };
    cases.iter().filter_map(finding).collect()
}

pub(super) fn fault_kind(row: &Row) -> Option<FindingKind> {
    row.is_fault().then(|| match row.outcome {
        _ if row.is_wrong() => FindingKind::WrongAnswer,
        Outcome::Crash | Outcome::OutputLimit => FindingKind::Crash,
        _ => FindingKind::BrokenExpectation,
    })
}

fn fault(sides: &Sides) -> Option<Found> {
    let faults = sides.new.iter().filter_map(|row| Some((fault_kind(row)?, *row)));
    let (kind, row) = faults.min_by_key(|(kind, row)| (*kind, row.round))?;
    let known = sides.old.iter().any(|row| fault_kind(row) == Some(kind));
    let detail = if known { format!("on both sides: {}", reason(row)) } else { reason(row) };
    Some((kind, Weight::Fails, detail))
}

fn reason(row: &Row) -> String {
    if row.note.is_empty() { ending(row) } else { row.note.to_string() }
}

fn ending(row: &Row) -> String {
    row.verdict.map_or_else(|| row.outcome.to_string(), |verdict| verdict.to_string())
}

fn answered(row: &Row) -> bool {
    row.outcome == Outcome::Finished && !row.is_wrong()
}

/// Whether the recipe lets the solver end as it did.
pub(super) fn is_expected(row: &Row) -> bool {
    row.expectation.is_some_and(|expectation| expectation != Expectation::Broken)
}

fn outcome(sides: &Sides, comparison: ComparisonKind, run: &Run) -> Option<Found> {
    let Sides { old, new } = sides;
    if new.is_empty() {
        // A recipe may give a case to only one of two solvers, and a run may stop inside a pair.
        let stopped = run.info.as_ref().is_some_and(|info| !info.complete);
        let weight = Weight::fails_if_shown(comparison == ComparisonKind::Stored || !stopped);
        let detail = "the new side has no execution on this input".into();
        return (comparison != ComparisonKind::Solvers).then_some((
            FindingKind::Missing,
            weight,
            detail,
        ));
    }
    let old_failure =
        old.iter().filter(|row| !answered(row)).min_by_key(|row| (row.stage, row.outcome));
    if let Some(failed) = old_failure
        && new.iter().all(|row| answered(row))
    {
        return Some((FindingKind::Mended, Weight::Remark, format!("was: {}", ending(failed))));
    }
    // One that comes only in a later round is no excuse, but it casts doubt on the machine.
    if old_failure.is_some_and(|failed| failed.stage == 0) {
        return None;
    }
    let before = range(old, |row| row.wall_ns)?.1 as f64;
    let stopped = new.iter().filter(|row| !answered(row)).min_by_key(|row| row.outcome)?;
    let took = format!("took up to {} before", units::time(before));
    match stopped.outcome {
        Outcome::Timeout if is_expected(stopped) => {
            Some((FindingKind::Timeout, Weight::Remark, took))
        }
        Outcome::Timeout => {
            let limit = time_limit(run, new);
            let shown = match range(new, |row| row.wall_ns) {
                _ if old_failure.is_some() => false,
                // The rounds that finished are all far slower, or the limit was far away.
                Some((fastest, _)) => {
                    before * NEAR_LIMIT < fastest as f64 || before * NEAR_LIMIT_ONCE < limit
                }
                None => before * NEAR_LIMIT < limit,
            };
            let detail = if shown { took } else { format!("{took}: too near the limit to tell") };
            Some((FindingKind::Timeout, Weight::fails_if_shown(shown), detail))
        }
        Outcome::Memory => {
            let weight = Weight::fails_if(!is_expected(stopped));
            Some((FindingKind::OutOfMemory, weight, "finished before".into()))
        }
        // The timeout that caused the skip is judged on its own case.
        Outcome::Skipped => Some((FindingKind::Skipped, Weight::Remark, took)),
        _ => None,
    }
}

/// Whether the new side timed out, but so near the old side's time that this shows nothing.
pub(super) fn is_near_its_limit(sides: &Sides, run: &Run) -> bool {
    let found = outcome(sides, ComparisonKind::Builds, run);
    matches!(found, Some((FindingKind::Timeout, Weight::Unsettled, _)))
}

/// The highest limit at which one of `rows` timed out, in nanoseconds.
pub(super) fn time_limit(run: &Run, rows: &[&Row]) -> f64 {
    let timeouts = rows.iter().filter(|row| row.outcome == Outcome::Timeout);
    timeouts.map(|row| limit_of(run, row)).fold(0.0, f64::max)
}

/// Infinite if nothing records it. A case may have a limit of its own, which only the note gives.
fn limit_of(run: &Run, row: &Row) -> f64 {
    let noted = row
        .note
        .split_once("time limit of ")
        .and_then(|(_, rest)| units::parse_time(&rest.split(' ').take(2).collect::<String>()).ok());
    let recorded =
        run.info.as_ref().map(|info| info.setup_of(row).map_or(info.limits, |own| own.limits));
    noted
        .map(|limit| limit.as_nanos() as u64)
        .or(recorded.map(|limits| limits.time_ns))
        .map_or(f64::INFINITY, |ns| ns as f64)
}

/// The least and the greatest `value` among the valid answers.
fn range<T: Ord + Copy>(rows: &[&Row], value: impl Fn(&Row) -> Option<T>) -> Option<(T, T)> {
    let values = || rows.iter().filter(|row| answered(row)).filter_map(|row| value(row));
    Some((values().min()?, values().max()?))
}

fn optimum(sides: &Sides) -> Option<Found> {
    let proven = |row: &Row| {
        let proven = row.verdict == Some(Verdict::Confirmed) || row.lower_bound == row.objective;
        row.objective.filter(|_| proven)
    };
    // An unproven answer counts only where every round of its side gave the same.
    let steady = |rows: &[&Row]| {
        let claimed = range(rows, |row| row.objective.filter(|_| !row.is_bounded()));
        claimed.filter(|(least, most)| least == most)
    };
    let [old, new] = [&sides.old, &sides.new].map(|rows| range(rows, proven).or(steady(rows)));
    let (old, new) = (old?, new?);
    let (was, is) = if old.0 == new.0 { (old.1, new.1) } else { (old.0, new.0) };
    (was != is)
        .then(|| (FindingKind::ChangedOptimum, Weight::Fails, format!("{was} before, {is} now")))
}

/// An anytime solver's form of a new timeout.
fn lost_proof(sides: &Sides) -> Option<Found> {
    let before = values(&sides.old, Metric::Wall);
    if !sides.new.iter().all(|row| row.is_bounded()) {
        return None;
    }
    let before = before.into_iter().reduce(f64::max)?;
    let budget = range(&sides.new, |row| row.wall_ns)?.0 as f64;
    let (then, now) = (units::time(before), units::time(budget));
    let detail = format!("settled in {then} before, still open after {now} now");
    Some((FindingKind::WorseBound, Weight::fails_if_shown(before * NEAR_LIMIT < budget), detail))
}

/// How far a search gets in its budget varies with the machine, so a bound has to be worse in every
/// round, by more than the rounds differ and by more than a margin.
fn bounds(sides: &Sides) -> Option<Found> {
    let margin = if sides.old.len().min(sides.new.len()) >= 3 { 0.05 } else { 0.2 };
    let worse = |name: &str, bound: fn(&Row) -> Option<Objective>, sign: i128| {
        let badness = |row: &Row| match bound(row)? {
            Objective::Value(value) => Some(sign * i128::from(value)),
            Objective::Impossible => None,
        };
        let (old, new) = (range(&sides.old, badness)?, range(&sides.new, badness)?);
        let loss = new.0 - old.1;
        let noise = (old.1 - old.0).max(new.1 - new.0).max(1);
        let fails = loss > noise && loss as f64 > margin * old.1.abs() as f64;
        let detail = format!("{name} {} before, {} now", old.1.abs(), new.0.abs());
        (loss > 0).then_some((FindingKind::WorseBound, Weight::fails_if(fails), detail))
    };
    let both =
        [worse("lower bound", |row| row.lower_bound, -1), worse("best", |row| row.objective, 1)];
    both.into_iter().flatten().max_by_key(|(_, weight, _)| *weight)
}

fn growth(sides: &Sides, metric: Metric, kind: FindingKind, fails: bool) -> Option<Found> {
    exact::verdict(sides, metric, metric.threshold()).filter(|&change| change == Change::Slower)?;
    let (old, new) = (*values(&sides.old, metric).last()?, *values(&sides.new, metric).first()?);
    let detail = format!("{} before, {} now", metric.show(old), metric.show(new));
    Some((kind, Weight::fails_if(fails), detail))
}
