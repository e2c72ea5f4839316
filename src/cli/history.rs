//! `history`: trends and change points over a folder of runs.

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, print, say};
use crate::compare::{self, Settings};
use crate::record::Metric;
use crate::report::Format;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder of run folders, or of CSV files
    dir: PathBuf,
    /// The run that change is measured from: its name, path or commit [default: the oldest]
    #[arg(long, value_name = "RUN")]
    pin: Option<String>,
    /// What to follow
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,
    /// The least change that counts [default: 5% for a time, else as for `compare`]
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_threshold)]
    threshold: Option<f64>,
    /// Exit 4 if a regression is neither shown nor ruled out
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Show every case, changed or not
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let settings = Settings::new(args.metric, args.threshold).strict(args.strict);
    let history = compare::history_of_folder(&args.dir, args.pin.as_deref(), &settings)?;
    if args.format == Format::Csv {
        history.warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    }
    print(history.render(args.format, args.all)?)?;
    Ok(history.status.into())
}
