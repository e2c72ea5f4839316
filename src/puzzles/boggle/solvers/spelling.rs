//! A word with its letters numbered and indexed.

use super::{Cell, Layout, layout};
use crate::puzzles::boggle::Word;

/// A set of numbered letters, a bit each.
pub(super) type Letters = u128;

/// Cubes with numbered letters.
pub(super) type Cubes = Vec<(Cell, u8)>;

/// The letters in a set, in order.
pub(super) fn each(mut letters: Letters) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (letters != 0).then(|| letters.trailing_zeros() as usize)?;
        letters ^= 1 << lowest;
        Some(lowest)
    })
}

pub(super) struct Spelling {
    /// The number of the letter at each position.
    pub text: Vec<u8>,
    /// What each letter looks like.
    faces: Vec<u8>,
    /// Where each letter occurs.
    pub positions: Vec<Vec<usize>>,
    /// Where each letter is followed by itself.
    pub doubles: Vec<Vec<usize>>,
    /// The letters that stand next to each letter; itself too, if it is doubled.
    pub partners: Vec<Letters>,
    /// A guess at how much is asked of each letter's cubes, for heuristics only.
    pub load: Vec<f32>,
}

impl Spelling {
    pub fn new(word: &Word) -> Self {
        let faces = word.distinct();
        let mut numbers = [0; 128];
        for (number, &face) in faces.iter().enumerate() {
            numbers[usize::from(face)] = number as u8;
        }
        let text: Vec<u8> = word.letters().iter().map(|&face| numbers[usize::from(face)]).collect();
        let mut positions = vec![Vec::new(); faces.len()];
        for (position, &letter) in text.iter().enumerate() {
            positions[usize::from(letter)].push(position);
        }
        let mut partners: Vec<Letters> = vec![0; faces.len()];
        let mut doubles = vec![Vec::new(); faces.len()];
        for (position, pair) in text.windows(2).enumerate() {
            if pair[0] == pair[1] {
                doubles[usize::from(pair[0])].push(position);
            }
            partners[usize::from(pair[0])] |= 1 << pair[1];
            partners[usize::from(pair[1])] |= 1 << pair[0];
        }
        let load = (partners.iter().zip(&positions))
            .map(|(partners, all)| 1.0 + partners.count_ones() as f32 + 0.3 * all.len() as f32)
            .collect();
        Self { text, faces, positions, doubles, partners, load }
    }

    /// How many different letters there are.
    pub fn alphabet(&self) -> usize {
        self.faces.len()
    }

    pub fn layout(&self, cubes: &Cubes) -> Layout {
        layout(cubes.iter().map(|&(cell, letter)| (cell, self.faces[usize::from(letter)])))
    }
}
