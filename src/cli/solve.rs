//! `solve`: one input to one answer.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};

use super::{Exit, print, say};
use crate::exec::{INTERRUPTED, catch_interrupts, cpu_count};
use crate::judge::Judge;
use crate::objective::Objective;
use crate::record::State;
use crate::solver::Solver;
use crate::suite::{self, CaseOptions, Jobs, Options, SolverOptions};
use crate::task::{Control, Instance, Registry, Task};
use crate::{files, progress, units};

#[derive(clap::Args, Default)]
pub struct Args {
    /// bomberman, boggle, or the path of a recipe or a package
    pub puzzle: PathBuf,
    /// The input [default: stdin]
    pub file: Option<PathBuf>,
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
    parallel: Jobs,
}

/// A puzzle, or the task of a recipe or a package, with the recipe's own solver if one is named.
pub fn choose(
    registry: &Registry,
    name: &Path,
    solvers: SolverOptions,
) -> Result<(Arc<dyn Task>, Option<Solver>)> {
    if !suite::is_recipe(registry, name) {
        let puzzle = registry.get(&name.to_string_lossy());
        return Ok((
            puzzle.map_err(|cause| anyhow!("{cause}, or the path of a recipe"))?.clone(),
            None,
        ));
    }
    let cases = CaseOptions { suite: Some(name.into()), ..Default::default() };
    let options = Options { cases, solvers, ..Default::default() };
    let settings = suite::load_task(registry, &options.find_plan(registry)?, &options)?;
    let named =
        settings.solvers.first().filter(|it| options.solvers.name_any() && it.command().is_some());
    Ok((settings.task.clone(), named.cloned()))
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
    let (names, time_limit) = (Vec::from_iter(args.solver.clone()), args.time_limit);
    let (task, external) =
        choose(registry, &args.puzzle, SolverOptions { names, time_limit, ..Default::default() })?;
    let read = || match &args.text {
        Some(text) => {
            task.read(&mut text.as_bytes()).map_err(|error| error.in_file(Path::new("--text")))
        }
        None => read_input(&*task, args.file.as_deref().unwrap_or(Path::new("-"))),
    };
    if external.is_some() || task.info().solvers.is_empty() {
        ensure!(args.picture.is_none(), "--picture needs a built-in solver");
        ensure!(args.proof.is_none(), "--proof needs a built-in solver");
        return by_command(&task, read()?, external.as_ref());
    }
    let info = task.info();
    let chosen = info.solver(args.solver.as_deref()).map_err(Error::msg)?;
    let picture =
        args.picture.as_deref().map(|path| is_png(path).map(|png| (path, png))).transpose()?;
    let input = read()?;
    let mut solver = input.solver(chosen.name).context("the solver is missing")?;

    // Without a limit the solve is a matter of milliseconds, and none of this would pay.
    let limit = args.time_limit.or(info.default_limit);
    limit.map(|_| catch_interrupts()).transpose()?;
    let guard = limit.map(watchdog).transpose()?;
    let show =
        |lower, upper| progress::status(&format!("between {lower} and {upper} {}", info.unit));
    solver.solve(&Control {
        interrupt: Some(&INTERRUPTED),
        threads: args.parallel.jobs.unwrap_or_else(cpu_count),
        on_bounds: Some(&show),
        ..Control::within(limit)
    });
    drop(guard);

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
fn by_command(
    task: &Arc<dyn Task>,
    input: Box<dyn Instance>,
    solver: Option<&Solver>,
) -> Result<Exit> {
    catch_interrupts()?;
    suite::prepare([&**task], solver)?;
    let mut judge = Judge::new(task, input, Duration::ZERO)?;
    let Some(solver) = solver else {
        print(judge.right_answer()?.context("the task has no reference")?)?;
        return Ok(Exit::Success);
    };
    let attempt = judge.try_solver(solver)?;
    print(attempt.execution.answer())?;
    if attempt.is_confirmed() {
        return Ok(Exit::Success);
    }
    let verdict = attempt.verdict().map(|verdict| format!("{verdict}: ")).unwrap_or_default();
    say(format!("{}: {verdict}{}", solver.name, attempt.note()));
    Ok(if matches!(attempt.failure(), None | Some(State::Timeout)) {
        Exit::Unsettled
    } else {
        Exit::Fault
    })
}
