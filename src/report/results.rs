//! A run's results, arranged by puzzle, family, case and solver.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::record::{
    Build, Expectation, Metric, Quantity, Row, Scope, State, Summary, group, summarise,
};
use crate::stats;
use crate::text::{natural_order, printable};

/// The results of one puzzle or user-defined task.
pub struct PuzzleResults<'a> {
    pub name: &'a str,
    /// What the summaries' medians measure.
    pub metric: Metric,
    /// By scope, then name, then build.
    pub solvers: Vec<SolverBuild<'a>>,
    /// By family, then case, then solver.
    pub results: Vec<CaseResult<'a>>,
}

/// One build of one solver.
pub struct SolverBuild<'a> {
    pub name: &'a str,
    pub build: Build,
    pub scope: Scope,
    /// The solver and its build, printable.
    pub label: String,
    /// It gave a wrong answer, or it was free to fail and did. It then gets no ratio and no rank.
    pub disqualified: bool,
}

/// How one solver did on one case.
pub struct CaseResult<'a> {
    pub summary: Summary<'a>,
    /// The case's number within the puzzle.
    pub case: usize,
    /// An index into [`PuzzleResults::solvers`].
    pub solver: usize,
    /// The median over the least median of the same case and scope. A baseline sets that mark only
    /// where no current build has a time. None without a time, or if no rival ran on the case.
    pub ratio: Option<f64>,
    /// The time is so short that it shows fixed costs, such as starting a process.
    pub too_small: bool,
}

impl<'a> CaseResult<'a> {
    pub fn row(&self) -> &'a Row {
        self.summary.row
    }

    /// The median, and at least 1, so that it has a logarithm.
    pub fn time(&self) -> Option<f64> {
        self.summary.median.map(|time| time.max(1.0))
    }

    /// Memory and work are at hand in every summary; any other metric must be the puzzle's own.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        let value = match metric {
            Metric::Memory => self.summary.peak_rss_bytes,
            Metric::Work => self.row().work,
            _ => return self.time(),
        };
        value.filter(|_| self.summary.state == State::Timed).map(|value| value.max(1) as f64)
    }
}

/// The least value that is not [too small](CaseResult::too_small).
pub fn least_measurable(metric: Metric, scope: Scope) -> f64 {
    match (metric.unit(), scope) {
        (Quantity::Nanoseconds, Scope::Solve) => 100e3,
        (Quantity::Nanoseconds, Scope::Process) => 5e6,
        _ => 0.0,
    }
}

/// The cases that weigh on a mean: those that are not too small, or all if all are.
pub fn measurable<T>(mut cases: Vec<T>, too_small: impl Fn(&T) -> bool) -> Vec<T> {
    if !cases.iter().all(&too_small) {
        cases.retain(|case| !too_small(case));
    }
    cases
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    stats::mean(values.map(f64::ln)).map(f64::exp)
}

/// The puzzles, by name.
pub fn by_puzzle(rows: &[Row]) -> Vec<PuzzleResults<'_>> {
    of_selected(rows, Metric::Wall, |_| true)
}

/// The same for some cases and solvers. A wrong answer disqualifies even if it is not among them.
pub fn of_selected(
    rows: &[Row],
    metric: Metric,
    is_selected: impl Fn(&Row) -> bool,
) -> Vec<PuzzleResults<'_>> {
    let disqualifies = |row: &&Row| row.is_wrong() || row.expectation == Some(Expectation::Allowed);
    let disqualified =
        rows.iter().filter(disqualifies).map(|row| (&*row.puzzle, &*row.solver, row.build));
    let disqualified: HashSet<_> = disqualified.collect();
    let mut summaries = summarise(rows, metric);
    summaries.retain(|summary| is_selected(summary.row));
    let puzzles = group(summaries, |summary| &summary.row.puzzle).into_iter();
    puzzles.map(|summaries| PuzzleResults::new(summaries, metric, &disqualified)).collect()
}

/// A solver's name, with its build unless that is the current one.
pub fn label(solver: &str, build: Build) -> String {
    match build {
        Build::Current => printable(solver),
        Build::Baseline => format!("{}@baseline", printable(solver)),
    }
}

impl<'a> PuzzleResults<'a> {
    /// `disqualified` holds puzzles, solvers and builds.
    fn new(
        summaries: Vec<Summary<'a>>,
        metric: Metric,
        disqualified: &HashSet<(&str, &str, Build)>,
    ) -> Self {
        let puzzle = &*summaries[0].row.puzzle;
        let key = |row: &'a Row| (row.scope, &*row.solver, row.build);
        let keys = HashSet::from_iter(summaries.iter().map(|summary| key(summary.row)));
        let solvers = keys.into_iter().map(|(scope, name, build)| {
            let disqualified = disqualified.contains(&(puzzle, name, build));
            SolverBuild { name, build, scope, label: label(name, build), disqualified }
        });
        let mut solvers: Vec<SolverBuild> = solvers.collect();
        solvers.sort_by(|a, b| {
            a.scope.cmp(&b.scope).then(natural_order(a.name, b.name)).then(a.build.cmp(&b.build))
        });
        let keys = solvers.iter().map(|solver| (solver.scope, solver.name, solver.build));
        let places: HashMap<_, usize> = keys.zip(0..).collect();

        let result = |summary: Summary<'a>| {
            let least = least_measurable(metric, summary.row.scope);
            let too_small = summary.median.is_some_and(|median| median < least);
            CaseResult {
                solver: places[&key(summary.row)],
                summary,
                case: 0,
                ratio: None,
                too_small,
            }
        };
        let mut results: Vec<CaseResult> = summaries.into_iter().map(result).collect();
        for (number, case) in results.chunk_by_mut(|a, b| a.row().case == b.row().case).enumerate()
        {
            case.iter_mut().for_each(|result| result.case = number);
            for rivals in case.chunk_by_mut(|a, b| a.row().scope == b.row().scope) {
                let qualified = |result: &&mut CaseResult| !solvers[result.solver].disqualified;
                set_ratios(rivals.iter_mut().filter(qualified).collect());
            }
        }
        Self { name: puzzle, metric, solvers, results }
    }

    pub fn families(&self) -> impl Iterator<Item = &[CaseResult<'a>]> {
        self.results.chunk_by(|a, b| a.row().family == b.row().family)
    }

    pub fn cases(&self) -> impl Iterator<Item = &[CaseResult<'a>]> {
        self.results.chunk_by(|a, b| a.case == b.case)
    }

    pub fn mixes_scopes(&self) -> bool {
        self.solvers.iter().any(|solver| solver.scope != self.solvers[0].scope)
    }

    /// What the times of this puzzle cover.
    pub fn clock(&self) -> &'static str {
        match self.solvers[0].scope {
            _ if self.mixes_scopes() => "only times of the same scope compare",
            Scope::Solve => "times cover the solve alone",
            Scope::Process => "times cover the whole process",
        }
    }

    /// A solver's label, with its scope if the puzzle has both.
    pub fn scoped_label(&self, solver: usize) -> String {
        let SolverBuild { label, scope, .. } = &self.solvers[solver];
        if self.mixes_scopes() { format!("{label} ({scope})") } else { label.clone() }
    }

    /// The results of each solver, out of `results`.
    pub fn by_solver<'b>(
        &self,
        results: impl IntoIterator<Item = &'b CaseResult<'a>>,
    ) -> Vec<SolverResults<'b>>
    where
        'a: 'b,
    {
        let mut all: Vec<SolverResults> = self.solvers.iter().map(|_| Default::default()).collect();
        for result in results {
            all[result.solver].results.push(result);
        }
        all
    }

    /// Each solver's mean ratio to the fastest, over those cases of `results` on which all
    /// solvers of its scope that have a ratio anywhere in `results` have one.
    pub fn shared_ratios(&self, results: &[&CaseResult]) -> Vec<Option<f64>> {
        let mut means = vec![None; self.solvers.len()];
        let rated = results.iter().copied().filter(|result| result.ratio.is_some());
        for rivals in group(rated, |result| result.row().scope) {
            let solvers = group(&rivals, |result| result.solver).len();
            let shared =
                rivals.chunk_by(|a, b| a.case == b.case).filter(|case| case.len() == solvers);
            let shared =
                measurable(shared.collect(), |case| case.iter().all(|result| result.too_small));
            for own in group(shared.into_iter().flatten(), |result| result.solver) {
                means[own[0].solver] = geometric_mean(own.iter().filter_map(|result| result.ratio));
            }
        }
        means
    }
}

fn set_ratios(rivals: Vec<&mut CaseResult>) {
    let least_of = |build| {
        let of_build = rivals.iter().filter(|result| result.row().build == build);
        of_build.filter_map(|result| result.time()).reduce(f64::min)
    };
    let least = least_of(Build::Current).or_else(|| least_of(Build::Baseline));
    if let (Some(least), 2..) = (least, rivals.len()) {
        rivals.into_iter().for_each(|result| result.ratio = result.time().map(|time| time / least));
    }
}

/// `results` by rising size, a list for each size.
pub fn by_size<'a: 'b, 'b>(
    results: impl IntoIterator<Item = &'b CaseResult<'a>>,
) -> Vec<Vec<&'b CaseResult<'a>>> {
    let mut sizes = group(results, |result| result.row().size);
    sizes.sort_by_key(|results| results[0].row().size);
    sizes
}

/// Whether a result without a time is somebody's fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blame {
    /// The recipe says that this should happen.
    Expected,
    /// The solver is free to fail in any way.
    Allowed,
    /// A result like any other, such as a timeout.
    Nobody,
    Fault,
}

/// A kind of result that is not a plain time; the greater, the graver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FailureKind {
    pub blame: Blame,
    pub state: State,
}

impl FailureKind {
    pub fn of(summary: &Summary) -> Option<Self> {
        let blame = match summary.row.expectation {
            _ if summary.fault.is_some() => Blame::Fault,
            _ if summary.state == State::Timed => return None,
            Some(Expectation::Met) if summary.state > State::Bounded => Blame::Expected,
            Some(Expectation::Allowed) if summary.state > State::Bounded => Blame::Allowed,
            _ => Blame::Nobody,
        };
        Some(Self { blame, state: summary.state })
    }

    /// As in `timeout (expected)`.
    pub fn words(self) -> String {
        match self.blame {
            Blame::Expected => format!("{} (expected)", self.state),
            Blame::Allowed => format!("{} (allowed)", self.state),
            Blame::Fault if self.state <= State::Memory => format!("{} (unexpected)", self.state),
            _ => self.state.to_string(),
        }
    }
}

/// Some results of one solver.
#[derive(Default)]
pub struct SolverResults<'a> {
    pub results: Vec<&'a CaseResult<'a>>,
}

impl SolverResults<'_> {
    /// The medians of the cases that have one.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.results.iter().filter_map(|result| result.summary.median)
    }

    pub fn timed(&self) -> usize {
        self.times().count()
    }

    pub fn unconfirmed(&self) -> usize {
        self.results.iter().filter(|result| result.summary.is_unconfirmed()).count()
    }

    /// The median over `cases` cases. One without a value counts as greater than any other, or a
    /// solver would gain by failing on the hard ones, or by being spared them.
    pub fn median(&self, metric: Metric, cases: usize) -> Option<f64> {
        let mut values =
            Vec::from_iter(self.results.iter().filter_map(|result| result.value(metric)));
        if 2 * values.len() <= cases {
            return None;
        }
        values.resize(cases.max(values.len()), f64::MAX);
        values.sort_by(f64::total_cmp);
        stats::median(&values)
    }

    /// How many cases met each kind of failure, the gravest first.
    pub fn failures(&self) -> Vec<(FailureKind, usize)> {
        let mut counts = BTreeMap::new();
        for failure in self.results.iter().filter_map(|result| FailureKind::of(&result.summary)) {
            *counts.entry(failure).or_insert(0) += 1;
        }
        counts.into_iter().rev().collect()
    }

    /// As in `1 invalid, 3 timeout, 2 unconfirmed`.
    pub fn remarks(&self) -> String {
        let failures = self.failures().into_iter().map(|(kind, count)| (kind.words(), count));
        let kinds = failures.chain([("unconfirmed".into(), self.unconfirmed())]);
        let kinds = kinds.filter(|&(_, count)| count > 0);
        kinds.map(|(words, count)| format!("{count} {words}")).collect::<Vec<_>>().join(", ")
    }
}

/// The faults of all puzzles. Each solver's smallest input for each kind of fault comes before
/// anyone's second, so that the first few tell the whole story.
pub fn faults<'a>(puzzles: &[PuzzleResults<'a>]) -> Vec<&'a Row> {
    let results = puzzles.iter().flat_map(|puzzle| &puzzle.results);
    let mut faults: Vec<&Row> = results.filter_map(|result| result.summary.fault).collect();
    faults.sort_by_key(|row| (Reverse(State::of(row)), row.size));
    let mut seen = HashMap::default();
    let turn = |row: &'a Row| {
        let turn =
            seen.entry((&row.puzzle, &row.solver, row.build, State::of(row))).or_insert(0_usize);
        *turn += 1;
        (*turn, row)
    };
    let mut turns: Vec<_> = faults.into_iter().map(turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, row)| row).collect()
}
