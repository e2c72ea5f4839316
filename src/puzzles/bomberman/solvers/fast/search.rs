//! Breadth-first search from both ends at once, cell by cell, from where the tiles left off.
//!
//! One front holds the cells of both copies of the board. Where it is narrow, each step waits for
//! the one before, and so two searches take little longer than one.
//!
//! Once some route is known, a cell is dropped if even a straight run from it to the other end
//! would give no shorter one. Every cell of a shorter route passes that test, so it still gets its
//! true distance. Others may get a greater one, or none, but any label is the length of a real walk.

use super::field::{Fields, Plan, Side};
use super::front::{Front, ROUND};
use super::label::{Label, NO_WAY};
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::{Way, manhattan};

/// The least number of cells expanded between two reviews, which keeps their cost small.
const REVIEW: u64 = 1024;

/// A front that has repeated its move counts as regular for so many rounds, which take it round a bend.
const STEADY_ROUNDS: u32 = 6;

pub struct Search<'a> {
    board: &'a Board,
    front: Front,
    pub has_bricks: bool,
    /// The shortest route met so far. Without bricks, it is the shortest of all.
    pub best: Option<Plan>,
    pub expanded: u64,
}

impl<'a> Search<'a> {
    pub fn new(board: &'a Board, fields: &Fields<u16>, front: Front) -> Self {
        let mut search =
            Self { board, front, has_bricks: board.has_bricks(), best: None, expanded: 0 };
        search.review(fields);
        search
    }

    /// Searches until nothing is left to learn, or until the labels would overflow. Returns whether
    /// the search is done and the length of a best route, if there is one, fits in a label too.
    pub fn run<L: Label>(&mut self, fields: &mut Fields<L>) -> bool {
        let (mut reviewed, mut drift, mut steady) = (self.expanded, None, 0_u32);
        while let Some(&first) = self.front.cells().first()
            && (self.has_bricks || self.best.is_none())
        {
            if self.front.level + ROUND >= L::FAR {
                return false;
            }
            let width = self.front.cells().len();
            self.expanded += if steady > 0 || self.front.is_smooth() {
                self.front.advance::<L, true>(fields)
            } else {
                self.front.advance::<L, false>(fields)
            };
            // A front that moves and grows as it did in the last round is on regular ground.
            let cells = self.front.cells();
            let moved =
                cells.first().map(|now| (now.wrapping_sub(first), cells.len().wrapping_sub(width)));
            let is_repeat = std::mem::replace(&mut drift, moved) == moved;
            steady = if is_repeat { STEADY_ROUNDS } else { steady.saturating_sub(1) };
            if self.expanded >= reviewed + REVIEW || cells.is_empty() {
                reviewed = self.expanded;
                self.review(fields);
            }
        }
        let longest = 2 * (self.front.level + self.board.size() as u32);
        self.best.map_or(longest, |plan| plan.moves) < L::FAR
    }

    /// Looks for shorter routes through the front, and drops the cells that can give none.
    ///
    /// Without bricks, the first review to find a route finds the shortest. If a cell of the front
    /// has a distance from the other end, a shortest walk is at most twice `level` long. So it has
    /// such a cell in the front too, or else the search from P has already come to K.
    fn review<L: Label>(&mut self, fields: &Fields<L>) {
        let (board, level) = (self.board, self.front.level);
        let distance = |side, spot| fields.labels[fields.index(side, spot)].distance();
        let mut least = self.best.map_or(NO_WAY, |plan| plan.moves);
        let mut offer = |moves, bomb| {
            if moves < least && !board.is_rock(bomb) {
                (least, self.best) = (moves, Some(Plan { moves, bomb }));
            }
            least
        };
        offer(distance(Side::Start, board.goal()), board.goal());

        self.front.retain(|at| {
            let (side, spot) = fields.place(at);
            for way in Way::ALL {
                // Breaking a wall one brick thick often saves most of the way.
                let (wall, behind) = (way.step(spot), way.step(way.step(spot)));
                if self.has_bricks && board.terrain().contains(behind) {
                    offer(level + 2 + distance(side.other(), behind), wall);
                }
            }
            let least = offer(level + distance(side.other(), spot), spot);
            level + (manhattan(spot, side.other().end(board)) as u32) < least
        });
    }
}
