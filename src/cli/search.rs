//! What `stress` and `worst` share: their options, and how they show an input.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::progress::ProgressLine;
use super::select::{self, KEPT};
use super::{Exit, print, shown};
use crate::exec::Cancel;
use crate::search::{Counterexample, Ending, Search, SearchOptions, Shrunk, Target};
use crate::suite::{Options, TaskOptions};
use crate::task::Registry;
use crate::text::printable;
use crate::units;

/// An input beyond either of these is not printed.
const MOST_LINES: usize = 60;
const MOST_BYTES: usize = 4096;

#[derive(clap::Args)]
pub struct SearchFlags {
    /// bomberman, boggle, or the path of a recipe; not needed with --generator and --reference
    puzzle: Option<PathBuf>,
    #[command(flatten)]
    solvers: select::Solvers,
    /// How long to go on
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = units::parse_time)]
    budget: Duration,
    /// Decides the inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Keep the input that is found, so that later runs and searches include it
    #[arg(long)]
    keep: bool,
    /// Where kept inputs live
    #[arg(long, value_name = "DIR", default_value = KEPT)]
    kept: PathBuf,
    #[command(flatten)]
    jobs: select::Jobs,
    #[command(flatten)]
    task: TaskOptions,
}

impl SearchFlags {
    /// Sets up a search, and has `run` carry it out.
    pub fn search(
        self,
        registry: &Registry,
        out: PathBuf,
        max_size: Option<usize>,
        run: impl FnOnce(&Search, &ProgressLine) -> Result<Exit>,
    ) -> Result<Exit> {
        let Self { puzzle, solvers, budget, seed, keep, kept, jobs, task } = self;
        let options = Options { kept: Some(kept), task, ..solvers.options() };
        let target = Target::load(registry, puzzle.as_deref(), options, &ProgressLine::new())?;
        let options = SearchOptions { out, budget, seed, max_size, jobs: jobs.get(), keep };
        let (interrupt, progress) = (Cancel::on_interrupt()?, ProgressLine::new());
        let exit = run(&Search::new(&target, options, &interrupt, &progress)?, &progress)?;
        if exit != Exit::Fault {
            interrupt.check()?;
        }
        Ok(exit)
    }
}

/// `when` says how long it took to find, as in `after 7 inputs`.
pub fn show_failure(search: &Search, found: Shrunk, when: &str) -> Result<Exit> {
    let Shrunk { smallest, origin, first_bytes, uncut, ending, saved } = found;
    let mut text = format!("{}\n\n", printable(&smallest.headline()));
    text += &show_input(&smallest.text());
    text += &printable(&format!("Found {when}, on {origin}."));
    let [from, to] = [first_bytes, smallest.text().len()];
    if to < from {
        let [from, to] = [from, to].map(|bytes| units::bytes(bytes as f64));
        text += &format!(" Shrunk from {from} to {to}.");
    }
    text += match ending {
        Ending::Complete if to < from => "\n",
        Ending::Complete => " No smaller failing input was found.\n",
        Ending::CutShort => " Shrinking was cut short.\n",
        Ending::NotRepeated => {
            "\nThe solver passed this input when it was run again alone. Either it fails only \
                 now and then,\nor its copies share a file; --jobs 1 rules that out.\n"
        }
    };
    if let Some((path, uncut)) = uncut {
        text += &format!(
            "\nWithout a validator, shrinking may have broken a rule of the task.\nThe \
                 unedited input fails too, and is saved as {}:\n\n{}",
            shown(&path),
            show_input(&uncut)
        );
    }
    print(text)?;
    // The input is printed first, in case it could not be saved.
    saved?;
    let path = search.options.out.join(Counterexample::FILE);
    print(format!("Saved as {}, with both answers beside it. ", shown(&path)))?;
    show_command(
        search,
        search.target.arguments_to_repeat(&smallest.solver, &path),
        &smallest.text(),
    )?;
    Ok(Exit::Fault)
}

/// Prints the command that runs the input again, and keeps the input if that was asked for.
pub fn show_command(search: &Search, arguments: Vec<String>, input: &[u8]) -> Result<()> {
    let arguments = shlex::try_join(arguments.iter().map(String::as_str))?;
    print(format!("To repeat it:\n\n  gridbench {}\n", printable(&arguments)))?;
    if let Some(path) = search.keep(input)? {
        print(format!("\nKept as {}\n", shown(&path)))?;
    }
    Ok(())
}

/// The input, or its length if it is long, and an empty line.
pub fn show_input(input: &[u8]) -> String {
    let text = String::from_utf8_lossy(input);
    if input.len() > MOST_BYTES || text.lines().count() > MOST_LINES {
        return format!(
            "(an input of {}, too large to show)\n\n",
            units::bytes(input.len() as f64)
        );
    }
    String::from_iter(text.lines().map(|line| printable(line) + "\n")) + "\n"
}
