//! Large arrays, and two hints about memory. Neither hint can change a result.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use rustix::mm::{Advice, madvise};

const HUGE_PAGE: usize = 2 << 20;
const CACHE_LINE: usize = 64;
/// The C library always takes a block of this size from the kernel, which gives zeros untouched.
const ALWAYS_FRESH: usize = 32 << 20;

/// An array of zeros, on huge pages if it is large: at n = 1000, faulting the distances in 4 KiB at
/// a time takes about as long as computing them.
pub struct Pages<T> {
    store: Vec<u32>,
    start: usize,
    length: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub fn new(length: usize) -> Self {
        let bytes = length * size_of::<T>();
        let is_large = bytes >= HUGE_PAGE / 2;
        let unit = if is_large { HUGE_PAGE } else { CACHE_LINE };
        // Room that is never touched costs nothing, and lets a large array widen in place.
        let room = if is_large { (4 * length).max(ALWAYS_FRESH) } else { bytes };
        let room = room.next_multiple_of(unit);
        let mut store = vec![0_u32; (room + unit) / 4];
        let address = store.as_ptr().addr();
        let start = (address.next_multiple_of(unit) - address) / 4;
        if is_large {
            let first = store[start..].as_mut_ptr().cast();
            // SAFETY: the range lies within `store`, and this advice changes no contents. Where the
            // kernel refuses it, small pages serve.
            let _ = unsafe { madvise(first, room, Advice::LinuxHugepage) };
        }
        Self { store, start, length, item: PhantomData }
    }
}

impl Pages<u16> {
    /// Converts each item in place, starting with the last, which moves furthest.
    #[inline(always)]
    pub fn widen(self, convert: impl Fn(u16) -> u32) -> Pages<u32> {
        let Self { mut store, start, length, .. } = self;
        store.resize(store.len().max(start + length), 0);
        let mut end = length;
        while end > 1 {
            // The items from `middle` to `end` take up no part of where they go.
            let middle = end.div_ceil(2);
            let (narrow, wide) = store[start..][..end].split_at_mut(middle);
            for (wide, &narrow) in wide.iter_mut().zip(&cast_slice(narrow)[middle..]) {
                *wide = convert(narrow);
            }
            end = middle;
        }
        store[start] = convert(cast_slice(&store[start..])[0]);
        Pages { store, start, length, item: PhantomData }
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &cast_slice(&self.store[self.start..])[..self.length]
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut cast_slice_mut(&mut self.store[self.start..])[..self.length]
    }
}

/// Asks for `items[at]` to be brought into the cache. `at` may be out of range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    let _address = items.as_ptr().wrapping_add(at).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this instruction, and it faults on no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
    }
}
