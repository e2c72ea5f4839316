//! The quotas that the threads share out, one total at a time.

use super::quotas::{Quota, Quotas, covers};
use crate::puzzles::boggle::solvers::bounds::Needs;
use crate::puzzles::boggle::solvers::spelling::Spelling;

/// How many quotas are listed and sorted at a time.
const BATCH: usize = 1 << 14;
/// How many cubes short of the total the quotas are that get widened.
const LAG: usize = 2;
/// More cores than this would cost more memory and time than they save.
const MOST_CORES: usize = 1 << 14;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Find a layout or refute the quota.
    Decide,
    /// The quota is below the lower bound; widen it to a core.
    Widen,
}

pub(super) enum Next {
    Job(Purpose, Quota),
    /// Ask again.
    Later,
    /// Nothing to do until the jobs in hand are done.
    Wait,
}

pub(in crate::puzzles::boggle::solvers) struct Agenda {
    least: Quota,
    /// A tidy layout has no more cubes of a letter than the word has of it.
    most: Quota,
    load: Vec<f32>,
    /// No layout has fewer cubes. The quotas with this total are being decided.
    pub(super) total: usize,
    purpose: Purpose,
    unlisted: Quotas,
    /// Sorted, the tightest last, once `sorted` is set.
    batch: Vec<Quota>,
    sorted: bool,
    cores: Vec<Quota>,
    /// How many cores there were when the batch was begun.
    applied: usize,
    /// Quotas handed out to be decided, and not yet refuted.
    undecided: usize,
}

impl Agenda {
    pub fn new(spelling: &Spelling, needs: &Needs) -> Self {
        let least: Quota = needs.letters.iter().map(|&cubes| cubes as u16).collect();
        let most: Quota = spelling.positions.iter().map(|all| all.len() as u16).collect();
        let spare = needs.total - needs.letters.iter().sum::<usize>();
        Self {
            unlisted: Quotas::new(&least, &most, spare as u16),
            least,
            most,
            load: spelling.load.clone(),
            total: needs.total,
            purpose: Purpose::Decide,
            batch: Vec::new(),
            sorted: false,
            cores: Vec::new(),
            applied: 0,
            undecided: 0,
        }
    }

    /// Takes a short step towards the next job, and adds its cost to `work`.
    pub(super) fn next(&mut self, work: &mut u64) -> Next {
        *work += 1;
        if !self.sorted {
            *work += self.unlisted.step(&self.cores, &mut self.batch);
            if self.unlisted.is_finished() || self.batch.len() == BATCH {
                self.sort();
            }
        } else if let Some(quota) = self.batch.pop() {
            let recent = &self.cores[self.applied..];
            *work += recent.len() as u64;
            if !recent.iter().any(|core| covers(core, &quota)) {
                self.undecided += usize::from(self.purpose == Purpose::Decide);
                return Next::Job(self.purpose, quota);
            }
        } else if self.undecided > 0 && self.unlisted.is_finished() {
            return Next::Wait;
        } else {
            if self.unlisted.is_finished() {
                self.begin_pass();
            }
            (self.sorted, self.applied) = (false, self.cores.len());
        }
        Next::Later
    }

    /// A quota that is short of cubes for the loaded letters is less likely to have a layout, but
    /// is decided so much sooner that such quotas yield more layouts for the work. They go first.
    fn sort(&mut self) {
        self.batch.sort_by_cached_key(|quota| {
            let shares = self.load.iter().zip(quota);
            let strain: f32 = shares.map(|(load, &cubes)| load / f32::from(cubes)).sum();
            strain.to_bits()
        });
        self.sorted = true;
    }

    /// Widening takes some twenty searches, and deciding gets several times dearer with each
    /// cube. So cores are made from quotas a few cubes short of the total, where they are cheap.
    fn begin_pass(&mut self) {
        self.total += usize::from(self.purpose == Purpose::Decide);
        let spare = self.total - self.least.iter().map(|&cubes| usize::from(cubes)).sum::<usize>();
        let widen =
            self.purpose == Purpose::Decide && spare >= LAG && self.cores.len() < MOST_CORES;
        let (purpose, spare) =
            if widen { (Purpose::Widen, spare - LAG) } else { (Purpose::Decide, spare) };
        self.purpose = purpose;
        self.unlisted = Quotas::new(&self.least, &self.most, spare as u16);
    }

    /// Records the end of a job: `quota` has no layout.
    pub(super) fn refuted(&mut self, purpose: Purpose, quota: Quota) {
        match purpose {
            Purpose::Decide => self.undecided -= 1,
            Purpose::Widen if self.cores.len() < MOST_CORES => self.cores.push(quota),
            Purpose::Widen => {}
        }
    }
}
