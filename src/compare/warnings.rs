//! What a reader should know before believing a comparison.

use std::collections::BTreeSet;

use crate::record::{Row, Run, RunInfo};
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

/// Says so if the planned rounds spent much of their time waiting for a core.
pub fn busy(run: &Run) -> Option<String> {
    const MOST_WAITING: f64 = 0.2;
    /// A total wait below this may be a single interruption, and gets no warning.
    const BRIEF_NS: f64 = 50e6;
    let planned = || run.rows.iter().filter(|row| row.stage == 0);
    let total = |time: fn(&Row) -> Option<u64>| -> f64 {
        planned().filter_map(|row| Some(time(row)? as f64 * row.iterations? as f64)).sum()
    };
    let (waiting, wall) = (total(|row| row.wait_ns), total(|row| row.wall_ns));
    (waiting > BRIEF_NS.max(MOST_WAITING * wall)).then(|| {
        format!(
            "the machine was busy: the solvers of {} waited for a core for {:.0}% of their time. \
             Their wall times are too high by that much; a comparison leaves the wait out",
            run.path.display(),
            100.0 * waiting / wall
        )
    })
}

/// The conditions that affect a run's times, each with the plural noun that warnings use.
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
