//! Judging where nothing knows the right answer: solvers must print the same as each other.
//!
//! The output of the first to finish is the standard. Between revisions, each solver is compared
//! only with its own old version, whose output is the standard.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::Judge;
use crate::exec::Executor;
use crate::record::{Build, Name, Outcome, Verdict};
use crate::solver::{Execution, Solver};
use crate::task::Check;
use crate::text::replace_bytes;

type Output = Arc<[u8]>;

pub fn key(solver: &Solver) -> (Name, Build) {
    (solver.name.clone(), solver.build)
}

/// The solvers of one input, and what they printed.
#[derive(Default)]
pub struct Agreement<'a> {
    pub solvers: &'a [Solver],
    pub between_revisions: bool,
    /// The first output of each solver; None if that execution did not finish.
    pub outputs: HashMap<(Name, Build), Option<Output>>,
    /// Failed executions of peers that were run early. Each is used as that solver's next round.
    pub early_failures: HashMap<(Name, Build), Execution>,
    /// The standard that the latest answer differed from, if it did.
    pub missed: Option<Output>,
}

impl<'a> Agreement<'a> {
    /// The solvers that must agree with `solver`, itself included.
    fn peers(&self, solver: &Solver) -> Vec<&'a Solver> {
        let is_peer = |other: &&Solver| !self.between_revisions || other.name == solver.name;
        let mut peers = Vec::from_iter(self.solvers.iter().filter(is_peer));
        peers.sort_by_key(|peer| peer.build == Build::Current);
        peers
    }

    /// Returns the output as it is compared, and keeps it if it is the solver's first.
    pub fn record(&mut self, solver: &Solver, execution: &Execution) -> Option<Output> {
        // Two revisions run in different folders, so a folder's path is taken out of the output.
        let command = solver.command().filter(|_| self.between_revisions);
        let output = match command.and_then(|command| command.folder().canonicalize().ok()) {
            Some(folder) => replace_bytes(&execution.answer, &folder.to_string_lossy(), "."),
            None => execution.answer.clone(),
        };
        let output = (execution.outcome == Outcome::Finished).then(|| output.into());
        self.outputs.entry(key(solver)).or_insert(output.clone());
        output
    }
}

impl Judge<'_> {
    pub(super) fn judge_by_agreement(
        &mut self,
        solver: &Solver,
        output: &[u8],
        executor: &mut Executor,
    ) -> Result<(Verdict, String)> {
        let peers = self.agreement.peers(solver);
        let mut why_not = "there is no reference or checker, and no other solver agrees".to_owned();
        if peers.len() < 2 {
            return Ok((Verdict::Unconfirmed, why_not));
        }
        let (mut is_standard, mut agreeing) = (true, None);
        for peer in peers {
            let is_itself = key(peer) == key(solver);
            if agreeing.is_some() && !is_itself {
                continue;
            }
            let Some(theirs) = self.first_output(peer, solver, executor)? else { continue };
            let name = if is_itself { "its own earlier output".into() } else { peer.label() };
            match self.instance.compare(output, &theirs, &mut executor.launcher)? {
                Check::Invalid(cause) if is_standard || is_itself => {
                    self.agreement.missed = Some(theirs);
                    return Ok((Verdict::Invalid, format!("differs from {name}: {cause}")));
                }
                Check::Accepted(_) if !is_itself => agreeing = Some(name),
                Check::Unconfirmed(cause) => why_not = cause,
                _ => {}
            }
            is_standard = false;
        }
        Ok(match agreeing {
            Some(name) => (Verdict::Confirmed, format!("the same output as {name}")),
            None => (Verdict::Unconfirmed, why_not),
        })
    }

    /// If `peer` has not had its turn yet, it runs now, off the clock, on the cores of `solver`.
    fn first_output(
        &mut self,
        peer: &Solver,
        solver: &Solver,
        executor: &mut Executor,
    ) -> Result<Option<Output>> {
        if let Some(known) = self.agreement.outputs.get(&key(peer)) {
            return Ok(known.clone());
        }
        let execution = self.run(&Solver { cores: solver.cores, ..peer.clone() }, executor)?;
        let output = self.agreement.record(peer, &execution);
        if output.is_none() {
            self.agreement.early_failures.insert(key(peer), execution);
        }
        Ok(output)
    }
}
