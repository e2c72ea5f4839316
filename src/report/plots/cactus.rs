//! How many cases each solver solves, against the time allowed for each.

use super::axis::{Axis, TICK, Unit};
use super::chart::{self, Area, MARGIN, RULE, WIDTH};
use super::{MOST_SOLVERS, PlotData, Plots, Style};
use crate::report::drawing::Shape;
use crate::report::words;

/// Finer steps than this could not be seen.
const MOST_STEPS: usize = 400;

pub fn plot(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let (puzzle, cases) = (data.puzzle, data.puzzle.cases().count());
    let by_solver = puzzle.by_solver(&puzzle.results);
    let curves = Vec::from_iter(data.solvers.iter().map(|solver| {
        let own = &by_solver[solver.index];
        let mut times = Vec::from_iter(own.iter().filter_map(|result| result.value()));
        times.sort_by(f64::total_cmp);
        let spared = (own.len() < cases).then(|| format!(" (run on {})", own.len()));
        (solver.style, solver.label.clone() + &spared.unwrap_or_default(), times)
    }));
    let all_times = || curves.iter().flat_map(|(_, _, times)| times).copied();
    all_times().next().ok_or("no case has a time")?;
    let about =
        data.measured() + ". Higher and further left is better. The grey line is all cases.";
    plots.figure(puzzle.name, &curves, (MOST_SOLVERS, "solvers"), |curves, title| {
        let mut drawing = chart::sheet(title, &about);
        drawing.legend(curves.iter().map(|curve| (curve.0, curve.1.clone())), MARGIN, Style::key);
        let area =
            Area { left: 60.0, top: drawing.height + 30.0, width: WIDTH - 90.0, height: 280.0 };
        drawing.shapes.push(Shape::Text((MARGIN, area.top - 15.0), "cases solved".into(), TICK));
        let x = Axis::over(Unit::of(puzzle.metric), all_times()).ticked(area.width, chart::across);
        let y = Axis::over(Unit::Count, [cases as f64]).ticked(area.height, chart::upwards);
        chart::chart(&mut drawing, area, (&x, &y), |chart| {
            chart.line([x.from, x.to].map(|time| (time, cases as f64)), RULE, 1.0);
            for (style, _, times) in curves {
                let (mut points, mut solved) = (vec![(x.from, 0.0)], 0.0);
                for step in times.chunks(times.len().div_ceil(MOST_STEPS).max(1)) {
                    let time = step[step.len() - 1];
                    points.extend([(time, solved), (time, solved + step.len() as f64)]);
                    solved += step.len() as f64;
                }
                chart.path(points.into_iter().chain([(x.to, solved)]), style.stroke());
                chart.marker(times.last().copied().unwrap_or(x.to), solved, *style);
            }
        });
        let name = format!("{} allowed for each case", words::noun(puzzle.metric));
        chart::name_axis(&mut drawing, area, &name);
        drawing
    });
    Ok(())
}
