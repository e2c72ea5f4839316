//! `propagate` raises the lower bound while the heuristic lowers the upper, until they meet.
//!
//! Every thread takes turns at both. Turns are measured in work, not time, so that one thread
//! always does the same.

use std::sync::Mutex;

use super::Layout;
use super::heuristic::Improver;
use super::progress::{Progress, SLICE};
use super::propagate::{Agenda, Prover};
use crate::puzzles::boggle::Word;
use crate::task::{Control, Solution};

/// Most words are settled within this much work, which is less than starting threads is worth.
const ALONE: u64 = 8 * SLICE;

/// The prover comes first for this much work a letter, and at most `MOST_HEAD_START`. A long word
/// that can be proved at all is mostly proved in that, long before the heuristic comes near.
const HEAD_START: u64 = 1 << 16;
const MOST_HEAD_START: u64 = 1 << 26;

pub(super) fn solve(word: &Word, control: &Control) -> Solution<Layout> {
    let progress = Progress::new(word, control);
    let agenda = Mutex::new(Agenda::new(&progress.spelling, &progress.needs));
    let threads = control.threads.max(1);
    let worker = |thread| Worker::new(&progress, &agenda, thread, threads);

    let mut first = worker(0);
    first.work_until(ALONE);
    if !progress.is_over() {
        let helpers =
            (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads - 1));
        // Where threads cannot be started, the caller's does it all.
        match helpers.and_then(|pool| pool.build().ok()) {
            Some(pool) => pool.in_place_scope(|scope| {
                scope
                    .spawn_broadcast(|_, context| worker(context.index() + 1).work_until(u64::MAX));
                first.work_until(u64::MAX);
            }),
            None => first.work_until(u64::MAX),
        }
    }
    progress.finish()
}

struct Worker<'a> {
    progress: &'a Progress<'a>,
    prover: Prover<'a>,
    improver: Improver<'a>,
    work: u64,
    /// The upper bound, and `work` when it was first seen.
    record: (usize, u64),
    /// Positive when the heuristic is owed a turn.
    balance: i64,
}

impl<'a> Worker<'a> {
    fn new(
        progress: &'a Progress,
        agenda: &'a Mutex<Agenda>,
        thread: usize,
        threads: usize,
    ) -> Self {
        let (prover, improver) =
            (Prover::new(progress, agenda), Improver::new(progress, thread, threads));
        Self { progress, prover, improver, work: 0, record: (usize::MAX, 0), balance: 0 }
    }

    fn work_until(&mut self, work: u64) {
        while self.work < work && !self.progress.is_over() {
            let share = self.heuristic_share();
            let proving = if self.balance > 0 { 0 } else { self.prover.advance() };
            let improving =
                if proving > 0 || self.progress.is_settled() { 0 } else { self.improver.advance() };
            self.work += proving + improving;
            // A turn that the prover could not use is not owed to it later.
            if self.balance > 0 || proving > 0 {
                self.balance += proving as i64 * share - improving as i64 * (16 - share);
            }
        }
    }

    /// The heuristic's sixteenths of the work: few at first, more while it improves the layout or
    /// a proof is far off, and few again near the end, where the prover's near misses find more.
    fn heuristic_share(&mut self) -> i64 {
        let (lower, upper) = (self.progress.lower(), self.progress.upper());
        if upper < self.record.0 {
            self.record = (upper, self.work);
        }
        let stale = self.work > 3 * self.record.1;
        let spelling = &self.progress.spelling;
        let early = self.work < MOST_HEAD_START.min(HEAD_START * spelling.text.len() as u64);
        // With three cubes a letter from the start, few positions are tied to each other.
        let hopeless = self.progress.needs.total >= 3 * spelling.alphabet();
        match (upper.saturating_sub(lower), stale) {
            (0..=1, _) | (2..=3, true) => 1,
            (2..=3, false) => 2,
            (9.., _) if hopeless => 15,
            _ if early => 3,
            (2..=8, _) => 6,
            _ => 8,
        }
    }
}
