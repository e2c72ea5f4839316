//! Trying a solver on one input.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Search;
use super::inputs::Input;
use crate::exec::Executor;
use crate::judge::{Effort, Judge, Judgement};
use crate::record::{Outcome, State, Verdict};
use crate::solver::{Execution, Solver};
use crate::task::Validity;

/// An input that is ready for solvers.
pub struct Trial<'a> {
    pub input: Input,
    pub judge: Judge<'a>,
    /// False if the task has no validator.
    pub validated: bool,
}

pub struct Failure {
    pub kind: State,
    pub reason: String,
    execution: Box<Execution>,
}

pub enum Attempt {
    Passed { confirmed: bool, wall: Duration },
    Failed(Failure),
}

impl Attempt {
    pub fn of(execution: Execution, judgement: Option<Judgement>) -> Self {
        let kind = match (judgement.as_ref().map(|judgement| judgement.verdict), execution.outcome)
        {
            (Some(Verdict::Invalid), _) => State::Invalid,
            (Some(Verdict::Suboptimal), _) => State::Suboptimal,
            (Some(verdict), _) => {
                let wall = Duration::from_nanos(execution.wall_ns);
                return Self::Passed { confirmed: verdict == Verdict::Confirmed, wall };
            }
            (None, Outcome::Timeout) => State::Timeout,
            (None, Outcome::Memory) => State::Memory,
            (None, Outcome::OutputLimit) => State::OutputLimit,
            (None, _) => State::Crash,
        };
        let reason = judgement.map_or_else(|| execution.ending.clone(), |judgement| judgement.note);
        Self::Failed(Failure { kind, reason, execution: execution.into() })
    }
}

/// An input on which a solver failed.
pub struct Counterexample<'a> {
    pub solver: Solver,
    pub(super) trial: Trial<'a>,
    pub(super) failure: Failure,
    right_answer: Option<Vec<u8>>,
}

impl<'a> Trial<'a> {
    /// Runs the task's own reference, if it has one. An error is that reference's failure.
    pub fn run_reference(&self, limit: Option<Duration>, executor: &mut Executor) -> Result<()> {
        let instance = &self.judge.instance;
        executor.launcher.within(limit, |launcher| instance.reference_answer(launcher).map(drop))
    }

    pub fn attempt(&mut self, solver: &Solver, executor: &mut Executor) -> Result<Attempt> {
        let (execution, judgement) = self.judge.try_solver(solver, executor)?;
        Ok(Attempt::of(execution, judgement))
    }

    pub fn into_counterexample(
        mut self,
        solver: &Solver,
        failure: Failure,
        executor: &mut Executor,
    ) -> Result<Counterexample<'a>> {
        let right_answer = self.judge.right_answer(executor)?;
        Ok(Counterexample { solver: solver.clone(), trial: self, failure, right_answer })
    }

    /// None if `solver` passes.
    pub fn failure_of(
        mut self,
        solver: &Solver,
        executor: &mut Executor,
    ) -> Result<Option<Counterexample<'a>>> {
        match self.attempt(solver, executor)? {
            Attempt::Passed { .. } => Ok(None),
            Attempt::Failed(failure) => {
                self.into_counterexample(solver, failure, executor).map(Some)
            }
        }
    }
}

impl Counterexample<'_> {
    pub const FILE: &'static str = "counterexample.in";

    pub fn text(&self) -> Cow<'_, [u8]> {
        self.trial.judge.instance.text()
    }

    /// The solver, the kind of failure and its reason.
    pub fn headline(&self) -> String {
        let kind = match self.failure.kind {
            State::Invalid => "wrong answer",
            State::Suboptimal => "suboptimal answer",
            State::Timeout => "timeout",
            State::Memory => "too much memory",
            State::OutputLimit => "too much output",
            _ => "crash",
        };
        format!("{}: {kind}: {}", self.solver.name, self.failure.reason)
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        let (execution, right) = (&self.failure.execution, self.right_answer.as_deref());
        self.trial.judge.save(folder, Self::FILE, execution, right, &self.headline())
    }
}

/// The error of an input that the validator refuses.
#[derive(Debug, thiserror::Error)]
#[error("the validator refuses the input: {0}")]
pub struct Refused(String);

/// The error of a task that gave two verdicts on one answer, with the origin of the input.
#[derive(Debug, thiserror::Error)]
#[error(
    "on {0}, the reference or the checker rejected an answer and then accepted it; if its copies \
     share a file, use --jobs 1"
)]
pub struct Inconsistent(String);

impl<'a> Search<'a> {
    /// Makes the input, and has it validated.
    pub(super) fn begin(&self, input: Input, executor: &mut Executor) -> Result<Trial<'a>> {
        self.begin_with(input, Effort::matching(self.task(), Duration::ZERO), executor)
    }

    pub(super) fn begin_with(
        &self,
        input: Input,
        effort: Effort,
        executor: &mut Executor,
    ) -> Result<Trial<'a>> {
        let (task, launcher) = (self.task(), &mut executor.launcher);
        let instance = input.instance(task, launcher)?;
        ensure!(
            !instance.needs_peers(None),
            "a search needs a reference, a checker or a stored answer, which says what is right; \
             add --reference"
        );
        let validated = match task.check_input(&instance.text(), launcher)? {
            Validity::Valid => true,
            Validity::Unchecked => false,
            Validity::Refused(words) => bail!(Refused(words)),
        };
        Ok(Trial { input, judge: Judge::new(task, instance, effort)?, validated })
    }

    /// Whether `solver` fails in the same way on the same input, with nothing else running.
    pub(super) fn fails_again(&self, found: &Counterexample, solver: &Solver) -> Result<bool> {
        let (input, text, failure) = (&found.trial.input, found.text(), &found.failure);
        self.alone(|executor| {
            // The source may come with a known answer, so it is used if it gives the same text.
            let mut trial = self.begin(input.clone(), executor)?;
            if trial.judge.instance.text() != text {
                trial = self.begin(input.with_text(&text), executor)?;
            }
            let judgement = trial.judge.judge_execution(solver, &failure.execution, executor)?;
            if judgement.is_some_and(|judgement| judgement.verdict == Verdict::Confirmed) {
                bail!(Inconsistent(input.origin.clone()));
            }
            let attempt = trial.attempt(solver, executor)?;
            Ok(matches!(attempt, Attempt::Failed(again) if again.kind == failure.kind))
        })
    }
}
