//! The one place where things are built, and what must hold before any work starts.

use std::sync::Arc;

use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;

use crate::exec::{Cancel, CommandLine, Launcher, SourceCode};
use crate::progress::Progress;
use crate::record::Build;
use crate::solver::{Program, Solver};
use crate::task::Task;

/// Runs each distinct build command and builds each source file, once. Then makes sure that every
/// command can be started.
pub fn prepare<'a>(
    tasks: impl IntoIterator<Item = &'a dyn Task>,
    solvers: impl IntoIterator<Item = &'a Solver>,
    cancel: &Cancel,
    progress: &dyn Progress,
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
    let warnings = lines.filter_map(CommandLine::shell_warning);
    for warning in IndexSet::<_>::from_iter(warnings) {
        progress.say(&format!("warning: {warning}"));
    }

    let (mut launcher, mut done) = (Launcher::new(cancel), IndexSet::new());
    for (owner, build) in builds {
        if done.insert((build.folder(), build.text())) {
            run_build(build, &mut launcher).with_context(|| failure(&owner))?;
        }
    }
    let lines = Vec::from_iter(commands.iter().map(|(_, command)| *command));
    if let Some((at, error)) = build_sources(&lines, cancel, progress).into_iter().next() {
        cancel.check()?;
        return Err(error.context(failure(&commands[at].0)));
    }
    commands.into_iter().try_for_each(|(owner, command)| command.files().map(drop).context(owner))
}

fn failure(owner: &str) -> String {
    format!("the build of {owner} failed")
}

/// Runs one build command. An error ends with the last of what it printed.
pub fn run_build(build: &CommandLine, launcher: &mut Launcher) -> Result<()> {
    // A gate gives its further builds other numbers. None is 0, which lld takes for a random seed.
    build.filled(&[("layout", "1")]).run_untimed(launcher)
}

/// Builds, side by side, the source files that `commands` name. Returns the failures, each with the
/// index of the first command that names the file.
pub(super) fn build_sources(
    commands: &[&CommandLine],
    cancel: &Cancel,
    progress: &dyn Progress,
) -> Vec<(usize, anyhow::Error)> {
    let mut users: IndexMap<SourceCode, Vec<usize>> = IndexMap::new();
    for (at, command) in commands.iter().enumerate() {
        if let Some(source) = command.unbuilt_source() {
            users.entry(source).or_default().push(at);
        }
    }
    if users.is_empty() {
        return Vec::new();
    }
    let build = |launcher: &mut Launcher, (source, users): (SourceCode, Vec<usize>)| {
        progress.status(&format!("building {}", commands[users[0]].text()));
        match source.build(launcher).map(Arc::new) {
            Ok(built) => users.iter().for_each(|&at| commands[at].use_build(built.clone())),
            Err(error) => return Some((users[0], error)),
        }
        None
    };
    let sources = Vec::from_iter(users).into_par_iter();
    sources.map_init(|| Launcher::new(cancel), build).flatten().collect()
}
