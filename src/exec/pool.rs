//! Parallel jobs, each a thread with cores of its own. A program runs on the cores of the job that
//! starts it.

use std::cell::RefCell;
use std::error::Error;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::machine::{cpu_count, pin, usable_cores};
use super::{Cancelled, ensure_not_interrupted, lock};

#[derive(Clone, Default)]
struct Job {
    /// Empty if it is not pinned.
    cpus: Vec<usize>,
    /// When its programs are killed.
    deadline: Option<Instant>,
}

thread_local! {
    static JOB: RefCell<Job> = RefCell::default();
}

/// The CPUs that the calling job has to itself, if any.
pub fn job_cpus() -> Vec<usize> {
    JOB.with_borrow(|job| job.cpus.clone())
}

/// An error after Ctrl-C, or after the deadline of the calling job.
pub fn ensure_job_goes_on() -> Result<(), Cancelled> {
    let is_late = JOB.with_borrow(|job| job.deadline.is_some_and(|end| Instant::now() >= end));
    if is_late { Err(Cancelled) } else { ensure_not_interrupted() }
}

/// Calls `work` on both items at once, as part of the calling job.
pub fn both<I: Send, T: Send>([a, b]: [I; 2], work: impl Fn(I) -> T + Sync) -> Result<[T; 2]> {
    let job = JOB.with_borrow(Job::clone);
    thread::scope(|scope| {
        let beside = thread::Builder::new().spawn_scoped(scope, || {
            JOB.set(job);
            work(b)
        });
        let beside = beside.context("cannot start a thread")?;
        Ok([work(a), beside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))])
    })
}

/// Starts rayon's global pool, which draws reports and builds sources. Left to itself, rayon panics
/// if `ulimit -u` refuses it a thread.
pub fn start_shared_threads() -> Result<()> {
    const MOST: usize = 8;
    match rayon::ThreadPoolBuilder::new().num_threads(cpu_count().min(MOST)).build_global() {
        // An error without a cause says that a user's own `main` has started the pool.
        Err(error) if error.source().is_some() => bail!("cannot start threads: {error}"),
        _ => Ok(()),
    }
}

#[derive(Clone)]
pub struct JobPool {
    pub jobs: usize,
    /// Cores for each job: the most threads that any solver is granted.
    width: usize,
    pub cores: Vec<usize>,
}

impl JobPool {
    pub fn new(jobs: Option<usize>, width: usize) -> Self {
        let cores = usable_cores();
        Self { jobs: jobs.unwrap_or((cores.len() / width).max(1)), width, cores }
    }

    pub fn with_one_job(&self) -> Self {
        Self { jobs: 1, ..self.clone() }
    }

    /// Whether there are enough cores for each job to have its own.
    pub fn is_pinned(&self) -> bool {
        self.jobs * self.width <= self.cores.len()
    }

    /// Runs `job` once on each thread of a rayon pool. Its programs are killed at the `deadline`.
    pub fn each<T: Send>(
        &self,
        deadline: Option<Instant>,
        job: impl Fn() -> T + Sync,
    ) -> Result<Vec<T>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs).build();
        let work = |thread: rayon::BroadcastContext| {
            let own = self.cores.chunks(self.width).nth(thread.index());
            let cpus = own.filter(|_| self.is_pinned()).unwrap_or_default().to_vec();
            // Generating and checking stay on the job's own core too, where they disturb no timing.
            pin(None, &cpus)?;
            JOB.set(Job { cpus, deadline });
            Ok(job())
        };
        pool.context("cannot start the jobs")?.broadcast(work).into_iter().collect()
    }

    /// Hands `items` to the jobs in order, and returns the results in that order. It hands out no
    /// more once `is_last` holds for a result. Work that the `deadline` or Ctrl-C cuts short gives
    /// no result.
    pub fn map<I, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        deadline: Option<Instant>,
        work: impl Fn(I) -> Option<T> + Sync,
        is_last: impl Fn(&T) -> bool + Sync,
    ) -> Result<Vec<T>> {
        let (items, results) = (Mutex::new(Some(items.enumerate())), Mutex::new(Vec::new()));
        let next = || lock(&items).as_mut()?.next();
        self.each(deadline, || {
            while let Some((position, item)) = next() {
                let result = work(item);
                if ensure_job_goes_on().is_err() {
                    break;
                }
                if result.as_ref().is_some_and(&is_last) {
                    *lock(&items) = None;
                }
                lock(&results).extend(result.map(|result| (position, result)));
            }
        })?;
        let mut results = std::mem::take(&mut *lock(&results));
        results.sort_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
