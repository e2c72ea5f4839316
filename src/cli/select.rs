//! Options that several verbs share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;

use super::progress::ProgressLine;
use crate::exec::CommandLine;
use crate::record::Shard;
use crate::suite::{self, Options, Plan};
use crate::task::Registry;
use crate::units;

pub const KEPT: &str = "datasets/kept";
pub const SUITE: &str =
    "An embedded suite (see `list`), a recipe, or the folder of a contest's package";

// Which cases.
#[derive(clap::Args)]
pub struct Cases {
    #[arg(help = format!("{SUITE} [default: quick, unless you give only --external]"))]
    suite: Option<PathBuf>,
    /// The first seed of every family [default: the recipe's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Only this puzzle
    #[arg(long, value_name = "NAME")]
    puzzle: Option<String>,
    /// Only this family of inputs (see `list`); may be repeated
    #[arg(long = "family", value_name = "NAME")]
    families: Vec<String>,
    /// Generate inputs of this size, in place of the suite's cases; may be repeated
    #[arg(long = "size", value_name = "N")]
    sizes: Vec<usize>,
    /// How many seeds each generated input is tried with [default: the recipe's, or 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    seeds: Option<u32>,
    /// Only the cases whose PUZZLE/CASE name holds this text; may be repeated
    #[arg(long = "filter", value_name = "TEXT", allow_hyphen_values = true)]
    filters: Vec<String>,
    /// Only part I of N, counted from 0
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Where `stress --keep` has put inputs; they join the suite
    #[arg(long, value_name = "DIR", default_value = KEPT)]
    kept: PathBuf,
}

impl Cases {
    /// The plan, and `rest` with these options added.
    pub fn resolve(self, registry: &Registry, rest: Options) -> Result<(Plan, Options)> {
        let Self { suite, seed, puzzle, families, sizes, seeds, filters, shard, kept } = self;
        let kept = Some(kept);
        let options =
            Options { seed, puzzle, families, sizes, seeds, filters, shard, kept, ..rest };
        Ok((options.find_plan(registry, suite.as_deref(), &ProgressLine::new())?, options))
    }
}

// Which solvers, under which limits.
#[derive(clap::Args)]
pub struct Solvers {
    /// A built-in solver or one of the recipe's; may be repeated
    #[arg(long = "solver", value_name = "NAME")]
    solvers: Vec<String>,
    /// A command to time; it gets the input, if there is one, on stdin; may be repeated
    #[arg(long = "external", value_name = "NAME=COMMAND", value_parser = suite::parse_external)]
    externals: Vec<(String, CommandLine)>,
    /// Wall time for one execution, such as 2s
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    time_limit: Option<Duration>,
    /// Resident memory for one execution, such as 512MiB
    #[arg(long, value_name = "SIZE", value_parser = units::parse_bytes)]
    memory_limit: Option<u64>,
}

impl Solvers {
    pub fn options(self) -> Options {
        let Self { solvers, externals, time_limit, memory_limit } = self;
        Options { solvers, externals, time_limit, memory_limit, ..Options::default() }
    }
}

#[derive(clap::Args)]
pub struct Jobs {
    /// How many cores work at once [default: all that are usable]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Jobs {
    pub fn get(&self) -> Option<usize> {
        self.jobs.map(usize::from)
    }
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    match numbers {
        Some((index, count)) if index < count => Ok(Shard { index, count }),
        _ => Err("expected I/N with I from 0 to N - 1, such as 0/4"),
    }
}
