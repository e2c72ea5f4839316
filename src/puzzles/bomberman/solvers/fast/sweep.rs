//! Finds the best bomb in one pass down the board, a square block of cells at a time.
//!
//! From the first brick that a route crosses to the last, it follows the blast along a row and a
//! column. Seen from above, that has one of two shapes, and either brick may be the first:
//!
//! ```text
//!       c                 r ─ ─ B        r is the brick in the bomb's row,
//!       │                       │        c the brick in its column
//! r ─ ─ B                       c
//! ```
//!
//! The pass carries two distances from P down each column, and two from K: that of a walk that
//! entered the column directly, and that of one that turned into it at a bomb. The halves of a
//! route are added in its lowest row. To save time, a block is skipped unless it touches a
//! rock-free stretch of a row with a brick that a search has reached: r, B and c all lie in those.
//!
//! A vector holds one row of a block, and so a step down is one addition. For steps along the rows,
//! the block is transposed.

use fearless_simd::prelude::*;

use super::band::Band;
use super::block::{Block, swap_sides, transpose};
use super::field::{Fields, Plan};
use super::label::Label;
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::Spot;

/// A block's distances after the pass to the right, kept for the pass back to the left.
#[derive(Clone, Copy)]
struct Entered<S: Simd, L: Label> {
    /// By rows: the moves onto each cell on foot.
    entries: Block<S, L>,
    /// By columns: entering the row at or to the left of the cell.
    from_left: Block<S, L>,
    /// By columns: the cost of a step onto the cell.
    tolls: Block<S, L>,
}

/// The distances that a block hands down its columns.
#[derive(Clone, Copy)]
struct Columns<S: Simd, L: Label> {
    /// Entering the column at or above the cell, with the halves for P and K swapped.
    from_above: L::Pair<S>,
    /// Entering some row at or above the cell, and turning down at a bomb.
    turned: L::Pair<S>,
    /// The row of that bomb.
    bomb_row: L::Pair<S>,
    next_row: usize,
}

/// The best route: `best`, unless one that crosses a brick is shorter.
#[inline(always)]
pub fn improve<S: Simd, L: Label>(
    simd: S,
    fields: &Fields<L>,
    board: &Board,
    mut best: Option<Plan>,
    work: &mut u64,
) -> Option<Plan> {
    let (terrain, far) = (board.terrain(), L::splat(simd, L::FAR));
    let count = terrain.size.div_ceil(L::BLOCK);
    let untouched = Columns::<S, L> { from_above: far, turned: far, bomb_row: far, next_row: 0 };
    let mut columns = vec![untouched; count];
    let blank = Entered::<S, L> { entries: [far; 8], from_left: [far; 8], tolls: [far; 8] };
    let mut entered = vec![blank; count];
    let mut band = Band::new(terrain);

    for top in (0..terrain.size).step_by(L::BLOCK) {
        band.choose(simd, terrain, fields, top);
        *work += (L::BLOCK * (band.linked.len() + band.chosen.len())) as u64;

        // No run that matters crosses a block that is left out.
        let (mut run, mut next) = (far, 0);
        for (&left, entered) in band.chosen.iter().zip(&mut entered) {
            fields.enter_block(simd, &terrain.soft, (top, left), &mut entered.entries);
            run = entered.run_right(simd, if left == next { run } else { far });
            next = left + L::BLOCK;
        }
        let (mut run, mut previous) = (far, 0);
        for (&left, entered) in band.chosen.iter().zip(&entered).rev() {
            let in_rows;
            (in_rows, run) = entered.run_left(if left + L::BLOCK == previous { run } else { far });
            previous = left;
            let columns = &mut columns[left / L::BLOCK];
            columns.skip_to(simd, top, band.linked[left / 64] >> (left % 64));
            columns.descend(simd, (top, left), &entered.entries, &in_rows, &mut best);
        }
    }
    best
}

/// A rock needs no test: it just costs `FAR` to step on.
#[inline(always)]
fn tolls<S: Simd, L: Label>(simd: S, entries: L::Pair<S>) -> L::Pair<S> {
    let is_rock = entries.simd_eq(L::splat(simd, L::ROCK_ENTRY));
    is_rock.select(L::splat(simd, L::FAR), L::splat(simd, 1))
}

impl<S: Simd, L: Label> Entered<S, L> {
    /// Carries `run`, the least distance so far in each row, across the block from left to right.
    #[inline(always)]
    fn run_right(&mut self, simd: S, mut run: L::Pair<S>) -> L::Pair<S> {
        for (column, &entries) in transpose::<S, L>(self.entries)[..L::BLOCK].iter().enumerate() {
            self.tolls[column] = tolls::<S, L>(simd, entries);
            run = L::plus::<S>(run, self.tolls[column]).min(entries);
            self.from_left[column] = run;
        }
        run
    }

    /// Does the same backwards, and also returns, by rows, the best from either direction.
    #[inline(always)]
    fn run_left(&self, mut run: L::Pair<S>) -> (Block<S, L>, L::Pair<S>) {
        let mut least = [run; 8];
        for column in (0..L::BLOCK).rev() {
            run = L::plus::<S>(run, self.tolls[column]).min(self.from_left[column]);
            least[column] = run;
        }
        (transpose::<S, L>(least), run)
    }
}

impl<S: Simd, L: Label> Columns<S, L> {
    /// Crosses the rows above `top` that were left out, in the columns that are `linked`.
    #[inline(always)]
    fn skip_to(&mut self, simd: S, top: usize, linked: u64) {
        if self.next_row < top {
            let gap = L::splat(simd, (top - self.next_row) as u32);
            let gap = L::mask(simd, linked).select(gap, L::splat(simd, L::FAR));
            self.from_above = L::plus::<S>(self.from_above, gap);
            self.turned = L::plus::<S>(self.turned, gap);
        }
    }

    /// Crosses a block, and improves `best` by the routes whose lowest row is in it.
    #[inline(always)]
    fn descend(
        &mut self,
        simd: S,
        (top, left): Spot,
        entries: &Block<S, L>,
        in_rows: &Block<S, L>,
        best: &mut Option<Plan>,
    ) {
        let Self { mut from_above, mut turned, mut bomb_row, .. } = *self;
        let mut this_row = L::splat(simd, top as u32);
        let (mut shortest, mut bomb_of_shortest) = (L::splat(simd, L::FAR), this_row);
        for row in 0..L::BLOCK {
            let (tolls, in_row) = (tolls::<S, L>(simd, entries[row]), in_rows[row]);
            let other_entries = swap_sides::<S, L>(entries[row]);
            from_above = L::plus::<S>(from_above, tolls).min(other_entries);
            turned = L::plus::<S>(turned, tolls).min(in_row);
            bomb_row = turned.simd_eq(in_row).select(this_row, bomb_row);
            for (moves, bomb) in [
                (L::plus::<S>(in_row, from_above), this_row),
                (L::plus::<S>(turned, other_entries), bomb_row),
            ] {
                shortest = shortest.min(moves);
                bomb_of_shortest = shortest.simd_eq(moves).select(bomb, bomb_of_shortest);
            }
            this_row += L::splat(simd, 1);
        }
        *self = Self { from_above, turned, bomb_row, next_row: top + L::BLOCK };

        let known = L::splat(simd, best.map_or(L::FAR, |plan| plan.moves));
        if shortest.simd_lt(known).any_true() {
            let moves = shortest.reduce_min().into();
            let lane =
                shortest.simd_eq(L::splat(simd, moves)).to_bitmask().trailing_zeros() as usize;
            let row: u32 = bomb_of_shortest.as_slice()[lane].into();
            *best = Some(Plan { moves, bomb: (row as usize, left + lane % L::BLOCK) });
        }
    }
}
