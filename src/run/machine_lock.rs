//! Running one job while the others wait.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::record::Name;

#[derive(Default)]
pub struct MachineLock {
    machine: RwLock<()>,
    /// The solvers whose first failure has been checked alone.
    pub checked: Mutex<HashSet<Name>>,
}

impl MachineLock {
    /// To be held while a job runs any program.
    pub fn share(&self) -> RwLockReadGuard<'_, ()> {
        self.machine.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// While this is held, no other job runs any program.
    pub fn alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.machine.write().unwrap_or_else(PoisonError::into_inner)
    }
}
