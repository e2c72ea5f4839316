//! The one place where things are built, and what must hold before any work starts.

use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use rayon::prelude::*;

use crate::exec::{CommandLine, SourceCode, ensure_not_interrupted};
use crate::progress;
use crate::record::{Build, group};
use crate::solver::{Program, Solver};
use crate::task::Task;

/// Runs each distinct build command and builds each source file, once. Then makes sure that every
/// command can be started.
pub fn prepare<'a>(
    tasks: impl IntoIterator<Item = &'a dyn Task>,
    solvers: impl IntoIterator<Item = &'a Solver>,
) -> Result<()> {
    let mut builds: Vec<(String, &CommandLine)> = Vec::new();
    let mut commands: Vec<(String, &CommandLine)> = Vec::new();
    for task in tasks {
        let name = task.name();
        builds.extend(task.builds().iter().map(|build| (format!("the task `{name}`"), build)));
        for (role, command) in task.commands() {
            commands.push((format!("the {role} of `{name}`"), command));
        }
    }
    let mut preparations = Vec::new();
    for solver in solvers {
        preparations.extend(&solver.handling.prepare);
        if let Program::External { command, build, .. } = &solver.program {
            let side = if solver.build == Build::Baseline { "baseline's " } else { "" };
            let owner = format!("the {side}solver `{}`", solver.name);
            builds.extend(build.iter().map(|build| (owner.clone(), build)));
            commands.push((owner, command));
        }
    }
    let lines = builds.iter().chain(&commands).map(|(_, line)| *line).chain(preparations);
    lines.filter_map(CommandLine::shell_warning).for_each(progress::warn);

    for (owner, build) in builds.iter().unique_by(|(_, build)| (build.folder(), build.text())) {
        run_build(build).with_context(|| failure(owner))?;
    }
    let lines = Vec::from_iter(commands.iter().map(|(_, command)| *command));
    if let Some((at, error)) = build_sources(&lines).into_iter().next() {
        ensure_not_interrupted()?;
        return Err(error.context(failure(&commands[at].0)));
    }
    commands.into_iter().try_for_each(|(owner, command)| command.files().map(drop).context(owner))
}

fn failure(owner: &str) -> String {
    format!("the build of {owner} failed")
}

/// Runs one build command. An error ends with the last of what it printed.
pub fn run_build(build: &CommandLine) -> Result<()> {
    // A gate gives its further builds other numbers. None is 0, which lld takes for a random seed.
    build.filled(&[("layout", "1")]).run_untimed()
}

/// Builds, side by side, the source files that `commands` name. Returns the failures, each with the
/// index of the first command that names the file.
pub(super) fn build_sources(commands: &[&CommandLine]) -> Vec<(usize, anyhow::Error)> {
    let sources =
        commands.iter().enumerate().filter_map(|(at, it)| Some((at, it.unbuilt_source()?)));
    let build = |users: Vec<(usize, SourceCode)>| {
        let (first, source) = &users[0];
        progress::status(&format!("building {}", commands[*first].text()));
        let built = source.build().map(Arc::new);
        let used = built
            .map(|built| users.iter().for_each(|&(at, _)| commands[at].use_build(built.clone())));
        used.err().map(|error| (*first, error))
    };
    match group(sources, |(_, source)| source.clone()) {
        // `solve` and `check` start no threads unless there is something to build.
        none if none.is_empty() => Vec::new(),
        all => all.into_par_iter().filter_map(build).collect(),
    }
}
