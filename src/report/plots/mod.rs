//! The plots.

mod axis;
mod cactus;
mod chart;
mod growth;
mod heatmap;
mod palette;
mod points;
mod ratios;
mod rows;
mod scaling;
mod trend;

pub use palette::Palette;
use palette::Style;

use super::results::{self, CaseResult, PuzzleResults, SolverBuild};
use super::selection::Selection;
use super::{MOST_PUZZLES, ReportData, words};
use crate::compare::ComparisonKind;
use crate::drawing::{Colour, Drawing, Pen};
use crate::record::{Metric, file_name};
use crate::text::shorten;

const MOST_SOLVERS: usize = 16;
const MOST_ROWS: usize = 40;

/// The kinds of plot. A plot's file name starts with its kind.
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

impl PlotKind {
    pub fn heading(self, metric: Metric) -> String {
        let noun = words::noun(metric);
        words::capital(&match self {
            Self::Scaling | Self::Work | Self::Memory => format!("{noun} against size"),
            Self::Families => format!("{noun} by input, hardest first"),
            Self::Speedup if metric.is_time() => "speed-up against size".into(),
            Self::Speedup => format!("saving in {noun} against size"),
            Self::Heatmap => format!("ratio to the best in {noun}"),
            Self::Cactus => format!("cases solved against {noun}"),
            Self::Gap => "gap between the bounds".into(),
            Self::Spread => "spread of the samples".into(),
            Self::Peaks => "peak memory".into(),
            Self::Ratios => "new against old".into(),
            Self::Trend => "trend".into(),
        })
    }
}

// The flags of `plot`. A doc comment here would replace the help of that verb.
#[derive(clap::Args)]
pub struct PlotRequest {
    /// Which plot
    #[arg(long, value_enum, ignore_case = true, default_value_t = PlotKind::Scaling)]
    pub kind: PlotKind,
    /// What is plotted
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub metric: Metric,
    #[command(flatten)]
    pub cases: Selection,
    /// Only this solver; may be repeated
    #[arg(long = "solver", value_name = "NAME")]
    pub solvers: Vec<String>,
    /// Plot the speed-up over this solver
    #[arg(long, value_name = "SOLVER")]
    pub relative_to: Option<String>,
    /// In place of the plot's own title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
}

pub struct Figure {
    pub kind: PlotKind,
    /// The name of its files, without the extension.
    pub stem: String,
    pub drawing: Drawing,
}

/// A drawing, or why there is none.
type Plotted = Result<Drawing, String>;

/// A figure for each puzzle or comparison, or why it has none. Without a `request`, they are drawn
/// for the page.
pub fn draw(
    kind: PlotKind,
    report: &ReportData,
    request: Option<&PlotRequest>,
) -> Vec<Result<Figure, String>> {
    let mut figures: Vec<Result<Figure, String>> = Vec::new();
    // `subject` goes into the title and the names of the files.
    let mut add = |subject: &str, plot: &dyn Fn(Canvas) -> Plotted| {
        let (name, stem) = (shorten(subject, 80), format!("{kind}-{}", file_name(subject)));
        let given =
            request.and_then(|it| it.title.clone()).filter(|_| figures.iter().all(Result::is_err));
        let title = given.unwrap_or(format!("{}: {name}", kind.heading(report.metric)));
        let figure = plot(Canvas { title, request }).map(|drawing| Figure { kind, stem, drawing });
        figures.push(figure.map_err(|why| format!("{name}: {why}")));
    };
    let mut each_puzzle = |plot: fn(&PlotData) -> Plotted| {
        for puzzle in report.puzzles.iter().take(MOST_PUZZLES) {
            add(puzzle.name, &|canvas| plot(&PlotData::new(puzzle, &report.palette, canvas)));
        }
        if let Some(next) = report.puzzles.get(MOST_PUZZLES) {
            add(next.name, &|_| Err(format!("only the first {MOST_PUZZLES} puzzles are plotted")));
        }
    };
    match kind {
        PlotKind::Scaling | PlotKind::Work | PlotKind::Memory => each_puzzle(scaling::values),
        PlotKind::Speedup => each_puzzle(scaling::speedups),
        PlotKind::Families => each_puzzle(rows::families),
        PlotKind::Heatmap => each_puzzle(heatmap::plot),
        PlotKind::Cactus => each_puzzle(cactus::plot),
        PlotKind::Gap => each_puzzle(scaling::gaps),
        PlotKind::Spread => each_puzzle(rows::spread),
        PlotKind::Peaks => each_puzzle(rows::peaks),
        PlotKind::Trend => add("history", &|it| trend::plot(report.history, &report.palette, it)),
        PlotKind::Ratios if report.comparisons.is_empty() => {
            figures.push(Err("it takes a run with a baseline, or two runs".into()));
        }
        PlotKind::Ratios => report.comparisons.iter().for_each(|one| {
            let subject = if one.kind == ComparisonKind::Stored { "stored" } else { "paired" };
            add(subject, &|canvas| ratios::plot(one, &report.palette, canvas));
        }),
    }
    figures
}

/// What a figure starts from.
struct Canvas<'a> {
    title: String,
    /// A plot that was asked for by itself is drawn even if it shows little, and may be longer.
    request: Option<&'a PlotRequest>,
}

impl Canvas<'_> {
    /// A drawing that so far holds the title and a line or two on how to read it.
    fn start(&self, about: &str) -> Drawing {
        let mut drawing = Drawing::new(chart::WIDTH, chart::MARGIN, &self.title);
        drawing.height = 10.0;
        drawing.paragraph(&self.title, Pen::new(15.0, Colour::INK).bold());
        drawing.paragraph(about, Pen::new(12.0, Colour::MUTED));
        drawing.height += 6.0;
        drawing
    }

    /// The limit on rows or panels: `on_the_page` in a report, and more in a plot of its own.
    fn most(&self, on_the_page: usize) -> usize {
        if self.request.is_some() { 8 * on_the_page } else { on_the_page }
    }
}

/// Cuts `items` down to `most`. If that drops any, returns a space and a sentence that says so.
fn keep_first<T>(items: &mut Vec<T>, most: usize, plural: &str) -> String {
    let all = items.len();
    items.truncate(most);
    if all > most { format!(" It shows {most} of {all} {plural}.") } else { String::new() }
}

/// A puzzle, and those of its solvers that are plotted.
struct PlotData<'a> {
    puzzle: &'a PuzzleResults<'a>,
    solvers: Vec<PlottedSolver<'a>>,
    canvas: Canvas<'a>,
}

struct PlottedSolver<'a> {
    /// The solver's index in [`PuzzleResults::solvers`]; `info` is that entry.
    index: usize,
    info: &'a SolverBuild<'a>,
    results: Vec<&'a CaseResult<'a>>,
    label: String,
    style: Style,
}

impl<'a> PlotData<'a> {
    fn new(puzzle: &'a PuzzleResults<'a>, palette: &Palette, mut canvas: Canvas<'a>) -> Self {
        let all = puzzle.solvers.iter().zip(puzzle.by_solver(&puzzle.results)).enumerate();
        let solvers = all.take(MOST_SOLVERS).map(|(index, (info, results))| {
            let mark = if results::any_unconfirmed(&results) { " (unconfirmed)" } else { "" };
            let style = palette.style(info.name, info.build);
            PlottedSolver { index, info, results, label: puzzle.label(index) + mark, style }
        });
        if puzzle.solvers.len() > MOST_SOLVERS {
            canvas.title += &format!(" ({MOST_SOLVERS} of {} solvers)", puzzle.solvers.len());
        }
        Self { puzzle, solvers: solvers.collect(), canvas }
    }

    /// As in `Time of the solve alone`.
    fn measured(&self) -> String {
        let (metric, noun) = (self.puzzle.metric, words::noun(self.puzzle.metric));
        if self.puzzle.mixes_scopes() {
            return format!("The {noun} of solvers with different scopes, which do not compare");
        }
        words::capital(&words::measured(metric, self.puzzle.solvers[0].scope))
    }
}
