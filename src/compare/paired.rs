//! The gate on one run that holds both sides.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::comparison::Parts;
use super::difference::decide;
use super::pairs::{self, Pairs};
use super::sides::{self, Sides};
use super::{Change, Comparison, ComparisonKind, Difference, Finding, Pairing, Settings};
use super::{exact, findings, placement};
use crate::record::{Build, BuildInfo, Run, RunInfo, group};

/// The verdicts on the times of a paired run.
pub(super) struct Judged<'a> {
    pub pairs: Vec<Pairs<'a>>,
    /// One for each of `pairs`, then the totals.
    pub differences: Vec<Difference>,
    findings: Vec<Finding>,
}

pub(super) fn judge<'a>(
    all: &'a [Sides<'a>],
    info: Option<&RunInfo>,
    settings: &Settings,
) -> Judged<'a> {
    let metric = settings.metric;
    let pairs: Vec<Pairs> = all.par_iter().filter_map(|sides| Pairs::of(sides, metric)).collect();
    // The sides are sorted, so one solver's cases are neighbours.
    let solvers = group(0..pairs.len(), |&case| pairs[case].sides.solver());
    let solvers = solvers.iter().map(|cases| cases[0]..cases[0] + cases.len());
    let solvers = Vec::from_iter(solvers.filter(|cases| cases.len() > 1));
    let tests = pairs.len() + solvers.len();

    let measure =
        |case: &Pairs| case.measure(tests, placement::range(case, info, tests, settings), settings);
    let mut differences: Vec<_> = pairs.par_iter().filter_map(measure).collect();
    for own in &solvers {
        differences.push(pairs::total(
            &pairs[own.clone()],
            &differences[own.clone()],
            tests,
            metric,
        ));
    }
    decide(&mut differences);

    let (cases, totals) = differences.split_at_mut(pairs.len());
    let mut findings = Vec::new();
    for (pairs, case) in pairs.iter().zip(&mut *cases) {
        findings.extend(placement::settle_case(pairs, case, metric));
    }
    for (own, total) in solvers.into_iter().zip(totals) {
        let (pairs, cases) = (&pairs[own.clone()], &cases[own]);
        placement::settle_total(pairs, cases, total, metric);
        if total.change == Change::TooFewSamples {
            total.change = verdict_of_cases(total, cases);
        }
    }
    Judged { pairs, differences, findings }
}

/// A mean is tested on the planned rounds alone. Where those are too few, its cases may have been
/// settled by fresh ones.
fn verdict_of_cases(total: &Difference, cases: &[Difference]) -> Change {
    let is_beyond = total.interval.is_some_and(|interval| interval.low > 1.0 + total.threshold);
    if cases.iter().all(|case| case.change == Change::Same) {
        Change::Same
    } else if is_beyond && cases.iter().any(|case| case.change == Change::Slower) {
        Change::Slower
    } else {
        total.change
    }
}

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
    let (differences, mut findings) = if settings.is_exact() {
        (exact::judge(&all, settings), Vec::new())
    } else {
        let judged = judge(&all, info, settings);
        (judged.differences, judged.findings)
    };
    // The gate fails when the run does, whichever solver is at fault.
    if let Pairing::Solvers { new, .. } = pairing {
        findings.extend(findings::faults(run.rows.iter().filter(|row| row.solver != *new)));
    }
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
