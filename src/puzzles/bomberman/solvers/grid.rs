//! The board as the plain solvers like it: a byte a cell, numbered in reading order within a border
//! of rock, so that no move needs a test for the edge.

use crate::puzzles::bomberman::board::{Board, Cell, Spot, Way};

pub struct Grid {
    pub cells: Vec<Cell>,
    pub start: usize,
    pub goal: usize,
    width: usize,
}

impl Grid {
    pub fn new(board: &Board) -> Self {
        let (size, width) = (board.size(), board.size() + 2);
        let number = |(row, column): Spot| (row + 1) * width + column + 1;
        let mut cells = vec![Cell::Rock; width * width];
        for row in 0..size {
            for (column, cell) in cells[number((row, 0))..][..size].iter_mut().enumerate() {
                *cell = board.terrain().cell((row, column));
            }
        }
        Self { cells, start: number(board.start()), goal: number(board.goal()), width }
    }

    pub fn spot(&self, at: usize) -> Spot {
        (at / self.width - 1, at % self.width - 1)
    }

    pub fn step(&self, at: usize, way: Way) -> usize {
        match way {
            Way::Left => at - 1,
            Way::Right => at + 1,
            Way::Up => at - self.width,
            Way::Down => at + self.width,
        }
    }

    /// The cells from `at` itself to the last one before a rock.
    pub fn ray(&self, at: usize, way: Way) -> impl Iterator<Item = usize> {
        let line = std::iter::successors(Some(at), move |&at| {
            (self.cells[at] != Cell::Rock).then(|| self.step(at, way))
        });
        line.take_while(|&at| self.cells[at] != Cell::Rock)
    }
}
