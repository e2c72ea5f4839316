//! What a run found: a small table for each puzzle, the faults, and whether the answers were right.

mod table;

use anyhow::Result;
use itertools::{Itertools, chain};

use super::document::Content::{Detail, Name, Number};
use super::document::Document;
use super::results::{self, PuzzleResults};
use super::selection::Selection;
use super::text::Format;
use super::words::{self, UNCONFIRMED};
use crate::record::{Build, Metric, Outcome, Row, Run, Verdict};
use crate::text::shorten;
use crate::units::count;

/// A run of up to this many cases and solvers also gets a line for each case.
const FEW_CASES: usize = 16;
const FEW_SOLVERS: usize = 5;
const MOST_FAULTS: usize = 5;
const RATIOS: &str = "Ratios go by the largest inputs of each family that both solvers finish.";

/// The summary of the selected results. Without a selection it is the text that ends a run.
pub fn summary(run: &Run, selection: &Selection, format: Format) -> Result<String> {
    selection.check(&run.rows)?;
    let puzzles = results::by_puzzle(run, Metric::Wall, |row| selection.holds(row));
    Ok(format.write(&document(run, &puzzles)))
}

/// The tables of a run for another metric than time.
pub fn metric_table(run: &Run, metric: Metric) -> String {
    if run.rows.iter().all(|row| metric.value(row).is_none()) {
        return format!("No solver has a figure for `{metric}`.\n");
    }
    let mut document = Document::default();
    for puzzle in results::by_puzzle(run, metric, |_| true) {
        table::add(&mut document, &puzzle, true);
    }
    Format::Table.write(&document)
}

pub fn document(run: &Run, puzzles: &[PuzzleResults]) -> Document {
    let mut document = Document::new(answers(run), None);
    puzzles.iter().for_each(|puzzle| add_cases(&mut document, puzzle));
    add_solvers(&mut document, puzzles);
    let faults = results::faults(&run.rows);
    let more = faults.len().saturating_sub(MOST_FAULTS);
    let more = (more > 0).then(|| format!("! and {}", count(more, "more fault")));
    let lines = faults.iter().take(MOST_FAULTS).map(|row| format!("! {}", words::fault(row)));
    document.list(lines.chain(more));
    document
}

/// Adds the tables with a row for each solver, and what their marks mean.
pub fn add_solvers(document: &mut Document, puzzles: &[PuzzleResults]) {
    // A run of one case, such as a race of two commands, needs no title.
    let is_race = matches!(puzzles, [only] if only.cases().count() == 1 && !only.mixes_scopes());
    puzzles.iter().for_each(|puzzle| table::add(document, puzzle, !is_race));
    let has_families = puzzles.iter().any(|it| it.largest_size().is_some());
    let legend = [
        (has_families && !is_race && document.has_mark('×'), RATIOS),
        (document.has_mark('>'), "A > means that a timeout was counted as the time limit."),
        (document.has_mark('?'), UNCONFIRMED),
    ];
    document.say(legend.iter().filter(|(applies, _)| *applies).map(|(_, text)| text).join(" "));
}

/// Adds a line for each case, if they are few.
fn add_cases(document: &mut Document, puzzle: &PuzzleResults) {
    let solvers = puzzle.solvers.iter().positions(|it| it.build == Build::Current).collect_vec();
    if !(2..=FEW_CASES).contains(&puzzle.cases().count()) || solvers.len() > FEW_SOLVERS {
        return;
    }
    let heading = format!("{} case", shorten(puzzle.name, 20));
    document.table(puzzle.cases().map(|case| {
        let (row, by_solver) = (case[0].row(), puzzle.by_solver(case));
        let time = |at: usize| words::typical(puzzle.metric, &by_solver[at]);
        let times =
            solvers.iter().map(|&at| Number.cell(&shorten(&puzzle.label(at), 20), time(at)));
        chain!([Name.cell(&heading, &row.case), Detail.cell("size", row.size)], times).collect()
    }));
}

/// Whether all answers were verified, and how many.
pub fn answers(run: &Run) -> String {
    let answers = run.rows.iter().filter(|row| row.outcome == Outcome::Finished);
    let others = answers.clone().filter_map(|row: &Row| match row.verdict {
        Some(Verdict::Confirmed) => None,
        _ if !row.is_wrong() => Some("unconfirmed"),
        _ if row.is_fault() => Some("wrong"),
        _ => Some("wrong, from solvers that may fail"),
    });
    let (all, wrong) = (answers.clone().count(), answers.filter(|row| row.is_wrong()).count());
    let confirmed = all - others.clone().count();
    if confirmed < all {
        let differ = (1..all).contains(&wrong) && compares_outputs(run);
        let differ = if differ { "The outputs differ. " } else { "" };
        let others =
            others.sorted().dedup_with_count().map(|(n, it)| format!("{n} {it}")).join("; ");
        return format!("{differ}Verified {confirmed} of {}; {others}.", count(all, "answer"));
    }
    match all {
        0 if run.rows.is_empty() => "Nothing was run.".into(),
        0 => "No execution gave an answer.".into(),
        1 => "The one answer was verified.".into(),
        _ if compares_outputs(run) => {
            format!("The outputs agree: all {all} answers were verified.")
        }
        _ => format!("All {all} answers were verified."),
    }
}

/// Whether several solvers finished and were held to the same output. A puzzle or a checker may
/// accept different ones, and a baseline is the judge of its own solver alone.
fn compares_outputs(run: &Run) -> bool {
    let Some(info) = &run.info else { return false };
    let is_plain_output = run.rows.iter().all(|row| {
        row.outcome == Outcome::Finished && row.objective.is_none() && row.build == Build::Current
    });
    is_plain_output && info.solvers.len() > 1 && info.programs.iter().all(|it| it.role != "checker")
}
