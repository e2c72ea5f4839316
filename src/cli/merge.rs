//! `merge`: the shards of a suite as one run.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, print, shown};
use crate::gate;
use crate::report::Format;
use crate::units::count;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder of every shard
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The folder for the joined run; one that holds a run is refused
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let merged = gate::merge(&args.runs, &args.out)?;
    let (rows, out) = (&merged.run.rows, shown(&args.out));
    let faults = rows.iter().filter(|row| row.fails_run()).count();
    let (shards, executions) = (count(args.runs.len(), "shard"), count(rows.len(), "execution"));
    print(format!("Merged {shards} into {out}: {executions}, {faults} at fault.\n"))?;
    if let Some(verdict) = &merged.verdict {
        print(verdict.render(Format::Table, false)?)?;
    }
    Ok(merged.status().map_or(Exit::Error, Exit::from))
}
