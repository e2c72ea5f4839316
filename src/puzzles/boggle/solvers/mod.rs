//! The Boggle solvers.

mod bounds;
mod dp;
mod heuristic;
mod naive;
mod portfolio;
mod progress;
mod propagate;
mod spelling;
mod window;

use super::answer::Cell;
use super::{Boggle, Layout, cubes};
use crate::task::{Solution, SolverEntry, SolverInfo};

pub(super) const ALL: &[SolverEntry<Boggle>] = &[
    SolverEntry {
        info: SolverInfo {
            name: "naive",
            about: "tries every walk",
            method: Some("naive"),
            anytime: false,
        },
        solve: naive::solve,
    },
    SolverEntry {
        info: SolverInfo {
            name: "dp",
            about: "dynamic programming on prefixes",
            method: Some("dp"),
            anytime: false,
        },
        solve: dp::solve,
    },
    SolverEntry {
        info: SolverInfo {
            name: "propagate",
            about: "constraint propagation",
            method: Some("propagate"),
            anytime: false,
        },
        solve: propagate::solve,
    },
    SolverEntry {
        info: SolverInfo {
            name: "heuristic",
            about: "beam search and annealing",
            method: Some("propagate"),
            anytime: true,
        },
        solve: heuristic::solve,
    },
    SolverEntry {
        info: SolverInfo {
            name: "portfolio",
            about: "propagate and heuristic in turn",
            method: Some("propagate"),
            anytime: true,
        },
        solve: portfolio::solve,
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
