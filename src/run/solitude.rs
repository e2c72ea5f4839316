//! Running one job while the others wait.
//!
//! Programs that share a scratch file break each other, and that is no fault of their algorithm.
//! So an external solver's first failure is believed only if it happens again alone.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anyhow::Result;

use crate::exec::lock;
use crate::record::{Build, Name};
use crate::solver::Solver;

#[derive(Default)]
pub struct Solitude {
    machine: RwLock<()>,
    /// The solvers that have failed alone.
    convicted: Mutex<HashSet<(Name, Build)>>,
}

impl Solitude {
    /// To be held while a job runs any program.
    pub fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.machine.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// While this is held, no other job runs any program.
    pub fn alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.machine.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether `solver` fails with the machine to itself: it has before, or `fails` says so now.
    pub fn fails_alone(
        &self,
        solver: &Solver,
        fails: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        let key = (solver.name.clone(), solver.build);
        if lock(&self.convicted).contains(&key) {
            return Ok(true);
        }
        let _alone = self.alone();
        let failed = fails()?;
        if failed {
            lock(&self.convicted).insert(key);
        }
        Ok(failed)
    }
}
