//! Trying a solver on one input.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Search, edited};
use crate::judge::{Attempt, Judge};
use crate::record::{Name, State};
use crate::solver::Solver;
use crate::suite::Case;

/// An input that is ready for solvers.
pub struct Trial {
    pub input: Case,
    pub judge: Judge,
}

/// An input on which a solver failed.
pub struct Counterexample {
    pub solver: Solver,
    pub(super) trial: Trial,
    pub(super) attempt: Attempt,
    right_answer: Option<Vec<u8>>,
}

/// The error of a task that gave two verdicts on one answer, with the name of the input.
#[derive(Debug, thiserror::Error)]
#[error(
    "on {0}, the reference or the checker rejected an answer and then accepted it; if its copies \
     share a file, use --jobs 1"
)]
pub struct Inconsistent(Name);

impl Trial {
    /// Makes the input, and has it validated.
    pub fn new(input: Case) -> Result<Self> {
        let instance = input.unchecked_instance()?;
        ensure!(
            !instance.needs_peers(None),
            "a search needs a reference, a checker or a stored answer, which says what is right; \
             add --reference"
        );
        instance.validate()?;
        Ok(Self { judge: Judge::new(&input.settings.task, instance, Duration::ZERO)?, input })
    }

    pub fn into_counterexample(
        mut self,
        solver: &Solver,
        attempt: Attempt,
    ) -> Result<Counterexample> {
        let right_answer = self.judge.right_answer()?;
        Ok(Counterexample { solver: solver.clone(), trial: self, attempt, right_answer })
    }

    /// Runs `solver`, and returns the counterexample if it fails in the same way as in `found`.
    pub fn fail_like(
        mut self,
        found: &Counterexample,
        solver: &Solver,
    ) -> Result<Option<Counterexample>> {
        let attempt = self.judge.try_solver(solver)?;
        let is_alike = attempt.failure() == found.attempt.failure();
        is_alike.then(|| self.into_counterexample(solver, attempt)).transpose()
    }
}

impl Counterexample {
    pub const FILE: &str = "counterexample.in";

    pub fn text(&self) -> Cow<'_, [u8]> {
        self.trial.judge.instance.text()
    }

    /// The solver, the kind of failure and its reason.
    pub fn headline(&self) -> String {
        let kind = match self.attempt.failure() {
            Some(State::Invalid) => "wrong answer",
            Some(State::Suboptimal) => "suboptimal answer",
            Some(State::Timeout) => "timeout",
            Some(State::Memory) => "too much memory",
            Some(State::OutputLimit) => "too much output",
            _ => "crash",
        };
        format!("{}: {kind}: {}", self.solver.name, self.attempt.note())
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        let (execution, right) = (&self.attempt.execution, self.right_answer.as_deref());
        self.trial.judge.save(folder, Self::FILE, execution, right, &self.headline())
    }
}

impl Search {
    /// Runs `solver` on the input of `found` with nothing else running. None unless it fails alike.
    pub(super) fn repeat(
        &self,
        found: &Counterexample,
        solver: &Solver,
    ) -> Result<Option<Counterexample>> {
        let (input, text) = (&found.trial.input, found.text());
        self.alone(|| {
            // The source may come with a known answer, so it is used if it gives the same text.
            let mut trial = Trial::new(input.clone())?;
            if trial.judge.instance.text() != text {
                trial = Trial::new(edited(input, &text))?;
            }
            ensure!(
                !trial.judge.now_accepts(solver, &found.attempt),
                Inconsistent(input.name.clone())
            );
            trial.fail_like(found, solver)
        })
    }
}
