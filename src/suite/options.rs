//! What the command line says about a suite.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use clap::value_parser;
use regex_lite::Regex;

use super::plan::Plan;
use super::{inputs, package};
use crate::exec::CommandLine;
use crate::record::{Scope, Shard};
use crate::task::{Checker, Commands, Generator, Judging, Registry, parse_ignore};
use crate::text::printable;
use crate::units;

pub const KEPT: &str = "datasets/kept";
pub const SUITE: &str =
    "An embedded suite (see `list`), a recipe, or the folder of a contest's package";

// These structs have no doc comments, since clap would show them in place of a verb's own help.
#[derive(Default, Clone, clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub cases: CaseOptions,
    /// Your own input, or a folder or glob of them, in place of the suite's cases; may be repeated
    #[arg(long = "input", value_name = "FILE_OR_DIR")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub task: TaskOptions,
    #[command(flatten)]
    pub solvers: SolverOptions,
    /// Runs before each execution of a command, off the clock
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse)]
    pub prepare: Option<CommandLine>,
    /// Executions of each solver on each case [default: the recipe's, or 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub rounds: Option<u32>,
    /// Time built-in solvers around the `solve` alone, or as a whole `process` like external ones
    #[arg(long, value_name = "solve|process")]
    pub scope: Option<Scope>,
    /// Whether each solver is to agree with its own old self, and not with the other solvers.
    #[arg(skip)]
    pub between_revisions: bool,
    /// A search tries many inputs, and so has shorter default limits.
    #[arg(skip)]
    pub is_search: bool,
}

#[derive(Default, Clone, clap::Args)]
pub struct CaseOptions {
    #[arg(help = format!("{SUITE} [default: quick, unless you give only --external]"))]
    pub suite: Option<PathBuf>,
    /// The first seed of every family [default: the recipe's, or 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Only this puzzle
    #[arg(long, value_name = "NAME")]
    pub puzzle: Option<String>,
    /// Only this family of inputs (see `list`); may be repeated
    #[arg(long = "family", value_name = "NAME")]
    pub families: Vec<String>,
    /// Generate inputs of this size, in place of the suite's cases; may be repeated
    #[arg(long = "size", value_name = "N")]
    pub sizes: Vec<usize>,
    /// How many seeds each generated input is tried with [default: the recipe's, or 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub seeds: Option<u32>,
    /// Only the cases whose PUZZLE/CASE name holds this text; may be repeated
    #[arg(long = "filter", value_name = "TEXT", allow_hyphen_values = true)]
    pub filters: Vec<String>,
    /// Only part I of N, counted from 0
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    pub shard: Option<Shard>,
    /// Where `stress --keep` has put inputs; they join the suite
    #[arg(long, value_name = "DIR", default_value = KEPT)]
    pub kept: Option<PathBuf>,
}

#[derive(Default, Clone, clap::Args)]
pub struct SolverOptions {
    /// A built-in solver or one of the recipe's; may be repeated
    #[arg(long = "solver", value_name = "NAME")]
    pub names: Vec<String>,
    /// A command to time; it gets the input, if there is one, on stdin; may be repeated
    #[arg(long = "external", value_name = "NAME=COMMAND", value_parser = parse_external)]
    pub externals: Vec<(String, CommandLine)>,
    /// Wall time for one execution, such as 2s
    #[arg(long, value_name = "TIME", value_parser = units::parse_time)]
    pub time_limit: Option<Duration>,
    /// Resident memory for one execution, such as 512MiB
    #[arg(long, value_name = "SIZE", value_parser = units::parse_bytes)]
    pub memory_limit: Option<u64>,
}

#[derive(clap::Args, Default)]
pub struct Jobs {
    /// How many cores work at once [default: all that are usable]
    #[arg(short, long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=1024))]
    pub jobs: Option<usize>,
}

impl SolverOptions {
    /// Whether they name solvers, which then replace the plan's choice.
    pub fn name_any(&self) -> bool {
        !self.names.is_empty() || !self.externals.is_empty()
    }
}

impl Options {
    /// The plan that these options name: an embedded suite, a recipe or a package. Without a name
    /// it is the task that they describe, or else the `quick` suite.
    pub fn find_plan(&self, registry: &Registry) -> Result<Plan> {
        // The shell may have expanded `--input *.in`, whose second file is then taken for the suite.
        let is_like_the_inputs = |file: &Path| {
            self.inputs.iter().any(|input| input.is_file() && input.extension() == file.extension())
        };
        match self.cases.suite.as_deref() {
            Some(folder) if package::is_package(folder) => {
                package::read(folder, registry, &self.solvers)
            }
            Some(file) if is_like_the_inputs(file) => Plan::find(file).with_context(|| {
                format!(
                    "{} is read as a recipe; after --input, put a glob in quotes",
                    file.display()
                )
            }),
            Some(recipe) => Plan::find(recipe),
            None if !self.task.is_empty() || self.implies_own_task(registry)? => Ok(Plan::empty()),
            None => Plan::find(Path::new("quick")),
        }
    }

    fn implies_own_task(&self, registry: &Registry) -> Result<bool> {
        let CaseOptions { puzzle, filters, families, sizes, .. } = &self.cases;
        let has_commands = !self.solvers.externals.is_empty();
        if puzzle.is_some() || !self.solvers.names.is_empty() {
            Ok(false)
        } else if self.inputs.is_empty() {
            Ok(has_commands && filters.is_empty() && families.is_empty() && sizes.is_empty())
        } else {
            inputs::are_of_unknown_task(&self.inputs, has_commands, &registry.0)
        }
    }
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(index), Ok(count))) if index < count => Ok(Shard { index, count }),
        _ => Err("expected I/N with I from 0 to N - 1, such as 0/4"),
    }
}

/// Reads `NAME=COMMAND`.
pub(super) fn parse_external(text: &str) -> Result<(String, CommandLine), String> {
    match text.split_once('=') {
        Some((name, command)) if !name.trim().is_empty() => {
            Ok((printable(name.trim()), CommandLine::parse(command)?))
        }
        _ => Err("expected NAME=COMMAND, such as mine=./solution".into()),
    }
}

const OWN_TASK: &str = "Your own task";

// These define a task that has no recipe, or replace the keys of a recipe's task.
#[derive(Default, Clone, clap::Args)]
pub struct TaskOptions {
    /// Prints an input; it gets {size} and {seed} where it names them, or else both at its end
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse, help_heading = OWN_TASK)]
    pub generator: Option<CommandLine>,
    /// A program that you trust: reads an input on stdin and prints the right answer
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse, help_heading = OWN_TASK)]
    pub reference: Option<CommandLine>,
    /// Gets the files INPUT OUTPUT ANSWER, and exits 0 if OUTPUT is right [default: compare tokens]
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse, help_heading = OWN_TASK)]
    pub checker: Option<CommandLine>,
    /// Reads an input on stdin, and exits 0 if it is valid
    #[arg(long, value_name = "COMMAND", value_parser = CommandLine::parse, help_heading = OWN_TASK)]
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
