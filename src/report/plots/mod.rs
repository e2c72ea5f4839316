//! The plots.

mod axis;
mod cactus;
mod chart;
mod growth;
mod heatmap;
mod marks;
mod palette;
mod ratios;
mod rows;
mod scaling;
mod trend;

pub use palette::Palette;
use palette::Style;
pub use trend::notable;

use super::ReportData;
use super::drawing::Drawing;
use super::results::PuzzleResults;
use super::words::{self, shorten};
use crate::record::{Metric, Quantity, file_name};

const MOST_PUZZLES: usize = 12;
const MOST_SOLVERS: usize = 16;
const MOST_ROWS: usize = 40;
/// A plot in a file of its own holds this many times the rows or panels of one on the page.
const LONGER_ALONE: usize = 8;

/// The name starts the names of the plot's files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum PlotKind {
    /// Time, or another metric, against size
    Scaling,
    /// Time by family at the largest size, hardest first
    Families,
    /// The speed-up over one solver, against size
    #[value(alias = "speed-up")]
    Speedup,
    /// The solvers' own counts of their work, against size
    Work,
    /// Peak memory against size
    Memory,
    /// The ratio to the fastest, by family and solver
    Heatmap,
    /// Cases solved against the time allowed for each
    Cactus,
    /// How far the proven lower bound lies below the answer
    Gap,
    /// Samples against the median of their case
    Spread,
    /// Peak memory over all cases
    Peaks,
    /// New against old, in a paired run or between two runs
    Ratios,
    /// Each solver over three runs or more
    Trend,
}

/// What `plot` may ask for beyond what the report draws.
#[derive(Default)]
pub struct PlotOptions<'a> {
    pub title: Option<&'a str>,
    /// The solver that speed-ups are relative to; by default the first one listed.
    pub relative_to: Option<&'a str>,
    /// Whether the plot was asked for by itself. It is then drawn even if it shows little.
    pub alone: bool,
}

pub struct Figure {
    /// The name of its files, without the extension.
    pub stem: String,
    pub drawing: Drawing,
}

/// The plots of one kind.
pub struct Plots<'a> {
    pub kind: PlotKind,
    pub heading: String,
    pub figures: Vec<Figure>,
    /// What the figures leave out.
    pub notes: Vec<String>,
    /// Why a figure could not be drawn.
    pub obstacles: Vec<String>,
    options: &'a PlotOptions<'a>,
}

/// A puzzle, and those of its solvers that are plotted.
struct PlotData<'a> {
    puzzle: &'a PuzzleResults<'a>,
    solvers: Vec<PlottedSolver>,
}

struct PlottedSolver {
    /// An index into [`PuzzleResults::solvers`].
    index: usize,
    label: String,
    style: Style,
}

/// Draws one puzzle's figure, or says why there is none.
type PuzzlePlot = fn(&PlotData, &mut Plots) -> Result<(), String>;

pub fn draw<'a>(kind: PlotKind, report: &ReportData, options: &'a PlotOptions) -> Plots<'a> {
    use PlotKind::*;
    let (figures, notes, obstacles) = Default::default();
    let mut plots =
        Plots { kind, heading: heading(kind, report.metric), figures, notes, obstacles, options };
    match kind {
        Scaling | Work | Memory => plots.each_puzzle(report, scaling::values),
        Speedup => plots.each_puzzle(report, scaling::speedups),
        Families => plots.each_puzzle(report, rows::families),
        Heatmap => plots.each_puzzle(report, heatmap::plot),
        Cactus => plots.each_puzzle(report, cactus::plot),
        Gap => plots.each_puzzle(report, scaling::gaps),
        Spread => plots.each_puzzle(report, rows::spread),
        Peaks => plots.each_puzzle(report, rows::peaks),
        Ratios => ratios::plot(&report.comparisons, &report.palette, &mut plots),
        Trend => trend::plot(report.history, &report.palette, &mut plots),
    }
    plots
}

fn heading(kind: PlotKind, metric: Metric) -> String {
    use PlotKind::*;
    let noun = words::noun(metric);
    words::capital(&match kind {
        Scaling | Work | Memory => format!("{noun} against size"),
        Families => format!("{noun} by input, hardest first"),
        Speedup if metric.unit() == Quantity::Nanoseconds => "speed-up against size".into(),
        Speedup => format!("saving in {noun} against size"),
        Heatmap => format!("ratio to the best in {noun}"),
        Cactus => format!("cases solved against {noun}"),
        Gap => "gap between the bounds".into(),
        Spread => "spread of the samples".into(),
        Peaks => "peak memory".into(),
        Ratios => "new against old".into(),
        Trend => "trend".into(),
    })
}

impl<'a> PlotData<'a> {
    fn new(puzzle: &'a PuzzleResults<'a>, palette: &Palette) -> Self {
        let all = puzzle.solvers.iter().zip(puzzle.by_solver(&puzzle.results)).enumerate();
        let solvers = all.take(MOST_SOLVERS).map(|(index, (solver, own))| {
            let is_unconfirmed = super::results::any_unconfirmed(&own);
            PlottedSolver {
                index,
                label: puzzle.label(index) + if is_unconfirmed { " (unconfirmed)" } else { "" },
                style: palette.style(puzzle.name, solver.name, solver.build),
            }
        });
        Self { puzzle, solvers: solvers.collect() }
    }

    /// As in `Time of the solve alone`.
    fn measured(&self) -> String {
        let puzzle = self.puzzle;
        if puzzle.mixes_scopes() {
            return format!(
                "The {} of solvers with different scopes, which do not compare",
                words::noun(puzzle.metric)
            );
        }
        words::capital(&words::measured(puzzle.metric, puzzle.solvers[0].scope))
    }
}

impl Plots<'_> {
    fn each_puzzle(&mut self, report: &ReportData, plot: PuzzlePlot) {
        for puzzle in report.puzzles.iter().take(MOST_PUZZLES) {
            let (name, all) = (shorten(puzzle.name, 80), puzzle.solvers.len());
            match plot(&PlotData::new(puzzle, &report.palette), self) {
                Err(why) => self.obstacles.push(format!("{name}: {why}")),
                Ok(()) if all > MOST_SOLVERS => self.left_out(&name, MOST_SOLVERS, all, "solvers"),
                Ok(()) => {}
            }
        }
        if report.puzzles.len() > MOST_PUZZLES {
            self.left_out("The run", MOST_PUZZLES, report.puzzles.len(), "puzzles");
        }
    }

    fn left_out(&mut self, subject: &str, shown: usize, all: usize, plural: &str) {
        self.notes.push(format!("{subject}: the first {shown} of {all} {plural} are plotted."));
    }

    /// Adds a figure of the first `most` of `items`, which `draw` makes under a title. `subject`
    /// goes into the title and the names of the files.
    fn figure<T>(
        &mut self,
        subject: &str,
        items: &[T],
        (most, plural): (usize, &str),
        draw: impl FnOnce(&[T], &str) -> Drawing,
    ) {
        let shown = items.len().min(if self.options.alone { most * LONGER_ALONE } else { most });
        let usual = format!("{}: {}", self.heading, shorten(subject, 80));
        if shown < items.len() {
            self.left_out(&usual, shown, items.len(), plural);
        }
        if shown > 0 {
            let title = self.options.title.filter(|_| self.figures.is_empty()).unwrap_or(&usual);
            let stem = format!("{}-{}", self.kind, file_name(subject));
            self.figures.push(Figure { stem, drawing: draw(&items[..shown], title) });
        }
    }
}
