//! Making one candidate and finding its cost.

use std::time::Duration;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};

use super::population::Costed;
use crate::count::Counter;
use crate::exec::Executor;
use crate::judge::Effort;
use crate::record::{Metric, Outcome};
use crate::search::editor::Editor;
use crate::search::inputs::Input;
use crate::search::trial::{Attempt, Refused};
use crate::search::{Counterexample, Search};
use crate::solver::{Execution, Program, Solver};
use crate::task::Rng;

/// With a noisy metric, a new highest cost is measured this many times, and the least one counts.
const MEASUREMENTS: usize = 3;
/// The prefix of `Input::origin` for a mutated input.
const CHANGED: &str = "a changed input of ";

pub enum Candidate<'e> {
    Generated(Input),
    /// A few random changes to the input of a climber.
    Child {
        climber: usize,
        parent: Costed,
        seed: u64,
        editor: &'e Editor,
    },
}

pub enum Measurement<'a> {
    Cost(Box<Measured>),
    Failed(Box<Counterexample<'a>>),
}

pub struct Measured {
    pub costed: Costed,
    /// The climber whose child it is.
    pub climber: Option<usize>,
    /// The limit that the solver ran into. The cost is then the greatest possible.
    pub limit: Option<String>,
    pub validated: bool,
    /// Whether its answer was proved right. Only the answer to a record is judged.
    pub confirmed: bool,
    pub wall: Duration,
}

pub struct Meter<'s, 'a> {
    pub search: &'s Search<'a>,
    pub solver: Solver,
    pub metric: Metric,
    /// Set only if the metric is instructions.
    pub counter: Option<Counter>,
}

impl<'a> Meter<'_, 'a> {
    /// None if a child is no different from its parent, or is refused by the validator.
    pub fn measure(
        &self,
        candidate: Candidate,
        record: Option<u64>,
        executor: &mut Executor,
    ) -> Result<Option<Measurement<'a>>> {
        let (input, climber) = match candidate {
            Candidate::Generated(input) => (input, None),
            Candidate::Child { climber, parent, seed, editor } => {
                let Some(child) = self.mutate(&parent, editor, seed)? else { return Ok(None) };
                (child, Some(climber))
            }
        };
        // There are many records, so the references get little time for each.
        let full = Effort::matching(self.search.task(), Duration::ZERO);
        let effort = Effort { time: full.time / 20, ..full };
        let mut trial = match self.search.begin_with(input.clone(), effort, executor) {
            Err(error) if climber.is_some() && error.is::<Refused>() => return Ok(None),
            trial => trial.with_context(|| format!("on {}", input.origin))?,
        };

        let (mut cost, mut limit, mut confirmed, mut wall) = (None, None, false, Duration::ZERO);
        for _ in 0..if matches!(self.metric, Metric::Instructions | Metric::Work) {
            1
        } else {
            MEASUREMENTS
        } {
            let execution = trial.judge.run(&self.solver, executor)?;
            if let Some(reached) = self.limit_reached(&execution) {
                limit = Some(reached);
                continue;
            }
            if execution.outcome == Outcome::Finished && self.counter.is_none() {
                cost = Some(self.cost(&execution)?.min(cost.unwrap_or(u64::MAX)));
                if cost <= record {
                    break;
                }
            }
            let judgement = trial.judge.judge_execution(&self.solver, &execution, executor)?;
            (confirmed, wall) = match Attempt::of(execution, judgement) {
                Attempt::Passed { confirmed, wall } => (confirmed, wall),
                Attempt::Failed(failure) => {
                    let found = trial.into_counterexample(&self.solver, failure, executor)?;
                    return Ok(Some(Measurement::Failed(found.into())));
                }
            };
            // Counting takes an execution of its own, which would hide a crash or a timeout.
            if let Some(counter) = &self.counter {
                let count = counter.count(&self.solver, &mut trial.judge, executor);
                let context = || format!("cannot count `{}`", self.solver.name);
                cost = Some(count.with_context(context)?.total());
            }
        }
        let (text, validated) = (trial.judge.instance.text().into(), trial.validated);
        let limit = limit.filter(|_| cost.is_none());
        let costed = Costed { input, text, cost: cost.unwrap_or(u64::MAX) };
        let measured = Measured { costed, climber, limit, validated, confirmed, wall };
        Ok(Some(Measurement::Cost(measured.into())))
    }

    /// Makes one change, and sometimes several, which can lead out of a local maximum.
    fn mutate(&self, parent: &Costed, editor: &Editor, seed: u64) -> Result<Option<Input>> {
        let (mut text, mut rng) = (parent.text.to_vec(), Rng::seed_from_u64(seed));
        loop {
            let instance = self.search.task().read(&mut &text[..])?;
            let Some(changed) = editor.mutate(&*instance, &mut rng) else { return Ok(None) };
            text = changed;
            if rng.random_ratio(2, 3) {
                break;
            }
        }
        let mut child = parent.input.with_text(&text);
        if !child.origin.starts_with(CHANGED) {
            child.origin.insert_str(0, CHANGED);
        }
        Ok((*text != *parent.text).then_some(child))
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
