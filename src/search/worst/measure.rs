//! Making one candidate and finding its cost.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};

use super::population::Costed;
use crate::count::Counter;
use crate::exec::Executor;
use crate::judge::Effort;
use crate::record::{Metric, Noise, Outcome};
use crate::search::format::Format;
use crate::search::inputs::Input;
use crate::search::trial::{Attempt, Refused, Trial};
use crate::search::{Counterexample, Search};
use crate::solver::{Execution, Program, Solver};
use crate::task::{Instance, Rng};

/// A noisy record is measured this many more times, and the least result stands.
const REMEASUREMENTS: usize = 2;
/// How the origin of a child begins.
const CHANGED: &str = "a changed input of ";

#[derive(Clone)]
pub enum Candidate {
    Made(Input),
    /// A few random changes to a climber's input.
    Child {
        climber: usize,
        parent: Costed,
        seed: u64,
        format: Option<Arc<Format>>,
    },
}

pub enum Measurement<'a> {
    /// The changes came to nothing, or the validator refused them.
    Useless,
    Cost(Box<Measured>),
    Failed(Box<Counterexample<'a>>),
}

pub struct Measured {
    pub costed: Costed,
    /// The limit that it ran into. No input can do better than that.
    pub limit: Option<String>,
    pub validated: bool,
    /// Whether its answer was proved right. Only that of a record is looked at.
    pub confirmed: bool,
    pub wall: Duration,
}

pub struct Meter<'s, 'a> {
    pub search: &'s Search<'a>,
    pub solver: Solver,
    pub metric: Metric,
    /// If the metric is instructions.
    pub counter: Option<Counter>,
}

impl<'a> Meter<'_, 'a> {
    /// The answer is checked if the cost is above `record`.
    pub fn measure(
        &self,
        candidate: &Candidate,
        record: Option<u64>,
        executor: &mut Executor,
    ) -> Result<Measurement<'a>> {
        let Some(mut trial) = self.begin(candidate, executor)? else {
            return Ok(Measurement::Useless);
        };
        let (input, text) = (trial.input.clone(), trial.judge.instance.text().into());
        let mut measured = Measured {
            costed: Costed { input, text, cost: u64::MAX },
            limit: None,
            validated: trial.validated,
            confirmed: false,
            wall: Duration::ZERO,
        };
        let is_exact = self.metric.noise() == Noise::Within(0);
        for round in 0..=if is_exact { 0 } else { REMEASUREMENTS } {
            let execution = trial.judge.run(&self.solver, executor)?;
            if let Some(limit) = self.limit_reached(&execution) {
                measured.limit = Some(limit).filter(|_| round == 0);
                break;
            }
            if execution.outcome == Outcome::Finished && self.counter.is_none() {
                measured.costed.cost = measured.costed.cost.min(self.cost(&execution)?);
                if record.is_some_and(|record| measured.costed.cost <= record) {
                    break;
                }
            }
            let judgement = trial.judge.judge_execution(&self.solver, &execution, executor)?;
            match Attempt::of(execution, judgement) {
                Attempt::Passed { confirmed, wall } => {
                    (measured.confirmed, measured.wall) = (confirmed, wall);
                }
                Attempt::Failed(failure) => {
                    let found = trial.into_counterexample(&self.solver, failure, executor)?;
                    return Ok(Measurement::Failed(found.into()));
                }
            }
            // Counting takes an execution of its own, which would hide a crash or a timeout.
            if let Some(counter) = &self.counter {
                let count = counter.count(&self.solver, &mut trial.judge, executor);
                let context = || format!("cannot count `{}`", self.solver.name);
                measured.costed.cost = count.with_context(context)?.total();
            }
        }
        Ok(Measurement::Cost(measured.into()))
    }

    fn begin(&self, candidate: &Candidate, executor: &mut Executor) -> Result<Option<Trial<'a>>> {
        let (search, task) = (self.search, self.search.task());
        // Records are many, so the references get little time for each. The last gets all of it.
        let full = Effort::matching(task, Duration::ZERO);
        let effort = Effort { time: full.time / 20, ..full };
        match candidate {
            Candidate::Made(input) => {
                let trial = input.instance(task, &mut executor.launcher).and_then(|instance| {
                    search.begin_with(input.clone(), instance, effort, executor)
                });
                trial.map(Some).with_context(|| format!("on {}", input.origin))
            }
            Candidate::Child { parent, seed, format, .. } => {
                let Some(child) = self.mutate(&parent.text, format.as_deref(), *seed)? else {
                    return Ok(None);
                };
                let mut input = parent.input.with_text(&child.text(), parent.input.size);
                if !input.origin.starts_with(CHANGED) {
                    input.origin.insert_str(0, CHANGED);
                }
                match search.begin_with(input, child, effort, executor) {
                    Err(error) if error.is::<Refused>() => Ok(None),
                    trial => trial.map(Some),
                }
            }
        }
    }

    /// One change, and now and then several, which can cross a valley.
    fn mutate(
        &self,
        parent: &[u8],
        format: Option<&Format>,
        seed: u64,
    ) -> Result<Option<Box<dyn Instance>>> {
        let (task, mut rng) = (self.search.task(), Rng::seed_from_u64(seed));
        let mut child = task.read(&mut &*parent)?;
        loop {
            let changed = match format {
                Some(format) => {
                    let text = format.mutate(&child.text(), &mut rng);
                    text.map(|text| task.read(&mut &text[..])).transpose()?
                }
                None => child.mutate(&mut rng),
            };
            let Some(changed) = changed else { return Ok(None) };
            child = changed;
            if rng.random_ratio(2, 3) {
                return Ok((child.text() != parent).then_some(child));
            }
        }
    }

    fn limit_reached(&self, execution: &Execution) -> Option<String> {
        let budget = match self.solver.program {
            Program::Builtin { budget, .. } => budget,
            Program::External { .. } => None,
        };
        match execution.outcome {
            Outcome::Timeout => Some(execution.ending.clone()),
            Outcome::Memory if self.metric == Metric::Memory => Some(execution.ending.clone()),
            Outcome::Finished => budget
                .filter(|budget| u128::from(execution.wall_ns) >= budget.as_nanos())
                .map(|budget| format!("over its budget of {}", humantime::format_duration(budget))),
            _ => None,
        }
    }

    fn cost(&self, execution: &Execution) -> Result<u64> {
        let Self { solver, metric, .. } = self;
        let cost = match metric {
            Metric::Wall => Some(execution.wall_ns),
            Metric::Cpu => Some(execution.cpu_ns),
            Metric::Memory => Some(execution.peak_rss),
            Metric::Work => execution.work,
            Metric::Instructions => None,
        };
        cost.with_context(|| {
            format!(
                "`{}` reports no {metric}; end its stderr with `gridbench: work=123`",
                solver.name
            )
        })
    }
}
