//! The Boggle solvers.

mod dp;
mod naive;

use super::answer::Cell;
use super::{Boggle, Layout, cubes};
use crate::puzzle::{Solution, Solver, SolverInfo};

pub(super) const ALL: &[Solver<Boggle>] = &[
    Solver {
        info: SolverInfo {
            name: "naive",
            about: "tries every walk",
            method: "naive",
            anytime: false,
        },
        solve: naive::solve,
    },
    Solver {
        info: SolverInfo {
            name: "dp",
            about: "places cubes along the word, keeping the set of cubes where the prefix can end",
            method: "dp",
            anytime: false,
        },
        solve: dp::solve,
    },
];

const KING_MOVES: [Cell; 8] =
    [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];

fn solution(answer: Layout, lower: usize, work: u64) -> Solution<Layout> {
    Solution { answer, lower_bound: cubes(lower), work }
}

/// The layout of cubes that a solver has placed.
fn layout(cubes: impl IntoIterator<Item = (Cell, u8)>) -> Layout {
    Layout::from_cubes(cubes).expect("a solver puts one cube on a cell, and few enough")
}
