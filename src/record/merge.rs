//! Joining the shards of a suite into one run.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{CALIBRATION, FAILURES, RUN_JSON, Run, RunInfo, SUMMARY, Shard, ShardInfo, TIMINGS};
use super::{CALIBRATION_COLUMNS, csv_line, write_rows, write_summary};
use crate::files;

/// Writes the run that `shards` make up as the new folder `out`: all of it, or nothing.
pub fn merge(mut shards: Vec<Run>, out: &Path) -> Result<Run> {
    let info = joint_info(&shards)?;
    refuse_shared_cases(&shards)?;
    let vacant = !out.exists() || out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        vacant,
        "{} exists and is not an empty folder; a run is never overwritten",
        out.display()
    );

    shards.sort_by_key(|run| run.info.as_ref().and_then(|info| Some(info.shard?.index)));
    let mut merged =
        Run { path: out.into(), info: Some(info), rows: Vec::new(), calibration: Vec::new() };
    for shard in &mut shards {
        merged.rows.append(&mut shard.rows);
        merged.calibration.append(&mut shard.calibration);
    }
    write(&merged, &shards).with_context(|| format!("cannot write {}", out.display()))?;
    Ok(merged)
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

fn joint_info(runs: &[Run]) -> Result<RunInfo> {
    let first = runs.first().context("there is nothing to merge")?;
    let (Shard { count, .. }, model) = whole_shard(first)?;
    let mut by_index: BTreeMap<usize, (&Run, &RunInfo)> = BTreeMap::new();
    for run in runs {
        let (shard, info) = whole_shard(run)?;
        let likenesses = [
            ("numbers of shards", shard.count == count),
            ("limits", info.limits == model.limits),
            ("seeds", info.suite.seed == model.suite.seed),
            ("numbers of rounds", info.suite.rounds == model.suite.rounds),
            ("suites", info.suite.sha256 == model.suite.sha256),
            ("builds", info.build == model.build),
            ("baselines", info.baseline == model.baseline),
            ("gates", info.gate == model.gate),
        ];
        let path = run.path.display();
        if let Some((what, _)) = likenesses.iter().find(|(_, same)| !same) {
            bail!("{} and {path} do not match: their {what} differ", first.path.display());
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

fn refuse_shared_cases(runs: &[Run]) -> Result<()> {
    let mut owners = HashMap::new();
    for run in runs {
        for row in &run.rows {
            let owner = *owners.entry((&row.puzzle, &row.case)).or_insert(&run.path);
            let (case, [a, b]) = (&row.case, [owner.display(), run.path.display()]);
            ensure!(*owner == run.path, "the case {case} is repeated: it is in {a} and in {b}");
        }
    }
    Ok(())
}

fn write(merged: &Run, shards: &[Run]) -> Result<()> {
    let out = std::path::absolute(&merged.path)?;
    let parent = out.parent().context("it has no parent folder")?;
    files::create_folder(parent)?;
    let everyone = Permissions::from_mode(0o777);
    let draft =
        tempfile::Builder::new().prefix(".draft-").permissions(everyone).tempdir_in(parent)?;
    let folder = draft.path();

    files::replace_with(&folder.join(TIMINGS), |file| write_rows(file, &merged.rows))?;
    write_summary(&folder.join(SUMMARY), &merged.rows)?;
    files::replace_with(&folder.join(CALIBRATION), |file| {
        file.write_all(&csv_line(CALIBRATION_COLUMNS)?)?;
        merged.calibration.iter().try_for_each(|sample| {
            let time = sample.wall_ns.to_string();
            Ok(file.write_all(&csv_line([
                &sample.workload,
                &sample.puzzle,
                &sample.case,
                &time,
            ])?)?)
        })
    })?;
    merged.info.iter().try_for_each(|info| info.write(&folder.join(RUN_JSON)))?;
    for failures in shards.iter().map(|shard| shard.path.join(FAILURES)).filter(|f| f.is_dir()) {
        copy_folder(&failures, &folder.join(FAILURES))?;
    }
    // This fails if the folder has been filled meanwhile.
    fs::rename(folder, &out)?;
    let _ = draft.keep();
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    files::create_folder(to)?;
    for entry in from.read_dir()? {
        let entry = entry?;
        let (kind, copy) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else if kind.is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
