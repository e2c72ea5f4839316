//! `bisect`: the first commit that fails the gate.

use anyhow::Result;

use super::benchmark::BenchmarkFlags;
use super::{Exit, print};
use crate::compare::Pairing;
use crate::gate::Bisection;
use crate::report::{self, Format};
use crate::suite::SUITE;
use crate::task::Registry;

#[derive(clap::Args)]
#[command(mut_arg("suite", |suite| suite.index(1).required(true).help(SUITE)))]
pub struct Args {
    #[command(flatten)]
    benchmark: BenchmarkFlags,
    /// A revision that is fast enough, and a later one that is not; an empty side is HEAD
    #[arg(index = 2, value_name = "GOOD..BAD", value_parser = parse_range)]
    range: (String, String),
}

fn parse_range(text: &str) -> Result<(String, String), &'static str> {
    let or_head = |side: &str| if side.is_empty() { "HEAD".into() } else { side.into() };
    match text.split_once("..") {
        Some((good, bad)) if !bad.starts_with('.') => Ok((or_head(good), or_head(bad))),
        _ => Err("expected two revisions with two dots between them, such as v1.0..main"),
    }
}

pub fn run(registry: &Registry, Args { benchmark, range: (good, bad) }: Args) -> Result<Exit> {
    let format = benchmark.format.unwrap_or(Format::Table);
    match benchmark.load(registry, Some(Pairing::Builds))?.bisect(&good, &bad)? {
        Bisection::Found(culprit) => print(culprit.render(format)?).map(|()| Exit::Regression),
        Bisection::NoDifference(ends) => {
            print(report::no_culprit(&ends, format)?)?;
            Ok(if ends.may_be_slower() { Exit::Unsettled } else { Exit::Success })
        }
    }
}
