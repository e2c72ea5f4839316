//! The solvers of a suite as they were at some commit.
//!
//! Only the solvers and their builds come from that commit. The cases and the task's own commands
//! are today's, so both sides of a pair answer the same question before the same judge.

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::checkout::{Builds, Checkout, DoesNotBuild};
use super::git::{Commit, Repository};
use super::{Benchmark, cargo};
use crate::exec::LAYOUTS;
use crate::progress;
use crate::record::BuildInfo;
use crate::solver::{Binary, Solver};
use crate::suite::Plan;

/// Names the gridbench checkout that built-in solvers come from.
const SOURCE_VARIABLE: &str = "GRIDBENCH_SOURCE";

/// The solvers of one side of a pair.
#[derive(Default)]
pub struct Side {
    pub info: BuildInfo,
    /// This side's build of gridbench, if that is not the running one.
    binary: Option<Binary>,
    /// Keeps other builds from replacing that binary.
    _lock: Option<fs::File>,
    /// Where its external solvers are, if not in the working tree.
    pub checkout: Option<Checkout>,
    /// The builds that take a `{layout}`, and a checkout for each number.
    layouts: Option<(Builds, Vec<Checkout>)>,
}

impl Side {
    /// The programs as the suite names them.
    pub fn as_given(info: BuildInfo) -> Self {
        Self { info, ..Self::default() }
    }

    pub fn of_binary(binary: Binary) -> Result<Self> {
        Ok(Self { info: binary.info()?, binary: Some(binary), ..Self::default() })
    }

    /// This side's own build of `solver`, if it has one.
    pub fn solver(&self, puzzle: &str, solver: &Solver) -> Option<Solver> {
        let own = match solver.command() {
            Some(_) => self.checkout.as_ref()?.solver(solver)?,
            None => return self.binary.as_ref()?.solver(puzzle, solver),
        };
        Some(self.add_layouts(solver, own))
    }

    /// `own`, which is this side's build of `solver`, with the builds for each `{layout}`.
    pub fn add_layouts(&self, solver: &Solver, own: Solver) -> Solver {
        match &self.layouts {
            Some((builds, checkouts)) if builds.takes_layout(solver) => own
                .with_layouts(checkouts.iter().filter_map(|one| Some(one.solver(solver)?.program))),
            _ => own,
        }
    }
}

/// The repository that the solvers of a recipe in `folder` come from.
pub fn repository_for(folder: &Path, has_puzzle: bool, has_external: bool) -> Result<Repository> {
    if let Some(source) = env::var_os(SOURCE_VARIABLE).filter(|_| has_puzzle) {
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

impl Benchmark {
    /// Code layout moves only times, so only a gate on times needs layouts.
    pub fn needs_layouts(&self) -> bool {
        self.gate.as_ref().is_some_and(|gate| gate.settings.metric.is_time())
    }

    pub fn repository(&self) -> Result<Repository> {
        let has_puzzle = self.suite.settings.iter().any(|it| it.task.definition().is_none());
        repository_for(&self.suite.folder, has_puzzle, self.suite.has_external_solver())
    }

    /// The side with the built-in solvers of `commit`, or of the working tree if it is `edited`.
    fn built_in_side(
        &self,
        repository: &Repository,
        commit: &Commit,
        edited: bool,
    ) -> Result<Side> {
        let mut side = if self.suite.has_built_in_solver() && is_gridbench(repository) {
            progress::status(&format!("building gridbench at {}", commit.short()));
            let (binary, lock) = cargo::build(repository, commit, edited)?;
            Side { _lock: Some(lock), ..Side::of_binary(binary)? }
        } else {
            Side::as_given(self.harness.clone())
        };
        side.info = repository.describe(commit, Some(edited), side.info);
        Ok(side)
    }

    /// The old side, at `revision`, and the working tree, whose external solvers are built later.
    pub fn sides_against(&self, revision: &str) -> Result<(Side, Side)> {
        let repository = self.repository()?;
        let (named, head) = (repository.commit(revision)?, repository.commit("HEAD")?);
        let base = repository.merge_base(&named, &head)?;
        if base != named {
            progress::say(format!(
                "`{revision}` has commits that HEAD lacks, so the old side is their merge base, {}.",
                base.short()
            ));
        }
        let old = self.side_at(&repository, &base)?;
        Ok((old, self.built_in_side(&repository, &head, repository.is_dirty()?)?))
    }

    /// The solvers as they were at `commit`.
    pub fn side_at(&self, repository: &Repository, commit: &Commit) -> Result<Side> {
        let mut side = self.built_in_side(repository, commit, false)?;
        let checkout = Checkout::new(&repository.root)?;
        if self.suite.solvers().all(|solver| checkout.solver(solver).is_none()) {
            ensure!(
                side.binary.is_some(),
                "no solver of this suite comes from {}; name a recipe there whose solvers have a \
                 `command`, or work in a checkout of gridbench",
                repository.root.display()
            );
            return Ok(side);
        }
        progress::status(&format!("building {}", commit.short()));
        let fill = |checkout: &Checkout| repository.check_out(&commit.hash, &checkout.path);
        fill(&checkout)?;
        self.carry_into(&checkout)?;
        let builds = self.builds_in(&checkout, commit)?;
        let built = checkout.build(&self.suite, &builds, 1);
        let layouts = built.and_then(|()| self.build_layouts(&repository.root, builds, fill));
        side.layouts = layouts.map_err(|error| DoesNotBuild::wrap(commit, error))?;
        Ok(Side { checkout: Some(checkout), ..side })
    }

    fn carry_into(&self, checkout: &Checkout) -> Result<()> {
        for path in &self.suite.carry {
            let is_all = checkout.path_of(path).is_some_and(|own| own == checkout.path);
            ensure!(!is_all, "`carry` names the whole repository, so no old file would be left");
            checkout.copy_in(path).map_err(|error| error.context("`carry`"))?;
        }
        Ok(())
    }

    /// The builds that the recipe had at `commit`; today's if it did not exist then.
    fn builds_in(&self, checkout: &Checkout, commit: &Commit) -> Result<Builds> {
        let mut builds = Builds::of(&self.suite);
        let Some(recipe) = &self.suite.recipe else { return Ok(builds) };
        let Some(old) = checkout.path_of(recipe).filter(|old| old.is_file()) else {
            return Ok(builds);
        };
        let old = Plan::find(&old).map_err(|error| {
            let advice =
                "its recipe cannot be read; to build it by today's, list the recipe in `carry`";
            DoesNotBuild::wrap(commit, error.context(advice))
        })?;
        let today = Plan::find(recipe)?;
        builds.take_from(&old, &today)?;
        for (then, now) in old.solvers_also_in(&today) {
            if let (Some(before), Some(command)) = (&then.command, &now.command)
                && (before.text(), before.env()) != (command.text(), command.env())
            {
                progress::say(format!(
                    "The recipe of {} gives `{}` another `command` or `env`. Both sides run today's.",
                    commit.short(),
                    now.name
                ));
            }
        }
        Ok(builds)
    }

    /// Gives the working tree's `side` a build for each `{layout}`.
    pub fn add_working_layouts(&self, side: &mut Side) -> Result<()> {
        let folder = self.suite.folder.canonicalize()?;
        let root = Repository::holding(&folder).map_or(folder, |repository| repository.root);
        let fill = |checkout: &Checkout| checkout.copy_in(&root);
        side.layouts = self.build_layouts(&root, Builds::of(&self.suite), fill)?;
        Ok(())
    }

    /// Each layout is built from nothing, since `make` would not notice that only a flag has changed.
    fn build_layouts(
        &self,
        root: &Path,
        builds: Builds,
        fill: impl Fn(&Checkout) -> Result<()> + Sync,
    ) -> Result<Option<(Builds, Vec<Checkout>)>> {
        if !self.needs_layouts() || !self.suite.solvers().any(|one| builds.takes_layout(one)) {
            return Ok(None);
        }
        progress::status(&format!("building {LAYOUTS} layouts"));
        let build = |layout| {
            let checkout = Checkout::new(root)?;
            fill(&checkout)?;
            self.carry_into(&checkout)?;
            checkout.build(&self.suite, &builds, layout)?;
            Ok(checkout)
        };
        let checkouts = (2..LAYOUTS + 2).into_par_iter().map(build).collect::<Result<_>>()?;
        Ok(Some((builds, checkouts)))
    }
}
