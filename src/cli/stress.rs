//! `stress`: search for a failing input, and shrink it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::search::show_failure;
use super::{Exit, print};
use crate::exec::ensure_not_interrupted;
use crate::search::stress::{Coverage, StressResult};
use crate::search::{Search, SearchOptions};
use crate::task::Registry;
use crate::text::printable_lines;
use crate::units;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write counterexample.in and both answers
    #[arg(long, value_name = "DIR", default_value = "results/stress")]
    out: PathBuf,
    /// The largest input to try [default: the puzzle's stated limit, 1000]
    #[arg(long, value_name = "N")]
    max_size: Option<usize>,
    #[command(flatten)]
    options: SearchOptions,
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let search = &Search::new(registry, args.options, args.out, args.max_size)?;
    let StressResult { coverage, time, notes, found } = search.stress()?;
    let notes = printable_lines(&notes.join("\n"));
    let Some(found) = found else {
        print(describe(&coverage, time) + &notes)?;
        ensure_not_interrupted()?;
        return Ok(if coverage.inputs == 0 { Exit::Fault } else { Exit::Success });
    };
    if !notes.is_empty() {
        print(notes + "\n")?;
    }
    let (inputs, time) = (units::count(coverage.inputs + 1, "input"), time.as_nanos() as f64);
    show_failure(search, found, &format!("after {inputs} and {}", units::time(time)))
}

fn describe(coverage: &Coverage, time: Duration) -> String {
    let rate = coverage.inputs as f64 / time.as_secs_f64();
    let time = units::time(time.as_nanos() as f64);
    if coverage.inputs == 0 {
        return format!("Nothing was judged in {time}; give a larger --budget.\n");
    }
    let distinct = units::count(coverage.hashes.len(), "distinct input");
    let size = coverage.largest_size.map(|size| format!("size {size} and ")).unwrap_or_default();
    let bytes = units::bytes(coverage.most_bytes as f64);
    let mut text = format!(
        "No failure in {distinct}, of up to {size}{bytes} ({} tried in {time}, {rate:.0} a second).\n",
        coverage.inputs
    );
    if coverage.unconfirmed > 0 {
        let answers = units::count(coverage.unconfirmed, "answer");
        text += &format!("{answers} could be neither confirmed nor refuted.\n");
    }
    text
}
