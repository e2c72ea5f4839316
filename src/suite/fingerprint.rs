//! The hash of a suite. Stored runs hold it, so the text that is hashed is a format: it names no
//! type of ours, and a setting that is added must add nothing to it while it has its default.

use sha2::{Digest, Sha256};

use super::{Case, CaseSettings, Source};
use crate::exec::CommandLine;
use crate::files::{hex, sha256};
use crate::solver::{Handling, Program, Solver};
use crate::task::{
    Checker, CheckerStyle, CompareBy, Comparison, Generator, Judging, ParamValue, Variant,
};

/// Leaves out paths, which differ between the machines of a sharded run.
pub fn fingerprint(cases: &[Case], seed: u64) -> String {
    let mut hash = Sha256::new_with_prefix(seed.to_le_bytes());
    for Case { settings, family, name, size, source } in cases {
        let source = match source {
            Source::File { input, answer: None } => input.sha256.clone(),
            Source::File { input, answer: Some(answer) } => {
                format!("{} answer {}", input.sha256, answer.sha256)
            }
            Source::Text(text) => sha256(text),
            Source::Generated { variant, seed } if settings.task.commands().is_empty() => {
                format!("Family {{ design: {}, seed: {seed} }}", variant_text(variant))
            }
            Source::Generated { variant, seed } if variant.family == Generator::DEFAULT_FAMILY => {
                format!("Generator {{ seed: {seed} }}")
            }
            Source::Generated { variant, seed } => format!("Generator {:?} {seed}", variant.family),
        };
        hash.update(format!("{family:?} {name:?} {size} {source} {}\n", settings_text(settings)));
    }
    hex(&hash.finalize())
}

fn variant_text(Variant { family, params, symmetry }: &Variant) -> String {
    let params = params.0.iter().map(|(name, value)| match value {
        ParamValue::Number(number) => format!("{name:?}: Number({number:?})"),
        ParamValue::Text(text) => format!("{name:?}: Text({text:?})"),
    });
    let params = Vec::from_iter(params).join(", ");
    format!("Design {{ family: {family:?}, params: Params({{{params}}}), symmetry: {symmetry:?} }}")
}

fn settings_text(CaseSettings { task, rounds, solvers, .. }: &CaseSettings) -> String {
    let mut text = format!("{:?} {rounds}", task.name());
    text.extend(
        task.commands().iter().map(|(role, command)| format!(" {role} {:?}", command.text())),
    );
    text.extend(task.definition().map(|task| judging_text(&task.judging)));
    if let Some(task) = task.definition() {
        text.extend(task.ignore.iter().map(|regex| format!(" ignore {:?}", regex.as_str())));
        text.extend(task.unchecked.then_some(" unchecked"));
        if task.reference.is_none() && task.between_solvers.by != CompareBy::Bytes {
            text += &format!(" agree by {}", task.between_solvers.by);
        }
    }
    text + &String::from_iter(solvers.iter().map(solver_text))
}

fn judging_text(judging: &Judging) -> String {
    match judging {
        // Format 1 does not tell the testlib and sinol styles apart.
        Judging::Checker(Checker { style: CheckerStyle::Kattis, flags, .. }) => {
            format!(" kattis {flags:?}")
        }
        Judging::Checker(_) => String::new(),
        Judging::Compare(comparison) if *comparison == Comparison::default() => String::new(),
        Judging::Compare(Comparison { by, ignore_case, tolerance }) => {
            let tolerance = tolerance.map(|bounds| (bounds.absolute, bounds.relative));
            format!(" compare {by} {ignore_case} {tolerance:?}")
        }
    }
}

fn solver_text(solver: &Solver) -> String {
    let Solver { name, program, scope, limits, threads, warmup, expect, .. } = solver;
    let mut program = match program {
        Program::Builtin { budget, .. } => format!("{budget:?}"),
        Program::External { command, exact, .. } => format!("{:?} {exact}", command.text()),
    };
    if let Some(env) = solver.command().map(CommandLine::env).filter(|env| !env.is_empty()) {
        program += &format!(" env {env:?}");
    }
    let Handling { prepare, output, exit_codes } = &solver.handling;
    program.extend(prepare.iter().map(|command| format!(" prepare {:?}", command.text())));
    program.extend(output.iter().map(|path| format!(" output {path:?}")));
    program.extend(exit_codes.iter().map(|codes| format!(" exit-codes {codes:?}")));
    if *warmup > 0 {
        program += &format!(" warmup {warmup}");
    }
    let (time, memory, output) = (limits.time, limits.memory, limits.output);
    let limits = format!("Limits {{ time: {time:?}, memory: {memory}, output: {output} }}");
    let expect = expect.iter().map(|one| {
        format!(
            "Expect {{ outcome: {:?}, family: {:?}, min_size: {:?}, max_size: {:?} }}",
            one.outcome, one.family, one.min_size, one.max_size
        )
    });
    format!(
        " {name:?} {program} ({scope:?}, {limits}, {threads}, [{}])",
        Vec::from_iter(expect).join(", ")
    )
}
