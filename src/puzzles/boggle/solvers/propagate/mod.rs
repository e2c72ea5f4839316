//! Constraint propagation on bitboards. Exponential; work is positions swept.
//!
//! Each position of the word has a set of cells where it can still be. A sweep in each direction
//! keeps those from which the walk can go on; a letter with few cubes left ties its positions
//! together; and where nothing more follows, the search tries the cells of the tightest set.
//!
//! ```text
//!     a b c a d b        With one cube for b, positions 2 and 6 are the same cell, which
//!       ^       ^        must touch a, c and d: each narrows the others' sets.
//! ```
//!
//! Those ties bite only when a letter's number of cubes is known, so that is fixed first: for
//! each total in turn, `agenda` lists the quotas and `tree` decides them by the `rules`. On the
//! way, `mend` looks for a layout with one cube more, which ends the search as soon as the total
//! is refuted.

mod agenda;
mod mend;
mod quotas;
mod rebuild;
mod rules;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) use agenda::Agenda;
use agenda::{Next, Purpose};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x16};
use mend::Mender;
use quotas::Quota;
pub(super) use rebuild::Rebuilder;
use tree::{Outcome, Search, Tree};

use super::Layout;
use super::progress::{Progress, SLICE};
use super::spelling::Spelling;
use crate::puzzles::boggle::Word;
use crate::task::{Control, Solution};

pub(super) fn solve(word: &Word, control: &Control) -> Solution<Layout> {
    let progress = Progress::new(word, control);
    let agenda = Mutex::new(Agenda::new(&progress.spelling, &progress.needs));
    let mut prover = Prover::new(&progress, &agenda);
    while prover.advance() > 0 && !progress.is_over() {}
    progress.finish()
}

/// One thread's part in the proof.
pub(super) struct Prover<'a> {
    progress: &'a Progress<'a>,
    agenda: &'a Mutex<Agenda>,
    narrow: Box<dyn Search>,
    job: Option<Job>,
    mender: Mender<'a>,
}

enum Job {
    Decide {
        quota: Quota,
        /// The search that took over from `narrow`, and its rank among the wider windows.
        wider: Option<(Box<dyn Search>, usize)>,
    },
    Widen(Widening),
}

/// Lifts the limit of one letter after another, and keeps each change that is quickly refuted.
struct Widening {
    /// Refuted: at first by the lower bound, then by a trial.
    core: Quota,
    trial: Quota,
    /// The letters whose limits are still to be tried.
    letters: Vec<usize>,
    /// The work that a trial may take; unknown during the first, which lifts nothing.
    allowance: Option<u64>,
    spent: u64,
}

impl<'a> Prover<'a> {
    pub fn new(progress: &'a Progress<'a>, agenda: &'a Mutex<Agenda>) -> Self {
        Self {
            progress,
            agenda,
            narrow: narrow_search(&progress.spelling, Level::new()),
            job: None,
            mender: Mender::new(progress),
        }
    }

    /// Works for a slice and returns the work done: none if all jobs are in other hands.
    pub fn advance(&mut self) -> u64 {
        let mut work = 0;
        while work < SLICE && !self.progress.is_settled() {
            if let Some(done) = self.mender.attempt() {
                work += done;
                continue;
            }
            self.job = match self.job.take() {
                Some(Job::Decide { quota, wider }) => self.decide(quota, wider, &mut work),
                Some(Job::Widen(widening)) => self.widen(widening, &mut work),
                None => {
                    let (mut agenda, mut cost) = (self.agenda(), 0);
                    let next = agenda.next(&mut cost);
                    self.progress.raise(agenda.total);
                    drop(agenda);
                    if matches!(next, Next::Wait) {
                        break;
                    }
                    work += cost;
                    self.begin(next)
                }
            };
        }
        self.progress.spend(work)
    }

    fn agenda(&self) -> MutexGuard<'a, Agenda> {
        self.agenda.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&mut self, next: Next) -> Option<Job> {
        let Next::Job(purpose, quota) = next else { return None };
        self.narrow.start(&quota);
        Some(match purpose {
            Purpose::Decide => Job::Decide { quota, wider: None },
            Purpose::Widen => {
                let occurrences = self.progress.spelling.positions.iter().map(Vec::len);
                let limited = occurrences.zip(&quota).map(|(all, &cubes)| usize::from(cubes) < all);
                let letters = limited.enumerate().filter_map(|(at, is)| is.then_some(at)).collect();
                let (core, trial) = (quota.clone(), quota);
                Job::Widen(Widening { core, trial, letters, allowance: None, spent: 0 })
            }
        })
    }

    /// Goes on with a job, and returns what is left of it.
    fn decide(
        &mut self,
        quota: Quota,
        mut wider: Option<(Box<dyn Search>, usize)>,
        work: &mut u64,
    ) -> Option<Job> {
        let search = wider.as_mut().map_or(&mut self.narrow, |(search, _)| search);
        let (outcome, done) = search.run(SLICE);
        *work += done;
        self.mender.note(&quota, self.narrow.take_near_misses(), done);
        match outcome {
            Outcome::Found(cubes) => self.progress.offer(&cubes),
            Outcome::Refuted => self.agenda().refuted(Purpose::Decide, quota),
            Outcome::Paused => return Some(Job::Decide { quota, wider }),
            Outcome::Cramped => {
                // Past the widest window the quota stays undecided, and the bound where it is.
                let rank = wider.map_or(0, |(_, rank)| rank + 1);
                let mut search = wider_search(&self.progress.spelling, rank)?;
                search.start(&quota);
                return Some(Job::Decide { quota, wider: Some((search, rank)) });
            }
        }
        None
    }

    fn widen(&mut self, mut job: Widening, work: &mut u64) -> Option<Job> {
        let rest = job.allowance.map_or(SLICE, |allowance| allowance - job.spent);
        let (outcome, done) = self.narrow.run(rest.min(SLICE));
        *work += done;
        job.spent += done;
        let spelling = &self.progress.spelling;
        match outcome {
            Outcome::Paused if job.allowance.is_none_or(|allowance| job.spent < allowance) => {
                return Some(Job::Widen(job));
            }
            Outcome::Refuted => {
                job.core.clone_from(&job.trial);
                let blame = self.narrow.blame();
                job.letters.sort_by(|&one, &other| blame[other].total_cmp(&blame[one]));
            }
            _ => {}
        }
        job.allowance.get_or_insert(2 * job.spent + 10 * spelling.text.len() as u64);
        let Some(letter) = job.letters.pop() else {
            self.agenda().refuted(Purpose::Widen, job.core);
            return None;
        };
        job.trial.clone_from(&job.core);
        job.trial[letter] = spelling.positions[letter].len() as u16;
        job.spent = 0;
        self.narrow.start(&job.trial);
        Some(Job::Widen(job))
    }
}

fn narrow_search(spelling: &Arc<Spelling>, level: Level) -> Box<dyn Search> {
    dispatch!(level, simd => {
        Box::new(Tree::new(Arc::clone(spelling), u16x16::splat(simd, 0))) as Box<dyn Search>
    })
}

fn wider_search(spelling: &Arc<Spelling>, rank: usize) -> Option<Box<dyn Search>> {
    match rank {
        0 => Some(Box::new(Tree::new(Arc::clone(spelling), [0u32; 32]))),
        1 => Some(Box::new(Tree::new(Arc::clone(spelling), [0u128; 128]))),
        _ => None,
    }
}
