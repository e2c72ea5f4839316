//! The gate's loop: after the planned rounds, more pairs until each case is decided or time is up.

use std::time::Duration;

use anyhow::Result;

use super::Gate;
use super::next_step::next_step;
use crate::compare::{Change, Difference, Pairing, Reason};
use crate::record::{Name, Run};
use crate::run::Extra;

/// How often a new timeout is retried, with a longer limit, if the old side came near the limit.
const ROUNDS_AFTER_TIMEOUT: u32 = 10;
/// Counting instructions is slow, so it is done for at most this many cases.
const MOST_COUNTS: usize = 4;
/// A count takes about this many times as long as the program.
const COUNT_FACTOR: f64 = 100.0;

/// What takes the samples: a real run, or recorded samples in a test.
pub trait Sampler {
    /// The run so far. None if it cannot go on.
    fn so_far(&self) -> Option<Run>;
    fn time_left(&self) -> Duration;
    /// Takes the rounds of `extras` until time is up.
    fn sample(&mut self, extras: &[Extra]) -> Result<()>;
    /// Counts the instructions of both sides, if the machine can.
    fn count(&mut self, extras: &[Extra]) -> Result<()>;
}

impl Gate {
    pub(super) fn follow_up(&self, sampler: &mut dyn Sampler) -> Result<()> {
        if let Some(verdicts) = sampler.so_far().and_then(|run| self.verdict(&run).ok()) {
            let near_limit = verdicts.findings.iter().filter(|it| it.is_near_its_limit());
            let rounds = ROUNDS_AFTER_TIMEOUT;
            let extras = near_limit.map(|it| self.extra(&it.puzzle, &it.case, &it.solver, rounds));
            sampler.sample(&Vec::from_iter(extras))?;
        }
        if self.settings.metric.is_time() {
            self.sample_until_decided(sampler)?;
            self.count_slower_cases(sampler)?;
            // A case with more instructions loses its allowance, and may then need more pairs.
            self.sample_until_decided(sampler)?;
        }
        Ok(())
    }

    fn sample_until_decided(&self, sampler: &mut dyn Sampler) -> Result<()> {
        let mut rows = 0;
        // A step that adds no row would be repeated for ever.
        while let Some(run) = sampler.so_far().filter(|run| run.rows.len() > rows) {
            rows = run.rows.len();
            let jobs = run.info.as_ref().map_or(1, |info| info.jobs);
            let verdicts = self.verdict(&run)?;
            let step = next_step(&verdicts, sampler.time_left(), jobs);
            sampler.sample(&Vec::from_iter(
                step.iter().map(|&(case, pairs)| self.extra_for(case, pairs)),
            ))?;
        }
        Ok(())
    }

    /// Counts instructions, which tell slower code from a worse layout and show what grew.
    fn count_slower_cases(&self, sampler: &mut dyn Sampler) -> Result<()> {
        let Some(run) = sampler.so_far().filter(|_| self.pairing == Pairing::Builds) else {
            return Ok(());
        };
        let (verdicts, time_left) = (self.verdict(&run)?, sampler.time_left().as_nanos() as f64);
        let is_worth_it = |case: &&Difference| {
            (case.change == Change::Slower || case.reason == Some(Reason::Layout))
                && case.sampling.pair_ns * COUNT_FACTOR < time_left
        };
        let cases = verdicts.cases.iter().filter(is_worth_it).take(MOST_COUNTS);
        sampler.count(&Vec::from_iter(cases.map(|case| self.extra_for(case, 0))))
    }

    fn extra_for(&self, case: &Difference, pairs: u32) -> Extra {
        let name = case.case.clone().unwrap_or_default();
        let extra = self.extra(&case.puzzle, &name, &case.solver, pairs);
        Extra { may_share_core: !case.sampling.sharing_misleads, ..extra }
    }

    fn extra(&self, puzzle: &Name, case: &Name, solver: &Name, rounds: u32) -> Extra {
        let solvers = match &self.pairing {
            Pairing::Builds => vec![solver.clone()],
            Pairing::Solvers { old, new } => vec![old.clone(), new.clone()],
        };
        Extra { puzzle: puzzle.clone(), case: case.clone(), solvers, rounds, may_share_core: false }
    }
}
