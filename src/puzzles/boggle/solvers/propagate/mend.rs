//! Turns near misses of the proof into layouts. This finds layouts and proves nothing.
//!
//! To refute k cubes, the tree visits every partial layout that the rules cannot fault. A layout
//! of k + 1 cubes often contains one of the largest of these, which failed for want of one cube.
//! So each is taken up again with a cube more, for one letter after another. That takes a few
//! sweeps a letter, where deciding all quotas of k + 1 cubes would take several times the proof.

use fearless_simd::Level;

use super::narrow_search;
use super::quotas::Quota;
use super::tree::{Outcome, Placed, Search};
use crate::puzzles::boggle::solvers::progress::{Progress, SLICE};

/// How many near misses wait for their turn. The least promising make way.
const WAITING: usize = 64;
/// The work that an attempt may take, in sweeps of the word.
const SWEEPS: u64 = 100;
/// The proof does this many times the work of mending.
const PROOF_RATIO: i64 = 10;

/// Cubes that were placed in a search for a layout within `quota`.
struct NearMiss {
    quota: Quota,
    cubes: Placed,
    promise: usize,
    /// The letters below this are still to be given a cube more.
    untried: usize,
}

pub(super) struct Mender<'a> {
    progress: &'a Progress<'a>,
    /// Made for the first attempt, since most words need none.
    search: Option<Box<dyn Search>>,
    /// The most promising last.
    misses: Vec<NearMiss>,
    /// Positive when mending is owed a turn.
    balance: i64,
}

impl<'a> Mender<'a> {
    pub fn new(progress: &'a Progress<'a>) -> Self {
        Self { progress, search: None, misses: Vec::new(), balance: -(SLICE as i64) }
    }

    /// Notes the largest partial layouts that the proof met in `work` spent on `quota`.
    pub fn note(&mut self, quota: &Quota, layouts: Vec<Placed>, work: u64) {
        if !self.could_help(quota) {
            return;
        }
        self.balance += work as i64;
        for (earlier, cubes) in layouts.into_iter().enumerate() {
            // Layouts from one stretch of the search are alike, so each promises less than the last.
            let promise = cubes.len().saturating_sub(earlier);
            let miss = NearMiss { quota: quota.clone(), cubes, promise, untried: quota.len() };
            self.misses.insert(self.misses.partition_point(|other| other.promise <= promise), miss);
        }
        self.misses.drain(..self.misses.len().saturating_sub(WAITING));
    }

    /// Makes one attempt if it is mending's turn, and returns the work done.
    pub fn attempt(&mut self) -> Option<u64> {
        let mut miss = self.misses.pop_if(|_| self.balance > 0)?;
        if miss.untried == 0 || !self.could_help(&miss.quota) {
            return Some(0);
        }
        miss.untried -= 1;
        let spelling = &self.progress.spelling;
        let (letter, mut quota) = (miss.untried, miss.quota.clone());
        quota[letter] += 1;
        let mut work = 0;
        if usize::from(quota[letter]) <= spelling.positions[letter].len() {
            let search = self.search.get_or_insert_with(|| narrow_search(spelling, Level::new()));
            search.start_around(&quota, &miss.cubes);
            let outcome;
            (outcome, work) = search.run(SLICE.min(SWEEPS * spelling.text.len() as u64));
            if let Outcome::Found(cubes) = outcome {
                self.progress.offer(&cubes);
            }
        }
        self.misses.push(miss);
        self.balance -= PROOF_RATIO * work as i64;
        Some(work)
    }

    /// Whether a layout with a cube more than `quota` may exist, and would be the best yet.
    fn could_help(&self, quota: &Quota) -> bool {
        let total: usize = quota.iter().map(|&cubes| usize::from(cubes)).sum();
        (self.progress.lower()..self.progress.upper()).contains(&(total + 1))
    }
}
