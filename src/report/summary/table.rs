//! The table of a puzzle's solvers, and the sentences below it.

use itertools::{Itertools, izip};

use crate::record::{Build, Metric, Scope, group};
use crate::report::document::Content::{Description, Detail, Name, Number};
use crate::report::document::{Document, TableRow};
use crate::report::results::{self, CaseResult, PuzzleResults, SolverBuild, least_measurable};
use crate::report::speedup::Speedups;
use crate::report::words;
use crate::stats::FEWEST_FOR_INTERVAL;
use crate::text::{list, shorten};
use crate::units::count;

/// A ratio under this is shown as `within 10%`, unless one solver wins on every case.
const LEAST_RATIO: f64 = 1.1;
/// An input is the hardest if it takes this many times as long as any other. Noise stays below
/// that, so two runs name the same input.
const CLEARLY_HARDER: f64 = 1.5;
const MOST_NAMED: usize = 6;

/// One row of a table.
struct SolverRow<'a> {
    puzzle: &'a PuzzleResults<'a>,
    solver: &'a SolverBuild<'a>,
    all: Vec<&'a CaseResult<'a>>,
    /// Its results on the puzzle's largest inputs.
    largest: Vec<&'a CaseResult<'a>>,
}

/// Adds a table for each scope, as times of different scopes do not compare. Baseline builds are
/// left to the gate's verdict.
pub fn add(document: &mut Document, puzzle: &PuzzleResults, has_title: bool) {
    let (all, largest) = (puzzle.by_solver(&puzzle.results), puzzle.on_largest_inputs());
    let rows = izip!(&puzzle.solvers, all, puzzle.by_solver(largest))
        .filter(|(solver, ..)| solver.build == Build::Current)
        .map(|(solver, all, largest)| SolverRow { puzzle, solver, all, largest });
    let is_one_case = puzzle.cases().count() == 1;
    for rows in group(rows, |it| it.solver.scope) {
        let scope = rows[0].solver.scope;
        if has_title {
            document.heading(title(puzzle, scope));
        }
        // Each solver counts its own kind of work, so there is no ratio between two.
        let base = puzzle.ratio_base(scope).filter(|_| puzzle.metric != Metric::Work);
        let base = rows.iter().find(|it| Some(it.all[0].solver) == base);
        document.table(rows.iter().map(|row| row.cells(base, is_one_case)));
        let notes = [partly_run(&rows), hardest(&rows), too_quick(&rows)];
        document.list(notes.into_iter().flatten());
        if is_one_case && let Some(winner) = winner(&rows) {
            document.verdict = format!("{} {winner}", document.verdict).trim_start().into();
        }
    }
}

/// As in `boggle: time of the solve alone, on the 13 largest of 47 cases (n = 1000, the …)`.
fn title(puzzle: &PuzzleResults, scope: Scope) -> String {
    let (all, largest) = (puzzle.cases().count(), puzzle.on_largest_inputs());
    let cases = match largest.iter().map(|result| &result.row().case).dedup().count() {
        largest if largest == all => count(all, "case"),
        largest => format!("the {largest} largest of {all} cases"),
    };
    let size = words::largest_size(puzzle).map(|size| format!(" ({size})")).unwrap_or_default();
    let measured = words::measured(puzzle.metric, scope);
    format!("{}: {measured}, on {cases}{size}", shorten(puzzle.name, 40))
}

impl SolverRow<'_> {
    fn name(&self) -> String {
        shorten(self.solver.name, 40)
    }

    fn cells(&self, base: Option<&Self>, is_one_case: bool) -> TableRow {
        let metric = self.puzzle.metric;
        let (ratio, range) = self.against(base).unwrap_or_default();
        let ratio =
            Number.cell(&format!("against {}", base.map(Self::name).unwrap_or_default()), ratio);
        let typical = words::typical(metric, &self.largest);
        let about = Description.cell("what it is", shorten(self.solver.about, 80));
        let mut row = vec![Name.cell("solver", self.name()), about];
        if is_one_case {
            let spread = self.all[0].spread().filter(|(low, high)| low < high);
            let spread =
                spread.map(|(low, high)| [low, high].map(|it| metric.show(it)).join(" to "));
            row.extend([
                Number.cell(words::noun(metric), typical),
                Detail.cell("range", spread.unwrap_or_default()),
                ratio,
                Detail.cell("answer", words::objective(self.all[0].row())),
            ]);
        } else {
            let worst = words::typical(metric, results::worst(&self.largest).as_slice());
            row.extend([
                Number.cell("typical", typical),
                Number.cell("worst", worst),
                ratio,
                Number.cell("range", range),
                Number.cell("finishes", self.finishes()),
            ]);
        }
        row
    }

    /// The largest size up to which it finished every case, or else how many cases it finished.
    fn finishes(&self) -> String {
        let generated = self.all.iter().copied().filter(|it| results::is_generated(it.row()));
        let sizes = results::by_size(generated);
        let clean = Vec::from_iter(sizes.iter().take_while(|it| !results::any_failed(it)));
        let finished = self.all.iter().filter(|result| result.failure().is_none()).count();
        // A size would hide that it failed on a file of the user's.
        let explains_failures = clean.len() < sizes.len() || finished == self.all.len();
        match clean.last() {
            Some(largest) if explains_failures => format!("n ≤ {}", largest[0].row().size),
            _ => format!("{finished} of {}", self.all.len()),
        }
    }

    /// Its ratio to `base`, as in `376× faster`, and the range of that ratio over the cases.
    fn against(&self, base: Option<&Self>) -> Option<(String, String)> {
        if self.solver.disqualified {
            let is_wrong = self.all.iter().any(|result| result.row().is_wrong());
            return Some((if is_wrong { "wrong answer" } else { "failed" }.into(), String::new()));
        }
        let base = base.filter(|base| base.solver.name != self.solver.name)?;
        let [worse, better] = self.puzzle.metric.comparatives();
        let (Speedups { median, lowest, highest, is_too_close }, word) =
            match self.speedups_over(base)? {
                speedups if speedups.median.most < 1.0 => (base.speedups_over(self)?, worse),
                speedups => (speedups, better),
            };
        let unconfirmed = [self, base].iter().any(|it| results::any_unconfirmed(&it.all));
        let ratio = match median.least {
            _ if is_too_close => "too close to tell".into(),
            ..1.0 => "unclear".into(),
            _ if median.most < LEAST_RATIO && lowest.least <= 1.0 => "within 10%".into(),
            _ => words::mark(unconfirmed, format!("{median} {word}")),
        };
        let range = (lowest.least != highest.least).then(|| format!("{lowest} to {highest}"));
        Some((ratio, range.unwrap_or_default()))
    }

    fn speedups_over(&self, other: &Self) -> Option<Speedups> {
        Speedups::on_largest_inputs(&other.all, &self.all, self.least_measurable())
    }

    fn least_measurable(&self) -> f64 {
        least_measurable(self.puzzle.metric, self.solver.scope)
    }

    /// The kind of input on which it failed at the smallest size, or else took clearly the longest.
    /// None if there is a tie, or only one kind.
    fn hardest(&self) -> Option<&str> {
        let kind = |result| results::kind_of_input(CaseResult::row(result));
        let (rivals, hardest) = if results::any_failed(&self.all) {
            // The user's own files have no order of size.
            let size = |it: &&CaseResult| results::is_generated(it.row()).then_some(it.row().size);
            let failed = self.all.iter().copied().filter(|it| it.failure().is_some());
            (&self.all, failed.min_set_by_key(size))
        } else {
            let worst =
                results::worst(&self.largest).filter(|it| it.cost() >= self.least_measurable())?;
            let is_close = |it: &&CaseResult| it.cost() > worst.cost() / CLEARLY_HARDER;
            (&self.largest, self.largest.iter().copied().filter(is_close).collect())
        };
        let only = hardest.into_iter().map(kind).all_equal_value().ok()?;
        rivals.iter().any(|result| kind(result) != only).then_some(only)
    }
}

/// Which solver won a run of one case, against the runner-up.
fn winner(rows: &[SolverRow]) -> Option<String> {
    let sound = rows.iter().filter(|it| !it.solver.disqualified && it.puzzle.metric.is_time());
    let (best, next) =
        sound.sorted_by(|a, b| a.all[0].cost().total_cmp(&b.all[0].cost())).next_tuple()?;
    let (winner, loser) = (best.name(), next.name());
    let Speedups { median, is_too_close, .. } = best.speedups_over(next)?;
    let caveat = match best.all[0].summary.values.len() {
        1 => ", in a single round",
        2..FEWEST_FOR_INTERVAL => ", in too few rounds to be sure",
        _ => "",
    };
    Some(if next.all[0].failure().is_some() {
        format!("{winner} finished, and {loser} did not.")
    } else if is_too_close {
        format!("These rounds do not show whether {winner} or {loser} is faster.")
    } else {
        format!("{winner} is {median} faster than {loser}{caveat}.")
    })
}

/// Names the solvers that ran on only some of the largest cases, as that may flatter them.
fn partly_run(rows: &[SolverRow]) -> Option<String> {
    let most = rows.iter().map(|it| it.largest.len()).max()?;
    let spared = rows.iter().filter(|it| (1..most).contains(&it.largest.len()));
    let spared =
        list(spared.map(|it| format!("{} on {}", it.name(), it.largest.len())), MOST_NAMED);
    (!spared.is_empty()).then(|| format!("Some ran on fewer of these cases: {spared}."))
}

/// As in `Hardest input: star for naive; trap-chain for dp and propagate.`
fn hardest(rows: &[SolverRow]) -> Option<String> {
    let sound = rows.iter().filter(|it| !it.solver.disqualified);
    let alike = group(sound.filter_map(|it| Some((it.hardest()?, it.name()))), |&(input, _)| input);
    let mut parts = alike.iter().take(MOST_NAMED).map(|same| {
        format!("{} for {}", shorten(same[0].0, 40), list(same.iter().map(|it| &it.1), MOST_NAMED))
    });
    (!alike.is_empty()).then(|| format!("Hardest input: {}.", parts.join("; ")))
}

fn too_quick(rows: &[SolverRow]) -> Option<String> {
    let (metric, least) = (rows[0].puzzle.metric, rows[0].least_measurable());
    let all_are = rows.iter().flat_map(|it| &it.all).all(|result| result.cost() < least);
    all_are.then(|| format!("Times under {} are largely overhead.", metric.show(least)))
}
