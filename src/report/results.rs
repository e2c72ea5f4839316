//! A run's results, arranged by puzzle, family, case and solver.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::record::{
    Build, Expectation, Metric, Row, Run, Scope, State, Summary, group, summarise,
};
use crate::stats;
use crate::text::{natural_order, printable};

/// The results of one puzzle or user-defined task.
pub struct PuzzleResults<'a> {
    pub name: &'a str,
    /// What the results measure.
    pub metric: Metric,
    /// By scope, and then in the order of `run.json`, or by name without one.
    pub solvers: Vec<SolverBuild<'a>>,
    /// By family, then case, then scope.
    pub results: Vec<CaseResult<'a>>,
}

/// One build of one solver.
pub struct SolverBuild<'a> {
    pub name: &'a str,
    pub build: Build,
    pub scope: Scope,
    /// Its place in `run.json`.
    listed: Option<usize>,
    /// What a built-in solver does, or the command of another.
    pub about: &'a str,
    /// Its lowest time limit, in nanoseconds. None unless the results are wall times.
    pub time_limit: Option<f64>,
    /// It gave a wrong answer, or it was free to fail and did. It then gets no ratio.
    pub disqualified: bool,
}

/// How one solver did on one case.
pub struct CaseResult<'a> {
    pub summary: Summary<'a>,
    /// An index into [`PuzzleResults::solvers`].
    pub solver: usize,
    /// For a timeout, the time limit, if it is known and the results are wall times.
    pub passed_limit: Option<f64>,
}

impl<'a> CaseResult<'a> {
    pub fn row(&self) -> &'a Row {
        self.summary.row
    }

    /// The median of the rounds, and at least 1, so that it has a logarithm.
    pub fn value(&self) -> Option<f64> {
        self.summary.median.map(|value| value.max(1.0))
    }

    /// The value. A failure counts as the highest, or a solver would gain by failing on hard cases.
    pub fn cost(&self) -> f64 {
        self.value().unwrap_or(f64::INFINITY)
    }

    /// The interval of the median, or the range of the rounds where they are too few for one.
    pub fn spread(&self) -> Option<(f64, f64)> {
        let interval = stats::median_interval(&self.summary.values)?;
        Some((interval.low.max(1.0), interval.high.max(1.0)))
    }

    /// Why there is no value. A case is skipped after a timeout, and so counts as one.
    pub fn failure(&self) -> Option<State> {
        match self.summary.state {
            State::Timed => None,
            State::Skipped => Some(State::Timeout),
            state => Some(state),
        }
    }
}

/// The shortest time worth comparing. Below it, fixed costs such as starting a process dominate.
pub fn least_measurable(metric: Metric, scope: Scope) -> f64 {
    match scope {
        _ if !metric.is_time() => 0.0,
        Scope::Solve => 100e3,
        Scope::Process => 5e6,
    }
}

/// The selected results of each puzzle. A wrong answer disqualifies even if it is not selected.
pub fn by_puzzle<'a>(
    run: &'a Run,
    metric: Metric,
    is_selected: impl Fn(&Row) -> bool,
) -> Vec<PuzzleResults<'a>> {
    let disqualifies = |row: &&Row| row.is_wrong() || row.expectation == Some(Expectation::Allowed);
    let failed = run.rows.iter().filter(disqualifies);
    let failed = HashSet::from_iter(failed.map(|row| (&row.puzzle, &row.solver, row.build)));
    let setups = run.info.iter().flat_map(|info| &info.solvers).enumerate();
    let setups = setups.into_group_map_by(|(_, setup)| (&*setup.puzzle, &*setup.name));
    let as_limit = |ns: u64| (metric == Metric::Wall).then_some(ns as f64);
    let describe = |&Row { ref puzzle, ref solver, build, scope, .. }: &'a Row| {
        let setups = setups.get(&(&**puzzle, &**solver)).map_or(&[][..], Vec::as_slice);
        let limit = setups.iter().map(|(_, setup)| setup.limits.time_ns).min();
        let limit = limit.or(run.info.as_ref().map(|info| info.limits.time_ns));
        let about = setups.first().and_then(|(_, it)| it.about.as_ref().or(it.command.as_ref()));
        SolverBuild {
            name: solver,
            build,
            scope,
            listed: setups.first().map(|&(place, _)| place),
            about: about.map_or("", String::as_str),
            time_limit: limit.and_then(as_limit),
            disqualified: failed.contains(&(puzzle, solver, build)),
        }
    };
    let mut summaries = summarise(&run.rows, metric);
    // A solver that finished without this measurement has nothing to show.
    summaries.retain(|it| is_selected(it.row) && (it.state != State::Timed || it.median.is_some()));
    let puzzle = |summaries: Vec<Summary<'a>>| {
        let key = |row: &'a Row| (row.scope, &*row.solver, row.build);
        let examples = summaries.iter().map(|summary| summary.row).unique_by(|row| key(row));
        let mut solvers = Vec::from_iter(examples.map(describe));
        solvers.sort_by(|a, b| natural_order(a.name, b.name).then(a.build.cmp(&b.build)));
        solvers.sort_by_key(|solver| (solver.scope, solver.listed));
        let keys = solvers.iter().map(|solver| (solver.scope, solver.name, solver.build));
        let (name, places) = (&*summaries[0].row.puzzle, HashMap::from_iter(keys.zip(0..)));
        let results = summaries.into_iter().map(|summary| {
            let solver: usize = places[&key(summary.row)];
            let limit = summary.row.time_limit_ns.and_then(as_limit).or(solvers[solver].time_limit);
            let timed_out = matches!(summary.state, State::Timeout | State::Skipped);
            CaseResult { solver, summary, passed_limit: limit.filter(|_| timed_out) }
        });
        PuzzleResults { name, metric, results: results.collect(), solvers }
    };
    group(summaries, |summary| &summary.row.puzzle).into_iter().map(puzzle).collect()
}

impl<'a> PuzzleResults<'a> {
    pub fn families(&self) -> impl Iterator<Item = &[CaseResult<'a>]> {
        self.results.chunk_by(|a, b| a.row().family == b.row().family)
    }

    pub fn cases(&self) -> impl Iterator<Item = &[CaseResult<'a>]> {
        self.results.chunk_by(|a, b| a.row().case == b.row().case)
    }

    /// The largest size of a generated case. The user's own files have no order of difficulty.
    pub fn largest_size(&self) -> Option<u64> {
        let rows = self.cases().map(|case| case[0].row());
        rows.filter(|row| is_generated(row)).map(|row| row.size).max()
    }

    /// The results at the [largest size](Self::largest_size), or all if there is none.
    pub fn on_largest_inputs(&self) -> Vec<&CaseResult<'a>> {
        let size = self.largest_size();
        let is_largest = |row: &Row| size.is_none_or(|size| row.size == size && is_generated(row));
        self.results.iter().filter(|result| is_largest(result.row())).collect()
    }

    pub fn mixes_scopes(&self) -> bool {
        self.solvers[0].scope != self.solvers[self.solvers.len() - 1].scope
    }

    /// A solver's name with its build, and with its scope if the puzzle has both.
    pub fn label(&self, solver: usize) -> String {
        let SolverBuild { name, build, scope, .. } = &self.solvers[solver];
        let label = printable(&build.label(name));
        if self.mixes_scopes() { format!("{label} ({scope})") } else { label }
    }

    /// `results`, in a list for each solver.
    pub fn by_solver<'b>(
        &self,
        results: impl IntoIterator<Item = &'b CaseResult<'a>>,
    ) -> Vec<Vec<&'b CaseResult<'a>>> {
        let mut all = vec![Vec::new(); self.solvers.len()];
        results.into_iter().for_each(|result| all[result.solver].push(result));
        all
    }

    /// The solver of `scope` that ratios are relative to: the first that is not disqualified and
    /// has a time or a timeout.
    pub fn ratio_base(&self, scope: Scope) -> Option<usize> {
        let measured =
            self.results.iter().filter(|it| it.failure().is_none_or(|it| it == State::Timeout));
        let is_eligible = |&at: &usize| {
            let solver = &self.solvers[at];
            solver.scope == scope && solver.build == Build::Current && !solver.disqualified
        };
        measured.map(|result| result.solver).filter(is_eligible).min()
    }
}

/// Whether a family made the case, so that its size is the `n` that was asked for. A CSV file may
/// have lost its seeds, and then the name tells.
pub fn is_generated(row: &Row) -> bool {
    let rest = row.case.strip_prefix(&*row.family);
    row.seed.is_some() || rest.is_some_and(|rest| rest.contains(&format!("-n{}", row.size)))
}

/// The family of a generated case. Each of the user's own inputs is a kind by itself.
pub fn kind_of_input(row: &Row) -> &str {
    if is_generated(row) { &row.family } else { &row.case }
}

/// `results` by rising size, in a list for each size.
pub fn by_size<'a, 'b>(
    results: impl IntoIterator<Item = &'b CaseResult<'a>>,
) -> Vec<Vec<&'b CaseResult<'a>>> {
    let mut sizes = group(results, |result| result.row().size);
    sizes.sort_by_key(|results| results[0].row().size);
    sizes
}

/// The median [cost](CaseResult::cost). None if half or more are failures.
pub fn typical(results: &[&CaseResult]) -> Option<f64> {
    let costs = Vec::from_iter(results.iter().map(|result| result.cost()));
    stats::median(&costs).filter(|median| median.is_finite())
}

/// The gravest failure, or else the result with the highest value.
pub fn worst<'a, 'b>(results: &[&'b CaseResult<'a>]) -> Option<&'b CaseResult<'a>> {
    // Positive floats are in the order of their bits.
    let gravity =
        |it: &&CaseResult| (it.cost().to_bits(), it.summary.fault.is_some(), it.summary.state);
    results.iter().copied().max_by_key(gravity)
}

pub fn any_failed(results: &[&CaseResult]) -> bool {
    results.iter().any(|result| result.failure().is_some())
}

pub fn any_unconfirmed(results: &[&CaseResult]) -> bool {
    results.iter().any(|result| result.summary.is_unconfirmed())
}

/// One faulty round for each solver and case that has any. The smallest input for each solver and
/// kind of fault comes first, so that the first few entries show every kind.
pub fn faults(rows: &[Row]) -> Vec<&Row> {
    let gravity = |row: &Row| (Reverse(State::of(row)), row.size);
    let faults = (rows.iter().filter(|row| row.is_fault()))
        .sorted_by(|a, b| gravity(a).cmp(&gravity(b)).then_with(|| a.natural_order(b)))
        .unique_by(|row| (&row.puzzle, &row.case, &row.solver, row.build));
    let kinds = group(faults, |row| (&row.puzzle, &row.solver, row.build, State::of(row)));
    let turns = kinds.into_iter().flat_map(|rows| rows.into_iter().enumerate());
    turns.sorted_by_key(|&(turn, _)| turn).map(|(_, row)| row).collect()
}
