//! The rounds of one case on one core, and the order of the solvers in each.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use sha2::{Digest, Sha256};

use super::Runner;
use super::calibration::{Calibrator, Sample};
use super::case::CaseRun;
use super::schedule::Ticket;
use crate::exec::lock;
use crate::record::{Outcome, Row};
use crate::solver::Solver;
use crate::suite::Case;
use crate::task::Rng;

/// Some rounds of one case.
pub struct Assignment<'a> {
    pub case: &'a Case,
    /// 0 for the planned rounds.
    pub stage: u32,
    pub solvers: Vec<Solver>,
    pub rounds: Range<u32>,
    /// The rows that the case already has.
    pub earlier: Vec<&'a Row>,
    /// Whether its two solvers may run at once on one core, if they only compute.
    pub may_share_core: bool,
}

impl Assignment<'_> {
    pub fn run(
        &self,
        runner: &Runner,
        calibrator: &mut Calibrator,
        ticket: Ticket,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let (case, is_planned) = (self.case, self.stage == 0);
        for solver in &self.solvers {
            if self.earlier.iter().any(|row| solver.made(row) && row.outcome == Outcome::Timeout) {
                runner.timeouts.record(case, solver);
            }
        }
        let done: HashSet<_> =
            self.earlier.iter().map(|row| (&row.solver, row.build, row.round)).collect();
        let is_due = |solver: &Solver, round| !done.contains(&(&solver.name, solver.build, round));
        let has_work = |round: &u32| self.solvers.iter().any(|solver| is_due(solver, *round));
        let mut rounds = self.rounds.clone().filter(has_work).peekable();
        if rounds.peek().is_none() {
            return Ok(());
        }

        let mut ticket = Some(ticket);
        let mut run = CaseRun::open(runner, case, self.stage, &self.earlier)?;
        let store = |sample: &Sample| runner.store.append_calibration(case, sample);
        let mut calibrated_rounds = 0;
        for round in rounds.take_while(|_| !runner.is_over(deadline)) {
            let due = self.order(runner, round).into_iter().filter(|one| is_due(one, round));
            if is_planned {
                calibrator.before_round().iter().try_for_each(store)?;
                calibrated_rounds += 1;
                // Planned rounds use the ordinary build, since the report and history show them.
                run.round(round, &Vec::from_iter(due.cloned()), false)?;
            } else {
                let solvers = Vec::from_iter(due.map(|one| one.in_layout(round as usize)));
                run.round(round, &solvers, self.may_share_core)?;
            }
            // Larger sizes may start once the first round has shown who times out.
            drop(ticket.take());
        }
        calibrator.after_case(calibrated_rounds).try_for_each(store)?;
        let faults = run.judge.reference_faults().map(|fault| format!("{case}: {fault}"));
        lock(&runner.reference_faults).extend(faults);
        Ok(())
    }

    /// The solvers of a round in seeded random order. The two builds of a solver stay side by
    /// side, so that a pair meets the same noise.
    fn order(&self, runner: &Runner, round: u32) -> Vec<&Solver> {
        // Later stages decide a verdict, so their order must not repeat from night to night.
        let info = &runner.store.info;
        let seed = if self.stage == 0 { info.suite.seed.to_string() } else { info.started.clone() };
        let mut rng =
            Rng::from_seed(Sha256::digest(format!("{seed}/{}/{round}", self.case)).into());
        let mut solvers = Vec::from_iter(&self.solvers);
        let mut groups = Vec::from_iter(solvers.chunk_by_mut(|a, b| a.name == b.name));
        groups.shuffle(&mut rng);
        groups.iter_mut().for_each(|builds| builds.shuffle(&mut rng));
        groups.concat()
    }
}
