//! `plot`: one plot of chosen results.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, print, say};
use crate::record::{Metric, Run};
use crate::report::{self, Field, PlotKind, PlotRequest, Selection};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, timings.csv or summary.csv files, or a folder of runs
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The file to write, ending in .svg or .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Which plot
    #[arg(long, value_enum, ignore_case = true, default_value_t = PlotKind::Scaling)]
    kind: PlotKind,
    /// What is plotted
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    metric: Metric,
    #[command(flatten)]
    cases: CaseFlags,
    /// Only this solver; may be repeated
    #[arg(long = "solver", value_name = "NAME")]
    solvers: Vec<String>,
    /// Plot the speed-up over this solver
    #[arg(long, value_name = "SOLVER")]
    relative_to: Option<String>,
    /// In place of the plot's own title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
}

// The cases that `plot` and `report` show. A doc comment would replace the help of those verbs.
#[derive(clap::Args)]
pub(super) struct CaseFlags {
    /// Only this puzzle
    #[arg(long, value_name = "NAME")]
    puzzle: Option<String>,
    /// Only this family; may be repeated
    #[arg(long = "family", value_name = "NAME")]
    families: Vec<String>,
    /// Only this size; may be repeated
    #[arg(long = "size", value_name = "N")]
    sizes: Vec<u64>,
    /// Only the cases whose PUZZLE/CASE name holds this text; repeat it to add more cases
    #[arg(long = "filter", value_name = "TEXT", allow_hyphen_values = true)]
    filters: Vec<String>,
}

impl CaseFlags {
    pub fn selection(self) -> Selection {
        Selection(vec![
            (Field::Puzzle, Vec::from_iter(self.puzzle)),
            (Field::Family, self.families),
            (Field::Size, self.sizes.iter().map(u64::to_string).collect()),
            (Field::Case, self.filters),
        ])
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Args { runs, out, kind, metric, cases, mut solvers, relative_to, title } = args;
    let paths = report::expand_folders(runs, say)?;
    let runs = paths.iter().map(|path| Run::open_for_plot(path)).collect::<Result<_>>()?;
    if !solvers.is_empty() {
        solvers.extend(relative_to.clone());
    }
    let mut selection = cases.selection();
    selection.0.push((Field::Solver, solvers));
    let request = PlotRequest { kind, metric, selection, relative_to, title };
    let notes = report::write_plot(runs, &request, &out)?;
    notes.iter().for_each(say);
    print(format!("{}\n", out.display()))?;
    Ok(Exit::Success)
}
