//! `nightly`: HEAD against the last accepted commit, with the history of all nights.

use std::path::PathBuf;

use anyhow::{Error, Result};

use super::benchmark::{BenchmarkFlags, present, tell};
use super::progress::ProgressLine;
use super::select::SUITE;
use super::{Exit, print, say, shown};
use crate::compare::Pairing;
use crate::exec::Cancelled;
use crate::gate::{Benchmark, Conclusion, NightlyStore};
use crate::report::Format;
use crate::suite::Options;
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
    let store = NightlyStore::lock(&store, &ProgressLine::new())?;
    if let Some(revision) = accept {
        let (plan, _) = benchmark.cases.resolve(registry, Options::default())?;
        let commit = store.accept(&plan.folder, &revision)?;
        return print(format!("Accepted {}.\n", commit.short())).map(|()| Exit::Success);
    }
    let format = benchmark.format;
    benchmark.apply(registry, Some(Pairing::Builds), |benchmark| night(&store, benchmark, format))
}

fn night(store: &NightlyStore, benchmark: &Benchmark, format: Option<Format>) -> Result<Exit> {
    let night = store.run(benchmark)?;
    benchmark.progress.clear();
    present(&night.measured, None, format)?;
    let conclusion = night.measured.conclusion();
    if conclusion == Conclusion::Incomplete {
        return Ok(Exit::Error);
    }
    // Whatever goes wrong from here on, a failed gate keeps its exit code.
    let warn = |what: &str, error: Error| say(format!("error: {what}: {error:#}"));
    match store.publish(&night) {
        Ok((history, page)) => {
            let history = history.render(Format::Table, false)?;
            tell(format, &format!("\n{history}\nAll nights: {}\n", shown(&page)))?;
        }
        Err(error) if conclusion == Conclusion::Passed => return Err(error),
        Err(error) => warn("cannot update the history and the report", error),
    }
    let culprit = night.culprit(benchmark);
    benchmark.progress.clear();
    match culprit {
        Ok(None) => {}
        Ok(Some(culprit)) if format == Some(Format::Markdown) => {
            print(format!("\n{}", culprit.render(Format::Markdown)?))?;
        }
        Ok(Some(culprit)) => tell(format, &format!("\n{}", culprit.render(Format::Table)?))?,
        Err(error) if error.is::<Cancelled>() => return Err(error),
        Err(error) => warn("cannot find the guilty commit", error),
    }
    if conclusion == Conclusion::Regression {
        let head = night.head.short();
        tell(
            format,
            &format!("\nIf that is deliberate, repeat the command with --accept {head}\n"),
        )?;
    }
    Ok(conclusion.into())
}
