//! How `stress` and `worst` show what they have found.

use std::path::Path;

use anyhow::Result;

use super::{Exit, print, shown};
use crate::record::Metric;
use crate::search::{Counterexample, Ending, Search, SearchOptions, Shrunk};
use crate::solver::Solver;
use crate::text::{printable, printable_lines};
use crate::units;

/// An input beyond either of these is not printed.
const MOST_LINES: usize = 60;
const MOST_BYTES: usize = 4096;

/// `when` says how long it took to find, as in `after 7 inputs`.
pub fn show_failure(search: &Search, found: Shrunk, when: &str) -> Result<Exit> {
    let Shrunk { smallest, origin, first_bytes, uncut, ending } = &found;
    let mut text = format!("{}\n\n", printable(&smallest.headline()));
    text += &show_input(&smallest.text());
    text += &printable(&format!("Found {when}, on {origin}."));
    let [from, to] = [*first_bytes, smallest.text().len()];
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
    if let Some(uncut) = uncut {
        text += &format!(
            "\nWithout a validator, shrinking may have broken a rule of the task.\nThe \
                 unedited input fails too, and is saved as {}:\n\n{}",
            shown(&search.out.join(Shrunk::UNCUT_FILE)),
            show_input(uncut)
        );
    }
    print(text)?;
    // The input is printed first, in case it could not be saved.
    found.save(search)?;
    let path = search.out.join(Counterexample::FILE);
    print(format!("Saved as {}, with both answers beside it. ", shown(&path)))?;
    show_command(search, &smallest.solver, Metric::Wall, &path, &smallest.text())?;
    Ok(Exit::Fault)
}

/// Prints the command that runs `solver` once on `path`. With `--keep`, it also keeps `input`.
pub fn show_command(
    search: &Search,
    solver: &Solver,
    metric: Metric,
    path: &Path,
    input: &[u8],
) -> Result<()> {
    let SearchOptions { puzzle, solvers, task, .. } = &search.options;
    let mut words =
        Vec::from_iter(puzzle.iter().filter(|_| !search.has_recipe).map(|_| "--puzzle".into()));
    words.extend(puzzle.iter().map(|name| name.to_string_lossy().into()).chain(task.flags()));
    let mut flag = |name: &str, value: String| words.extend([name.into(), value]);
    flag("--input", path.to_string_lossy().into());
    flag("--rounds", "1".into());
    match solvers.externals.iter().find(|(name, _)| **name == *solver.name) {
        Some((name, command)) => flag("--external", format!("{name}={}", command.text())),
        None => flag("--solver", solver.name.to_string()),
    }
    flag("--time-limit", humantime::format_duration(solver.limits.time).to_string());
    solvers.memory_limit.inspect(|bytes| flag("--memory-limit", format!("{bytes}B")));
    if metric != Metric::Wall {
        flag("--metric", metric.to_string());
    }
    let arguments = shlex::try_join(words.iter().map(String::as_str))?;
    print(format!("To repeat it:\n\n  gridbench run {}\n", printable(&arguments)))?;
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
    printable_lines(&text) + "\n"
}
