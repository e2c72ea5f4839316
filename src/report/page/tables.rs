//! The tables of the page: the summary of each puzzle, and every solver on every case.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, PreEscaped, html};

use super::name;
use crate::record::{SUMMARY, Summary};
use crate::report::layout::Content;
use crate::report::results::{CaseResult, PuzzleResults};
use crate::report::summary::{self, Table};
use crate::report::words::{self, shorten};
use crate::units;

const MOST_PUZZLES: usize = 12;
const MOST_SOLVERS: usize = 100;
/// A browser can still sort this many rows without a delay.
const MOST_ROWS: usize = 6000;
const MOST_BYTES: usize = 3_000_000;
/// The headings of the table of cases, with their classes in the style sheet.
const COLUMNS: [(&str, &str); 8] = [
    ("puzzle", "minor"),
    ("case", "name"),
    ("size", "n minor"),
    ("solver", "name"),
    ("result", "word"),
    ("answer", "word extra"),
    ("median", "n"),
    ("memory", "n extra"),
];

pub fn summaries(puzzles: &[PuzzleResults]) -> Markup {
    let tables = Vec::from_iter(puzzles.iter().take(MOST_PUZZLES).flat_map(summary::tables));
    let is_cut =
        puzzles.len() > MOST_PUZZLES || tables.iter().any(|it| it.rows.len() > MOST_SOLVERS);
    html! {
        @for table in &tables { (summary_table(table)) }
        p.note {
            (summary::legend(&tables))
            @if is_cut { " Only " (MOST_PUZZLES) " puzzles with " (MOST_SOLVERS) " solvers each are shown." }
        }
    }
}

fn summary_table(Table { title, columns, rows, notes }: &Table) -> Markup {
    let class = |content: &Content| match content {
        Content::Name => "name",
        Content::Prose => "about",
        Content::Figure | Content::Detail => "n",
    };
    html! { div.card {
        h3 { (title) }
        div.sideways { table {
            thead { tr { @for (heading, content) in columns { th class=(class(content)) { (heading) } } } }
            tbody { @for row in rows.iter().take(MOST_SOLVERS) { tr {
                @for (cell, (_, content)) in row.iter().zip(columns) { td class=(class(content)) { (cell) } }
            } } }
        } }
        @for note in notes { p { (note) } }
    } }
}

/// If not all rows fit, the faults are kept first, then other failures and then the slowest.
pub fn cases(puzzles: &[PuzzleResults]) -> Markup {
    let results =
        puzzles.iter().flat_map(|puzzle| puzzle.results.iter().map(move |it| (puzzle, it)));
    let mut results = Vec::from_iter(results.enumerate());
    let all = results.len();
    results.sort_by_cached_key(|(_, (_, it))| {
        Reverse((it.summary.fault.is_some(), it.failure(), it.value().map(f64::to_bits)))
    });
    let mut room = MOST_BYTES;
    let rows = results.into_iter().take(MOST_ROWS).map_while(|(place, (puzzle, result))| {
        let row = row(puzzle, result).into_string();
        room = room.checked_sub(row.len())?;
        Some((place, row))
    });
    let rows = BTreeMap::from_iter(rows);
    html! {
        div.controls hidden {
            input #filter type="search" aria-label="Filter"
                placeholder="Filter by case, family, solver or result";
            label { input #untimed type="checkbox"; " failures only" }
            span #shown .muted aria-live="polite" {}
        }
        div.scroll { table #cases {
            thead { tr { @for (heading, class) in COLUMNS {
                th class=(class) { button type="button" { (heading) } }
            } } }
            tbody { @for row in rows.values() { (PreEscaped(row)) } }
        } }
        @if rows.len() < all {
            p.note { "These are the worst " (rows.len()) " of " (all) " results; " (SUMMARY) " has all." }
        }
    }
}

fn row(puzzle: &PuzzleResults, result: &CaseResult) -> Markup {
    let (Summary { fault, median, peak_rss_bytes: peak, .. }, row) =
        (&result.summary, result.row());
    let failed = fault.is_some() || result.failure().is_some();
    html! {
        tr.bad[fault.is_some()] data-family=(name(&row.family)) data-failed[failed] {
            td.minor.word { (shorten(&row.puzzle, 24)) }
            td { (name(&row.case)) }
            td.n.minor data-value=(row.size) { (row.size) }
            td { (name(&puzzle.label(result.solver))) }
            td.word title=[failed.then(|| name(&row.note))] { (words::ending(fault.unwrap_or(row))) }
            td.word.extra { (words::objective(row)) }
            td.n data-value=[median] { @if median.is_some() { (summary::cell(puzzle, &[result])) } }
            td.n.extra data-value=[peak] { @if let Some(peak) = peak { (units::bytes(*peak as f64)) } }
        }
    }
}
