//! A temporary copy of the user's project, in which its solvers are built.
//!
//! It is never cached. A build may depend on any compiler, library or variable of the machine, so
//! nothing could tell when a cached copy has gone stale.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Error, Result, ensure};
use walkdir::WalkDir;

use super::git::{Commit, Repository};
use crate::exec::{Cancelled, CommandLine, TempFolder};
use crate::files;
use crate::record::Name;
use crate::solver::Solver;
use crate::suite::{Plan, Suite};

pub struct Checkout {
    /// The canonical path of the working tree that it is a copy of.
    pub root: PathBuf,
    /// The canonical path of the copy.
    pub path: PathBuf,
    /// When the folder was created, before anything was built in it.
    pub made: SystemTime,
    _folder: TempFolder,
}

/// The error of a commit whose build failed, as opposed to git or the machine.
#[derive(Debug, thiserror::Error)]
#[error("commit {0} does not build")]
pub struct DoesNotBuild(String);

impl DoesNotBuild {
    pub fn wrap(commit: &Commit, error: Error) -> Error {
        if error.is::<Cancelled>() { error } else { error.context(Self(commit.short().into())) }
    }
}

/// The build commands of one side.
pub struct Builds {
    of_tasks: Vec<CommandLine>,
    of_solvers: HashMap<Name, Vec<CommandLine>>,
}

impl Builds {
    pub fn of(suite: &Suite) -> Self {
        let of_tasks = suite.tasks().flat_map(|task| task.builds()).cloned().collect();
        let of_solvers = suite.solvers().map(|one| (one.name.clone(), one.builds().to_vec()));
        Self { of_tasks, of_solvers: of_solvers.collect() }
    }

    /// Takes the `build` lines from `old`, an earlier version of the recipe `today`, since compiler
    /// flags are part of a program. A solver that is new, or whose program has been renamed, keeps
    /// today's lines.
    pub fn take_from(&mut self, old: &Plan, today: &Plan) -> Result<()> {
        let program = |command: &CommandLine| command.text().split(' ').next().map(String::from);
        let mut old_builds: HashMap<&str, &[CommandLine]> = HashMap::new();
        for (then, now) in old.solvers_also_in(today) {
            if then.command.as_ref().map(program) == now.command.as_ref().map(program) {
                old_builds.insert(&now.name, &then.build);
            }
        }
        let old_lines = old_builds.values().copied().chain([&old.build[..], old.task_builds()]);
        let knows_no_solver = old_builds.is_empty() && !today.solvers.is_empty();
        if knows_no_solver || old_lines.flatten().next().is_none() {
            return Ok(());
        }
        self.of_tasks = old.task_builds().into();
        for (name, builds) in &mut self.of_solvers {
            // Each solver's list starts with the recipe's top-level `build` lines.
            let own = builds.get(today.build.len()..).unwrap_or_default();
            *builds = match old_builds.get(&**name) {
                Some(lines) => lines.to_vec(),
                None => [&old.build[..], own].concat(),
            };
        }
        let folder = Path::new(".").join(&today.origin.folder).canonicalize()?;
        for build in self.of_solvers.values_mut().flatten().chain(&mut self.of_tasks) {
            *build = build.in_folder(&folder);
        }
        Ok(())
    }

    /// Whether the build of `solver` takes a `{layout}`.
    pub fn takes_layout(&self, solver: &Solver) -> bool {
        let own = self.of_solvers.get(&solver.name).into_iter().flatten();
        own.chain(&self.of_tasks).any(|build| build.has_placeholder("layout"))
    }
}

impl Checkout {
    /// Creates an empty checkout of the working tree `root`.
    pub fn new(root: &Path) -> Result<Self> {
        let folder = TempFolder::new()?;
        // Some builds take a name from their folder.
        let path = folder.path().canonicalize()?.join(root.file_name().unwrap_or("root".as_ref()));
        ensure_outside(&path, root, "TMPDIR")?;
        files::create_folder(&path)?;
        Ok(Self { root: root.into(), path, made: SystemTime::now(), _folder: folder })
    }

    /// Where a `path` of the working tree lies in this copy; None for a path outside the tree.
    pub fn path_of(&self, path: &Path) -> Option<PathBuf> {
        Some(self.path.join(path.canonicalize().ok()?.strip_prefix(&self.root).ok()?))
    }

    /// `solver` as it runs here, once built; None if it does not come from the working tree.
    pub fn solver(&self, solver: &Solver) -> Option<Solver> {
        let command = solver.command()?;
        Some(solver.running(command.in_folder(&self.path_of(command.folder())?)))
    }

    /// Replaces the checkout's `path` with the working tree's. Inside a folder it leaves out what
    /// git ignores, since that may have been built from today's sources.
    pub fn copy_in(&self, path: &Path) -> Result<()> {
        let path =
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
        let outside = || format!("{} is outside {}", path.display(), self.root.display());
        let relative = path.strip_prefix(&self.root).with_context(outside)?;
        // Neither the removal nor the copy may follow a link of the old commit out of this folder.
        for place in relative.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let place = self.path.join(place);
            if place.is_symlink() || place.is_file() {
                fs::remove_file(place)?;
            }
        }
        if self.path.join(relative).exists() {
            fs::remove_dir_all(self.path.join(relative))?;
        }
        let listing = |repository: Repository| repository.files(&["-co", "--exclude-standard"]);
        let mut names = Repository::holding(&self.root).map_or(Ok(Vec::new()), listing)?;
        names.retain(|name| name.starts_with(relative));
        names.dedup();
        if names.is_empty() {
            names.push(relative.into());
        }
        for name in names {
            for entry in
                WalkDir::new(self.root.join(name)).follow_root_links(false).into_iter().flatten()
            {
                let to = self.path.join(entry.path().strip_prefix(&self.root)?);
                copy(entry.path(), &to)
                    .with_context(|| format!("cannot copy {}", entry.path().display()))?;
            }
        }
        Ok(())
    }

    /// Runs `builds` with this number for `{layout}`, and makes sure that each solver is there.
    pub fn build(&self, suite: &Suite, builds: &Builds, layout: usize) -> Result<()> {
        let solvers = Vec::from_iter(suite.solvers().filter_map(|solver| self.solver(solver)));
        let mut commands = solvers.iter().filter_map(Solver::command);
        // The recipe's folder may be newer than the commit.
        commands.clone().try_for_each(|command| files::create_folder(command.folder()))?;
        let mut done = HashSet::new();
        let mut run = |build: &CommandLine| match self.path_of(build.folder()) {
            Some(folder) if done.insert(build.text().to_owned()) => {
                let build = build.in_folder(&folder).filled(&[("layout", &layout.to_string())]);
                build.run_untimed()
            }
            _ => Ok(()),
        };
        let task_errors =
            Vec::from_iter(builds.of_tasks.iter().filter_map(|build| run(build).err()));
        let mut own = solvers.iter().flat_map(|solver| &builds.of_solvers[&solver.name]);
        let ready = own.try_for_each(run).and(commands.try_for_each(|line| line.files().map(drop)));
        // A task's build may also make a generator or a checker that this commit lacks. Its failure
        // then counts only if a solver is missing.
        let may_fail = ready.is_ok() && suite.tasks().any(|task| !task.commands().is_empty());
        task_errors.into_iter().next().filter(|_| !may_fail).map_or(ready, Err)
    }
}

/// An error if a build in `folder` would find the files of the working tree `root` above it, such
/// as `.cargo/config.toml`. The environment's `variable` chose that folder.
pub fn ensure_outside(folder: &Path, root: &Path, variable: &str) -> Result<()> {
    ensure!(
        !folder.starts_with(root),
        "another commit cannot be built inside the working tree {}; set {variable} to a place outside",
        root.display()
    );
    Ok(())
}

/// Copies one file or link, or makes one folder. A file keeps its time, which `make` goes by.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    let kind = from.symlink_metadata()?;
    fs::create_dir_all(to.parent().filter(|_| !kind.is_dir()).unwrap_or(to))?;
    if kind.is_symlink() {
        symlink(from.read_link()?, to)?;
    } else if kind.is_file() {
        fs::copy(from, to)?;
        File::open(to)?.set_modified(kind.modified()?)?;
    }
    Ok(())
}
