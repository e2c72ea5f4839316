//! Minimal Boggle: lay the fewest lettered cubes so that king moves spell a word.

mod answer;
mod check;
mod families;
mod input;
mod picture;
mod proof;
mod solvers;
#[cfg(test)]
mod tests;
mod variants;

use std::io::Read;
use std::time::Duration;

pub use answer::Layout;
pub use input::Word;

use crate::objective::Objective;
use crate::task::picture::Picture;
use crate::task::{Family, Puzzle, Rng, SolverEntry};
use crate::text::ParseError;

/// The puzzle of the smallest Boggle board for one word.
pub struct Boggle;

impl Puzzle for Boggle {
    type Input = Word;
    type Answer = Layout;

    const NAME: &'static str = "boggle";
    const ABOUT: &'static str = "the fewest lettered cubes on which king moves spell a word";
    const UNIT: &'static str = "cubes";
    const STATED_SIZE: usize = 1000;
    const MAX_SIZE: usize = input::LONGEST;
    const SYMMETRIES: usize = variants::SYMMETRIES;

    const SOLVERS: &'static [SolverEntry<Self>] = solvers::ALL;
    const FAMILIES: &'static [Family<Word>] = families::ALL;
    const REFERENCES: &'static [&'static str] = &["portfolio", "dp"];
    const MIN_REFERENCE_TIME: Duration = Duration::from_secs(1);
    const DEFAULT_LIMIT: Option<Duration> = Some(Duration::from_secs(10));

    fn read(source: &mut dyn Read) -> Result<Word, ParseError> {
        Word::read(source)
    }

    fn write(word: &Word) -> Vec<u8> {
        [word.letters(), b"\n"].concat()
    }

    fn size(word: &Word) -> usize {
        word.letters().len()
    }

    fn read_answer(text: &[u8]) -> Result<Layout, ParseError> {
        Layout::read(text)
    }

    fn write_answer(layout: &Layout) -> Vec<u8> {
        layout.to_string().into_bytes()
    }

    fn objective(layout: &Layout) -> Objective {
        cubes(layout.count())
    }

    fn check(word: &Word, layout: &Layout) -> Result<Objective, String> {
        check::check(word, layout).map(cubes)
    }

    fn simple_bound(word: &Word) -> Objective {
        cubes(check::simple_bound(word))
    }

    fn symmetry(word: Word, which: usize) -> Word {
        variants::symmetry(word, which)
    }

    fn shrink(word: &Word) -> Box<dyn Iterator<Item = Word> + Send + '_> {
        Box::new(variants::shrink(word))
    }

    fn mutate(word: &Word, rng: &mut Rng) -> Word {
        variants::mutate(word, rng)
    }

    fn picture(word: &Word, layout: Option<&Layout>) -> Picture {
        picture::draw(word, layout)
    }

    fn proof(word: &Word, layout: &Layout) -> Result<String, String> {
        proof::layout_exists(word.letters(), layout.count() - 1)
    }
}

fn cubes(count: usize) -> Objective {
    Objective::Value(count as u64)
}
