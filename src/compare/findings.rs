//! What changed other than the metric: outcomes, answers, bounds, work and memory.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::sides::{Sides, values};
use super::{Change, ComparisonKind, Difference, unpaired};
use crate::objective::Objective;
use crate::record::{Expectation, Metric, Name, Outcome, Row, Run, Verdict};
use crate::units;
use Severity::{Fails, Remark, Unsettled};

/// A case within this factor of its limit can cross it by noise alone.
const NEAR_LIMIT: f64 = 2.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub puzzle: Name,
    pub solver: Name,
    pub case: Name,
    pub kind: FindingKind,
    #[serde(flatten, serialize_with = "fails_and_unsettled")]
    pub severity: Severity,
    pub detail: String,
}

/// What a finding means for the gate; worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Fails,
    /// A regression is possible but not shown.
    Unsettled,
    Remark,
}

fn fails_and_unsettled<S: Serializer>(severity: &Severity, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map([("fails", *severity == Fails), ("unsettled", *severity == Unsettled)])
}

impl Finding {
    fn new(row: &Row, (kind, severity, detail): Found) -> Self {
        let Row { puzzle, solver, case, .. } = row.clone();
        Self { puzzle, solver, case, kind, severity, detail }
    }

    pub fn fails(&self) -> bool {
        self.severity == Fails
    }

    pub fn is_unsettled(&self) -> bool {
        self.severity == Unsettled
    }

    /// Whether the new side timed out, but the old side took so long that this shows nothing.
    pub fn is_near_its_limit(&self) -> bool {
        self.kind == FindingKind::Timeout && self.is_unsettled()
    }

    pub fn is_not_compared(&self) -> bool {
        self.kind == FindingKind::NotCompared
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
    #[strum(to_string = "not compared")]
    NotCompared,
}

/// A kind, its severity and the detail.
type Found = (FindingKind, Severity, String);

/// All findings, except growth in `metric`, which is judged elsewhere. `run` holds the new side.
pub(super) fn find(
    all: &[Sides],
    comparison: ComparisonKind,
    run: &Run,
    metric: Metric,
) -> Vec<Finding> {
    let of_case = |sides: &Sides| {
        let found = (fault(sides).or_else(|| missing(sides, comparison, run)))
            .or_else(|| not_compared(sides, metric))
            .or_else(|| stopped(sides))
            .or_else(|| optimum(sides))
            .or_else(|| lost_proof(sides))
            .or_else(|| bounds(sides));
        Some(Finding::new(sides.label(), found?))
    };
    let mut findings = Vec::from_iter(all.iter().filter_map(of_case));
    // Two solvers count work in different units, and one may fairly trade memory for time.
    let one_solver = comparison != ComparisonKind::Solvers;
    if one_solver && metric != Metric::Work {
        findings.extend(growth(all, run, Metric::Work, Fails));
    }
    if metric != Metric::Memory {
        findings.extend(growth(all, run, Metric::Memory, if one_solver { Fails } else { Remark }));
    }
    findings
}

/// Why the new side of one case has no value of `metric`.
pub(super) fn lost_value(sides: &Sides, metric: Metric) -> Option<Finding> {
    let found = fault(sides).or_else(|| not_compared(sides, metric));
    let found = found.or_else(|| stopped(sides)).or_else(|| lost_proof(sides))?;
    Some(Finding::new(sides.label(), found))
}

/// One finding for each solver and case in which a row fails the run.
pub(super) fn faults<'a>(rows: impl Iterator<Item = &'a Row>) -> impl Iterator<Item = Finding> {
    let cases =
        rows.filter(|row| row.fails_run()).unique_by(|it| (&it.puzzle, &it.solver, &it.case));
    cases.filter_map(|row| Some(Finding::new(row, (fault_kind(row)?, Fails, reason(row)))))
}

fn fault_kind(row: &Row) -> Option<FindingKind> {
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
    Some((kind, Fails, detail))
}

fn reason(row: &Row) -> String {
    let ending = row.verdict.map_or(row.outcome.to_string(), |verdict| verdict.to_string());
    if row.note.is_empty() { ending } else { row.note.to_string() }
}

fn answered(row: &Row) -> bool {
    row.outcome == Outcome::Finished && !row.is_wrong()
}

/// Whether the recipe lets the solver end as it did.
fn is_expected(row: &Row) -> bool {
    row.expectation.is_some_and(|expectation| expectation != Expectation::Broken)
}

fn missing(sides: &Sides, comparison: ComparisonKind, run: &Run) -> Option<Found> {
    // A recipe may give a case to only one of two solvers.
    let is_missing = sides.new.is_empty() && comparison != ComparisonKind::Solvers;
    // A run may stop inside a pair.
    let stopped = run.info.as_ref().is_some_and(|info| !info.complete);
    let severity = if comparison == ComparisonKind::Stored || !stopped { Fails } else { Unsettled };
    let detail = "the new side has no execution on this input";
    is_missing.then(|| (FindingKind::Missing, severity, detail.into()))
}

/// A round that gave no right answer: a wrong one first, then in the order of [`Outcome`].
fn failure<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    rows.iter().copied().filter(|row| !answered(row)).min_by_key(|row| row.outcome)
}

/// Why the two sides cannot be compared. The case is then unsettled, unless the recipe expects the
/// failure or only the old side timed out.
fn not_compared(sides: &Sides, metric: Metric) -> Option<Found> {
    let how = |row: &Row| match row.outcome {
        Outcome::Finished => "gave a wrong answer",
        Outcome::Timeout => "timed out",
        Outcome::Skipped => "timed out on a smaller input",
        Outcome::Memory => "ran out of memory",
        Outcome::Crash | Outcome::OutputLimit => "crashed",
    };
    let (is_open, detail) = match (failure(&sides.old), failure(&sides.new)) {
        _ if sides.old.is_empty() || sides.new.is_empty() => (true, "only one side ran".into()),
        _ if !sides.share_a_scope() => (true, "the scopes differ (solve and process)".into()),
        (Some(old), Some(new)) if how(old) == how(new) => {
            (!is_expected(old), format!("both sides {}", how(old)))
        }
        (Some(old), new) => {
            let is_a_gain = old.outcome == Outcome::Timeout && new.is_none();
            (!is_expected(old) && !is_a_gain, format!("the old side {}", how(old)))
        }
        // The timeout that caused the skip is a finding on its own case.
        (None, Some(new)) if new.outcome == Outcome::Skipped => {
            (!is_expected(new), format!("the new side {}", how(new)))
        }
        (None, None) if sides.lacks(metric) => (true, format!("a side has no `{metric}`")),
        (None, None) if metric == Metric::Memory && sides.new_peaks_are_inflated() => {
            (true, "only the new side's peaks include gridbench's own code".into())
        }
        (None, _) => return None,
    };
    Some((FindingKind::NotCompared, if is_open { Unsettled } else { Remark }, detail))
}

/// A limit that stopped the new side in some round, where the old side finished every round.
fn stopped(sides: &Sides) -> Option<Found> {
    let out_of_memory = sides.new.iter().copied().find(|row| row.outcome == Outcome::Memory);
    let stopped = out_of_memory.or(failure(&sides.new))?;
    if stopped.outcome == Outcome::Memory {
        let severity = if is_expected(stopped) { Remark } else { Fails };
        return Some((FindingKind::OutOfMemory, severity, "finished before".into()));
    }
    let alone = |row: &Row| row.wall_ns.filter(|_| row.shared_core.is_none());
    let before = range(&sides.old, alone)?.1 as f64;
    let limit = sides.new.iter().filter_map(|row| row.time_limit_ns).max();
    let took = format!("took up to {} before", units::time(before));
    let (severity, detail) = if is_expected(stopped) {
        (Remark, took)
    } else if limit.is_none_or(|limit| before * NEAR_LIMIT < limit as f64) {
        (Fails, took)
    } else {
        (Unsettled, format!("{took}: too near the limit to tell"))
    };
    (stopped.outcome == Outcome::Timeout).then_some((FindingKind::Timeout, severity, detail))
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
    (was != is).then(|| (FindingKind::ChangedOptimum, Fails, format!("{was} before, {is} now")))
}

/// A finding if the old side always proved its answer, but the new side ran out of budget.
fn lost_proof(sides: &Sides) -> Option<Found> {
    if sides.old.iter().any(|row| row.is_bounded()) || !sides.new.iter().any(|row| row.is_bounded())
    {
        return None;
    }
    let before = *values(&sides.old, Metric::Wall).last()?;
    let budget = range(&sides.new, |row| row.wall_ns)?.1 as f64;
    let (then, now) = (units::time(before), units::time(budget));
    let detail = format!("settled in {then} before, still open after {now} now");
    let severity = if before * NEAR_LIMIT < budget { Fails } else { Unsettled };
    Some((FindingKind::WorseBound, severity, detail))
}

/// A finding if a bound got worse. Bounds vary with the machine's speed, so it fails only if every
/// round is worse, by more than the rounds differ and by more than a margin.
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
        (loss > 0).then_some((FindingKind::WorseBound, if fails { Fails } else { Remark }, detail))
    };
    let both =
        [worse("lower bound", |row| row.lower_bound, -1), worse("best", |row| row.objective, 1)];
    both.into_iter().flatten().rev().min_by_key(|(_, severity, _)| *severity)
}

/// The cases in which `metric` grew, by its own default threshold.
fn growth(all: &[Sides], run: &Run, metric: Metric, severity: Severity) -> Vec<Finding> {
    let kind = if metric == Metric::Work { FindingKind::MoreWork } else { FindingKind::MoreMemory };
    let finding = |Difference { puzzle, solver, case, old, new, .. }| {
        let detail = format!("{} before, {} now", metric.show(old), metric.show(new));
        Some(Finding { puzzle, solver, case: case?, kind, severity, detail })
    };
    let differences = unpaired::judge_amounts(all, run, metric, metric.threshold()).into_iter();
    differences.filter(|one| one.change == Change::Slower).filter_map(finding).collect()
}
