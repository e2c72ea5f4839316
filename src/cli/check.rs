//! `check`: judge one answer.

use std::io::Read;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::solve::{choose, open, read_input};
use super::{Exit, print, say};
use crate::exec::{catch_interrupts, cpu_count};
use crate::judge::{Claim, Judge, Judgement};
use crate::objective::Objective;
use crate::record::Verdict;
use crate::suite::{self, SolverOptions};
use crate::task::{LONGEST_TEXT, Registry};
use crate::text::{printable, printable_lines};
use crate::units;

#[derive(clap::Args)]
pub struct Args {
    /// bomberman, boggle, or the path of a recipe or a package
    puzzle: PathBuf,
    /// The input's file, or - for stdin
    input: PathBuf,
    /// The answer's file, or - for stdin
    answer: PathBuf,
    /// How long to search for a better answer [default: 10s for boggle, none for bomberman]
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    time_limit: Option<Duration>,
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let (task, _) = &choose(registry, &args.puzzle, SolverOptions::default())?;
    let both_stdin = args.input == args.answer && args.input.as_os_str() == "-";
    ensure!(!both_stdin, "only one of the two files can be stdin");
    let instance = read_input(&**task, &args.input)?;
    let mut answer = Vec::new();
    let read = open(&args.answer)?.take(LONGEST_TEXT + 1).read_to_end(&mut answer);
    read.with_context(|| format!("cannot read {}", args.answer.display()))?;
    if answer.len() as u64 > LONGEST_TEXT {
        return print("invalid: the answer is over 256 MiB\n").map(|()| Exit::Fault);
    }

    let limit = args.time_limit.or(task.info().default_limit);
    let mut judge = Judge::new(task, instance, limit.unwrap_or_default())?;
    (judge.effort.deadline, judge.effort.threads) =
        (limit.map(|limit| Instant::now() + limit), cpu_count());
    catch_interrupts()?;
    suite::prepare([&**task], [])?;
    let claim = |upper| Claim { source: "the answer".into(), method: None, upper, lower: upper };
    let Judgement { verdict, objective, note } = judge.judge(&answer, claim)?;
    if let Some(fault) = judge.reference_faults().next() {
        bail!(fault);
    }

    let worth = match objective {
        Some(Objective::Value(value)) => format!("{value} {}, ", task.info().unit),
        Some(Objective::Impossible) => "NIE, ".into(),
        None => String::new(),
    };
    let (text, exit) = match verdict {
        Verdict::Confirmed => (format!("correct: {worth}{note}"), Exit::Success),
        Verdict::Invalid | Verdict::Suboptimal => (format!("{verdict}: {note}"), Exit::Fault),
        Verdict::Unconfirmed if objective.is_none() => {
            (format!("{verdict}: {note}"), Exit::Unsettled)
        }
        Verdict::Unconfirmed => {
            let (lower, upper) = judge.evidence.bounds();
            say(format!(
                "valid, but not proved: the optimum lies between {lower} and {upper} {}",
                task.info().unit
            ));
            print(printable_lines(&String::from_utf8_lossy(&answer)))?;
            return Ok(Exit::Unsettled);
        }
    };
    print(printable(&text) + "\n").map(|()| exit)
}
