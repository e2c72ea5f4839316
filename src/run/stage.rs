//! What the jobs share during one pass over the cases.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Instant;

use super::machine_lock::MachineLock;
use super::programs::Programs;
use super::queue::Timeouts;
use super::sharing::CoreSharing;
use super::store::Store;
use super::threads::ThreadWatch;
use crate::exec::{Cancel, lock};
use crate::progress::Progress;

/// The run stops after this many errors of the harness or the task, since more would follow.
const MOST_ERRORS: usize = 5;

/// What went wrong without being any timed solver's fault.
#[derive(Debug, Default)]
pub struct HarnessErrors {
    /// Why cases could not be finished.
    pub unfinished: Vec<String>,
    /// References that crashed or were refuted.
    pub reference_faults: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Planned,
    /// More rounds for the cases that a gate has not decided. No round starts after the deadline.
    FollowUp {
        number: u32,
        deadline: Instant,
    },
}

pub struct Stage<'a> {
    pub purpose: Purpose,
    /// Decides the order of the solvers in each round.
    pub seed: String,
    pub store: &'a Store,
    pub programs: &'a Programs,
    /// None if only one case runs at a time.
    pub machine_lock: Option<MachineLock>,
    /// None if the user asked for several jobs, so that no program may take all CPUs.
    pub threads: Option<&'a ThreadWatch>,
    pub core_sharing: Option<&'a CoreSharing>,
    pub cancel: &'a Cancel,
    pub progress: &'a dyn Progress,
    pub timeouts: Timeouts,
    /// The warnings that have been printed.
    pub warnings: Mutex<HashSet<String>>,
    pub errors: &'a Mutex<HarnessErrors>,
}

impl Stage<'_> {
    /// The `stage` column of its rows.
    pub fn number(&self) -> u32 {
        match self.purpose {
            Purpose::Planned => 0,
            Purpose::FollowUp { number, .. } => number,
        }
    }

    /// Prints a new warning, except in follow-up rounds, which would only repeat earlier ones.
    pub fn warn_once(&self, warning: String) {
        if self.purpose == Purpose::Planned && lock(&self.warnings).insert(warning.clone()) {
            self.progress.say(&format!("warning: {warning}"));
        }
    }

    pub fn is_over(&self) -> bool {
        self.cancel.is_fired()
            || self.store.is_broken()
            || lock(self.errors).unfinished.len() >= MOST_ERRORS
            || matches!(self.purpose, Purpose::FollowUp { deadline, .. } if Instant::now() >= deadline)
    }
}
