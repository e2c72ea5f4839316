//! The table of families. Each builds its board in one orientation; the harness turns it.

mod blast;
mod corridors;
mod hard;
mod mistakes;
mod noise;
mod paint;

#[cfg(test)]
pub use noise::scattered;

use super::board::{Board, MIN_SIZE};
use crate::task::{Family, Generated, Param, Params, Rng};

type Made = Result<Generated<Board>, String>;

const fn family(
    name: &'static str,
    min_size: usize,
    params: &'static [Param],
    generate: fn(usize, &Params, &mut Rng) -> Made,
    breaks: &'static str,
) -> Family<Board> {
    Family { name, breaks, min_size, params, generate }
}

#[rustfmt::skip]
pub const ALL: &[Family<Board>] = &[
    family("random", MIN_SIZE, &[noise::BRICK, noise::ROCK], noise::random,
        "nothing in particular: independent cells, P and K in cleared corners"),
    family("scattered", MIN_SIZE, &[], noise::scattered,
        "untested corner cases: any density, P and K anywhere"),
    family("percolation", MIN_SIZE, &[], noise::percolation,
        "searches that count on short or straight ways: barely connected"),
    family("interior", 4, &[], noise::interior,
        "code that expects P and K at the edge: barely connected, both far inside"),
    family("empty", MIN_SIZE, &[], noise::empty,
        "code that needs a brick to bomb, or queues a cell twice"),
    family("bricks", MIN_SIZE, &[], noise::bricks,
        "blasts that stop at a brick; tracing a blast from every cell"),
    family("detour", 5, &[], noise::detour,
        "searches that head for the goal: open rooms with doors at opposite ends"),
    family("maze", 3, &[corridors::MAZE_BRICK], corridors::maze,
        "branch prediction and greedy bombs: many shortcuts, one best"),
    family("serpentine", 3, &[corridors::WALL_BRICK], corridors::serpentine,
        "recursion, short buffers and 16-bit distances: about n²/2 moves"),
    family("spiral", 3, &[corridors::WALL_BRICK], corridors::spiral,
        "sweeping until nothing changes: about n²/2 moves, ending at the centre"),
    family("diagonal-snake", 3, &[corridors::WALL_BRICK], corridors::diagonal_snake,
        "buffers sized for n²/2 moves: about 2n²/3, with a turn at each"),
    family("labyrinth", 3, &[corridors::WALL_BRICK], hard::labyrinth,
        "branch prediction and wide fronts: one corridor of n²/2 moves that turns at random"),
    family("two-tails", 5, &[], hard::two_tails,
        "pruning: the searches from P and from K must both cover the whole board"),
    family("sealed-maze", 3, &[], hard::sealed_maze,
        "flood fills from P that look for NIE: found only after a whole maze"),
    family("sealed", 3, &[], blast::sealed,
        "slow or wrong NIE: a wall of rock, found after half the board"),
    family("two-bombs", 5, &[], blast::two_bombs,
        "a second use of the bomb: NIE, though only bricks are in the way"),
    family("both-arms", 4, &[], blast::both_arms,
        "blasts along one line only: the route turns at the bomb"),
    family("bomb-on-brick", 3, &[], blast::bomb_on_brick,
        "bombs on empty cells only: one brick is the only place that works"),
    family("bomb-on-end", 3, &[], blast::bomb_on_end,
        "blasts or bombs that shun P and K: no other empty cell works"),
    family("standing-brick", 6, &[], mistakes::standing_brick,
        "a path traced back through a brick that still stands"),
    family("through-rock", 4, &[], mistakes::through_rock,
        "a sweep that carries on across a rock"),
    family("sweep-direction", 3, &[], mistakes::sweep_direction,
        "one wrong sweep of the four; a board needs two, so use every symmetry"),
    family("unreached", 4, &[], mistakes::unreached,
        "the mark for \"not reached\" used as a distance"),
    family("nearest-entry", 8, &[], mistakes::nearest_entry,
        "a segment entered at its nearest cell, not at the least distance plus offset"),
    family("depth-first", 16, &[], mistakes::depth_first,
        "depth-first depth taken for distance"),
    family("bomb-ignored", 3, &[], mistakes::bomb_ignored,
        "a bomb ignored, or used only when there is no way without it"),
    family("open-field", 11, &[], hard::open_field,
        "searches that stop early: both must cover a board that is nearly all empty"),
    family("rubble", 7, &[], hard::rubble,
        "branch prediction in sweeps: a third of the cells are rock, at random"),
];
