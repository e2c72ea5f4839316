//! What is being solved: a built-in puzzle, or a task that a user defines by commands.
//!
//! The rest of the harness sees both as a [`Task`] with its [`Instance`]s.

mod adapter;
mod command;
mod control;
mod family;
mod info;
mod mutation;
pub mod picture;
mod puzzle;
mod registry;

use std::borrow::Cow;
use std::io::Read;
use std::time::Duration;

pub use adapter::{SolveFn, adapt};
use anyhow::Result;
pub use command::{
    Checker, CheckerStyle, Commands, CompareBy, Comparison, Generator, Judging, LONGEST_TEXT,
    Tolerance, parse_ignore,
};
pub use control::Control;
pub use family::{Family, Generated, Param, ParamValue, Params, Rng, Variant};
pub use info::{FamilyInfo, SolverInfo, TaskInfo, find_or_list, unknown};
pub use mutation::{random_stretch, rearrange};
use picture::Picture;
pub use puzzle::{Puzzle, Solution, SolverEntry};
pub use registry::Registry;

use crate::exec::CommandLine;
use crate::objective::Objective;
use crate::text::ParseError;

const UNNAMED_INPUT: &str = "input.in";

pub trait Task: Send + Sync {
    fn info(&self) -> &TaskInfo;
    fn read(&self, source: &mut dyn Read) -> Result<Box<dyn Instance>, ParseError>;
    fn generate(&self, variant: &Variant, size: usize, seed: u64) -> Result<Box<dyn Instance>>;

    fn name(&self) -> &str {
        &self.info().name
    }

    /// Reads an input from a file that may have more stored with it.
    fn read_stored(
        &self,
        source: &mut dyn Read,
        _stored: StoredTest,
    ) -> Result<Box<dyn Instance>, ParseError> {
        self.read(source)
    }

    /// Refuses parameters that `generate` would fail on.
    fn validate(&self, _variant: &Variant) -> Result<(), String> {
        Ok(())
    }

    /// The commands to run once, before any of [`Self::commands`].
    fn builds(&self) -> &[CommandLine] {
        self.definition().map_or(&[], |task| &task.build)
    }

    /// The programs that make and judge its inputs, each with its role.
    fn commands(&self) -> Vec<(&'static str, &CommandLine)> {
        self.definition().map(Commands::with_roles).unwrap_or_default()
    }

    /// Whether a changed input can be checked, by the puzzle's parser or by a validator.
    fn can_validate(&self) -> bool {
        self.definition().is_none_or(|task| task.validator.is_some())
    }

    /// None for a built-in puzzle.
    fn definition(&self) -> Option<&Commands> {
        None
    }
}

/// What is stored with an input file.
#[derive(Default)]
pub struct StoredTest {
    pub file_name: Option<String>,
    pub answer: Option<Vec<u8>>,
}

#[derive(Debug, thiserror::Error)]
#[error("the validator refuses this input: {0}")]
pub struct Refused(String);

/// One input of a task.
pub trait Instance: Send + Sync {
    fn size(&self) -> usize;
    /// What solvers read, and what the input's hash is taken of.
    fn text(&self) -> Cow<'_, [u8]>;
    /// An error means that the checker broke, and says nothing about the answer.
    fn check(&self, answer: &[u8]) -> Result<Check>;

    /// Fails with [`Refused`] if the task's validator refuses this input.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// The name of the file that it was read from.
    fn file_name(&self) -> &str {
        UNNAMED_INPUT
    }

    /// Whether only other solvers' answers can judge an answer. `revised` is the command of a
    /// solver that is compared with its old version, and so cannot be its own reference.
    fn needs_peers(&self, _revised: Option<&CommandLine>) -> bool {
        false
    }

    /// Checks `answer`, taking `other` for the right one.
    fn compare(&self, answer: &[u8], _other: &[u8]) -> Result<Check> {
        self.check(answer)
    }

    /// The right answer that `check` compares with, if it uses one: the stored answer, or else the
    /// reference's. The reference runs on first use, and for at most `time_limit`.
    fn right_answer(&self, _time_limit: Option<Duration>) -> Result<Option<&[u8]>> {
        Ok(None)
    }

    /// A lower bound simple enough to trust without a second opinion.
    fn simple_bound(&self) -> Objective {
        Objective::Value(0)
    }

    /// The optimum, where the generator's construction proves one.
    fn planted_optimum(&self) -> Option<Objective> {
        None
    }

    /// The built-in solver of this name, ready to solve this input.
    fn solver(&self, _name: &str) -> Option<Box<dyn Solving + '_>> {
        None
    }

    /// Simpler inputs, boldest cuts first.
    fn shrink(&self) -> Box<dyn Iterator<Item = Box<dyn Instance>> + Send + '_> {
        Box::new(std::iter::empty())
    }

    /// A random neighbour of the same size.
    fn mutate(&self, _rng: &mut Rng) -> Option<Box<dyn Instance>> {
        None
    }

    fn picture(&self, _answer: &[u8]) -> Option<Picture> {
        None
    }
}

/// What checking an answer showed.
#[derive(Debug, PartialEq)]
pub enum Check {
    Invalid(String),
    /// Right, according to whoever is named.
    Accepted(&'static str),
    /// Not rejected, but for this reason not known to be right.
    Unconfirmed(String),
    /// Valid, with this objective. The judge decides whether that is optimal.
    Valid(Objective),
}

/// A solver bound to an input. Solving and writing are separate, so that only solving is timed.
pub trait Solving {
    fn solve(&mut self, control: &Control);
    /// The latest solution, as text, with its objective.
    fn take(&mut self) -> Option<(Solution<Vec<u8>>, Objective)>;
    /// See [`Puzzle::proof`].
    fn proof(&self, answer: &[u8]) -> Result<String>;
}
