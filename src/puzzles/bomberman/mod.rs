//! Bomberman: set one bomb, then walk from P to K in the fewest moves.

mod answer;
mod board;
mod check;
mod families;
mod input;
mod mutate;
mod picture;
mod shrink;
mod solvers;
mod symmetry;
#[cfg(test)]
mod testing;

use std::io::Read;
use std::time::Duration;

pub use answer::Answer;
pub use board::Board;

use crate::objective::Objective;
use crate::task::picture::Picture;
use crate::task::{Family, Puzzle, Rng, SolverEntry};
use crate::text::ParseError;

/// The task Bomberman of the XXIX Polish Olympiad in Informatics.
#[derive(Debug, Clone, Copy)]
pub struct Bomberman;

impl Puzzle for Bomberman {
    type Input = Board;
    type Answer = Answer;

    const NAME: &'static str = "bomberman";
    const ABOUT: &'static str = "set one bomb, then walk from P to K in the fewest moves";
    const UNIT: &'static str = "moves";
    const STATED_SIZE: usize = 1000;
    const MAX_SIZE: usize = board::MAX_SIZE;
    const SYMMETRIES: usize = symmetry::COUNT;

    const SOLVERS: &'static [SolverEntry<Self>] = solvers::ALL;
    const FAMILIES: &'static [Family<Board>] = families::ALL;
    const REFERENCES: &'static [&'static str] = &["fast", "segments", "layered"];
    const MIN_REFERENCE_TIME: Duration = Duration::from_secs(600);
    const DEFAULT_LIMIT: Option<Duration> = None;

    fn read(source: &mut dyn Read) -> Result<Board, ParseError> {
        input::read(source)
    }

    fn write(board: &Board) -> Vec<u8> {
        input::write(board)
    }

    fn size(board: &Board) -> usize {
        board.size()
    }

    fn read_answer(text: &[u8]) -> Result<Answer, ParseError> {
        answer::read(text)
    }

    fn write_answer(answer: &Answer) -> Vec<u8> {
        answer::write(answer)
    }

    fn objective(answer: &Answer) -> Objective {
        answer.objective()
    }

    fn check(board: &Board, answer: &Answer) -> Result<Objective, String> {
        check::check(board, answer)
    }

    fn simple_bound(board: &Board) -> Objective {
        Objective::Value(board.span() as u64)
    }

    fn symmetry(board: Board, which: usize) -> Board {
        symmetry::apply(board, which)
    }

    fn shrink(board: &Board) -> Box<dyn Iterator<Item = Board> + Send + '_> {
        Box::new(shrink::candidates(board))
    }

    fn mutate(board: &Board, rng: &mut Rng) -> Board {
        mutate::mutate(board, rng)
    }

    fn picture(board: &Board, answer: Option<&Answer>) -> Picture {
        picture::draw(board, answer)
    }
}
