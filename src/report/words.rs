//! Phrases and figures that the terminal, the page and the plots share.

use super::results::{self, CaseResult, PuzzleResults};
use crate::compare::Change;
use crate::record::{Expectation, Metric, Row, Scope, State};
use crate::text::shorten;

pub const UNCONFIRMED: &str = "A ? marks unconfirmed answers: nothing shows that they are right.";

pub fn noun(metric: Metric) -> &'static str {
    match metric {
        Metric::Wall => "time",
        Metric::Cpu => "CPU time",
        Metric::Instructions => "instructions",
        Metric::Memory => "memory",
        Metric::Work => "work",
    }
}

/// As in `time of the solve alone`.
pub fn measured(metric: Metric, scope: Scope) -> String {
    match (metric, scope) {
        (Metric::Work, _) => "work, in each solver's own kind of step".into(),
        (Metric::Memory, _) => "peak memory of the whole process".into(),
        (_, Scope::Solve) => format!("{} of the solve alone", noun(metric)),
        (_, Scope::Process) => format!("{} of the whole process", noun(metric)),
    }
}

/// What the size of a case counts.
pub fn meaning_of_size(row: &Row) -> &'static str {
    match &*row.puzzle {
        "bomberman" => "the side of the board",
        "boggle" => "the length of the word",
        _ if results::is_generated(row) => "the size given to the generator",
        _ => "the bytes of the input",
    }
}

/// As in `n = 1000, the side of the board`.
pub fn largest_size(puzzle: &PuzzleResults) -> Option<String> {
    let size = puzzle.largest_size()?;
    Some(format!("n = {size}, {}", meaning_of_size(puzzle.on_largest_inputs()[0].row())))
}

/// Only a time can be slower or faster.
pub fn verdict(change: Change, metric: Metric) -> String {
    match change {
        Change::Slower if !metric.is_time() => "higher".into(),
        Change::Faster if !metric.is_time() => "lower".into(),
        _ => change.to_string(),
    }
}

/// `text`, which starts with an ASCII letter or a digit, as the start of a sentence.
pub fn capital(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

/// `figure`, with a `?` if it rests on an unconfirmed answer.
pub fn mark(unconfirmed: bool, figure: String) -> String {
    if unconfirmed { format!("?{figure}") } else { figure }
}

/// How an execution ended, as in `confirmed`, `invalid` or `timeout (expected)`.
pub fn ending(row: &Row) -> String {
    let state = State::of(row);
    match (row.expectation, row.verdict) {
        _ if row.is_fault() && state <= State::Memory => format!("{state} (unexpected)"),
        (Some(Expectation::Met), _) if state > State::Bounded => format!("{state} (expected)"),
        (Some(Expectation::Allowed), _) if state > State::Bounded => format!("{state} (allowed)"),
        (_, Some(verdict)) if state == State::Timed => verdict.to_string(),
        _ => state.to_string(),
    }
}

/// As in `greedy on bomberman maze-n9-s1: invalid: the walk hits a rock`.
pub fn fault(row: &Row) -> String {
    let solver = shorten(&row.build.label(&row.solver), 40);
    let case = shorten(&format!("{} {}", row.puzzle, row.case), 60);
    let line = format!("{solver} on {case}: {}", ending(row));
    if row.note.is_empty() { line } else { format!("{line}: {}", shorten(&row.note, 600)) }
}

/// The typical value of one solver's `results`, or else its gravest failure.
pub fn typical(metric: Metric, results: &[&CaseResult]) -> String {
    match (results::typical(results), results::worst(results).map(|it| &it.summary)) {
        (Some(value), _) => mark(results::any_unconfirmed(results), metric.show(value)),
        (None, Some(failed)) if failed.state == State::Skipped => State::Timeout.to_string(),
        (None, Some(failed)) => ending(failed.fault.unwrap_or(failed.row)),
        (None, None) => "not run".into(),
    }
}

/// The answer's value, as a range if the solver left a gap.
pub fn objective(row: &Row) -> String {
    match (row.lower_bound, row.objective) {
        (Some(lower), Some(upper)) if lower < upper => format!("{lower}–{upper}"),
        (_, Some(objective)) => objective.to_string(),
        _ => String::new(),
    }
}

/// What a comparison is about: a solver on one case, or on all.
pub fn subject(puzzle: &str, solver: &str, case: Option<&str>) -> String {
    match case {
        Some(case) => format!("{solver} on {puzzle} {case}"),
        None => format!("{solver} on all of {puzzle}"),
    }
}
