//! A task that a user defines by commands.

mod checker;
mod comparison;
mod generator;
mod instance;

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
pub use checker::{Checker, CheckerStyle};
pub use comparison::{CompareBy, Comparison, Tolerance};
pub use generator::Generator;
use instance::CommandInstance;
use regex_lite::{Regex, RegexBuilder};

use super::{FamilyInfo, Instance, StoredTest, Task, TaskInfo, Variant};
use crate::exec::{CommandLine, End, Finished, Limits, TempFolder};
use crate::text::{self, ParseError};

/// The most bytes that an input or a right answer may have.
pub const LONGEST_TEXT: u64 = 256 << 20;
/// How far `stress` goes if the task names no largest size.
const STATED_SIZE: usize = 1000;

#[derive(Debug, Clone)]
pub enum Judging {
    Compare(Comparison),
    Checker(Checker),
}

impl Default for Judging {
    fn default() -> Self {
        Self::Compare(Comparison::default())
    }
}

#[derive(Debug, Clone, Default)]
pub struct Commands {
    pub name: String,
    pub build: Vec<CommandLine>,
    pub generators: Vec<Generator>,
    pub min_size: usize,
    pub max_size: Option<usize>,
    /// Reads an input on stdin, and exits 0 if it is valid.
    pub validator: Option<CommandLine>,
    pub reference: Option<CommandLine>,
    /// In a contest, stored answers override the reference, and may be only hints for the checker.
    pub is_contest: bool,
    pub judging: Judging,
    /// How the solvers' answers are compared with each other, where nothing else judges them.
    pub between_solvers: Comparison,
    /// What matches is left out of every answer.
    pub ignore: Option<Regex>,
    /// Whether no answer is judged at all.
    pub unchecked: bool,
    /// For each call of a generator, the validator, the reference and the checker.
    pub time_limit: Duration,
    /// A folder that must last as long as the task does.
    pub _workspace: Option<Arc<TempFolder>>,
}

/// `^` and `$` match at the ends of each line.
pub fn parse_ignore(pattern: &str) -> Result<Regex, String> {
    let regex = RegexBuilder::new(pattern).multi_line(true).build();
    regex.map_err(|error| format!("`{pattern}` is no regular expression: {error}"))
}

/// How one of the task's own commands failed. A timeout also names the key that sets its limit.
fn failure(finished: &Finished) -> String {
    let mut ending = finished.ending();
    if finished.usage.end == End::TimeLimit {
        ending += "; `time-limit` under [task] in a recipe raises it";
    }
    finished.with_stderr(&ending)
}

impl Commands {
    /// A task that compares tokens with stored answers.
    pub fn new(name: String) -> Self {
        let between_solvers = Comparison { by: CompareBy::Bytes, ..Comparison::default() };
        let time_limit = Duration::from_secs(10);
        Self { name, min_size: 1, between_solvers, time_limit, ..Self::default() }
    }

    /// With each `{key}` in the reference and the checker replaced by its value.
    pub fn filled(mut self, values: &[(&str, &str)]) -> Self {
        self.reference = self.reference.map(|command| command.filled(values));
        if let Judging::Checker(checker) = &mut self.judging {
            checker.command = checker.command.filled(values);
        }
        self
    }

    fn without_ignored<'a>(&self, answer: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(regex) = &self.ignore else { return answer.into() };
        let mut rest = Vec::new();
        for chunk in answer.utf8_chunks() {
            rest.extend_from_slice(regex.replace_all(chunk.valid(), "").as_bytes());
            rest.extend_from_slice(chunk.invalid());
        }
        rest.into()
    }

    fn generator(&self, family: &str) -> Option<&Generator> {
        self.generators.iter().find(|generator| generator.family == family)
    }

    /// Tries a family's generator on a few seeds, and warns of the common mistakes.
    pub fn test_generator(&self, family: &str, size: usize) {
        self.generator(family).inspect(|generator| generator.test(size, self.limits()));
    }

    pub fn with_roles(&self) -> Vec<(&'static str, &CommandLine)> {
        let Self { generators, validator, reference, judging, .. } = self;
        let mut commands = Vec::from_iter(generators.iter().map(|one| ("generator", &one.command)));
        commands.extend(reference.iter().map(|command| ("reference", command)));
        if let Judging::Checker(checker) = judging {
            commands.push(("checker", &checker.command));
        }
        commands.extend(validator.iter().map(|command| ("validator", command)));
        commands
    }

    pub fn commands_mut(&mut self) -> impl Iterator<Item = &mut CommandLine> {
        let checker = match &mut self.judging {
            Judging::Checker(checker) => Some(&mut checker.command),
            Judging::Compare(_) => None,
        };
        let generators = self.generators.iter_mut().map(|generator| &mut generator.command);
        generators
            .chain(&mut self.build)
            .chain(&mut self.reference)
            .chain(&mut self.validator)
            .chain(checker)
    }

    fn limits(&self) -> Limits {
        Limits { time: self.time_limit, memory: 8 << 30, output: LONGEST_TEXT }
    }

    pub fn into_task(self) -> Arc<dyn Task> {
        let family = |generator: &Generator| FamilyInfo {
            name: generator.family.clone(),
            breaks: "",
            min_size: self.min_size,
            takes_size: generator.takes_size(),
            params: &[],
        };
        let info = TaskInfo {
            name: self.name.clone(),
            stated_size: self.max_size.unwrap_or(STATED_SIZE.max(self.min_size)),
            max_size: self.max_size.unwrap_or(usize::MAX),
            symmetries: 1,
            families: self.generators.iter().map(family).collect(),
            reads_stored_answers: self.reference.is_none() || self.is_contest,
            ..TaskInfo::default()
        };
        let shared = Shared { commands: self, checker_is_sound: AtomicBool::new(false) };
        Arc::new(CommandTask { info, shared: shared.into() })
    }
}

/// What a task shares with its instances.
struct Shared {
    commands: Commands,
    /// Whether the checker has, on some input, accepted the right answer and refused junk.
    checker_is_sound: AtomicBool,
}

struct CommandTask {
    info: TaskInfo,
    shared: Arc<Shared>,
}

impl Task for CommandTask {
    fn info(&self) -> &TaskInfo {
        &self.info
    }

    fn read(&self, source: &mut dyn Read) -> Result<Box<dyn Instance>, ParseError> {
        self.read_stored(source, StoredTest::default())
    }

    /// The format is unknown, so the bytes stay as they are and the size is their number.
    fn read_stored(
        &self,
        source: &mut dyn Read,
        mut stored: StoredTest,
    ) -> Result<Box<dyn Instance>, ParseError> {
        let mut text = Vec::new();
        if source.take(LONGEST_TEXT + 1).read_to_end(&mut text)? as u64 > LONGEST_TEXT {
            return Err(ParseError::whole("the input is over 256 MiB"));
        }
        let judging = &self.shared.commands.judging;
        let is_text = !matches!(judging, Judging::Compare(Comparison { by: CompareBy::Bytes, .. }));
        if let Some(answer) = stored.answer.as_mut().filter(|_| is_text) {
            // An editor's byte-order mark is no part of the answer.
            let saved = std::mem::take(answer);
            text::decode(&saved[..]).read_to_end(answer)?;
        }
        Ok(Box::new(CommandInstance::new(self.shared.clone(), text.len(), text, stored)))
    }

    fn generate(&self, variant: &Variant, size: usize, seed: u64) -> Result<Box<dyn Instance>> {
        let commands = &self.shared.commands;
        let generator = commands.generator(&variant.family).context("the task has no generator")?;
        let text = generator.run(size, seed, commands.limits())?;
        Ok(Box::new(CommandInstance::new(self.shared.clone(), size, text, StoredTest::default())))
    }

    fn definition(&self) -> Option<&Commands> {
        Some(&self.shared.commands)
    }
}
