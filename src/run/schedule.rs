//! Which case a free job takes next, and which executions a timeout has made pointless.
//!
//! Cases start in the order of their sizes. Each waits until the smaller ones of its family have had
//! their first round, so that what is skipped does not depend on the number of jobs.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::exec::lock;
use crate::record::Name;
use crate::solver::{Solver, SolverId};
use crate::suite::Case;

/// The generated cases that have started, but have not had their first round.
#[derive(Default)]
pub struct FirstRounds<'a> {
    running: Mutex<Vec<&'a Case>>,
    ended: Condvar,
}

/// A case in its first round. Dropping this lets the larger cases of its family start.
pub struct Ticket<'r, 'a>(&'r FirstRounds<'a>, &'a Case);

impl<'a> FirstRounds<'a> {
    /// Cases must enter in the order of their sizes.
    pub fn enter(&self, case: &'a Case) -> Ticket<'_, 'a> {
        lock(&self.running).extend(case.seed().and(Some(case)));
        Ticket(self, case)
    }
}

impl Ticket<'_, '_> {
    pub fn wait_for_smaller_cases(&self) {
        let Self(rounds, case) = self;
        let is_smaller = |other: &&Case| {
            (other.puzzle(), &other.family) == (case.puzzle(), &case.family)
                && other.size < case.size
        };
        drop(rounds.ended.wait_while(lock(&rounds.running), |all| all.iter().any(is_smaller)));
    }
}

impl Drop for Ticket<'_, '_> {
    fn drop(&mut self) {
        lock(&self.0.running).retain(|other| !std::ptr::eq(*other, self.1));
        self.0.ended.notify_all();
    }
}

/// A curve of time against size: puzzle, family, solver and time limit.
type Curve = (String, Name, SolverId, Duration);

/// None for the user's files, among which a larger one need not be harder.
fn curve(case: &Case, solver: &Solver) -> Option<Curve> {
    case.seed()
        .map(|_| (case.puzzle().into(), case.family.clone(), solver.id(), solver.limits.time))
}

/// For each curve, the smallest size at which it has timed out.
#[derive(Default)]
pub struct Timeouts(Mutex<HashMap<Curve, usize>>);

impl Timeouts {
    pub fn record(&self, case: &Case, solver: &Solver) {
        if let Some(curve) = curve(case, solver) {
            let mut sizes = lock(&self.0);
            let least = sizes.entry(curve).or_insert(case.size);
            *least = case.size.min(*least);
        }
    }

    pub fn on_smaller_size(&self, case: &Case, solver: &Solver) -> Option<usize> {
        lock(&self.0).get(&curve(case, solver)?).copied().filter(|&least| least < case.size)
    }
}
