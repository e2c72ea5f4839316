//! The table of solvers.

mod fast;
mod grid;
mod layered;
mod naive;
mod segments;
#[cfg(test)]
mod tests;

use fearless_simd::Level;

use super::{Answer, Bomberman};
use crate::task::{Solution, SolverEntry, SolverInfo};

pub const ALL: &[SolverEntry<Bomberman>] = &[
    SolverEntry { info: exact("naive", "one search for each bomb, O(n⁴)"), solve: naive::solve },
    SolverEntry {
        info: exact("segments", "two searches and a sweep, O(n²)"),
        solve: |board, _| segments::solve(board),
    },
    SolverEntry {
        info: exact("layered", "one search in blast phases, O(n²)"),
        solve: |board, _| layered::solve(board),
    },
    SolverEntry {
        info: exact("fast", "segments, tuned with SIMD, O(n²)"),
        solve: |board, _| fast::solve(board, Level::new()),
    },
];

/// No two of these solvers share search code, so each is a method of its own.
const fn exact(name: &'static str, about: &'static str) -> SolverInfo {
    SolverInfo { name, about, method: Some(name), anytime: false }
}

fn proved(answer: Answer, work: u64) -> Solution<Answer> {
    Solution { lower_bound: answer.objective(), answer, work }
}
