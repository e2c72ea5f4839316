//! The hash of a suite, by which `--resume` and `merge` tell that nothing has changed.
//!
//! Both also demand the same gridbench binary, so the hashed text may change between releases. The
//! structs are taken apart field by field, so that a new setting cannot be forgotten here.

use sha2::{Digest, Sha256};

use super::{Case, Source};
use crate::exec::CommandLine;
use crate::files::{hex, sha256};
use crate::solver::{Handling, Program, Solver};
use crate::task::{Checker, Commands, Judging};

/// The hash leaves out paths, which differ between the machines of a sharded run.
pub fn fingerprint(cases: &[Case], seed: u64) -> String {
    let mut hash = Sha256::new_with_prefix(seed.to_le_bytes());
    for Case { settings, family, name, size, source } in cases {
        let source = match source {
            Source::File { input, answer } => {
                format!("{} {:?}", input.sha256, answer.as_ref().map(|file| &file.sha256))
            }
            Source::Text(text) => sha256(text),
            Source::Generated { variant, seed } => format!("{variant:?} {seed}"),
        };
        let task = (settings.task.name(), settings.task.definition().map(task_text));
        let solvers = Vec::from_iter(settings.solvers.iter().map(solver_text));
        let case = (family, name, size, source, settings.rounds, settings.limits);
        hash.update(format!("{case:?} {task:?} {solvers:?}\n"));
    }
    hex(&hash.finalize())
}

fn command_text<'a>(commands: impl IntoIterator<Item = &'a CommandLine>) -> String {
    format!("{:?}", Vec::from_iter(commands.into_iter().map(|line| (line.text(), line.env()))))
}

/// A command that passes its `time_limit` leaves no row, so that limit may be raised on resuming.
fn task_text(task: &Commands) -> String {
    let Commands {
        name: _,
        build,
        generators,
        min_size: _,
        max_size: _,
        validator,
        reference,
        is_contest,
        judging,
        between_solvers,
        ignore,
        unchecked,
        time_limit: _,
        _workspace,
    } = task;
    let judging = match judging {
        Judging::Compare(comparison) => format!("{comparison:?}"),
        Judging::Checker(Checker { command, style, flags }) => {
            format!("{} {style:?} {flags:?}", command_text([command]))
        }
    };
    let generators = command_text(generators.iter().map(|generator| &generator.command));
    let commands =
        [command_text(build), generators, command_text(validator), command_text(reference)];
    format!("{commands:?} {is_contest} {judging} {between_solvers:?} {ignore:?} {unchecked}")
}

fn solver_text(solver: &Solver) -> String {
    let Solver { name, program, scope, limits, threads, cores, warmup, expect, handling, .. } =
        solver;
    let program = match program {
        Program::Builtin { budget, .. } => format!("{budget:?}"),
        Program::External { command, build, exact, .. } => {
            format!("{} {exact}", command_text(build.iter().chain([command])))
        }
    };
    let Handling { prepare, output, exit_codes } = handling;
    let settings = (scope, limits, threads, cores, warmup, expect, output, exit_codes);
    format!("{name:?} {program} {} {settings:?}", command_text(prepare))
}
