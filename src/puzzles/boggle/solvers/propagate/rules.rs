//! What is known at a node of the search, and what follows from it.
//!
//! Every rule is a claim about *tidy* layouts: those with a walk that spells the word, is on the
//! window's centre at the anchor position, and visits every cube. Any layout becomes tidy by a
//! shift and by dropping cubes, so if no tidy layout keeps to a quota, none does. Cubes are only
//! ever placed inside the rim, so no rule takes a rim cell to be full.

use std::cmp::Ordering;

use crate::puzzles::boggle::solvers::spelling::{Letters, Spelling};
use crate::puzzles::boggle::solvers::window::Cells;

pub(super) struct State<C> {
    /// For each letter, its cubes so far and the free cells where another may go. Two more entries
    /// follow: the centre alone, for the anchor position, and one that is never read.
    pub allowed: Vec<C>,
    /// How many more cubes each letter may get.
    pub left: Vec<u16>,
    pub occupied: C,
}

impl<C: Cells> State<C> {
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.allowed.clone_from(&other.allowed);
        self.left.clone_from(&other.left);
        self.occupied = other.occupied;
    }

    /// Allows new cubes of `letter` only in `cells`.
    #[inline(always)]
    fn confine(&mut self, letter: usize, cells: C) {
        self.allowed[letter] = self.allowed[letter].and(cells.or(self.occupied));
    }

    /// Keeps the free `cells` for `letters`, and returns whether another letter could have had one.
    #[inline(always)]
    fn reserve(&mut self, cells: C, letters: Letters) -> bool {
        let mut lost = cells.none();
        for (letter, allowed) in self.allowed[..self.left.len()].iter_mut().enumerate() {
            if letters >> letter & 1 == 0 {
                lost = lost.or(allowed.and(cells));
                *allowed = allowed.without(cells);
            }
        }
        !lost.is_empty()
    }

    /// Puts a cube on the one free cell in `cell`.
    #[inline(always)]
    pub fn place(&mut self, letter: usize, cell: C) {
        self.left[letter] -= 1;
        self.occupied = self.occupied.or(cell);
        let own = self.allowed[letter];
        for allowed in &mut self.allowed[..self.left.len()] {
            *allowed = allowed.without(cell);
        }
        self.allowed[letter] = if self.left[letter] == 0 { own.and(self.occupied) } else { own };
    }
}

/// Free cells of which at least one must get a cube of `letter`.
#[derive(Clone, Copy)]
pub(super) struct Demand<C> {
    pub cells: C,
    pub size: u32,
    pub letter: usize,
}

/// A contradiction, and the letter at which it showed.
pub(super) struct Conflict(pub usize);

pub(super) struct Rules<C> {
    pub rim: C,
    /// For each position, the entries of `State::allowed` that the sweep reads and writes.
    text: Vec<(u8, u8)>,
    /// The cells that each position can reach from the start of the word.
    forward: Vec<C>,
    /// The cells from which each position can reach the end of the word.
    backward: Vec<C>,
    /// Each needs a cube of its own. Complete when `narrow` returns false.
    pub demands: Vec<Demand<C>>,
    /// Room for one letter's sets of cells that need a new cube.
    unserved: Vec<C>,
    /// Room to sort the demands, as (size, index).
    order: Vec<(u32, u32)>,
    /// Positions swept, weighted by the window's size.
    pub work: u64,
}

impl<C: Cells> Rules<C> {
    pub fn new(spelling: &Spelling, any: C) -> Self {
        let commonest = spelling.positions.iter().map(Vec::len).max().unwrap_or(0);
        Self {
            rim: any.rim(),
            text: Vec::new(),
            forward: vec![any; spelling.text.len()],
            backward: vec![any; spelling.text.len()],
            demands: Vec::new(),
            unserved: vec![any; 2 * commonest],
            order: Vec::new(),
            work: 0,
        }
    }

    /// Begins a search, and returns its empty board.
    pub fn start(&mut self, spelling: &Spelling, quota: &[u16]) -> State<C> {
        let ignored = quota.len() as u8 + 1;
        // A letter with one cube has it wherever each of its positions is, so the sweep can narrow
        // the letter as it goes.
        let entries =
            |&letter: &u8| (letter, if quota[usize::from(letter)] == 1 { letter } else { ignored });
        self.text.clear();
        self.text.extend(spelling.text.iter().map(entries));
        self.work += self.text.len() as u64;
        let allowed = vec![self.rim.with_rows(|_| u128::MAX); quota.len() + 2];
        State { allowed, left: quota.to_vec(), occupied: self.rim.none() }
    }

    /// Puts a cube on `centre`, and the walk there at `position`.
    pub fn anchor(&mut self, position: usize, centre: C, state: &mut State<C>) {
        let pinned = state.left.len();
        state.allowed[pinned] = centre;
        state.place(self.text[position].0.into(), centre);
        self.text[position] = (pinned as u8, pinned as u8 + 1);
    }

    /// Where `position` could be at the last sweep.
    #[inline(always)]
    pub fn domain(&self, position: usize) -> C {
        self.forward[position].and(self.backward[position])
    }

    /// Applies each rule once, and returns whether that placed a cube or reserved a cell. Going
    /// round until nothing changes costs more than it prunes.
    #[inline(always)]
    pub fn narrow(&mut self, spelling: &Spelling, state: &mut State<C>) -> Result<bool, Conflict> {
        if let Err(position) = self.sweep(&mut state.allowed) {
            return Err(Conflict(usize::from(spelling.text[position])));
        }
        self.demands.clear();
        for letter in 0..state.left.len() {
            if state.left[letter] == 1 {
                self.last_cube(spelling, letter, state)?;
            }
        }
        if self.fill_forced(state)? {
            return Ok(true);
        }
        for letter in 0..state.left.len() {
            if state.left[letter] > 1 {
                self.several_cubes(spelling, letter, state)?;
            }
        }
        if self.fill_forced(state)? {
            return Ok(true);
        }
        self.count_cells(state)
    }

    /// Fails at a position that no walk reaches. The two directions share a loop to hide each
    /// other's latency.
    #[inline(always)]
    fn sweep(&mut self, allowed: &mut [C]) -> Result<(), usize> {
        let (text, rim, length) = (&self.text[..], self.rim, self.text.len());
        let cost = (C::SIDE * C::SIDE).div_ceil(256);
        let (forward, backward) = (&mut self.forward[..length], &mut self.backward[..length]);
        let mut ahead = allowed[usize::from(text[0].0)];
        let mut behind = allowed[usize::from(text[length - 1].0)];
        (forward[0], backward[length - 1]) = (ahead, behind);
        for near in 1..length {
            let far = length - 1 - near;
            ahead = ahead.step(rim).and(allowed[usize::from(text[near].0)]);
            allowed[usize::from(text[near].1)] = ahead;
            behind = behind.step(rim).and(allowed[usize::from(text[far].0)]);
            allowed[usize::from(text[far].1)] = behind;
            (forward[near], backward[far]) = (ahead, behind);
            if ahead.is_empty() || behind.is_empty() {
                self.work += ((near / 2 + 16) * cost) as u64;
                return Err(if ahead.is_empty() { near } else { far });
            }
        }
        self.work += ((length + 16) * cost) as u64;
        Ok(())
    }

    /// Lists the sets of cells in which `letter` needs a new cube, and returns how many there are.
    #[inline(always)]
    fn list_unserved(&mut self, spelling: &Spelling, letter: usize, state: &State<C>) -> usize {
        let mut count = 0;
        for &position in &spelling.positions[letter] {
            let domain = self.domain(position);
            self.unserved[count] = domain;
            count += usize::from(!domain.meets(state.occupied));
        }
        // A doubled letter that no two placed cubes can serve needs a new one. If that is the
        // letter's last, it lies beside a placed one.
        for &position in &spelling.doubles[letter] {
            let (one, other) = (self.domain(position), self.domain(position + 1));
            let onward = one.and(state.occupied).around().and(other);
            self.unserved[count] = match state.left[letter] {
                1 => onward.or(other.and(state.occupied).around().and(one)),
                _ => one.or(other).without(state.occupied),
            };
            count += usize::from(!onward.meets(state.occupied));
        }
        count
    }

    /// A letter's last cube must serve all that its others cannot.
    #[inline(always)]
    fn last_cube(
        &mut self,
        spelling: &Spelling,
        letter: usize,
        state: &mut State<C>,
    ) -> Result<(), Conflict> {
        let mut cells = state.allowed[letter];
        // If it is the letter's only cube, the sweep has narrowed it by every position already.
        let is_only = usize::from(self.text[spelling.positions[letter][0]].1) == letter;
        if !is_only {
            let count = self.list_unserved(spelling, letter, state);
            if count == 0 {
                return Ok(());
            }
            for &unserved in &self.unserved[..count] {
                cells = cells.and(unserved);
            }
        }
        if cells.is_empty() {
            return Err(Conflict(letter));
        }
        let size = cells.count();
        self.demands.push(Demand { cells, size, letter });
        state.confine(letter, cells);
        Ok(())
    }

    /// As `last_cube`, for a letter with more to come.
    #[inline(always)]
    fn several_cubes(
        &mut self,
        spelling: &Spelling,
        letter: usize,
        state: &mut State<C>,
    ) -> Result<(), Conflict> {
        let count = self.list_unserved(spelling, letter, state);
        let (unserved, left) = (&self.unserved[..count], usize::from(state.left[letter]));
        let mut kept = state.allowed[letter];
        if left == 2 && !spelling.doubles[letter].is_empty() && !kept.meets(state.occupied) {
            // The letter's only two cubes are adjacent, so both are in or beside each set.
            for &cells in unserved {
                kept = kept.and(cells.or(cells.around()));
            }
        }

        // Sets that share no cell need a cube each. Small ones leave room for more.
        let first = self.demands.len();
        let mut claimed = kept.none();
        for &cells in unserved {
            let size = cells.count();
            if !cells.meets(claimed) {
                self.demands.push(Demand { cells, size, letter });
                claimed = claimed.or(cells);
            } else if let Some(demand) = only_one_met(&mut self.demands[first..], cells, claimed)
                && size < demand.size
            {
                claimed = claimed.without(demand.cells).or(cells);
                (demand.cells, demand.size) = (cells, size);
            }
        }
        let demands = &mut self.demands[first..];
        if demands.len() > left {
            return Err(Conflict(letter));
        }
        if demands.len() == left {
            // The demands take all the cubes, one each. So no other cell gets one, and a set that
            // overlaps only one demand is served by that demand's cube.
            for &cells in unserved {
                if !cells.meets(claimed) {
                    return Err(Conflict(letter));
                }
                if let Some(demand) = only_one_met(demands, cells, claimed) {
                    claimed = claimed.without(demand.cells.without(cells));
                    demand.cells = demand.cells.and(cells);
                    demand.size = demand.cells.count();
                }
            }
            kept = kept.and(claimed);
        }
        state.confine(letter, kept);
        Ok(())
    }

    /// Fills the demands that have one cell, and returns whether there were any.
    #[inline(always)]
    fn fill_forced(&self, state: &mut State<C>) -> Result<bool, Conflict> {
        let mut filled = false;
        for demand in &self.demands {
            if demand.size == 1 && !demand.cells.meets(self.rim) {
                if demand.cells.meets(state.occupied) {
                    return Err(Conflict(demand.letter));
                }
                state.place(demand.letter, demand.cells);
                filled = true;
            }
        }
        Ok(filled)
    }

    /// Demands inside the rim need a cell each (Hall's condition, tried on the smallest first).
    /// If some have just as many cells between them, they fill them all, and no other letter can
    /// go there. Returns whether that took a cell from a letter.
    #[inline(always)]
    fn count_cells(&mut self, state: &mut State<C>) -> Result<bool, Conflict> {
        self.order.clear();
        let all = self.demands.iter().enumerate().map(|(at, demand)| (demand.size, at as u32));
        self.order.extend(all.filter(|&(size, _)| (size as usize) < self.demands.len()));
        self.order.sort_unstable();
        let (mut cells, mut cubes, mut letters) = (self.rim.none(), 0, 0);
        let mut reserved = false;
        for &(_, at) in &self.order {
            let demand = &self.demands[at as usize];
            if demand.cells.meets(self.rim) {
                continue;
            }
            (cells, cubes) = (cells.or(demand.cells), cubes + 1);
            letters |= 1 << demand.letter;
            match cells.count().cmp(&cubes) {
                Ordering::Less => return Err(Conflict(demand.letter)),
                Ordering::Equal => reserved |= state.reserve(cells, letters),
                Ordering::Greater => {}
            }
        }
        Ok(reserved)
    }
}

/// The one demand that `cells` meets, if there is only one. `claimed` is the union of them all.
#[inline(always)]
fn only_one_met<C: Cells>(
    demands: &mut [Demand<C>],
    cells: C,
    claimed: C,
) -> Option<&mut Demand<C>> {
    for demand in demands {
        if demand.cells.meets(cells) {
            return (!claimed.without(demand.cells).meets(cells)).then_some(demand);
        }
    }
    None
}
