//! The paired gate: the planned rounds, then more for the cases that they leave in doubt.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::compare::{self, Comparison, FollowUp, Pairing, Settings};
use crate::count;
use crate::progress::Progress;
use crate::record::{GateInfo, Name, Run, Scope};
use crate::run::{Extra, Runner};
use crate::suite::{self, Options, Plan, Suite};
use crate::task::{Registry, unknown};
use crate::text::{find_named, same_name};
use crate::units;

/// By default the follow-up may take as long as the planned rounds did, or this long.
const LEAST_FOLLOW_UP: Duration = Duration::from_secs(45);
/// The same for cases that are in doubt without looking slower, of which a large suite always has some.
const LEAST_FOR_DOUBTS: Duration = Duration::from_secs(15);
/// A count cannot be cut short at the deadline, so the clock is read after this many.
const MOST_COUNTS_AT_ONCE: usize = 4;
/// A new timeout near the old side's time is tried once more, with this many times the limit.
const LONGER_LIMIT: u32 = 2;

pub struct Gate {
    pub pairing: Pairing,
    pub settings: Settings,
    /// Time for the follow-up; None for the default.
    pub budget: Option<Duration>,
}

impl Gate {
    pub fn info(&self) -> GateInfo {
        let solvers = match &self.pairing {
            Pairing::Builds => None,
            Pairing::Solvers { old, new } => Some([old.to_string(), new.to_string()]),
        };
        GateInfo { metric: self.settings.metric, threshold: self.settings.threshold, solvers }
    }

    /// The planned rounds, then more evidence on the suspects until none is left or time is up.
    pub(super) fn run_rounds(&self, runner: &Runner, progress: &dyn Progress) -> Result<()> {
        let start = Instant::now();
        runner.run_planned()?;
        let (planned, now) = (start.elapsed(), Instant::now());
        let budget = self.budget.unwrap_or(planned.max(LEAST_FOLLOW_UP));
        let deadline = now + budget;
        let doubts_deadline = now + self.budget.unwrap_or(planned.max(LEAST_FOR_DOUBTS));

        let stopped = compare::near_their_limit(&so_far(runner), &self.pairing);
        if !stopped.is_empty() && !runner.has_errors() {
            progress.status(&format!("more time for {}", units::count(stopped.len(), "case")));
            runner.run_with_more_time(&extras(&stopped), LONGER_LIMIT, deadline)?;
        }

        // Two named solvers are compared as the programs that they are, so only builds are counted.
        let can_count = self.pairing == Pairing::Builds && count::is_available();
        let mut counting = Counting { runner, progress, budget, tried: Vec::new() };

        let mut rows_before = None;
        while !runner.has_errors() {
            let run = so_far(runner);
            let now = Instant::now();
            let in_time = |mut cases: Vec<FollowUp>| {
                cases.retain(|case| case.urgent || now < doubts_deadline);
                cases
            };
            // Counting comes first, so that the suspects of the last rounds still get their turn.
            let counted = can_count
                && counting.count(in_time(compare::worth_counting(&run, &self.settings)))?;
            if Instant::now() >= deadline {
                break;
            }
            if counted {
                continue;
            }

            let suspects = in_time(compare::follow_up(&run, &self.pairing, &self.settings));
            if !suspects.is_empty() && rows_before != Some(run.rows.len()) {
                rows_before = Some(run.rows.len());
                progress.status(&format!(
                    "more rounds for {}",
                    units::count(suspects.len(), "suspect case")
                ));
                runner.run_extra(&extras(&suspects), deadline)?;
            } else if !can_count
                || now >= doubts_deadline
                || !counting.count(compare::worth_counting_at_leisure(&run, &self.settings))?
            {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn verdict(&self, run: &Run) -> Result<Comparison> {
        compare::paired(run, &self.pairing, &self.settings)
    }
}

/// Counts the instructions of suspects, each at most once.
struct Counting<'a> {
    runner: &'a Runner<'a>,
    progress: &'a dyn Progress,
    /// The most that one call may be expected to take.
    budget: Duration,
    tried: Vec<(Name, Name, Vec<Name>)>,
}

impl Counting<'_> {
    /// Counts the first few of `cases`, and returns whether there were any.
    fn count(&mut self, cases: Vec<FollowUp>) -> Result<bool> {
        let (mut taken, mut room) = (Vec::new(), self.budget);
        for case in cases {
            let subject = (case.puzzle.clone(), case.case.clone(), case.solvers.clone());
            let fits = taken.len() < MOST_COUNTS_AT_ONCE && case.cost <= room;
            if fits && !self.tried.contains(&subject) {
                room -= case.cost;
                self.tried.push(subject);
                taken.push(case);
            }
        }
        if !taken.is_empty() {
            let cases = units::count(taken.len(), "case");
            self.progress.status(&format!("counting the instructions of {cases}"));
            self.runner.count(&extras(&taken))?;
        }
        Ok(!taken.is_empty())
    }
}

/// `--external` leaves out the recipe's solvers unless they are named, and `--compare` names two.
fn with_compared_solvers(mut options: Options, pairing: Option<&Pairing>) -> Options {
    let Some(Pairing::Solvers { old, new }) = pairing else { return options };
    for name in [old, new] {
        let is_external = options.externals.iter().any(|(own, _)| same_name(own, name));
        if !options.externals.is_empty() && !is_external {
            options.solvers.push(name.to_string());
        }
    }
    options
}

fn so_far(runner: &Runner) -> Run {
    let (path, info) = (runner.folder().into(), Some(runner.info().clone()));
    Run { path, info, rows: runner.rows(), calibration: Vec::new() }
}

fn extras(suspects: &[FollowUp]) -> Vec<Extra> {
    let extra =
        |FollowUp { puzzle, case, solvers, rounds, .. }| Extra { puzzle, case, solvers, rounds };
    suspects.iter().cloned().map(extra).collect()
}

/// Loads a suite in which the two solvers that `gate` compares, if any, are timed alike.
/// The gate gets their names as the suite spells them.
pub fn load_suite(
    registry: &Registry,
    plan: &Plan,
    options: Options,
    gate: Option<&mut Gate>,
) -> Result<Suite> {
    let options = with_compared_solvers(options, gate.as_ref().map(|gate| &gate.pairing));
    let suite = suite::load(registry, plan, &options)?;
    let Some(Gate { pairing: Pairing::Solvers { old, new }, .. }) = gate else { return Ok(suite) };
    let find = |name: &str| {
        find_named(suite.solvers(), name, |solver| &solver.name).with_context(|| {
            let known = BTreeSet::from_iter(suite.solvers().map(|solver| &solver.name));
            format!("--compare: {}", unknown("solver", name, known))
        })
    };
    let (old_solver, new_solver) = (find(old)?, find(new)?);
    (*old, *new) = (old_solver.name.clone(), new_solver.name.clone());
    ensure!(old != new, "--compare needs two different solvers");
    if old_solver.scope == new_solver.scope {
        return Ok(suite);
    }
    ensure!(
        options.scope.is_none(),
        "`{old}` and `{new}` can only be compared with --scope process"
    );
    suite::load(registry, plan, &Options { scope: Some(Scope::Process), ..options })
}
