//! Times over many runs: a panel for each solver, and for each case that moved differently.

use itertools::Itertools;

use super::axis::{Axis, TICK, Unit};
use super::chart::{self, ALARM, Chart, LABEL};
use super::{Canvas, Palette, Plotted, keep_first};
use crate::compare::{Change, History, RunSummary, Series};
use crate::drawing::{Colour, Drawing, Paint};
use crate::record::Build;
use crate::report::words;
use crate::text::shorten;

const MOST_PANELS: usize = 12;
/// More markers would merge into a smear.
const MOST_MARKERS: usize = 40;
const GAIN: Colour = Colour::hex(0x14655f);

pub fn plot(history: Option<&History>, palette: &Palette, canvas: Canvas) -> Plotted {
    let history = history.ok_or("it takes three runs or more")?;
    let has_own_step = |it: &Series| it.steps.iter().any(|step| history.is_own_step(it, step));
    let mut shown =
        history.series().filter(|it| history.is_notable(it) || has_own_step(it)).collect_vec();
    shown.first().ok_or("no run has a time")?;
    shown.sort_by_key(|it| (it.change != Change::Slower, it.case.is_some(), it.steps.is_empty()));
    let mut drawing = canvas.start(&format!(
        "Geometric means of the medians, corrected for the machine's drift where that was \
         measured. A vertical line is a step, and the latest is named. A single case is shown if \
         it changed apart from the rest.{}",
        keep_first(&mut shown, canvas.most(MOST_PANELS), "series")
    ));
    chart::panels(&mut drawing, &shown, 2, |panel, series| draw(panel, history, series, palette));
    Ok(drawing)
}

fn draw(panel: &mut Drawing, history: &History, series: &Series, palette: &Palette) {
    let (runs, metric) = (&history.runs, history.metric);
    let name = words::subject(&series.puzzle, &series.solver, series.case.as_deref());
    panel.line(&(name + if series.unconfirmed { " (unconfirmed)" } else { "" }), LABEL.bold());
    if let Some(ratio) = series.since_pin {
        let (change, verdict) = (metric.show_change(ratio), words::verdict(series.change, metric));
        panel.line(&format!("{change} since {}: {verdict}", runs[history.pin].label()), TICK);
    }
    let latest_step = series.steps.last().map_or("no step".into(), |step| {
        format!("{} at {}", metric.show_change(step.ratio), runs[step.run].label())
    });
    let x = Axis::places(tick_labels(runs));
    let y = Axis::over(Unit::of(metric), series.points.iter().map(|point| point.ns));
    let mut chart = Chart::new(panel, (x, &latest_step), (y, words::noun(metric)), 120.0);
    for step in &series.steps {
        let colour = if step.ratio > 1.0 { ALARM } else { GAIN };
        chart.vertical(step.run as f64 - 0.5, Paint::Stroke(colour, 1.0));
    }
    let style = palette.style(&series.solver, Build::Current);
    let points = || series.points.iter().map(|point| (point.run as f64, point.ns));
    chart.path(points(), style.stroke());
    if series.points.len() <= MOST_MARKERS {
        points().for_each(|point| chart.marker(point, style));
    }
}

/// Each run's commit. If all runs have the same one, the day on which it started, or its name.
fn tick_labels(runs: &[RunSummary]) -> impl Iterator<Item = String> {
    let commits_differ = !runs.iter().map(|run| &run.commit).all_equal();
    runs.iter().map(move |run| match (&run.commit, &run.started) {
        (Some(commit), _) if commits_differ => format!("{commit:.7}"),
        (_, Some(started)) => format!("{started:.10}"),
        _ => shorten(&run.name, 14),
    })
}
