//! The least of distance plus offset along a row, within rock-free segments, a vector at a time.
//!
//! The run that ends in each lane doubles in length at each step, so 32 lanes take five steps. A
//! rock needs no test: it just costs `FAR` to cross.

use fearless_simd::prelude::*;

use super::label::Label;

pub const RIGHTWARDS: bool = true;
pub const LEFTWARDS: bool = false;

/// For each lane, the cost of running into it from 1, 2, 4, 8, 16 and 32 cells away, or from just
/// outside the vector if that is nearer.
pub struct Tolls<S: Simd, L: Label, const RIGHT: bool>([L::Vector<S>; 6]);

impl<S: Simd, L: Label, const RIGHT: bool> Tolls<S, L, RIGHT> {
    const LANES: usize = L::Vector::<S>::LEN;

    /// `by_1` is 1, or `FAR` on a rock.
    #[inline(always)]
    pub fn new(by_1: L::Vector<S>) -> Self {
        let by_2 = Self::double::<1>(by_1);
        let by_4 = Self::double::<2>(by_2);
        let by_8 = Self::double::<4>(by_4);
        let by_16 = Self::double::<8>(by_8);
        Self([by_1, by_2, by_4, by_8, by_16, Self::double::<16>(by_16)])
    }

    /// `carry` holds the result for the cell before the vector, and is left with that for its last.
    #[inline(always)]
    pub fn run(&self, simd: S, entries: L::Vector<S>, carry: &mut L::Vector<S>) -> L::Vector<S> {
        if entries.min(*carry).simd_ge(L::splat(simd, L::FAR)).all_true() {
            return entries;
        }
        let least = Self::extend::<1>(entries, self.0[0]);
        let least = Self::extend::<2>(least, self.0[1]);
        let least = Self::extend::<4>(least, self.0[2]);
        let least = Self::extend::<8>(least, self.0[3]);
        let least = Self::extend::<16>(least, self.0[4]);
        let least = least.min(L::plus::<S>(*carry, self.0[5]));
        *carry = SimdBase::splat(simd, least.as_slice()[if RIGHT { Self::LANES - 1 } else { 0 }]);
        least
    }

    #[inline(always)]
    fn double<const BY: usize>(toll: L::Vector<S>) -> L::Vector<S> {
        if BY < Self::LANES { L::plus::<S>(toll, Self::shift::<BY>(toll, 0)) } else { toll }
    }

    #[inline(always)]
    fn extend<const BY: usize>(least: L::Vector<S>, toll: L::Vector<S>) -> L::Vector<S> {
        if BY < Self::LANES {
            least.min(L::plus::<S>(Self::shift::<BY>(least, L::FAR), toll))
        } else {
            least
        }
    }

    #[inline(always)]
    fn shift<const BY: usize>(values: L::Vector<S>, padding: u32) -> L::Vector<S> {
        if RIGHT {
            values.shift_elements_right::<BY>(L::new(padding))
        } else {
            values.shift_elements_left::<BY>(L::new(padding))
        }
    }
}
