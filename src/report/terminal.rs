//! The summary that ends a run.

use super::conclusions;
use super::layout::{self, Content};
use super::ranking::{FIGURES, FIGURES_EXPLAINED, Place, Ranking};
use super::results::{self, Blame, CaseResult, FailureKind, PuzzleResults, SolverResults};
use super::words::{self, shorten};
use crate::record::{Build, Metric, Row, Run, State, Summary, TIMINGS, group, summarise};
use crate::units::{self, count};

/// For a pipe or a file.
const USUAL_WIDTH: usize = 100;
const MOST_CASE_LINES: usize = 16;
const MOST_FAMILY_LINES: usize = 40;
const MOST_FAULTS: usize = 5;

/// Tables of times and failures, then what was found, as wide as the terminal.
pub fn summary_table(run: &Run) -> String {
    summary(&run.rows, layout::terminal_width().unwrap_or(USUAL_WIDTH))
}

pub(super) fn summary(rows: &[Row], width: usize) -> String {
    let puzzles = results::by_puzzle(rows);
    if puzzles.is_empty() {
        return "Nothing was run.\n".into();
    }
    let rankings: Vec<Ranking> = puzzles.iter().map(Ranking::of).collect();
    let wrap = |text: &str| layout::wrap(text, (0, 2), width);
    let mut parts = Vec::new();
    for ranking @ Ranking { puzzle, cases, .. } in &rankings {
        let (name, clock) = (shorten(puzzle.name, 32), puzzle.clock());
        parts.push(wrap(&format!("{name}: {}; {clock}", count(*cases, "case"))));
        if *cases > 1 {
            parts.extend(case_tables(ranking, width));
        }
        parts.push(solver_table(ranking, width));
    }
    parts.push(Vec::from_iter(notes(&rankings).map(wrap)).join("\n"));
    for ranking in rankings.iter().take(conclusions::MOST_PUZZLES) {
        let mut lines = Vec::from_iter(conclusions::lines(ranking).iter().map(|line| wrap(line)));
        if puzzles.len() > 1 && !lines.is_empty() {
            lines.insert(0, wrap(&format!("{}:", shorten(ranking.puzzle.name, 32))));
        }
        parts.push(lines.join("\n"));
    }
    parts.push(wrap(&conclusions::answers(rows)));
    parts.extend(faults(&puzzles, width));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// Each solver's `metric` on the cases where it is highest, for a run that asked for that metric.
pub fn metric_table(run: &Run, metric: Metric) -> String {
    let mut summaries = summarise(&run.rows, metric);
    summaries.retain(|summary| summary.median.is_some());
    if summaries.is_empty() {
        return format!("No solver has a figure for `{metric}`.\n");
    }
    let all = summaries.len();
    let median = |summary: &Summary| summary.median.unwrap_or_default();
    let mut solvers = group(summaries, |it| (&it.row.puzzle, &it.row.solver, it.row.build));
    let lines_each = MOST_CASE_LINES.div_ceil(solvers.len());
    for own in &mut solvers {
        own.sort_by(|a, b| median(b).total_cmp(&median(a)));
        own.truncate(lines_each);
    }
    let summaries = Vec::from_iter(solvers.into_iter().flatten());
    let row = |summary: &Summary| {
        let Row { puzzle, case, solver, build, .. } = summary.row;
        let value = metric.show(median(summary));
        let value = format!("{}{value}", words::mark(summary.is_unconfirmed()));
        vec![puzzle.to_string(), case.to_string(), results::label(solver, *build), value]
    };
    let columns = ["puzzle", "case", "solver"].map(|heading| (heading, Content::Name));
    let columns = [&columns[..], &[(words::noun(metric), Content::Figure)]].concat();
    let width = layout::terminal_width().unwrap_or(USUAL_WIDTH);
    let table = layout::table(&columns, &Vec::from_iter(summaries.iter().map(row)), width);
    match all - summaries.len() {
        0 => format!("{table}\n"),
        rest => format!("{table}\nand {rest} lower ones, which {TIMINGS} holds\n"),
    }
}

/// What the tables' marks and columns mean, for those that occur.
fn notes(rankings: &[Ranking]) -> impl Iterator<Item = &'static str> {
    let has_speedup = |ranking: &Ranking| ranking.cases > 1 && ranking.next_slower(0).is_some();
    let mut results = rankings.iter().flat_map(|ranking| &ranking.puzzle.results);
    let notes = [
        (rankings.iter().any(has_speedup), FIGURES_EXPLAINED),
        (
            results.any(|result| result.summary.is_unconfirmed()),
            "? unconfirmed: nothing refutes the answer, but nothing shows it to be right either",
        ),
        (
            rankings.iter().any(|ranking| ranking.puzzle.mixes_scopes()),
            "With --scope process, built-in and external solvers are ranked together.",
        ),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
}

/// A line for each case, or for each family at its largest size, or nothing if those are many.
/// Where the solvers do not fit side by side, their ratios go first; then they take more tables.
fn case_tables(ranking: &Ranking, width: usize) -> Vec<String> {
    const NAME_AND_SIZE: usize = 28;
    /// The columns that a solver takes, with and without a ratio beside its time.
    const WIDE_CELL: usize = 17;
    const NARROW_CELL: usize = 13;
    let puzzle = ranking.puzzle;
    // The gate's own table sets each case against its baseline.
    let all = ranking.places.iter().map(|place| place.solver);
    let all = Vec::from_iter(all.filter(|&at| puzzle.solvers[at].build == Build::Current));
    let room = width.saturating_sub(NAME_AND_SIZE);
    let with_ratios = all.len() * WIDE_CELL <= room;
    let cell_width = if with_ratios { WIDE_CELL } else { NARROW_CELL };
    let tables = all.len().div_ceil((room / cell_width).max(1));
    let by_case = ranking.cases * tables <= MOST_CASE_LINES;
    if tables == 0 || (!by_case && puzzle.families().count() * tables > 2 * MOST_FAMILY_LINES) {
        return Vec::new();
    }
    let (headings, lines): (_, Vec<Vec<&CaseResult>>) = if by_case {
        (["case", "size"], puzzle.cases().map(Vec::from_iter).collect())
    } else {
        let largest = puzzle.families().filter_map(|family| results::by_size(family).pop());
        (["family", "largest"], largest.collect())
    };

    let table = |shown: &[usize]| {
        let labels = Vec::from_iter(shown.iter().map(|&at| {
            let solver = &puzzle.solvers[at];
            if puzzle.mixes_scopes() {
                format!("{} ({})", shorten(&solver.label, cell_width - 5), solver.scope)
            } else {
                shorten(&solver.label, cell_width - 1)
            }
        }));
        let mut columns = vec![(headings[0], Content::Name), (headings[1], Content::Figure)];
        columns.extend(labels.iter().map(|label| (label.as_str(), Content::Figure)));
        let rows = lines.iter().filter_map(|results| {
            let own = puzzle.by_solver(results.iter().copied());
            let (first, ratios) = (results[0].row(), puzzle.shared_ratios(results));
            let name = if by_case { &first.case } else { &first.family };
            let mut row = vec![name.to_string(), first.size.to_string()];
            row.extend(shown.iter().map(|&at| cell(&own[at], ratios[at].filter(|_| with_ratios))));
            shown.iter().any(|&at| !own[at].results.is_empty()).then_some(row)
        });
        let rows: Vec<Vec<String>> = rows.collect();
        (1..=MOST_FAMILY_LINES).contains(&rows.len()).then(|| layout::table(&columns, &rows, width))
    };
    all.chunks(all.len().div_ceil(tables)).filter_map(table).collect()
}

/// One solver on one case, or on the seeds of one size.
fn cell(own: &SolverResults, ratio: Option<f64>) -> String {
    let gravest = own.results.iter().max_by_key(|result| FailureKind::of(&result.summary));
    let Some(gravest) = gravest else { return "-".into() };
    let Some(failure) = FailureKind::of(&gravest.summary) else {
        let ratio = ratio.map(|ratio| format!(" {:>6}", units::ratio(ratio)));
        return words::median(own, own.results.len()) + &ratio.unwrap_or_default();
    };
    let what = match failure.state {
        State::Bounded => format!("bounds {}", words::objective(gravest.row())),
        state => state.to_string(),
    };
    let mark = if failure.blame == Blame::Fault { "! " } else { "" };
    match own.failures()[0].1 {
        count if count < own.results.len() => {
            format!("{mark}{count}/{} {}", own.results.len(), failure.state)
        }
        _ => format!("{mark}{what}"),
    }
}

fn solver_table(ranking: &Ranking, width: usize) -> String {
    use Content::{Detail, Figure, Name, Prose};
    let puzzle = ranking.puzzle;
    let mut columns = vec![("solver", Name), ("scope", Figure)];
    if ranking.cases == 1 {
        columns.extend([("median", Figure), ("range", Detail), ("ratio", Figure)]);
        columns.extend([("answer", Figure), ("result", Prose)]);
    } else {
        columns.extend(FIGURES.into_iter().zip([Figure, Figure, Figure, Name, Detail]));
        columns.push(("other results", Prose));
    }
    let row = |(at, Place { solver, own, .. }): (usize, &Place)| {
        let solver = &puzzle.solvers[*solver];
        let scope = if puzzle.mixes_scopes() { solver.scope.to_string() } else { String::new() };
        let mut row = vec![solver.label.clone(), scope];
        if ranking.cases == 1 {
            row.extend(only_case(own));
        } else {
            row.extend(ranking.figures(at).into_iter().chain([own.remarks()]));
        }
        row
    };
    let mut rows: Vec<Vec<String>> = ranking.places.iter().enumerate().map(row).collect();
    for at in (1..columns.len()).rev() {
        if rows.iter().all(|row| matches!(&*row[at], "" | "-")) {
            columns.remove(at);
            rows.iter_mut().for_each(|row| drop(row.remove(at)));
        }
    }
    layout::table(&columns, &rows, width)
}

/// A solver's median, range, ratio, answer and result in a run of one case.
fn only_case(own: &SolverResults) -> [String; 5] {
    let result = own.results[0];
    let range = match result.summary.values[..] {
        [least, .., most] => format!("{} – {}", units::time(least), units::time(most)),
        _ => "-".into(),
    };
    let ratio = result.ratio.map_or("-".into(), units::ratio);
    let (answer, ending) = (words::objective(result.row()), words::ending(&result.summary));
    [words::median(own, 1), range, ratio, answer, ending]
}

fn faults(puzzles: &[PuzzleResults], width: usize) -> Option<String> {
    let faults = results::faults(puzzles);
    let mut lines = vec![format!("! {}:", count(faults.len(), "fault"))];
    for row in faults.iter().take(MOST_FAULTS) {
        let solver = shorten(&results::label(&row.solver, row.build), 26);
        let case = shorten(&format!("{} {}", row.puzzle, row.case), 44);
        lines.push(layout::wrap(
            &format!("{solver} on {case}: {}", words::fault(row)),
            (2, 4),
            width,
        ));
        if !row.note.is_empty() {
            lines.push(layout::wrap(&shorten(&row.note, 270), (4, 4), width));
        }
    }
    if faults.len() > MOST_FAULTS {
        lines.push(format!("  and {} more", faults.len() - MOST_FAULTS));
    }
    (!faults.is_empty()).then(|| lines.join("\n"))
}
