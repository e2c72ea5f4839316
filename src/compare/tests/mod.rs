//! Verdicts on simulated runs, whose truth is known.

mod counts;
mod findings;
mod history;
mod layouts;
mod paired;
mod stored;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, Normal};

use super::*;
use crate::objective::Objective;
use crate::record::{
    Build, BuildInfo, Calibration, Metric, Outcome, Row, Run, RunInfo, Scope, Verdict,
};

/// A noisy machine: a few percent of jitter, and one execution in twenty up to twice as slow.
struct Machine {
    rng: Xoshiro256PlusPlus,
    jitter: f64,
}

impl Machine {
    fn new(seed: u64, jitter: f64) -> Self {
        Self { rng: Xoshiro256PlusPlus::seed_from_u64(seed), jitter }
    }

    fn wobble(&mut self) -> f64 {
        (self.jitter * Normal::standard().inverse_cdf(self.rng.random_range(1e-9..1.0))).exp()
    }

    fn time(&mut self, factor: f64) -> Option<u64> {
        let stall = if self.rng.random_bool(0.05) { self.rng.random_range(1.0..2.0) } else { 1.0 };
        Some((1e6 * factor * self.wobble() * stall) as u64)
    }
}

fn wall() -> Settings {
    Settings::new(Metric::Wall, None)
}

/// The `run.json` of a run whose two builds have these commits, which stand for their hashes too.
pub fn info(baseline: &str, current: &str) -> Option<RunInfo> {
    let fixture = include_str!("../../../tests/formats/1/run/run.json");
    let mut info: RunInfo = serde_json::from_str(fixture).unwrap();
    let build = |commit: &str| BuildInfo {
        commit: Some(commit.into()),
        binary_sha256: commit.into(),
        ..info.build.clone()
    };
    (info.baseline, info.build) = (Some(build(baseline)), build(current));
    (info.suite.executions, info.gate) = (0, None);
    info.solvers.truncate(1);
    (info.solvers[0].puzzle, info.solvers[0].name, info.solvers[0].command) =
        ("bomberman".into(), "segments".into(), None);
    Some(info)
}

/// Two different builds on `cases`, after `change`.
fn two_builds(cases: usize, rounds: u32, mut change: impl FnMut(&mut Row)) -> Run {
    let mut rows = Vec::new();
    for (case, round) in (0..cases).flat_map(|case| (0..rounds).map(move |round| (case, round))) {
        rows.extend(
            [Build::Baseline, Build::Current].map(|build| Row { build, ..row(case, round) }),
        );
    }
    rows.iter_mut().for_each(&mut change);
    Run { path: "run".into(), info: info("old", "new"), rows, calibration: Vec::new() }
}

fn is_new(row: &Row) -> bool {
    row.build == Build::Current
}

/// A confirmed answer in a millisecond.
pub fn row(case: usize, round: u32) -> Row {
    Row {
        puzzle: "bomberman".into(),
        family: "maze".into(),
        case: format!("maze/{case}").into(),
        size: case as u64,
        seed: None,
        input_sha256: format!("hash{case}").into(),
        solver: "segments".into(),
        build: Build::Current,
        round,
        scope: Scope::Solve,
        outcome: Outcome::Finished,
        verdict: Some(Verdict::Confirmed),
        objective: Some(Objective::Value(100)),
        lower_bound: Some(Objective::Value(100)),
        wall_ns: Some(1_000_000),
        cpu_ns: None,
        iterations: Some(1),
        peak_rss_bytes: Some(8 << 20),
        work: Some(1000),
        note: "".into(),
        stage: 0,
        expectation: None,
        instructions: None,
        wait_ns: None,
        shared_core: None,
        time_limit_ns: None,
    }
}

/// Five rounds of each of `cases`, after `change`.
fn run_of(cases: usize, mut change: impl FnMut(&mut Row)) -> Run {
    let mut rows: Vec<Row> =
        (0..cases).flat_map(|case| (0..5).map(move |round| row(case, round))).collect();
    rows.iter_mut().for_each(&mut change);
    Run { path: "run".into(), info: None, rows, calibration: Vec::new() }
}

/// Gives every case of `run` a calibration sample that took `factor` times the usual.
fn calibrate(mut run: Run, factor: f64) -> Run {
    let sample = |row: &Row| Calibration {
        workload: "walk".into(),
        puzzle: row.puzzle.to_string(),
        case: row.case.to_string(),
        wall_ns: (1e6 * factor) as u64,
    };
    run.calibration = run.rows.iter().map(sample).collect();
    run
}

#[test]
fn a_threshold_is_a_percentage_and_a_bare_fraction_is_refused() {
    assert_eq!(["5%", "5", " 0.5 %", "0"].map(parse_threshold), [0.05, 0.05, 0.005, 0.0].map(Ok));
    assert_eq!(parse_threshold("0.05").unwrap_err(), "write 0.05% or 5%, whichever you mean");
    assert!(["-1%", "nan", "inf", "", "five"].iter().all(|text| parse_threshold(text).is_err()));
}
