//! New time over old, with intervals, worst first.

use super::axis::{Axis, Unit};
use super::chart::{self, ALARM, Caption, LABEL, RULE};
use super::{MOST_ROWS, Palette, Plots};
use crate::compare::{Change, Comparison, ComparisonKind, Difference};
use crate::record::{Build, Metric};
use crate::report::drawing::{Colour, Drawing, Pen};
use crate::report::text::verdict;
use crate::report::words::{self, shorten};
use crate::units;

/// A translucent band, so that the grid shows through.
const BAND: Colour = Colour(RULE.0, 45);

pub fn plot(comparisons: &[Comparison], palette: &Palette, plots: &mut Plots) {
    if comparisons.is_empty() {
        plots.obstacles.push("it takes a run with a baseline, or two runs".into());
    }
    for comparison in comparisons {
        let mut differences: Vec<&Difference> = comparison.differences().collect();
        // Whatever is slower comes first; otherwise the geometric means stay ahead of the cases.
        differences.sort_by_key(|difference| difference.change != Change::Slower);
        let kind = if comparison.kind == ComparisonKind::Stored { "stored" } else { "paired" };
        if differences.is_empty() {
            plots.obstacles.push(format!("the {kind} runs: no case was measured on both sides"));
        }
        plots.figure(kind, &differences, (MOST_ROWS, "rows"), |differences, title| {
            draw(comparison, differences, palette, title)
        });
    }
}

/// The change and the verdict on it, unless the change already says which way it went.
fn figure(difference: &Difference, metric: Metric) -> String {
    let mark = words::mark(difference.unconfirmed);
    let change = words::change(metric, difference.ratio);
    match difference.change {
        Change::Slower | Change::Faster if !change.ends_with('%') => format!("{mark}{change}"),
        other => format!("{mark}{change}, {}", verdict(other, metric)),
    }
}

fn draw(
    comparison: &Comparison,
    differences: &[&Difference],
    palette: &Palette,
    title: &str,
) -> Drawing {
    let [old, new] = [&comparison.old, &comparison.new].map(|side| shorten(side, 60));
    let threshold = units::percent(comparison.threshold);
    let about = format!(
        "From {old} to {new}, worst first, with intervals. Changes within the grey band, up to \
         {threshold}, are too small to count. A ? marks unconfirmed answers."
    );
    let mut drawing = chart::sheet(title, &about);
    let captions = Vec::from_iter(differences.iter().map(|it| {
        let colour = if it.change == Change::Slower { ALARM } else { LABEL.colour };
        let pen = Pen { colour, bold: it.case.is_none(), ..LABEL };
        let name = words::subject(&it.puzzle, &it.solver, it.case.as_deref());
        Caption { name, figure: figure(it, comparison.metric), pen }
    }));
    let band = [1.0 / (1.0 + comparison.threshold), 1.0 + comparison.threshold];
    // A wild interval runs off the edge rather than squeeze all the others.
    let ends = differences.iter().flat_map(|difference| {
        let (low, high) = ends_of(difference);
        [low.max(difference.ratio / 3.0), high.min(difference.ratio * 3.0)]
    });
    let axis = Axis::over(Unit::Ratio, ends.chain(band));
    let name = format!("change in {}: right is worse", words::noun(comparison.metric));
    chart::rows(&mut drawing, (axis, &name), &captions, |chart| {
        let (top, bottom) = (-1.0, differences.len() as f64);
        chart.rectangle([(band[0], top), (band[1], bottom)], BAND);
        chart.line([(1.0, top), (1.0, bottom)], RULE, 1.0);
        for (row, difference) in differences.iter().enumerate() {
            let (y, style) =
                (row as f64, palette.style(&difference.puzzle, &difference.solver, Build::Current));
            let (low, high) = ends_of(difference);
            chart.line([(low, y), (high, y)], style.colour, 2.0);
            chart.marker(difference.ratio, y, style);
        }
    });
    drawing
}

/// The ends of the interval, or the ratio alone where there is none.
fn ends_of(difference: &Difference) -> (f64, f64) {
    difference.interval.map_or((difference.ratio, difference.ratio), |it| (it.low, it.high))
}
