//! When a case may start, and which executions a timeout has made pointless.
//!
//! Cases start in the order of their sizes. Each waits until the smaller ones of its family have had
//! their first round, so that what is skipped does not depend on the number of jobs.

use std::collections::{HashMap, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::exec::lock;
use crate::record::Name;
use crate::solver::{Solver, SolverId};
use crate::suite::Case;

/// Hands out cases by their positions in a list, in which no size is smaller than the one before.
pub struct Queue<'a> {
    /// None for a case that neither waits nor holds up others.
    cases: Vec<Option<&'a Case>>,
    positions: Mutex<Positions>,
    first_round_ended: Condvar,
}

struct Positions {
    waiting: VecDeque<usize>,
    in_first_round: Vec<usize>,
}

/// A case in its first round. Dropping this lets the larger cases of its family start.
pub struct Ticket<'q> {
    queue: &'q Queue<'q>,
    pub position: usize,
}

impl<'a> Queue<'a> {
    pub fn new(cases: Vec<Option<&'a Case>>) -> Self {
        let positions = Positions { waiting: (0..cases.len()).collect(), in_first_round: vec![] };
        Self { cases, positions: positions.into(), first_round_ended: Condvar::new() }
    }

    /// Waits until a case may start. None once all have started.
    pub fn take(&self) -> Option<Ticket<'_>> {
        let mut positions = lock(&self.positions);
        while !positions.waiting.is_empty() {
            let Positions { waiting, in_first_round } = &mut *positions;
            let is_free = |&at: &usize| !in_first_round.iter().any(|&by| self.is_held_up(at, by));
            if let Some(position) =
                waiting.iter().position(is_free).and_then(|at| waiting.remove(at))
            {
                in_first_round.push(position);
                return Some(Ticket { queue: self, position });
            }
            positions =
                self.first_round_ended.wait(positions).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn is_held_up(&self, position: usize, by: usize) -> bool {
        self.cases[position].zip(self.cases[by]).is_some_and(|(case, other)| {
            other.size < case.size && other.family == case.family && other.puzzle() == case.puzzle()
        })
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        lock(&self.queue.positions).in_first_round.retain(|&other| other != self.position);
        self.queue.first_round_ended.notify_all();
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
