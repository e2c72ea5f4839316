//! The options and the output that `run`, `bisect` and `nightly` share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;

use super::progress::ProgressLine;
use super::{print, say, select, shown};
use crate::compare::{self, Pairing, Settings};
use crate::exec::{Cancel, CommandLine};
use crate::gate::{self, Benchmark, Conclusion, Gate, Measured};
use crate::record::{FAILURES, Metric, Scope};
use crate::report::{self, Format};
use crate::suite::{Options, TaskOptions, parse_command};
use crate::task::Registry;
use crate::units;

#[derive(clap::Args)]
pub struct BenchmarkFlags {
    #[command(flatten)]
    pub cases: select::Cases,
    /// Your own input, or a folder or glob of them, in place of the suite's cases; may be repeated
    #[arg(long = "input", value_name = "FILE_OR_DIR")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    task: TaskOptions,
    #[command(flatten)]
    solvers: select::Solvers,
    /// Runs before each execution of a command, off the clock
    #[arg(long, value_name = "COMMAND", value_parser = parse_command)]
    prepare: Option<CommandLine>,
    /// Executions of each solver on each case [default: the recipe's, or 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    rounds: Option<u32>,
    /// Time built-in solvers around the `solve` alone, or as a whole `process` like external ones
    #[arg(long, value_name = "solve|process")]
    scope: Option<Scope>,
    /// Also count each solver's instructions on each case, once, off the clock; needs valgrind
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    jobs: select::Jobs,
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

    /// Loads the suite and hands it to `work`, under a gate if there is a `pairing`.
    pub fn apply<T>(
        self,
        registry: &Registry,
        pairing: Option<Pairing>,
        work: impl FnOnce(&Benchmark) -> Result<T>,
    ) -> Result<T> {
        let Self { inputs, prepare, task, rounds, scope, count, .. } = self;
        let between_revisions = pairing == Some(Pairing::Builds);
        let options = Options {
            inputs,
            prepare,
            between_revisions,
            task,
            rounds,
            scope,
            ..self.solvers.options()
        };
        let (plan, options) = self.cases.resolve(registry, options)?;
        let mut gate = pairing.map(|pairing| Gate {
            pairing,
            settings: Settings::new(self.metric, self.threshold).strict(self.strict),
            budget: self.follow_up_budget,
        });
        work(&Benchmark {
            registry,
            suite: gate::load_suite(registry, &plan, options, gate.as_mut())?,
            folder: plan.folder,
            gate: gate.as_ref(),
            jobs: self.jobs.get(),
            count: count || self.metric == Metric::Instructions,
            cancel: &Cancel::on_interrupt()?,
            progress: &ProgressLine::new(),
        })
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
    let Some(verdict) = verdict else {
        // The tables count only what was run. A verdict carries this warning itself.
        if measured.conclusion() == Conclusion::Incomplete
            && let Some(warning) = compare::incomplete(run)
        {
            say(format!("warning: {warning}"));
        }
        return Ok(());
    };
    tell(format, "\n")?;
    print(verdict.render(format.unwrap_or(Format::Table), false)?)
}
