//! The jobs of a run, and the cores of each.

use std::error::Error;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};

use super::machine::{cpu_count, pin_thread, usable_cores};
use super::{Cancel, Launcher, lock};

pub struct JobPool {
    pub jobs: usize,
    /// Cores for each job: the most threads that any solver is granted.
    width: usize,
    cores: Vec<usize>,
}

/// What one job runs programs with.
pub struct Executor<'a> {
    pub launcher: Launcher<'a>,
    /// The job's own CPUs; empty if it is not pinned.
    pub cpus: Vec<usize>,
}

impl<'a> Executor<'a> {
    pub fn unpinned(cancel: &'a Cancel) -> Self {
        Self { launcher: Launcher::new(cancel), cpus: Vec::new() }
    }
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

impl JobPool {
    pub fn new(jobs: Option<usize>, width: usize) -> Self {
        let cores = usable_cores();
        Self { jobs: jobs.unwrap_or((cores.len() / width).max(1)), width, cores }
    }

    pub fn core_count(&self) -> usize {
        self.cores.len()
    }

    /// Whether there are enough cores for each job to have its own.
    pub fn is_pinned(&self) -> bool {
        self.jobs * self.width <= self.cores.len()
    }

    /// Runs `job` once on each thread of a rayon pool.
    pub fn each<T: Send>(
        &self,
        cancel: &Cancel,
        job: impl Fn(&mut Executor) -> T + Sync,
    ) -> Result<Vec<T>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs).build();
        let work = |thread: rayon::BroadcastContext| {
            let own = self.cores.chunks(self.width).nth(thread.index());
            let cpus = own.filter(|_| self.is_pinned()).unwrap_or_default().to_vec();
            // Generating and checking stay on the job's own core too, where they disturb no timing.
            pin_thread(&cpus).context("cannot pin a job to its core")?;
            Ok(job(&mut Executor { launcher: Launcher::new(cancel), cpus }))
        };
        pool.context("cannot start the jobs")?.broadcast(work).into_iter().collect()
    }

    /// Calls `work` on each of `items`, in whichever job is free. The results keep their order.
    pub fn map<I: Sync, T: Send>(
        &self,
        cancel: &Cancel,
        items: &[I],
        work: impl Fn(&I, &mut Executor) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let waiting = Mutex::new(items.iter().enumerate());
        let job = |executor: &mut Executor| -> Result<Vec<(usize, T)>> {
            let own = std::iter::from_fn(|| lock(&waiting).next());
            own.map(|(place, item)| {
                cancel.check()?;
                Ok((place, work(item, executor)?))
            })
            .collect()
        };
        let mut done = Vec::new();
        for of_job in self.each(cancel, job)? {
            done.extend(of_job?);
        }
        done.sort_by_key(|(place, _)| *place);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }
}
