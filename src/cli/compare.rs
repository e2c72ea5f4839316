//! `compare`: the gate, on two stored runs or on the pairs inside one.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, print};
use crate::compare::{self, Pairing, Settings};
use crate::record::{Metric, Run};
use crate::report::Format;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run folder or a timings.csv: the old run, or a run that holds both sides
    #[arg(value_name = "OLD|RUN")]
    first: PathBuf,
    /// The new run
    new: Option<PathBuf>,
    /// Compare two solvers of one run [default: what the run itself compared]
    #[arg(long, value_name = "OLD,NEW", conflicts_with = "new")]
    solvers: Option<Pairing>,
    /// What to go by [default: inside one run what its gate went by, or wall]
    #[arg(long, value_enum)]
    metric: Option<Metric>,
    /// The least change that counts; between the times of two runs, one case of several needs three
    /// times as much [default: the run's own, or the metric's; between the times of two runs, 25%]
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_threshold)]
    threshold: Option<f64>,
    /// Exit 4 if a regression is neither shown nor ruled out
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Show every row of a long table
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let first = Run::open(&args.first)?;
    let comparison = match &args.new {
        Some(new) => {
            let settings = Settings::new(args.metric.unwrap_or_default(), args.threshold);
            compare::stored(&first, &Run::open(new)?, &settings.strict(args.strict))?
        }
        None => {
            let settings = Settings::of(&first, args.metric, args.threshold);
            let pairing = args.solvers.unwrap_or_else(|| Pairing::of(&first));
            compare::paired(&first, &pairing, &settings.strict(args.strict))?
        }
    };
    print(comparison.render(args.format, args.all)?)?;
    Ok(comparison.status.into())
}
