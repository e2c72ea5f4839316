//! Rows that change after they were stored.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{AMENDMENTS, Build, Expectation, Name, Row, read_rows};

/// `rows`, with each replaced by its last version in `later`.
pub fn amended(mut rows: Vec<Row>, later: &[Row]) -> Vec<Row> {
    fn execution(row: &Row) -> (&Name, &Name, &Name, Build, u32) {
        (&row.puzzle, &row.case, &row.solver, row.build, row.round)
    }
    let latest: HashMap<_, _> = later.iter().map(|row| (execution(row), row)).collect();
    for row in &mut rows {
        if let Some(amendment) = latest.get(&execution(row)).map(|&row| row.clone()) {
            *row = amendment;
        }
    }
    rows
}

/// The amendments that a run in `folder` has not yet folded into its `timings.csv`.
pub fn read_amendments(folder: &Path) -> Result<Vec<Row>> {
    let path = folder.join(AMENDMENTS);
    if path.exists() { read_rows(&path) } else { Ok(Vec::new()) }
}

/// A failure that a recipe expects of a solver on at least one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExpectedFailure {
    pub puzzle: Name,
    pub solver: Name,
    /// Its index among the solver's expectations.
    pub number: usize,
    /// As in `crash on some case`.
    pub expected_to: String,
    /// The first case on which it could have happened.
    pub first_case: Name,
    pub seen: bool,
}

/// For each expected failure that never happened, the first row on which it could have, marked as a
/// broken expectation. `expected` may list a failure once for each shard.
pub fn broken_expectations(expected: &[ExpectedFailure], rows: &[Row]) -> Vec<Row> {
    let failures = super::group(expected, |one| (&one.puzzle, &one.solver, one.number));
    let unseen = failures.into_iter().filter(|parts| parts.iter().all(|part| !part.seen));
    let mark = |parts: Vec<&ExpectedFailure>| {
        let ExpectedFailure { puzzle, solver, first_case, expected_to, .. } = parts[0];
        let wanted = (puzzle, first_case, solver, Build::Current);
        let row =
            rows.iter().find(|row| (&row.puzzle, &row.case, &row.solver, row.build) == wanted)?;
        let note = format!("expected to {expected_to}; it never did").into();
        Some(Row { note, expectation: Some(Expectation::Broken), ..row.clone() })
    };
    unseen.filter_map(mark).collect()
}
