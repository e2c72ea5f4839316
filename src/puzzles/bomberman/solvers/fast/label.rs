//! The integers that distances are kept in.
//!
//! Sixteen bits suffice for most boards, and halve the time of every stage, which is bound by the
//! cache or by the lanes of a vector.

use fearless_simd::SimdIntElement;
use fearless_simd::prelude::*;

use crate::puzzles::bomberman::board::MAX_SIZE;

/// Above any distance, with room to add one to it.
pub const NO_WAY: u32 = 1 << 30;

/// A cell's label is `WALL` for a brick or a rock, else one more than its distance. So a minimum
/// with a new label changes only an unseen cell, and taking one off makes a wall the furthest.
pub trait Label: SimdIntElement + Ord + Default + Into<u32> {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    const WALL: Self;
    /// A distance of this or more stands for "no way".
    const FAR: u32;

    /// `number` is at most `FAR + 1`.
    fn new(number: u32) -> Self;
    /// Adds distances. The sum is exact, or at least `FAR`.
    fn plus<S: Simd>(first: Self::Vector<S>, second: Self::Vector<S>) -> Self::Vector<S>;

    #[inline(always)]
    fn unseen() -> Self {
        Self::new(Self::FAR + 1)
    }

    /// `NO_WAY` for a wall or an unseen cell.
    #[inline(always)]
    fn distance(self) -> u32 {
        let distance = self.into().wrapping_sub(1);
        std::hint::select_unpredictable(distance < Self::FAR, distance, NO_WAY)
    }

    #[inline(always)]
    fn splat<S: Simd>(simd: S, number: u32) -> Self::Vector<S> {
        SimdBase::splat(simd, Self::new(number))
    }

    /// The bits of a row from `column` on, a multiple of the vector's length, as a mask.
    #[inline(always)]
    fn mask<S: Simd>(
        simd: S,
        row: &[u64],
        column: usize,
    ) -> <Self::Vector<S> as SimdBase<S>>::Mask {
        SimdMask::from_bitmask(simd, row[column / 64] >> (column % 64))
    }
}

impl Label for u16 {
    type Vector<S: Simd> = S::u16s;

    const WALL: Self = 0;
    const FAR: u32 = u16::MAX as u32 - 1;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number as u16
    }

    #[inline(always)]
    fn plus<S: Simd>(first: S::u16s, second: S::u16s) -> S::u16s {
        first.saturating_add(second)
    }
}

impl Label for u32 {
    type Vector<S: Simd> = S::u32s;

    const WALL: Self = 0;
    /// No vector unit saturates 32 bits, but a sweep never adds up more than 17 of these.
    const FAR: u32 = 1 << 27;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number
    }

    #[inline(always)]
    fn plus<S: Simd>(first: S::u32s, second: S::u32s) -> S::u32s {
        first + second
    }
}

const _: () = assert!(MAX_SIZE * MAX_SIZE < <u32 as Label>::FAR as usize);
