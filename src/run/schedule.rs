//! Handing the cases of a stage to the jobs.

use std::collections::HashMap;

use anyhow::Result;

use super::assignment::Assignment;
use super::calibration::Calibrator;
use super::queue::{Place, Queue};
use super::stage::{Purpose, Stage};
use crate::exec::{Cancelled, JobPool, lock};

pub fn run(stage: &Stage, pool: &JobPool, assignments: &[Assignment]) -> Result<()> {
    let (mut families, mut places) = (HashMap::new(), Vec::new());
    for (at, Assignment { case, .. }) in assignments.iter().enumerate() {
        // Only the planned rounds of generated cases have an order of sizes to keep.
        places.push(if stage.purpose == Purpose::Planned && case.seed().is_some() {
            let family = *families.entry((case.puzzle(), &case.family)).or_insert(at);
            Place { family, size: case.size }
        } else {
            Place { family: assignments.len(), size: 0 }
        });
    }
    let queue = Queue::new(places);
    pool.each(stage.cancel, |executor| {
        let mut calibrator = Calibrator::default();
        while let Some(ticket) = queue.next() {
            if stage.is_over() {
                continue;
            }
            let assignment = &assignments[ticket.index];
            let result = assignment.run(stage, executor, &mut calibrator, ticket);
            if let Some(error) = result.err().filter(|error| !error.is::<Cancelled>()) {
                lock(stage.errors).unfinished.push(format!("{}: {error:#}", assignment.case));
            }
        }
    })?;
    Ok(stage.cancel.check()?)
}
