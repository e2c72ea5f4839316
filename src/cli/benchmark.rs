//! The options and the output that `run`, `bisect` and `nightly` share.

use std::time::Duration;

use anyhow::Result;

use super::{print, say, shown};
use crate::compare::{self, Pairing, Settings};
use crate::gate::{self, Benchmark, Gate, Measured};
use crate::record::{FAILURES, Metric};
use crate::report::{self, Format};
use crate::run::Setup;
use crate::solver::Binary;
use crate::suite::{Jobs, Options};
use crate::task::Registry;
use crate::{exec, units};

#[derive(clap::Args)]
pub struct BenchmarkFlags {
    #[command(flatten)]
    pub options: Options,
    /// Also count each solver's instructions on each case, once, off the clock; needs valgrind
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    parallel: Jobs,
    /// What the gate goes by, or else what to show beside the times; `instructions` implies --count
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,
    /// Exit 4 if a regression is neither shown nor ruled out
    #[arg(long, help_heading = "Gate")]
    strict: bool,
    /// The least change that counts [default: 3% of a time, 1% of instructions, 10% of memory, any work]
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_threshold, help_heading = "Gate")]
    threshold: Option<f64>,
    /// Time for more rounds of the cases that are not yet decided [default: 40s, or half the time so far]
    #[arg(long, value_name = "TIME", value_parser = units::parse_time, help_heading = "Gate")]
    follow_up_budget: Option<Duration>,
    /// Print the verdict alone on stdout, in this format
    #[arg(long, value_enum, help_heading = "Gate")]
    pub format: Option<Format>,
}

impl BenchmarkFlags {
    /// What was asked for beside the time, which the summary always shows.
    pub fn other_metric(&self) -> Option<Metric> {
        let chosen = Some(self.metric).filter(|&metric| metric != Metric::Wall);
        chosen.or(self.count.then_some(Metric::Instructions))
    }

    /// Loads the suite, under a gate if there is a `pairing`.
    pub fn load(mut self, registry: &Registry, pairing: Option<Pairing>) -> Result<Benchmark> {
        self.options.between_revisions = pairing == Some(Pairing::Builds);
        let plan = self.options.find_plan(registry)?;
        let settings = Settings::new(self.metric, self.threshold).strict(self.strict);
        let mut gate =
            pairing.map(|pairing| Gate { pairing, settings, budget: self.follow_up_budget });
        let suite = gate::load_suite(registry, &plan, self.options, gate.as_mut())?;
        let count = self.count || self.metric == Metric::Instructions;
        let setup = Setup { jobs: self.parallel.jobs, count, ..Setup::default() };
        exec::catch_interrupts()?;
        Ok(Benchmark { suite, gate, setup, harness: Binary::current(registry).info()? })
    }
}

/// Prints text for people: on stdout, unless `--format` has reserved that for the verdict.
pub fn tell(format: Option<Format>, text: &str) -> Result<()> {
    match format {
        Some(_) => say(text),
        None => print(text)?,
    }
    Ok(())
}

/// Prints the tables, the paths, and the gate's verdict or else the `other` metric.
pub fn present(measured: &Measured, other: Option<Metric>, format: Option<Format>) -> Result<()> {
    let Measured { run, page, verdict } = measured;
    tell(format, &report::summary(run, &Default::default(), Format::Table)?)?;
    if let Some(metric) = other.filter(|_| verdict.is_none()) {
        tell(format, &format!("\n{}", report::metric_table(run, metric)))?;
    }
    tell(format, &format!("\nResults: {}\nReport:  {}\n", shown(&run.path), shown(page)))?;
    if run.path.join(FAILURES).exists() {
        tell(format, &format!("Outputs of failures: {}\n", shown(&run.path.join(FAILURES))))?;
    }
    let Some(verdict) = verdict else { return Ok(()) };
    tell(format, "\n")?;
    print(verdict.render(format.unwrap_or(Format::Table), false)?)
}
