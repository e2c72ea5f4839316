//! Which case a free job takes next, and which executions a timeout has made pointless.
//!
//! A case starts only when the smaller ones of its family have had their first round, so that
//! what is skipped does not depend on the number of jobs.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::exec::lock;
use crate::record::{Build, Name};
use crate::solver::Solver;
use crate::suite::Case;

/// The family and size of a case, which decide when it may start.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    /// Numbered from 0 in the order in which they should start.
    pub family: usize,
    pub size: usize,
}

#[derive(Default)]
struct Family {
    /// The indices of the cases that have not started, smallest case first.
    waiting: VecDeque<usize>,
    /// How many of each size have not finished their first round.
    unsettled: BTreeMap<usize, usize>,
}

pub struct Queue {
    places: Vec<Place>,
    families: Mutex<BTreeMap<usize, Family>>,
    changed: Condvar,
}

/// The right to do one piece of work. Dropping it lets larger sizes start.
pub struct Ticket<'a> {
    queue: &'a Queue,
    pub index: usize,
}

impl Queue {
    pub fn new(places: Vec<Place>) -> Self {
        let mut order: Vec<usize> = (0..places.len()).collect();
        order.sort_by_key(|&index| places[index].size);
        let mut families: BTreeMap<usize, Family> = BTreeMap::new();
        for index in order {
            let family = families.entry(places[index].family).or_default();
            family.waiting.push_back(index);
            *family.unsettled.entry(places[index].size).or_default() += 1;
        }
        Self { places, families: Mutex::new(families), changed: Condvar::new() }
    }

    /// Waits until a case may start. Returns None once all have started.
    pub fn next(&self) -> Option<Ticket<'_>> {
        let mut families = lock(&self.families);
        while families.values().any(|family| !family.waiting.is_empty()) {
            let is_ready = |family: &&mut Family| {
                let next_size = family.waiting.front().map(|&index| &self.places[index].size);
                next_size == family.unsettled.keys().next()
            };
            if let Some(index) =
                families.values_mut().find(is_ready).and_then(|family| family.waiting.pop_front())
            {
                return Some(Ticket { queue: self, index });
            }
            families = self.changed.wait(families).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let place = self.queue.places[self.index];
        let mut families = lock(&self.queue.families);
        let unsettled = &mut families.entry(place.family).or_default().unsettled;
        unsettled.entry(place.size).and_modify(|count| *count -= 1);
        unsettled.retain(|_, count| *count > 0);
        if unsettled.is_empty() {
            families.remove(&place.family);
        }
        self.queue.changed.notify_all();
    }
}

/// A curve of time against size: puzzle, family, solver, build and time limit.
type Series = (String, Name, Name, Build, Duration);

/// None for the user's files, among which a larger one need not be harder.
fn series(case: &Case, solver: &Solver) -> Option<Series> {
    case.seed()?;
    Some((
        case.puzzle().into(),
        case.family.clone(),
        solver.name.clone(),
        solver.build,
        solver.limits.time,
    ))
}

/// For each series, the smallest size at which it has timed out.
#[derive(Default)]
pub struct Timeouts(Mutex<HashMap<Series, usize>>);

impl Timeouts {
    pub fn record(&self, case: &Case, solver: &Solver) {
        if let Some(series) = series(case, solver) {
            let mut sizes = lock(&self.0);
            let least = sizes.entry(series).or_insert(case.size);
            *least = case.size.min(*least);
        }
    }

    pub fn on_smaller_size(&self, case: &Case, solver: &Solver) -> Option<usize> {
        lock(&self.0).get(&series(case, solver)?).copied().filter(|&least| least < case.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_size_waits_while_other_work_goes_ahead() {
        let places = [(0, 20), (0, 10), (0, 10), (1, 5), (2, 5)]
            .map(|(family, size)| Place { family, size });
        let queue = Queue::new(places.into());
        let started = [(); 3].map(|()| queue.next().unwrap());
        assert_eq!(started.each_ref().map(|ticket| ticket.index), [1, 2, 3]);
        drop(started);
        assert_eq!(
            [(); 3].map(|()| queue.next().map(|ticket| ticket.index)),
            [Some(0), Some(4), None]
        );
    }
}
