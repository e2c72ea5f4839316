//! What `run.json` says of a run that is about to start.

use std::time::SystemTime;

use super::Setup;
use super::programs::{Programs, Role};
use crate::exec::{self, JobPool, cpu_name, host_name, os_name};
use crate::record::{self, Build, FORMAT, Machine, RunInfo, SolverSetup, SuiteInfo, TaskProgram};
use crate::solver::Program;
use crate::suite::{Case, Suite};

pub fn describe(suite: &Suite, setup: &Setup, pool: &JobPool, programs: &Programs) -> RunInfo {
    let executions =
        |case: &Case| case.settings.solvers.len() as u64 * u64::from(case.settings.rounds);
    let cores = pool.cores.len();
    RunInfo {
        format: FORMAT,
        build: setup.build.clone(),
        baseline: setup.baseline.clone(),
        machine: Machine { host: host_name(), cpu: cpu_name(), cores, os: os_name() },
        resumed_on: Vec::new(),
        jobs: pool.jobs,
        pinned: pool.is_pinned(),
        limits: recorded(suite.limits),
        suite: SuiteInfo {
            name: suite.name.clone(),
            sha256: suite.sha256.clone(),
            seed: suite.seed,
            rounds: suite.rounds,
            cases: suite.cases.len(),
            executions: suite.cases.iter().map(executions).sum(),
        },
        solvers: solver_setups(suite, programs),
        programs: task_programs(programs),
        gate: setup.gate.clone(),
        started: now(),
        finished: None,
        complete: false,
        shard: suite.shard,
        shards: Vec::new(),
        reference_faults: Vec::new(),
        awaited_failures: Vec::new(),
    }
}

fn task_programs(programs: &Programs) -> Vec<TaskProgram> {
    let of_tasks = programs.0.iter().filter_map(|program| {
        let Role::Task(role) = program.role else { return None };
        Some(TaskProgram {
            puzzle: program.puzzle.clone(),
            role: role.into(),
            command: program.command.clone(),
            sha256: program.sha256.clone(),
        })
    });
    of_tasks.collect()
}

/// Each solver once for each set of limits that it runs under.
fn solver_setups(suite: &Suite, programs: &Programs) -> Vec<SolverSetup> {
    let mut setups: Vec<SolverSetup> = Vec::new();
    for settings in &suite.settings {
        for solver in settings.solvers.iter().filter(|solver| solver.build == Build::Current) {
            let (puzzle, limits) = (settings.task.name(), recorded(solver.limits));
            let key = (puzzle, &*solver.name, limits);
            if setups.iter().any(|known| (&*known.puzzle, &*known.name, known.limits) == key) {
                continue;
            }
            let command = solver.command();
            let sides = settings.solvers.iter().filter(|side| side.name == solver.name);
            let layouts = sides.map(|side| side.layouts.len()).min().unwrap_or(0);
            setups.push(SolverSetup {
                layouts,
                interpreted: !solver.compiled,
                puzzle: puzzle.into(),
                name: solver.name.to_string(),
                about: match &solver.program {
                    Program::Builtin { info, .. } => Some(info.about.into()),
                    Program::External { .. } if settings.choice.is_empty() => None,
                    Program::External { command, .. } => {
                        Some(format!("such as {}", command.text()))
                    }
                },
                command: command.map(|command| command.text().into()),
                program_sha256: programs.hash_of(puzzle, &solver.name, Build::Current),
                baseline_sha256: programs.hash_of(puzzle, &solver.name, Build::Baseline),
                program_bytes: command.map_or(0, program_bytes),
                scope: solver.scope,
                threads: solver.threads,
                limits,
            });
        }
    }
    setups
}

/// The size of the largest file of a command. If it has several, the first is only the interpreter.
fn program_bytes(command: &exec::CommandLine) -> u64 {
    let files = command.files().unwrap_or_default();
    let own = files.iter().skip(usize::from(files.len() > 1));
    own.filter_map(|file| Some(file.metadata().ok()?.len())).max().unwrap_or(0)
}

fn recorded(limits: exec::Limits) -> record::Limits {
    record::Limits { time_ns: limits.time.as_nanos() as u64, memory_bytes: limits.memory }
}

/// In RFC 3339, to the millisecond, so that runs sort in the order in which they were made.
pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
