//! Small layouts without a proof, by three methods in turn. The lower bound is by counting alone.
//!
//! Beam search answers any word at once. Rebuilding suits words of a few dozen to a few hundred
//! letters, and annealing long words over few letters.

mod anneal;
mod beam;

use anneal::Annealer;
use beam::Beam;
use rand::SeedableRng;

use super::Layout;
use super::progress::Progress;
use super::propagate::Rebuilder;
use crate::puzzles::boggle::Word;
use crate::task::{Control, Rng, Solution};

/// The bytes that the beams of all threads may fill with drafts.
const MEMORY: usize = 64 << 20;
/// A step of this many drafts keeps the clock waiting for some 15 ms. The narrower passes come
/// first, so only a solve of many seconds gets there.
const WIDEST: usize = 1 << 14;
/// Larger layouts seldom fit the window in which they would be rebuilt.
const REBUILT_CUBES: usize = 130;
/// The work after which a solve ends that nothing else would end: a few seconds.
const UNATTENDED: u64 = 1 << 29;

pub(super) fn solve(word: &Word, control: &Control) -> Solution<Layout> {
    let progress = Progress::new(word, control);
    let mut improver = Improver::new(&progress, 0, 1);
    let can_be_stopped = control.deadline.is_some() || control.interrupt.is_some();
    let mut work = 0;
    while !progress.is_over() && (can_be_stopped || work < UNATTENDED) {
        work += improver.advance();
    }
    progress.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Beam,
    Rebuild,
    Anneal,
}

/// One thread's search for smaller layouts.
pub(super) struct Improver<'a> {
    progress: &'a Progress<'a>,
    rng: Rng,
    memory: usize,
    /// Of the next beam; it doubles with each pass.
    width: usize,
    beam: Option<Beam>,
    rebuilder: Option<Rebuilder<'a>>,
    annealer: Option<Annealer<'a>>,
    /// The method that made the last improvement. Its work is charged at a quarter.
    leader: Method,
    /// When each method is next due, in charged work.
    due: [u64; 3],
}

impl<'a> Improver<'a> {
    pub fn new(progress: &'a Progress<'a>, thread: usize, threads: usize) -> Self {
        Self {
            progress,
            rng: Rng::seed_from_u64(thread as u64),
            memory: MEMORY / threads,
            width: 8,
            beam: None,
            rebuilder: None,
            annealer: None,
            leader: Method::Beam,
            due: [0; 3],
        }
    }

    /// Works for a slice and returns the work done.
    pub fn advance(&mut self) -> u64 {
        let (progress, before) = (self.progress, self.progress.upper());
        let methods = [Method::Beam, Method::Rebuild, Method::Anneal].into_iter();
        let suited = methods.filter(|&method| self.suits(method));
        let method = suited.min_by_key(|&method| self.due[method as usize]).unwrap_or(Method::Beam);
        let mut rng = || Rng::from_rng(&mut self.rng);
        let work = match method {
            Method::Beam => {
                let fresh = || Beam::new(progress, self.width, self.memory, rng());
                let (work, over) = self.beam.get_or_insert_with(fresh).advance(progress);
                if over {
                    (self.beam, self.width) = (None, WIDEST.min(2 * self.width));
                }
                work
            }
            Method::Rebuild => {
                self.rebuilder.get_or_insert_with(|| Rebuilder::new(progress, rng())).advance()
            }
            Method::Anneal => {
                self.annealer.get_or_insert_with(|| Annealer::new(progress, rng())).advance()
            }
        };
        if progress.upper() < before {
            self.leader = method;
        }
        let now = self.due[method as usize];
        self.due = self.due.map(|due| due.max(now));
        self.due[method as usize] += if method == self.leader { work } else { 4 * work };
        progress.spend(work.max(1))
    }

    fn suits(&self, method: Method) -> bool {
        match method {
            Method::Beam => true,
            Method::Rebuild => {
                self.progress.upper() <= REBUILT_CUBES && self.progress.best().is_some()
            }
            Method::Anneal => self.progress.lower() <= anneal::CELLS,
        }
    }
}
