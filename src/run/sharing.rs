//! Which pairs may run at once on one core.
//!
//! The kernel lets them take turns of a few milliseconds, so both meet the same changes in the
//! core's speed. The ratio of their CPU times is then several times as precise as that of two
//! executions in a row.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::exec::lock;
use crate::solver::{Execution, Solver, SolverId};
use crate::suite::Case;

/// An execution shorter than this gets too few turns on the core to gain precision.
const SHORTEST_NS: u64 = 16_000_000;
/// CPU time cannot show a sleep, so a program may sleep for at most this part of its time.
const MOST_SLEEP: f64 = 0.02;
/// Two larger programs might not fit into memory together.
const MOST_BYTES: u64 = 1 << 30;

/// A score for each solver on a case: +1 for an execution that is fit to share a core, and −1 for any
/// other. A busy machine can hide one sleep or fake one, so a single execution must not decide.
#[derive(Default)]
pub struct CoreSharing(Mutex<HashMap<(String, SolverId), i64>>);

impl CoreSharing {
    pub fn record(&self, case: &Case, solver: &Solver, execution: &Execution) {
        let Execution { wall_ns, cpu_ns, wait_ns, ref process, .. } = *execution;
        let slept = wait_ns.map(|wait_ns| wall_ns.saturating_sub(cpu_ns + wait_ns));
        let only_computed = slept.is_some_and(|slept| slept as f64 <= MOST_SLEEP * cpu_ns as f64)
            && solver.threads == 1
            && !solver.handling.uses_fixed_files();
        let fits = cpu_ns >= SHORTEST_NS && process.usage.peak_rss <= MOST_BYTES;
        let mut scores = lock(&self.0);
        let score = scores.entry((case.to_string(), solver.id())).or_default();
        // These are seen for certain, so one such execution stops the sharing at once.
        if execution.used_threads() || process.usage.wrote_files || !execution.is_finished() {
            *score = (*score - 1).min(0);
        } else {
            *score += if only_computed && fits { 1 } else { -1 };
        }
    }

    pub fn allows(&self, case: &Case, solver: &Solver) -> bool {
        lock(&self.0).get(&(case.to_string(), solver.id())).is_some_and(|&score| score > 1)
    }
}
