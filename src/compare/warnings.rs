//! What a reader should know before believing a comparison.

use itertools::Itertools;

use crate::record::{Row, Run};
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

/// Something that affects a run's times: the plural noun that warnings use, and its value.
pub(super) type Condition = (&'static str, String);

/// The conditions of `run`; empty if it has no `run.json`.
pub(super) fn conditions(run: &Run) -> Vec<Condition> {
    let Some(info) = &run.info else { return Vec::new() };
    let machines = info.machines().map(|machine| format!("{} ({})", machine.host, machine.cpu));
    let time = units::time(info.limits.time_ns as f64);
    vec![
        ("machines", machines.sorted().dedup().join(" + ")),
        ("job counts", info.jobs.to_string()),
        ("limits", format!("{time} and {}", units::bytes(info.limits.memory_bytes as f64))),
        ("compilers", info.build.compiler.clone()),
    ]
}

/// The noun of each condition that differs, and a warning.
pub(super) fn changes(
    old: &[Condition],
    new: &[Condition],
) -> impl Iterator<Item = (&'static str, String)> {
    let changed = old.iter().zip(new).filter(|(old, new)| old != new);
    changed.map(|((noun, old), (_, new))| (*noun, format!("the {noun} differ: {old}, then {new}")))
}
