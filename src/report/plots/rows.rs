//! Plots with a row of marks for each family or solver.

use super::axis::Unit;
use super::chart::{self, Caption, LABEL};
use super::marks::{Mark, Scale};
use super::{MOST_ROWS, PlotData, Plots};
use crate::record::group;
use crate::report::results::{self, CaseResult};
use crate::report::words;

pub fn families(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let largest = data.puzzle.on_largest_inputs();
    let size = data
        .puzzle
        .largest_size()
        .map(|size| format!(" at n = {size}, {}", words::meaning_of_size(largest[0].row())));
    let kinds = group(largest, |result| results::kind_of_input(result.row()));
    let rows = kinds.into_iter().map(|results| {
        let by_solver = data.puzzle.by_solver(results.iter().copied());
        let marks = data.solvers.iter().filter_map(|it| Mark::of(it, &by_solver[it.index]));
        (results::kind_of_input(results[0].row()), Vec::from_iter(marks))
    });
    let mut rows = Vec::from_iter(rows);
    if rows.len() < 2 && !plots.options.alone {
        return Err("there is only one kind of input".into());
    }

    // Only solvers that ran on every row decide the order, or their rows would rank too high.
    let mut rows_of = vec![0; data.puzzle.solvers.len()];
    rows.iter().flat_map(|(_, marks)| marks).for_each(|mark| rows_of[mark.solver] += 1);
    let most = rows_of.iter().copied().max();
    let hardness = |marks: &[Mark]| {
        let deciding = || marks.iter().filter(|mark| Some(rows_of[mark.solver]) == most);
        let failures = deciding().filter(|mark| mark.failure.is_some()).count();
        (failures, deciding().filter_map(|mark| mark.value).map(f64::ln).sum::<f64>())
    };
    rows.sort_by(|(_, a), (_, b)| {
        let (a, b) = (hardness(a), hardness(b));
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1))
    });

    let about = format!(
        "{}{}. Points are medians; bars show the range over seeds and rounds. The order goes by \
         the solvers that ran on every row: first by their failures, then by their geometric mean.",
        data.measured(),
        size.unwrap_or_default()
    );
    let metric = data.puzzle.metric;
    draw(
        data,
        plots,
        &rows,
        (Unit::of(metric), &format!("{}, on a log scale", words::noun(metric))),
        &about,
    )
}

pub fn spread(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let rows = of_solvers(data, 0.05, |result| {
        let (values, median) = (&result.summary.values, result.value().unwrap_or(1.0));
        values.iter().filter(|_| values.len() > 1).map(|value| value.max(1.0) / median).collect()
    });
    rows.first().ok_or("no case was timed more than once")?;
    let about = "Each sample against the median of its own case. Bars hold 90% of the samples.";
    draw(data, plots, &rows, (Unit::Ratio, "distance from the median"), about)
}

pub fn peaks(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let peak = |it: &CaseResult| Vec::from_iter(it.summary.peak_rss_bytes.map(|it| it as f64));
    let rows = of_solvers(data, 0.0, peak);
    rows.first().ok_or("no execution has a memory figure")?;
    let about = "The median and the range over all cases, failed executions included.";
    draw(data, plots, &rows, (Unit::Bytes, "peak resident memory"), about)
}

/// A row for each solver that has `values`. Its bar leaves out a share of `tail` at each end.
fn of_solvers<'a>(
    data: &'a PlotData,
    tail: f64,
    values: fn(&CaseResult) -> Vec<f64>,
) -> Vec<(&'a str, Vec<Mark>)> {
    let by_solver = data.puzzle.by_solver(&data.puzzle.results);
    let rows = data.solvers.iter().filter_map(|solver| {
        let all = by_solver[solver.index].iter().flat_map(|result| values(result));
        Some((&*solver.label, vec![Mark::of_values(solver, all.collect(), tail)?]))
    });
    rows.collect()
}

fn draw(
    data: &PlotData,
    plots: &mut Plots,
    rows: &[(&str, Vec<Mark>)],
    (unit, axis_name): (Unit, &str),
    about: &str,
) -> Result<(), String> {
    plots.figure(data.puzzle.name, rows, (MOST_ROWS, "rows"), |rows, title| {
        let mut drawing = chart::sheet(title, about);
        let marks = Vec::from_iter(rows.iter().flat_map(|(_, marks)| marks).copied());
        let scale = Scale::with_legend(&mut drawing, data, unit, &marks);
        let caption = |name: &str| Caption { name: name.into(), figure: String::new(), pen: LABEL };
        let captions = Vec::from_iter(rows.iter().map(|(name, _)| caption(name)));
        chart::rows(&mut drawing, (scale.axis, axis_name), &captions, |chart| {
            for (limit, dashes) in scale.limits {
                chart.path([(limit, -1.0), (limit, rows.len() as f64)], dashes);
            }
            for (row, (_, marks)) in rows.iter().enumerate() {
                marks.iter().for_each(|mark| mark.draw(chart, |value| (value, row as f64)));
            }
        });
        drawing
    });
    Ok(())
}
