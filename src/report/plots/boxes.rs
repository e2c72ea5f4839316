//! Box plots with a row for each solver: the spread of the samples, and peak memory.

use super::axis::{Axis, Unit};
use super::chart::{self, Caption, LABEL};
use super::{MOST_SOLVERS, PlotData, Plots, Style};
use crate::report::drawing::{Colour, Drawing};
use crate::report::results::CaseResult;
use crate::report::words;
use crate::units;

/// A solver's label and style, and its quantiles: whisker, quartile, median, quartile, whisker.
type BoxRow = (String, Style, [f64; 5]);

pub fn spread(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let rows = boxes(data, 0.05, |result| {
        let (values, median) = (&result.summary.values, result.value().unwrap_or(1.0));
        values.iter().filter(|_| values.len() > 1).map(|value| value.max(1.0) / median).collect()
    });
    rows.first().ok_or("no case was timed more than once")?;
    let about = "Each sample against the median of its own case. Boxes hold half of the samples, \
                 whiskers 90%.";
    let change = |factor| words::change(data.puzzle.metric, factor);
    plots.figure(data.puzzle.name, &rows, (MOST_SOLVERS, "solvers"), |rows, title| {
        let figure = |low, high| format!("{} to {}", change(low), change(high));
        draw(chart::sheet(title, about), (Unit::Ratio, "distance from the median"), rows, figure)
    });
    Ok(())
}

pub fn peaks(data: &PlotData, plots: &mut Plots) -> Result<(), String> {
    let rows = boxes(data, 0.0, |it| Vec::from_iter(it.summary.peak_rss_bytes.map(|it| it as f64)));
    rows.first().ok_or("no execution has a memory figure")?;
    let about = "The highest resident memory on each case, failed executions included. Boxes hold \
                 half of the cases, whiskers all.";
    plots.figure(data.puzzle.name, &rows, (MOST_SOLVERS, "solvers"), |rows, title| {
        let figure = |_, high| format!("up to {}", units::bytes(high));
        draw(chart::sheet(title, about), (Unit::Bytes, "peak memory"), rows, figure)
    });
    Ok(())
}

/// A box for each solver that has `values`. The whiskers leave out a share of `tail` at each end.
fn boxes(data: &PlotData, tail: f64, values: fn(&CaseResult) -> Vec<f64>) -> Vec<BoxRow> {
    let by_solver = data.puzzle.by_solver(&data.puzzle.results);
    let rows = data.solvers.iter().filter_map(|solver| {
        let mut all = Vec::from_iter(by_solver[solver.index].iter().flat_map(|it| values(it)));
        all.sort_by(f64::total_cmp);
        let last = all.len().checked_sub(1)? as f64;
        let quantile = |share: f64| all[(share * last).round() as usize];
        Some((
            solver.label.clone(),
            solver.style,
            [tail, 0.25, 0.5, 0.75, 1.0 - tail].map(quantile),
        ))
    });
    rows.collect()
}

/// `figure` puts the ends of the whiskers into words.
fn draw(
    mut drawing: Drawing,
    (unit, name): (Unit, &str),
    rows: &[BoxRow],
    figure: impl Fn(f64, f64) -> String,
) -> Drawing {
    let captions = Vec::from_iter(rows.iter().map(|(name, _, [low, .., high])| Caption {
        name: name.clone(),
        figure: figure(*low, *high),
        pen: LABEL,
    }));
    let axis = Axis::over(unit, rows.iter().flat_map(|row| row.2));
    chart::rows(&mut drawing, (axis, name), &captions, |chart| {
        for (index, &(_, style, [low, lower, median, upper, high])) in rows.iter().enumerate() {
            let (y, fill) = (index as f64, style.colour.towards(Colour::WHITE, 0.65));
            chart.rectangle([(lower, y - 0.3), (upper, y + 0.3)], fill);
            chart.path([(low, y), (high, y)], style.stroke());
            chart.marker(median, y, style);
        }
    });
    drawing
}
