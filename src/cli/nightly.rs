//! `nightly`: HEAD against the last accepted commit, with the history of all nights.

use std::path::PathBuf;

use anyhow::Result;

use super::benchmark::{BenchmarkFlags, present, tell};
use super::{Exit, print, shown};
use crate::compare::{Pairing, Status};
use crate::gate::NightlyStore;
use crate::report::Format;
use crate::suite::SUITE;
use crate::task::Registry;

#[derive(clap::Args)]
#[command(mut_arg("suite", |suite| suite.default_value("nightly").help(SUITE)))]
pub struct Args {
    #[command(flatten)]
    benchmark: BenchmarkFlags,
    /// Where the accepted commit, the runs, the history and the report are kept
    #[arg(long, value_name = "DIR")]
    store: PathBuf,
    /// Run nothing; make this revision the baseline, though it is slower [default: HEAD]
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD")]
    accept: Option<String>,
}

pub fn run(registry: &Registry, Args { benchmark, store, accept }: Args) -> Result<Exit> {
    let store = NightlyStore::lock(&store)?;
    if let Some(revision) = accept {
        let commit = store.accept(&benchmark.options.find_plan(registry)?, &revision)?;
        return print(format!("Accepted {}.\n", commit.short())).map(|()| Exit::Success);
    }
    let format = benchmark.format;
    let benchmark = benchmark.load(registry, Some(Pairing::Builds))?;
    let night = store.night(&benchmark, |measured| present(measured, None, format))?;
    if let Some((history, page)) = &night.published {
        let history = history.render(Format::Table, false)?;
        tell(format, &format!("\n{history}\nAll nights: {}\n", shown(page)))?;
    }
    match &night.culprit {
        Some(culprit) if format == Some(Format::Markdown) => {
            print(format!("\n{}", culprit.render(Format::Markdown)?))?;
        }
        Some(culprit) => tell(format, &format!("\n{}", culprit.render(Format::Table)?))?,
        None => {}
    }
    if night.status == Some(Status::Regression) {
        let advice = "If that is deliberate, repeat the command with --accept";
        tell(format, &format!("\n{advice} {}\n", night.head.short()))?;
    }
    Ok(night.status.map_or(Exit::Error, Exit::from))
}
