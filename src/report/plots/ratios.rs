//! New time over old, with intervals, worst first.

use super::axis::{Axis, Unit};
use super::chart::{ALARM, Caption, Chart, LABEL, RULE};
use super::{Canvas, MOST_ROWS, Palette, Plotted, keep_first};
use crate::compare::{Change, Comparison, Difference};
use crate::drawing::{Colour, Paint, Pen};
use crate::record::{Build, Metric};
use crate::report::words;
use crate::text::shorten;
use crate::units;

pub fn plot(comparison: &Comparison, palette: &Palette, canvas: Canvas) -> Plotted {
    let mut differences = Vec::from_iter(comparison.differences());
    differences.first().ok_or("no case was measured on both sides")?;
    // Whatever is slower comes first; otherwise the geometric means stay ahead of the cases.
    differences.sort_by_key(|difference| difference.change != Change::Slower);
    let [old, new] = [&comparison.old, &comparison.new].map(|side| shorten(side, 60));
    let mut drawing = canvas.start(&format!(
        "From {old} to {new}, worst first, with intervals. The dashed lines are at {}: a smaller \
         change does not count, and a single case needs {}. A ? marks unconfirmed answers.{}",
        units::percent(comparison.threshold),
        units::percent(comparison.case_threshold),
        keep_first(&mut differences, canvas.most(MOST_ROWS), "rows")
    ));
    let ends = |it: &Difference| it.interval.map_or([it.ratio; 2], |it| [it.low, it.high]);
    // A wild interval runs off the edge rather than squeeze all the others.
    let shown = differences
        .iter()
        .flat_map(|it| ends(it).map(|end| end.max(it.ratio / 3.0).min(it.ratio * 3.0)));
    let (low, high) = (1.0 / (1.0 + comparison.threshold), 1.0 + comparison.threshold);
    let axis = Axis::over(Unit::Ratio, shown.chain([low, high]));
    let name = format!("change in {}: right is worse", words::noun(comparison.metric));
    let captions = Vec::from_iter(differences.iter().map(|it| caption(it, comparison.metric)));
    let mut chart = Chart::rows(&mut drawing, (axis, &name), &captions);
    chart.vertical(low, Paint::Dashed(Colour::MUTED));
    chart.vertical(high, Paint::Dashed(Colour::MUTED));
    chart.vertical(1.0, Paint::Stroke(RULE, 1.0));
    for (row, difference) in differences.iter().enumerate() {
        let style = palette.style(&difference.solver, Build::Current);
        chart.path(ends(difference).map(|end| (end, row as f64)), style.stroke());
        chart.marker((difference.ratio, row as f64), style);
    }
    Ok(drawing)
}

fn caption(it: &Difference, metric: Metric) -> Caption {
    let mut figure = words::mark(it.unconfirmed, metric.show_change(it.ratio));
    // A factor already says which way it went.
    if figure.ends_with('%') || !it.change.is_shown() {
        figure += &format!(", {}", words::verdict(it.change, metric));
    }
    let colour = if it.change == Change::Slower { ALARM } else { LABEL.colour };
    let pen = Pen { colour, bold: it.case.is_none(), ..LABEL };
    Caption { name: words::subject(&it.puzzle, &it.solver, it.case.as_deref()), figure, pen }
}
