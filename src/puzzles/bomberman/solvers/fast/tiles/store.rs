//! The labels of each tile, kept as bits until the search on tiles stops.
//!
//! A tile's record has one vector for each binary digit of its labels. All unseen cells carry the
//! label that the next step will give, and a cell keeps it by leaving them. In Gray code just one
//! digit differs from one label to the next, so a step changes one vector.
//!
//! A record lies where the tile's 16 rows of labels will be: the unseen cells in the first row, and
//! the digits in the others, from the lowest.

use fearless_simd::prelude::*;
use fearless_simd::{mask16x16, u16x16};

use super::super::field::{EDGE, Fields, Side};
use super::super::label::Label;
use super::layout::{Layout, Tile};
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::Spot;

const DIGITS: usize = EDGE - 1;
pub const MOST_LABEL: u32 = (1 << DIGITS) - 1;

/// A vector in memory.
type Row = [u16; EDGE];

#[derive(Clone, Copy)]
enum State {
    /// The front has never come near, and the record is all zeros.
    Untouched,
    /// Off the board.
    Blank,
    /// The record starts with vector `at` of the labels, and its unseen cells carry `label`.
    Loaded { at: u32, label: u16 },
}

pub struct Store<'a> {
    board: &'a Board,
    layout: Layout,
    fields: Fields<u16>,
    states: Vec<State>,
}

/// The labels, seen as the vectors of records.
pub struct Records<'a> {
    vectors: &'a mut [Row],
    stride: usize,
}

impl<'a> Records<'a> {
    #[inline(always)]
    fn of(fields: &'a mut Fields<u16>) -> Self {
        Self { stride: fields.stride / EDGE, vectors: fields.labels.as_chunks_mut().0 }
    }

    #[inline(always)]
    fn row(&mut self, at: u32, row: usize) -> &mut Row {
        &mut self.vectors[at as usize + row * self.stride]
    }

    #[inline(always)]
    pub fn unseen(&mut self, at: u32) -> &mut Row {
        self.row(at, 0)
    }

    /// Flips, for `cells`, the digit that stands where `number` has its lowest one. That takes the
    /// Gray code of `number - 1` to that of `number`.
    #[inline(always)]
    pub fn flip_digit<S: Simd>(&mut self, simd: S, at: u32, number: u32, cells: u16x16<S>) {
        let digit = self.row(at, 1 + number.trailing_zeros() as usize);
        (u16x16::load_array_ref(simd, digit) ^ cells).store_slice(digit);
    }

    /// Turns a record into its tile's labels.
    #[inline(always)]
    fn decode<S: Simd>(&mut self, simd: S, at: u32) {
        // The label of an unseen cell is all ones.
        let mut vectors = [u16x16::load_array_ref(simd, self.unseen(at)); EDGE];
        let mut binary = u16x16::splat(simd, 0);
        for digit in (0..DIGITS).rev() {
            binary ^= u16x16::load_array_ref(simd, self.row(at, 1 + digit));
            vectors[digit] |= binary;
        }
        // In each lane, move bit `b` of vector `v` to bit `v` of vector `b`.
        swap_quarters(&mut vectors, 8, 0x00FF);
        swap_quarters(&mut vectors, 4, 0x0F0F);
        swap_quarters(&mut vectors, 2, 0x3333);
        swap_quarters(&mut vectors, 1, 0x5555);
        for (row, labels) in vectors.iter().enumerate() {
            labels.store_slice(self.row(at, row));
        }
    }
}

impl<'a> Store<'a> {
    pub fn new(board: &'a Board, layout: Layout) -> Self {
        let states = vec![State::Untouched; layout.count()];
        Self { board, layout, fields: Fields::of_walls(board.size()), states }
    }

    #[inline(always)]
    pub fn records(&mut self) -> Records<'_> {
        Records::of(&mut self.fields)
    }

    /// Readies a tile for the steps that take its unseen cells from the label `first` to `last`.
    /// Returns where its record is, unless no cell is unseen.
    #[inline(always)]
    pub fn wake<S: Simd>(&mut self, simd: S, tile: Tile, first: u32, last: u32) -> Option<u32> {
        if let State::Untouched = self.states[tile] {
            self.states[tile] = self.load(simd, tile, first);
        }
        let State::Loaded { at, label } = &mut self.states[tile] else { return None };
        let mut records = Records::of(&mut self.fields);
        let unseen = u16x16::load_array_ref(simd, records.unseen(*at));
        let mut digits = gray_code(u32::from(*label)) ^ gray_code(first);
        *label = last as u16;
        while digits != 0 {
            records.flip_digit(simd, *at, digits, unseen);
            digits &= digits - 1;
        }
        (!is_empty(unseen)).then_some(*at)
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, tile: Tile, label: u32) -> State {
        let (side, (top, left)) = self.layout.corner(tile);
        if !self.board.terrain().contains((top, left)) {
            return State::Blank;
        }
        let mut open = u16x16::splat(simd, 0);
        for row in (top..self.board.size().min(top + EDGE)).rev() {
            open = empty_cells(simd, self.board, (row, left)).select(open + open + 1, open + open);
        }
        let at = (self.fields.index(side, (top, left)) / EDGE) as u32;
        let mut records = self.records();
        open.store_slice(records.unseen(at));
        // Writing every digit brings the record into the cache, and nothing has to wait for it.
        for digit in 0..DIGITS {
            let is_one = gray_code(label) >> digit & 1;
            (open * is_one as u16).store_slice(records.row(at, 1 + digit));
        }
        State::Loaded { at, label: label as u16 }
    }

    /// Whether any of some empty `cells` has been seen in `tile`.
    #[inline(always)]
    pub fn has_seen_any<S: Simd>(&mut self, simd: S, tile: Tile, cells: u16x16<S>) -> bool {
        let State::Loaded { at, .. } = self.states[tile] else { return false };
        !is_empty(cells & !u16x16::load_array_ref(simd, self.records().unseen(at)))
    }

    /// Turns the records into labels. If the search `is_done`, untouched tiles stay walls.
    #[inline(always)]
    pub fn into_fields<S: Simd>(mut self, simd: S, is_done: bool) -> Fields<u16> {
        let size = self.board.size();
        for side in Side::BOTH {
            for top in (0..size).step_by(EDGE) {
                for left in (0..size).step_by(EDGE) {
                    match self.states[self.layout.tile(side, (top, left))] {
                        State::Loaded { at, .. } => self.records().decode(simd, at),
                        _ if is_done => {}
                        _ => self.mark_unseen(simd, side, (top, left)),
                    }
                }
            }
        }
        self.fields
    }

    #[inline(always)]
    fn mark_unseen<S: Simd>(&mut self, simd: S, side: Side, (top, left): Spot) {
        let (board, at) = (self.board, (self.fields.index(side, (top, left)) / EDGE) as u32);
        let [unseen, wall] = [u16x16::splat(simd, u16::unseen()), u16x16::splat(simd, u16::WALL)];
        let mut records = self.records();
        for row in 0..EDGE.min(board.size() - top) {
            let labels = empty_cells(simd, board, (top + row, left)).select(unseen, wall);
            labels.store_slice(records.row(at, row));
        }
    }
}

fn gray_code(number: u32) -> u32 {
    number ^ number >> 1
}

/// Which cells are empty in one row of a tile.
#[inline(always)]
fn empty_cells<S: Simd>(simd: S, board: &Board, (row, left): Spot) -> mask16x16<S> {
    let open = &board.terrain().open;
    let bit = row * open.row_bits() + left;
    mask16x16::from_bitmask(simd, open.words()[bit / 64] >> (left % 64))
}

/// Within each square of twice `width`, swaps the two quarters that are off the diagonal.
#[inline(always)]
fn swap_quarters<S: Simd>(vectors: &mut [u16x16<S>; EDGE], width: usize, low_halves: u16) {
    for pair in 0..EDGE / 2 {
        let first = pair / width * 2 * width + pair % width;
        let differing = (vectors[first] >> width as u32 ^ vectors[first + width]) & low_halves;
        vectors[first] ^= differing << width as u32;
        vectors[first + width] ^= differing;
    }
}

#[inline(always)]
fn is_empty<S: Simd>(cells: u16x16<S>) -> bool {
    cells.simd_eq(0).all_true()
}
