//! The tables of the page: the summary of each puzzle, and every solver on every case.

use std::cmp::Reverse;

use maud::{Markup, PreEscaped, html};

use super::name;
use crate::record::SUMMARY;
use crate::report::layout::Content;
use crate::report::results::{CaseResult, PuzzleResults};
use crate::report::summary::{self, Table};
use crate::report::words::{self, shorten};
use crate::units;

const MOST_PUZZLES: usize = 12;
const MOST_SOLVERS: usize = 100;
/// A browser still sorts this many at once.
const MOST_ROWS: usize = 6000;
const MOST_BYTES: usize = 3_000_000;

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
    let cases = puzzles.iter().flat_map(|puzzle| puzzle.cases().map(move |case| (puzzle, case)));
    let results = cases.flat_map(|(puzzle, case)| case.iter().map(move |it| (puzzle, case, it)));
    let mut results = Vec::from_iter(results.enumerate());
    let all = results.len();
    results.sort_by_cached_key(|(_, (_, _, result))| {
        Reverse((
            result.summary.fault.is_some(),
            result.failure(),
            result.value().map(f64::to_bits),
        ))
    });
    let mut room = MOST_BYTES;
    let rows = results.into_iter().take(MOST_ROWS).map_while(|(place, (puzzle, case, result))| {
        let row = row(puzzle, case, result).into_string();
        room = room.checked_sub(row.len())?;
        Some((place, row))
    });
    let mut rows: Vec<(usize, String)> = rows.collect();
    rows.sort_unstable();
    let columns = [
        ("puzzle", "minor"),
        ("case", "name"),
        ("size", "n minor"),
        ("solver", "name"),
        ("result", "word"),
        ("answer", "n extra"),
        ("median", "n"),
        ("interval", "n extra"),
        ("ratio", "n"),
        ("memory", "n extra"),
    ];
    html! {
        div.controls hidden {
            input #filter type="search" aria-label="Filter"
                placeholder="Filter by case, family, solver or result";
            label { input #untimed type="checkbox"; " failures only" }
            span #shown .muted aria-live="polite" {}
        }
        div.scroll { table #cases {
            thead { tr { @for (heading, class) in columns {
                th class=(class) { button type="button" { (heading) } }
            } } }
            tbody { @for (_, row) in &rows { (PreEscaped(row)) } }
        } }
        @if rows.len() < all {
            p.note {
                "The table holds " (rows.len()) " of " (all) " results: the failures, then the "
                "slowest. A run's " code { (SUMMARY) } " has all."
            }
        }
    }
}

/// A time over the least of its `case` and scope. None without a rival that has a time.
fn ratio_to_fastest(
    puzzle: &PuzzleResults,
    case: &[CaseResult],
    result: &CaseResult,
) -> Option<f64> {
    let time = |it: &CaseResult| it.value().filter(|_| !puzzle.solvers[it.solver].disqualified);
    let rivals =
        case.iter().filter(|it| it.row().scope == result.row().scope && it.solver != result.solver);
    let (own, best_rival) = (time(result)?, rivals.filter_map(time).reduce(f64::min)?);
    Some(own / own.min(best_rival))
}

fn row(puzzle: &PuzzleResults, case: &[CaseResult], result: &CaseResult) -> Markup {
    let (summary, row) = (&result.summary, result.row());
    let interval = summary.interval().zip(summary.median).map(|((low, high), median)| {
        // The longer side, as a share of the median.
        100.0 * (high - median).max(median - low) / median.max(1.0)
    });
    let figure = |class: &str, value: Option<f64>, show: &dyn Fn(f64) -> String| {
        let key = value.map(|value| (value * 1000.0).round() / 1000.0);
        html! { td class=(class) data-value=[key] { (value.map(show).unwrap_or_default()) } }
    };
    let marked = |figure: String| format!("{}{figure}", words::mark(summary.is_unconfirmed()));
    let tone = summary.fault.map(|_| "bad");
    let failed = tone.is_some() || result.failure().is_some();
    let answer = row.objective.and_then(|objective| objective.to_string().parse::<u64>().ok());
    html! {
        tr class=[tone] data-family=(name(&row.family)) data-failed[failed] {
            td.minor.word { (shorten(&row.puzzle, 24)) }
            td { (name(&row.case)) }
            td.n.minor data-value=(row.size) { (row.size) }
            td { (name(&puzzle.label(result.solver))) }
            td.word title=[failed.then(|| name(&row.note))] { (words::ending(summary.fault.unwrap_or(row))) }
            td.n.extra data-value=[answer] { (words::objective(row)) }
            (figure("n", summary.median, &|time| marked(units::time(time))))
            (figure("n extra", interval, &|percent| format!("±{percent:.1}%")))
            (figure("n", ratio_to_fastest(puzzle, case, result), &|ratio| marked(units::ratio(ratio))))
            (figure("n extra", summary.peak_rss_bytes.map(|bytes| bytes as f64), &units::bytes))
        }
    }
}
