//! Plots against size: a panel for each family, a line for each solver.

use std::cmp::Reverse;

use super::axis::{Axis, TICK, Unit};
use super::chart::{self, Area, LABEL, MARGIN, WIDTH};
use super::marks::{Mark, Scale};
use super::{PlotData, Plots, PlottedSolver, growth};
use crate::objective::Objective;
use crate::record::Metric;
use crate::report::drawing::{Drawing, Shape};
use crate::report::results::{self, CaseResult, least_measurable};
use crate::report::selection::Field;
use crate::report::speedup::{self, Speedups};
use crate::report::words::{self, shorten};

const MOST_PANELS: usize = 9;
/// With more sizes than this, those that lie close together become one point.
const MOST_POINTS: usize = 32;

struct Panel<'a> {
    family: &'a [CaseResult<'a>],
    sizes: Axis,
    /// For each solver that has any, its marks with their sizes.
    curves: Vec<Vec<(f64, Mark)>>,
}

/// What the vertical axis shows.
struct Measure {
    unit: Unit,
    name: String,
    /// How to read the plot.
    about: String,
    has_exponents: bool,
}

pub fn values(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let metric = data.puzzle.metric;
    let measure = Measure {
        unit: Unit::of(metric),
        name: words::noun(metric).into(),
        about: format!(
            "{}, on log-log axes. Points are medians; bars show the range over seeds and rounds.",
            data.measured()
        ),
        // Memory gets no exponent, since much of it is the fixed cost of a process.
        has_exponents: metric != Metric::Memory,
    };
    plot(data, plots, &measure, |solver, by_solver| Mark::of(solver, &by_solver[solver.index]))
}

pub fn speedups(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let (puzzle, all) = (data.puzzle, &data.puzzle.solvers);
    let base = match plots.options.relative_to {
        Some(name) => all.iter().position(|it| Field::Solver.matches(it.name, name)),
        None => puzzle.plainest(all[0].scope),
    };
    let base = base.ok_or("the solver to compare with has no results")?;
    let name = shorten(all[base].name, 40);
    if all[base].disqualified {
        return Err(format!("{name} has failed, and so gets no ratio"));
    }
    let is_rival = |index: usize| all[index].scope == all[base].scope && !all[index].disqualified;
    if (0..all.len()).filter(|&index| is_rival(index)).count() < 2 {
        return Err(format!("{name} has no rival of the same scope"));
    }
    let noun = words::noun(puzzle.metric);
    let measure = Measure {
        unit: Unit::Factor,
        name: format!("{noun} of {name} ÷ {noun} of the solver"),
        about: format!("{}. Higher is better; bars show the range over seeds.", data.measured()),
        has_exponents: false,
    };
    plot(data, plots, &measure, |solver, by_solver| {
        let own = &by_solver[solver.index];
        let mark = Mark::of(solver, own).filter(|_| is_rival(solver.index))?;
        let speedups = Speedups::of(&speedup::pairs(&by_solver[base], own));
        let value = speedups.as_ref().and_then(|it| it.median.exact());
        let ends = |it: Speedups| (it.lowest.exact().or(value), it.highest.exact().or(value));
        let range = speedups.map(ends).and_then(|(low, high)| low.zip(high));
        (value.is_some() || mark.failure.is_some()).then_some(Mark {
            value,
            range,
            limit: None,
            ..mark
        })
    })
}

pub fn gaps(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let percent = |result: &CaseResult| match (result.summary.gap()?, result.row().objective?) {
        (gap @ 1.., Objective::Value(answer)) => Some(100.0 * gap as f64 / answer as f64),
        _ => None,
    };
    data.puzzle.results.iter().find_map(percent).ok_or("every answer meets its lower bound")?;
    let measure = Measure {
        unit: Unit::Percent,
        name: "gap, as a share of the answer".into(),
        about: "How far the proven lower bound lies below an answer that is not proved optimal."
            .into(),
        has_exponents: false,
    };
    plot(data, plots, &measure, |solver, by_solver| {
        let gaps = by_solver[solver.index].iter().filter_map(|result| percent(result));
        Mark::of_values(solver, gaps.collect(), 0.0)
    })
}

/// `mark` gets the results of every solver at one size.
fn plot(
    data: &PlotData,
    plots: &mut Plots,
    measure: &Measure,
    mark: impl Fn(&PlottedSolver, &[Vec<&CaseResult>]) -> Option<Mark>,
) -> Result<(), String> {
    let mut panels = Vec::from_iter(data.puzzle.families().map(|it| Panel::new(data, it, &mark)));
    let points = |panel: &Panel| panel.curves.iter().map(Vec::len).max().unwrap_or(0);
    panels.sort_by_key(|panel| Reverse(points(panel)));
    let fewest = match points(&panels[0]) {
        1 if plots.options.alone => 1,
        0 | 1 => return Err("no family has figures at two sizes".into()),
        _ => 2,
    };
    let all = panels.len();
    panels.retain(|panel| points(panel) >= fewest);
    if let left @ 1.. = all - panels.len() {
        let name = shorten(data.puzzle.name, 80);
        plots
            .notes
            .push(format!("{name}: {left} of {all} families have too few sizes for a curve."));
    }
    plots.figure(data.puzzle.name, &panels, (MOST_PANELS, "families"), |panels, title| {
        draw(data, panels, measure, title)
    });
    Ok(())
}

fn draw(data: &PlotData, panels: &[Panel], measure: &Measure, title: &str) -> Drawing {
    let mut drawing = chart::sheet(title, &measure.about);
    let points = panels.iter().flat_map(|panel| &panel.curves).flatten();
    let marks = Vec::from_iter(points.map(|&(_, mark)| mark));
    let mut scale = Scale::with_legend(&mut drawing, data, measure.unit, &marks);
    let columns = if panels.len() == 4 { 2 } else { panels.len().min(3) };
    let pitch = ((WIDTH - MARGIN) / columns as f32).floor();
    let height = (0.7 * pitch).clamp(200.0, 320.0).floor();
    scale.axis = scale.axis.ticked(height, chart::upwards);
    for row in panels.chunks(columns) {
        let top = drawing.height + 20.0;
        for (column, panel) in row.iter().enumerate() {
            let left = MARGIN + pitch * column as f32;
            let frame = Area { left, top, width: pitch - MARGIN, height };
            panel.draw(data, &mut drawing, frame, &scale, measure);
        }
    }
    drawing.height += MARGIN;
    drawing
}

impl<'a> Panel<'a> {
    fn new(
        data: &PlotData<'a>,
        family: &'a [CaseResult<'a>],
        mark: impl Fn(&PlottedSolver, &[Vec<&CaseResult>]) -> Option<Mark>,
    ) -> Self {
        let by_size = results::by_size(family);
        let size = |results: &Vec<&CaseResult>| results[0].row().size.max(1) as f64;
        let sizes = Axis::over(Unit::Size, by_size.iter().map(size));
        let bin =
            |results: &Vec<&CaseResult>| (sizes.share(size(results)) * MOST_POINTS as f64).floor();
        let mut curves = vec![Vec::new(); data.solvers.len()];
        for bin in by_size.chunk_by(|a, b| by_size.len() > MOST_POINTS && bin(a) == bin(b)) {
            let mut by_solver = data.puzzle.by_solver(bin.iter().flatten().copied());
            by_solver.iter_mut().for_each(|own| own.sort_by_key(|result| result.case));
            for (curve, solver) in curves.iter_mut().zip(&data.solvers) {
                curve
                    .extend(mark(solver, &by_solver).map(|mark| (size(&bin[bin.len() / 2]), mark)));
            }
        }
        curves.retain(|curve| !curve.is_empty());
        Self { family, sizes, curves }
    }

    fn draw(
        &self,
        data: &PlotData,
        drawing: &mut Drawing,
        frame: Area,
        scale: &Scale,
        measure: &Measure,
    ) {
        let (row, pen) = (self.family[0].row(), LABEL.bold());
        drawing.shapes.push(Shape::Text(
            (frame.left, frame.top),
            pen.fit(&row.family, frame.width),
            pen,
        ));
        let (name, top) = (TICK.fit(&measure.name, frame.width), frame.top + 18.0);
        drawing.shapes.push(Shape::Text((frame.left, top), name, TICK));
        let indent = scale.axis.widest_label().ceil() + 8.0;
        let (left, width) = (frame.left + indent, frame.width - indent - 14.0);
        let area = Area { left, width, top: top + 16.0, ..frame };
        let sizes = self.sizes.clone().ticked(width, chart::across);
        chart::chart(drawing, area, (&sizes, &scale.axis), |chart| {
            for &(limit, dashes) in &scale.limits {
                chart.path([(sizes.from, limit), (sizes.to, limit)], dashes);
            }
            for curve in &self.curves {
                let points = curve.iter().filter_map(|(size, mark)| Some((*size, mark.value?)));
                chart.path(points, curve[0].1.style.stroke());
                for (size, mark) in curve {
                    mark.draw(chart, |value| (*size, value));
                }
            }
        });
        let bottom =
            chart::name_axis(drawing, area, &format!("n, {}", words::meaning_of_size(row)));

        let exponents = self.curves.iter().filter(|_| measure.has_exponents).filter_map(|curve| {
            let (_, mark) = curve[0];
            let least =
                least_measurable(data.puzzle.metric, data.puzzle.solvers[mark.solver].scope);
            Some((mark.style, growth::exponent(curve, least)?))
        });
        const LEAD: f32 = 64.0;
        const PITCH: f32 = 58.0;
        let abreast = ((frame.width - LEAD) / PITCH) as usize;
        for (index, (style, exponent)) in exponents.enumerate() {
            let x = frame.left + LEAD + PITCH * (index % abreast) as f32;
            let y = bottom + 8.0 + 16.0 * (index / abreast) as f32;
            if index == 0 {
                drawing.shapes.push(Shape::Text((frame.left, y), "grows as".into(), TICK));
            }
            drawing.shapes.extend(style.marker((x, y)));
            drawing.shapes.push(Shape::Text((x + 8.0, y), format!("n^{exponent:.1}"), TICK));
            drawing.height = drawing.height.max(y + 8.0);
        }
    }
}
