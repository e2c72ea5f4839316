//! Sorting rows into the two sides of each comparison.

use std::hash::Hash;

use indexmap::IndexMap;

use super::Pairing;
use crate::record::{Build, Metric, Row, Run, State};

/// One solver's executions on one input, before and after. One side may be empty.
#[derive(Default)]
pub(super) struct Sides<'a> {
    pub old: Vec<&'a Row>,
    pub new: Vec<&'a Row>,
}

impl<'a> Sides<'a> {
    /// A row to take names from; of the new side if it has one.
    pub fn label(&self) -> &'a Row {
        self.new.first().unwrap_or_else(|| &self.old[0])
    }

    pub fn solver(&self) -> (&'a str, &'a str) {
        (&self.label().puzzle, &self.label().solver)
    }

    pub fn rows(&self) -> impl Iterator<Item = &'a Row> {
        self.old.iter().chain(&self.new).copied()
    }

    /// Whether the timed rounds may be compared. A timeout of the new side is allowed: leaving it
    /// out cannot cause a false alarm, and it is a finding anyway. Any other failed round is not.
    pub fn is_comparable(&self) -> bool {
        let is_fine = |row: &&Row| matches!(State::of(row), State::Timed | State::Skipped);
        let has_timed_out = |row: &&Row| State::of(row) == State::Timeout;
        self.share_a_scope()
            && self.old.iter().all(is_fine)
            && self.new.iter().all(|row| is_fine(row) || has_timed_out(row))
    }

    /// Whether both sides solved the case, but one of them has no value of `metric`.
    pub fn lacks(&self, metric: Metric) -> bool {
        let has = |rows: &[&Row], metric: Metric| rows.iter().any(|it| metric.value(it).is_some());
        let both = |metric| has(&self.old, metric) && has(&self.new, metric);
        both(Metric::Wall) && !both(metric)
    }

    /// Peaks in a run without `wait_ns` include gridbench's code, so they could fake growth.
    pub fn new_peaks_are_inflated(&self) -> bool {
        let has_code = |rows: &[&Row]| rows.iter().all(|row| row.wait_ns.is_none());
        has_code(&self.new) && !has_code(&self.old)
    }

    pub fn share_a_scope(&self) -> bool {
        self.rows().all(|row| row.scope == self.label().scope)
    }
}

fn split<'a, K: Hash + Eq>(
    old: impl Iterator<Item = &'a Row>,
    new: impl Iterator<Item = &'a Row>,
    key: impl Fn(&'a Row) -> K,
) -> Vec<Sides<'a>> {
    let mut groups: IndexMap<K, Sides> = IndexMap::new();
    old.for_each(|row| groups.entry(key(row)).or_default().old.push(row));
    new.for_each(|row| groups.entry(key(row)).or_default().new.push(row));
    let mut all: Vec<Sides> = groups.into_values().collect();
    // Two cases may have the same input, and then the first by name stands for both.
    for rows in all.iter_mut().flat_map(|sides| [&mut sides.old, &mut sides.new]) {
        rows.sort_by_key(|row| &row.case);
    }
    // Rows are stored as they finish. Sorting keeps that order from affecting the result.
    all.sort_by_key(|sides| {
        let row = sides.label();
        (&row.puzzle, &row.solver, &row.family, row.size, &row.case)
    });
    all
}

/// The rows of the run's current build, without those of its baseline.
pub(super) fn current(run: &Run) -> impl Iterator<Item = &Row> {
    run.rows.iter().filter(|row| row.build == Build::Current)
}

/// The sides inside one run, matched by case.
pub(super) fn within<'a>(run: &'a Run, pairing: &Pairing) -> Vec<Sides<'a>> {
    let Pairing::Solvers { old, new } = pairing else {
        let baseline = run.rows.iter().filter(|row| row.build == Build::Baseline);
        return split(baseline, current(run), |row| (&row.puzzle, &row.case, &row.solver));
    };
    let [old, new] = [old, new].map(|solver| current(run).filter(move |row| row.solver == *solver));
    split(old, new, |row| (&row.puzzle, &row.case))
}

/// The sides of two runs, matched by input hash.
pub(super) fn across<'a>(old: &'a Run, new: &'a Run) -> Vec<Sides<'a>> {
    split(current(old), current(new), |row| (&row.puzzle, &row.input_sha256, &row.solver))
}

/// The values of one side in rising order. They are those of the planned rounds, if there are any.
pub(super) fn values(rows: &[&Row], metric: Metric) -> Vec<f64> {
    let stage = rows.iter().filter(|row| metric.value(row).is_some()).map(|row| row.stage).min();
    let first = rows.iter().filter(|row| Some(row.stage) == stage);
    let mut values = Vec::from_iter(first.filter_map(|row| Some(metric.compared(row)? as f64)));
    values.sort_by(f64::total_cmp);
    values
}

/// The logarithm of a measurement, which may be zero.
pub(super) fn log(value: f64) -> f64 {
    value.max(1.0).ln()
}
