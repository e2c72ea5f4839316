//! The gate's real loop, on recorded samples and a simulated clock.
//!
//! `recorded.csv` holds pairs of one binary with itself, in nanoseconds, from a busy machine. A
//! replay draws from them at random and swaps the sides at random, so only a planted change is real.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;

use super::Gate;
use super::follow_up::Sampler;
use crate::compare::tests::{info, row};
use crate::compare::{Change, Comparison, Pairing, Settings, Status};
use crate::record::{Build, Metric, Row, Run, group};
use crate::run::Extra;

#[derive(Clone, Deserialize)]
struct Pair {
    case: String,
    shared_core: bool,
    old_wall: f64,
    old_cpu: f64,
    old_wait: f64,
    new_wall: f64,
    new_cpu: f64,
    new_wait: f64,
    iterations: u64,
}

/// What is planted in the new side of a case: its true ratio, and the one that a shared core shows.
type Plant = fn(usize) -> [f64; 2];

struct Replay {
    /// By recorded case. The suite's cases take these in turn.
    recorded: Vec<Vec<Pair>>,
    plant: Plant,
    rng: Xoshiro256PlusPlus,
    run: Run,
    rounds: HashMap<usize, u32>,
    time_left: Duration,
}

impl Replay {
    /// Takes one pair, and moves the clock on by its time on one of two cores.
    fn take_pair(&mut self, case: usize, stage: u32, may_share_core: bool) {
        let recorded = &self.recorded[case % self.recorded.len()];
        let is_shared = may_share_core && recorded.iter().any(|pair| pair.shared_core);
        let fitting = Vec::from_iter(recorded.iter().filter(|pair| pair.shared_core == is_shared));
        let pair = *fitting.choose(&mut self.rng).unwrap();
        let mut sides = [
            [pair.old_wall, pair.old_cpu, pair.old_wait],
            [pair.new_wall, pair.new_cpu, pair.new_wait],
        ];
        sides.swap(0, usize::from(self.rng.random_bool(0.5)));
        sides[1] = sides[1].map(|ns| ns * (self.plant)(case)[usize::from(is_shared)]);

        let round = self.rounds.entry(case).or_default();
        for (build, times) in [Build::Baseline, Build::Current].into_iter().zip(sides) {
            let [wall_ns, cpu_ns, wait_ns] = times.map(|ns| Some(ns as u64));
            let (iterations, shared_core) = (Some(pair.iterations), is_shared.then_some(true));
            let row = row(case, *round);
            let row =
                Row { build, stage, wall_ns, cpu_ns, wait_ns, iterations, shared_core, ..row };
            self.run.rows.push(row);
        }
        *round += 1;
        let ns = pair.old_cpu * pair.iterations as f64 + 5e6;
        self.time_left = self.time_left.saturating_sub(Duration::from_nanos(ns as u64));
    }
}

impl Sampler for Replay {
    fn so_far(&self) -> Option<Run> {
        Some(self.run.clone())
    }

    fn time_left(&self) -> Duration {
        self.time_left
    }

    fn sample(&mut self, extras: &[Extra]) -> Result<()> {
        for extra in extras {
            for _ in 0..extra.rounds {
                if !self.time_left.is_zero() {
                    self.take_pair(extra.case["maze/".len()..].parse()?, 1, extra.may_share_core);
                }
            }
        }
        Ok(())
    }

    fn count(&mut self, _: &[Extra]) -> Result<()> {
        Ok(())
    }
}

/// Plays a gate on one program, with five planned rounds and this many seconds to follow up.
fn play(seed: u64, cases: usize, seconds: u64, plant: Plant) -> (Comparison, Replay) {
    let mut reader = csv::Reader::from_reader(&include_bytes!("recorded.csv")[..]);
    let mut replay = Replay {
        recorded: group(reader.deserialize().map(Result::unwrap), |pair: &Pair| pair.case.clone()),
        plant,
        rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        run: Run {
            path: "run".into(),
            info: info("same", "same"),
            rows: vec![],
            calibration: vec![],
        },
        rounds: HashMap::new(),
        time_left: Duration::ZERO,
    };
    (0..5 * cases).for_each(|at| replay.take_pair(at % cases, 0, false));
    replay.time_left = Duration::from_secs(seconds);
    let settings = Settings::new(Metric::Wall, None);
    let gate = Gate { pairing: Pairing::Builds, settings, budget: None };
    gate.follow_up(&mut replay).unwrap();
    (gate.verdict(&replay.run).unwrap(), replay)
}

fn slower_cases(verdict: &Comparison) -> Vec<&str> {
    let slower = verdict.cases.iter().filter(|case| case.change == Change::Slower);
    slower.filter_map(|case| case.case.as_deref()).collect()
}

/// In how many of twenty gates on twelve cases the verdict is right.
fn of_twenty(plant: Plant, is_right: impl Fn(&Comparison) -> bool) -> usize {
    (0..20).filter(|&seed| is_right(&play(seed, 12, 40, plant).0)).count()
}

#[test]
fn an_unchanged_program_passes_and_nearly_always_settles() {
    assert_eq!(of_twenty(|_| [1.0; 2], |verdict| verdict.status == Status::Pass), 20);
    assert!(of_twenty(|_| [1.0; 2], |verdict| verdict.settled) >= 18);
}

#[test]
fn five_percent_on_one_case_fails_that_case() {
    let plant: Plant = |case| [if case == 2 { 1.05 } else { 1.0 }; 2];
    assert!(of_twenty(plant, |verdict| slower_cases(verdict) == ["maze/2"]) >= 18);
}

#[test]
fn one_percent_on_every_case_passes_and_shows_in_the_overall_interval() {
    let is_shown = |verdict: &Comparison| {
        verdict.status == Status::Pass && verdict.totals[0].interval.unwrap().low > 1.0
    };
    assert!(of_twenty(|_| [1.01; 2], is_shown) >= 18);
}

#[test]
fn a_slowdown_that_a_shared_core_hides_still_fails() {
    let plant: Plant = |case| if case == 2 { [1.3, 1.0] } else { [1.0; 2] };
    assert!(of_twenty(plant, |verdict| slower_cases(verdict) == ["maze/2"]) >= 18);
}

#[test]
fn a_large_suite_spends_its_time_on_the_case_that_looks_slower() {
    let (verdict, _) = play(1, 300, 10, |case| [if case == 122 { 1.08 } else { 1.0 }; 2]);
    assert_eq!(slower_cases(&verdict), ["maze/122"]);
}

#[test]
fn a_decided_case_is_sampled_no_further() {
    let (verdict, replay) = play(1, 12, 40, |case| [if case % 2 == 0 { 9.0 } else { 0.1 }; 2]);
    assert_eq!(slower_cases(&verdict).len(), 6);
    assert!(replay.rounds.values().all(|&rounds| rounds <= 20), "{:?}", replay.rounds);
    assert!(replay.time_left > Duration::from_secs(38));
}
