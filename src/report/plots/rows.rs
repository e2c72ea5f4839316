//! Plots with a row of points for each family or solver.

use std::cmp::Reverse;

use itertools::Itertools;

use super::axis::Unit;
use super::chart::{Caption, Chart, LABEL};
use super::points::{DataPoint, Scale};
use super::{MOST_ROWS, PlotData, Plotted, keep_first};
use crate::record::group;
use crate::report::results::{self, CaseResult};
use crate::report::words;

/// The name of a row, and its points.
type NamedRow<'a> = (&'a str, Vec<DataPoint<'a>>);

pub fn families(data: &PlotData) -> Plotted {
    let (puzzle, metric) = (data.puzzle, data.puzzle.metric);
    let kinds = group(puzzle.on_largest_inputs(), |result| results::kind_of_input(result.row()));
    if kinds.len() < 2 && data.canvas.request.is_none() {
        return Err("there is only one kind of input".into());
    }
    let rows = Vec::from_iter(kinds.into_iter().map(|results| {
        let (name, by_solver) =
            (results::kind_of_input(results[0].row()), puzzle.by_solver(results));
        let points = data.solvers.iter().filter_map(|it| DataPoint::of(it, &by_solver[it.index]));
        (name, points.collect_vec())
    }));

    // Only solvers that ran on every row decide the order, or their rows would rank too high.
    let rows_of = rows.iter().flat_map(|(_, points)| points).counts_by(|point| point.solver.index);
    let hardness = |(_, points): &NamedRow| {
        let deciding =
            points.iter().filter(|it| rows_of.get(&it.solver.index) == rows_of.values().max());
        let failures = deciding.clone().filter(|point| point.failure.is_some()).count();
        // Positive floats are in the order of their bits.
        (failures, deciding.filter_map(|point| point.value).product::<f64>().to_bits())
    };
    let rows = rows.into_iter().sorted_by_cached_key(|row| Reverse(hardness(row)));
    let about = format!(
        "{}{}. Points are medians; bars show the range over seeds and rounds. The order goes by \
         the solvers that ran on every row: first by their failures, then by their geometric mean.",
        data.measured(),
        words::largest_size(puzzle).map(|size| format!(" at {size}")).unwrap_or_default()
    );
    let axis_name = format!("{}, on a log scale", words::noun(metric));
    draw(data, rows.collect(), (Unit::of(metric), &axis_name), &about)
}

pub fn spread(data: &PlotData) -> Plotted {
    let rows = of_solvers(data, 0.05, |result| {
        let values = &result.summary.values;
        values.iter().filter(|_| values.len() > 1).map(|it| it.max(1.0) / result.cost()).collect()
    });
    rows.first().ok_or("no case was timed more than once")?;
    let about = "Each sample against the median of its own case. Bars hold 90% of the samples.";
    draw(data, rows, (Unit::Ratio, "distance from the median"), about)
}

pub fn peaks(data: &PlotData) -> Plotted {
    let peak = |it: &CaseResult| Vec::from_iter(it.summary.peak_rss_bytes.map(|it| it as f64));
    let rows = of_solvers(data, 0.0, peak);
    rows.first().ok_or("no execution has a memory figure")?;
    let about = "The median and the range over all cases, failed executions included.";
    draw(data, rows, (Unit::Bytes, "peak resident memory"), about)
}

/// A row for each solver that has `values`. Its bar leaves out a share of `tail` at each end.
fn of_solvers<'a>(
    data: &'a PlotData,
    tail: f64,
    values: fn(&CaseResult) -> Vec<f64>,
) -> Vec<NamedRow<'a>> {
    let rows = data.solvers.iter().filter_map(|solver| {
        let all = solver.results.iter().flat_map(|result| values(result));
        Some((&*solver.label, vec![DataPoint::of_values(solver, all.collect(), tail)?]))
    });
    rows.collect()
}

fn draw(
    data: &PlotData,
    mut rows: Vec<NamedRow>,
    (unit, name): (Unit, &str),
    about: &str,
) -> Plotted {
    let left_out = keep_first(&mut rows, data.canvas.most(MOST_ROWS), "rows");
    let mut drawing = data.canvas.start(&format!("{about}{left_out}"));
    let scale =
        Scale::with_legend(&mut drawing, unit, rows.iter().flat_map(|(_, it)| it).collect());
    let caption = |name: &str| Caption { name: name.into(), figure: String::new(), pen: LABEL };
    let captions = Vec::from_iter(rows.iter().map(|(name, _)| caption(name)));
    let mut chart = Chart::rows(&mut drawing, (scale.axis, name), &captions);
    scale.limits.iter().for_each(|&limit| chart.vertical(limit, Scale::LIMIT));
    for (row, (_, points)) in rows.iter().enumerate() {
        points.iter().for_each(|point| point.draw(&mut chart, |value| (value, row as f64)));
    }
    Ok(drawing)
}
