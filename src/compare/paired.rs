//! The comparison inside one run that holds both sides.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::comparison::Parts;
use super::sides::{self, Sides};
use super::{Comparison, ComparisonKind, Pairing, Settings, findings, pairs, unpaired};
use crate::record::{Build, BuildInfo, Run};

/// Compares the two builds, or two solvers, of one run.
pub fn paired(run: &Run, pairing: &Pairing, settings: &Settings) -> Result<Comparison> {
    let pairing = &pairing.as_spelled_in(run);
    let all = sides::within(&run.rows, pairing);
    check(run, pairing, &all)?;
    let info = run.info.as_ref();
    let (kind, old, new) = match pairing {
        Pairing::Solvers { old, new } => {
            (ComparisonKind::Solvers, old.to_string(), new.to_string())
        }
        Pairing::Builds => (
            ComparisonKind::Builds,
            build_name(Build::Baseline, info.and_then(|info| info.baseline.as_ref())),
            build_name(Build::Current, info.map(|info| &info.build)),
        ),
    };
    let differences = if settings.metric.is_time() {
        pairs::judge(&all, info, settings)
    } else {
        unpaired::judge_amounts(&all, run, settings.metric, settings.threshold)
    };
    // The gate fails when the run does, whichever solver is at fault.
    let findings = match pairing {
        Pairing::Solvers { new, .. } => {
            findings::faults(run.rows.iter().filter(|row| row.solver != *new))
        }
        Pairing::Builds => Vec::new(),
    };
    let parts = Parts { kind, old, new, sides: &all, runs: &[run], differences, findings };
    Comparison::new(parts, settings)
}

fn build_name(build: Build, info: Option<&BuildInfo>) -> String {
    let edits = if info.is_some_and(|info| info.dirty == Some(true)) { " with edits" } else { "" };
    match info.and_then(|info| info.commit.as_deref()) {
        Some(commit) => format!("{build} {}{edits}", crate::record::short_commit(commit)),
        None => build.to_string(),
    }
}

fn check(run: &Run, pairing: &Pairing, all: &[Sides]) -> Result<()> {
    let path = run.path.display();
    let solvers: BTreeSet<&str> = sides::current(run).map(|row| &*row.solver).collect();
    let known = Vec::from_iter(solvers.iter().copied()).join(", ");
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
                ensure!(solvers.contains(&**name), "{path} has no solver `{name}`; it has {known}");
            }
            let shared = all.iter().any(|sides| !sides.old.is_empty() && !sides.new.is_empty());
            ensure!(shared, "{path} has no case that both `{old}` and `{new}` ran");
        }
    }
    if let Some(sides) = all.iter().find(|sides| !sides.share_a_scope()) {
        let scopes: BTreeSet<String> =
            sides.rows().map(|row| format!("`{}` has scope {}", row.solver, row.scope)).collect();
        bail!(
            "{path}: {}, and times of different scopes cannot be compared; run both with \
             --scope process",
            Vec::from_iter(scopes).join(" but ")
        );
    }
    Ok(())
}
