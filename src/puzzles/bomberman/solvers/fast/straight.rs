//! Finds a route that never steps away from its goal, in O(n²/64) time.
//!
//! Such a route keeps to the rectangle between P and K. Walked from whichever end is further left,
//! it enters each row from the one before and then only goes right, so one pass over the rows finds
//! every cell that it can reach, in each of its stages:
//!
//! ```text
//! Before ─┬─► FirstAcross ──► SecondDown ───┬─► After
//!         └─► FirstDown ────► SecondAcross ─┘
//! ```
//!
//! "Down" is towards the other end's row. Any stage may be of no length.

use std::ops::Range;

use super::bits::Carry;
use crate::puzzles::bomberman::board::{Spot, Terrain, Way};
use crate::puzzles::bomberman::{Answer, Board};

/// Only every so many rows are kept, and the rest worked out again on the way back: that is quicker
/// than to touch fresh memory for them all.
const BAND: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// On empty cells, before the blast.
    Before,
    FirstAcross,
    FirstDown,
    SecondAcross,
    SecondDown,
    /// On empty cells, after the blast.
    After,
}

use Stage::*;

/// Of 64 cells, those reached in each stage.
type Reached = [u64; 6];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Came {
    /// By no move: only the stage changed.
    InPlace,
    Across,
    Down,
}

/// Every way into a stage. `next_row` does the same for whole words.
fn origins(stage: Stage) -> &'static [(Stage, Came)] {
    use Came::*;
    match stage {
        Before => &[(Before, Down), (Before, Across)],
        FirstAcross => &[(Before, Down), (Before, Across), (FirstAcross, Across)],
        FirstDown => &[(Before, Down), (Before, Across), (FirstDown, Down)],
        SecondAcross => &[(FirstDown, InPlace), (SecondAcross, Across)],
        SecondDown => &[(FirstAcross, InPlace), (SecondDown, Down)],
        After => &[
            (SecondAcross, Down),
            (SecondAcross, Across),
            (SecondDown, Down),
            (SecondDown, Across),
            (After, Down),
            (After, Across),
        ],
    }
}

/// The rectangle, with its rows numbered from 1 in walking order. Row 0 is a made-up row from which
/// the walker steps onto the left end.
struct Rectangle<'a> {
    terrain: &'a Terrain,
    left: Spot,
    right: Spot,
    rows: usize,
    words: Range<usize>,
}

#[inline(always)]
pub fn route(board: &Board, work: &mut u64) -> Option<Answer> {
    let backwards = board.goal().1 < board.start().1;
    let (left, right) =
        if backwards { (board.goal(), board.start()) } else { (board.start(), board.goal()) };
    let (rows, words) = (left.0.abs_diff(right.0) + 1, left.1 / 64..right.1 / 64 + 1);
    let rectangle = Rectangle { terrain: board.terrain(), left, right, rows, words };

    let kept = rectangle.advance(work)?;
    let (bomb, mut ways) = rectangle.retrace(&kept);
    if backwards {
        ways.iter_mut().for_each(|way| *way = way.opposite());
    } else {
        ways.reverse();
    }
    Some(Answer::new(bomb, ways.into_iter().map(Way::letter).collect::<Vec<u8>>()))
}

impl Rectangle<'_> {
    fn board_row(&self, row: usize) -> usize {
        if self.right.0 > self.left.0 { self.left.0 + row - 1 } else { self.left.0 + 1 - row }
    }

    fn holds(&self, row: &[Reached], column: usize, stage: Stage) -> bool {
        let word = (column / 64).checked_sub(self.words.start);
        word.is_some_and(|word| row[word][stage as usize] >> (column % 64) & 1 == 1)
    }

    /// Turns the row before `row` into that row.
    #[inline(always)]
    fn next_row(&self, row: usize, cells: &mut [Reached]) {
        let [open, soft] = [&self.terrain.open, &self.terrain.soft]
            .map(|plane| &plane.row(self.board_row(row))[self.words.clone()]);
        let mut carries: [Carry; 6] = Default::default();
        let [walking, entering, first, second, leaving, finishing] = &mut carries;
        for ((cells, &open), &soft) in cells.iter_mut().zip(open).zip(soft) {
            let above = |stage: Stage| cells[stage as usize];
            let before = walking.slide(above(Before), open);
            let entered = (above(Before) | entering.step(before)) & soft;
            let first_across = first.slide(entered, soft);
            let first_down = entered | above(FirstDown) & soft;
            let second_across = second.slide(first_down, soft);
            let second_down = first_across | above(SecondDown) & soft;
            let left_blast =
                above(SecondAcross) | above(SecondDown) | leaving.step(second_across | second_down);
            let after = finishing.slide(left_blast | above(After), open);
            *cells = [before, first_across, first_down, second_across, second_down, after];
        }
    }

    /// Rows 0, `BAND`, 2 `BAND` and so on, if the route exists.
    #[inline(always)]
    fn advance(&self, work: &mut u64) -> Option<Vec<Reached>> {
        let mut cells = vec![Reached::default(); self.words.len()];
        cells[0][Before as usize] = 1 << (self.left.1 % 64);
        let mut kept = Vec::new();
        for row in 0..self.rows {
            if row % BAND == 0 {
                cells.as_flattened().iter().find(|&&word| word != 0)?;
                kept.extend_from_slice(&cells);
            }
            self.next_row(row + 1, &mut cells);
            *work += cells.len() as u64;
        }
        // The right end is empty, so whatever stage reaches it by a move, `After` does too.
        self.holds(&cells, self.right.1, After).then_some(kept)
    }

    /// The bomb, and the route's moves from its last to its first.
    #[inline(always)]
    fn retrace(&self, kept: &[Reached]) -> (Spot, Vec<Way>) {
        let down = if self.right.0 > self.left.0 { Way::Down } else { Way::Up };
        let (mut row, mut column, mut stage) = (self.rows, self.right.1, After);
        let (mut bomb, mut ways, mut band) = (self.left, Vec::new(), Vec::new());
        for (number, first) in kept.chunks(self.words.len()).enumerate().rev() {
            // Cells to the right of the walker have no bearing on how it came.
            let (top, width) = (number * BAND, column / 64 + 1 - self.words.start);
            band.clear();
            band.extend_from_slice(&first[..width]);
            for next in top + 1..=row {
                let end = band.len();
                band.extend_from_within(end - width..);
                self.next_row(next, &mut band[end..]);
            }
            while row > top {
                let origin = origins(stage).iter().find_map(|&(earlier, came)| {
                    let row = row - usize::from(came == Came::Down);
                    let column = column.checked_sub(usize::from(came == Came::Across))?;
                    let reached = self.holds(&band[(row - top) * width..], column, earlier);
                    reached.then_some((row, column, earlier, came))
                });
                let came;
                (row, column, stage, came) = origin.expect("a reached cell has an origin");
                match came {
                    Came::InPlace => bomb = (self.board_row(row), column),
                    Came::Across => ways.push(Way::Right),
                    Came::Down => ways.push(down),
                }
            }
        }
        ways.pop(); // The step from the made-up row.
        (bomb, ways)
    }
}
