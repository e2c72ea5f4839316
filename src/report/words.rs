//! Phrases and figures that the terminal, the page and the plots share.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::results::{self, CaseResult};
use crate::record::{Expectation, Metric, Quantity, Row, Scope, State};
use crate::text::printable;
use crate::units;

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

/// New over old, as in `+5.2%`, `3.10× slower` or `3.10× more`.
pub fn change(metric: Metric, factor: f64) -> String {
    match metric.unit() {
        Quantity::Nanoseconds => units::change(factor),
        Quantity::Bytes | Quantity::Count => units::change_in_amount(factor),
    }
}

/// `text`, which starts with an ASCII letter or a digit, as the start of a sentence.
pub fn capital(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

/// What stands before a figure that rests on an unconfirmed answer.
pub fn mark(unconfirmed: bool) -> &'static str {
    if unconfirmed { "?" } else { "" }
}

/// As in `a, b and c`, or with more than `most` names, `a, b and 7 more`.
pub fn list(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut names = Vec::from_iter(names);
    if names.len() > most {
        let more = names.split_off(most).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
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

/// What stands in a table in place of a time.
pub fn failure(result: &CaseResult) -> String {
    match result.summary.state {
        State::Skipped => State::Timeout.to_string(),
        _ => ending(result.summary.fault.unwrap_or(result.row())),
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

/// `text`, printable and cut in the middle to `columns`, as names tend to differ at their ends.
pub fn shorten(text: &str, columns: usize) -> String {
    fn take(letters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let fits = |letter: &char| {
            let left = room.checked_sub(letter.width().unwrap_or(0).max(1));
            left.inspect(|&left| room = left).is_some()
        };
        letters.take_while(fits).collect()
    }
    let text = printable(text);
    // Characters are counted too, since any number of zero-width ones would fit.
    if text.width().max(text.chars().count() / 2) <= columns {
        return text;
    }
    let head = take(text.chars(), columns / 2);
    let tail = take(text.chars().rev(), columns.saturating_sub(1) / 2);
    head.iter().chain(&['…']).chain(tail.iter().rev()).collect()
}
