//! The worker process: times one built-in solver on one input.

use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, ensure};

use super::protocol::{HELLO, Hello, Job, Report, VERSION};
use crate::exec::{cpu_time, fix_allocator_policy};
use crate::task::{Control, Registry, Solving};

const MOST_ITERATIONS: u64 = 1 << 20;

pub fn hello(registry: &Registry) -> Hello {
    let solvers = registry.0.iter().map(|puzzle| {
        let info = puzzle.info();
        (info.name.clone(), info.solvers.iter().map(|solver| solver.name.into()).collect())
    });
    Hello {
        protocols: vec![VERSION],
        version: env!("CARGO_PKG_VERSION").into(),
        commit: Some(env!("GRIDBENCH_BUILT_FROM"))
            .filter(|commit| !commit.is_empty())
            .map(Into::into),
        compiler: env!("GRIDBENCH_BUILT_WITH").into(),
        countable: true,
        solvers: solvers.collect(),
    }
}

/// The size of the next batch, or None if the `iterations` that took `wall` are the result.
///
/// The first solve is `cold`, which adds some tenths of a millisecond, so it is the result only if
/// it is long enough for that not to matter. Otherwise batches grow until one takes at least a
/// quarter of `batch_ns`.
fn next_batch(cold: bool, iterations: u64, wall: u64, batch_ns: u64) -> Option<u64> {
    let enough = if cold { batch_ns.saturating_mul(4) } else { batch_ns / 4 };
    (wall < enough && iterations < MOST_ITERATIONS)
        .then(|| iterations.saturating_mul(batch_ns / wall.max(1)).clamp(1, MOST_ITERATIONS))
}

/// What callgrind counts. Its name is [`SOLVE_SYMBOL`](super::SOLVE_SYMBOL).
// SAFETY: the name carries the crate's, so nothing else in a binary has it.
#[unsafe(no_mangle)]
#[inline(never)]
fn gridbench_solve(solver: &mut dyn Solving, control: &Control) {
    solver.solve(control);
    // Without this the call would become a jump, and the function would have no end to stop at.
    std::hint::black_box(());
}

/// Answers one request; the result is what belongs on stdout.
pub fn serve(registry: &Registry, request: &str, input: &mut dyn Read) -> Result<Vec<u8>> {
    if request == HELLO {
        return Ok((serde_json::to_string(&hello(registry))? + "\n").into());
    }
    let job: Job = serde_json::from_str(request).context("the worker's job is malformed")?;
    ensure!(
        job.protocol == VERSION,
        "the job has protocol {}; this worker speaks {VERSION}",
        job.protocol
    );
    fix_allocator_policy();
    let instance = registry.get(&job.puzzle).map_err(Error::msg)?.read(input)?;
    let mut solver =
        instance.solver(&job.solver).with_context(|| format!("unknown solver `{}`", job.solver))?;

    let mut time = |iterations: u64| {
        let budget = job.budget_ns.map(Duration::from_nanos);
        let (cpu_start, start) = (cpu_time(), Instant::now());
        for _ in 0..iterations {
            let control = Control { threads: job.threads.max(1), ..Control::within(budget) };
            gridbench_solve(&mut *solver, &control);
        }
        (start.elapsed().as_nanos() as u64, (cpu_time() - cpu_start).as_nanos() as u64)
    };
    let mut iterations = 1;
    let (mut wall, mut cpu) = time(iterations);
    let mut cold = true;
    while let Some(next) = next_batch(cold, iterations, wall, job.batch_ns) {
        (cold, iterations) = (false, next);
        (wall, cpu) = time(iterations);
    }

    let (solution, _) = solver.take().context("the solver returned nothing")?;
    let report = Report {
        wall_ns: (wall / iterations).max(1),
        cpu_ns: cpu / iterations,
        iterations,
        lower_bound: solution.lower_bound.to_string(),
        work: solution.work,
        peak_bytes: crate::exec::own_peak_without_code(),
    };
    Ok([serde_json::to_vec(&report)?, vec![b'\n'], solution.answer].concat())
}

#[cfg(test)]
mod tests {
    use super::next_batch;

    const MS: u64 = 1_000_000;

    #[test]
    fn a_cold_solve_stands_only_if_it_is_long() {
        let next = [MS - 1, MS + 1, 15 * MS, 16 * MS].map(|wall| next_batch(true, 1, wall, 4 * MS));
        assert_eq!(next, [Some(4), Some(3), Some(1), None]);
        assert_eq!(next_batch(true, 1, 0, 0), None);
    }

    #[test]
    fn warm_batches_grow_to_a_quarter_of_the_target() {
        assert_eq!(next_batch(false, 10, MS / 2, 4 * MS), Some(80));
        assert_eq!(next_batch(false, 1, MS, 4 * MS), None);
    }
}
