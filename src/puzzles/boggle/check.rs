//! Judges a layout by finding the walk on it.

use super::answer::Cell;
use super::{Layout, Word};
use crate::text::quote;

/// The number of cubes, if the layout spells the word.
pub(super) fn check(word: &Word, layout: &Layout) -> Result<usize, String> {
    let letters = word.letters();
    let spelled = longest_walk(word, layout).len();
    let Some(&stuck) = letters.get(spelled) else { return Ok(layout.count()) };
    let wanted = quote(&[stuck]);
    if layout.cubes().all(|(_, letter)| letter != stuck) {
        return Err(format!("no cube shows {wanted}, letter {} of the word", spelled + 1));
    }
    let recent = quote(&letters[spelled.saturating_sub(12)..spelled]);
    let hint = if letters[spelled - 1] == stuck { " (every step must move)" } else { "" };
    Err(format!(
        "no walk gets past letter {spelled} of {}: after {recent}, no {wanted} is adjacent{hint}",
        letters.len()
    ))
}

/// A walk that spells as much of the word's start as any does.
///
/// A depth-first search that enters each (position, cube) once: linear on a sensible layout, and
/// at most 10,000 × 10,000 entries, a bit each, on any.
pub(super) fn longest_walk(word: &Word, layout: &Layout) -> Vec<Cell> {
    let letters = word.letters();
    let (cells, faces): (Vec<Cell>, Vec<u8>) = layout.cubes().unzip();
    let neighbours: Vec<Vec<usize>> = cells.iter().map(|&cell| touching(&cells, cell)).collect();
    let everywhere: Vec<usize> = (0..cells.len()).collect();

    let mut entered = vec![0u64; (letters.len() * cells.len()).div_ceil(64)];
    let mut choices = vec![everywhere.iter()];
    let (mut walk, mut longest) = (Vec::new(), Vec::new());
    // How many first steps `walk` and `longest` share, so that a record copies only the rest.
    let mut shared = 0;
    while longest.len() < letters.len()
        && let Some(untried) = choices.last_mut()
    {
        let (letter, row) = (letters[walk.len()], walk.len() * cells.len());
        let is_fresh = |bit: usize| entered[bit / 64] >> (bit % 64) & 1 == 0;
        if let Some(&cube) = untried.find(|&&cube| faces[cube] == letter && is_fresh(row + cube)) {
            entered[(row + cube) / 64] |= 1 << ((row + cube) % 64);
            choices.push(neighbours[cube].iter());
            walk.push(cells[cube]);
            if walk.len() > longest.len() {
                longest.truncate(shared);
                longest.extend_from_slice(&walk[shared..]);
                shared = walk.len();
            }
        } else {
            choices.pop();
            walk.pop();
            shared = shared.min(walk.len());
        }
    }
    longest
}

/// The indices of the sorted `cells` that are a king's move from `cell`.
fn touching(cells: &[Cell], cell: Cell) -> Vec<usize> {
    let (row, column) = cell;
    (row - 1..=row + 1)
        .flat_map(|row| (column - 1..=column + 1).map(move |column| (row, column)))
        .filter(|&near| near != cell)
        .filter_map(|near| cells.binary_search(&near).ok())
        .collect()
}

/// Each letter needs a cube, two if it is ever doubled, and one for every eight other letters
/// that stand next to it in the word, because a cube has eight neighbours.
pub(super) fn simple_bound(word: &Word) -> usize {
    let mut beside = [0u128; 128];
    for pair in word.letters().windows(2) {
        beside[usize::from(pair[0])] |= 1 << pair[1];
        beside[usize::from(pair[1])] |= 1 << pair[0];
    }
    let need = |letter: u8| {
        let others = beside[usize::from(letter)];
        let doubled = (others >> letter & 1) as usize;
        (others.count_ones() as usize).div_ceil(8).max(1 + doubled)
    };
    word.distinct().into_iter().map(need).sum()
}
