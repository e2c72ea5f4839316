//! `run`: the main job.

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::benchmark::{BenchmarkFlags, present};
use crate::compare::Pairing;
use crate::gate::Baseline;
use crate::task::Registry;

#[derive(clap::Args)]
#[command(mut_args(needs_gate))]
pub struct Args {
    #[command(flatten)]
    benchmark: BenchmarkFlags,
    /// The run's folder [default: a new one in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Finish the run that the same command began
    #[arg(long)]
    resume: bool,
    /// Record this as the commit that was measured [default: the one that the solvers come from]
    #[arg(long, value_name = "TEXT")]
    commit: Option<String>,
    /// Alternate with this revision of the recipe's repository, and end with the verdict
    #[arg(long, value_name = "REV", group = "gate", help_heading = "Gate")]
    against: Option<String>,
    /// Alternate with this older gridbench, and end with the verdict
    #[arg(long, value_name = "BINARY", group = "gate", help_heading = "Gate")]
    baseline: Option<PathBuf>,
    /// End with the verdict on two solvers
    #[arg(long, value_name = "OLD,NEW", group = "gate", help_heading = "Gate")]
    compare: Option<Pairing>,
}

/// The gate's options mean nothing in a run that has no gate.
fn needs_gate(option: clap::Arg) -> clap::Arg {
    if option.get_help_heading() == Some("Gate") { option.requires("gate") } else { option }
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let baseline = args.against.map(Baseline::Revision).or(args.baseline.map(Baseline::Binary));
    let pairing = args.compare.or(baseline.as_ref().map(|_| Pairing::Builds));
    let (other, format) = (args.benchmark.other_metric(), args.benchmark.format);
    let mut benchmark = args.benchmark.load(registry, pairing)?;
    (benchmark.setup.out, benchmark.setup.resume) = (args.out, args.resume);
    let measured = benchmark.run(baseline.as_ref(), args.commit.as_deref())?;
    present(&measured, other, format)?;
    Ok(measured.status().map_or(Exit::Error, Exit::from))
}
