//! What a run found: a small table for each puzzle, with a row for each solver. The terminal,
//! Markdown and the page all write these tables as they are.

use super::layout::Content::{self, Detail, Figure, Name, Prose};
use super::results::{self, CaseResult, PuzzleResults, any_unconfirmed, least_measurable};
use super::speedup::{self, HeadToHead, Speedups};
use super::words::{self, shorten};
use crate::record::{Build, Metric, Outcome, Quantity, Run, Scope, Verdict, group};
use crate::stats::FEWEST_FOR_INTERVAL;
use crate::units::count;

/// Two solvers are level if neither wins everywhere and their typical ratio is under this.
const LEVEL: f64 = 1.1;
/// Inputs tie for the hardest unless one takes this many times as long. Noise stays below it, so
/// two runs name the same input.
const CLEARLY_HARDER: f64 = 1.5;
pub const ABOUT: &str = "what it is";

pub struct Table {
    pub title: String,
    pub columns: Vec<(String, Content)>,
    pub rows: Vec<Vec<String>>,
    /// Sentences that go below the table.
    pub notes: Vec<String>,
}

/// A table for each puzzle and scope, as times of different scopes do not compare. Baseline builds
/// are left to the gate's verdict.
pub fn tables(puzzle: &PuzzleResults) -> Vec<Table> {
    let (all, largest) = (&puzzle.results, puzzle.on_largest_inputs());
    let lists = puzzle.by_solver(all).into_iter().zip(puzzle.by_solver(largest)).enumerate();
    let current = lists.filter(|&(index, _)| puzzle.solvers[index].build == Build::Current);
    let solvers = current.map(|(index, (all, largest))| Solver { puzzle, index, all, largest });
    let scopes = group(solvers, |solver| puzzle.solvers[solver.index].scope);
    scopes.iter().map(|solvers| table(puzzle, solvers)).collect()
}

/// One row of a table.
struct Solver<'a> {
    puzzle: &'a PuzzleResults<'a>,
    index: usize,
    all: Vec<&'a CaseResult<'a>>,
    /// Its results on the puzzle's largest inputs.
    largest: Vec<&'a CaseResult<'a>>,
}

fn table(puzzle: &PuzzleResults, solvers: &[Solver]) -> Table {
    let scope = puzzle.solvers[solvers[0].index].scope;
    // Each solver counts its own kind of work, so there is no ratio between two.
    let plainest = puzzle.plainest(scope).filter(|_| puzzle.metric != Metric::Work);
    let base = solvers.iter().find(|solver| Some(solver.index) == plainest);
    let against = format!("against {}", base.map(Solver::name).unwrap_or_default());
    let is_one_case = puzzle.cases().count() == 1;
    let figures: &[_] = if is_one_case {
        let value = words::noun(puzzle.metric);
        &[(value, Figure), ("range", Detail), (&*against, Figure), ("answer", Detail)]
    } else {
        let finishes = ("finishes", Figure);
        &[("typical", Figure), ("worst", Figure), (&*against, Figure), ("range", Figure), finishes]
    };
    let columns = [("solver", Name), (ABOUT, Prose)].into_iter().chain(figures.iter().copied());
    let row = |solver: &Solver| {
        let [ratio, range] = solver.against(base);
        let mut row = vec![solver.name(), shorten(puzzle.solvers[solver.index].about, 80)];
        let typical = cell(puzzle, &solver.largest);
        if is_one_case {
            row.extend([typical, solver.rounds(), ratio, words::objective(solver.all[0].row())]);
        } else {
            row.extend([typical, solver.worst(), ratio, range, solver.finishes()]);
        }
        row
    };
    let notes = [partly_run(solvers), hardest(solvers), too_quick(puzzle, solvers, scope)];
    let mut table = Table {
        title: title(puzzle, scope),
        columns: columns.map(|(heading, content)| (heading.into(), content)).collect(),
        rows: solvers.iter().map(row).collect(),
        notes: Vec::new(),
    };
    table.notes.extend(faster_of_one_case(solvers).filter(|_| is_one_case));
    table.notes.extend(notes.into_iter().flatten());
    for column in (1..table.columns.len()).rev() {
        if table.rows.iter().all(|row| row[column].is_empty()) {
            table.remove_column(column);
        }
    }
    table
}

impl Table {
    pub fn columns(&self) -> Vec<(&str, Content)> {
        self.columns.iter().map(|(heading, content)| (&**heading, *content)).collect()
    }

    /// Returns the cells of the column.
    pub fn remove_column(&mut self, column: usize) -> Vec<String> {
        self.columns.remove(column);
        self.rows.iter_mut().map(|row| row.remove(column)).collect()
    }
}

/// As in `boggle: time of the solve alone, on the 13 largest of 47 cases (n = 1000, the …)`.
fn title(puzzle: &PuzzleResults, scope: Scope) -> String {
    let (all, largest) = (puzzle.cases().count(), puzzle.on_largest_inputs());
    let cases = match largest.chunk_by(|a, b| a.case == b.case).count() {
        largest if largest == all => count(all, "case"),
        largest => format!("the {largest} largest of {all} cases"),
    };
    let size = puzzle
        .largest_size()
        .map(|size| format!(" (n = {size}, {})", words::meaning_of_size(largest[0].row())));
    let measured = words::measured(puzzle.metric, scope);
    format!("{}: {measured}, on {cases}{}", shorten(puzzle.name, 40), size.unwrap_or_default())
}

/// The typical value of one solver's `results`, or else its failure.
pub fn cell(puzzle: &PuzzleResults, results: &[&CaseResult]) -> String {
    match (results::typical(results), results::gravest(results)) {
        (Some(value), _) => {
            words::mark(any_unconfirmed(results)).to_owned() + &puzzle.metric.show(value)
        }
        (None, Some(failed)) => words::failure(failed),
        (None, None) => "not run".into(),
    }
}

/// A failure counts as the highest value. Positive floats are in the order of their bits.
fn cost(result: &CaseResult) -> u64 {
    result.value().unwrap_or(f64::INFINITY).to_bits()
}

impl Solver<'_> {
    fn name(&self) -> String {
        shorten(self.puzzle.solvers[self.index].name, 40)
    }

    fn worst(&self) -> String {
        let slowest = self.largest.iter().copied().max_by_key(|result| cost(result));
        cell(self.puzzle, results::gravest(&self.largest).or(slowest).as_slice())
    }

    /// The spread of its rounds on the only case.
    fn rounds(&self) -> String {
        let spread = speedup::spread(self.all[0]).filter(|(low, high)| low < high);
        let show = |value| self.puzzle.metric.show(value);
        spread.map(|(low, high)| format!("{} to {}", show(low), show(high))).unwrap_or_default()
    }

    /// The largest size up to which it finished every case, or else how many cases it finished.
    fn finishes(&self) -> String {
        let generated = self.all.iter().copied().filter(|it| results::is_generated(it.row()));
        let sizes = results::by_size(generated);
        let clean = Vec::from_iter(sizes.iter().take_while(|it| results::gravest(it).is_none()));
        let finished = self.all.iter().filter(|result| result.failure().is_none()).count();
        // A size would hide that it failed on a file of the user's.
        let explains_failures = clean.len() < sizes.len() || finished == self.all.len();
        match clean.last() {
            Some(largest) if explains_failures => format!("n ≤ {}", largest[0].row().size),
            _ => format!("{finished} of {}", self.all.len()),
        }
    }

    fn is_disqualified(&self) -> bool {
        self.puzzle.solvers[self.index].disqualified
    }

    /// Its ratio to `base`, as in `376× faster`, and the range of that ratio.
    fn against(&self, base: Option<&Solver>) -> [String; 2] {
        if self.is_disqualified() {
            let is_wrong = self.all.iter().any(|result| result.row().is_wrong());
            return [if is_wrong { "wrong answer" } else { "failed" }.into(), String::new()];
        }
        let base = base.filter(|base| base.index != self.index);
        let pair = base.and_then(|base| HeadToHead::of(self.puzzle, &base.all, &self.all));
        let Some(pair) = pair else { return Default::default() };
        let (better, worse) = match self.puzzle.metric.unit() {
            Quantity::Nanoseconds => ("faster", "slower"),
            Quantity::Bytes | Quantity::Count => ("less", "more"),
        };
        let level = if pair.is_one_case { "too close to tell" } else { "within 10%" };
        let (is_level, mark) = (is_level(&pair), words::mark(pair.is_unconfirmed));
        let (Speedups { median, lowest, highest }, word) = if pair.speedups.median.most < 1.0 {
            (pair.speedups.inverse(), worse)
        } else {
            (pair.speedups, better)
        };
        let range = (lowest.least != highest.least).then(|| format!("{lowest} to {highest}"));
        match median.least {
            _ if is_level => [format!("{mark}{level}"), range.unwrap_or_default()],
            ..1.0 => ["unclear".into(), range.unwrap_or_default()],
            _ => [format!("{mark}{median} {word}"), range.unwrap_or_default()],
        }
    }

    /// The kinds of input that it found hardest: those on which it failed at the smallest size, or
    /// else those that took longest. None if there is nothing to choose from.
    fn hardest(&self) -> Option<Vec<&str>> {
        let failed = self.all.iter().copied().filter(|result| result.failure().is_some());
        let first_failed = match self.puzzle.largest_size() {
            Some(_) => results::by_size(failed).into_iter().next().unwrap_or_default(),
            None => failed.collect(),
        };
        let (candidates, hardest) = if first_failed.is_empty() {
            let worst = self.largest.iter().max_by_key(|result| cost(result))?;
            let least = least_measurable(self.puzzle.metric, worst.row().scope);
            let bar = worst.value().filter(|&value| value >= least)? / CLEARLY_HARDER;
            let close = self.largest.iter().copied().filter(|it| it.value() > Some(bar));
            (&self.largest, close.collect())
        } else {
            (&self.all, first_failed)
        };
        let kind = results::kind_of_input;
        let has_choice = candidates.iter().any(|it| kind(it.row()) != kind(candidates[0].row()));
        let kinds = group(hardest.iter().map(|result| kind(result.row())), |&kind| kind);
        has_choice.then(|| kinds.iter().map(|same| same[0]).collect())
    }
}

/// Whether the results do not tell two solvers apart.
fn is_level(pair: &HeadToHead) -> bool {
    let Speedups { median, lowest, highest } = pair.speedups;
    let (Some(median), Some(lowest), Some(highest)) =
        (median.exact(), lowest.exact(), highest.exact())
    else {
        return false;
    };
    (lowest..=highest).contains(&1.0) && (pair.is_one_case || median.max(1.0 / median) < LEVEL)
}

/// Which solver won a run of one case, against the runner-up.
fn faster_of_one_case(solvers: &[Solver]) -> Option<String> {
    let mut order = Vec::from_iter(solvers.iter().filter(|solver| !solver.is_disqualified()));
    order.sort_by_key(|solver| cost(solver.all[0]));
    let [best, next, ..] = order[..] else { return None };
    best.all[0].value().filter(|_| best.puzzle.metric.unit() == Quantity::Nanoseconds)?;
    let pair = HeadToHead::of(best.puzzle, &next.all, &best.all)?;
    let (winner, loser) = (best.name(), next.name());
    let caveat = match best.all[0].summary.values.len() {
        1 => ", in a single round",
        2..FEWEST_FOR_INTERVAL => ", in too few rounds to be sure",
        _ => "",
    };
    Some(match next.all[0].failure() {
        Some(_) => format!("{winner} finished, and {loser} did not."),
        None if is_level(&pair) => {
            format!("These rounds do not show whether {winner} or {loser} is faster.")
        }
        None => format!("{winner} is {} faster than {loser}{caveat}.", pair.speedups.median),
    })
}

/// A solver that was spared some of the largest cases must not look better for it unnoticed.
fn partly_run(solvers: &[Solver]) -> Option<String> {
    let most = solvers.iter().map(|solver| solver.largest.len()).max()?;
    let spared = solvers.iter().filter(|solver| (1..most).contains(&solver.largest.len()));
    let spared = spared.map(|solver| format!("{} on {}", solver.name(), solver.largest.len()));
    let spared = words::list(spared, 6);
    (!spared.is_empty()).then(|| format!("Some ran on fewer of these cases: {spared}."))
}

/// As in `Hardest input: star for naive; trap-chain for dp and propagate.`
fn hardest(solvers: &[Solver]) -> Option<String> {
    let named = solvers.iter().filter(|solver| !solver.is_disqualified()).filter_map(|solver| {
        let inputs = match solver.hardest()?[..] {
            [only] => shorten(only, 40),
            [one, other] => format!("{} and {} tie", shorten(one, 40), shorten(other, 40)),
            _ => "several tie".into(),
        };
        Some((inputs, solver.name()))
    });
    let alike = group(named, |(inputs, _)| inputs.clone());
    let parts = Vec::from_iter(alike.iter().take(6).map(|solvers| {
        let names = words::list(solvers.iter().map(|(_, name)| name.clone()), 6);
        format!("{} for {names}", solvers[0].0)
    }));
    (!parts.is_empty()).then(|| format!("Hardest input: {}.", parts.join("; ")))
}

fn too_quick(puzzle: &PuzzleResults, solvers: &[Solver], scope: Scope) -> Option<String> {
    let least = least_measurable(puzzle.metric, scope);
    let mut results = solvers.iter().flat_map(|solver| &solver.all);
    let all_are = results.all(|result| result.value().is_some_and(|value| value < least));
    all_are.then(|| format!("Times under {} are largely overhead.", puzzle.metric.show(least)))
}

/// What the columns and marks of `tables` mean, for those that occur.
pub fn legend(tables: &[Table]) -> String {
    let cells = || tables.iter().flat_map(|table| &table.rows).flat_map(|row| &row[1..]);
    let mut columns = tables.iter().flat_map(|table| &table.columns);
    let mut sentences = Vec::new();
    if columns.any(|column| column.0 == "typical") && cells().any(|cell| cell.contains('×')) {
        sentences.push("Ratios go by the largest inputs of each family that both solvers finish.");
    }
    if cells().any(|cell| cell.contains('>') && cell.contains('×')) {
        sentences.push("A > means that a timeout was counted as the time limit.");
    }
    if cells().any(|cell| cell.starts_with('?')) {
        sentences.push(super::UNCONFIRMED);
    }
    sentences.join(" ")
}

/// Whether all answers were verified, and how many.
pub fn answers(run: &Run) -> String {
    let answers = || run.rows.iter().filter(|row| row.outcome == Outcome::Finished);
    let all = answers().count();
    let confirmed = answers().filter(|row| row.verdict == Some(Verdict::Confirmed)).count();
    let wrong = answers().filter(|row| row.is_wrong()).count();
    let expected = answers().filter(|row| row.is_wrong() && !row.is_fault()).count();
    match all {
        0 => return "No execution gave an answer.".into(),
        1 if confirmed == 1 => return "The one answer was verified.".into(),
        _ if confirmed == all && compares_outputs(run) => {
            return format!("The outputs agree: all {all} answers were verified.");
        }
        _ if confirmed == all => return format!("All {all} answers were verified."),
        _ => {}
    }
    let others = [
        (wrong - expected, "wrong"),
        (expected, "wrong, from solvers that may fail"),
        (all - confirmed - wrong, "unconfirmed"),
    ];
    let others = others.iter().filter(|(number, _)| *number > 0);
    let others: String = others.map(|(number, what)| format!("; {number} {what}")).collect();
    let differ = (1..all).contains(&wrong) && compares_outputs(run);
    let differ = if differ { "The outputs differ. " } else { "" };
    format!("{differ}Verified {confirmed} of {}{others}.", count(all, "answer"))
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
