//! One of the report's plots, in a file of its own.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::plots::{self, Palette, PlotKind, PlotRequest};
use super::selection::{Criterion, overlay};
use super::{PNG_SCALE, ReportData, results, words};
use crate::compare::{self, RunSummary, Settings};
use crate::files;
use crate::record::{Metric, Run};

/// A taller drawing is not scaled up, which bounds the memory of its bitmap.
const TALLEST_SHARP: f32 = 8000.0;

/// Writes the plot as SVG or PNG, by the extension of `out`. Several puzzles stand one below the
/// other. Returns why any of them has no plot.
pub fn write_plot(mut runs: Vec<Run>, mut request: PlotRequest, out: &Path) -> Result<Vec<String>> {
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(extension == "svg" || extension == "png", "{} must end in .svg or .png", out.display());
    let (mut kind, metric) = match request.kind {
        PlotKind::Work => (PlotKind::Scaling, Metric::Work),
        PlotKind::Memory => (PlotKind::Scaling, Metric::Memory),
        kind => (kind, request.metric),
    };
    if request.relative_to.is_some() {
        let is_against_size = matches!(kind, PlotKind::Scaling | PlotKind::Speedup);
        ensure!(is_against_size, "--relative-to goes with a plot against size, not with `{kind}`");
        kind = PlotKind::Speedup;
    }
    let compares_runs = matches!(kind, PlotKind::Ratios | PlotKind::Trend);
    if runs.len() > 1 && !compares_runs {
        runs = vec![overlay(runs)];
    }
    let rows = Vec::from_iter(runs.iter().flat_map(|run| &run.rows));
    ensure!(!rows.is_empty(), "there are no results to plot");
    if !request.solvers.is_empty() {
        request.cases.solvers =
            request.solvers.iter().chain(&request.relative_to).cloned().collect();
    }
    request.cases.check(rows.iter().copied())?;
    Criterion::Solver.check(&rows, request.relative_to.as_slice())?;
    let has_values = metric == Metric::Wall || rows.iter().any(|row| metric.value(row).is_some());
    ensure!(has_values, "these results hold no {}", words::noun(metric));
    // From all rows, so that a solver looks as it does in the report.
    let palette = Palette::of(rows);
    if compares_runs {
        runs.iter_mut().for_each(|run| run.rows.retain(|row| request.cases.holds(row)));
    }

    let (run, earlier) = runs.split_last().context("there is no run to plot")?;
    let puzzles = results::by_puzzle(run, metric, |row| request.cases.holds(row));
    let history = (kind == PlotKind::Trend && runs.len() > 2).then(|| {
        let summaries = runs.iter().map(|run| RunSummary::of(run, metric));
        compare::history(summaries.collect(), None, &Settings::new(metric, None))
    });
    let mut comparisons = Vec::new();
    if kind == PlotKind::Ratios {
        comparisons = super::comparisons(run, earlier.last(), Some(metric), &Default::default())?;
    }
    let report =
        ReportData { run, metric, puzzles, comparisons, history: history.as_ref(), palette };
    let (figures, obstacles): (Vec<_>, Vec<_>) =
        plots::draw(kind, &report, Some(&request)).into_iter().partition_result();
    let mut drawings = figures.into_iter().map(|figure| figure.drawing);
    let why = || format!("cannot draw `{}`: {}", request.kind, obstacles.join("; "));
    let mut drawing = drawings.next().with_context(why)?;
    drawings.for_each(|next| drawing.insert((0.0, drawing.height.ceil()), next));
    if extension == "svg" {
        files::write_own(out, drawing.to_svg())?;
    } else {
        let scale = if drawing.height > TALLEST_SHARP { 1.0 } else { PNG_SCALE };
        files::write_own(out, drawing.to_png(scale)?)?;
    }
    Ok(obstacles)
}
