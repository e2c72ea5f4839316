//! Fixed workloads whose time tells how fast the machine is just now.
//!
//! Stored runs are corrected by them, so a workload must never change under its name. They share no
//! code with any solver, or the correction would hide a slowdown in that code.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::exec::thread_cpu_time;

type Workload = fn() -> u64;
/// The time of each workload, in nanoseconds.
pub type Sample = [(&'static str, u64); 2];

const WORKLOADS: [(&str, Workload); 2] = [("mix-1", mix), ("flood-1", flood)];
/// A round is short if it takes less than this many times as long as a sample.
const SHORT_FACTOR: u32 = 3;
/// A sample precedes each of a case's first this many rounds, unless the rounds are short. A
/// machine's speed can change within a tenth of a second, so older samples would be stale.
const FIRST_ROUNDS: usize = 5;
/// Otherwise, the time between samples is this many times the length of a sample.
const WORK_FACTOR: u32 = 50;
/// A case gets this many samples if it can, so that their median survives an outlier.
const LEAST_SAMPLES: usize = 3;

/// Decides when to time the workloads on one job's core, so that they add little to short rounds.
#[derive(Default)]
pub struct Calibrator {
    /// When the last round began, and when the last sample ended.
    round_began: Option<Instant>,
    sampled: Option<Instant>,
    /// Oldest first.
    latest: VecDeque<Sample>,
    /// How many samples the current case has had.
    of_case: usize,
}

impl Calibrator {
    /// A new sample, if one is due.
    pub fn before_round(&mut self) -> Option<Sample> {
        let sample = self.is_due(Instant::now()).then(|| self.sample());
        self.round_began = Some(Instant::now());
        sample
    }

    fn is_due(&self, now: Instant) -> bool {
        // The cost is that of the quickest sample, so that a slow one does not delay the next.
        let quickest = self.latest.iter().map(|[a, b]| a.1 + b.1).min();
        let cost = Duration::from_nanos(quickest.unwrap_or(0));
        let passed = |since: Option<Instant>, factor: u32| {
            since.is_none_or(|since| now - since >= cost * factor)
        };
        passed(self.sampled, WORK_FACTOR)
            || (self.of_case < FIRST_ROUNDS && passed(self.round_began, SHORT_FACTOR))
    }

    fn sample(&mut self) -> Sample {
        let sample = WORKLOADS.map(|(name, workload)| {
            // The times that it corrects leave out the wait for a core, so it must too.
            let start = thread_cpu_time();
            black_box(workload());
            (name, (thread_cpu_time() - start).as_nanos() as u64)
        });
        self.sampled = Some(Instant::now());
        if self.latest.len() == LEAST_SAMPLES {
            self.latest.pop_front();
        }
        self.latest.push_back(sample);
        self.of_case += 1;
        sample
    }

    /// Ends a case of `rounds` rounds. If it has too few samples of its own, this returns those
    /// taken just before it, to be stored for it too.
    pub fn after_case(&mut self, rounds: usize) -> impl Iterator<Item = &Sample> {
        let own = std::mem::take(&mut self.of_case);
        self.latest.iter().rev().take(rounds).skip(own)
    }
}

fn step(state: u64) -> u64 {
    (state ^ (state >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1)
}

/// Independent chains of arithmetic. Like a solver, it slows if the core's other thread is busy.
fn mix() -> u64 {
    let mut chains = black_box([1, 2, 3, 4, 5, 6]);
    for _ in 0..80_000 {
        chains = black_box(chains.map(step));
    }
    chains.into_iter().fold(0, u64::wrapping_add)
}

/// A search of a random grid in fresh memory: branches, cache misses and page faults.
fn flood() -> u64 {
    const SIDE: usize = 181;
    const BLOCKED: u64 = u64::MAX;
    let mut state = black_box(7);
    let mut draw = || {
        state = step(state);
        if state >> 62 == 0 { BLOCKED } else { 0 }
    };
    let mut depth: Vec<u64> = (0..SIDE * SIDE).map(|_| draw()).collect();
    let mut queue: Vec<usize> = Vec::with_capacity(depth.len() + SIDE);
    queue.extend(0..SIDE);
    depth[..SIDE].fill(1);
    let mut head = 0;
    while let Some(&here) = queue.get(head) {
        head += 1;
        for next in [here.wrapping_sub(1), here + 1, here.wrapping_sub(SIDE), here + SIDE] {
            if depth.get(next) == Some(&0) {
                depth[next] = depth[here] + 1;
                queue.push(next);
            }
        }
    }
    queue.into_iter().map(|cell| depth[cell]).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workload_never_changes_under_its_name() {
        let results = WORKLOADS.map(|(name, workload)| (name, workload()));
        assert_eq!(results, [("mix-1", 12_953_550_807_531_389_972), ("flood-1", 2_700_764)]);
    }

    #[test]
    fn the_first_rounds_of_a_case_each_get_a_sample_unless_they_are_short() {
        let start = Instant::now();
        let is_due = |of_case, round_ms, since_sample_ms| {
            let now = start + Duration::from_millis(since_sample_ms);
            let round_began = Some(now - Duration::from_millis(round_ms));
            let latest = [[("a", 500_000), ("b", 500_000)]].into();
            Calibrator { round_began, sampled: Some(start), latest, of_case }.is_due(now)
        };
        assert!(is_due(0, 5, 5) && is_due(4, 5, 5) && !is_due(5, 5, 5));
        assert!(!is_due(0, 1, 49) && is_due(9, 1, 50));
    }

    #[test]
    fn a_short_case_shares_the_latest_samples() {
        let mut calibrator = Calibrator::default();
        let [_, second, third, fourth] = [(); 4].map(|()| calibrator.sample());
        assert_eq!(calibrator.after_case(4).count(), 0);

        let later = Some(Instant::now() + Duration::from_secs(3600));
        (calibrator.round_began, calibrator.sampled) = (later, later);
        assert_eq!(calibrator.before_round(), None);
        assert_eq!(Vec::from_iter(calibrator.after_case(5)), [&fourth, &third, &second]);
        assert_eq!(Vec::from_iter(calibrator.after_case(1)), [&fourth]);
    }
}
