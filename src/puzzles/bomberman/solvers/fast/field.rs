//! The distances on foot from P and from K: two copies of the board in one array, within walls.

use fearless_simd::prelude::*;

use super::block::Block;
use super::label::Label;
use super::pages::{Pages, prefetch};
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::{Plane, Spot};

/// The cells along a tile's edge. The fields are padded to whole tiles.
pub const EDGE: usize = 16;

/// Which end the distances are from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Start,
    Goal,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Start, Self::Goal];

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    pub fn end(self, board: &Board) -> Spot {
        [board.start(), board.goal()][self as usize]
    }
}

/// A route, known by its length and its bomb.
#[derive(Clone, Copy)]
pub struct Plan {
    pub moves: u32,
    pub bomb: Spot,
}

pub struct Fields<L> {
    /// A row of walls, the rows from P, a row of walls, the rows from K, a row of walls. Each row
    /// ends in at least one wall.
    pub labels: Pages<L>,
    /// An odd number of tiles, so that a column is spread over the whole cache.
    pub stride: usize,
    /// The rows of each copy, made up to whole tiles with walls.
    rows: usize,
}

impl Fields<u16> {
    pub fn of_walls(size: usize) -> Self {
        let (rows, stride) = (size.next_multiple_of(EDGE), ((size / EDGE + 1) | 1) * EDGE);
        Self { labels: Pages::new((2 * rows + 3) * stride), stride, rows }
    }

    #[inline(always)]
    pub fn widen(self) -> Fields<u32> {
        let convert =
            |narrow: u16| if narrow == u16::unseen() { u32::unseen() } else { narrow.into() };
        let labels = self.labels.widen(convert);
        Fields { labels, stride: self.stride, rows: self.rows }
    }
}

impl<L: Label> Fields<L> {
    #[inline(always)]
    pub fn index(&self, side: Side, (row, column): Spot) -> usize {
        (side as usize * (self.rows + 1) + row + 1) * self.stride + column
    }

    pub fn place(&self, index: u32) -> (Side, Spot) {
        let stride = self.stride as u32;
        let (row, column) = ((index / stride) as usize - 1, (index % stride) as usize);
        let side = usize::from(row > self.rows);
        (Side::BOTH[side], (row - side * (self.rows + 1), column))
    }

    /// The moves to a cell that is no rock, where a brick can be entered but not left.
    pub fn entry(&self, at: usize) -> u32 {
        let neighbours = [at - 1, at + 1, at - self.stride, at + self.stride];
        let onto = neighbours.into_iter().map(|at| self.labels[at].distance() + 1);
        onto.fold(self.labels[at].distance(), u32::min)
    }

    /// Finds, by rows, the moves onto each cell of a block from its nearest neighbour. They are
    /// `ROCK_ENTRY` for a rock, and else at most `FAR`.
    #[inline(always)]
    pub fn enter_block<S: Simd>(
        &self,
        simd: S,
        soft: &Plane,
        corner: Spot,
        rows: &mut Block<S, L>,
    ) {
        let (stride, one) = (self.stride, L::splat(simd, 1));
        // From the cell above the block's first to the cell below its last.
        let length = (L::BLOCK + 1) * stride + L::BLOCK;
        let window = |side| &self.labels[self.index(side, corner) - stride..][..length];
        let (from_start, from_goal) = (window(Side::Start), window(Side::Goal));
        // SAFETY: `at` is never more than `BLOCK + 1` strides, so the cells are in the windows.
        let halves = |at: usize| unsafe {
            [
                from_start.get_unchecked(at..at + L::BLOCK),
                from_goal.get_unchecked(at..at + L::BLOCK),
            ]
        };

        // The next band is a run of memory, of which each block asks for its share.
        for side in Side::BOTH {
            let share = self.index(side, (corner.0 + L::BLOCK, 0)) + corner.1 * L::BLOCK;
            prefetch(&self.labels, share);
            prefetch(&self.labels, share + L::BLOCK * L::BLOCK / 2);
        }
        let mut above = L::pair(simd, halves(0)) - one;
        let mut here = L::pair(simd, halves(stride)) - one;
        let mut bit = corner.0 * soft.row_bits() + corner.1;
        for (row, entries) in rows[..L::BLOCK].iter_mut().enumerate() {
            let at = (row + 1) * stride;
            let left = L::pair(simd, halves(at - 1)) - one;
            let right = L::pair(simd, halves(at + 1)) - one;
            let below = L::pair(simd, halves(at + stride)) - one;
            let nearest = left.min(right).min(above.min(below)).min(L::splat(simd, L::FAR - 1));
            let word = soft.words().get(bit / 64).map_or(0, |word| word >> (corner.1 % 64));
            *entries = L::mask(simd, word).select(nearest + one, L::splat(simd, L::ROCK_ENTRY));
            (above, here, bit) = (here, below, bit + soft.row_bits());
        }
    }

    /// Marks just the columns in which either search has seen a cell of `count` rows, the first of
    /// them above `top`.
    #[inline(always)]
    pub fn mark_seen<S: Simd>(&self, simd: S, top: usize, count: usize, marks: &mut [u64]) {
        let (lanes, far) = (L::Pair::<S>::LEN, L::splat(simd, L::FAR));
        let [from_start, from_goal] = Side::BOTH.map(|side| {
            &self.labels[self.index(side, (top, 0)) - self.stride..][..count * self.stride]
        });
        marks.fill(0);
        for column in (0..self.rows).step_by(lanes) {
            let mut nearest = far;
            for at in (0..count).map(|row| row * self.stride + column) {
                for labels in [from_start, from_goal] {
                    let labels = L::Pair::from_slice(simd, &labels[at..at + lanes]);
                    nearest = nearest.min(labels - L::splat(simd, 1));
                }
            }
            marks[column / 64] |= nearest.simd_lt(far).to_bitmask() << (column % 64);
        }
    }
}
