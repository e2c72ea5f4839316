mod conclusions;
mod export;
mod tables;

use super::terminal::summary;
use crate::record::{Build, Outcome, Row, Scope, Verdict};

fn timed(case: &str, solver: &str, milliseconds: u64) -> Row {
    Row {
        puzzle: "task".into(),
        family: "family".into(),
        case: case.into(),
        size: 10,
        seed: None,
        input_sha256: case.into(),
        solver: solver.into(),
        build: Build::Current,
        round: 0,
        scope: Scope::Solve,
        outcome: Outcome::Finished,
        verdict: Some(Verdict::Confirmed),
        objective: None,
        lower_bound: None,
        wall_ns: Some(milliseconds * 1_000_000),
        cpu_ns: None,
        iterations: None,
        peak_rss_bytes: None,
        work: None,
        note: "".into(),
        stage: 0,
        expectation: None,
        instructions: None,
        wait_ns: None,
        shared_core: None,
        time_limit_ns: None,
    }
}

fn failed(case: &str, solver: &str, outcome: Outcome) -> Row {
    Row { outcome, verdict: None, wall_ns: None, ..timed(case, solver, 0) }
}

fn table(rows: impl IntoIterator<Item = Row>) -> String {
    summary(&Vec::from_iter(rows), 100)
}

/// The first line that starts with the word `name`, with single spaces.
fn line(table: &str, name: &str) -> String {
    let mut lines = table.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    lines.find(|words| words.first() == Some(&name)).expect(table).join(" ")
}
