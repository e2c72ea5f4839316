//! The command line: one file a verb. Nothing else prints or picks an exit code.

mod compare;
mod export;
mod history;
mod merge;
mod report;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::text::printable;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {}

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

/// Writes to stdout. A reader that has left, as `head` does, is no error.
fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to stdout"),
    }
}

/// Writes a message to stderr, made safe for a terminal line by line.
fn say(message: impl AsRef<str>) {
    for line in message.as_ref().lines() {
        // There is nowhere left to report a broken stderr.
        let _ = writeln!(io::stderr(), "{}", printable(line));
    }
}

/// Runs the command line.
pub fn main() -> ExitCode {
    let _ = Cli::try_parse();
    ExitCode::SUCCESS
}
