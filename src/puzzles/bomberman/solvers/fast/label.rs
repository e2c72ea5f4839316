//! The integers that distances are kept in.
//!
//! Sixteen bits suffice for most boards, and halve the time of every stage, which is bound by the
//! cache or by the lanes of a vector.

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, u8x32, u16x8, u16x16, u32x4, u32x8};

use crate::puzzles::bomberman::board::MAX_SIZE;

/// Above any distance, with room to add one to it.
pub const NO_WAY: u32 = 1 << 30;

/// A cell's label is `WALL` for a brick or a rock, else one more than its distance. So a minimum
/// with a new label changes only an unseen cell, and taking one off makes a wall the furthest.
pub trait Label: SimdIntElement + Ord + Pod + Into<u32> {
    /// Two numbers for each of `BLOCK` cells: those for P in the first half, those for K in the
    /// second. Each half is 16 bytes, within which any processor moves lanes cheaply.
    type Pair<S: Simd>: SimdInt<S, Element = Self, ByteVector = u8x32<S>>;

    /// The cells along the edge of a block, which the sweep handles at once.
    const BLOCK: usize = 16 / size_of::<Self>();
    const WALL: Self;
    /// A distance of this or more stands for "no way".
    const FAR: u32;
    /// What the sweep has for the moves onto a rock.
    const ROCK_ENTRY: u32 = Self::FAR + 1;

    /// `number` is at most `FAR + 1`.
    fn new(number: u32) -> Self;
    /// Each half holds `BLOCK` numbers.
    fn pair<S: Simd>(simd: S, halves: [&[Self]; 2]) -> Self::Pair<S>;
    /// Adds distances. The sum is exact, or at least `FAR`.
    fn plus<S: Simd>(first: Self::Pair<S>, second: Self::Pair<S>) -> Self::Pair<S>;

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
    fn splat<S: Simd>(simd: S, number: u32) -> Self::Pair<S> {
        SimdBase::splat(simd, Self::new(number))
    }

    /// The lowest `BLOCK` of `bits`, in each half.
    #[inline(always)]
    fn mask<S: Simd>(simd: S, bits: u64) -> <Self::Pair<S> as SimdBase<S>>::Mask {
        let own_bit = Self::Pair::from_fn(simd, |lane| Self::new(1 << (lane % Self::BLOCK)));
        (Self::splat(simd, bits as u32) & own_bit).simd_eq(own_bit)
    }
}

impl Label for u16 {
    type Pair<S: Simd> = u16x16<S>;

    const WALL: Self = 0;
    const FAR: u32 = u16::MAX as u32 - 1;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number as u16
    }

    #[inline(always)]
    fn pair<S: Simd>(simd: S, [first, second]: [&[u16]; 2]) -> u16x16<S> {
        u16x8::from_slice(simd, first).combine(u16x8::from_slice(simd, second))
    }

    #[inline(always)]
    fn plus<S: Simd>(first: u16x16<S>, second: u16x16<S>) -> u16x16<S> {
        first.saturating_add(second)
    }
}

impl Label for u32 {
    type Pair<S: Simd> = u32x8<S>;

    const WALL: Self = 0;
    /// No vector unit saturates 32 bits, but a sweep never adds up more than three of these.
    const FAR: u32 = 1 << 27;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number
    }

    #[inline(always)]
    fn pair<S: Simd>(simd: S, [first, second]: [&[u32]; 2]) -> u32x8<S> {
        u32x4::from_slice(simd, first).combine(u32x4::from_slice(simd, second))
    }

    #[inline(always)]
    fn plus<S: Simd>(first: u32x8<S>, second: u32x8<S>) -> u32x8<S> {
        first + second
    }
}

const _: () = assert!(MAX_SIZE * MAX_SIZE < <u32 as Label>::FAR as usize);
