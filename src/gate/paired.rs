//! The gate of a paired run: what it compares, and how long it may go on sampling.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::follow_up::Sampler;
use crate::compare::{self, Comparison, Pairing, Settings};
use crate::count;
use crate::progress;
use crate::record::{GateInfo, Run, Scope};
use crate::run::{Extra, Runner};
use crate::suite::{self, Options, Plan, Suite};
use crate::task::{Registry, unknown};
use crate::text::{find_named, same_name};
use crate::units;

/// The default time for the follow-up, unless half the time of the planned rounds is longer.
const FOLLOW_UP: Duration = Duration::from_secs(40);

#[derive(Clone)]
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

    /// The planned rounds, then the follow-up.
    pub(super) fn run_rounds(&self, runner: &Runner) -> Result<()> {
        let start = Instant::now();
        runner.run_planned()?;
        let budget = self.budget.unwrap_or(FOLLOW_UP.max(start.elapsed() / 2));
        self.follow_up(&mut RealSampler { runner, deadline: Instant::now() + budget })
    }

    pub(super) fn verdict(&self, run: &Run) -> Result<Comparison> {
        compare::paired(run, &self.pairing, &self.settings)
    }
}

struct RealSampler<'a> {
    runner: &'a Runner,
    deadline: Instant,
}

impl Sampler for RealSampler<'_> {
    fn so_far(&self) -> Option<Run> {
        Some(self.runner.so_far()).filter(|run| !self.runner.has_errors() && !run.rows.is_empty())
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn sample(&mut self, extras: &[Extra]) -> Result<()> {
        if extras.is_empty() {
            return Ok(());
        }
        progress::status(&format!("more rounds for {}", units::count(extras.len(), "case")));
        self.runner.run_extra(extras, self.deadline)
    }

    fn count(&mut self, extras: &[Extra]) -> Result<()> {
        if extras.is_empty() || count::find_valgrind().is_err() {
            return Ok(());
        }
        self.runner.count(|case, solver| {
            let on_case =
                |extra: &&Extra| *extra.puzzle == *case.puzzle() && extra.case == case.name;
            extras.iter().filter(on_case).any(|extra| extra.solvers.contains(&solver.name))
        })
    }
}

/// Loads a suite in which the two solvers that `gate` compares, if any, are timed alike. The gate's
/// names for them are changed to the suite's letter case.
pub fn load_suite(
    registry: &Registry,
    plan: &Plan,
    mut options: Options,
    gate: Option<&mut Gate>,
) -> Result<Suite> {
    let Some(Gate { pairing: Pairing::Solvers { old, new }, .. }) = gate else {
        return suite::load(registry, plan, &options);
    };
    // `--external` drops the solvers that are not named, so the compared ones are named too.
    let chosen = &mut options.solvers;
    for name in [&*old, &*new].into_iter().filter(|_| !chosen.externals.is_empty()) {
        if !chosen.externals.iter().any(|(own, _)| same_name(own, name)) {
            chosen.names.push(name.to_string());
        }
    }
    let suite = suite::load(registry, plan, &options)?;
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
