//! Boards for the unit tests.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use rand::SeedableRng;

use super::board::Board;
use super::{families, input};
use crate::puzzle::{Params, Rng};

/// A board from its rows, separated by `/`.
pub fn board(rows: &str) -> Board {
    let text = format!("{}\n{}", rows.split('/').count(), rows.replace('/', "\n"));
    input::read(&mut text.as_bytes()).unwrap()
}

/// Boards of any density, with P and K anywhere.
pub fn boards(sizes: RangeInclusive<usize>) -> impl Strategy<Value = Board> {
    (sizes, any::<u64>()).prop_map(|(size, seed)| {
        families::scattered(size, &Params::default(), &mut Rng::seed_from_u64(seed)).unwrap().input
    })
}
