//! `merge`: the shards of a suite as one run.

use std::path::PathBuf;

use anyhow::Result;

use super::progress::ProgressLine;
use super::{Exit, print, shown};
use crate::compare::{self, Pairing, Settings};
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
    let mut merged = gate::merge(&args.runs, &args.out, &ProgressLine::new())?;
    let (rows, out) = (&merged.run.rows, shown(&args.out));
    let faults = rows.iter().filter(|row| row.fails_run()).count();
    let (shards, executions) = (count(args.runs.len(), "shard"), count(rows.len(), "execution"));
    print(format!("Merged {shards} into {out}: {executions}, {faults} at fault.\n"))?;
    let run = &merged.run;
    if run.info.as_ref().is_some_and(|info| info.gate.is_some()) && !run.rows.is_empty() {
        let verdict = compare::paired(run, &Pairing::of(run), &Settings::of(run, None, None))?;
        print(verdict.render(Format::Table, false)?)?;
        merged.verdict = Some(verdict);
    }
    Ok(merged.conclusion().into())
}
