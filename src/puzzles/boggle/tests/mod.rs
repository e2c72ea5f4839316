//! Tests of the puzzle as the harness sees it.

mod families;
mod formats;
mod proof;
mod solvers;

use serde::Deserialize;

use super::{Boggle, Layout, Word, check, cubes};
use crate::task::{Control, Puzzle, Solution};

/// A word with recorded bounds.
#[derive(Deserialize)]
struct Known {
    word: String,
    lower: usize,
    upper: usize,
    layout: Vec<String>,
}

fn known_words() -> impl Iterator<Item = Known> {
    let table = include_str!("../../../../datasets/fixtures/boggle-optima.jsonl");
    parse_known(table)
}

/// The portfolio's best results on the words that the table leaves open.
fn open_words() -> impl Iterator<Item = Known> {
    parse_known(include_str!("../../../../datasets/fixtures/boggle-open.jsonl"))
}

fn parse_known(table: &str) -> impl Iterator<Item = Known> {
    table.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn word(text: &str) -> Word {
    text.parse().unwrap()
}

/// Runs a solver and checks that its layout is valid and no smaller than its bound.
fn run(solver: &str, word: &Word, control: &Control) -> Solution<Layout> {
    let row = Boggle::SOLVERS.iter().find(|row| row.info.name == solver).unwrap();
    let solution = (row.solve)(word, control);
    let worth = Boggle::check(word, &solution.answer);
    assert!(worth.is_ok(), "{solver} on {word}: {worth:?}\n{}", solution.answer);
    assert!(Ok(solution.lower_bound) <= worth, "{solver} on {word}");
    solution
}

/// The optimum as proved by `solver`.
fn optimum(solver: &str, word: &Word) -> usize {
    let solution = run(solver, word, &Control::UNLIMITED);
    assert_eq!(solution.lower_bound, cubes(solution.answer.count()), "{solver} on {word}");
    solution.answer.count()
}
