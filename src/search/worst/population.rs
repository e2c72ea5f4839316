//! The inputs that the search climbs from.
//!
//! Each climber descends from a generated input of its own and is replaced only by its own
//! children, so they stay different and one local maximum does not hold them all.

use std::cmp::Reverse;

use rand::RngExt;

use super::Costed;
use crate::task::Rng;

const CLIMBERS: usize = 8;
/// At most this many climbers come from one family.
const PER_FAMILY: usize = 3;
/// After this many children without a gain, a climber accepts one with as little as half its cost.
const STUCK: usize = 300;

struct Climber {
    id: usize,
    current: Costed,
    children_without_gain: usize,
}

/// Costliest first.
#[derive(Default)]
pub struct Population {
    climbers: Vec<Climber>,
    next_id: usize,
}

impl Population {
    /// Picks a random climber, favouring the costliest, and returns its id and its input.
    pub fn choose(&self, rng: &mut Rng) -> Option<(usize, &Costed)> {
        let climber = self.climbers.iter().find(|_| rng.random_ratio(2, 5));
        climber.or(self.climbers.first()).map(|climber| (climber.id, &climber.current))
    }

    /// Takes a generated input, if it is better than a climber that it competes with.
    pub fn add(&mut self, current: Costed) {
        if self.climbers.iter().any(|climber| climber.current.text == current.text) {
            return;
        }
        let family = current.input.family.clone();
        self.next_id += 1;
        self.climbers.push(Climber { id: self.next_id, current, children_without_gain: 0 });
        self.sort();
        let mut relatives = 0;
        self.climbers.retain(|climber| {
            let is_relative = climber.current.input.family == family;
            relatives += usize::from(is_relative);
            !is_relative || relatives <= PER_FAMILY
        });
        self.climbers.truncate(CLIMBERS);
    }

    pub fn add_child(&mut self, parent: usize, child: Costed) {
        let Some(climber) = self.climbers.iter_mut().find(|climber| climber.id == parent) else {
            return;
        };
        let (old, is_stuck) = (climber.current.cost, climber.children_without_gain >= STUCK);
        let steps_down = is_stuck && (old / 2..old).contains(&child.cost);
        climber.children_without_gain =
            if child.cost > old || steps_down { 0 } else { climber.children_without_gain + 1 };
        // An equal child is taken too, which lets a climber cross a plateau.
        if child.cost >= old || steps_down {
            climber.current = child;
            self.sort();
        }
    }

    fn sort(&mut self) {
        self.climbers.sort_by_key(|climber| Reverse(climber.current.cost));
    }
}
