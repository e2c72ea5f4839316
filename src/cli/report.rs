//! `report`: the summary of a stored run, or the page and the plots of one or more.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::plot::CaseFlags;
use super::{Exit, print, say};
use crate::compare::{self, Pairing};
use crate::report::{self, Format, ReportOptions};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, timings.csv files or a folder of runs. Two are compared as OLD NEW; more also make a trend
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The folder to write the page into [default: print the summary of one run]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the summary as Markdown
    #[arg(long, conflicts_with = "out")]
    markdown: bool,
    #[command(flatten)]
    cases: CaseFlags,
    /// Compare two solvers of the run, pair by pair
    #[arg(long, value_name = "OLD,NEW", value_parser = super::compare::parse_solvers, requires = "out")]
    solvers: Option<Pairing>,
    /// The least change that counts, in place of the defaults of `compare` and `history`
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_threshold, requires = "out")]
    threshold: Option<f64>,
    /// The run that the trend is measured from: its name, path or commit [default: the oldest]
    #[arg(long, value_name = "RUN", requires = "out")]
    pin: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let paths = report::expand_folders(args.runs, say)?;
    let (runs, history) = report::open_latest(paths, args.pin.as_deref(), args.threshold)?;
    let selection = args.cases.selection();
    let Some(out) = args.out else {
        let [run] = &runs[..] else { bail!("a report on several runs is a page; add --out DIR") };
        let format = if args.markdown { Format::Markdown } else { Format::Table };
        print(report::summary(run, &selection, format)?)?;
        compare::incomplete(run).iter().for_each(|warning| say(format!("warning: {warning}")));
        return Ok(Exit::Success);
    };
    let (pairing, threshold) = (args.solvers, args.threshold);
    let page =
        report::write(&runs, &out, &ReportOptions { pairing, threshold, history, selection })?;
    print(format!("{}\n", page.display()))?;
    Ok(Exit::Success)
}
