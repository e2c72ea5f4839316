//! Times over many runs: a panel for each solver, and for each case that moved differently.

use super::axis::{Axis, TICK, Unit};
use super::chart::{self, ALARM, Area, FOOT, LABEL, MARGIN};
use super::{Palette, Plots};
use crate::compare::{Change, History, RunSummary, Series};
use crate::record::Build;
use crate::report::drawing::{Colour, Drawing, Pen, Shape};
use crate::report::text::verdict;
use crate::report::words::{self, shorten};
use crate::units;

const MOST_PANELS: usize = 12;
const PANEL_HEIGHT: f32 = 120.0;
const MOST_STEPS: usize = 4;
/// More markers would merge into a smear.
const MOST_MARKERS: usize = 40;
const GAIN: Colour = Colour::hex(0x14655f);

pub fn plot(history: Option<&History>, palette: &Palette, plots: &mut Plots) {
    let Some(history) = history else {
        return plots.obstacles.push("it takes three runs or more".into());
    };
    let series = notable(history);
    if series.is_empty() {
        plots.obstacles.push("no run has a time".into());
    }
    let about = "Geometric means of the medians, corrected for the machine's drift where that was \
                 measured. A vertical line is a change point. A single case is shown if it \
                 changed apart from the rest.";
    plots.figure("history", &series, (MOST_PANELS, "series"), |series, title| {
        let mut drawing = chart::sheet(title, about);
        let columns = series.len().min(2);
        let pitch = ((chart::WIDTH - MARGIN) / columns as f32).floor();
        for row in series.chunks(columns) {
            let top = drawing.height + 18.0;
            for (column, series) in row.iter().enumerate() {
                let left = MARGIN + pitch * column as f32;
                let frame = Area { left, top, width: pitch - MARGIN, height: PANEL_HEIGHT };
                panel(&mut drawing, frame, history, series, palette);
            }
        }
        drawing.height += MARGIN;
        drawing
    });
}

/// Every solver's geometric mean, and the cases that changed apart from it; the slower first.
pub fn notable(history: &History) -> Vec<&Series> {
    let has_own_step = |it: &Series| it.steps.iter().any(|step| history.is_own_step(it, step));
    let mut all =
        Vec::from_iter(history.series().filter(|it| history.is_notable(it) || has_own_step(it)));
    all.sort_by_key(|series| {
        (series.change != Change::Slower, series.case.is_some(), series.steps.is_empty())
    });
    all
}

/// Each run's commit. If all runs have the same one, the day on which it started, or its name.
fn tick_labels(runs: &[RunSummary]) -> Vec<String> {
    let commits_differ = runs.iter().any(|run| run.commit != runs[0].commit);
    let label = |run: &RunSummary| {
        let commit =
            run.commit.as_ref().filter(|_| commits_differ).map(|commit| format!("{commit:.7}"));
        let day = run.started.as_ref().map(|time| format!("{time:.10}"));
        shorten(&commit.or(day).unwrap_or_else(|| run.name.clone()), 14)
    };
    runs.iter().map(label).collect()
}

fn panel(
    drawing: &mut Drawing,
    frame: Area,
    history: &History,
    series: &Series,
    palette: &Palette,
) {
    let runs = &history.runs;
    let name = words::subject(&series.puzzle, &series.solver, series.case.as_deref());
    let name = name + if series.unconfirmed { " (unconfirmed)" } else { "" };
    let pen = LABEL.bold();
    drawing.shapes.push(Shape::Text((frame.left, frame.top), pen.fit(&name, frame.width), pen));

    let times = Axis::over(Unit::of(history.metric), series.points.iter().map(|point| point.ns));
    let times = times.ticked(frame.height, chart::upwards);
    let indent = times.widest_label().ceil().max(44.0) + 8.0;
    let (left, width) = (frame.left + indent, frame.width - indent - 6.0);
    let area = Area { left, width, top: frame.top + 14.0, ..frame };
    let labels = tick_labels(runs);
    let room = labels.iter().map(|label| chart::across(label)).fold(0.0, f32::max);
    let stride = (room * runs.len() as f32 / width).ceil().max(1.0) as usize;
    // Each label sits in the middle of its stride, so none hangs over an end.
    let labelled = (0..runs.len() / stride).map(|index| index * stride + stride / 2);
    let places =
        Axis::places(runs.len(), labelled.map(|at| (at as f64, labels[at].clone())).collect());

    let tone = |ratio: f64| if ratio > 1.0 { ALARM } else { GAIN };
    let style = palette.style(&series.puzzle, &series.solver, Build::Current);
    chart::chart(drawing, area, (&places, &times), |chart| {
        for step in &series.steps {
            let x = step.run as f64 - 0.5;
            chart.line([(x, times.from), (x, times.to)], tone(step.ratio), 1.0);
        }
        let points = || series.points.iter().map(|point| (point.run as f64, point.ns));
        chart.line(points(), style.colour, 2.0);
        if runs.len() <= MOST_MARKERS || series.points.len() == 1 {
            points().for_each(|(x, y)| chart.marker(x, y, style));
        }
    });

    let earlier = series.steps.len().saturating_sub(MOST_STEPS);
    let mut notes =
        Vec::from_iter((earlier > 0).then(|| (units::count(earlier, "earlier change"), TICK)));
    notes.extend(series.steps[earlier..].iter().map(|step| {
        let note =
            format!("{} at {}", words::change(history.metric, step.ratio), runs[step.run].label());
        let doubt = step.doubt.as_ref().map(|doubt| format!(" ({doubt})"));
        (note + &doubt.unwrap_or_default(), Pen { colour: tone(step.ratio), ..TICK })
    }));
    notes.extend(series.since_pin.map(|ratio| {
        let (change, pin) = (words::change(history.metric, ratio), &runs[history.pin].name);
        let colour = if series.change == Change::Slower { ALARM } else { TICK.colour };
        (
            format!("{change} since {pin}: {}", verdict(series.change, history.metric)),
            Pen { colour, ..TICK },
        )
    }));
    let mut middle = area.top + area.height + FOOT - 8.0;
    for (note, pen) in notes {
        for line in pen.wrap(&note, frame.width, 2) {
            middle += 16.0;
            drawing.shapes.push(Shape::Text((frame.left, middle), line, pen));
        }
    }
    drawing.height = drawing.height.max(middle + 10.0);
}
