//! Suites: a recipe or a package, and the command line's options, turned into cases.

mod builder;
mod choice;
pub mod dataset;
mod fingerprint;
mod group;
mod inputs;
mod kept;
mod listing;
mod matrix;
mod numbers;
mod options;
mod package;
mod plan;
mod prepare;
mod recipe;
mod resolver;
mod select;
mod slips;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
pub use builder::{TaskSuite, load, load_task};
pub use choice::{Choice, choose, is_recipe};
use inputs::HashedFile;
pub use inputs::read_input;
pub use options::{Options, TaskOptions, parse_command, parse_external};
pub use plan::Plan;
pub use prepare::{prepare, run_build};
pub use recipe::EMBEDDED;

use crate::exec::{Launcher, Limits, lock};
use crate::record::{Name, Shard, sha256};
use crate::solver::{Expect, Solver};
use crate::task::{Instance, Task, Validity, Variant};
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
    /// The file of its recipe, if it has one.
    pub recipe: Option<PathBuf>,
    /// The paths of the working tree that are laid over each old checkout.
    pub carry: Vec<PathBuf>,
    /// Warnings about likely mistakes in the setup, and about skipped files.
    warnings: Vec<String>,
}

impl Suite {
    pub fn tasks(&self) -> impl Iterator<Item = &dyn Task> {
        self.settings.iter().map(|settings| &*settings.task)
    }

    /// A solver comes once for each group of cases that it runs on.
    pub fn solvers(&self) -> impl Iterator<Item = &Solver> {
        self.settings.iter().flat_map(|settings| &settings.solvers)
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

impl Source {
    /// Generates or reads the input.
    pub fn instance(
        &self,
        task: &dyn Task,
        size: usize,
        launcher: &mut Launcher,
    ) -> Result<Box<dyn Instance>> {
        match self {
            Self::Generated { variant, seed } => task.generate(variant, size, *seed, launcher),
            Self::Text(text) => Ok(task.read(&mut &text[..])?),
            Self::File { input, answer } => inputs::read_again(task, input, answer.as_ref()),
        }
    }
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

    /// What identifies it across runs: the hash of its input `text` and of its choice of a `matrix`.
    pub fn input_sha256(&self, text: &[u8]) -> String {
        match &self.settings.choice[..] {
            [] => sha256(text),
            choice => sha256(format!("{}\0{}", sha256(text), choice.join("\0")).as_bytes()),
        }
    }

    /// An input that the task's validator refuses is an error.
    pub fn instance(&self, launcher: &mut Launcher) -> Result<Box<dyn Instance>> {
        // Generators run one at a time. Two that shared a scratch file would swap their inputs,
        // and no later check could notice.
        static GENERATOR: Mutex<()> = Mutex::new(());
        let task = &*self.settings.task;
        let runs_generator = self.seed().is_some() && task.definition().is_some();
        let turn = runs_generator.then(|| lock(&GENERATOR));
        let instance = self.source.instance(task, self.size, launcher)?;
        drop(turn);
        // A puzzle has no validator: it makes only sound inputs, and has just read any other.
        if task.definition().is_some()
            && let Validity::Refused(words) = task.check_input(&instance.text(), launcher)?
        {
            bail!("the validator refuses this input: {words}");
        }
        Ok(instance)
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
