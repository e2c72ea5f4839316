//! One solver's results at one place of a plot, and the scale that such marks share.

use std::collections::BTreeSet;

use super::axis::{Axis, Unit};
use super::chart::{self, Chart, MARGIN};
use super::{PlotData, PlottedSolver, Style};
use crate::record::{State, group};
use crate::report::drawing::{Colour, Drawing, Paint, Shape};
use crate::report::results::{self, CaseResult};
use crate::report::{speedup, words};
use crate::{stats, units};

/// A time limit that is further above every time than this would squeeze the plot.
const FARTHEST_LIMIT: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct Mark {
    /// An index into the puzzle's solvers.
    pub solver: usize,
    pub style: Style,
    /// None where half of the cases or more have failed.
    pub value: Option<f64>,
    pub range: Option<(f64, f64)>,
    pub failure: Option<State>,
    /// The time limit, if the failure is a timeout and the plot shows times.
    pub limit: Option<f64>,
}

impl Mark {
    /// The median of `results`, and their range over cases and rounds. None for no results.
    pub fn of(solver: &PlottedSolver, results: &[&CaseResult]) -> Option<Self> {
        let failed = results::gravest(results);
        let spreads = results.iter().filter_map(|result| speedup::spread(result));
        Some(Self {
            solver: results.first()?.solver,
            style: solver.style,
            value: results::typical(results),
            range: spreads.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
            failure: failed.and_then(CaseResult::failure),
            limit: failed.and_then(|result| result.passed_limit),
        })
    }

    /// The median of `values`, and their range without a share of `tail` at each end.
    pub fn of_values(solver: &PlottedSolver, mut values: Vec<f64>, tail: f64) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let cut = (tail * last as f64).round() as usize;
        let (value, range) = (stats::median(&values), Some((values[cut], values[last - cut])));
        let (solver, style) = (solver.index, solver.style);
        Some(Self { solver, style, value, range, failure: None, limit: None })
    }

    /// `place` turns a value into a point of the chart. A failure is a cross at its time limit, or
    /// else at the far end of the axis.
    pub fn draw(&self, chart: &mut Chart, place: impl Fn(f64) -> (f64, f64)) {
        if let Some((low, high)) = self.range {
            chart.line([place(low), place(high)], self.style.colour, 1.0);
        }
        if let Some((x, y)) = self.value.map(&place) {
            chart.marker(x, y, self.style);
        }
        if self.failure.is_some() {
            chart.cross(place(self.limit.unwrap_or(f64::INFINITY)), self.style.colour);
        }
    }
}

/// The axis of the values, and the time limits that lie on it.
pub struct Scale {
    pub axis: Axis,
    pub limits: Vec<(f64, Paint)>,
}

enum Key {
    Solver(Style),
    Limit(Paint),
    Failure,
}

impl Scale {
    /// The scale for `marks`. Adds their legend to `drawing`.
    pub fn with_legend(drawing: &mut Drawing, data: &PlotData, unit: Unit, marks: &[Mark]) -> Self {
        let ranges = marks.iter().filter_map(|mark| mark.range).flat_map(<[f64; 2]>::from);
        let mut values = Vec::from_iter(ranges.chain(marks.iter().filter_map(|mark| mark.limit)));
        let highest = values.iter().copied().fold(1.0, f64::max);
        let is_marked = |solver: &&PlottedSolver| marks.iter().any(|it| it.solver == solver.index);
        let solvers = Vec::from_iter(data.solvers.iter().filter(is_marked));
        let mut keys =
            Vec::from_iter(solvers.iter().map(|it| (Key::Solver(it.style), it.label.clone())));

        let limit_of = |solver: &PlottedSolver| data.puzzle.solvers[solver.index].time_limit;
        let alike = group(solvers, |solver| limit_of(solver).map(f64::to_bits));
        let mut limits = Vec::new();
        for solvers in alike.iter().filter(|_| unit == Unit::Nanoseconds) {
            let Some(limit) = limit_of(solvers[0]) else { continue };
            let (whose, colour) = match solvers[..] {
                [only] if alike.len() > 1 => (format!(" of {}", only.label), only.style.colour),
                _ => (String::new(), Colour::MUTED),
            };
            let mut label = format!("time limit{whose}, {}", units::time(limit));
            let dashes = Paint::Dashed(colour, 1.0, 4.0);
            if limit <= FARTHEST_LIMIT * highest {
                limits.push((limit, dashes));
                values.push(limit);
            } else {
                label += " (off the scale)";
            }
            keys.push((Key::Limit(dashes), label));
        }

        let failures = BTreeSet::from_iter(marks.iter().filter_map(|mark| mark.failure));
        if !failures.is_empty() {
            keys.push((
                Key::Failure,
                words::list(failures.iter().map(State::to_string), usize::MAX),
            ));
        }
        // Crosses at the end of the axis need room of their own.
        if marks.iter().any(|mark| mark.failure.is_some() && mark.limit.is_none()) {
            values.push(2.0 * values.iter().copied().fold(1.0, f64::max));
        }
        drawing.legend(keys, MARGIN, |key, (x, y)| match key {
            Key::Solver(style) => style.key((x, y)),
            Key::Limit(dashes) => vec![Shape::Path(vec![(x - 11.0, y), (x + 11.0, y)], dashes)],
            Key::Failure => chart::cross((x, y), Colour::INK).into(),
        });
        Self { axis: Axis::over(unit, values), limits }
    }
}
