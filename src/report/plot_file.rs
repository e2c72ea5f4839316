//! One of the report's plots, in a file of its own.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::drawing::Drawing;
use super::plots::{self, Palette, PlotKind, PlotOptions};
use super::selection::{Field, Selection, overlay};
use super::{PNG_SCALE, ReportData, results, words};
use crate::compare::{self, RunSummary, Settings};
use crate::files;
use crate::record::{Metric, Run};

/// A taller drawing is not scaled up, which bounds the memory of its bitmap.
const TALLEST_SHARP: f32 = 8000.0;

pub struct PlotRequest {
    pub kind: PlotKind,
    pub metric: Metric,
    pub selection: Selection,
    pub relative_to: Option<String>,
    pub title: Option<String>,
}

impl PlotRequest {
    /// Any plot against size becomes a speed-up if it is relative to a solver.
    fn kind_and_metric(&self) -> Result<(PlotKind, Metric)> {
        use PlotKind::{Memory, Scaling, Speedup, Work};
        let metric = match self.kind {
            Work => Metric::Work,
            Memory => Metric::Memory,
            _ => self.metric,
        };
        match (self.kind, &self.relative_to) {
            (kind, None) => Ok((kind, metric)),
            (Scaling | Speedup | Work | Memory, Some(_)) => Ok((Speedup, metric)),
            (kind, Some(_)) => {
                bail!("--relative-to goes with a plot against size, not with `{kind}`")
            }
        }
    }
}

/// Writes the plot as SVG or PNG, by the extension of `out`. Several puzzles stand one
/// below the other. Returns notes on what the plot leaves out.
pub fn write_plot(mut runs: Vec<Run>, request: &PlotRequest, out: &Path) -> Result<Vec<String>> {
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(extension == "svg" || extension == "png", "{} must end in .svg or .png", out.display());
    let (kind, metric) = request.kind_and_metric()?;
    let compares_runs = matches!(kind, PlotKind::Ratios | PlotKind::Trend);
    if runs.len() > 1 && !compares_runs {
        runs = vec![overlay(runs)];
    }
    let rows = || runs.iter().flat_map(|run| &run.rows);
    ensure!(rows().next().is_some(), "there are no results to plot");
    let selected = &request.selection;
    selected.check(&runs)?;
    Selection(vec![(Field::Solver, Vec::from_iter(request.relative_to.clone()))]).check(&runs)?;
    if metric != Metric::Wall && !rows().any(|row| metric.value(row).is_some()) {
        bail!("these results hold no {}", words::noun(metric));
    }
    // From all rows, so that a solver looks as it does in the report.
    let palette = Palette::of(rows());
    if compares_runs {
        runs.iter_mut().for_each(|run| run.rows.retain(|row| selected.holds(row)));
    }

    let (run, earlier) = runs.split_last().context("there is no run to plot")?;
    let puzzles = results::by_puzzle(run, metric, |row| selected.holds(row));
    let history = (kind == PlotKind::Trend && runs.len() > 2).then(|| {
        let summaries = runs.iter().map(|run| RunSummary::of(run, metric));
        compare::history(summaries.collect(), None, &Settings::new(metric, None))
    });
    let mut comparisons = Vec::new();
    if kind == PlotKind::Ratios {
        comparisons = super::comparisons(run, earlier.last(), Some(metric), &Default::default())?;
    }
    let history = history.as_ref();
    let report = ReportData { run, metric, puzzles, faults: vec![], comparisons, history, palette };
    let options = PlotOptions {
        title: request.title.as_deref(),
        relative_to: request.relative_to.as_deref(),
        alone: true,
    };
    let plots = plots::draw(kind, &report, &options);

    let drawings = plots.figures.into_iter().map(|figure| figure.drawing);
    let Some(drawing) = drawings.reduce(Drawing::above) else {
        bail!("cannot draw `{kind}`: {}", plots.obstacles.join("; "));
    };
    if extension == "svg" {
        files::write_own(out, drawing.to_svg())?;
    } else {
        let scale = if drawing.height > TALLEST_SHARP { 1.0 } else { PNG_SCALE };
        files::write_own(out, drawing.to_png(scale)?)?;
    }
    let omitted = plots.obstacles.iter().map(|obstacle| format!("No plot for {obstacle}."));
    Ok(plots.notes.into_iter().chain(omitted).collect())
}
