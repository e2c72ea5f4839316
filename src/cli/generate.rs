//! `generate`: a suite's inputs as files.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, print, shown};
use crate::record::file_name;
use crate::suite::dataset::{self, MANIFEST};
use crate::suite::{self, CaseOptions, Jobs, Options, prepare};
use crate::task::Registry;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: CaseOptions,
    /// Where to write [default: datasets/SUITE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    parallel: Jobs,
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let options = Options { cases: args.cases, ..Options::default() };
    let suite = suite::load(registry, &options.find_plan(registry)?, &options)?;
    let out = args.out.unwrap_or_else(|| Path::new("datasets").join(file_name(&suite.name)));
    crate::exec::catch_interrupts()?;
    prepare(suite.tasks(), [])?;
    suite.check_for_mistakes()?;
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(args.parallel.jobs.unwrap_or(0)).build()?;
    let is_whole = !suite.filtered && suite.shard.is_none() && options.cases.puzzle.is_none();
    pool.install(|| dataset::write(&suite, is_whole, &out))?;
    print(format!("Wrote {} inputs and {}\n", suite.cases.len(), shown(&out.join(MANIFEST))))?;
    Ok(Exit::Success)
}
