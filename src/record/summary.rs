//! The rounds of one solver on one case, folded into one result, and `summary.csv`.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use foldhash::HashMap;

use super::{Outcome, Row, Verdict, csv_line};
use crate::{files, stats};

/// What came of an execution. The order is that of precedence: one bad round decides for all,
/// because the median of the rounds that happened to succeed would flatter the solver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    Skipped,
    /// Finished, but stored without a time or a verdict.
    Untimed,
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
            _ if row.solving_ns().is_some() => Self::Timed,
            _ => Self::Untimed,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skipped => Outcome::Skipped.fmt(f),
            Self::Untimed => f.pad("untimed"),
            Self::Timed => Outcome::Finished.fmt(f),
            Self::Bounded => f.pad("bounded"),
            Self::Timeout => Outcome::Timeout.fmt(f),
            Self::Memory => Outcome::Memory.fmt(f),
            Self::OutputLimit => Outcome::OutputLimit.fmt(f),
            Self::Crash => Outcome::Crash.fmt(f),
            Self::Suboptimal => Verdict::Suboptimal.fmt(f),
            Self::Invalid => Verdict::Invalid.fmt(f),
        }
    }
}

/// The rounds of one solver and build on one case.
#[derive(Debug)]
pub struct Summary<'a> {
    /// The round that decided `state`: among equals a fault, then an unconfirmed answer, then the
    /// widest gap between bounds, then the earliest.
    pub row: &'a Row,
    pub state: State,
    /// A round that makes the run exit 1.
    pub fault: Option<&'a Row>,
    /// The rounds that were started.
    pub executions: u32,
    /// Nanoseconds in rising order; empty unless `state` is [`State::Timed`].
    pub times: Vec<f64>,
    pub median: Option<f64>,
    pub peak_rss_bytes: Option<u64>,
}

impl<'a> Summary<'a> {
    fn new(row: &'a Row) -> Self {
        let (state, times) = (State::of(row), Vec::new());
        Self { row, state, fault: None, executions: 0, times, median: None, peak_rss_bytes: None }
    }

    fn add(&mut self, row: &'a Row) {
        let weight = |row: &Row| {
            (State::of(row), row.is_fault(), row.verdict == Some(Verdict::Unconfirmed), gap(row))
        };
        if weight(row) > weight(self.row) {
            (self.row, self.state) = (row, State::of(row));
        }
        if row.is_fault() && self.fault.is_none_or(|fault| weight(row) > weight(fault)) {
            self.fault = Some(row);
        }
        self.executions += u32::from(row.outcome != Outcome::Skipped);
        self.times.extend(row.solving_ns().map(|time| time as f64));
        self.peak_rss_bytes = self.peak_rss_bytes.max(row.peak_rss_bytes);
    }

    fn close(&mut self) {
        if self.state != State::Timed {
            self.times = Vec::new();
        }
        self.times.sort_by(f64::total_cmp);
        self.median = stats::median(&self.times);
    }

    /// A confidence interval for the median.
    pub fn interval(&self) -> Option<(f64, f64)> {
        stats::median_interval(&self.times).map(|interval| (interval.low, interval.high))
    }

    /// Whether the time belongs to an answer that nothing showed to be optimal.
    pub fn is_unconfirmed(&self) -> bool {
        self.state == State::Timed && self.row.verdict == Some(Verdict::Unconfirmed)
    }

    /// How far the answer lies above the bound that its solver proved.
    pub fn gap(&self) -> Option<u64> {
        gap(self.row).filter(|_| matches!(self.state, State::Timed | State::Bounded))
    }
}

fn gap(row: &Row) -> Option<u64> {
    use crate::objective::Objective::Value;
    match (row.lower_bound?, row.objective?) {
        (Value(lower), Value(upper)) => Some(upper.saturating_sub(lower)),
        _ => None,
    }
}

/// One summary for each case, solver and build, in order of first appearance.
pub fn summarise(rows: &[Row]) -> Vec<Summary<'_>> {
    let mut places = HashMap::default();
    let mut summaries = Vec::new();
    for row in rows {
        let key = (&*row.puzzle, &*row.case, &*row.solver, row.build, row.scope);
        let place = *places.entry(key).or_insert_with(|| {
            summaries.push(Summary::new(row));
            summaries.len() - 1
        });
        summaries[place].add(row);
    }
    summaries.iter_mut().for_each(Summary::close);
    summaries
}

type Field = fn(&Summary) -> Option<String>;

const FIELDS: [(&str, Field); 23] = [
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
    ("samples", |summary| text(summary.times.len())),
    ("median_ns", |summary| text(summary.median?.round())),
    ("low_ns", |summary| text(summary.interval()?.0)),
    ("high_ns", |summary| text(summary.interval()?.1)),
    ("min_ns", |summary| text(summary.times.first()?)),
    ("max_ns", |summary| text(summary.times.last()?)),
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
        summarise(rows).iter().try_for_each(|summary| {
            let fields = FIELDS.map(|(_, field)| field(summary).unwrap_or_default());
            Ok(file.write_all(&csv_line(fields)?)?)
        })
    })
}
