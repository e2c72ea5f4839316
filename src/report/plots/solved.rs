//! How much each solver solves: cases against the time allowed, and the gap that is left.

use std::collections::HashSet;

use super::axis::{Axis, Unit};
use super::chart::{self, MARGIN, RULE};
use super::{MOST_SOLVERS, PlotData, Plots, Style};
use crate::objective::Objective;
use crate::report::results::CaseResult;
use crate::report::words;
use crate::units;

/// Finer steps than this could not be seen.
const MOST_STEPS: usize = 400;

pub fn cactus(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let (puzzle, cases) = (data.puzzle, data.puzzle.cases().count());
    let by_solver = puzzle.by_solver(&puzzle.results);
    let curves = Vec::from_iter(data.solvers.iter().map(|solver| {
        let own = &by_solver[solver.index];
        let mut times = Vec::from_iter(own.iter().filter_map(|result| result.value()));
        times.sort_by(f64::total_cmp);
        let spared =
            if own.len() < cases { format!(" (run on {})", own.len()) } else { String::new() };
        (solver.style, format!("{}{spared}", solver.label), times)
    }));
    let all_times = || curves.iter().flat_map(|(_, _, times)| times).copied();
    all_times().next().ok_or("no case has a time")?;
    let axis = Axis::over(Unit::of(puzzle.metric), all_times());
    let all = units::count(cases, "case");
    let about = format!(
        "{}. Higher and further left is better. The grey line is at {all}.",
        data.measured()
    );
    plots.figure(puzzle.name, &curves, (MOST_SOLVERS, "solvers"), |curves, title| {
        let mut drawing = chart::sheet(title, &about);
        drawing.legend(curves.iter().map(|curve| (curve.0, curve.1.clone())), MARGIN, Style::key);
        let x = (axis.clone(), &*format!("{} allowed for each case", words::noun(puzzle.metric)));
        let y = (Axis::over(Unit::Count, [cases as f64]), "cases solved");
        chart::full_chart(&mut drawing, x, y, |chart| {
            chart.line([axis.from, axis.to].map(|time| (time, cases as f64)), RULE, 1.0);
            for (style, _, times) in curves {
                let (mut points, mut solved) = (vec![(axis.from, 0.0)], 0.0);
                for step in times.chunks(times.len().div_ceil(MOST_STEPS).max(1)) {
                    let time = step[step.len() - 1];
                    points.extend([(time, solved), (time, solved + step.len() as f64)]);
                    solved += step.len() as f64;
                }
                points.push((axis.to, solved));
                chart.path(points, style.stroke());
                chart.marker(times.last().copied().unwrap_or(axis.to), solved, *style);
            }
        });
        drawing
    });
    Ok(())
}

/// A case's size, and its gap as a percentage of the answer.
fn gap_point(result: &CaseResult) -> Option<(f64, f64)> {
    let (gap, row) = (result.summary.gap()?, result.row());
    let Objective::Value(answer) = row.objective? else { return None };
    Some((row.size as f64, 100.0 * gap as f64 / answer.max(1) as f64))
}

pub fn gap(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let by_solver = data.puzzle.by_solver(&data.puzzle.results);
    let clouds = data.solvers.iter().map(|solver| {
        (solver, Vec::from_iter(by_solver[solver.index].iter().filter_map(|it| gap_point(it))))
    });
    let clouds = Vec::from_iter(clouds.filter(|(_, cloud)| !cloud.is_empty()));
    let points = || clouds.iter().flat_map(|(_, cloud)| cloud);
    points().next().ok_or("no answer comes with a lower bound")?;
    points().find(|point| point.1 > 0.0).ok_or("every answer meets its lower bound")?;
    let about = "A mark for each case: how far the proven lower bound lies below the best answer \
                 found. At 0% the answer is proved optimal.";
    plots.figure(data.puzzle.name, &clouds, (MOST_SOLVERS, "solvers"), |clouds, title| {
        let mut drawing = chart::sheet(title, about);
        drawing.legend(
            clouds.iter().map(|(it, _)| (it.style, it.label.clone())),
            MARGIN,
            Style::key,
        );
        let size = format!("n, {}", words::meaning_of_size(data.puzzle.results[0].row()));
        let x = (Axis::over(Unit::Size, points().map(|point| point.0)), &*size);
        let y = Axis::over(Unit::Percent, points().map(|point| point.1));
        chart::full_chart(&mut drawing, x, (y, "gap, as a share of the answer"), |chart| {
            for (index, (solver, cloud)) in clouds.iter().enumerate() {
                // Each solver stands a little aside, and marks that would overlap are drawn once.
                let aside = (index as f32 / clouds.len() as f32 - 0.5) * 20.0;
                let mut taken = HashSet::new();
                for (x, y) in Vec::from_iter(cloud.iter().map(|&(size, gap)| chart.at(size, gap))) {
                    if taken.insert((x as i32 / 6, y as i32 / 6)) {
                        chart.overlay.extend(solver.style.marker((x + aside, y)));
                    }
                }
            }
        });
        drawing
    });
    Ok(())
}
