//! `plot`: one plot of chosen results.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, print, say};
use crate::compare;
use crate::record::Run;
use crate::report::{self, PlotRequest};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, timings.csv or summary.csv files, or a folder of runs
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The file to write, ending in .svg or .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    request: PlotRequest,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let paths = compare::expand_folders(args.runs, say)?;
    let runs = paths.iter().map(|path| Run::open_for_plot(path)).collect::<Result<_>>()?;
    for obstacle in report::write_plot(runs, args.request, &args.out)? {
        say(format!("No plot for {obstacle}."));
    }
    print(format!("{}\n", args.out.display()))?;
    Ok(Exit::Success)
}
