mod export;
mod ratios;
mod tables;

use super::{Format, results};
use crate::compare::tests::row;
use crate::record::{Build, Metric, Outcome, Row, Run, RunInfo, Scope, SolverSetup, Verdict};

fn timed(case: &str, solver: &str, milliseconds: u64) -> Row {
    let [puzzle, family, case, input_sha256, solver] =
        ["task", "family", case, case, solver].map(Into::into);
    let wall_ns = Some(milliseconds * 1_000_000);
    let (objective, lower_bound, peak_rss_bytes, work) = Default::default();
    let bare = Row { objective, lower_bound, peak_rss_bytes, work, ..row(10, 0) };
    Row { puzzle, family, case, input_sha256, solver, wall_ns, ..bare }
}

fn failed(case: &str, solver: &str, outcome: Outcome) -> Row {
    Row { outcome, verdict: None, wall_ns: None, ..timed(case, solver, 0) }
}

/// A generated case. Without microseconds it is a timeout.
fn sized(family: &str, size: u64, seed: u64, solver: &str, microseconds: Option<u64>) -> Row {
    let case = format!("{family}-n{size}-s{seed}");
    let row = match microseconds {
        Some(time) => Row { wall_ns: Some(time * 1000), ..timed(&case, solver, 0) },
        None => failed(&case, solver, Outcome::Timeout),
    };
    Row { family: family.into(), size, seed: Some(seed), ..row }
}

/// A run with a time limit of 1 s, whose solvers are listed in the order of their first rows.
fn run(rows: impl IntoIterator<Item = Row>) -> Run {
    let rows = Vec::from_iter(rows);
    let json = include_str!("../../../tests/formats/1/run/run.json");
    let mut info: RunInfo = serde_json::from_str(json).unwrap();
    info.solvers[0].limits.time_ns = 1_000_000_000;
    let setup = |rows: Vec<&Row>| SolverSetup {
        program_bytes: 0,
        puzzle: "task".into(),
        name: rows[0].solver.to_string(),
        command: None,
        ..info.solvers[0].clone()
    };
    let solvers = crate::record::group(&rows, |row| &row.solver).into_iter().map(setup).collect();
    let info = RunInfo { solvers, programs: Vec::new(), ..info };
    Run { path: "run".into(), info: Some(info), rows, calibration: Vec::new() }
}

fn summary(run: &Run, format: Format, width: usize) -> String {
    let document = super::summary::document(run, &results::by_puzzle(run, Metric::Wall, |_| true));
    if format == Format::Markdown { document.to_markdown() } else { document.to_terminal(width) }
}

fn table(rows: impl IntoIterator<Item = Row>) -> String {
    summary(&run(rows), Format::Table, 200)
}

/// The first line that starts with the word `name`, with single spaces.
fn line(table: &str, name: &str) -> String {
    let mut lines = table.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    lines.find(|words| words.first() == Some(&name)).expect(table).join(" ")
}
