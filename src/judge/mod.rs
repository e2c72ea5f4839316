//! The only judge: one input, and the verdict on every answer to it. All of this is off the clock.

mod agreement;
mod evidence;

use std::path::Path;
use std::time::{Duration, Instant};

use agreement::Agreement;
use anyhow::{Result, bail};
pub use evidence::{Claim, Evidence};

use crate::exec::{Executor, Limits};
use crate::files;
use crate::objective::Objective;
use crate::record::{FAILURE_PICTURE, Outcome, Verdict};
use crate::solver::{Execution, Input, Program, Solver};
use crate::task::{Check, Instance, SolverInfo, Task};

/// How long after its budget a reference is killed.
const GRACE: Duration = Duration::from_secs(10);

/// An answer to be judged.
pub struct Submission<'a> {
    /// What notes call its author.
    pub source: String,
    /// See [`Solver::method`].
    pub method: Option<&'static str>,
    pub answer: &'a [u8],
    /// None if the answer is claimed to be optimal.
    pub lower_bound: Option<Objective>,
}

impl<'a> Submission<'a> {
    pub fn of(solver: &Solver, execution: &'a Execution) -> Self {
        let Execution { answer, lower_bound, .. } = execution;
        Self { source: solver.label(), method: solver.method(), answer, lower_bound: *lower_bound }
    }
}

pub struct Judgement {
    pub verdict: Verdict,
    /// None if the answer is invalid, or the task has no objective.
    pub objective: Option<Objective>,
    pub note: String,
}

impl Judgement {
    pub fn is_wrong(&self) -> bool {
        matches!(self.verdict, Verdict::Invalid | Verdict::Suboptimal)
    }
}

/// What the built-in references may spend on one input.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The budget of each reference.
    pub time: Duration,
    /// When all references must have ended.
    pub deadline: Option<Instant>,
    pub threads: usize,
}

impl Effort {
    /// One thread, for as long as the solvers get and at least the task's own minimum.
    pub fn matching(task: &dyn Task, time_limit: Duration) -> Self {
        Self { time: time_limit.max(task.info().min_reference_time), deadline: None, threads: 1 }
    }
}

pub struct Judge<'a> {
    task: &'a dyn Task,
    pub instance: Box<dyn Instance>,
    file: Input,
    pub evidence: Evidence,
    effort: Effort,
    /// The names of the references that have been run.
    consulted: Vec<&'static str>,
    /// The best valid answer so far.
    best: Option<(Objective, Vec<u8>)>,
    /// What each reference claimed, or how it failed.
    references: Vec<Result<Claim, String>>,
    agreement: Agreement<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(task: &'a dyn Task, instance: Box<dyn Instance>, effort: Effort) -> Result<Self> {
        Ok(Self {
            task,
            file: Input::of(&*instance)?,
            evidence: Evidence::new(instance.simple_bound(), instance.planted_optimum()),
            instance,
            effort,
            consulted: Vec::new(),
            best: None,
            references: Vec::new(),
            agreement: Agreement::default(),
        })
    }

    /// Names the solvers that must agree, if nothing else can judge this input.
    pub fn among(self, solvers: &'a [Solver], between_revisions: bool) -> Self {
        Self { agreement: Agreement { solvers, between_revisions, ..Agreement::default() }, ..self }
    }

    /// Whether the latest answer was wrong only in that it differs from another solver's.
    pub fn saw_disagreement(&self) -> bool {
        self.agreement.missed.is_some()
    }

    pub fn puzzle(&self) -> &str {
        self.task.name()
    }

    /// The input, as solvers read it.
    pub fn file(&self) -> &Input {
        &self.file
    }

    /// Runs `solver` on the input, and judges its answer if it finished.
    pub fn try_solver(
        &mut self,
        solver: &Solver,
        executor: &mut Executor,
    ) -> Result<(Execution, Option<Judgement>)> {
        let early = self.agreement.early_failures.remove(&agreement::key(solver));
        let execution = early.map_or_else(|| self.run(solver, executor), Ok)?;
        let judgement = self.judge_execution(solver, &execution, executor)?;
        Ok((execution, judgement))
    }

    /// Runs `solver` on the input, and leaves its answer unjudged.
    pub fn run(&self, solver: &Solver, executor: &mut Executor) -> Result<Execution> {
        solver.run(self.task.name(), &self.file, executor)
    }

    /// None if the execution did not finish.
    pub fn judge_execution(
        &mut self,
        solver: &Solver,
        execution: &Execution,
        executor: &mut Executor,
    ) -> Result<Option<Judgement>> {
        let revised = solver.command().filter(|_| self.agreement.between_revisions);
        let needs_peers = self.instance.needs_peers(revised);
        let output = needs_peers.then(|| self.agreement.record(solver, execution)).flatten();
        self.agreement.missed = None;
        if execution.outcome != Outcome::Finished {
            if execution.outcome == Outcome::Crash {
                execution.outside_cause.rule_out(&executor.launcher)?;
            }
            return Ok(None);
        }
        let judgement = match output {
            Some(output) => {
                let (verdict, note) = self.judge_by_agreement(solver, &output, executor)?;
                Judgement { verdict, objective: None, note }
            }
            None => self.judge(&Submission::of(solver, execution), executor)?,
        };
        if judgement.is_wrong() {
            execution.outside_cause.rule_out(&executor.launcher)?;
        }
        Ok(Some(judgement))
    }

    /// Runs `solver` as often as it asks to be warmed up, then once more. Returns the last
    /// execution, or the first that fails.
    pub fn try_after_warmup(
        &mut self,
        solver: &Solver,
        executor: &mut Executor,
    ) -> Result<(Execution, Option<Judgement>)> {
        for _ in 0..solver.warmup {
            let attempt = self.try_solver(solver, executor)?;
            if attempt.1.as_ref().is_none_or(Judgement::is_wrong) {
                return Ok(attempt);
            }
        }
        self.try_solver(solver, executor)
    }

    /// An error is a failure of the task or the harness, and says nothing about the answer.
    pub fn judge(&mut self, submission: &Submission, executor: &mut Executor) -> Result<Judgement> {
        let (objective, (verdict, note)) =
            match self.instance.check(submission.answer, &mut executor.launcher)? {
                Check::Invalid(cause) => (None, (Verdict::Invalid, cause)),
                Check::Accepted(by) => (None, (Verdict::Confirmed, format!("confirmed by {by}"))),
                Check::Unconfirmed(cause) => (None, (Verdict::Unconfirmed, cause)),
                Check::Worth(objective) => {
                    let claim = self.admit(submission, objective);
                    self.settle(&claim, executor)?;
                    (Some(objective), self.evidence.verdict(&claim))
                }
            };
        Ok(Judgement { verdict, objective, note })
    }

    /// Adds a valid answer to the evidence.
    fn admit(&mut self, submission: &Submission, upper: Objective) -> Claim {
        let Submission { source, method, answer, lower_bound } = submission;
        let lower = lower_bound.unwrap_or(upper);
        let claim = Claim { source: source.clone(), method: *method, upper, lower };
        self.evidence.add(claim.clone());
        if self.best.as_ref().is_none_or(|(best, _)| upper < *best) {
            self.best = Some((upper, answer.to_vec()));
        }
        claim
    }

    /// Runs references until `claim` is confirmed or refuted, or none is left.
    fn settle(&mut self, claim: &Claim, executor: &mut Executor) -> Result<()> {
        // A built-in solver whose bounds differ claims no optimum, so no reference is needed.
        let admits_gap = claim.lower < claim.upper && claim.method.is_some();
        for &reference in &self.task.info().references {
            let (lower, upper) = self.evidence.bounds();
            let known_worse = lower == upper && upper < claim.upper;
            if admits_gap || known_worse || self.evidence.verdict(claim).0 != Verdict::Unconfirmed {
                break;
            }
            if reference.method != claim.method {
                self.consult(reference, executor)?;
            }
        }
        match self.evidence.self_contradiction() {
            Some(contradiction) => bail!("gridbench contradicts itself: {contradiction}"),
            None => Ok(()),
        }
    }

    /// Runs a built-in reference, unless that has been done.
    fn consult(&mut self, info: SolverInfo, executor: &mut Executor) -> Result<()> {
        let Effort { time, deadline, threads } = self.effort;
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let budget = left.unwrap_or(time).min(time);
        if self.consulted.contains(&info.name) || budget.is_zero() {
            return Ok(());
        }
        self.consulted.push(info.name);
        let program = Program::builtin(info, Some(budget));
        let limits = Limits { time: budget + GRACE, memory: u64::MAX, output: u64::MAX };
        let reference = Solver { threads, ..Solver::new(info.name, program, limits) };
        let execution = reference.run(self.task.name(), &self.file, executor)?;
        let check = match execution.outcome {
            Outcome::Finished => self.instance.check(&execution.answer, &mut executor.launcher)?,
            Outcome::Timeout => return Ok(()),
            _ => Check::Invalid(execution.ending.clone()),
        };
        let claim = match check {
            Check::Worth(worth) => Ok(self.admit(&Submission::of(&reference, &execution), worth)),
            Check::Invalid(cause) => Err(format!("the reference `{}` failed: {cause}", info.name)),
            Check::Accepted(_) | Check::Unconfirmed(_) => return Ok(()),
        };
        self.references.push(claim);
        Ok(())
    }

    /// The best answer that the references can give, to set beside a wrong one.
    pub fn right_answer(&mut self, executor: &mut Executor) -> Result<Option<Vec<u8>>> {
        if let Some(standard) = &self.agreement.missed {
            return Ok(Some(standard.to_vec()));
        }
        let (lower, _) = self.evidence.bounds();
        let is_proved = self.best.as_ref().is_some_and(|(best, _)| *best == lower);
        if let (false, Some(&strongest)) = (is_proved, self.task.info().references.first()) {
            self.consult(strongest, executor)?;
        }
        let own = self.instance.reference_answer(&mut executor.launcher)?;
        Ok(own.or(self.best.as_ref().map(|(_, answer)| &answer[..])).map(<[u8]>::to_vec))
    }

    /// What went wrong with the references, which have no rows to say so.
    pub fn reference_faults(&self) -> impl Iterator<Item = String> {
        self.references.iter().filter_map(|reference| match reference {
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
        let answered = execution.outcome == Outcome::Finished;
        let picture = answered.then(|| self.instance.picture(&execution.answer)).flatten();
        let picture = picture.map(|picture| picture.to_png()).transpose()?;
        let stderr = Some(execution.stderr_tail.as_bytes()).filter(|tail| !tail.is_empty());
        for (name, content) in [
            (input_name, Some(&*self.instance.text())),
            ("answer.out", Some(&execution.answer[..])),
            ("reason.txt", Some(format!("{reason}\n").as_bytes())),
            ("reference.out", right_answer),
            ("stderr.txt", stderr),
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
