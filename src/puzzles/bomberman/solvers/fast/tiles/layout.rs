//! Numbers the tiles of both copies of the board.

use super::super::field::{EDGE, Side};
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::{Spot, manhattan};

/// A tile's number, in reading order. In a tile's vector, a lane is a column and a bit is a row.
pub type Tile = usize;

/// A blank row of tiles, the rows from P, a blank row, the rows from K, a blank row. Each row starts
/// and ends with a blank tile, so every tile of the board has eight neighbours.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The tiles in a row, with the blank ones.
    pub across: usize,
    /// From a tile of one copy to the same tile of the other.
    half: usize,
}

impl Layout {
    pub fn new(size: usize) -> Self {
        let tiles = size.div_ceil(EDGE);
        Self { across: tiles + 2, half: (tiles + 1) * (tiles + 2) }
    }

    pub fn count(&self) -> usize {
        2 * self.half + self.across
    }

    pub fn tile(&self, side: Side, (row, column): Spot) -> Tile {
        side as usize * self.half + (row / EDGE + 1) * self.across + column / EDGE + 1
    }

    #[inline(always)]
    pub fn side(&self, tile: Tile) -> Side {
        if tile < self.half { Side::Start } else { Side::Goal }
    }

    /// A tile's copy of the board, and its top left cell, which for a blank tile is off the board.
    #[inline(always)]
    pub fn corner(&self, tile: Tile) -> (Side, Spot) {
        let side = self.side(tile);
        let (tile, across) = ((tile - side as usize * self.half) as u32, self.across as u32);
        let first_cell = |place: u32| (EDGE * place as usize).wrapping_sub(EDGE);
        (side, (first_cell(tile / across), first_cell(tile % across)))
    }

    /// The same tile in the other copy.
    #[inline(always)]
    pub fn twin(&self, tile: Tile) -> Tile {
        if tile < self.half { tile + self.half } else { tile - self.half }
    }

    /// The moves from a tile's nearest cell to the end that its search heads for, when nothing is
    /// in the way.
    #[inline(always)]
    pub fn least_way_on(&self, board: &Board, tile: Tile) -> u32 {
        let (side, (top, left)) = self.corner(tile);
        let end = side.other().end(board);
        let nearest = (end.0.clamp(top, top + EDGE - 1), end.1.clamp(left, left + EDGE - 1));
        manhattan(nearest, end) as u32
    }
}

/// A bit for each tile.
pub struct TileSet(Vec<u64>);

impl TileSet {
    pub fn new(layout: &Layout) -> Self {
        Self(vec![0; layout.count() / 64 + 2])
    }

    /// Adds the tiles within half a tile of some `columns` of `tile`, in the same row of tiles.
    #[inline(always)]
    pub fn add_around(&mut self, tile: Tile, columns: u16) {
        let [left, right] = columns.to_le_bytes().map(|half| u64::from(half != 0));
        let (three, first) = (left | (left | right) << 1 | right << 2, tile - 1);
        self.0[first / 64] |= three << (first % 64);
        self.0[first / 64 + 1] |= three >> 1 >> (63 - first % 64);
    }

    /// Takes the tiles out, in order.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = Tile> {
        let mut index = 0;
        std::iter::from_fn(move || {
            while *self.0.get(index)? == 0 {
                index += 1;
            }
            let word = self.0[index];
            self.0[index] = word & (word - 1);
            Some(64 * index + word.trailing_zeros() as usize)
        })
    }
}
