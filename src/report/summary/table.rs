//! The table of a puzzle's solvers, and the sentences below it.

use itertools::Itertools;

use crate::record::{Build, Metric, Scope, group};
use crate::report::document::Content::{Description, Detail, Name, Number};
use crate::report::document::{Column, Document};
use crate::report::results::{self, CaseResult, PuzzleResults, SolverBuild, least_measurable};
use crate::report::speedup::Speedups;
use crate::report::words;
use crate::stats::FEWEST_FOR_INTERVAL;
use crate::text::{list, shorten};
use crate::units::count;

/// A ratio under this is shown as `within 10%`.
const LEVEL: f64 = 1.1;
/// An input is the hardest if it takes this many times as long as any other. Noise stays below
/// that, so two runs name the same input.
const CLEARLY_HARDER: f64 = 1.5;
const MOST_NAMED: usize = 6;

/// One row of a table.
struct Entrant<'a> {
    puzzle: &'a PuzzleResults<'a>,
    solver: &'a SolverBuild<'a>,
    name: String,
    all: Vec<&'a CaseResult<'a>>,
    /// Its results on the puzzle's largest inputs.
    largest: Vec<&'a CaseResult<'a>>,
}

/// Adds a table for each scope, as times of different scopes do not compare. Baseline builds are
/// left to the gate's verdict.
pub fn add(document: &mut Document, puzzle: &PuzzleResults, has_title: bool) {
    let (all, largest) = (&puzzle.results, puzzle.on_largest_inputs());
    let entrants =
        itertools::izip!(&puzzle.solvers, puzzle.by_solver(all), puzzle.by_solver(largest));
    let entrants = entrants.map(|(solver, all, largest)| Entrant {
        puzzle,
        solver,
        name: shorten(solver.name, 40),
        all,
        largest,
    });
    let is_one_case = puzzle.cases().count() == 1;
    for entrants in
        group(entrants.filter(|it| it.solver.build == Build::Current), |it| it.solver.scope)
    {
        let scope = entrants[0].solver.scope;
        if has_title {
            document.heading(title(puzzle, scope));
        }
        // Each solver counts its own kind of work, so there is no ratio between two.
        let base = puzzle.ratio_base(scope).filter(|_| puzzle.metric != Metric::Work);
        let base = entrants.iter().find(|it| Some(it.all[0].solver) == base);
        document.table(entrants.iter().map(|entrant| entrant.row(base, is_one_case)));
        let notes = [partly_run(&entrants), hardest(&entrants), too_quick(&entrants)];
        document.list(notes.into_iter().flatten());
        if is_one_case && let Some(winner) = winner(&entrants) {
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

impl Entrant<'_> {
    fn row(&self, base: Option<&Self>, is_one_case: bool) -> Vec<Column> {
        let metric = self.puzzle.metric;
        let (ratio, range) = self.against(base).unwrap_or_default();
        let ratio = Number.cell(&format!("against {}", base.map_or("", |it| &it.name)), ratio);
        let typical = words::typical(metric, &self.largest);
        let about = Description.cell("what it is", shorten(self.solver.about, 80));
        let mut row = vec![Name.cell("solver", &self.name), about];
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
            row.extend([
                Number.cell("typical", typical),
                Number.cell(
                    "worst",
                    words::typical(metric, results::worst(&self.largest).as_slice()),
                ),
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
        let clean = Vec::from_iter(sizes.iter().take_while(|it| results::gravest(it).is_none()));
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
        let (Speedups { median, lowest, highest }, word) = match self.speedups_over(base)? {
            speedups if speedups.median.most < 1.0 => (base.speedups_over(self)?, worse),
            speedups => (speedups, better),
        };
        let ratio = match median.least {
            ..1.0 => "unclear".into(),
            _ if median.most < LEVEL => "within 10%".into(),
            _ => format!("{median} {word}"),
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

    /// The one kind of input, of several, on which it failed at the smallest size, or else took
    /// clearly the longest.
    fn hardest(&self) -> Option<&str> {
        let kind = |result| results::kind_of_input(CaseResult::row(result));
        let mut hardest =
            self.all.iter().copied().filter(|it| it.failure().is_some()).collect_vec();
        let rivals = if hardest.is_empty() { &self.largest } else { &self.all };
        if hardest.is_empty() {
            let worst =
                results::worst(rivals)?.value().filter(|&it| it >= self.least_measurable())?;
            hardest.extend(rivals.iter().filter(|it| it.cost() > worst / CLEARLY_HARDER));
        } else if self.puzzle.largest_size().is_some() {
            hardest = hardest.into_iter().min_set_by_key(|result| result.row().size);
        }
        let only = hardest.into_iter().map(kind).all_equal_value().ok()?;
        rivals.iter().any(|result| kind(result) != only).then_some(only)
    }
}

/// Which solver won a run of one case, against the runner-up.
fn winner(entrants: &[Entrant]) -> Option<String> {
    let sound = entrants.iter().filter(|it| !it.solver.disqualified && it.puzzle.metric.is_time());
    let (best, next) =
        sound.sorted_by(|a, b| a.all[0].cost().total_cmp(&b.all[0].cost())).next_tuple()?;
    let (winner, loser, (_, slowest)) = (&best.name, &next.name, best.all[0].spread()?);
    let caveat = match best.all[0].summary.values.len() {
        1 => ", in a single round",
        2..FEWEST_FOR_INTERVAL => ", in too few rounds to be sure",
        _ => "",
    };
    Some(match next.all[0].spread() {
        None => format!("{winner} finished, and {loser} did not."),
        Some((fastest, _)) if fastest <= slowest => {
            format!("These rounds do not show whether {winner} or {loser} is faster.")
        }
        _ => {
            format!("{winner} is {} faster than {loser}{caveat}.", best.speedups_over(next)?.median)
        }
    })
}

/// A solver that was spared some of the largest cases must not look better for it unnoticed.
fn partly_run(entrants: &[Entrant]) -> Option<String> {
    let most = entrants.iter().map(|it| it.largest.len()).max()?;
    let spared = entrants.iter().filter(|it| (1..most).contains(&it.largest.len()));
    let spared = list(spared.map(|it| format!("{} on {}", it.name, it.largest.len())), MOST_NAMED);
    (!spared.is_empty()).then(|| format!("Some ran on fewer of these cases: {spared}."))
}

/// As in `Hardest input: star for naive; trap-chain for dp and propagate.`
fn hardest(entrants: &[Entrant]) -> Option<String> {
    let sound = entrants.iter().filter(|it| !it.solver.disqualified);
    let alike = group(sound.filter_map(|it| Some((it.hardest()?, &it.name))), |&(input, _)| input);
    let mut parts = alike.iter().take(MOST_NAMED).map(|same| {
        format!("{} for {}", shorten(same[0].0, 40), list(same.iter().map(|it| it.1), MOST_NAMED))
    });
    (!alike.is_empty()).then(|| format!("Hardest input: {}.", parts.join("; ")))
}

fn too_quick(entrants: &[Entrant]) -> Option<String> {
    let (metric, least) = (entrants[0].puzzle.metric, entrants[0].least_measurable());
    let all_are = entrants.iter().flat_map(|it| &it.all).all(|result| result.cost() < least);
    all_are.then(|| format!("Times under {} are largely overhead.", metric.show(least)))
}
