//! Running a search's work on the job pool.

use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::Search;
use crate::exec::{Cancel, Executor, JobPool, lock};

impl Search<'_> {
    /// Hands `items` to the jobs in order until a result `is_last`, and returns the results in that
    /// order. At the deadline or on Ctrl-C, running programs are killed and give no result.
    pub(super) fn collect_until<I, T: Send>(
        &self,
        jobs: usize,
        deadline: Instant,
        items: impl Iterator<Item = I> + Send,
        work: impl Fn(I, &mut Executor) -> Option<T> + Sync,
        is_last: impl Fn(&T) -> bool + Sync,
    ) -> Result<Vec<T>> {
        let (items, stop) = (Mutex::new(Some(items.enumerate())), Cancel::new()?);
        let next = || lock(&items).as_mut()?.next();
        let job = |executor: &mut Executor| {
            let mut results = Vec::new();
            while let Some((position, item)) = next() {
                let result = work(item, executor);
                if self.is_over(deadline) {
                    break;
                }
                if result.as_ref().is_some_and(&is_last) {
                    *lock(&items) = None;
                }
                results.extend(result.map(|result| (position, result)));
            }
            results
        };
        let results = std::thread::scope(|scope| {
            std::thread::Builder::new().spawn_scoped(scope, || {
                while !stop.is_fired() && !self.is_over(deadline) {
                    let left = deadline.saturating_duration_since(Instant::now());
                    let _ = Cancel::wait_any(&[self.interrupt, &stop], left);
                }
                stop.fire();
            })?;
            let results = JobPool::new(Some(jobs), self.target.threads()).each(&stop, job);
            stop.fire();
            results
        })?;
        let mut results = Vec::from_iter(results.into_iter().flatten());
        results.sort_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    pub(super) fn is_over(&self, deadline: Instant) -> bool {
        self.interrupt.is_fired() || Instant::now() >= deadline
    }

    /// Does `work` with nothing else running, whatever the budget.
    pub(super) fn alone<T: Send>(
        &self,
        work: impl Fn(&mut Executor) -> Result<T> + Sync,
    ) -> Result<T> {
        JobPool::new(Some(1), self.target.threads()).each(self.interrupt, work)?.remove(0)
    }
}
