//! Which cases get more rounds next, and which are worth counting.
//!
//! A case is suspect while a change beyond the threshold is neither shown nor ruled out. Each look
//! doubles its fresh rounds. A stage takes only the most suspect cases, so that in a large suite
//! the budget goes to settling those rather than to one more glance at hundreds.

use std::collections::BTreeSet;
use std::time::Duration;

use super::paired::judge;
use super::pairs::{MOST_LOOKS, Pairs};
use super::placement::{self, Causes};
use super::{Change, Difference, Pairing, Settings, findings, sides};
use crate::record::{Name, Row, Run};

/// The fresh rounds of a first look, unless more were planned.
const FIRST_LOOK: usize = 16;
/// The fresh rounds that confirm a slowdown which a few planned rounds have already shown.
const CONFIRMATION: usize = 6;
/// A stage may cost this share of the planned rounds, or `LEAST_STAGE_NS` if that is more.
const STAGE_SHARE: f64 = 0.125;
const LEAST_STAGE_NS: f64 = 1e9;
/// A guess at what an execution costs beyond its timed part.
const OVERHEAD_NS: f64 = 2e6;
/// A guess at what valgrind costs: to start, and as a multiple of the solver's own time.
const COUNT_START_NS: f64 = 4e8;
const COUNT_SLOWDOWN: f64 = 40.0;

/// Further work on one case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FollowUp {
    pub puzzle: Name,
    pub case: Name,
    /// For two builds, the solvers to run in both; for two solvers, those two.
    pub solvers: Vec<Name>,
    pub rounds: u32,
    /// Whether it may well end in a regression, and is not merely in doubt.
    pub urgent: bool,
    /// A guess at the time that it takes on one core.
    pub cost: Duration,
}

/// The next stage, most suspect first and each case at most once; empty when all is settled.
pub fn follow_up(run: &Run, pairing: &Pairing, settings: &Settings) -> Vec<FollowUp> {
    if settings.is_exact() {
        return Vec::new();
    }
    let all = sides::within(&run.rows, pairing);
    let judged = judge(&all, run.info.as_ref(), settings);
    let mut suspects: Vec<(FollowUp, f64)> = Vec::new();
    for (pairs, case) in judged.pairs.iter().zip(&judged.differences) {
        let relinked = placement::layouts(pairs, run.info.as_ref()).is_some();
        let Some(rounds) = next_rounds(pairs, case, relinked, settings) else { continue };
        let Row { puzzle, case: name, solver, .. } = pairs.sides.label().clone();
        let solvers = solvers_to_run(solver, pairing);
        let round_ns = pairs.sides.rows().map(cost_ns).sum::<f64>() / pairs.sides.new.len() as f64;
        let cost = duration(round_ns * f64::from(rounds));
        let urgent = is_urgent(pairs, case, relinked, settings);
        // Each look costs twice the last, so a case has to stay suspect to keep its place.
        let priority = suspicion(case) / f64::from(1 << looks(pairs));
        suspects.push((FollowUp { puzzle, case: name, solvers, rounds, urgent, cost }, priority));
    }
    suspects.sort_by(|a, b| b.0.urgent.cmp(&a.0.urgent).then(b.1.total_cmp(&a.1)));

    let planned_ns: f64 = run.rows.iter().filter(|row| row.stage == 0).map(cost_ns).sum();
    let mut room = duration((planned_ns * STAGE_SHARE).max(LEAST_STAGE_NS));
    let mut stage: Vec<FollowUp> = Vec::new();
    for (suspect, _) in suspects {
        // The first is taken whatever it costs, and must not crowd out the rest.
        let price = if stage.is_empty() { Duration::ZERO } else { suspect.cost };
        let Some(left) = room.checked_sub(price) else { continue };
        match stage
            .iter_mut()
            .find(|taken| (&taken.puzzle, &taken.case) == (&suspect.puzzle, &suspect.case))
        {
            Some(taken) if taken.rounds == suspect.rounds => taken.solvers.extend(suspect.solvers),
            Some(_) => continue,
            None => stage.push(suspect),
        }
        room = left;
    }
    stage
}

fn solvers_to_run(suspect: Name, pairing: &Pairing) -> Vec<Name> {
    match pairing {
        Pairing::Builds => vec![suspect],
        Pairing::Solvers { old, new } => vec![old.clone(), new.clone()],
    }
}

/// The cases with a new timeout that may be a hang, or only noise in a time that was near the limit.
pub fn near_their_limit(run: &Run, pairing: &Pairing) -> Vec<FollowUp> {
    let all = sides::within(&run.rows, pairing);
    let untried = all.iter().filter(|sides| sides.rows().all(|row| row.stage == 0));
    let doubtful = untried.filter(|sides| findings::is_near_its_limit(sides, run));
    let once_more = |sides: &sides::Sides| {
        let Row { puzzle, case, solver, .. } = sides.label().clone();
        let cost = duration(findings::time_limit(run, &sides.new));
        FollowUp {
            puzzle,
            case,
            solvers: solvers_to_run(solver, pairing),
            rounds: 1,
            urgent: true,
            cost,
        }
    };
    doubtful.map(once_more).collect()
}

/// The cases whose time has risen and whose instructions are not counted yet. Placement can hide a
/// part of a slowdown, so half the threshold is enough.
pub fn worth_counting(run: &Run, settings: &Settings) -> Vec<FollowUp> {
    uncounted(run, settings, |pairs, case| {
        // A few planned rounds often rise by chance, and more rounds cost less than a count.
        let looked_at = pairs.is_followed_up() || case.change != Change::TooFewSamples;
        looked_at && case.rose() && case.ratio > 1.0 + case.threshold / 2.0
    })
}

/// The uncounted cases that pass, but in which placement could be hiding a slowdown.
pub fn worth_counting_at_leisure(run: &Run, settings: &Settings) -> Vec<FollowUp> {
    uncounted(run, settings, |_, case| {
        let unhidden = (1.0 + case.threshold) / (1.0 + case.placement) - 1.0;
        !case.rules_out(unhidden.max(0.0))
    })
}

/// The `wanted` cases of two different builds that a count could fail, the largest rise first.
fn uncounted(
    run: &Run,
    settings: &Settings,
    wanted: impl Fn(&Pairs, &Difference) -> bool,
) -> Vec<FollowUp> {
    if settings.is_exact() {
        return Vec::new();
    }
    let all = sides::within(&run.rows, &Pairing::Builds);
    let judged = judge(&all, run.info.as_ref(), settings);
    let is_wanted = |(pairs, case): &(&Pairs, &Difference)| {
        case.placement > 0.0
            && case.change != Change::Slower
            && wanted(pairs, case)
            && Causes::of(pairs, case, settings.metric).instructions.is_none()
    };
    let mut cases = Vec::from_iter(judged.pairs.iter().zip(&judged.differences).filter(is_wanted));
    cases.sort_by(|a, b| b.1.ratio.total_cmp(&a.1.ratio));
    let count = |(pairs, case): (&Pairs, &Difference)| {
        let Row { puzzle, case: name, solver, .. } = pairs.sides.label().clone();
        let cost = duration(2.0 * COUNT_START_NS + COUNT_SLOWDOWN * (case.old + case.new));
        let urgent = case.ratio > 1.0 + case.threshold;
        FollowUp { puzzle, case: name, solvers: vec![solver], rounds: 1, urgent, cost }
    };
    cases.into_iter().map(count).collect()
}

/// Whether the case looks slower, and more rounds can decide whether it fails.
fn is_urgent(pairs: &Pairs, case: &Difference, relinked: bool, settings: &Settings) -> bool {
    let suspect = case.ratio > 1.0 + case.threshold && (case.rose() || case.interval.is_none());
    let time_can_tell = relinked
        || !case.rules_out(case.placement)
        || Causes::of(pairs, case, settings.metric).waiting.is_some();
    case.change == Change::Slower
        || awaits_its_time(pairs, case, settings)
        || ((suspect || case.looks_slower()) && time_can_tell)
}

/// The shift in units of its own uncertainty. A likely gain counts half as much as a likely loss.
fn suspicion(case: &Difference) -> f64 {
    const WIDTH_OF_FEW_PAIRS: f64 = 0.2;
    let shift = case.ratio.ln();
    let weight = if shift < -case.threshold.ln_1p() { -0.5 } else { 1.0 };
    let width = case.interval.map_or(WIDTH_OF_FEW_PAIRS, |it| (it.high / it.low).ln());
    // The added percent keeps a few pairs that agree by luck from leading the list.
    weight * shift / (width + 0.01)
}

fn looks(pairs: &Pairs) -> usize {
    BTreeSet::from_iter(pairs.sides.rows().map(|row| row.stage)).range(1..).count()
}

/// None if the case is settled or has had all its looks, or if more rounds might give no times.
fn next_rounds(
    pairs: &Pairs,
    case: &Difference,
    relinked: bool,
    settings: &Settings,
) -> Option<u32> {
    let (looks, planned) = (looks(pairs), pairs.planned.len());
    if looks >= MOST_LOOKS || pairs.sides.rows().any(|row| !row.is_solved()) {
        return None;
    }
    let next_look = FIRST_LOOK.max(planned) << looks;
    let wanted = match case.change {
        Change::TooFewSamples => next_look,
        _ if awaits_its_time(pairs, case, settings) => next_look,
        Change::Unsettled if relinked => next_look,
        Change::Unsettled | Change::Slower if hangs_on_placement(pairs, case, settings) => {
            next_look
        }
        // So few pairs show a slowdown only by a t test or by its size, which a busy machine can fool.
        Change::Slower if looks == 0 && planned < FIRST_LOOK => CONFIRMATION.max(planned),
        _ => return None,
    };
    u32::try_from(wanted.checked_sub(pairs.fresh.len())?).ok().filter(|&rounds| rounds > 0)
}

/// Whether the case has enough more instructions to fail, and it is open whether they cost time.
fn awaits_its_time(pairs: &Pairs, case: &Difference, settings: &Settings) -> bool {
    case.placement > 0.0
        && !placement::rose_a_little(case)
        && !case.rules_out(placement::least_rise(case))
        && Causes::of(pairs, case, settings.metric).more_instructions(case.threshold).is_some()
}

/// Whether the verdict depends on which side of the placement range the case lies, and that is open.
fn hangs_on_placement(pairs: &Pairs, case: &Difference, settings: &Settings) -> bool {
    let edge = 1.0 + case.placement;
    case.placement > 0.0
        && case.interval.is_some_and(|it| it.low <= edge && edge < it.high)
        && !Causes::of(pairs, case, settings.metric).any_grew()
}

fn cost_ns(row: &Row) -> f64 {
    row.wall_ns.unwrap_or(0) as f64 * row.iterations.unwrap_or(1) as f64 + OVERHEAD_NS
}

fn duration(nanoseconds: f64) -> Duration {
    Duration::from_nanos(nanoseconds as u64)
}
