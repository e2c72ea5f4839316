//! Telling a slower program from moved code.
//!
//! Two builds of the same solver differ in time by where their code lies, in every round alike, so
//! no number of pairs removes it. Moved code executes the same instructions, does the same work
//! and waits no longer. A small slowdown therefore fails only if one of those grew as well, or if
//! it stays when both builds are linked in many layouts.

use std::collections::BTreeMap;

use super::findings::{FindingKind, Weight};
use super::pairs::{Pair, Pairs};
use super::{Change, Difference, Finding, LEVEL, Settings, exact};
use crate::record::{Build, BuildInfo, Metric, Row, RunInfo};
use crate::stats::{self, Estimate};
use crate::units;

/// The most that placement is taken to move a case. docs/methodology.md has the measurements.
const RANGE: f64 = 0.12;
/// A batch repeats one short solve until the branch predictor knows it by heart, and how well that
/// goes depends far more on where the code lies.
const BATCHED_RANGE: f64 = 0.2;
const SHORT_NS: u64 = 1_000_000;

/// The slowdown that moved code can explain in this case, as a fraction. `tests` is the number of
/// tests in the suite.
pub(super) fn range(
    pairs: &Pairs,
    info: Option<&RunInfo>,
    tests: usize,
    settings: &Settings,
) -> f64 {
    let old = pairs.planned[0].old;
    let slower_in_any_layout = over_layouts(pairs, info, settings.metric).is_some_and(|shift| {
        shift.value > settings.threshold.ln_1p() && shift.p_value(0.0) <= LEVEL / tests as f64
    });
    if old.build != Build::Baseline
        || info.is_some_and(|info| same_program(info, old))
        || slower_in_any_layout
    {
        return 0.0;
    }
    let batched = |pair: &&Pair| pair.old.iterations > Some(1) && pair.old.wall_ns < Some(SHORT_NS);
    let mostly_batched = 2 * pairs.planned.iter().filter(batched).count() > pairs.planned.len();
    if mostly_batched { BATCHED_RANGE } else { RANGE }
}

/// The hash of an external solver proves nothing: it may be that of a script that starts a program.
fn same_program(info: &RunInfo, row: &Row) -> bool {
    let same_hash = |old: &BuildInfo| old.binary_sha256 == info.build.binary_sha256;
    is_built_in(info, row) && info.baseline.as_ref().is_some_and(same_hash)
}

fn is_built_in(info: &RunInfo, row: &Row) -> bool {
    info.setup_of(row).is_none_or(|setup| setup.command.is_none())
}

/// How many layouts both sides of this case take turns in; None if they have only one.
pub(super) fn layouts(pairs: &Pairs, info: Option<&RunInfo>) -> Option<usize> {
    let info = info.filter(|info| is_built_in(info, pairs.sides.label()))?;
    let layouts = info.baseline.as_ref()?.layouts;
    (layouts > 1 && layouts == info.build.layouts).then_some(layouts)
}

/// The mean shift of the fresh rounds. A layout is one sample, however many rounds it had.
fn over_layouts(pairs: &Pairs, info: Option<&RunInfo>, metric: Metric) -> Option<Estimate> {
    let layouts = layouts(pairs, info)?;
    let mut shifts: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    for pair in &pairs.fresh {
        shifts.entry(pair.new.round as usize % layouts).or_default().extend(pair.shift(metric));
    }
    let medians = Vec::from_iter(shifts.values().filter_map(|shifts| stats::median(shifts)));
    Estimate::trimmed_mean(&medians).filter(|_| medians.len() == layouts)
}

/// What is known of a case that moved code cannot change.
pub(super) struct Causes {
    /// None where they were not counted.
    pub instructions: Option<Difference>,
    work: Option<Change>,
    /// How much of the slowdown was spent off the processor, as a fraction, if that stands out.
    pub waiting: Option<f64>,
}

impl Causes {
    pub fn of(pairs: &Pairs, case: &Difference, metric: Metric) -> Self {
        let off_processor = |pair: &Pair| Some(pair.shift(metric)? - pair.shift(Metric::Cpu)?);
        let waits = Vec::from_iter(pairs.deciding().iter().filter_map(off_processor));
        let waiting = Estimate::trimmed_mean(&waits).filter(|wait| {
            wait.value > case.threshold.max(metric.threshold()).ln_1p()
                && wait.p_value(0.0) <= LEVEL
        });
        Self {
            instructions: Difference::of_case(pairs.sides, Metric::Instructions, 0.0),
            work: exact::verdict(pairs.sides, Metric::Work, Metric::Work.threshold()),
            waiting: waiting.map(|wait| wait.value.exp_m1()),
        }
    }

    /// The counts, if they grew by more than `threshold` and by more than counts may differ anyway.
    pub fn more_instructions(&self, threshold: f64) -> Option<&Difference> {
        let least = 1.0 + threshold.max(Metric::Instructions.threshold());
        self.instructions.as_ref().filter(|counts| counts.ratio > least)
    }

    fn counts_grew(&self) -> bool {
        self.more_instructions(0.0).is_some() || self.work == Some(Change::Slower)
    }

    pub fn any_grew(&self) -> bool {
        self.counts_grew() || self.waiting.is_some()
    }

    /// What was seen, where nothing grew.
    fn describe(&self) -> String {
        let instructions = match &self.instructions {
            Some(counts) => format!("instructions {}", units::change_in_amount(counts.ratio)),
            None => "instructions not counted".into(),
        };
        let work = if self.work.is_some() { ", no more work" } else { "" };
        format!("{instructions}{work}, no more waiting")
    }
}

/// A count is exact, and placement can hide a part of its cost. So beside a count that grew beyond
/// the threshold, the time need only rise by this fraction.
pub(super) fn least_rise(case: &Difference) -> f64 {
    case.threshold / 3.0
}

pub(super) fn rose_a_little(case: &Difference) -> bool {
    case.rose() && case.ratio > 1.0 + least_rise(case)
}

fn could_be_placement(difference: &Difference) -> bool {
    difference.change == Change::Slower && difference.ratio <= 1.0 + difference.placement
}

/// Weighs the time of a case against its other evidence, and says what that was.
pub(super) fn settle_case(pairs: &Pairs, case: &mut Difference, metric: Metric) -> Vec<Finding> {
    let mut findings = Vec::new();
    if case.placement == 0.0 {
        return findings;
    }
    let mut note = |kind, weight, detail| {
        findings.push(Finding::new(pairs.sides.label(), kind, weight, detail));
    };
    let causes = Causes::of(pairs, case, metric);
    let agree = rose_a_little(case) && causes.more_instructions(case.threshold).is_some();
    if agree && case.ratio > 1.0 + case.threshold {
        case.change = Change::Slower;
    }
    let slower = case.change == Change::Slower;
    if let Some(counts) = causes.more_instructions(0.0) {
        let weight = if slower || agree { Weight::Fails } else { Weight::Remark };
        let change = units::change_in_amount(counts.ratio);
        let detail = format!("{change}: {} before, {} now", counts.old, counts.new);
        note(FindingKind::MoreInstructions, weight, detail);
    }
    if let Some(waiting) = causes.waiting.filter(|_| slower) {
        let detail = format!("{} off the processor", units::change(1.0 + waiting));
        note(FindingKind::MoreWaiting, Weight::Fails, detail);
    }
    if could_be_placement(case) && !causes.any_grew() {
        case.change = Change::Unsettled;
        let detail = format!("time {}; {}", units::change(case.ratio), causes.describe());
        note(FindingKind::MaybePlacement, Weight::Unsettled, detail);
    }
    findings
}

/// A solver's cases share its code, so placement can move their mean too. It stays slower only if
/// a case is slower as well, or rose together with its counts.
pub(super) fn settle_total(
    pairs: &[Pairs],
    cases: &[Difference],
    total: &mut Difference,
    metric: Metric,
) {
    let has_cause = |(pairs, case): (&Pairs, &Difference)| {
        case.change == Change::Slower
            || (case.ratio > 1.0 + case.threshold && Causes::of(pairs, case, metric).counts_grew())
    };
    if could_be_placement(total) && !pairs.iter().zip(cases).any(has_cause) {
        total.change = Change::Unsettled;
    }
}
