//! Running both sides of a pair at once on one core.
//!
//! The kernel lets them take turns of a few milliseconds, so both meet the same changes in the
//! core's speed. The ratio of their CPU times is then several times as precise as that of two
//! executions in a row.

use std::collections::HashMap;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result};

use crate::exec::{Executor, lock};
use crate::judge::Judge;
use crate::record::{Build, Name, Outcome};
use crate::solver::{Execution, Solver};
use crate::suite::Case;

/// An execution shorter than this gets too few turns on the core to gain precision.
const SHORTEST_NS: u64 = 16_000_000;
/// CPU time cannot show a sleep, so a program may sleep for at most this part of its time.
const MOST_SLEEP: f64 = 0.02;
/// Two larger programs might not fit into memory together.
const MOST_BYTES: u64 = 1 << 30;

/// For each solver on a case, how many more of its executions only computed than did not. A busy
/// machine can hide one sleep or fake one, so a single execution must not decide.
#[derive(Default)]
pub struct CoreSharing(Mutex<HashMap<(String, Name, Build), i64>>);

fn key(case: &Case, solver: &Solver) -> (String, Name, Build) {
    (case.to_string(), solver.name.clone(), solver.build)
}

impl CoreSharing {
    pub fn record(&self, case: &Case, solver: &Solver, execution: &Execution) {
        let Execution { wall_ns, cpu_ns, wait_ns, .. } = *execution;
        let slept = wait_ns.map(|wait_ns| wall_ns.saturating_sub(cpu_ns + wait_ns));
        let only_computed = execution.outcome == Outcome::Finished
            && slept.is_some_and(|slept| slept as f64 <= MOST_SLEEP * cpu_ns as f64)
            && solver.threads == 1
            && !execution.used_threads
            && !execution.wrote_files
            && !solver.handling.uses_fixed_files();
        let fits = cpu_ns >= SHORTEST_NS && execution.peak_rss <= MOST_BYTES;
        let mut leads = lock(&self.0);
        let lead = leads.entry(key(case, solver)).or_default();
        *lead += if only_computed && fits { 1 } else { -1 };
        // These are seen for certain, so one such execution stops the sharing at once.
        if execution.used_threads || execution.wrote_files || execution.outcome != Outcome::Finished
        {
            *lead = (*lead).min(0);
        }
    }

    pub fn contains(&self, case: &Case, solver: &Solver) -> bool {
        lock(&self.0).get(&key(case, solver)).is_some_and(|&lead| lead > 1)
    }
}

/// Runs the two solvers at once on the judge's input, each by one of two executors of one core.
pub fn run_both(
    [first, second]: [&Solver; 2],
    judge: &Judge,
    own: &mut Executor,
    other: &mut Executor,
) -> Result<[Execution; 2]> {
    let (puzzle, input) = (judge.puzzle(), judge.file());
    thread::scope(|scope| {
        let beside =
            thread::Builder::new().spawn_scoped(scope, || second.run(puzzle, input, other));
        let beside = beside.context("cannot start a thread")?;
        let first = first.run(puzzle, input, own);
        Ok([first?, beside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?])
    })
}
