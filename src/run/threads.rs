//! Finding out which of the user's programs run on several cores at once.
//!
//! Such a program gets a true time only with all CPUs and no other job beside it. Many size their
//! thread pool by the CPUs that they may use, so a pinned one looks single-threaded. A program
//! therefore gets the whole machine on its first input, and on any that is over twice as large as
//! those before. If it uses one core there, it is pinned from then on.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::exec::lock;
use crate::record::Build;
use crate::solver::{Cores, Solver};

/// For each command, the largest size at which it used one core. None once it has used more.
#[derive(Default)]
pub struct ThreadWatch(Mutex<HashMap<(String, Build), Option<usize>>>);

/// A case's `matrix` may give one solver several commands, of which only some use threads.
fn key(solver: &Solver) -> (String, Build) {
    (format!("{:?}", solver.command()), solver.build)
}

impl ThreadWatch {
    /// Whether the next execution of `solver`, on an input of this size, gets the whole machine.
    pub fn needs_all_cpus(&self, solver: &Solver, size: usize) -> bool {
        let on_one_core = lock(&self.0).get(&key(solver)).copied().flatten();
        solver.cores == Cores::AsNeeded
            && on_one_core.is_none_or(|known| size > known.saturating_mul(2))
    }

    pub fn record(&self, solver: &Solver, size: usize, used_threads: bool) {
        let mut known = lock(&self.0);
        let largest = known.entry(key(solver)).or_insert(Some(size));
        *largest = largest.filter(|_| !used_threads).map(|known| known.max(size));
    }
}
