//! The distances on foot from P and from K: two copies of the board in one array, within walls.

use fearless_simd::prelude::*;

use super::label::Label;
use super::pages::Pages;
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::Spot;

/// The most cells in a vector. The last row is followed by as many, so that one can start anywhere.
const WIDEST: usize = 32;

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
    /// An odd multiple of 16, so that a column is spread over the whole cache.
    pub stride: usize,
    size: usize,
}

impl Fields<u16> {
    /// Every empty cell is unseen, but for the two ends.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, board: &Board) -> Self {
        let size = board.size();
        let stride = ((size / 16 + 1) | 1) * 16;
        let mut fields =
            Self { labels: Pages::new((2 * size + 3) * stride + WIDEST), stride, size };
        let [unseen, wall] = [S::u16s::splat(simd, u16::unseen()), S::u16s::splat(simd, u16::WALL)];
        for side in Side::BOTH {
            for row in 0..size {
                // The last vector may spill walls into the next row, which is written after it.
                let (open, first) = (board.terrain().open.row(row), fields.index(side, (row, 0)));
                let labels = &mut fields.labels[first..][..size.next_multiple_of(S::u16s::LEN)];
                for (index, labels) in labels.chunks_exact_mut(S::u16s::LEN).enumerate() {
                    let open = u16::mask(simd, open, index * S::u16s::LEN);
                    open.select(unseen, wall).store_slice(labels);
                }
            }
            let end = fields.index(side, side.end(board));
            fields.labels[end] = 1;
        }
        fields
    }

    #[inline(always)]
    pub fn widen(self) -> Fields<u32> {
        let mut labels = Pages::new(self.labels.len());
        for (wide, &narrow) in labels.iter_mut().zip(self.labels.iter()) {
            *wide = if narrow == u16::unseen() { u32::unseen() } else { narrow.into() };
        }
        Fields { labels, stride: self.stride, size: self.size }
    }
}

impl<L: Label> Fields<L> {
    #[inline(always)]
    pub fn index(&self, side: Side, (row, column): Spot) -> usize {
        (side as usize * (self.size + 1) + row + 1) * self.stride + column
    }

    pub fn place(&self, index: u32) -> (Side, Spot) {
        let stride = self.stride as u32;
        let (row, column) = ((index / stride) as usize - 1, (index % stride) as usize);
        let side = usize::from(row > self.size);
        (Side::BOTH[side], (row - side * (self.size + 1), column))
    }

    /// The moves to a cell that is no rock, where a brick can be entered but not left.
    pub fn entry(&self, at: usize) -> u32 {
        let neighbours = [at - 1, at + 1, at - self.stride, at + self.stride];
        let onto = neighbours.into_iter().map(|at| self.labels[at].distance() + 1);
        onto.fold(self.labels[at].distance(), u32::min)
    }

    /// [`Self::entry`] for a vector of cells, with `FAR` for `NO_WAY`.
    #[inline(always)]
    pub fn entries<S: Simd>(&self, simd: S, at: usize) -> L::Vector<S> {
        let one = L::splat(simd, 1);
        let mut nearest = L::splat(simd, L::FAR - 1);
        for at in [at - 1, at + 1, at - self.stride, at + self.stride] {
            nearest = nearest.min(self.vector(simd, at) - one);
        }
        (nearest + one).min(self.vector(simd, at) - one)
    }

    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, at: usize) -> L::Vector<S> {
        SimdBase::from_slice(simd, &self.labels[at..][..L::Vector::<S>::LEN])
    }
}
