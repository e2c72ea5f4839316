//! `report`: the summary of a stored run, or the page and the plots of one or more.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Exit, print, say};
use crate::compare::{self, RunSummary, Settings};
use crate::record::{Metric, Run};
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
    options: ReportOptions,
    /// The run that the trend is measured from: its name, path or commit [default: the oldest]
    #[arg(long, value_name = "RUN", requires = "out")]
    pin: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Args { runs, out, markdown, mut options, pin } = args;
    let mut paths = compare::expand_folders(runs, say)?;
    let Some(out) = out else {
        let [path] = &paths[..] else { bail!("a report on several runs is a page; add --out DIR") };
        let run = Run::open(path)?;
        let format = if markdown { Format::Markdown } else { Format::Table };
        print(report::summary(&run, &options.selection, format)?)?;
        compare::incomplete(&run).iter().for_each(|warning| say(format!("warning: {warning}")));
        return Ok(Exit::Success);
    };
    if paths.len() > 2 {
        // All runs make the trend, and the newest two are shown in full. They are read one at a
        // time, so that a year of them fits in memory.
        let runs = paths.iter().map(|path| Ok(RunSummary::of(&Run::open(path)?, Metric::Wall)));
        let mut runs: Vec<RunSummary> = runs.collect::<Result<_>>()?;
        compare::oldest_first(&mut runs);
        paths = runs[runs.len() - 2..].iter().map(|run| run.path.clone()).collect();
        let settings = Settings::new(Metric::Wall, options.threshold);
        options.history = Some(compare::pinned_history(runs, pin.as_deref(), &settings)?);
    }
    let runs: Vec<Run> = paths.iter().map(|path| Run::open(path)).collect::<Result<_>>()?;
    let page = report::write(&runs, &out, &options)?;
    print(format!("{}\n", page.display()))?;
    Ok(Exit::Success)
}
