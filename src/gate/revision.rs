//! The solvers of a suite as they were at some commit, built in a private folder.
//!
//! Only the solvers come from that commit. The recipe, the inputs and the task's own commands are
//! today's, so both sides of a pair answer the same question before the same judge.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Error, Result, bail, ensure};

use super::cache::{self, BuildCache, Entry};
use super::cargo::{self, Cargo};
use super::git::{Commit, Repository};
use crate::exec::{Cancel, Cancelled, CommandLine, Launcher};
use crate::files;
use crate::progress::Progress;
use crate::record::{BuildInfo, sha256};
use crate::solver::{Binary, Program, Solver};
use crate::suite::{self, Suite};
use crate::task::Registry;

/// Names the gridbench checkout that built-in solvers come from.
const SOURCE_VARIABLE: &str = "GRIDBENCH_SOURCE";
/// With another value of one of these, a cached build would differ from a fresh one.
const BUILD_VARIABLES: [&str; 6] = ["CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "RUSTFLAGS"];

/// The error of a commit whose build failed, as opposed to git or the machine.
#[derive(Debug, thiserror::Error)]
#[error("commit {0} does not build")]
pub struct DoesNotBuild(String);

/// The solvers of one side of a pair.
pub struct Side {
    pub info: BuildInfo,
    /// Its build of gridbench, if that is not the running one.
    binary: Option<Binary>,
    /// The working tree, and the checkout that stands in for it.
    checkout: Option<(PathBuf, PathBuf)>,
    /// Keeps its builds in the cache.
    entries: Vec<Entry>,
}

impl Side {
    /// The programs as the suite names them.
    pub fn as_given(info: BuildInfo) -> Self {
        Self { info, binary: None, checkout: None, entries: Vec::new() }
    }

    pub fn of_binary(binary: Binary) -> Result<Self> {
        let info = binary.info()?;
        Ok(Self { binary: Some(binary), ..Self::as_given(info) })
    }

    /// This side's own build of `program`, if it has one.
    pub fn program(&self, puzzle: &str, program: &Program) -> Option<Program> {
        let Program::External { command, exact, .. } = program else {
            return self.binary.as_ref()?.program(puzzle, program);
        };
        let (root, checkout) = self.checkout.as_ref()?;
        Some(Program::External {
            command: moved(command, root, checkout)?,
            build: Vec::new(),
            exact: *exact,
        })
    }
}

/// `command` in the same folder of `checkout`; None if it does not run under `root`.
fn moved(command: &CommandLine, root: &Path, checkout: &Path) -> Option<CommandLine> {
    let folder = command.folder().canonicalize().ok()?;
    Some(command.in_folder(&checkout.join(folder.strip_prefix(root).ok()?)))
}

/// The repository whose commits decide the solvers of a recipe in `folder`.
pub fn repository_for(folder: &Path, has_external: bool) -> Result<Repository> {
    if let Some(source) = env::var_os(SOURCE_VARIABLE) {
        return Repository::holding(Path::new(&source));
    }
    let of_recipe = Repository::holding(folder);
    if has_external || of_recipe.as_ref().is_ok_and(is_gridbench) {
        return of_recipe;
    }
    Repository::holding(Path::new("")).ok().filter(is_gridbench).map_or(of_recipe, Ok)
}

fn is_gridbench(repository: &Repository) -> bool {
    let package = || {
        let manifest: toml::Table =
            fs::read_to_string(repository.root.join("Cargo.toml")).ok()?.parse().ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()? == env!("CARGO_PKG_NAME"))
    };
    package() == Some(true)
}

pub struct Builder<'a> {
    pub repository: Repository,
    /// The running binary.
    harness: BuildInfo,
    cache: BuildCache,
    /// Cargo's folder for builds of gridbench, in which dependencies are compiled once.
    target: PathBuf,
    cancel: &'a Cancel,
    progress: &'a dyn Progress,
}

impl<'a> Builder<'a> {
    /// Keeps its files in `store`, or else in the user's cache.
    pub fn new(
        registry: &Registry,
        repository: Repository,
        store: Option<&Path>,
        cancel: &'a Cancel,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let name = &sha256(repository.root.as_os_str().as_encoded_bytes())[..16];
        let folder = match store {
            Some(store) => store.to_owned(),
            None => files::cache_folder()
                .context("there is no home folder to keep builds in; set XDG_CACHE_HOME")?
                .join("repositories")
                .join(name),
        };
        let target = env::var_os("CARGO_TARGET_DIR").map_or(folder.join("target"), PathBuf::from);
        Ok(Self {
            repository,
            harness: Binary::current(registry).info()?,
            cache: BuildCache(folder.join("builds")),
            target: std::path::absolute(target)?,
            cancel,
            progress,
        })
    }

    fn builds_gridbench(&self, suite: &Suite) -> bool {
        suite.solvers().any(|solver| solver.command().is_none()) && is_gridbench(&self.repository)
    }

    /// The solvers as they are in the working tree. External ones are built by the run itself.
    pub fn working_tree(&self, suite: &Suite) -> Result<Side> {
        let (head, dirty) = (self.repository.commit("HEAD")?, self.repository.is_dirty()?);
        let mut side = match (self.builds_gridbench(suite), dirty) {
            (false, _) => Side::as_given(self.harness.clone()),
            (true, false) => self.gridbench_at(&head)?,
            (true, true) => self.edited_gridbench(&head)?,
        };
        side.info = self.repository.describe(&head, Some(dirty), side.info);
        Ok(side)
    }

    /// The solvers as they were at `commit`.
    pub fn at(&self, commit: &Commit, suite: &Suite) -> Result<Side> {
        let root = &self.repository.root;
        let mut side = Side::as_given(self.harness.clone());
        if self.builds_gridbench(suite) {
            side = self.gridbench_at(commit)?;
        }
        let is_ours = |solver: &&Solver| {
            solver.command().and_then(|command| moved(command, root, root)).is_some()
        };
        let externals: Vec<&Solver> = suite.solvers().filter(is_ours).collect();
        ensure!(
            side.binary.is_some() || !externals.is_empty(),
            "no solver of this suite comes from {}; name a recipe there whose solvers have a \
             `command`, or work in a checkout of gridbench",
            root.display()
        );
        if !externals.is_empty() {
            let entry = self.externals_at(commit, suite, &externals)?;
            side.checkout = Some((root.clone(), entry.content.clone()));
            side.entries.push(entry);
        }
        side.info = self.repository.describe(commit, Some(false), side.info);
        Ok(side)
    }

    fn externals_at(&self, commit: &Commit, suite: &Suite, solvers: &[&Solver]) -> Result<Entry> {
        let root = &self.repository.root;
        let of_tasks: Vec<&CommandLine> = suite.tasks().flat_map(|task| task.builds()).collect();
        let of_solvers = solvers.iter().flat_map(|solver| solver.builds());
        let recipe = of_tasks
            .iter()
            .copied()
            .chain(of_solvers)
            .chain(solvers.iter().filter_map(|solver| solver.command()));
        let mut recipe = Vec::from_iter(
            recipe
                .map(|command| format!("{:?}", (command.folder(), command.text(), command.env()))),
        );
        recipe.sort();
        recipe.dedup();
        self.cache.entry(&key(commit, &recipe.concat()), self.cancel, |checkout| {
            self.progress.status(&format!("building {}", commit.short()));
            self.repository.check_out(&commit.hash, checkout)?;
            let solvers = Vec::from_iter(
                solvers.iter().filter_map(|solver| solver_in(solver, root, checkout)),
            );
            // A task's build may make the solvers too. It may also make a checker that this commit
            // lacks, so its failure counts only if a solver is then missing.
            let mut launcher = Launcher::new(self.cancel);
            let mut builds = of_tasks
                .iter()
                .filter_map(|build| moved(build, root, checkout))
                .collect::<Vec<_>>();
            builds.dedup_by(|a, b| a.text() == b.text());
            let attempts = builds.iter().map(|build| suite::run_build(build, &mut launcher));
            let failures = Vec::from_iter(
                attempts.filter_map(Result::err).map(|error| format!("{error:#}\n")),
            );
            suite::prepare([], &solvers, self.cancel, self.progress)
                .map_err(|error| blame(commit, error, &failures.concat()))?;
            solvers.iter().try_for_each(|solver| ensure_own_files(solver, root, checkout))
        })
    }

    fn gridbench_at(&self, commit: &Commit) -> Result<Side> {
        self.cached_gridbench(&key(commit, &cargo::recipe()), |folder| {
            self.progress.status(&format!("building gridbench at {}", commit.short()));
            let _target_lock = cache::wait_for(&self.target, self.cancel)?;
            let source = folder.join("source");
            self.repository.check_out(&commit.hash, &source)?;
            let cargo =
                Cargo { source: &source, commit, target: &self.target, cancel: self.cancel };
            cargo.build(folder).map_err(|error| blame(commit, error, ""))?;
            Ok(fs::remove_dir_all(source)?)
        })
    }

    fn edited_gridbench(&self, head: &Commit) -> Result<Side> {
        self.progress.status("building the working tree");
        // Cargo goes by file times, so the working tree cannot share the checkouts' folder.
        let target = self.target.join("working-tree");
        let _target_lock = cache::wait_for(&target, self.cancel)?;
        let source = &self.repository.root;
        let cargo = Cargo { source, commit: head, target: &target, cancel: self.cancel };
        // No commit names an edit, so the binary that it gives does.
        let build_and_hash = || anyhow::Ok(sha256(&fs::read(cargo.link("")?)?));
        let hash = build_and_hash()?;
        self.cached_gridbench(&key(head, &format!("{} {hash}", cargo::recipe())), |folder| {
            cargo.build(folder)?;
            ensure!(build_and_hash()? == hash, "the working tree changed while it was being built");
            Ok(())
        })
    }

    fn cached_gridbench(&self, key: &str, build: impl Fn(&Path) -> Result<()>) -> Result<Side> {
        let entry = self.cache.entry(key, self.cancel, build)?;
        let side = Side::of_binary(cargo::open(&entry.content, self.cancel)?)?;
        Ok(Side { entries: vec![entry], ..side })
    }
}

/// An external solver with its builds, moved into `checkout`.
fn solver_in(solver: &Solver, root: &Path, checkout: &Path) -> Option<Solver> {
    let Program::External { command, build, exact } = &solver.program else { return None };
    let build = build.iter().filter_map(|build| moved(build, root, checkout)).collect();
    let program =
        Program::External { command: moved(command, root, checkout)?, build, exact: *exact };
    Some(Solver { program, ..solver.clone() })
}

/// An error if a solver in `checkout` would run the working tree's program.
fn ensure_own_files(solver: &Solver, root: &Path, checkout: &Path) -> Result<()> {
    let files = solver.command().map(CommandLine::files).transpose()?.unwrap_or_default();
    let files = Vec::from_iter(files.iter().filter_map(|file| file.canonicalize().ok()));
    let checkout = checkout.canonicalize()?;
    match files.iter().find(|file| file.starts_with(root)) {
        Some(file) if !files.iter().any(|file| file.starts_with(&checkout)) => bail!(
            "`{}` would run {} at every commit; write its path relative to the recipe",
            solver.name,
            file.display()
        ),
        _ => Ok(()),
    }
}

fn blame(commit: &Commit, error: Error, earlier: &str) -> Error {
    if error.is::<Cancelled>() {
        return error;
    }
    Error::msg(format!("{earlier}{error:#}")).context(DoesNotBuild(commit.short().into()))
}

/// Names a build by its commit, its commands and the machine's compilers.
fn key(commit: &Commit, commands: &str) -> String {
    let version =
        |compiler| Command::new(compiler).arg("--version").output().ok().map(|said| said.stdout);
    let toolchain = (["cc", "rustc"].map(version), BUILD_VARIABLES.map(env::var_os));
    format!("{}-{}", commit.hash, &sha256(format!("{commands} {toolchain:?}").as_bytes())[..8])
}
