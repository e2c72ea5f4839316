//! The distances on foot from P and from K: two copies of the board in one array, within walls.

use fearless_simd::prelude::*;

use super::label::Label;
use super::pages::Pages;
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::Spot;

/// The cells along a tile's edge. The fields are padded to whole tiles.
pub const EDGE: usize = 16;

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
    /// An odd number of tiles, so that a column is spread over the whole cache.
    pub stride: usize,
    /// The rows of each copy, made up to whole tiles with walls.
    rows: usize,
}

impl Fields<u16> {
    pub fn of_walls(size: usize) -> Self {
        let (rows, stride) = (size.next_multiple_of(EDGE), ((size / EDGE + 1) | 1) * EDGE);
        Self { labels: Pages::new((2 * rows + 3) * stride + WIDEST), stride, rows }
    }

    #[inline(always)]
    pub fn widen(self) -> Fields<u32> {
        let mut labels = Pages::new(self.labels.len());
        for (wide, &narrow) in labels.iter_mut().zip(self.labels.iter()) {
            *wide = if narrow == u16::unseen() { u32::unseen() } else { narrow.into() };
        }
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

    /// [`Self::entry`] for the first `vectors` vectors of a row, with `FAR` for `NO_WAY`.
    #[inline(always)]
    pub fn entries<S: Simd>(&self, side: Side, row: usize, vectors: usize) -> Entries<'_, L> {
        let (at, length) = (self.index(side, (row, 0)), vectors * L::Vector::<S>::LEN);
        let starts = [at, at - 1, at + 1, at - self.stride, at + self.stride];
        Entries(starts.map(|start| &self.labels[start..][..length]))
    }
}

/// The labels of a row's cells, and then those of their neighbours in each direction.
pub struct Entries<'a, L>([&'a [L]; 5]);

impl<L: Label> Entries<'_, L> {
    /// The entries of the vector of cells from `column` on.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, column: usize) -> L::Vector<S> {
        let one = L::splat(simd, 1);
        let mut distances = [one; 5];
        for (distances, labels) in distances.iter_mut().zip(self.0) {
            let labels = &labels[column..column + L::Vector::<S>::LEN];
            *distances = L::Vector::<S>::from_slice(simd, labels) - one;
        }
        let [own, left, right, up, down] = distances;
        (left.min(right).min(up.min(down)).min(L::splat(simd, L::FAR - 1)) + one).min(own)
    }
}
