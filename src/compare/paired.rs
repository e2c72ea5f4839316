//! The comparison inside one run that holds both sides.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::sides::{self, Sides};
use super::{Comparison, ComparisonKind, Pairing, Settings, pairs, unpaired};
use crate::record::{Build, BuildInfo, Name, Run, short_commit};

/// Compares the two builds, or two solvers, of one run.
pub fn paired(run: &Run, pairing: &Pairing, settings: &Settings) -> Result<Comparison> {
    let pairing = &pairing.as_spelled_in(run);
    let all = sides::within(run, pairing);
    check(run, pairing, &all)?;
    let info = run.info.as_ref();
    let (kind, names) = match pairing {
        Pairing::Solvers { old, new } => (ComparisonKind::Solvers, [old, new].map(Name::to_string)),
        Pairing::Builds => {
            let old = build_name(Build::Baseline, info.and_then(|info| info.baseline.as_ref()));
            (ComparisonKind::Builds, [old, build_name(Build::Current, info.map(|it| &it.build))])
        }
    };
    let differences = if settings.metric.is_time() {
        pairs::judge(&all, info, settings)
    } else {
        unpaired::judge_amounts(&all, run, settings.metric, settings.threshold)
    };
    Comparison::new(kind, names, &[run], &all, differences, settings)
}

fn build_name(build: Build, info: Option<&BuildInfo>) -> String {
    let edits = if info.is_some_and(|info| info.dirty == Some(true)) { " with edits" } else { "" };
    match info.and_then(|info| info.commit.as_deref()) {
        Some(commit) => format!("{build} {}{edits}", short_commit(commit)),
        None => build.to_string(),
    }
}

fn check(run: &Run, pairing: &Pairing, all: &[Sides]) -> Result<()> {
    let path = run.path.display();
    let solvers = sides::current(run).map(|row| &*row.solver).unique().sorted().collect_vec();
    let known = solvers.join(", ");
    ensure!(!run.rows.is_empty(), "{path} holds no executions");
    match pairing {
        Pairing::Builds => ensure!(
            all.iter().any(|sides| !sides.old.is_empty()),
            "{path} has no baseline build to compare with: name a second run, or two of its \
             solvers ({known}) with --solvers OLD,NEW"
        ),
        Pairing::Solvers { old, new } => {
            ensure!(old != new, "`{old}` is named twice: expected two different solvers");
            for name in [old, new] {
                ensure!(
                    solvers.contains(&&**name),
                    "{path} has no solver `{name}`; it has {known}"
                );
            }
            let shared = all.iter().any(|sides| !sides.old.is_empty() && !sides.new.is_empty());
            ensure!(shared, "{path} has no case that both `{old}` and `{new}` ran");
        }
    }
    if let Some(sides) = all.iter().find(|sides| !sides.share_a_scope()) {
        let scopes = sides.rows().map(|row| format!("`{}` has scope {}", row.solver, row.scope));
        bail!(
            "{path}: {}, and times of different scopes cannot be compared; run both with \
             --scope process",
            scopes.sorted().dedup().join(" but ")
        );
    }
    Ok(())
}
