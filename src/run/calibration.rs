//! Fixed workloads whose time tells how fast the machine is just now.
//!
//! Stored runs are corrected by them, so a workload must never change under its name. They share
//! no code with any solver: a slowdown there would otherwise correct itself away.

use std::hint::black_box;
use std::time::Instant;

type Workload = fn() -> u64;

const WORKLOADS: [(&str, Workload); 2] = [("mix-1", mix), ("flood-1", flood)];

/// Times each workload once, in nanoseconds.
pub fn sample() -> [(&'static str, u64); 2] {
    WORKLOADS.map(|(name, workload)| {
        let start = Instant::now();
        black_box(workload());
        (name, start.elapsed().as_nanos() as u64)
    })
}

fn step(state: u64) -> u64 {
    (state ^ (state >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1)
}

/// Arithmetic on several independent chains, which feels a busy sibling thread as solvers do.
fn mix() -> u64 {
    let mut chains = black_box([1, 2, 3, 4, 5, 6]);
    for _ in 0..80_000 {
        chains = black_box(chains.map(step));
    }
    chains.into_iter().fold(0, u64::wrapping_add)
}

/// A search of a random grid in fresh memory: branches, cache misses and page faults.
fn flood() -> u64 {
    const SIDE: usize = 181;
    const BLOCKED: u64 = u64::MAX;
    let mut state = black_box(7);
    let mut draw = || {
        state = step(state);
        if state >> 62 == 0 { BLOCKED } else { 0 }
    };
    let mut depth: Vec<u64> = (0..SIDE * SIDE).map(|_| draw()).collect();
    let mut queue: Vec<usize> = Vec::with_capacity(depth.len() + SIDE);
    queue.extend(0..SIDE);
    depth[..SIDE].fill(1);
    let mut head = 0;
    while let Some(&here) = queue.get(head) {
        head += 1;
        for next in [here.wrapping_sub(1), here + 1, here.wrapping_sub(SIDE), here + SIDE] {
            if depth.get(next) == Some(&0) {
                depth[next] = depth[here] + 1;
                queue.push(next);
            }
        }
    }
    queue.into_iter().map(|cell| depth[cell]).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workload_never_changes_under_its_name() {
        let results = WORKLOADS.map(|(name, workload)| (name, workload()));
        assert_eq!(results, [("mix-1", 12_953_550_807_531_389_972), ("flood-1", 2_700_764)]);
    }
}
