//! The only judge: one input, and the verdict on every answer to it. All of this is off the clock.

mod agreement;
mod attempt;
mod evidence;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use agreement::Agreement;
use anyhow::{Result, bail};
pub use attempt::{Attempt, Judgement};
pub use evidence::{Claim, Evidence};
use indexmap::IndexMap;

use crate::exec::Limits;
use crate::files;
use crate::objective::Objective;
use crate::record::{FAILURE_PICTURE, Outcome, Verdict};
use crate::solver::{Execution, Input, Program, Solver};
use crate::task::{Check, Instance, SolverInfo, Task};

/// How long after its budget a reference is killed.
const GRACE: Duration = Duration::from_secs(10);

/// What the built-in references may spend on one input.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The budget of each reference.
    pub time: Duration,
    /// When all references must have ended.
    pub deadline: Option<Instant>,
    pub threads: usize,
}

pub struct Judge {
    task: Arc<dyn Task>,
    pub instance: Box<dyn Instance>,
    /// The input, as solvers read it.
    pub input: Input,
    pub evidence: Evidence,
    pub effort: Effort,
    pub agreement: Agreement,
    /// What each reference that has been run claimed, or how it failed. None if it timed out.
    references: IndexMap<&'static str, Option<Result<Claim, String>>>,
    /// The best valid answer so far.
    best: Option<(Objective, Vec<u8>)>,
}

impl Judge {
    /// Each reference gets one thread, and `time` or the task's minimum, whichever is longer.
    pub fn new(task: &Arc<dyn Task>, instance: Box<dyn Instance>, time: Duration) -> Result<Self> {
        let time = time.max(task.info().min_reference_time);
        Ok(Self {
            task: task.clone(),
            input: Input::of(task.name(), &*instance)?,
            evidence: Evidence::new(instance.simple_bound(), instance.planted_optimum()),
            instance,
            effort: Effort { time, deadline: None, threads: 1 },
            agreement: Agreement::default(),
            references: IndexMap::new(),
            best: None,
        })
    }

    /// Runs `solver` on the input, and judges its answer.
    pub fn try_solver(&mut self, solver: &Solver) -> Result<Attempt> {
        let early = self.agreement.early_failures.remove(&solver.id());
        let execution = early.map_or_else(|| solver.run(&self.input), Ok)?;
        self.judge_execution(solver, execution)
    }

    pub fn judge_execution(&mut self, solver: &Solver, execution: Execution) -> Result<Attempt> {
        let revised = solver.command().filter(|_| self.agreement.between_revisions);
        let needs_peers = self.instance.needs_peers(revised);
        let output = needs_peers.then(|| self.agreement.record(solver, &execution)).flatten();
        self.agreement.differed_from = None;
        let judgement = match output {
            _ if !execution.is_finished() => None,
            Some(output) => Some(self.judge_by_agreement(solver, &output)?),
            None => Some(self.judge(execution.answer(), |objective| {
                Claim::of(solver, objective, execution.lower_bound)
            })?),
        };
        let attempt = Attempt { execution, judgement };
        if attempt.is_wrong_or_crashed() {
            attempt.execution.process.rule_out_the_machine()?;
        }
        Ok(attempt)
    }

    /// `claim` says what the author of `answer` claims, given its objective. An error is a failure
    /// of the task or the harness, and says nothing about the answer.
    pub fn judge(
        &mut self,
        answer: &[u8],
        claim: impl Fn(Objective) -> Claim,
    ) -> Result<Judgement> {
        let (objective, (verdict, note)) = match self.instance.check(answer)? {
            Check::Invalid(cause) => (None, (Verdict::Invalid, cause)),
            Check::Accepted(by) => (None, (Verdict::Confirmed, format!("confirmed by {by}"))),
            Check::Unconfirmed(cause) => (None, (Verdict::Unconfirmed, cause)),
            Check::Valid(objective) => {
                let claim = self.admit(answer, claim(objective));
                self.settle(&claim)?;
                (Some(objective), self.evidence.verdict(&claim))
            }
        };
        Ok(Judgement { verdict, objective, note })
    }

    /// Whether this judge confirms an answer that was found wrong before.
    pub fn now_accepts(&mut self, solver: &Solver, Attempt { execution, .. }: &Attempt) -> bool {
        let claim = |objective| Claim::of(solver, objective, execution.lower_bound);
        let again = execution.is_finished().then(|| self.judge(execution.answer(), claim));
        matches!(again, Some(Ok(Judgement { verdict: Verdict::Confirmed, .. })))
    }

    /// Adds a valid answer to the evidence.
    fn admit(&mut self, answer: &[u8], claim: Claim) -> Claim {
        self.evidence.add(claim.clone());
        if self.best.as_ref().is_none_or(|(best, _)| claim.upper < *best) {
            self.best = Some((claim.upper, answer.to_vec()));
        }
        claim
    }

    /// Runs references until `claim` is confirmed or refuted, or none is left.
    fn settle(&mut self, claim: &Claim) -> Result<()> {
        // A built-in solver whose bounds differ claims no optimum, so no reference is needed.
        let admits_gap = claim.lower < claim.upper && claim.method.is_some();
        for reference in self.task.info().references.clone() {
            let (lower, upper) = self.evidence.bounds();
            let known_worse = lower == upper && upper < claim.upper;
            if admits_gap || known_worse || self.evidence.verdict(claim).0 != Verdict::Unconfirmed {
                break;
            }
            if reference.method != claim.method {
                self.consult(reference)?;
            }
        }
        match self.evidence.self_contradiction() {
            Some(contradiction) => bail!("gridbench contradicts itself: {contradiction}"),
            None => Ok(()),
        }
    }

    /// Runs a built-in reference, unless that has been done.
    fn consult(&mut self, info: SolverInfo) -> Result<()> {
        let Effort { time, deadline, threads } = self.effort;
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let budget = left.unwrap_or(time).min(time);
        if self.references.contains_key(info.name) || budget.is_zero() {
            return Ok(());
        }
        let program = Program::builtin(info, Some(budget));
        let limits = Limits { time: budget + GRACE, memory: u64::MAX, output: u64::MAX };
        let reference =
            Solver { threads, is_measured: false, ..Solver::new(info.name, program, limits) };
        let execution = reference.run(&self.input)?;
        let check = match execution.outcome {
            Outcome::Finished => Some(self.instance.check(execution.answer())?),
            Outcome::Timeout => None,
            _ => Some(Check::Invalid(execution.process.describe())),
        };
        let claim = match check {
            Some(Check::Valid(objective)) => {
                let claim = Claim::of(&reference, objective, execution.lower_bound);
                Some(Ok(self.admit(execution.answer(), claim)))
            }
            Some(Check::Invalid(cause)) => {
                Some(Err(format!("the reference `{}` failed: {cause}", info.name)))
            }
            _ => None,
        };
        self.references.insert(info.name, claim);
        Ok(())
    }

    /// The best answer that the references can give, to set beside a wrong one.
    pub fn right_answer(&mut self) -> Result<Option<Vec<u8>>> {
        if let Some(standard) = &self.agreement.differed_from {
            return Ok(Some(standard.to_vec()));
        }
        let (lower, _) = self.evidence.bounds();
        let is_proved = self.best.as_ref().is_some_and(|(best, _)| *best == lower);
        if let (false, Some(&strongest)) = (is_proved, self.task.info().references.first()) {
            self.consult(strongest)?;
        }
        let own = self.instance.right_answer(None)?;
        Ok(own.or(self.best.as_ref().map(|(_, answer)| &answer[..])).map(<[u8]>::to_vec))
    }

    /// What went wrong with the references, which have no rows to say so.
    pub fn reference_faults(&self) -> impl Iterator<Item = String> {
        self.references.values().flatten().filter_map(|reference| match reference {
            Err(cause) => Some(cause.clone()),
            Ok(claim) => match self.evidence.verdict(claim) {
                (Verdict::Confirmed | Verdict::Unconfirmed, _) => None,
                (_, note) => Some(format!("the reference `{}` is wrong: {note}", claim.source)),
            },
        })
    }

    /// Saves the input as `input_name`, with the failed execution, a right answer and the reason.
    pub fn save(
        &self,
        folder: &Path,
        input_name: &str,
        execution: &Execution,
        right_answer: Option<&[u8]>,
        reason: &str,
    ) -> Result<()> {
        let picture = execution.is_finished().then(|| self.instance.picture(execution.answer()));
        let picture = picture.flatten().map(|picture| picture.to_png()).transpose()?;
        let stderr = execution.process.usage.stderr_tail.as_bytes();
        for (name, content) in [
            (input_name, Some(&*self.instance.text())),
            ("answer.out", Some(execution.answer())),
            ("reason.txt", Some(format!("{reason}\n").as_bytes())),
            ("reference.out", right_answer),
            ("stderr.txt", Some(stderr).filter(|tail| !tail.is_empty())),
            (FAILURE_PICTURE, picture.as_deref()),
        ] {
            match content {
                Some(content) => files::write_own(&folder.join(name), content)?,
                // A file left from an earlier input would mislead.
                None => files::remove_own(&folder.join(name))?,
            }
        }
        Ok(())
    }
}
