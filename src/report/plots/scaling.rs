//! Plots against size: a panel for each family, a line for each solver.

use std::cmp::Reverse;

use super::axis::{Axis, Unit};
use super::chart::{self, Chart, LABEL};
use super::points::{DataPoint, Scale};
use super::{PlotData, Plotted, PlottedSolver, growth, keep_first};
use crate::drawing::Drawing;
use crate::objective::Objective::Value;
use crate::record::{Metric, Row, State};
use crate::report::results::{self, CaseResult, least_measurable};
use crate::report::selection::Criterion;
use crate::report::speedup::Speedups;
use crate::report::words;
use crate::text::shorten;

const MOST_PANELS: usize = 9;
/// With more sizes than this, those that lie close together become one point.
const MOST_POINTS: usize = 32;

pub fn values(data: &PlotData) -> Plotted {
    let about = data.measured()
        + ", on log-log axes. Points are medians; bars show the range over seeds and rounds.";
    let y = (Unit::of(data.puzzle.metric), words::noun(data.puzzle.metric));
    plot(data, y, &about, |solver, by_solver| DataPoint::of(solver, &by_solver[solver.index]))
}

pub fn speedups(data: &PlotData) -> Plotted {
    let (puzzle, all) = (data.puzzle, &data.puzzle.solvers);
    let base = match data.canvas.request.and_then(|request| request.relative_to.as_ref()) {
        Some(name) => all.iter().position(|it| Criterion::Solver.matches(it.name, name)),
        None => puzzle.ratio_base(all[0].scope),
    };
    let base = base.ok_or("the solver to compare with has no results")?;
    let (name, noun) = (shorten(all[base].name, 40), words::noun(puzzle.metric));
    let is_rival = |index: usize| all[index].scope == all[base].scope && !all[index].disqualified;
    if all[base].disqualified {
        return Err(format!("{name} has failed, and so gets no ratio"));
    } else if (0..all.len()).filter(|&index| is_rival(index)).count() < 2 {
        return Err(format!("{name} has no rival of the same scope"));
    }
    let axis_name = format!("{noun} of {name} ÷ {noun} of the solver");
    let about = data.measured()
        + ". Higher is better; bars show the range over seeds. A line ends where either solver fails.";
    plot(data, (Unit::Factor, &axis_name), &about, |solver, by_solver| {
        let own = is_rival(solver.index).then_some(&by_solver[solver.index])?;
        let Speedups { median, lowest, highest, .. } = Speedups::on_all(&by_solver[base], own)?;
        let value = Some(median.exact()?);
        let range = lowest.exact().or(value).zip(highest.exact().or(value));
        Some(DataPoint { solver, value, range, failure: None, limit: None })
    })
}

pub fn gaps(data: &PlotData) -> Plotted {
    let percent = |result: &CaseResult| match (result.row().lower_bound?, result.row().objective?) {
        (Value(bound), Value(answer)) if result.failure() == Some(State::Bounded) => {
            Some(100.0 * (answer - bound) as f64 / answer as f64)
        }
        _ => None,
    };
    data.puzzle.results.iter().find_map(percent).ok_or("every answer meets its lower bound")?;
    let about = "How far the proven lower bound lies below an answer that is not proved optimal.";
    plot(data, (Unit::Percent, "gap, as a share of the answer"), about, |solver, by_solver| {
        let gaps = by_solver[solver.index].iter().filter_map(|result| percent(result));
        DataPoint::of_values(solver, gaps.collect(), 0.0)
    })
}

/// `y` is the unit and the name of the vertical axis. `point` gets the results of every solver at
/// one size.
fn plot<'a>(
    data: &'a PlotData,
    y: (Unit, &str),
    about: &str,
    point: impl Fn(&'a PlottedSolver, &[Vec<&CaseResult>]) -> Option<DataPoint<'a>>,
) -> Plotted {
    let mut panels = Vec::from_iter(data.puzzle.families().map(|it| Panel::new(data, it, &point)));
    let sizes = |panel: &Panel| panel.curves.iter().map(Vec::len).max().unwrap_or(0);
    panels.sort_by_key(|panel| Reverse(sizes(panel)));
    let fewest = if sizes(&panels[0]) == 1 && data.canvas.request.is_some() { 1 } else { 2 };
    let curved = panels.iter().filter(|panel| sizes(panel) >= fewest).count();
    if curved == 0 {
        return Err("no family has figures at two sizes".into());
    }
    let most = curved.min(data.canvas.most(MOST_PANELS));
    let left_out = keep_first(&mut panels, most, "families");
    let mut drawing = data.canvas.start(&format!("{about}{left_out}"));
    let points = panels.iter().flat_map(|panel| &panel.curves).flatten().map(|(_, point)| point);
    let scale = Scale::with_legend(&mut drawing, y.0, points.collect());
    chart::panels(&mut drawing, &panels, 3, |into, it| {
        it.draw(into, &scale, y, data.puzzle.metric)
    });
    Ok(drawing)
}

struct Panel<'a> {
    /// A row of the family.
    row: &'a Row,
    sizes: Axis,
    /// For each solver that has any, its points with their sizes.
    curves: Vec<Vec<(f64, DataPoint<'a>)>>,
}

impl<'a> Panel<'a> {
    fn new(
        data: &'a PlotData,
        family: &'a [CaseResult<'a>],
        point: impl Fn(&'a PlottedSolver, &[Vec<&CaseResult>]) -> Option<DataPoint<'a>>,
    ) -> Self {
        let by_size = results::by_size(family);
        let size = |results: &Vec<&CaseResult>| results[0].row().size.max(1) as f64;
        let sizes = Axis::over(Unit::Size, by_size.iter().map(size));
        let bin =
            |results: &Vec<&CaseResult>| (sizes.share(size(results)) * MOST_POINTS as f64).floor();
        let mut curves = Vec::from_iter(data.solvers.iter().map(|_| Vec::new()));
        for bin in by_size.chunk_by(|a, b| by_size.len() > MOST_POINTS && bin(a) == bin(b)) {
            let (size, by_solver) =
                (size(&bin[bin.len() / 2]), data.puzzle.by_solver(bin.concat()));
            for (curve, solver) in curves.iter_mut().zip(&data.solvers) {
                curve.extend(point(solver, &by_solver).map(|point| (size, point)));
            }
        }
        curves.retain(|curve| !curve.is_empty());
        Self { row: family[0].row(), sizes, curves }
    }

    fn draw(
        &self,
        drawing: &mut Drawing,
        scale: &Scale,
        (unit, name): (Unit, &str),
        metric: Metric,
    ) {
        drawing.line(&self.row.family, LABEL.bold());
        let x = (self.sizes.clone(), &*format!("n, {}", words::meaning_of_size(self.row)));
        let height = (0.7 * drawing.width).min(320.0).floor();
        let mut chart = Chart::new(drawing, x, (scale.axis.clone(), name), height);
        scale.limits.iter().for_each(|&limit| chart.horizontal(limit, Scale::LIMIT));
        for curve in &self.curves {
            let points = curve.iter().filter_map(|(size, point)| Some((*size, point.value?)));
            chart.path(points, curve[0].1.solver.style.stroke());
        }
        for (size, point) in self.curves.iter().flatten() {
            point.draw(&mut chart, |value| (*size, value));
        }
        // Only times and counts get an exponent. Much of a peak is the fixed cost of a process.
        let curves = self.curves.iter().filter(|_| matches!(unit, Unit::Nanoseconds | Unit::Size));
        drawing.legend(curves.filter_map(|curve| {
            let solver = curve[0].1.solver;
            let exponent = growth::exponent(curve, least_measurable(metric, solver.info.scope))?;
            Some((solver.style.key(), format!("grows as n^{exponent:.1}")))
        }));
    }
}
