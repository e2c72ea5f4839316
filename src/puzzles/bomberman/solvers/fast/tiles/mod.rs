//! Starts the search on tiles of 16 × 16 cells, a bit for each cell and a vector for each tile.
//!
//! One step of a breadth-first search moves the front a cell each way and keeps what is unseen. On
//! bits that is a few shifts for a whole tile, and costs about as much as expanding one cell. In
//! open country a tile's step finds several cells. In a maze it finds less than one, so the search
//! then carries on cell by cell.
//!
//! ```text
//! . . . .      . # . .      . . # .       A round is eight steps, or half a tile. Only
//! . # . .  ─►  # . # .  ─►  . . . #       the tiles that the front can reach in that
//! . . . .      . # . .      # . # .       time take part.
//! ```

mod layout;
mod store;

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u64x4};

use super::field::{EDGE, Fields, Side};
use super::front::Front;
use super::label::NO_WAY;
use super::pages::Pages;
use crate::puzzles::bomberman::Board;
use layout::{Layout, Tile, TileSet};
use store::{MOST_LABEL, Store};

/// The steps in a round. It is even, so a round ends with the front where it began.
const STEPS: u32 = EDGE as u32 / 2;

/// Besides its tiles, a round costs as much as this many more. That counts only once the front has
/// gone as far as `GRACE` times across the board, so that a short corridor is no reason to stop.
const TILES_PER_ROUND: usize = 8;
const GRACE: usize = 5;

/// The search may waste one step for so many cells of the board. That takes it through the
/// corridors that lead to an open field.
pub const CELLS_PER_SPARE_STEP: usize = 24;

/// Labels cells until the search is done, or has taken about `spare_steps` more steps than it has
/// found cells. Without bricks, it also stops once the two sides meet. Returns the labels so far,
/// and the front, which is empty if the search is done.
#[inline(always)]
pub fn search<S: Simd>(
    simd: S,
    board: &Board,
    spare_steps: usize,
    work: &mut u64,
) -> (Fields<u16>, Front) {
    let mut search = TileSearch::new(simd, board);
    let (has_bricks, mut steps, mut found) = (board.has_bricks(), 0, 0);
    while !search.holding.is_empty()
        && search.level + STEPS < MOST_LABEL
        && steps < found + spare_steps
        && (has_bricks || search.known_route == NO_WAY)
    {
        search.wake_tiles();
        search.take_round();
        let is_late = search.level as usize > GRACE * board.size();
        steps += STEPS as usize * (search.awake.len() + usize::from(is_late) * TILES_PER_ROUND);
        found += STEPS as usize * search.review();
    }
    *work += (steps + search.layout.count()) as u64;
    search.finish()
}

struct TileSearch<'a, S: Simd> {
    simd: S,
    board: &'a Board,
    layout: Layout,
    store: Store<'a>,
    /// The distance of the front.
    level: u32,
    /// The front after an even number of steps, then the front after an odd number. A tile that
    /// rests may keep an old front, which is harmless: all its neighbours have been seen.
    fronts: Pages<u16>,
    /// The tiles that hold some of the front.
    holding: Vec<Tile>,
    within_reach: TileSet,
    /// The tiles that take part in the round, and where their records are.
    awake: Vec<(u32, u32)>,
    /// Some walk from P to K takes no more moves than this.
    known_route: u32,
}

impl<'a, S: Simd> TileSearch<'a, S> {
    #[inline(always)]
    fn new(simd: S, board: &'a Board) -> Self {
        let layout = Layout::new(board.size());
        let mut search = Self {
            simd,
            board,
            layout,
            store: Store::new(board, layout),
            level: 0,
            fronts: Pages::new(2 * EDGE * layout.count()),
            holding: Vec::new(),
            within_reach: TileSet::new(&layout),
            awake: Vec::new(),
            known_route: NO_WAY,
        };
        for side in Side::BOTH {
            let (row, column) = side.end(board);
            let (tile, lane, bit) =
                (layout.tile(side, (row, column)), column % EDGE, 1 << (row % EDGE));
            let at = search.store.wake(simd, tile, 1, 1).expect("an end is an empty cell");
            search.store.records().unseen(at)[lane] ^= bit;
            search.fronts[EDGE * tile + lane] = bit;
            search.holding.push(tile);
        }
        search
    }

    #[inline(always)]
    fn front(&self, tile: Tile) -> u16x16<S> {
        u16x16::from_slice(self.simd, &self.fronts[EDGE * tile..][..EDGE])
    }

    /// Lists the tiles that the front can reach in this round, if they have any unseen cells.
    #[inline(always)]
    fn wake_tiles(&mut self) {
        for &tile in &self.holding {
            let front = self.front(tile);
            let upper = !(front << 8).simd_eq(0).to_bitmask() as u16;
            let lower = !(front >> 8).simd_eq(0).to_bitmask() as u16;
            self.within_reach.add_around(tile - self.layout.across, upper);
            self.within_reach.add_around(tile, upper | lower);
            self.within_reach.add_around(tile + self.layout.across, lower);
        }
        self.awake.clear();
        let label = self.level + 1;
        for tile in self.within_reach.drain() {
            if let Some(at) = self.store.wake(self.simd, tile, label, label + STEPS) {
                self.awake.push((tile as u32, at));
            }
        }
    }

    #[inline(always)]
    fn take_round(&mut self) {
        // One side's tiles at a time fit the cache better.
        let awake = std::mem::take(&mut self.awake);
        let from_start = |&(tile, _): &(u32, u32)| self.layout.side(tile as Tile) == Side::Start;
        let (first, second) = awake.split_at(awake.partition_point(from_start));
        for tiles in [first, second] {
            self.take_steps(tiles);
        }
        self.awake = awake;
        self.level += STEPS;
    }

    #[inline(always)]
    fn take_steps(&mut self, tiles: &[(u32, u32)]) {
        let (simd, mut records) = (self.simd, self.store.records());
        let (mut old, mut new) = self.fronts.split_at_mut(EDGE * self.layout.count());
        // Six views of one length, each shifted by a move, share one check of the index.
        let (first, band) = (self.layout.across, EDGE * self.layout.across);
        let count = self.layout.count() - 2 * first;
        for level in self.level + 1..self.level + 1 + STEPS {
            let view = |start: usize| &old[start..].as_chunks().0[..count];
            let (above, below) = (view(0), view(2 * band));
            let (left, here, right) = (view(band - 1), view(band), view(band + 1));
            let found = &mut new[band..].as_chunks_mut::<EDGE>().0[..count];
            for &(tile, record) in tiles {
                let at = tile as usize - first;
                let front = |view: &[[u16; EDGE]]| u16x16::load_array_ref(simd, &view[at]);
                let downwards = front(here) << 1 | front(above) >> 15;
                let upwards = front(here) >> 1 | front(below) << 15;
                let moved = front(left) | front(right) | downwards | upwards;
                let unseen = u16x16::load_array_ref(simd, records.unseen(record));
                (unseen & !moved).store_slice(records.unseen(record));
                records.flip_digit(simd, record, level + 1, unseen);
                (unseen & moved).store_slice(&mut found[at]);
            }
            (old, new) = (new, old);
        }
    }

    /// Lists the tiles that hold the front, and returns the number of its cells.
    ///
    /// It drops the front from a tile if even a straight run from there to the other end would give
    /// a route longer than a known one. The search by cells prunes in the same way, and says why.
    #[inline(always)]
    fn review(&mut self) -> usize {
        let (mut cells, mut kept) = (0, 0);
        self.holding.resize(self.awake.len(), 0);
        for tile in self.awake.iter().map(|&(tile, _)| tile as Tile) {
            let front = self.front(tile);
            let words: u64x4<S> = front.bitcast();
            let mut count = words.as_slice().iter().map(|word| word.count_ones() as usize).sum();
            if self.known_route == NO_WAY {
                if self.store.has_seen_any(self.simd, self.layout.twin(tile), front) {
                    self.known_route = 2 * self.level;
                }
            } else if self.level + self.layout.least_way_on(self.board, tile) > self.known_route {
                self.fronts[EDGE * tile..][..EDGE].fill(0);
                count = 0;
            }
            self.holding[kept] = tile;
            kept += usize::from(count > 0);
            cells += count;
        }
        self.holding.truncate(kept);
        cells
    }

    #[inline(always)]
    fn finish(self) -> (Fields<u16>, Front) {
        let fields = self.store.into_fields(self.simd, self.holding.is_empty());
        let mut cells = Vec::new();
        for &tile in &self.holding {
            let (side, (top, left)) = self.layout.corner(tile);
            for (column, rows) in self.fronts[EDGE * tile..][..EDGE].iter().enumerate() {
                let rows = (0..EDGE).filter(|row| rows >> row & 1 == 1);
                cells.extend(rows.map(|row| fields.index(side, (top + row, left + column)) as u32));
            }
        }
        (fields, Front::new(self.level, cells))
    }
}
