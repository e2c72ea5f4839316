//! Depth-first search for a layout that keeps to a quota. It can be paused and resumed.

use std::sync::Arc;

use super::rules::{Conflict, Rules, State};
use crate::puzzles::boggle::solvers::spelling::{Cubes, Spelling, each};
use crate::puzzles::boggle::solvers::window::{Cells, Spot};

/// How many equally large partial layouts are saved.
const TIES: usize = 4;
/// None are saved until a tree has done this much work, since easy words are proved without them.
const WORK_BEFORE_SAVING: u64 = 1 << 15;

/// Cubes in a window.
pub(super) type Placed = Vec<(Spot, u8)>;

#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    Found(Cubes),
    /// No layout on the unbounded grid keeps to the quota.
    Refuted,
    /// A cube may have to go on or beyond the rim, so only a wider window can decide.
    Cramped,
    Paused,
}

/// A [`Tree`] of any window.
pub(super) trait Search: Send {
    /// Begins to look for a layout with at most `quota[letter]` cubes of each letter.
    fn start(&mut self, quota: &[u16]);
    /// Likewise, but only for one that has the cubes `kept`, which lie inside the rim and within
    /// the quota. `Refuted` then says nothing of other layouts.
    fn start_around(&mut self, quota: &[u16], kept: &[(Spot, u8)]);
    /// Goes on for about `budget` work, and returns the work done too.
    fn run(&mut self, budget: u64) -> (Outcome, u64);
    /// How much each letter has had to do with conflicts since the start.
    fn blame(&self) -> &[f32];
    /// The largest partial layouts that have passed the rules since the start, or the last call.
    fn take_near_misses(&mut self) -> Vec<Placed>;
}

/// Some cell of `cells` gets a cube of `letter`; or else, unless that is `required`, none does.
#[derive(Clone, Copy)]
struct Choice<C> {
    letter: usize,
    cells: C,
    required: bool,
}

struct Node<C> {
    state: State<C>,
    /// The letter whose cube made this node.
    laid: usize,
    /// The branches still to be tried; none while the rules are at work.
    choice: Option<Choice<C>>,
    /// The reflections and turns about the centre that keep all decisions so far, a bit each.
    symmetries: u8,
}

pub(super) struct Tree<C> {
    spelling: Arc<Spelling>,
    rules: Rules<C>,
    /// Squares of growing size around the centre, up to the rim.
    squares: Vec<C>,
    /// The path to the current node, and beyond `depth` some buffers for reuse.
    path: Vec<Node<C>>,
    depth: usize,
    /// For each letter, a guess at how much placing one of its cubes narrows the rest.
    leverage: Vec<f32>,
    /// Like `blame`, but recent conflicts count for more.
    urgency: Vec<f32>,
    increment: f32,
    blame: Vec<f32>,
    /// All of one size, and at most `TIES`.
    near_misses: Vec<Placed>,
    /// The work of all earlier calls of `run`.
    earlier_work: u64,
}

impl<C: Cells> Tree<C> {
    const CENTRE: usize = C::SIDE / 2;

    pub fn new(spelling: Arc<Spelling>, any: C) -> Self {
        let rules = Rules::new(&spelling, any);
        let mut squares = vec![any.only((Self::CENTRE, Self::CENTRE))];
        for inner in 0..Self::CENTRE - 1 {
            squares.push(squares[inner].or(squares[inner].around()).without(rules.rim));
        }
        let (path, depth, leverage, urgency, increment, blame, near_misses) = Default::default();
        Self {
            spelling,
            rules,
            squares,
            path,
            depth,
            leverage,
            urgency,
            increment,
            blame,
            near_misses,
            earlier_work: 0,
        }
    }

    #[inline(always)]
    fn explore(&mut self, until: u64) -> Outcome {
        while self.depth > 0 {
            if self.rules.work >= until {
                return Outcome::Paused;
            }
            let node = &mut self.path[self.depth - 1];
            let end = match node.choice {
                Some(choice) => self.branch(choice),
                None => match self.rules.narrow(&self.spelling, &mut node.state) {
                    Ok(true) => None,
                    Ok(false) => {
                        if self.earlier_work + self.rules.work >= WORK_BEFORE_SAVING {
                            self.save_if_largest();
                        }
                        self.choose()
                    }
                    Err(conflict) => {
                        self.back_out(conflict);
                        None
                    }
                },
            };
            if let Some(outcome) = end {
                return outcome;
            }
        }
        Outcome::Refuted
    }

    #[inline(always)]
    fn save_if_largest(&mut self) {
        let state = &self.path[self.depth - 1].state;
        let placed = state.occupied.count() as usize;
        self.near_misses.retain(|other| other.len() >= placed);
        if self.near_misses.len() < TIES
            && self.near_misses.iter().all(|other| other.len() == placed)
        {
            self.near_misses.push(Self::cubes(state));
        }
    }

    #[inline(always)]
    fn back_out(&mut self, Conflict(letter): Conflict) {
        self.depth -= 1;
        for culprit in [letter, self.path[self.depth].laid] {
            self.blame[culprit] += 1.0;
            self.urgency[culprit] += self.increment;
        }
        self.increment *= 1.01;
        if self.increment > 1e6 {
            self.urgency.iter_mut().for_each(|urgency| *urgency = *urgency / self.increment + 1e-3);
            self.increment = 1.0;
        }
    }

    /// Takes the current node's next branch. Cells near the centre come first, which keeps
    /// layouts compact and away from the rim.
    #[inline(always)]
    fn branch(&mut self, choice: Choice<C>) -> Option<Outcome> {
        let Choice { letter, cells, required } = choice;
        if cells.is_empty() {
            self.path[self.depth - 1].choice = None;
            self.depth -= usize::from(required);
            return None;
        }
        let Some(spot) = self.most_central(cells) else { return Some(Outcome::Cramped) };
        self.make_room();
        let (above, below) = self.path.split_at_mut(self.depth);
        let (parent, child) = (&mut above[self.depth - 1], &mut below[0]);
        let mut tried = cells.only(spot);
        child.state.copy_from(&parent.state);
        child.state.place(letter, tried);
        (child.laid, child.choice, child.symmetries) = (letter, None, parent.symmetries);
        if parent.symmetries > 1 {
            (tried, child.symmetries) = Self::images(spot, parent.symmetries, tried);
            tried = tried.without(self.rules.rim).without(parent.state.occupied);
        }
        // The child covers every layout with the letter on this cell, and by symmetry those with
        // it on an image of the cell. Later branches need not.
        parent.state.allowed[letter] = parent.state.allowed[letter].without(tried);
        parent.choice = Some(Choice { cells: cells.without(tried), ..choice });
        self.depth += 1;
        None
    }

    #[inline(always)]
    fn most_central(&self, cells: C) -> Option<Spot> {
        for &square in &self.squares {
            if square.meets(cells) {
                return square.and(cells).first();
            }
        }
        None
    }

    /// Makes sure that `path` has a node at `depth`.
    #[inline(always)]
    fn make_room(&mut self) {
        if self.path.len() == self.depth {
            let state = State { allowed: Vec::new(), left: Vec::new(), occupied: self.rules.rim };
            self.path.push(Node { state, laid: 0, choice: None, symmetries: 0 });
        }
    }

    /// Where `symmetries` take `spot`, and those of them that leave it in place.
    fn images(spot: Spot, symmetries: u8, mut images: C) -> (C, u8) {
        let mut fixing = 0;
        for which in each(symmetries.into()) {
            let flip = |at, bit| if which & bit == 0 { at } else { 2 * Self::CENTRE - at };
            let (row, column) = if which & 4 == 0 { spot } else { (spot.1, spot.0) };
            let image = (flip(row, 1), flip(column, 2));
            images = images.or(images.only(image));
            fixing |= u8::from(image == spot) << which;
        }
        (images, fixing)
    }

    /// Picks the current node's branches: few cells, for a letter that has few cubes left and
    /// has caused conflicts. If no position can be on a free cell, the word is spelled.
    #[inline(always)]
    fn choose(&mut self) -> Option<Outcome> {
        const ON_THE_RIM: f32 = 1e12;
        let node = &mut self.path[self.depth - 1];
        let State { allowed, left, occupied } = &node.state;
        let (beside, placed) = (occupied.around(), occupied.count());
        let cost = |letter: usize, breadth: f32, on_rim: bool| {
            let later = f32::from(left[letter].min(4) - 1);
            let cost =
                breadth * (1.0 + 0.85 * later) / (self.urgency[letter] * self.leverage[letter]);
            if on_rim { cost * ON_THE_RIM } else { cost }
        };
        let (mut least, mut inside) = (f32::INFINITY, false);
        for demand in &self.rules.demands {
            let (letter, cells) = (demand.letter, demand.cells.and(allowed[demand.letter]));
            let on_rim = cells.meets(self.rules.rim);
            let cost =
                cost(letter, breadth(demand.size, cells.and(beside).count(), placed), on_rim);
            if cost < least {
                (least, inside) = (cost, !on_rim);
                node.choice = Some(Choice { letter, cells, required: true });
            }
        }
        if inside {
            return None;
        }
        for (position, &letter) in self.spelling.text.iter().enumerate() {
            let (letter, cells) =
                (usize::from(letter), self.rules.domain(position).without(*occupied));
            if !cells.is_empty() {
                let size = cells.count() + 1;
                let cost = cost(letter, breadth(size, size, placed), cells.meets(self.rules.rim));
                if cost < least {
                    least = cost;
                    node.choice = Some(Choice { letter, cells, required: false });
                }
            }
        }
        node.choice.is_none().then(|| {
            let cube = |((row, column), letter): (Spot, u8)| ((row as i32, column as i32), letter);
            Outcome::Found(Self::cubes(&node.state).into_iter().map(cube).collect())
        })
    }

    #[inline(always)]
    fn cubes(state: &State<C>) -> Placed {
        let mut cubes = Vec::with_capacity(state.occupied.count() as usize);
        for letter in 0..state.left.len() {
            let mut cells = state.allowed[letter].and(state.occupied);
            while let Some(spot) = cells.first() {
                cubes.push((spot, letter as u8));
                cells = cells.without(cells.only(spot));
            }
        }
        cubes
    }

    /// Makes an empty board the root. Letters start as urgent as their cubes are loaded.
    fn reset(&mut self, quota: &[u16]) {
        let Spelling { load, doubles, .. } = &*self.spelling;
        let strain = |letter: usize| {
            // Two cubes of a doubled letter lie side by side, so they reach less than two apart.
            let overlap = if doubles[letter].is_empty() { 0.0 } else { 0.5 };
            load[letter] / (f32::from(quota[letter]) - overlap).powi(2)
        };
        let strains = (0..quota.len()).map(strain);
        self.leverage = strains.clone().map(f32::sqrt).collect();
        self.urgency = strains.clone().map(|strain| 3.0 * strain).collect();
        self.blame = strains.map(|strain| strain / 100.0).collect();
        self.near_misses.clear();
        let state = self.rules.start(&self.spelling, quota);
        self.depth = 0;
        self.make_room();
        self.path[0] = Node { state, laid: 0, choice: None, symmetries: 1 };
        (self.depth, self.increment) = (1, 1.0);
    }

    /// The position with the most urgent letters at and around it.
    fn best_anchor(&self) -> usize {
        const WEIGHTS: [f32; 5] = [0.5, 1.0, 3.0, 1.0, 0.5];
        let text = &self.spelling.text;
        let pressure = |&middle: &usize| {
            let letters = (0..5).map(|offset| text.get((middle + offset).wrapping_sub(2)));
            let urgencies =
                letters.map(|letter| letter.map_or(0.0, |&at| self.urgency[usize::from(at)]));
            urgencies.zip(WEIGHTS).map(|(urgency, weight)| urgency * weight).sum::<f32>().to_bits()
        };
        (0..text.len()).max_by_key(pressure).unwrap_or(0)
    }
}

impl<C: Cells> Search for Tree<C> {
    fn start(&mut self, quota: &[u16]) {
        self.reset(quota);
        let anchor = self.best_anchor();
        let root = &mut self.path[0];
        self.rules.anchor(anchor, self.squares[0], &mut root.state);
        (root.laid, root.symmetries) = (self.spelling.text[anchor].into(), u8::MAX);
        self.blame[root.laid] = f32::INFINITY;
    }

    fn start_around(&mut self, quota: &[u16], kept: &[(Spot, u8)]) {
        self.reset(quota);
        for &(spot, letter) in kept {
            self.path[0].state.place(letter.into(), self.rules.rim.only(spot));
        }
    }

    fn run(&mut self, budget: u64) -> (Outcome, u64) {
        let outcome = self.rules.rim.accelerate(
            #[inline(always)]
            || self.explore(budget),
        );
        self.earlier_work += self.rules.work;
        (outcome, std::mem::take(&mut self.rules.work))
    }

    fn blame(&self) -> &[f32] {
        &self.blame
    }

    fn take_near_misses(&mut self) -> Vec<Placed> {
        std::mem::take(&mut self.near_misses)
    }
}

/// How much it widens the tree to branch on `size` cells, when `touching` of them lie beside one
/// of the `placed` cubes. The weights are measured, and no answer depends on them.
#[inline(always)]
fn breadth(size: u32, touching: u32, placed: u32) -> f32 {
    // A cube away from the others stretches the walk, so such a branch mostly fails at once.
    let branches = 0.8 * touching as f32 + 0.2 * size as f32;
    let breadth = (branches - 1.95).max(0.05);
    // For the first cubes, symmetry merges branches, and the letter matters more than their number.
    if placed < 3 { breadth.powf(0.2 * placed as f32) } else { breadth }
}
