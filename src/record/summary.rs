//! The rounds of one solver on one case, folded into one result, and `summary.csv`.

use std::cmp::Reverse;
use std::hash::Hash;
use std::path::Path;

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::slice::ParallelSliceMut;

use super::{Metric, Outcome, Row, Verdict, csv_line};
use crate::{files, stats};

/// What came of an execution. The order is that of precedence: one bad round decides for all,
/// because the median of the rounds that happened to succeed would flatter the solver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Skipped,
    /// Finished, but stored without a time or a verdict.
    Untimed,
    #[strum(to_string = "finished")]
    Timed,
    /// Stopped by its own budget, with a gap between its bounds.
    Bounded,
    Timeout,
    Memory,
    OutputLimit,
    Crash,
    Suboptimal,
    Invalid,
}

impl State {
    pub fn of(row: &Row) -> Self {
        match (row.verdict, row.outcome) {
            (Some(Verdict::Invalid), _) => Self::Invalid,
            (Some(Verdict::Suboptimal), _) => Self::Suboptimal,
            (_, Outcome::Skipped) => Self::Skipped,
            (_, Outcome::Timeout) => Self::Timeout,
            (_, Outcome::Memory) => Self::Memory,
            (_, Outcome::OutputLimit) => Self::OutputLimit,
            (_, Outcome::Crash) => Self::Crash,
            _ if row.is_bounded() => Self::Bounded,
            _ if row.is_solved() => Self::Timed,
            _ => Self::Untimed,
        }
    }
}

/// The rounds of one solver and build on one case.
#[derive(Debug)]
pub struct Summary<'a> {
    /// The round with the worst `state`. Ties go to a fault, then an unconfirmed answer, then the
    /// worst bounds, then the earliest round.
    pub row: &'a Row,
    pub state: State,
    /// A round in which the solver did wrong.
    pub fault: Option<&'a Row>,
    /// The rounds that were started.
    pub executions: u32,
    /// The values of the [`samples`], in rising order; empty unless `state` is [`State::Timed`].
    pub values: Vec<f64>,
    pub median: Option<f64>,
    pub peak_rss_bytes: Option<u64>,
}

impl<'a> Summary<'a> {
    /// None for no rounds.
    pub fn of(rounds: &[&'a Row], metric: Metric) -> Option<Self> {
        let worst_first = |row: &&Row| {
            let bounds = (row.objective, Reverse(row.lower_bound));
            Reverse((State::of(row), row.is_fault(), row.is_unconfirmed(), bounds))
        };
        let samples = samples(rounds, metric);
        let rounds = || rounds.iter().copied();
        let row = rounds().min_by_key(worst_first)?;
        let state = State::of(row);
        let mut values = Vec::new();
        if state == State::Timed {
            values.extend(samples.map(|(_, value)| value as f64));
            values.sort_by(f64::total_cmp);
        }
        Some(Self {
            row,
            state,
            fault: rounds().filter(|row| row.is_fault()).min_by_key(worst_first),
            executions: rounds().filter(|row| row.outcome != Outcome::Skipped).count() as u32,
            median: stats::median(&values),
            values,
            peak_rss_bytes: rounds().filter_map(|row| row.peak_rss_bytes).max(),
        })
    }

    /// A confidence interval for the median, if there are values enough for one.
    pub fn interval(&self) -> Option<(f64, f64)> {
        let interval = stats::median_interval(&self.values)?;
        (self.values.len() >= stats::FEWEST_FOR_INTERVAL).then_some((interval.low, interval.high))
    }

    /// Whether the time belongs to an answer that nothing showed to be optimal.
    pub fn is_unconfirmed(&self) -> bool {
        self.state == State::Timed && self.row.is_unconfirmed()
    }
}

/// The rounds whose values are reported, with those values. Times come from the first stage alone,
/// which in a whole run is the planned rounds. The gate takes its further rounds under other
/// conditions, so they are good only for ratios. A failure counts in any stage.
pub fn samples<'a>(rounds: &[&'a Row], metric: Metric) -> impl Iterator<Item = (&'a Row, u64)> {
    let first_stage = rounds.iter().map(|row| row.stage).min();
    let reported =
        rounds.iter().filter(move |it| !metric.is_time() || Some(it.stage) == first_stage);
    reported.filter_map(move |&row| Some((row, metric.value(row)?)))
}

/// One summary for each case, solver and build, in the natural order of their names.
pub fn summarise(rows: &[Row], metric: Metric) -> Vec<Summary<'_>> {
    // Cases and their solvers are sorted apart, as comparing names is the costly part.
    let mut cases = group(rows, |row| (&row.puzzle, &row.case));
    cases.par_sort_by(|a, b| a[0].natural_order(b[0]));
    let summaries = cases.into_iter().flat_map(|case| {
        let mut solvers = group(case, |row| (&row.solver, row.build, row.scope));
        solvers.sort_by(|a, b| a[0].natural_order(b[0]));
        solvers.into_iter().filter_map(|rounds| Summary::of(&rounds, metric))
    });
    summaries.collect()
}

/// Groups `items` by `key`, in the order in which the keys first occur.
pub fn group<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>, RandomState> = IndexMap::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// Reads one column of `summary.csv`.
type Getter = fn(&Summary) -> Option<String>;

const FIELDS: [(&str, Getter); 23] = [
    ("puzzle", |summary| text(&summary.row.puzzle)),
    ("family", |summary| text(&summary.row.family)),
    ("case", |summary| text(&summary.row.case)),
    ("size", |summary| text(summary.row.size)),
    ("input_sha256", |summary| text(&summary.row.input_sha256)),
    ("solver", |summary| text(&summary.row.solver)),
    ("build", |summary| text(summary.row.build)),
    ("scope", |summary| text(summary.row.scope)),
    ("outcome", |summary| text(summary.row.outcome)),
    ("verdict", |summary| text(summary.row.verdict?)),
    ("objective", |summary| text(summary.row.objective?)),
    ("lower_bound", |summary| text(summary.row.lower_bound?)),
    ("executions", |summary| text(summary.executions)),
    ("samples", |summary| text(summary.values.len())),
    ("median_ns", |summary| text(summary.median?.round())),
    ("low_ns", |summary| text(summary.interval()?.0)),
    ("high_ns", |summary| text(summary.interval()?.1)),
    ("min_ns", |summary| text(summary.values.first()?)),
    ("max_ns", |summary| text(summary.values.last()?)),
    ("peak_rss_bytes", |summary| text(summary.peak_rss_bytes?)),
    ("work", |summary| text(summary.row.work?)),
    ("expectation", |summary| text(summary.fault.unwrap_or(summary.row).expectation?)),
    ("note", |summary| text(&summary.row.note)),
];

fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

/// Writes `summary.csv`.
pub fn write_summary(path: &Path, rows: &[Row]) -> Result<()> {
    files::replace_with(path, |file| {
        file.write_all(&csv_line(FIELDS.map(|(name, _)| name))?)?;
        summarise(rows, Metric::Wall).iter().try_for_each(|summary| {
            let fields = FIELDS.map(|(_, field)| field(summary).unwrap_or_default());
            Ok(file.write_all(&csv_line(fields)?)?)
        })
    })
}
