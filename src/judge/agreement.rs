//! Judging where nothing knows the right answer: solvers must print the same as each other.
//!
//! The output of the first to finish is the standard. Between revisions, each solver is compared
//! only with its own old version, whose output is the standard.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;

use super::{Judge, Judgement};
use crate::record::{Build, Verdict};
use crate::solver::{Execution, Solver, SolverId};
use crate::task::Check;

type Output = Arc<[u8]>;

/// The solvers of one input, and what they printed.
#[derive(Default)]
pub struct Agreement {
    pub solvers: Vec<Solver>,
    pub between_revisions: bool,
    /// The first output of each solver; None if that execution did not finish.
    pub outputs: HashMap<SolverId, Option<Output>>,
    /// Failed executions of peers that were run early. Each is used as that solver's next round.
    pub early_failures: HashMap<SolverId, Execution>,
    /// The standard that the latest answer differed from, if it did.
    pub differed_from: Option<Output>,
}

impl Agreement {
    /// The solvers that must agree with `solver`, itself included.
    fn peers(&self, solver: &Solver) -> Vec<Solver> {
        let is_peer = |other: &&Solver| !self.between_revisions || other.name == solver.name;
        let peers = self.solvers.iter().filter(is_peer).cloned();
        peers.sorted_by_key(|peer| peer.build == Build::Current).collect()
    }

    /// Returns the output as it is compared, and keeps it if it is the solver's first.
    pub fn record(&mut self, solver: &Solver, execution: &Execution) -> Option<Output> {
        // Two revisions run in different folders, so a folder's path is taken out of the output.
        let command = solver.command().filter(|_| self.between_revisions);
        let output = match command.and_then(|command| command.folder().canonicalize().ok()) {
            Some(folder) => execution.answer().replace(folder.as_os_str().as_encoded_bytes(), "."),
            None => execution.answer().into(),
        };
        let output = execution.is_finished().then(|| output.into());
        self.outputs.entry(solver.id()).or_insert(output.clone());
        output
    }
}

impl Judge {
    pub(super) fn judge_by_agreement(
        &mut self,
        solver: &Solver,
        output: &[u8],
    ) -> Result<Judgement> {
        let judged = |verdict, note| Ok(Judgement { verdict, objective: None, note });
        let peers = self.agreement.peers(solver);
        let mut why_not = "there is no reference or checker, and no other solver agrees".to_owned();
        if peers.len() < 2 {
            return judged(Verdict::Unconfirmed, why_not);
        }
        let (mut is_standard, mut agreeing) = (true, None);
        for peer in peers {
            let is_itself = peer.id() == solver.id();
            if agreeing.is_some() && !is_itself {
                continue;
            }
            let Some(theirs) = self.first_output(&peer, solver)? else { continue };
            let name = if is_itself { "its own earlier output".into() } else { peer.label() };
            match self.instance.compare(output, &theirs)? {
                Check::Invalid(cause) if is_standard || is_itself => {
                    self.agreement.differed_from = Some(theirs);
                    return judged(Verdict::Invalid, format!("differs from {name}: {cause}"));
                }
                Check::Accepted(_) if !is_itself => agreeing = Some(name),
                Check::Unconfirmed(cause) => why_not = cause,
                _ => {}
            }
            is_standard = false;
        }
        match agreeing {
            Some(name) => judged(Verdict::Confirmed, format!("the same output as {name}")),
            None => judged(Verdict::Unconfirmed, why_not),
        }
    }

    /// If `peer` has not had its turn yet, it runs now, off the clock, on the cores of `solver`.
    fn first_output(&mut self, peer: &Solver, solver: &Solver) -> Result<Option<Output>> {
        if let Some(known) = self.agreement.outputs.get(&peer.id()) {
            return Ok(known.clone());
        }
        let execution = Solver { cores: solver.cores, ..peer.clone() }.run(&self.input)?;
        let output = self.agreement.record(peer, &execution);
        if output.is_none() {
            self.agreement.early_failures.insert(peer.id(), execution);
        }
        Ok(output)
    }
}
