//! Joining the shards of a suite into one run.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::{Calibration, RUN_JSON, Row, Run, RunInfo, Shard, ShardInfo};
use super::{amended, broken_expectations};

/// The record, the rows and the calibration of the run that `shards` make up.
pub fn join(mut shards: Vec<Run>) -> Result<(RunInfo, Vec<Row>, Vec<Calibration>)> {
    let mut info = joint_info(&shards)?;
    shards.sort_by_key(|run| run.info.as_ref().and_then(|info| Some(info.shard?.index)));
    let (mut rows, mut calibration) = (Vec::new(), Vec::new());
    for shard in shards {
        rows.extend(shard.rows);
        calibration.extend(shard.calibration);
    }
    let broken = broken_expectations(&std::mem::take(&mut info.awaited_failures), &rows);
    Ok((info, amended(rows, &broken), calibration))
}

fn whole_shard(run: &Run) -> Result<(Shard, &RunInfo)> {
    let path = run.path.display();
    let info = run.info.as_ref().with_context(|| format!("{path} has no {RUN_JSON}"))?;
    let Some(shard) = info.shard.filter(|shard| shard.index < shard.count) else {
        bail!("{path} is not a shard: expected a run made with --shard I/N");
    };
    ensure!(info.complete, "{path} is incomplete: finish it with `run --resume`");
    let (found, due) =
        (run.rows.iter().filter(|row| row.stage == 0).count(), info.suite.executions);
    ensure!(found as u64 == due, "{path} holds {found} planned executions, expected {due}");
    Ok((shard, info))
}

/// The merged `run.json`. It is an error unless `runs` are all the shards of one suite, once each.
fn joint_info(runs: &[Run]) -> Result<RunInfo> {
    let first = runs.first().context("there is nothing to merge")?;
    let (Shard { count, .. }, model) = whole_shard(first)?;
    let mut by_index: BTreeMap<usize, (&Run, &RunInfo)> = BTreeMap::new();
    for run in runs {
        let (shard, info) = whole_shard(run)?;
        let must_match = [
            ("numbers of shards", shard.count == count),
            ("limits", info.limits == model.limits),
            ("seeds", info.suite.seed == model.suite.seed),
            ("numbers of rounds", info.suite.rounds == model.suite.rounds),
            ("suites", info.suite.sha256 == model.suite.sha256),
            ("commits", info.build.commit == model.build.commit),
            ("gates", info.gate == model.gate),
        ];
        let path = run.path.display();
        if let Some((what, _)) = must_match.iter().find(|(_, same)| !same) {
            bail!("{} and {path} do not match: their {what} differ", first.path.display());
        }
        if let Some(program) = model.differing_program(info) {
            bail!("{} and {path} do not match: the {program} differs", first.path.display());
        }
        if let Some((twin, _)) = by_index.insert(shard.index, (run, info)) {
            bail!("shard {}/{count} is repeated: {} and {path}", shard.index, twin.path.display());
        }
    }
    if let Some(index) = (0..count).find(|index| !by_index.contains_key(index)) {
        bail!("shard {index}/{count} is missing: found {} of {count} shards", by_index.len());
    }

    let mut joint = RunInfo { shard: None, shards: Vec::new(), ..by_index[&0].1.clone() };
    (joint.suite.cases, joint.suite.executions) = (0, 0);
    for (index, (_, info)) in by_index {
        if index > 0 {
            joint.resumed_on.extend_from_slice(&info.resumed_on);
            joint.reference_faults.extend_from_slice(&info.reference_faults);
            joint.awaited_failures.extend_from_slice(&info.awaited_failures);
        }
        joint.build.dirty = joint.build.dirty.max(info.build.dirty);
        joint.suite.cases = joint.suite.cases.saturating_add(info.suite.cases);
        joint.suite.executions += info.suite.executions;
        joint.pinned &= info.pinned;
        joint.started = joint.started.min(info.started.clone());
        joint.finished = joint.finished.max(info.finished.clone());
        for solver in &info.solvers {
            if !joint.solvers.contains(solver) {
                joint.solvers.push(solver.clone());
            }
        }
        joint.shards.push(ShardInfo {
            shard: Shard { index, count },
            machine: info.machine.clone(),
            jobs: info.jobs,
            started: info.started.clone(),
        });
    }
    Ok(joint)
}
