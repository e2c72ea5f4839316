//! Which size and which generator `stress` tries next.
//!
//! The sizes are divided into ranges, whose ends grow by a factor of 1.5. Every range first gets a
//! few inputs, smallest first. After that, the range that has had the least time is next.

use std::fmt;
use std::iter::successors;
use std::time::Duration;

use rand::{RngExt, SeedableRng};

use crate::search::{Generator, Search};
use crate::suite::Case;
use crate::task::Rng;

/// Up to this size even brute force is instant.
pub const TINY: usize = 5;
/// Sizes above this count as large.
const SMALL: usize = 20;
/// The fewest inputs that a range gets before the next one starts.
const FIRST_INPUTS: usize = 4;
/// The last range gets this many times the time of another, since many bugs need the largest size.
const LAST_RANGE_WEIGHT: u32 = 6;
/// After this many failures, a program gets only sizes that it has passed.
const MOST_FAILURES: u32 = 3;

struct SizeRange {
    least: usize,
    most: usize,
    inputs: usize,
    spent: Duration,
}

pub struct Schedule<'i> {
    search: &'i Search,
    ranges: Vec<SizeRange>,
}

impl<'i> Schedule<'i> {
    pub fn new(search: &'i Search) -> Self {
        let large = successors(Some(search.max_size), |size| Some(size - size / 3));
        let mut ends = Vec::from_iter(large.take_while(|&size| size > SMALL));
        ends.extend([SMALL, 13, 8, TINY, 2].map(|size| size.min(search.max_size)));
        ends.dedup();
        ends.reverse();
        let starts = [0].into_iter().chain(ends.iter().map(|end| end.saturating_add(1)));
        let range = |(least, &most)| SizeRange { least, most, inputs: 0, spent: Duration::ZERO };
        Self { search, ranges: starts.zip(&ends).map(range).collect() }
    }

    /// An input whose size is at most `largest`.
    pub fn next(&mut self, largest: usize, allow_large: bool) -> Option<Case> {
        let search = self.search;
        let generators = |range: &SizeRange| {
            let most = range.most.min(largest);
            let fits = |generator: &&Generator| generator.family.min_size.max(range.least) <= most;
            Vec::from_iter(search.generators.iter().filter(fits))
        };
        let (index, range) = (self.ranges.iter_mut().enumerate())
            .filter(|(_, range)| !generators(range).is_empty())
            .min_by_key(|(_, range)| {
                let must_wait = range.most > SMALL && !allow_large;
                let is_begun = range.inputs >= generators(range).len().max(FIRST_INPUTS);
                let weight = if range.most == search.max_size { LAST_RANGE_WEIGHT } else { 1 };
                (must_wait, is_begun.then(|| range.spent / weight))
            })?;
        let generators = generators(range);
        let round = range.inputs / generators.len();
        let generator = generators[range.inputs % generators.len()];
        let number = (index as u64) << 56 | range.inputs as u64;
        let mut rng = Rng::seed_from_u64(search.options.seed.rotate_left(32) ^ number);
        let most = range.most.min(largest);
        let size = if most == search.max_size && round.is_multiple_of(2) {
            most
        } else {
            rng.random_range(range.least.max(generator.family.min_size)..=most)
        };
        range.inputs += 1;
        Some(generator.random_input(size, &mut rng))
    }

    /// Adds the time that `input` took to that of its range.
    pub fn charge(&mut self, input: &Case, time: Duration) {
        let range = self.ranges.iter_mut().find(|range| input.size <= range.most);
        if let Some(range) = range.filter(|_| input.seed().is_some()) {
            range.spent += time;
        }
    }
}

/// The sizes that a slow solver or a brute-force reference can still be given.
#[derive(Default)]
pub struct SizeLimit {
    largest_passed: usize,
    least_failed: Option<usize>,
    failures: u32,
}

impl SizeLimit {
    pub fn passed(&mut self, input: &Case) {
        self.largest_passed = self.largest_passed.max(input.generated_size().unwrap_or(0));
    }

    pub fn failed(&mut self, input: &Case) {
        if let Some(size) = input.generated_size() {
            self.least_failed = Some(size.min(self.least_failed.unwrap_or(usize::MAX)));
            self.failures += 1;
        }
    }

    /// The largest size to try next. It bisects between the sizes that passed and that failed.
    pub fn largest(&self) -> usize {
        match self.least_failed {
            None => usize::MAX,
            // It has both passed and failed at such sizes, so stay a quarter below.
            Some(size) if size <= self.largest_passed => size - size.div_ceil(4),
            Some(_) if self.failures >= MOST_FAILURES => self.largest_passed,
            Some(size) => self.largest_passed.midpoint(size),
        }
    }
}

/// The end of a sentence about the program's failures. It is empty if no size is ruled out.
impl fmt::Display for SizeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.least_failed.map_or(Ok(()), |size| write!(f, ", so it was kept below size {size}"))
    }
}
