//! The sortable table of every solver on every case.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Markup, PreEscaped, html};

use super::name;
use crate::record::{SUMMARY, Summary};
use crate::report::results::{CaseResult, PuzzleResults};
use crate::report::words;
use crate::text::shorten;
use crate::units;

/// A browser can still sort this many rows without a delay.
const MOST_ROWS: usize = 6000;
const MOST_BYTES: usize = 3_000_000;
/// The headings of the table of cases, with their classes in the style sheet.
const COLUMNS: [(&str, &str); 8] = [
    ("puzzle", "minor"),
    ("case", "name"),
    ("size", "number minor"),
    ("solver", "name"),
    ("result", "word"),
    ("answer", "word extra"),
    ("median", "number"),
    ("memory", "number extra"),
];

/// If not all rows fit, the faults are kept first, then other failures and then the slowest.
pub fn table(puzzles: &[PuzzleResults]) -> Markup {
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
    let time = median.map(|_| words::typical(puzzle.metric, &[result]));
    let memory = peak.map(|peak| units::bytes(peak as f64));
    let failed = fault.is_some() || result.failure().is_some();
    html! {
        tr.bad[fault.is_some()] data-family=(name(&row.family)) data-failed[failed] {
            td.minor.word { (shorten(&row.puzzle, 24)) }
            td { (name(&row.case)) }
            td.number.minor data-value=(row.size) { (row.size) }
            td { (name(&puzzle.label(result.solver))) }
            td.word title=[failed.then(|| name(&row.note))] { (words::ending(fault.unwrap_or(row))) }
            td.word.extra { (words::objective(row)) }
            td.number data-value=[median] { (time.unwrap_or_default()) }
            td.number.extra data-value=[peak] { (memory.unwrap_or_default()) }
        }
    }
}
