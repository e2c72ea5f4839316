//! Suites: a recipe or a package, and the command line's options, turned into cases.

mod builder;
pub mod dataset;
mod fingerprint;
mod group;
mod inputs;
mod kept;
mod listing;
mod mistakes;
mod options;
mod package;
mod plan;
mod prepare;
mod recipe;
mod resolver;
mod select;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Result;
pub use builder::{cases_of_task, is_recipe, load, load_task};
use inputs::HashedFile;
pub use inputs::read_input;
pub use options::{CaseOptions, Jobs, KEPT, Options, SUITE, SolverOptions, TaskOptions};
pub use plan::Plan;
pub use prepare::{prepare, run_build};
pub use recipe::EMBEDDED;

use crate::exec::{Limits, lock};
use crate::record::{Name, Shard, sha256};
use crate::solver::{Expect, Solver};
use crate::task::{Instance, Task, Variant};
use crate::text::same_name;

#[derive(Clone)]
pub struct Suite {
    pub name: String,
    pub about: String,
    pub seed: u64,
    pub rounds: u32,
    pub limits: Limits,
    /// The cases to run. With a shard, only those of that shard.
    pub cases: Vec<Case>,
    pub shard: Option<Shard>,
    /// Whether `--filter` or `--family` has left cases out.
    pub filtered: bool,
    /// The settings of each group of cases, including the groups of other shards.
    pub settings: Vec<Arc<CaseSettings>>,
    /// A hash of all that decides which executions the whole suite has and how they run.
    pub sha256: String,
    /// Where its paths and commands start from.
    pub folder: PathBuf,
    /// The file of its recipe, if it has one.
    pub recipe: Option<PathBuf>,
    /// The paths of the working tree that are laid over each old checkout.
    pub carry: Vec<PathBuf>,
}

impl Suite {
    pub fn tasks(&self) -> impl Iterator<Item = &dyn Task> {
        self.settings.iter().map(|settings| &*settings.task)
    }

    /// A solver comes once for each group of cases that it runs on.
    pub fn solvers(&self) -> impl Iterator<Item = &Solver> {
        self.settings.iter().flat_map(|settings| &settings.solvers)
    }

    pub fn has_external_solver(&self) -> bool {
        self.solvers().any(|solver| solver.command().is_some())
    }

    pub fn has_built_in_solver(&self) -> bool {
        self.solvers().any(|solver| solver.command().is_none())
    }

    /// A copy in which each solver is replaced by the result of `replace(puzzle, solver)`.
    pub fn with_solvers(&self, replace: impl Fn(&str, &Solver) -> Vec<Solver>) -> Self {
        let mut suite = self.clone();
        let mut replaced = HashMap::new();
        for settings in &mut suite.settings {
            let solvers =
                settings.solvers.iter().flat_map(|solver| replace(settings.task.name(), solver));
            let new = Arc::new(CaseSettings {
                solvers: solvers.collect(),
                ..CaseSettings::clone(settings)
            });
            replaced.insert(Arc::as_ptr(settings), new.clone());
            *settings = new;
        }
        for case in &mut suite.cases {
            case.settings = replaced[&Arc::as_ptr(&case.settings)].clone();
        }
        suite
    }
}

/// One input, and who runs on it.
#[derive(Clone)]
pub struct Case {
    pub settings: Arc<CaseSettings>,
    pub family: Name,
    pub name: Name,
    pub size: usize,
    pub source: Source,
}

#[derive(Debug, Clone)]
pub enum Source {
    Generated {
        variant: Variant,
        seed: u64,
    },
    /// Read again when its turn comes, so that memory does not grow with the suite.
    File {
        input: HashedFile,
        answer: Option<HashedFile>,
    },
    Text(Arc<[u8]>),
}

impl Case {
    pub fn puzzle(&self) -> &str {
        self.settings.task.name()
    }

    /// None for an input that was not generated.
    pub fn seed(&self) -> Option<u64> {
        match self.source {
            Source::Generated { seed, .. } => Some(seed),
            Source::File { .. } | Source::Text(_) => None,
        }
    }

    /// The size that its generator was asked for, if it takes one.
    pub fn generated_size(&self) -> Option<usize> {
        let Source::Generated { variant, .. } = &self.source else { return None };
        self.settings.task.info().family(&variant.family).ok()?.takes_size.then_some(self.size)
    }

    /// What identifies it across runs: the hash of its input `text` and of its choice of a `matrix`.
    pub fn input_sha256(&self, text: &[u8]) -> String {
        match &self.settings.choice[..] {
            [] => sha256(text),
            choice => sha256(format!("{}\0{}", sha256(text), choice.join("\0")).as_bytes()),
        }
    }

    /// Generates or reads the input. One that the task's validator refuses is an error.
    pub fn instance(&self) -> Result<Box<dyn Instance>> {
        // Generators run one at a time. Two that shared a scratch file would swap their inputs,
        // and no later check could notice.
        static GENERATOR: Mutex<()> = Mutex::new(());
        let runs_generator = self.seed().is_some() && self.settings.task.definition().is_some();
        let turn = runs_generator.then(|| lock(&GENERATOR));
        let instance = self.unchecked_instance()?;
        drop(turn);
        instance.validate().map(|()| instance)
    }

    /// The same without validation, and without waiting for other generators.
    pub fn unchecked_instance(&self) -> Result<Box<dyn Instance>> {
        let task = &*self.settings.task;
        match &self.source {
            Source::Generated { variant, seed } => task.generate(variant, self.size, *seed),
            Source::Text(text) => Ok(task.read(&mut &text[..])?),
            Source::File { input, answer } => inputs::read_again(task, input, answer.as_ref()),
        }
    }

    /// Whether `name` is the case's family, with or without the parameters in its label.
    fn is_of_family(&self, name: &str) -> bool {
        same_name(&self.family, name)
            || matches!(&self.source, Source::Generated { variant, .. } if same_name(&variant.family, name))
    }

    pub fn falls_under(&self, expect: &Expect) -> bool {
        let sizes = expect.min_size.unwrap_or(0)..=expect.max_size.unwrap_or(usize::MAX);
        expect.family.as_deref().is_none_or(|name| self.is_of_family(name))
            && sizes.contains(&self.size)
    }
}

/// As in `boggle/random-n20-s1`.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.puzzle(), self.name)
    }
}

/// What a group of cases shares.
#[derive(Clone)]
pub struct CaseSettings {
    pub task: Arc<dyn Task>,
    pub solvers: Vec<Solver>,
    pub rounds: u32,
    /// One choice of the group's `matrix`, each part as `key=value`.
    pub choice: Vec<String>,
    /// The group's limits, before any solver's own.
    pub limits: Limits,
    /// See [`Options::between_revisions`].
    pub between_revisions: bool,
}
