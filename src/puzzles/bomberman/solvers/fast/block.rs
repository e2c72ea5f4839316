//! A square block of cells in both copies of the board, as a vector for each row or each column.

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::label::Label;

/// Only the first `L::BLOCK` vectors count.
pub type Block<S, L> = [<L as Label>::Pair<S>; 8];

/// Each round of zips moves one bit of a cell's row number into its column number, and one back.
#[inline(always)]
pub fn transpose<S: Simd, L: Label>(mut block: Block<S, L>) -> Block<S, L> {
    for _ in 0..L::BLOCK.ilog2() {
        let old = block;
        for index in 0..L::BLOCK / 2 {
            let (first, second) = (old[index], old[index + L::BLOCK / 2]);
            block[2 * index] = zip::<S, L, 0>(first, second);
            block[2 * index + 1] = zip::<S, L, 8>(first, second);
        }
    }
    block
}

/// Within each half, takes lanes from the two vectors in turn, starting at byte `FROM`. It compiles to
/// one instruction.
#[inline(always)]
fn zip<S: Simd, L: Label, const FROM: usize>(first: L::Pair<S>, second: L::Pair<S>) -> L::Pair<S> {
    let (first, second, size) = (first.to_bytes(), second.to_bytes(), size_of::<L>());
    let source = |byte: usize| (FROM + byte % 16 / size / 2 * size + byte % size) as u8;
    let sources = u8x32::from_fn(first.simd, source);
    let is_first = u8x32::from_fn(first.simd, |byte| (byte / size % 2) as u8).simd_eq(0);
    Bytes::from_bytes(is_first.select(
        first.swizzle_dyn_within_blocks(sources),
        second.swizzle_dyn_within_blocks(sources),
    ))
}

/// Gives each side the numbers of the other.
#[inline(always)]
pub fn swap_sides<S: Simd, L: Label>(pair: L::Pair<S>) -> L::Pair<S> {
    Bytes::from_bytes(pair.to_bytes().rotate_elements_left::<16>())
}
