//! What the command line says about a suite.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::plan::Plan;
use super::{inputs, package};
use crate::exec::CommandLine;
use crate::progress::Progress;
use crate::record::{Scope, Shard};
use crate::task::{Checker, Commands, Generator, Judging, Registry, parse_ignore};
use crate::text::printable;

#[derive(Default, Clone)]
pub struct Options {
    pub seed: Option<u64>,
    pub rounds: Option<u32>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// For the solvers that can time their own solve.
    pub scope: Option<Scope>,
    pub puzzle: Option<String>,
    /// A case is kept if its name holds any of these.
    pub filters: Vec<String>,
    pub families: Vec<String>,
    /// How many seeds each generated case is tried with.
    pub seeds: Option<u32>,
    pub solvers: Vec<String>,
    pub externals: Vec<(String, CommandLine)>,
    /// For every external solver, in place of its own.
    pub prepare: Option<CommandLine>,
    /// Whether each solver is to agree with its own old self, and not with the other solvers.
    pub between_revisions: bool,
    /// A search tries many inputs, and so has shorter default limits.
    pub is_search: bool,
    /// In place of the plan's cases.
    pub inputs: Vec<PathBuf>,
    /// Generated cases of these sizes, in place of the plan's cases.
    pub sizes: Vec<usize>,
    /// The folder of the inputs that `stress` and `worst` have kept.
    pub kept: Option<PathBuf>,
    pub shard: Option<Shard>,
    pub task: TaskOptions,
}

impl Options {
    /// Whether the options name solvers, which then replace the plan's choice.
    pub(super) fn names_solvers(&self) -> bool {
        !self.solvers.is_empty() || !self.externals.is_empty()
    }

    /// The plan that `suite` names: an embedded suite, a recipe or a package. Without a name it is
    /// the task that these options describe, or else the `quick` suite.
    pub fn find_plan(
        &self,
        registry: &Registry,
        suite: Option<&Path>,
        progress: &dyn Progress,
    ) -> Result<Plan> {
        match suite {
            Some(folder) if package::is_package(folder) => {
                package::read(folder, registry, self, progress)
            }
            Some(file) if self.looks_like_an_input(file) => Plan::find(file).with_context(|| {
                format!(
                    "{} is read as a recipe; after --input, put a glob in quotes",
                    file.display()
                )
            }),
            Some(recipe) => Plan::find(recipe),
            None if self.describes_task(registry)? => Ok(Plan::none()),
            None => Plan::find(Path::new("quick")),
        }
    }

    /// Whether `file` is probably an input, as when the shell has expanded `--input *.in`.
    fn looks_like_an_input(&self, file: &Path) -> bool {
        self.inputs.iter().any(|input| input.is_file() && input.extension() == file.extension())
    }

    fn describes_task(&self, registry: &Registry) -> Result<bool> {
        let names_builtin = self.puzzle.is_some() || !self.solvers.is_empty();
        if !self.task.is_empty() || names_builtin {
            return Ok(!self.task.is_empty());
        }
        let has_commands = !self.externals.is_empty();
        if self.inputs.is_empty() {
            let chooses_cases =
                !(self.filters.is_empty() && self.families.is_empty() && self.sizes.is_empty());
            return Ok(has_commands && !chooses_cases);
        }
        inputs::are_of_unknown_task(&self.inputs, has_commands, &registry.0)
    }
}

/// Reads `NAME=COMMAND`.
pub fn parse_external(text: &str) -> Result<(String, CommandLine), String> {
    match text.split_once('=') {
        Some((name, command)) if !name.trim().is_empty() => {
            Ok((printable(name.trim()), parse_command(command)?))
        }
        _ => Err("expected NAME=COMMAND, such as mine=./solution".into()),
    }
}

pub fn parse_command(text: &str) -> Result<CommandLine, String> {
    CommandLine::parse(text, Path::new(""))
}

const OWN_TASK: &str = "Your own task";

// They define a task that has no recipe, or replace the keys of a recipe's task.
#[derive(Default, Clone, clap::Args)]
pub struct TaskOptions {
    /// Prints an input; it gets {size} and {seed} where it names them, or else both at its end
    #[arg(long, value_name = "COMMAND", value_parser = parse_command, help_heading = OWN_TASK)]
    pub generator: Option<CommandLine>,
    /// A program that you trust: reads an input on stdin and prints the right answer
    #[arg(long, value_name = "COMMAND", value_parser = parse_command, help_heading = OWN_TASK)]
    pub reference: Option<CommandLine>,
    /// Gets the files INPUT OUTPUT ANSWER, and exits 0 if OUTPUT is right [default: compare tokens]
    #[arg(long, value_name = "COMMAND", value_parser = parse_command, help_heading = OWN_TASK)]
    pub checker: Option<CommandLine>,
    /// Reads an input on stdin, and exits 0 if it is valid
    #[arg(long, value_name = "COMMAND", value_parser = parse_command, help_heading = OWN_TASK)]
    pub validator: Option<CommandLine>,
    /// Leave out what matches, such as a date, before outputs are compared
    #[arg(long, value_name = "REGEX", value_parser = parse_ignore, allow_hyphen_values = true, help_heading = OWN_TASK)]
    pub ignore: Option<Regex>,
    /// Let outputs differ, and mark all times as unconfirmed
    #[arg(long, help_heading = OWN_TASK)]
    pub unchecked: bool,
}

impl TaskOptions {
    pub fn is_empty(&self) -> bool {
        self.flags().is_empty()
    }

    /// The arguments that give these options.
    pub fn flags(&self) -> Vec<String> {
        let values = [
            ("--generator", self.generator.as_ref().map(CommandLine::text)),
            ("--reference", self.reference.as_ref().map(CommandLine::text)),
            ("--checker", self.checker.as_ref().map(CommandLine::text)),
            ("--validator", self.validator.as_ref().map(CommandLine::text)),
            ("--ignore", self.ignore.as_ref().map(Regex::as_str)),
        ];
        let words = values.into_iter().filter_map(|(flag, value)| Some([flag, value?])).flatten();
        words.chain(self.unchecked.then_some("--unchecked")).map(Into::into).collect()
    }

    /// A checker that replaces another keeps its style.
    pub(super) fn apply(&self, mut task: Commands) -> Commands {
        let Self { generator, reference, checker, validator, ignore, unchecked } = self.clone();
        if let Some(command) = generator {
            task.generators.retain(|known| known.family != Generator::DEFAULT_FAMILY);
            task.generators
                .insert(0, Generator { family: Generator::DEFAULT_FAMILY.into(), command });
        }
        if let Some(command) = checker {
            task.judging = Judging::Checker(match task.judging {
                Judging::Checker(known) => Checker { command, ..known },
                Judging::Compare(_) => {
                    Checker { command, style: Default::default(), flags: Vec::new() }
                }
            });
        }
        Commands {
            reference: reference.or(task.reference),
            validator: validator.or(task.validator),
            ignore: ignore.or(task.ignore),
            unchecked,
            ..task
        }
    }
}
