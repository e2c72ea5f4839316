//! Tables, plots and the HTML page, from stored records alone.

mod document;
mod page;
mod plot_file;
mod plots;
mod results;
mod selection;
mod speedup;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod words;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use plot_file::write_plot;
pub use plots::PlotRequest;
use rayon::prelude::*;
pub use results::least_measurable;
pub use summary::{metric_table, summary};
pub use text::{ExportFormat, Format, explain, export, no_culprit};

use crate::compare::{self, Comparison, History, Pairing, Settings};
use crate::files;
use crate::record::{Metric, Run};
use plots::{Figure, Palette, PlotKind};
use results::PuzzleResults;
use selection::Selection;

/// The most puzzles that a page or a plot shows.
const MOST_PUZZLES: usize = 12;
const PAGE: &str = "index.html";
const UNSIGNED_PAGE: &str = r#"<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">"#;
/// The plots of a report, in the order of its page. `plot` draws the others on request.
const PLOTS: [PlotKind; 5] =
    [PlotKind::Ratios, PlotKind::Trend, PlotKind::Scaling, PlotKind::Families, PlotKind::Gap];
/// A PNG is this many times as wide as its SVG, so that it is sharp on a dense screen.
const PNG_SCALE: f32 = 2.0;

// What a page shows. A doc comment here would replace the help of `report`.
#[derive(Default, clap::Args)]
pub struct ReportOptions {
    // For the tables and the plots. The verdict is on the whole run.
    #[command(flatten)]
    pub selection: Selection,
    /// Compare two solvers of the run, pair by pair
    #[arg(long = "solvers", value_name = "OLD,NEW", requires = "out")]
    pub pairing: Option<Pairing>,
    /// The least change that counts, in place of the defaults of `compare` and `history`
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_threshold, requires = "out")]
    pub threshold: Option<f64>,
    /// The trend that leads up to the run.
    #[arg(skip)]
    pub history: Option<History>,
}

/// All that the page and the plots are made from.
struct ReportData<'a> {
    run: &'a Run,
    metric: Metric,
    puzzles: Vec<PuzzleResults<'a>>,
    comparisons: Vec<Comparison>,
    history: Option<&'a History>,
    palette: Palette,
}

/// Writes the report on the last of `runs`, compared with the one before it, and returns the path
/// of the page.
pub fn write(runs: &[Run], out: &Path, options: &ReportOptions) -> Result<PathBuf> {
    let (run, earlier) = runs.split_last().context("there is no run to report on")?;
    options.selection.check(&run.rows)?;
    let (comparisons, puzzles) = rayon::join(
        || comparisons(run, earlier.last(), None, options),
        || results::by_puzzle(run, Metric::Wall, |row| options.selection.holds(row)),
    );
    let (history, palette) = (options.history.as_ref(), Palette::of(&run.rows));
    let report = ReportData {
        run,
        metric: Metric::Wall,
        puzzles,
        comparisons: comparisons?,
        history,
        palette,
    };
    let figures = PLOTS.par_iter().flat_map_iter(|&kind| plots::draw(kind, &report, None));
    let figures: Vec<Figure> = figures.filter_map(Result::ok).collect();
    let path = out.join(PAGE);
    let earlier_plots = earlier_plots(out)?;
    let (saved, page) = rayon::join(|| save(&figures, out), || page::render(&report, &figures));
    saved?;
    files::write_own(&path, &page)?;

    // A plot that is left over from an earlier report would pass for part of this one.
    let current: HashSet<&str> = page::linked_files(&page).collect();
    for stale in earlier_plots.iter().filter(|file| !current.contains(file.as_str())) {
        files::remove_own(&out.join(stale))?;
    }
    Ok(path)
}

/// The plots that the page in `out` links to. An error if that page is not gridbench's.
fn earlier_plots(out: &Path) -> Result<Vec<String>> {
    let path = out.join(PAGE);
    let page = std::fs::read_to_string(&path).unwrap_or_default();
    let plots = Vec::from_iter(page::linked_files(&page).map(String::from));
    // Older reports have no signature on their files, so recognise them by their page.
    if page.starts_with(UNSIGNED_PAGE) && page.contains(" · gridbench · ") {
        let own = files::OwnFiles::read(out);
        let paths = plots.iter().map(|plot| out.join(plot)).chain([path.clone()]);
        for path in paths.filter(|path| path.is_file()) {
            own.record(&path, &files::hash_files([&path])?)?;
        }
    }
    files::ensure_own(&path)?;
    Ok(plots)
}

/// The comparisons to show. Without a `metric`, pairs use the metric of the run's own gate.
fn comparisons(
    run: &Run,
    previous: Option<&Run>,
    metric: Option<Metric>,
    options: &ReportOptions,
) -> Result<Vec<Comparison>> {
    let settings = Settings::of(run, metric, options.threshold);
    let mut all = match &options.pairing {
        Some(pairing) => vec![compare::paired(run, pairing, &settings)?],
        // A run without a gate, or one stopped before both sides had run, has no pairs to show.
        None => Vec::from_iter(compare::paired(run, &Pairing::of(run), &settings).ok()),
    };
    // Where there are pairs and a trend, a comparison with last night adds only noise.
    let wanted = all.is_empty() || options.history.is_none();
    if let Some(previous) = previous.filter(|previous| wanted && !previous.rows.is_empty()) {
        let settings = Settings::new(metric.unwrap_or_default(), options.threshold);
        all.push(compare::stored(previous, run, &settings)?);
    }
    Ok(all)
}

fn save(figures: &[Figure], out: &Path) -> Result<()> {
    figures.par_iter().try_for_each(|Figure { stem, drawing, .. }| {
        files::write_own(&out.join(format!("{stem}.svg")), drawing.to_svg())?;
        files::write_own(&out.join(format!("{stem}.png")), drawing.to_png(PNG_SCALE)?)
    })
}
