//! Chooses the blocks that the sweep handles in each band of rows, 64 columns at a time.

use fearless_simd::Simd;

use super::bits::{Carry, spread_along_row};
use super::field::Fields;
use super::label::Label;
use crate::puzzles::bomberman::board::Terrain;

/// With a brick for so many columns, most blocks of a band touch a segment that holds one.
const COLUMNS_PER_BRICK: usize = 6;

pub struct Band {
    /// The first column of each chosen block. They cover every row segment that holds a brick next
    /// to a cell that a search has seen.
    pub chosen: Vec<usize>,
    /// The columns that have had no rock between their last chosen block and this band.
    pub linked: Vec<u64>,
    /// The same for the next band.
    still_linked: Vec<u64>,
    /// The columns whose bricks count.
    near_seen: Vec<u64>,
    /// The columns of the segments that hold such a brick.
    wanted: Vec<u64>,
    seeds: Vec<u64>,
}

impl Band {
    pub fn new(terrain: &Terrain) -> Self {
        let [linked, still_linked, near_seen, wanted, seeds] =
            std::array::from_fn(|_| vec![0; terrain.soft.row(0).len()]);
        Self { chosen: Vec::new(), linked, still_linked, near_seen, wanted, seeds }
    }

    /// Moves on to the next band down, which starts at `top`.
    #[inline(always)]
    pub fn choose<S: Simd, L: Label>(
        &mut self,
        simd: S,
        terrain: &Terrain,
        fields: &Fields<L>,
        top: usize,
    ) {
        let rows = top..terrain.size.min(top + L::BLOCK);
        let bricks_of = |row| {
            terrain.soft.row(row).iter().zip(terrain.open.row(row)).map(|(soft, open)| soft & !open)
        };
        let mut bricks = 0;
        self.linked.copy_from_slice(&self.still_linked);
        for row in rows.clone() {
            for (linked, soft) in self.still_linked.iter_mut().zip(terrain.soft.row(row)) {
                *linked &= soft;
            }
            for word in bricks_of(row) {
                bricks += word.count_ones() as usize;
            }
        }

        self.chosen.clear();
        self.near_seen.fill(u64::MAX);
        if bricks * COLUMNS_PER_BRICK > terrain.size {
            // Two rows are enough to tell that the searches have been nearly everywhere.
            fields.mark_seen(simd, top, 2, &mut self.near_seen);
            if 3 * widen_by_one(&mut self.near_seen) > 2 * terrain.size {
                self.chosen.extend((0..terrain.size).step_by(L::BLOCK));
                self.still_linked.fill(u64::MAX);
                return;
            }
            fields.mark_seen(simd, top, L::BLOCK + 2, &mut self.near_seen);
            widen_by_one(&mut self.near_seen);
        }
        self.wanted.fill(0);
        for row in rows {
            let words = self.near_seen.iter().zip(bricks_of(row));
            for (seeds, (near, bricks)) in self.seeds.iter_mut().zip(words) {
                *seeds = bricks & near;
            }
            spread_along_row(&mut self.seeds, &mut self.wanted, terrain.soft.row(row));
        }
        self.choose_wanted::<L>();
    }

    /// Chooses each block that has a wanted column.
    #[inline(always)]
    fn choose_wanted<L: Label>(&mut self) {
        let whole_block = (1 << L::BLOCK) - 1;
        for (word, (wanted, linked)) in self.wanted.iter().zip(&mut self.still_linked).enumerate() {
            let smeared = (0..L::BLOCK).fold(0, |smeared, by| smeared | wanted >> by);
            let mut firsts = smeared & (u64::MAX / whole_block);
            *linked |= firsts * whole_block;
            while firsts != 0 {
                self.chosen.push(64 * word + firsts.trailing_zeros() as usize);
                firsts &= firsts - 1;
            }
        }
    }
}

/// Adds the columns next to each of `columns`, and returns how many there are then.
#[inline(always)]
fn widen_by_one(columns: &mut [u64]) -> usize {
    let (mut carry, mut count) = (Carry::default(), 0);
    for word in 0..columns.len() {
        let (here, next) = (columns[word], columns.get(word + 1).unwrap_or(&0));
        columns[word] = here | carry.step(here) | here >> 1 | next << 63;
        count += columns[word].count_ones() as usize;
    }
    count
}
