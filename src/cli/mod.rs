//! The command line: one file a verb. Nothing else writes to stdout or picks an exit code.

mod benchmark;
mod bisect;
mod check;
mod compare;
mod explain;
mod export;
mod generate;
mod history;
mod list;
mod merge;
mod nightly;
mod plot;
mod report;
mod run;
mod search;
mod solve;
mod stress;
mod worst;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::compare::Status;
use crate::exec::{self, Cancelled, LAUNCHER_VERB};
use crate::progress::{self, say};
use crate::solver::{WORKER_VERB, worker};
use crate::task::Registry;
use crate::text::printable;

/// Generates inputs, times solvers on them in parallel, and checks every answer
#[derive(Parser)]
#[command(name = "gridbench", version)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

// Only the chosen verb's options are built, since `solve` is timed from its start. A doc comment
// on a struct of options would replace the verb's own line in its help.
#[derive(Subcommand)]
#[command(defer = true)]
enum Verb {
    /// Generate, solve, cross-check and time a suite
    Run(Box<run::Args>),
    /// Write a suite's inputs and their manifest
    Generate(generate::Args),
    /// Solve one input
    Solve(solve::Args),
    /// Judge one answer, and say why if it is wrong
    Check(check::Args),
    /// Show the puzzles, solvers, families and suites
    List,
    /// Search for an input that breaks a solver, and shrink it
    Stress(Box<stress::Args>),
    /// Search for the input that costs a solver the most
    Worst(Box<worst::Args>),
    /// Gate on two stored runs, or on the pairs inside one
    Compare(compare::Args),
    /// Find the first commit that fails the gate
    Bisect(Box<bisect::Args>),
    /// Gate HEAD against the last accepted commit, and keep the history of all nights
    Nightly(Box<nightly::Args>),
    /// Show which functions a counted case spends its instructions in, old beside new
    Explain(explain::Args),
    /// Find trends and change points in a folder of runs
    History(history::Args),
    /// Write a web page and plots from stored runs
    Report(report::Args),
    /// Draw one plot from stored runs
    Plot(plot::Args),
    /// Join the shards of a run
    Merge(merge::Args),
    /// Write a run in another tool's format
    Export(export::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    /// A wrong answer, a crash, a broken expectation, or nothing finished.
    Fault = 1,
    /// Bad usage, bad input, or the harness's own failure.
    Error = 2,
    Regression = 3,
    /// The limit came before optimality was settled.
    Unsettled = 4,
    Interrupted = 130,
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Pass => Self::Success,
            Status::Unsettled => Self::Unsettled,
            Status::Regression => Self::Regression,
            Status::Fault => Self::Fault,
        }
    }
}

/// Writes to stdout. A reader that has left, as `head` does, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    progress::clear();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

/// A path as it may go to a terminal.
fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Runs the command line.
pub fn main(registry: &Registry) -> ExitCode {
    let result = dispatch(registry);
    progress::clear();
    exec::shut_down();
    let exit = result.unwrap_or_else(|error| {
        if error.is::<Cancelled>() {
            let hints = error.chain().filter(|cause| !cause.is::<Cancelled>());
            say(hints.fold("interrupted".into(), |text, hint| format!("{text}: {hint}")));
            return Exit::Interrupted;
        }
        say(format!("error: {error:#}"));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

fn dispatch(registry: &Registry) -> Result<Exit> {
    // The harness's own re-executions are timed or weighed, so they go round the parser.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [verb, prefix] if verb == LAUNCHER_VERB => {
            return Ok(exec::serve(&prefix.to_string_lossy()).map(|()| Exit::Success)?);
        }
        [verb, request] if verb == WORKER_VERB => {
            print(worker::serve(registry, &request.to_string_lossy(), &mut io::stdin().lock())?)?;
            return Ok(Exit::Success);
        }
        _ => exec::report_full_files_as_errors(),
    }
    registry.validate().map_err(anyhow::Error::msg)?;
    // Building the parser would take up to a tenth of a Bomberman solve.
    let is_plain = |word: &OsString| !matches!(word.as_encoded_bytes(), [] | [b'-', ..]);
    let verb = match &arguments[..] {
        [verb, puzzle, file @ ..]
            if verb == "solve" && file.len() < 2 && arguments.iter().all(is_plain) =>
        {
            let mut args = solve::Args::default();
            (args.puzzle, args.file) = (puzzle.into(), file.first().map(Into::into));
            Verb::Solve(args)
        }
        _ => Cli::parse().verb,
    };
    // These two are called once for each input, and start quicker without threads.
    if !matches!(verb, Verb::Solve(_) | Verb::Check(_)) {
        exec::start_shared_threads()?;
    }
    match verb {
        Verb::Run(args) => run::run(registry, *args),
        Verb::Bisect(args) => bisect::run(registry, *args),
        Verb::Nightly(args) => nightly::run(registry, *args),
        Verb::Generate(args) => generate::run(registry, args),
        Verb::Solve(args) => solve::run(registry, args),
        Verb::Check(args) => check::run(registry, args),
        Verb::List => list::run(registry),
        Verb::Stress(args) => stress::run(registry, *args),
        Verb::Worst(args) => worst::run(registry, *args),
        Verb::Compare(args) => compare::run(args),
        Verb::Explain(args) => explain::run(args),
        Verb::History(args) => history::run(args),
        Verb::Report(args) => report::run(args),
        Verb::Plot(args) => plot::run(args),
        Verb::Merge(args) => merge::run(args),
        Verb::Export(args) => export::run(args),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gridbench", &mut script);
            print(script).map(|()| Exit::Success)
        }
    }
}
