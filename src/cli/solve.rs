//! `solve`: one input to one answer.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};

use super::progress::ProgressLine;
use super::{Exit, print, say, select};
use crate::exec::{Cancel, Executor, cpu_count};
use crate::judge::{Effort, Judge, Judgement};
use crate::objective::Objective;
use crate::progress::Progress;
use crate::record::{Outcome, Verdict};
use crate::solver::Solver;
use crate::suite::{self, Choice, Options};
use crate::task::{Control, Instance, Registry, Task};
use crate::{files, units};

#[derive(clap::Args)]
pub struct Args {
    /// bomberman, boggle, or the path of a recipe or a package
    puzzle: PathBuf,
    /// The input [default: stdin]
    file: Option<PathBuf>,
    /// The input itself
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    text: Option<String>,
    /// A built-in solver or one of the recipe's [default: the strongest, or the task's reference]
    #[arg(long, value_name = "NAME")]
    solver: Option<String>,
    /// When to settle for the best answer so far [default: 10s for boggle, none for bomberman]
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    time_limit: Option<Duration>,
    /// Also draw the answer, as FILE.svg or FILE.png
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Also write a formula there, with which a SAT solver can confirm a Boggle optimum
    #[arg(long, value_name = "DIR")]
    proof: Option<PathBuf>,
    #[command(flatten)]
    jobs: select::Jobs,
}

/// Opens a file, or stdin for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

pub fn read_input(task: &dyn Task, path: &Path) -> Result<Box<dyn Instance>> {
    if path == Path::new("-") {
        return task
            .read(&mut io::stdin().lock())
            .map_err(|error| error.in_file(Path::new("stdin")));
    }
    suite::read_input(task, path)
}

/// Whether the picture is to be a PNG rather than an SVG.
fn is_png(path: &Path) -> Result<bool> {
    match path.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "png" || ending == "svg" => Ok(ending == "png"),
        _ => bail!("the picture {} must end in .svg or .png", path.display()),
    }
}

/// Ends the process soon after `limit`, unless the result is dropped first. It is for the solvers
/// that have no answer until they have the best, and so never look at the clock.
fn watchdog(limit: Duration) -> io::Result<Sender<()>> {
    const GRACE: Duration = Duration::from_secs(1);
    let (guard, dropped) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        if dropped.recv_timeout(limit + GRACE) == Err(RecvTimeoutError::Timeout) {
            say("stopped at the time limit, before any answer was found");
            std::process::exit(Exit::Unsettled as i32);
        }
    })?;
    Ok(guard)
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let solvers = Vec::from_iter(args.solver.clone());
    let options = Options { solvers, time_limit: args.time_limit, ..Options::default() };
    let Choice { task, external } =
        suite::choose(registry, &args.puzzle, &options, &ProgressLine::new())?;
    let read = || match &args.text {
        Some(text) => {
            task.read(&mut text.as_bytes()).map_err(|error| error.in_file(Path::new("--text")))
        }
        None => read_input(&*task, args.file.as_deref().unwrap_or(Path::new("-"))),
    };
    if external.is_some() || task.info().solvers.is_empty() {
        ensure!(args.picture.is_none(), "--picture needs a built-in solver");
        ensure!(args.proof.is_none(), "--proof needs a built-in solver");
        return by_command(&*task, read()?, external.as_ref());
    }
    let info = task.info();
    let chosen = info.solver(args.solver.as_deref()).map_err(Error::msg)?;
    let picture =
        args.picture.as_deref().map(|path| is_png(path).map(|png| (path, png))).transpose()?;
    let input = read()?;
    let mut solver = input.solver(chosen.name).context("the solver is missing")?;

    // Without a limit the solve is a matter of milliseconds, and none of this would pay.
    let limit = args.time_limit.or(info.default_limit);
    let cancel = limit.map(|_| Cancel::on_interrupt()).transpose()?;
    let guard = limit.map(watchdog).transpose()?;
    let spinner = limit.filter(|_| io::stderr().is_terminal()).map(|_| ProgressLine::new());
    let show = |lower: Objective, upper: Objective| {
        spinner
            .iter()
            .for_each(|bar| bar.status(&format!("between {lower} and {upper} {}", info.unit)));
    };
    solver.solve(&Control {
        interrupt: cancel.as_ref().map(Cancel::flag),
        threads: args.jobs.get().unwrap_or_else(cpu_count),
        on_bounds: Some(&show),
        ..Control::within(limit)
    });
    drop((guard, spinner));

    let (solution, objective) = solver.take().context("the solver returned nothing")?;
    let proved = solution.lower_bound >= objective;
    if !proved && objective == Objective::Impossible {
        say("stopped before any answer was found");
        return Ok(Exit::Unsettled);
    }
    print(&solution.answer)?;
    if let Some((path, png)) = picture {
        let drawing = input.picture(&solution.answer).context("this task has no pictures")?;
        files::write_own(path, if png { drawing.to_png()? } else { drawing.to_svg().into() })?;
    }
    if let Some(folder) = &args.proof {
        files::write_own(&folder.join("smaller-layout.cnf"), solver.proof(&solution.answer)?)?;
    }
    if proved {
        return Ok(Exit::Success);
    }
    say(format!(
        "not proved: the optimum lies between {} and {objective} {}",
        solution.lower_bound, info.unit
    ));
    Ok(Exit::Unsettled)
}

/// Prints the answer of `solver` and judges it, or without one prints the reference's.
fn by_command(task: &dyn Task, input: Box<dyn Instance>, solver: Option<&Solver>) -> Result<Exit> {
    let cancel = Cancel::on_interrupt()?;
    suite::prepare([task], solver, &cancel, &ProgressLine::new())?;
    let mut executor = Executor::unpinned(&cancel);
    let mut judge = Judge::new(task, input, Effort::matching(task, Duration::ZERO))?;
    let Some(solver) = solver else {
        print(judge.right_answer(&mut executor)?.context("the task has no reference")?)?;
        return Ok(Exit::Success);
    };
    let (execution, judgement) = judge.try_solver(solver, &mut executor)?;
    print(&execution.answer)?;
    let (problem, exit) = match judgement {
        Some(Judgement { verdict: Verdict::Confirmed, .. }) => return Ok(Exit::Success),
        Some(Judgement { verdict: Verdict::Unconfirmed, note, .. }) => (note, Exit::Unsettled),
        Some(Judgement { verdict, note, .. }) => (format!("{verdict}: {note}"), Exit::Fault),
        None if execution.outcome == Outcome::Timeout => (execution.ending, Exit::Unsettled),
        None => (execution.ending, Exit::Fault),
    };
    say(format!("{}: {problem}", solver.name));
    Ok(exit)
}
