//! One solver's results at one place of a plot, and the scale that such points share.

use itertools::Itertools;

use super::PlottedSolver;
use super::axis::{Axis, Unit};
use super::chart::{self, Chart, END};
use crate::drawing::{Colour, Drawing, Paint, Shape};
use crate::record::State;
use crate::report::results::{self, CaseResult};
use crate::text::list;
use crate::{stats, units};

/// A time limit over this many times the longest time is not drawn, as it would squeeze the plot.
const FARTHEST_LIMIT: f64 = 100.0;

pub struct DataPoint<'a> {
    pub solver: &'a PlottedSolver<'a>,
    /// None where half of the cases or more have failed.
    pub value: Option<f64>,
    pub range: Option<(f64, f64)>,
    pub failure: Option<State>,
    /// The time limit, if the failure is a timeout and the plot shows times.
    pub limit: Option<f64>,
}

impl<'a> DataPoint<'a> {
    /// The median of `results`, and their range over cases and rounds. None for no results.
    pub fn of(solver: &'a PlottedSolver, results: &[&CaseResult]) -> Option<Self> {
        let (worst, spreads) =
            (results::worst(results)?, results.iter().filter_map(|it| it.spread()));
        let range = spreads.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let value = results::typical(results);
        Some(Self { solver, value, range, failure: worst.failure(), limit: worst.passed_limit })
    }

    /// The median of `values`, and their range without a share of `tail` at each end.
    pub fn of_values(solver: &'a PlottedSolver, mut values: Vec<f64>, tail: f64) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        let cut = (tail * last as f64).round() as usize;
        let (value, range) = (stats::median(&values), Some((values[cut], values[last - cut])));
        Some(Self { solver, value, range, failure: None, limit: None })
    }

    /// `place` turns a value into a point of the chart. A failure is a cross at its time limit, or
    /// else at the far end of the axis.
    pub fn draw(&self, chart: &mut Chart, place: impl Fn(f64) -> (f64, f64)) {
        let style = self.solver.style;
        if let Some((low, high)) = self.range {
            chart.path([place(low), place(high)], Paint::Stroke(style.colour, 1.0));
        }
        if let Some(value) = self.value {
            chart.marker(place(value), style);
        }
        if self.failure.is_some() {
            chart.cross(place(self.limit.unwrap_or(END)), style.colour);
        }
    }
}

/// The axis of the values, and the time limits that lie on it.
pub struct Scale {
    pub axis: Axis,
    pub limits: Vec<f64>,
}

impl Scale {
    pub const LIMIT: Paint = Paint::Dashed(Colour::MUTED);

    /// The scale for `points`. Adds their legend to `drawing`.
    pub fn with_legend(drawing: &mut Drawing, unit: Unit, points: Vec<&DataPoint>) -> Self {
        let ranges = points.iter().filter_map(|point| point.range).flat_map(<[f64; 2]>::from);
        let mut values = Vec::from_iter(ranges.chain(points.iter().filter_map(|it| it.limit)));
        let highest = values.iter().copied().fold(1.0, f64::max);
        let solvers = points.iter().map(|point| point.solver).unique_by(|solver| solver.index);
        let solvers = solvers.sorted_by_key(|solver| solver.index);
        let mut keys = Vec::from_iter(solvers.clone().map(|it| (it.style.key(), it.label.clone())));

        let limits =
            solvers.filter_map(|it| it.info.time_limit.filter(|_| unit == Unit::Nanoseconds));
        let label = format!("time limit, {}", list(limits.clone().map(units::time), 4));
        let (limits, far): (Vec<_>, Vec<_>) =
            limits.partition(|&it| it <= FARTHEST_LIMIT * highest);
        if !limits.is_empty() || !far.is_empty() {
            let line = Shape::Path(vec![(-11.0, 0.0), (11.0, 0.0)], Self::LIMIT);
            keys.push((
                vec![line],
                label + if limits.is_empty() { " (off the scale)" } else { "" },
            ));
        }
        values.extend(&limits);

        let failures = list(points.iter().filter_map(|point| point.failure).sorted(), usize::MAX);
        keys.extend(
            (!failures.is_empty()).then(|| (chart::cross((0.0, 0.0), Colour::INK), failures)),
        );
        // Crosses at the end of the axis need room of their own.
        if points.iter().any(|point| point.failure.is_some() && point.limit.is_none()) {
            values.push(2.0 * values.iter().copied().fold(1.0, f64::max));
        }
        drawing.legend(keys);
        Self { axis: Axis::over(unit, values), limits }
    }
}
