//! The tuned solver: four bytes a cell on most boards. Its plain twin is `segments`.
//!
//! Each stage costs more than those before it, and runs only if they fail:
//!
//! ```text
//! straight ─── is there a route that never steps away from K? ─── yes: none is shorter
//!    │
//! flood ────── does rock alone part P from K? ─────────────────── yes: NIE
//!    │
//! corridors ── are there only a few forks and bricks? ─────────── yes: solve the graph of those
//!    │
//! tiles ────── distances on foot from P and from K, as far as they can matter, 256 cells a step
//!    │
//! search ───── the rest of those distances, cell by cell, if the front is too thin for tiles
//!    │
//! sweep ────── the bomb with the least sum of the two
//! ```
//!
//! Its work is the number of words, nodes, cells, tiles and rows of blocks that the stages handle.

mod band;
mod bits;
mod block;
mod corridors;
mod field;
mod flood;
mod front;
mod label;
mod pages;
mod retrace;
mod search;
mod straight;
mod sweep;
#[cfg(test)]
mod tests;
mod tiles;

use fearless_simd::{Level, dispatch};

use super::proved;
use crate::puzzles::bomberman::{Answer, Board};
use crate::task::Solution;
use field::Fields;
use label::Label;
use search::Search;

pub fn solve(board: &Board, level: Level) -> Solution<Answer> {
    let mut work = 0;
    let answer = first_stage_to_answer(board, level, &mut work);
    proved(answer, work)
}

fn first_stage_to_answer(board: &Board, level: Level, work: &mut u64) -> Answer {
    if let Some(answer) = dispatch!(level, _ => straight::route(board, work)) {
        return answer;
    }
    if dispatch!(level, _ => flood::parts_ends(board, work)) {
        return Answer::IMPOSSIBLE;
    }
    let most_nodes = board.size().pow(2) / corridors::CELLS_PER_NODE;
    if let Some(answer) = follow_corridors(board, level, most_nodes, work) {
        return answer;
    }
    join_searches(board, level, board.size().pow(2) / tiles::CELLS_PER_SPARE_STEP, work)
}

fn follow_corridors(
    board: &Board,
    level: Level,
    most_nodes: usize,
    work: &mut u64,
) -> Option<Answer> {
    dispatch!(level, _ => corridors::solve(board, most_nodes, work))
}

/// Solves any board.
fn join_searches(board: &Board, level: Level, spare_steps: usize, work: &mut u64) -> Answer {
    let (mut fields, mut search) = start_search(board, level, spare_steps, work);
    if search.run(&mut fields) {
        finish(board, level, &fields, &search, work)
    } else {
        finish_wide(board, level, fields, search, work)
    }
}

/// Searches on tiles for as long as that pays.
fn start_search<'a>(
    board: &'a Board,
    level: Level,
    spare_steps: usize,
    work: &mut u64,
) -> (Fields<u16>, Search<'a>) {
    let (fields, front) = dispatch!(level, simd => tiles::search(simd, board, spare_steps, work));
    let search = Search::new(board, &fields, front);
    (fields, search)
}

/// Carries on in 32 bits, which hold any route.
fn finish_wide(
    board: &Board,
    level: Level,
    narrow: Fields<u16>,
    mut search: Search,
    work: &mut u64,
) -> Answer {
    let mut fields = dispatch!(level, _ => narrow.widen());
    search.run(&mut fields);
    finish(board, level, &fields, &search, work)
}

fn finish<L: Label>(
    board: &Board,
    level: Level,
    fields: &Fields<L>,
    search: &Search,
    work: &mut u64,
) -> Answer {
    let mut best = search.best;
    *work += search.expanded;
    if search.has_bricks {
        best = dispatch!(level, simd => sweep::improve(simd, fields, board, best, work));
    }
    best.map_or(Answer::IMPOSSIBLE, |best| retrace::answer(fields, board, best))
}
