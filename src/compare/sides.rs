//! Sorting rows into the two sides of each comparison.

use std::hash::Hash;

use foldhash::HashMap;

use super::Pairing;
use crate::record::{Build, Row, Run};
use crate::stats;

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

    pub fn rows(&self) -> impl Iterator<Item = &'a Row> {
        self.old.iter().chain(&self.new).copied()
    }

    pub fn share_a_scope(&self) -> bool {
        self.rows().all(|row| row.scope == self.label().scope)
    }
}

/// Groups `items` by `key`, in the order in which the keys first occur.
pub(super) fn group<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut places = HashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

fn split<'a, K: Hash + Eq>(
    old: impl Iterator<Item = &'a Row>,
    new: impl Iterator<Item = &'a Row>,
    key: impl Fn(&'a Row) -> K,
) -> Vec<Sides<'a>> {
    let rows = old.map(|row| (false, row)).chain(new.map(|row| (true, row)));
    let divide = |mut rows: Vec<(bool, &'a Row)>| {
        // Two cases may have the same input, and then the first by name stands for both.
        rows.sort_by_key(|(_, row)| &row.case);
        let mut sides = Sides::default();
        for (is_new, row) in rows {
            if is_new { sides.new.push(row) } else { sides.old.push(row) }
        }
        sides
    };
    let mut all: Vec<Sides> = group(rows, |(_, row)| key(row)).into_iter().map(divide).collect();
    // Rows are stored as they finish, in an order that must not show in a verdict.
    all.sort_by_key(|sides| {
        let row = sides.label();
        (&row.puzzle, &row.solver, &row.family, row.size, &row.case)
    });
    all
}

fn of_build(rows: &[Row], build: Build) -> impl Iterator<Item = &Row> {
    rows.iter().filter(move |row| row.build == build)
}

/// The rows that a run is about: those of its own build.
pub(super) fn current(run: &Run) -> impl Iterator<Item = &Row> {
    of_build(&run.rows, Build::Current)
}

/// The sides inside one run, matched by case.
pub(super) fn within<'a>(rows: &'a [Row], pairing: &Pairing) -> Vec<Sides<'a>> {
    let current = || of_build(rows, Build::Current);
    match pairing {
        Pairing::Builds => split(of_build(rows, Build::Baseline), current(), |row| {
            (&row.puzzle, &row.case, &row.solver)
        }),
        Pairing::Solvers { old, new } => split(
            current().filter(|row| row.solver == *old),
            current().filter(|row| row.solver == *new),
            |row| (&row.puzzle, &row.case),
        ),
    }
}

/// The sides of two runs, matched by input hash.
pub(super) fn across<'a>(old: &'a Run, new: &'a Run) -> Vec<Sides<'a>> {
    split(current(old), current(new), |row| (&row.puzzle, &row.input_sha256, &row.solver))
}

/// The time of a row if it may be compared, in nanoseconds, and at least 1 so that it has a log.
pub(super) fn time(row: &Row) -> Option<f64> {
    row.solving_ns().map(|ns| ns.max(1) as f64)
}

pub(super) fn times(rows: &[&Row]) -> Vec<f64> {
    rows.iter().copied().filter_map(time).collect()
}

pub(super) fn median_time(rows: &[&Row]) -> Option<f64> {
    stats::median(&times(rows))
}
