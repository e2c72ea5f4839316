//! One breadth-first search over (cell, phase): O(n²) time and memory.
//!
//! The bomb is not chosen first. The walker carries the story of the blast along, and each phase
//! allows only the moves that some one bomb would make lawful:
//!
//! ```text
//!        onto a brick             turn: the bomb is here              onto an empty cell
//! Before ───────────► FirstArm ─────────────────────────► SecondArm ───────────────────► After
//!                         └────────────────── onto an empty cell ──────────────────────────┘
//! ```
//!
//! No best route needs more: between its first brick and its last, nothing is shorter than to
//! follow the blast. Its work is the number of states expanded.

use std::collections::VecDeque;
use std::sync::LazyLock;

use super::grid::Grid;
use super::proved;
use crate::puzzles::bomberman::board::{Cell, Way};
use crate::puzzles::bomberman::{Answer, Board};
use crate::task::Solution;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Before,
    FirstArmInRow,
    FirstArmInColumn,
    SecondArmInRow,
    SecondArmInColumn,
    After,
}

use Phase::*;

const PHASES: [Phase; 6] =
    [Before, FirstArmInRow, FirstArmInColumn, SecondArmInRow, SecondArmInColumn, After];

/// The phases that a move can lead to.
fn successors(phase: Phase, way: Way, onto: Cell) -> [Option<Phase>; 2] {
    let in_row = matches!(way, Way::Left | Way::Right);
    let off_blast = (onto == Cell::Empty).then_some(After);
    match (phase, onto) {
        (_, Cell::Rock) => [None, None],
        (Before, Cell::Empty) => [Some(Before), None],
        (Before, Cell::Brick) => [Some(FirstArmInRow), Some(FirstArmInColumn)],
        (FirstArmInRow, _) => [Some(if in_row { phase } else { SecondArmInColumn }), off_blast],
        (FirstArmInColumn, _) => [Some(if in_row { SecondArmInRow } else { phase }), off_blast],
        (SecondArmInRow, _) => [in_row.then_some(phase), off_blast],
        (SecondArmInColumn, _) => [(!in_row).then_some(phase), off_blast],
        (After, _) => [None, off_blast],
    }
}

/// [`successors`] by phase, way and cell. Looking them up spares the search its branches.
type Table = [[[[Option<Phase>; 2]; 3]; Way::ALL.len()]; PHASES.len()];

static SUCCESSORS: LazyLock<Table> = LazyLock::new(|| {
    let cells = [Cell::Empty, Cell::Brick, Cell::Rock];
    PHASES.map(|phase| Way::ALL.map(|way| cells.map(|onto| successors(phase, way, onto))))
});

/// How a state was first reached: the earlier phase and the move, in one byte.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Arrival(u8);

impl Arrival {
    const NEVER: Self = Self(u8::MAX);

    fn new(from: Phase, way_index: usize) -> Self {
        Self(from as u8 * 4 + way_index as u8)
    }

    fn parts(self) -> (Phase, Way) {
        (PHASES[usize::from(self.0 / 4)], Way::ALL[usize::from(self.0 % 4)])
    }
}

type Arrivals = [Arrival; PHASES.len()];

pub fn solve(board: &Board) -> Solution<Answer> {
    let grid = Grid::new(board);
    let mut arrivals = vec![[Arrival::NEVER; PHASES.len()]; grid.cells.len()];
    arrivals[grid.start][Before as usize] = Arrival::new(Before, 0);
    let mut queue = VecDeque::from([(grid.start, Before)]);
    let (table, mut work) = (&*SUCCESSORS, 0);
    while let Some((here, phase)) = queue.pop_front() {
        if here == grid.goal {
            return proved(retrace(&grid, &arrivals, phase), work);
        }
        work += 1;
        for (way_index, by_cell) in table[phase as usize].iter().enumerate() {
            let there = grid.step(here, Way::ALL[way_index]);
            for &next in by_cell[grid.cells[there] as usize].iter().flatten() {
                let arrival = &mut arrivals[there][next as usize];
                if *arrival == Arrival::NEVER {
                    *arrival = Arrival::new(phase, way_index);
                    queue.push_back((there, next));
                }
            }
        }
    }
    proved(Answer::IMPOSSIBLE, work)
}

fn retrace(grid: &Grid, arrivals: &[Arrivals], mut phase: Phase) -> Answer {
    let (mut here, mut bomb, mut moves) = (grid.goal, None, Vec::new());
    while (here, phase) != (grid.start, Before) {
        if matches!(phase, FirstArmInRow | FirstArmInColumn) {
            bomb.get_or_insert(here);
        }
        let (earlier, way) = arrivals[here][phase as usize].parts();
        moves.push(way.letter());
        (here, phase) = (grid.step(here, way.opposite()), earlier);
    }
    moves.reverse();
    Answer::new(grid.spot(bomb.unwrap_or(grid.start)), moves)
}
