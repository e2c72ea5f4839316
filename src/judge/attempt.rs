//! An execution with the verdict on its answer.

use crate::objective::Objective;
use crate::record::{Outcome, State, Verdict};
use crate::solver::Execution;

pub struct Judgement {
    pub verdict: Verdict,
    /// None if the answer is invalid, or the task has no objective.
    pub objective: Option<Objective>,
    pub note: String,
}

pub struct Attempt {
    pub execution: Execution,
    /// None if the execution did not finish.
    pub judgement: Option<Judgement>,
}

impl Attempt {
    pub fn verdict(&self) -> Option<Verdict> {
        self.judgement.as_ref().map(|judgement| judgement.verdict)
    }

    pub fn is_confirmed(&self) -> bool {
        self.verdict() == Some(Verdict::Confirmed)
    }

    /// None if it gave an answer that is not known to be wrong.
    pub fn failure(&self) -> Option<State> {
        match (self.verdict(), self.execution.outcome) {
            (Some(Verdict::Invalid), _) => Some(State::Invalid),
            (Some(Verdict::Suboptimal), _) => Some(State::Suboptimal),
            (Some(_), _) => None,
            (None, Outcome::Timeout) => Some(State::Timeout),
            (None, Outcome::Memory) => Some(State::Memory),
            (None, Outcome::OutputLimit) => Some(State::OutputLimit),
            (None, _) => Some(State::Crash),
        }
    }

    pub fn is_wrong_or_crashed(&self) -> bool {
        matches!(self.failure(), Some(State::Invalid | State::Suboptimal | State::Crash))
    }

    /// The reason for its verdict, or else how the process ended.
    pub fn note(&self) -> String {
        let note = self.judgement.as_ref().map(|judgement| judgement.note.clone());
        note.unwrap_or_else(|| self.execution.process.describe())
    }
}
