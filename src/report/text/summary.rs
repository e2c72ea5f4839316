//! The summary of a run, for a terminal or as Markdown.

use super::Format;
use super::page::Page;
use crate::record::{Build, Metric, Row, Run};
use crate::report::layout::{self, Content};
use crate::report::results::{self, PuzzleResults};
use crate::report::selection::Selection;
use crate::report::summary::{self, ABOUT, Table};
use crate::report::words::{self, shorten};
use crate::units::count;

/// A run of up to this many cases and solvers also gets a line for each case.
const FEW_CASES: usize = 16;
const FEW_SOLVERS: usize = 5;
const MOST_FAULTS: usize = 5;

/// The summary of the selected results. Without a selection it is the text that ends a run.
pub fn summary(run: &Run, selection: &Selection, format: Format) -> anyhow::Result<String> {
    selection.check(std::slice::from_ref(run))?;
    let puzzles = results::by_puzzle(run, Metric::Wall, |row| selection.holds(row));
    Ok(write_summary(run, &puzzles, Page::new(format, true)))
}

/// The tables of a run for another metric than time.
pub fn metric_table(run: &Run, metric: Metric) -> String {
    if run.rows.iter().all(|row| metric.value(row).is_none()) {
        return format!("No solver has a figure for `{metric}`.\n");
    }
    let mut page = Page::new(Format::Table, true);
    for table in results::by_puzzle(run, metric, |_| true).iter().flat_map(summary::tables) {
        page.say(&table.title);
        write_table(&mut page, table);
    }
    page.finish("")
}

pub(super) fn write_summary(run: &Run, puzzles: &[PuzzleResults], mut page: Page) -> String {
    if puzzles.is_empty() {
        return page.finish("Nothing was run.");
    }
    puzzles.iter().for_each(|puzzle| write_cases(&mut page, puzzle));
    let tables = Vec::from_iter(puzzles.iter().flat_map(summary::tables));
    let mut closing = vec![summary::answers(run)];
    let legend = summary::legend(&tables);
    // A run of one case, such as a race of two commands, needs no title and only one paragraph.
    let is_brief = tables.len() == 1 && puzzles[0].cases().count() == 1;
    for mut table in tables {
        if is_brief {
            closing.append(&mut table.notes);
        } else {
            page.say(&table.title);
        }
        write_table(&mut page, table);
    }
    page.say(&legend);
    write_faults(&mut page, &results::faults(&run.rows));
    page.finish(&closing.join(" "))
}

fn write_table(page: &mut Page, mut table: Table) {
    // Where the descriptions do not fit beside the figures, they go below the table.
    let mut lines = Vec::new();
    let fits = page.markdown || layout::fits(&table.columns(), &table.rows, page.width);
    if !fits && table.columns.get(1).is_some_and(|(heading, _)| heading == ABOUT) {
        let abouts = table.remove_column(1).into_iter().zip(&table.rows);
        lines.extend(abouts.map(|(about, row)| format!("{}: {about}", row[0])));
    }
    page.table(&table.columns(), table.rows.iter().cloned());
    page.list(lines.into_iter().chain(table.notes));
}

/// A line for each case, if they are few.
fn write_cases(page: &mut Page, puzzle: &PuzzleResults) {
    let solvers = 0..puzzle.solvers.len();
    let solvers = Vec::from_iter(solvers.filter(|&at| puzzle.solvers[at].build == Build::Current));
    if !(2..=FEW_CASES).contains(&puzzle.cases().count()) || solvers.len() > FEW_SOLVERS {
        return;
    }
    let labels = Vec::from_iter(solvers.iter().map(|&at| shorten(&puzzle.label(at), 20)));
    let heading = format!("{} case", shorten(puzzle.name, 20));
    let mut columns = vec![(&*heading, Content::Name), ("size", Content::Detail)];
    columns.extend(labels.iter().map(|label| (&**label, Content::Figure)));
    let rows = puzzle.cases().map(|case| {
        let (row, by_solver) = (case[0].row(), puzzle.by_solver(case));
        let cells = solvers.iter().map(|&at| summary::cell(puzzle, &by_solver[at]));
        [row.case.to_string(), row.size.to_string()].into_iter().chain(cells).collect()
    });
    page.table(&columns, rows);
}

fn write_faults(page: &mut Page, faults: &[&Row]) {
    let line = |row: &&Row| {
        let solver = shorten(&results::label(&row.solver, row.build), 40);
        let case = shorten(&format!("{} {}", row.puzzle, row.case), 60);
        let line = format!("! {solver} on {case}: {}", words::ending(row));
        if row.note.is_empty() { line } else { format!("{line}: {}", shorten(&row.note, 600)) }
    };
    let more = faults.len().saturating_sub(MOST_FAULTS);
    let more = (more > 0).then(|| format!("! and {}", count(more, "more fault")));
    page.list(faults.iter().take(MOST_FAULTS).map(line).chain(more));
}
