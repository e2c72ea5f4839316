//! Sets of cells in a square window on the unbounded grid.
//!
//! Clamping both coordinates maps the whole grid onto the window, so a cell on its rim stands for
//! "here or anywhere further out". A king's move then maps to a king's move, or to standing still
//! on the rim, which is what [`Cells::step`] allows.

use std::ops::{BitAnd, BitOr, Not, Shl, Shr};

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u64x4};

/// A cell of a window, as (row, column) from 0.
pub(super) type Spot = (usize, usize);

/// A set of cells. New sets are made from old ones, which carry the proof that the processor has
/// the instructions that they use.
pub(super) trait Cells: Copy + Send + 'static {
    const SIDE: usize;

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn without(self, other: Self) -> Self;
    /// The cells that are a king's move from one of these.
    fn around(self) -> Self;
    fn is_empty(self) -> bool;
    fn count(self) -> u32;
    /// The set with these bits in each row.
    fn with_rows(self, row: impl Fn(usize) -> u128) -> Self;
    fn only(self, spot: Spot) -> Self;
    fn first(self) -> Option<Spot>;
    /// Calls `job`, compiled for this type's instructions as far as it is inlined.
    fn accelerate<R>(self, job: impl FnOnce() -> R) -> R;

    #[inline(always)]
    fn none(self) -> Self {
        self.without(self)
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        !self.and(other).is_empty()
    }

    /// Where a walk can be one move after it was on one of these cells.
    #[inline(always)]
    fn step(self, rim: Self) -> Self {
        self.around().or(self.and(rim))
    }

    fn rim(self) -> Self {
        let last = Self::SIDE - 1;
        self.with_rows(|row| if row % last == 0 { u128::MAX } else { 1 | 1 << last })
    }
}

/// 16 × 16 cells in one 256-bit register, a row to a lane.
impl<S: Simd> Cells for u16x16<S> {
    const SIDE: usize = 16;

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        self | other
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn around(self) -> Self {
        let upright = self.shift_elements_left::<1>(0) | self.shift_elements_right::<1>(0);
        let column = upright | self;
        upright | column << 1 | column >> 1
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.bitcast::<u64x4<S>>().simd_eq(0).all_true()
    }

    #[inline(always)]
    fn count(self) -> u32 {
        self.bitcast::<u64x4<S>>().count_ones().reduce_sum() as u32
    }

    #[inline(always)]
    fn with_rows(self, row: impl Fn(usize) -> u128) -> Self {
        Self::from_fn(self.simd, |at| row(at) as u16)
    }

    #[inline(always)]
    fn only(self, (row, column): Spot) -> Self {
        let lanes = Self::from_fn(self.simd, |at| at as u16);
        lanes.simd_eq(row as u16).select(Self::splat(self.simd, 1 << column), self.none())
    }

    #[inline(always)]
    fn first(self) -> Option<Spot> {
        let row = self.simd_eq(0).to_bitmask().trailing_ones() as usize;
        self.as_slice().get(row).map(|bits| (row, bits.trailing_zeros() as usize))
    }

    #[inline(always)]
    fn accelerate<R>(self, job: impl FnOnce() -> R) -> R {
        self.simd.vectorize(job)
    }
}

/// An unsigned integer that holds one row.
pub(super) trait Row:
    Copy
    + Send
    + Default
    + Into<u128>
    + TryFrom<u128>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + 'static
{
}

impl Row for u8 {}
impl Row for u16 {}
impl Row for u32 {}
impl Row for u128 {}

/// N × N cells in plain integers of N bits: the wider windows, and the twin of the vector code.
impl<R: Row, const N: usize> Cells for [R; N] {
    const SIDE: usize = N;

    #[inline]
    fn and(self, other: Self) -> Self {
        std::array::from_fn(|row| self[row] & other[row])
    }

    #[inline]
    fn or(self, other: Self) -> Self {
        std::array::from_fn(|row| self[row] | other[row])
    }

    #[inline]
    fn without(self, other: Self) -> Self {
        std::array::from_fn(|row| self[row] & !other[row])
    }

    #[inline]
    fn around(self) -> Self {
        let (mut above, mut below) = (self.none(), self.none());
        above[..N - 1].copy_from_slice(&self[1..]);
        below[1..].copy_from_slice(&self[..N - 1]);
        let upright = above.or(below);
        upright.or(upright.or(self).map(|row| row << 1 | row >> 1))
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.iter().fold(R::default(), |any, &row| any | row).into() == 0
    }

    fn count(self) -> u32 {
        self.iter().map(|&row| row.into().count_ones()).sum()
    }

    fn with_rows(self, row: impl Fn(usize) -> u128) -> Self {
        std::array::from_fn(|at| R::try_from(row(at) & u128::MAX >> (128 - N)).unwrap_or_default())
    }

    fn only(self, (row, column): Spot) -> Self {
        self.with_rows(|at| u128::from(at == row) << column)
    }

    fn first(self) -> Option<Spot> {
        let row = self.iter().position(|&bits| bits.into() != 0)?;
        Some((row, self[row].into().trailing_zeros() as usize))
    }

    fn accelerate<T>(self, job: impl FnOnce() -> T) -> T {
        job()
    }
}
