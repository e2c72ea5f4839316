//! A solver with its settings, and running it once.

mod binary;
mod execute;
mod expect;
mod handling;
mod own_report;
mod protocol;
pub mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use binary::Binary;
pub use execute::Execution;
pub use expect::{Expect, Expected};
pub use handling::{Handling, Input};
pub use protocol::{SOLVE_SYMBOL, VERB as WORKER_VERB};

use crate::exec::{CommandLine, Limits, SELF};
use crate::record::{Build, Name, Row, Scope};
use crate::task::SolverInfo;

/// Tells the solvers of a case apart.
pub type SolverId = (Name, Build);

/// One build of one solver.
#[derive(Debug, Clone)]
pub struct Solver {
    pub name: Name,
    pub build: Build,
    pub program: Program,
    pub scope: Scope,
    pub limits: Limits,
    pub threads: usize,
    pub cores: Cores,
    /// False if only its answer is wanted, which saves time on each start.
    pub is_measured: bool,
    /// Untimed executions before its first timed one on a case.
    pub warmup: u32,
    pub expect: Vec<Expect>,
    /// Whether it is compiled, so that its two sides may differ in code layout.
    pub compiled: bool,
    /// Further builds of `program`, whose code lies in other places.
    pub layouts: Arc<[Program]>,
    pub handling: Handling,
}

/// Where a solver runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cores {
    /// On as many of its job's cores as it has `threads`.
    Granted,
    /// The same, unless a run finds that it uses threads, and gives it `All`.
    AsNeeded,
    All,
}

#[derive(Debug, Clone)]
pub enum Program {
    Builtin {
        info: SolverInfo,
        /// The gridbench binary that runs it as a worker.
        binary: PathBuf,
        /// When to return with bounds; None to run until done or killed.
        budget: Option<Duration>,
    },
    External {
        command: CommandLine,
        build: Vec<CommandLine>,
        /// Whether its answers claim to be optimal.
        exact: bool,
    },
}

impl Program {
    /// A solver of the running binary.
    pub fn builtin(info: SolverInfo, budget: Option<Duration>) -> Self {
        Self::Builtin { info, binary: SELF.into(), budget }
    }
}

impl Solver {
    /// The current build, timed as a whole process on one thread.
    pub fn new(name: &str, program: Program, limits: Limits) -> Self {
        Self {
            name: name.into(),
            build: Build::Current,
            program,
            scope: Scope::Process,
            limits,
            threads: 1,
            cores: Cores::Granted,
            is_measured: true,
            handling: Handling::default(),
            warmup: 0,
            expect: Vec::new(),
            compiled: false,
            layouts: Arc::default(),
        }
    }

    /// This solver in layout `index`, modulo the number of layouts. It is unchanged if it has none.
    pub fn in_layout(&self, index: usize) -> Self {
        let layout = index.checked_rem(self.layouts.len()).map(|index| &self.layouts[index]);
        Self { program: layout.unwrap_or(&self.program).clone(), ..self.clone() }
    }

    pub fn with_layouts(self, layouts: impl IntoIterator<Item = Program>) -> Self {
        Self { layouts: layouts.into_iter().collect(), ..self }
    }

    /// This external solver with another command, whose `build` has already been run.
    pub fn running(&self, other: CommandLine) -> Self {
        let mut solver = self.clone();
        if let Program::External { command, build, .. } = &mut solver.program {
            (*command, *build) = (other, Vec::new());
        }
        solver
    }

    /// The search code that it shares with others, if it may confirm another solver's answer.
    /// External solvers may not: two copies of one mistake would confirm each other.
    pub fn method(&self) -> Option<&'static str> {
        match &self.program {
            Program::Builtin { info, .. } => info.method,
            Program::External { .. } => None,
        }
    }

    pub fn command(&self) -> Option<&CommandLine> {
        match &self.program {
            Program::Builtin { .. } => None,
            Program::External { command, .. } => Some(command),
        }
    }

    /// The commands that build its program.
    pub fn builds(&self) -> &[CommandLine] {
        match &self.program {
            Program::Builtin { .. } => &[],
            Program::External { build, .. } => build,
        }
    }

    /// Whether `{key}` appears in its command, `env`, `prepare` or `output`.
    pub fn has_placeholder(&self, key: &str) -> bool {
        self.command().is_some_and(|command| command.has_placeholder(key))
            || self.handling.has_placeholder(key)
    }

    /// What tells it from the other solvers of a case.
    pub fn id(&self) -> SolverId {
        (self.name.clone(), self.build)
    }

    pub fn made(&self, row: &Row) -> bool {
        row.solver == self.name && row.build == self.build
    }

    /// What notes call it.
    pub fn label(&self) -> String {
        match self.build {
            Build::Current => self.name.to_string(),
            Build::Baseline => format!("the baseline's {}", self.name),
        }
    }
}
