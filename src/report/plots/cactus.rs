//! How many cases each solver solves, against the time allowed for each.

use super::axis::{Axis, Unit};
use super::chart::{Chart, END, RULE};
use super::{PlotData, Plotted};
use crate::drawing::Paint;
use crate::report::words;

pub fn plot(data: &PlotData) -> Plotted {
    let (puzzle, cases) = (data.puzzle, data.puzzle.cases().count());
    let all_times = || puzzle.results.iter().filter_map(|result| result.value());
    all_times().next().ok_or("no case has a time")?;
    let about = ". Higher and further left is better. The grey line is all cases.";
    let mut drawing = data.canvas.start(&(data.measured() + about));
    drawing.legend(data.solvers.iter().map(|solver| {
        let run_on = solver.results.len();
        let spared = (run_on < cases).then(|| format!(" (run on {run_on})"));
        (solver.style.key(), solver.label.clone() + &spared.unwrap_or_default())
    }));
    let x_name = format!("{} allowed for each case", words::noun(puzzle.metric));
    let x = Axis::over(Unit::of(puzzle.metric), all_times());
    let y = Axis::over(Unit::Count, [cases as f64]);
    let mut chart = Chart::new(&mut drawing, (x, &x_name), (y, "cases solved"), 280.0);
    chart.horizontal(cases as f64, Paint::Stroke(RULE, 1.0));
    for solver in &data.solvers {
        let mut times = Vec::from_iter(solver.results.iter().filter_map(|result| result.value()));
        times.sort_by(f64::total_cmp);
        let steps =
            times.iter().zip(0..).flat_map(|(&time, n)| [n, n + 1].map(|n| (time, f64::from(n))));
        let solved = times.len() as f64;
        chart.path(
            [(-END, 0.0)].into_iter().chain(steps).chain([(END, solved)]),
            solver.style.stroke(),
        );
        chart.marker((times.pop().unwrap_or(END), solved), solver.style);
    }
    Ok(drawing)
}
