//! What a reader should know before believing a comparison.

use std::collections::BTreeSet;

use super::ComparisonKind;
use super::findings::is_expected;
use super::sides::Sides;
use crate::record::{Outcome, Row, Run, RunInfo};
use crate::units;

/// Says so if `run` holds only a part of its suite.
pub fn incomplete(run: &Run) -> Option<String> {
    let info = run.info.as_ref()?;
    let path = run.path.display();
    let planned = run.rows.iter().filter(|row| row.stage == 0).count() as u64;
    let due = info.suite.executions;
    if !info.complete || planned < due {
        return Some(format!(
            "{path} is incomplete: it holds {planned} of {due} planned executions"
        ));
    }
    let shard = info.shard.filter(|shard| shard.count > 1)?;
    Some(format!("{path} is only shard {}/{} of its suite", shard.index, shard.count))
}

/// Says so if many executions had to share their core, going by their wall and CPU times.
pub fn busy(run: &Run) -> Option<String> {
    // A shorter execution fits into one time slice, and one that hardly computes is asleep.
    const SLICE_NS: f64 = 3e6;
    const ASLEEP: f64 = 10.0;
    const DISTURBED: f64 = 1.25;
    let wall_over_cpu = |row: &Row| {
        let (wall, cpu) = (row.wall_ns? as f64, row.cpu_ns? as f64);
        let computes = cpu * row.iterations.unwrap_or(1) as f64 >= SLICE_NS && wall < ASLEEP * cpu;
        computes.then(|| wall / cpu)
    };
    let ratios = Vec::from_iter(run.rows.iter().filter_map(wall_over_cpu));
    let (disturbed, all) =
        (ratios.iter().filter(|&&ratio| ratio > DISTURBED).count(), ratios.len());
    (disturbed > 1 && 4 * disturbed > all).then(|| {
        format!(
            "{disturbed} of {all} longer executions in {} spent over a fifth of their time off the \
             processor. Unless the solvers wait by themselves, the machine was busy and the times \
             are too high",
            run.path.display()
        )
    })
}

/// Cases that only one side has, where that is no failure.
pub(super) fn unmatched(all: &[Sides], kind: ComparisonKind) -> Option<String> {
    let lone = |sides: &&Sides| {
        sides.old.is_empty() || (sides.new.is_empty() && kind == ComparisonKind::Solvers)
    };
    let count = all.iter().filter(lone).count();
    let solvers = solver_names(all.iter().filter(lone))?;
    Some(format!("{count} of {} cases ran on one side only, with {solvers}", all.len()))
}

/// Cases of which the gate can say nothing, though the recipe expects them to finish.
pub(super) fn never_finished(all: &[Sides]) -> Option<String> {
    let timed_out =
        |rows: &[&Row]| rows.iter().any(|row| row.outcome == Outcome::Timeout && !is_expected(row));
    let on_both = |sides: &&Sides| timed_out(&sides.old) && timed_out(&sides.new);
    let count = all.iter().filter(on_both).count();
    let solvers = solver_names(all.iter().filter(on_both))?;
    Some(format!("{count} of {} cases timed out on both sides, with {solvers}", all.len()))
}

pub(super) fn mixed_scopes(all: &[Sides]) -> Option<String> {
    let solvers = solver_names(all.iter().filter(|sides| !sides.share_a_scope()))?;
    Some(format!("the scopes differ (solve and process) for {solvers}: those times are left out"))
}

fn solver_names<'a>(all: impl Iterator<Item = &'a Sides<'a>>) -> Option<String> {
    let names: BTreeSet<&str> = all.map(|sides| &*sides.label().solver).collect();
    (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
}

/// The conditions of a run that bear on its times, each under its name in the plural.
pub(super) fn conditions(info: &RunInfo) -> [(&'static str, String); 4] {
    let machines = info.machines();
    let machines: BTreeSet<String> =
        machines.map(|machine| format!("{} ({})", machine.host, machine.cpu)).collect();
    let time = units::time(info.limits.time_ns as f64);
    [
        ("machines", Vec::from_iter(machines).join(" + ")),
        ("job counts", info.jobs.to_string()),
        ("limits", format!("{time} and {}", units::bytes(info.limits.memory_bytes as f64))),
        ("compilers", info.build.compiler.clone()),
    ]
}

pub(super) fn differences<'a>(
    old: &'a [(&'static str, String)],
    new: &'a [(&'static str, String)],
) -> impl Iterator<Item = String> + 'a {
    let differing = old.iter().zip(new).filter(|(old, new)| old != new);
    differing.map(|((name, old), (_, new))| format!("the {name} differ: {old}, then {new}"))
}

/// The names of the conditions that differ, in the order of [`differences`].
pub(super) fn changed_conditions<'a>(
    old: &'a [(&'static str, String)],
    new: &'a [(&'static str, String)],
) -> impl Iterator<Item = &'static str> + 'a {
    old.iter().zip(new).filter(|(old, new)| old != new).map(|((name, _), _)| *name)
}
