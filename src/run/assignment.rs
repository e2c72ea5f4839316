//! The rounds of one case on one core, and the order of the solvers in each.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use sha2::{Digest, Sha256};

use super::calibration::{Calibrator, Sample};
use super::case::CaseRun;
use super::machine_lock::MachineLock;
use super::queue::Ticket;
use super::sharing;
use super::stage::{Purpose, Stage};
use crate::exec::{Executor, Launcher, lock};
use crate::record::{Outcome, Row};
use crate::solver::Solver;
use crate::suite::Case;
use crate::task::Rng;

/// Some rounds of one case.
pub struct Assignment<'a> {
    pub case: &'a Case,
    pub solvers: Vec<&'a Solver>,
    pub rounds: Range<u32>,
    /// The rows that the case already has.
    pub earlier: Vec<&'a Row>,
    /// Whether its two solvers may run at once on one core, if they only compute.
    pub may_share_core: bool,
}

impl Assignment<'_> {
    pub fn run(
        &self,
        stage: &Stage,
        executor: &mut Executor,
        calibrator: &mut Calibrator,
        ticket: Ticket,
    ) -> Result<()> {
        let case = self.case;
        for solver in &self.solvers {
            if self.earlier.iter().any(|row| solver.made(row) && row.outcome == Outcome::Timeout) {
                stage.timeouts.record(case, solver);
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

        let mut run = CaseRun::open(case, &self.earlier, stage, executor)?;
        let mut ticket = Some(ticket);
        let store_sample =
            |sample: &Sample| stage.store.append_calibration(case.puzzle(), &case.name, sample);
        let is_planned = stage.purpose == Purpose::Planned;
        let mut calibrated_rounds = 0;
        let mut beside =
            Executor { launcher: Launcher::new(stage.cancel), cpus: executor.cpus.clone() };
        for round in rounds.take_while(|_| !stage.is_over()) {
            if is_planned {
                calibrator.before_round().iter().try_for_each(store_sample)?;
                calibrated_rounds += 1;
            }
            // Planned rounds use the ordinary build, since the report and history show them.
            let build =
                |one: &Solver| if is_planned { one.clone() } else { one.in_layout(round as usize) };
            let due = self.order(stage, round).into_iter().filter(|one| is_due(one, round));
            let solvers = Vec::from_iter(due.map(build));
            let mut shared = Vec::new();
            if let [first, second] = &solvers[..]
                && self.shares_core(stage, executor)
            {
                let _shared = stage.machine_lock.as_ref().map(MachineLock::share);
                let both = sharing::run_both([first, second], &run.judge, executor, &mut beside)?;
                shared.extend(both);
            }
            let mut shared = shared.into_iter();
            for solver in &solvers {
                run.execute(solver, round, shared.next(), executor)?;
            }
            // Larger sizes may start once the first round has shown who times out.
            drop(ticket.take());
        }
        calibrator.after_case(calibrated_rounds).try_for_each(store_sample)?;
        if let Some(warning) = run.judge.instance.warning() {
            stage.warn_once(warning);
        }
        let faults = run.judge.reference_faults().map(|fault| format!("{case}: {fault}"));
        lock(stage.errors).reference_faults.extend(faults);
        Ok(())
    }

    fn shares_core(&self, stage: &Stage, executor: &Executor) -> bool {
        let is_sharer =
            |one: &&Solver| stage.core_sharing.is_some_and(|all| all.contains(self.case, one));
        self.may_share_core && !executor.cpus.is_empty() && self.solvers.iter().all(is_sharer)
    }

    /// The solvers of a round in seeded random order. The two builds of a solver stay side by
    /// side, so that a pair meets the same noise.
    fn order(&self, stage: &Stage, round: u32) -> Vec<&Solver> {
        let key = format!("{}/{}/{round}", stage.seed, self.case);
        let mut rng = Rng::from_seed(Sha256::digest(key).into());
        let mut solvers = self.solvers.clone();
        let mut groups = Vec::from_iter(solvers.chunk_by_mut(|a, b| a.name == b.name));
        groups.shuffle(&mut rng);
        groups.iter_mut().for_each(|builds| builds.shuffle(&mut rng));
        groups.concat()
    }
}
