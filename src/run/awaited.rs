//! Expectations that a solver is wrong, or crashes, on at least one case. They can be checked only
//! when the whole run has ended.

use super::RowsByCase;
use crate::record::{Build, ExpectedFailure, Row, group};
use crate::suite::Suite;

/// Each such expectation that covers one of `rows`, and whether they meet it.
pub fn failures(suite: &Suite, rows: &[Row]) -> Vec<ExpectedFailure> {
    let (by_case, mut covered) = (RowsByCase::new(rows), Vec::new());
    for case in &suite.cases {
        for solver in case.settings.solvers.iter().filter(|solver| solver.build == Build::Current) {
            for (number, expect) in solver.expect.iter().enumerate() {
                if expect.outcome.once_is_enough() && case.falls_under(expect) {
                    let own = by_case.of(case).filter(|row| solver.made(row));
                    covered.extend(own.map(|row| (row, number, expect.outcome)));
                }
            }
        }
    }
    let expectations = group(covered, |&(row, number, _)| (&row.puzzle, &row.solver, number));
    let failures = expectations.into_iter().map(|all| {
        let (first, number, expected) = all[0];
        let Row { puzzle, solver, case: first_case, .. } = first.clone();
        let seen = all.iter().any(|(row, ..)| expected.judge(row).is_some());
        let expected_to = expected.verb().into();
        ExpectedFailure { puzzle, solver, number, expected_to, first_case, seen }
    });
    failures.collect()
}
