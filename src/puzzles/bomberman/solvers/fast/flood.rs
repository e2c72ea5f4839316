//! Proves `NIE` where rock alone parts P from K, in O(n²/64) time.
//!
//! It floods everything but rock from P, a row at a time, in passes that run down and up by turns.
//! An open region fills in a few passes. A winding one would take many, so the flood gives up, and
//! tries from K instead.

use super::bits::spread_along_row;
use crate::puzzles::bomberman::Board;
use crate::puzzles::bomberman::board::{Plane, Spot};

/// The flood gives up after so many passes, or after this many rows for each row of the board.
const MOST_PASSES: usize = 16;
const MOST_VISITS: usize = 3;

/// `false` proves nothing.
#[inline(always)]
pub fn parts_ends(board: &Board, work: &mut u64) -> bool {
    for (source, target) in [(board.start(), board.goal()), (board.goal(), board.start())] {
        if let Some(is_reached) = reaches(board, source, target, work) {
            return !is_reached;
        }
    }
    false
}

/// `None` if the flood gives up.
#[inline(always)]
fn reaches(board: &Board, source: Spot, target: Spot, work: &mut u64) -> Option<bool> {
    let (size, soft) = (board.size(), &board.terrain().soft);
    let mut wet = Plane::new(size);
    let mut front = vec![0; soft.row(0).len()];
    // The rows that have changed since they were last poured into the row above, and below.
    let mut fresh = vec![[false; 2]; size];
    let (start_row, start_column) = source;
    front[start_column / 64] = 1 << (start_column % 64);
    spread_along_row(&mut front, wet.row_mut(start_row), soft.row(start_row));
    fresh[start_row] = [true; 2];

    let mut visits = 0;
    for pass in 0..MOST_PASSES {
        let down = pass % 2 == 0;
        for step in 1..size {
            let (from, to) = if down { (step - 1, step) } else { (size - step, size - step - 1) };
            if std::mem::take(&mut fresh[from][usize::from(down)]) {
                visits += 1;
                *work += front.len() as u64;
                for ((front, from), to) in front.iter_mut().zip(wet.row(from)).zip(wet.row(to)) {
                    *front = from & !to;
                }
                if spread_along_row(&mut front, wet.row_mut(to), soft.row(to)) {
                    fresh[to] = [true; 2];
                }
                if wet.get(target) {
                    return Some(true);
                }
                if visits > MOST_VISITS * size {
                    return None;
                }
            }
        }
        // The first and last rows have nowhere to pour.
        (fresh[0][0], fresh[size - 1][1]) = (false, false);
        if !fresh.as_flattened().contains(&true) {
            return Some(wet.get(target));
        }
    }
    None
}
