//! New time over old, with intervals, worst first.

use super::axis::{Axis, Unit};
use super::chart::{self, ALARM, Caption, LABEL, RULE};
use super::{Palette, Plots};
use crate::compare::{Change, Comparison, ComparisonKind, Difference};
use crate::record::{Build, Metric};
use crate::report::drawing::{Colour, Drawing, Pen};
use crate::report::text::verdict;
use crate::report::words::{self, shorten};
use crate::units;

const MOST_ROWS: usize = 24;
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
    let about = format!(
        "From {old} to {new}, worst first, with 95% intervals. Changes within the grey band, up to \
         {}, are too small to count.{}",
        units::percent(comparison.threshold),
        if differences.iter().any(|it| it.unconfirmed) {
            " A ? marks unconfirmed answers."
        } else {
            ""
        }
    );
    let mut drawing = chart::sheet(title, &about);
    let caption = |difference: &&Difference| {
        let pen = if difference.change == Change::Slower {
            Pen { colour: ALARM, ..LABEL }
        } else {
            LABEL
        };
        Caption {
            name: words::subject(
                &difference.puzzle,
                &difference.solver,
                difference.case.as_deref(),
            ),
            figure: figure(difference, comparison.metric),
            pen: if difference.case.is_none() { pen.bold() } else { pen },
        }
    };
    let captions: Vec<Caption> = differences.iter().map(caption).collect();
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
