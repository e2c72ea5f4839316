//! Making one candidate and finding its cost.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};

use crate::count::Counter;
use crate::record::{Metric, Outcome};
use crate::search::editor::Editor;
use crate::search::trial::Trial;
use crate::search::{Counterexample, edited};
use crate::solver::{Execution, Program, Solver};
use crate::suite::Case;
use crate::task::{Refused, Rng};

/// With a noisy metric, a new highest cost is measured this many times, and the least one counts.
const MEASUREMENTS: usize = 3;
/// Starts the name of a mutated input.
const CHANGED: &str = "a changed input of ";

pub enum Candidate<'e> {
    Generated(Case),
    /// A few random changes to the input of a climber, which is one member of the population.
    Child {
        climber: usize,
        parent: Box<Costed>,
        seed: u64,
        editor: &'e Editor,
    },
}

pub enum Measurement {
    /// With the climber whose child it is.
    Cost(Box<Costed>, Option<usize>),
    Failed(Box<Counterexample>),
}

/// An input with its cost.
#[derive(Clone)]
pub struct Costed {
    pub input: Case,
    pub text: Arc<[u8]>,
    pub cost: u64,
    /// The limit that the solver ran into. The cost is then the greatest possible.
    pub limit: Option<String>,
    /// Whether its answer was proved right. Only the answer to a new costliest input is judged.
    pub confirmed: bool,
    pub wall: Duration,
}

pub struct Meter {
    pub solver: Solver,
    pub metric: Metric,
    /// Set only if the metric is instructions.
    pub counter: Option<Counter>,
}

impl Meter {
    /// None if a child is no different from its parent, or is refused by the validator.
    pub fn measure(
        &self,
        candidate: Candidate,
        highest: Option<u64>,
    ) -> Result<Option<Measurement>> {
        let (input, climber) = match candidate {
            Candidate::Generated(input) => (input, None),
            Candidate::Child { climber, parent, seed, editor } => {
                let Some(child) = mutate(&parent, editor, seed)? else { return Ok(None) };
                (child, Some(climber))
            }
        };
        let mut trial = match Trial::new(input.clone()) {
            Err(error) if climber.is_some() && error.is::<Refused>() => return Ok(None),
            trial => trial.with_context(|| format!("on {}", input.name))?,
        };
        // A search finds many new highest costs, so the references get little time for each.
        trial.judge.effort.time /= 20;

        let (mut cost, mut limit, mut confirmed, mut wall) = (None, None, false, Duration::ZERO);
        let is_count = matches!(self.metric, Metric::Instructions | Metric::Work);
        for _ in 0..if is_count { 1 } else { MEASUREMENTS } {
            let execution = self.solver.run(&trial.judge.input)?;
            if let Some(reached) = self.limit_reached(&execution) {
                limit = Some(reached);
                continue;
            }
            if execution.is_finished() && self.counter.is_none() {
                cost = Some(self.cost(&execution)?.min(cost.unwrap_or(u64::MAX)));
                if cost <= highest {
                    break;
                }
            }
            let attempt = trial.judge.judge_execution(&self.solver, execution)?;
            if attempt.failure().is_some() {
                let found = trial.into_counterexample(&self.solver, attempt)?;
                return Ok(Some(Measurement::Failed(found.into())));
            }
            (confirmed, wall) = (attempt.is_confirmed(), attempt.execution.process.usage.wall);
            // Counting takes an execution of its own, which would hide a crash or a timeout.
            if let Some(counter) = &self.counter {
                let count = counter.count(&self.solver, &mut trial.judge);
                cost = Some(
                    count.with_context(|| format!("cannot count `{}`", self.solver.name))?.total(),
                );
            }
        }
        let (text, limit) = (trial.judge.instance.text().into(), limit.filter(|_| cost.is_none()));
        let costed = Costed { input, text, cost: cost.unwrap_or(u64::MAX), limit, confirmed, wall };
        Ok(Some(Measurement::Cost(costed.into(), climber)))
    }

    fn limit_reached(&self, execution: &Execution) -> Option<String> {
        match (execution.outcome, &self.solver.program) {
            (Outcome::Timeout, _) => Some(execution.process.describe()),
            (Outcome::Memory, _) if self.metric == Metric::Memory => {
                Some(execution.process.describe())
            }
            (Outcome::Finished, Program::Builtin { budget, .. }) => budget
                .filter(|budget| u128::from(execution.wall_ns) >= budget.as_nanos())
                .map(|budget| format!("over its budget of {}", humantime::format_duration(budget))),
            _ => None,
        }
    }

    fn cost(&self, execution: &Execution) -> Result<u64> {
        let cost = match self.metric {
            Metric::Wall => Some(execution.wall_ns),
            Metric::Cpu => Some(execution.cpu_ns),
            Metric::Memory => Some(execution.process.usage.peak_rss),
            Metric::Work | Metric::Instructions => execution.work,
        };
        let name = &self.solver.name;
        cost.with_context(|| {
            format!("`{name}` reports no work; end its stderr with `gridbench: work=123`")
        })
    }
}

/// Makes one change, and sometimes several, which can lead out of a local maximum.
fn mutate(parent: &Costed, editor: &Editor, seed: u64) -> Result<Option<Case>> {
    let (mut text, mut rng) = (parent.text.to_vec(), Rng::seed_from_u64(seed));
    loop {
        let instance = parent.input.settings.task.read(&mut &text[..])?;
        let Some(changed) = editor.mutate(&*instance, &mut rng) else { return Ok(None) };
        text = changed;
        if rng.random_ratio(2, 3) {
            break;
        }
    }
    let name = format!("{CHANGED}{}", parent.input.name.trim_start_matches(CHANGED)).into();
    Ok((*text != *parent.text).then(|| Case { name, ..edited(&parent.input, &text) }))
}
