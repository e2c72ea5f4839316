//! Expectations that a solver is wrong, or crashes, on at least one case. They can be checked only
//! when the whole run has ended.

use indexmap::IndexMap;

use super::by_case;
use crate::record::{AwaitedFailure, Build, Row};
use crate::suite::Suite;

/// Each such expectation that covers one of `rows`, and whether they meet it.
pub fn failures(suite: &Suite, rows: &[Row]) -> Vec<AwaitedFailure> {
    let rows_of = by_case(rows);
    let mut awaited = IndexMap::new();
    for case in &suite.cases {
        let rows = rows_of.get(&(case.puzzle(), &*case.name)).map_or(&[][..], Vec::as_slice);
        for solver in case.settings.solvers.iter().filter(|solver| solver.build == Build::Current) {
            for (number, expect) in solver.expect.iter().enumerate() {
                if !expect.outcome.once_is_enough() || !case.falls_under(expect) {
                    continue;
                }
                for row in rows.iter().filter(|row| solver.made(row)) {
                    let failure =
                        awaited.entry((&row.puzzle, &row.solver, number)).or_insert_with(|| {
                            AwaitedFailure {
                                puzzle: row.puzzle.clone(),
                                solver: row.solver.clone(),
                                number,
                                expected_to: expect.outcome.verb().into(),
                                first_case: row.case.clone(),
                                seen: false,
                            }
                        });
                    failure.seen |= expect.outcome.judge(row).is_some();
                }
            }
        }
    }
    awaited.into_values().collect()
}
