//! Running, judging and storing the executions of one case.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::machine_lock::MachineLock;
use super::stage::{Purpose, Stage};
use crate::exec::{Executor, lock};
use crate::judge::{Claim, Effort, Judge, Judgement};
use crate::record::{Build, Expectation, Name, Outcome, Row, Verdict, failure_folder};
use crate::solver::{Cores, Execution, Solver};
use crate::suite::Case;

/// A case whose input is ready, with its rows so far.
pub struct CaseRun<'a> {
    stage: &'a Stage<'a>,
    case: &'a Case,
    pub judge: Judge<'a>,
    input_sha256: Name,
    rows: Vec<Row>,
    /// One execution for each solver and objective, with its index in `rows`. It is kept so that it
    /// can be saved as a failure if a later answer refutes it.
    answers: Vec<(usize, Execution)>,
    /// The solvers that have had their warm-up.
    warm: HashSet<(Name, Build)>,
}

/// The solver of a row and what it claims, if the row has a valid answer with an objective.
fn claim_of<'a>(case: &'a Case, row: &Row) -> Option<(&'a Solver, Claim)> {
    let solver = case.settings.solvers.iter().find(|solver| solver.made(row))?;
    let upper = row.objective?;
    let lower = row.lower_bound.unwrap_or(upper);
    Some((solver, Claim { source: solver.label(), method: solver.method(), upper, lower }))
}

fn new_judge<'a>(case: &'a Case, executor: &mut Executor) -> Result<Judge<'a>> {
    let task = &*case.settings.task;
    let effort = Effort::matching(task, case.settings.limits.time);
    let judge = Judge::new(task, case.instance(&mut executor.launcher)?, effort)?;
    Ok(judge.among(&case.settings.solvers, case.settings.between_revisions))
}

impl<'a> CaseRun<'a> {
    pub fn open(
        case: &'a Case,
        earlier: &[&Row],
        stage: &'a Stage,
        executor: &mut Executor,
    ) -> Result<Self> {
        let _shared = stage.machine_lock.as_ref().map(MachineLock::share);
        let mut judge = new_judge(case, executor)?;
        let input_sha256: Name = case.input_sha256(&judge.instance.text()).into();
        ensure!(
            earlier.iter().all(|row| row.input_sha256 == input_sha256),
            "the generator gave another input for the same size and seed"
        );
        for (_, claim) in earlier.iter().filter_map(|row| claim_of(case, row)) {
            judge.evidence.add(claim);
        }
        let rows = earlier.iter().copied().cloned().collect();
        Ok(Self {
            stage,
            case,
            judge,
            input_sha256,
            rows,
            answers: Vec::new(),
            warm: HashSet::new(),
        })
    }

    fn skipped_row(&self, solver: &Solver, round: u32) -> Row {
        Row {
            puzzle: self.case.puzzle().into(),
            family: self.case.family.clone(),
            case: self.case.name.clone(),
            size: self.case.size as u64,
            seed: self.case.seed(),
            input_sha256: self.input_sha256.clone(),
            solver: solver.name.clone(),
            build: solver.build,
            round,
            scope: solver.scope,
            outcome: Outcome::Skipped,
            verdict: None,
            objective: None,
            lower_bound: None,
            wall_ns: None,
            cpu_ns: None,
            iterations: None,
            peak_rss_bytes: None,
            work: None,
            note: "".into(),
            stage: self.stage.number(),
            expectation: None,
            instructions: None,
            wait_ns: None,
            shared_core: None,
            time_limit_ns: None,
        }
    }

    fn reason_to_skip(&self, solver: &Solver) -> Option<String> {
        match self.rows.iter().find(|row| row.outcome == Outcome::Timeout && solver.made(row)) {
            Some(row) => Some(format!("timed out in round {}", row.round)),
            None => {
                let size = self.stage.timeouts.on_smaller_size(self.case, solver)?;
                Some(format!("timed out at size {size}"))
            }
        }
    }

    /// Runs `solver` and stores its row. An execution on a `shared` core is used instead, if given.
    pub fn execute(
        &mut self,
        solver: &Solver,
        round: u32,
        shared: Option<Execution>,
        executor: &mut Executor,
    ) -> Result<()> {
        let mut row = self.skipped_row(solver, round);
        let known = self.judge.evidence.count();
        if let Some(reason) = self.reason_to_skip(solver) {
            row.note = reason.into();
            self.finish(&mut row, solver);
        } else {
            row.shared_core = shared.is_some().then_some(true);
            let attempt = match shared {
                Some(execution) => {
                    let _shared = self.stage.machine_lock.as_ref().map(MachineLock::share);
                    let judged = self.judge.judge_execution(solver, &execution, executor);
                    judged.map(|judgement| (execution, judgement))
                }
                None => self.attempt(solver, executor),
            };
            // A replaced program may fail in any way, so that is checked before the result.
            self.stage.programs.ensure_unchanged(self.case.puzzle(), solver)?;
            let (execution, judgement) = attempt?;
            self.stage
                .core_sharing
                .inspect(|core_sharing| core_sharing.record(self.case, solver, &execution));
            if execution.outcome == Outcome::Timeout {
                self.stage.timeouts.record(self.case, solver);
            }
            if self.judge.saw_disagreement() {
                let advice = "the outputs differ. If that is intended, add --unchecked. To leave \
                              out a part that varies, such as a date, add --ignore REGEX";
                self.stage.warn_once(advice.into());
            }
            fill(&mut row, solver, &execution, judgement);
            self.finish(&mut row, solver);
            self.check_failure_alone(solver, &row, &execution, executor)?;
            self.save_failure(&row, &execution, executor)?;
            let same_answer = |old: &Row| solver.made(old) && old.objective == row.objective;
            if row.objective.is_some() && !self.rows.iter().any(same_answer) {
                self.answers.push((self.rows.len(), execution));
            }
        }
        // Earlier rows are corrected first, since a resumed run would not revisit a stored row.
        if self.judge.evidence.count() > known {
            self.rejudge(executor)?;
        }
        self.stage.store.append(&row)?;
        if self.stage.purpose == Purpose::Planned {
            self.stage.progress.step(&self.case.to_string());
        }
        self.rows.push(row);
        Ok(())
    }

    /// Runs and judges `solver` once. The other jobs wait if it needs all CPUs, or fixed files.
    fn attempt(
        &mut self,
        solver: &Solver,
        executor: &mut Executor,
    ) -> Result<(Execution, Option<Judgement>)> {
        let (stage, size) = (self.stage, self.case.size);
        let needs_all_cpus = || stage.threads.is_some_and(|seen| seen.needs_all_cpus(solver, size));
        let is_wide = needs_all_cpus();
        let placed =
            &Solver { cores: if is_wide { Cores::All } else { solver.cores }, ..solver.clone() };
        let (execution, judgement) = {
            // Judging may run any other solver of the case.
            let mut solvers = self.case.settings.solvers.iter();
            let is_alone = is_wide || solvers.any(|one| one.handling.uses_fixed_files());
            let machine_lock = stage.machine_lock.as_ref();
            let _alone = machine_lock.filter(|_| is_alone).map(MachineLock::alone);
            let _shared = machine_lock.filter(|_| !is_alone).map(MachineLock::share);
            if self.warm.insert((solver.name.clone(), solver.build)) {
                self.judge.try_after_warmup(placed, executor)?
            } else {
                self.judge.try_solver(placed, executor)?
            }
        };
        stage.threads.inspect(|seen| seen.record(solver, size, execution.used_threads));
        if execution.used_threads && !is_wide && solver.threads == 1 && !executor.cpus.is_empty() {
            // Its threads shared one core, so its time is wrong. A wrong answer or crash counts.
            let is_wrong = judgement.as_ref().is_some_and(Judgement::is_wrong);
            if needs_all_cpus() && !is_wrong && execution.outcome != Outcome::Crash {
                return self.attempt(solver, executor);
            }
            stage.warn_once(format!(
                "`{}` runs several threads at once, but is pinned to one core; `threads` in a \
                 recipe grants more",
                solver.name
            ));
        }
        Ok((execution, judgement))
    }

    /// Repeats an external solver's first failure while the other jobs wait, in case the jobs share
    /// a file. The failure still counts, but an answer that is now judged right is an error.
    fn check_failure_alone(
        &self,
        solver: &Solver,
        row: &Row,
        failed: &Execution,
        executor: &mut Executor,
    ) -> Result<()> {
        let is_failure = row.is_fault() && (row.is_wrong() || row.outcome == Outcome::Crash);
        let is_first =
            |machine_lock: &&MachineLock| !lock(&machine_lock.checked).contains(&solver.name);
        let machine_lock = self.stage.machine_lock.as_ref().filter(is_first);
        let Some(machine_lock) = machine_lock.filter(|_| is_failure && solver.command().is_some())
        else {
            return Ok(());
        };
        let _alone = machine_lock.alone();
        let Ok(mut judge) = new_judge(self.case, executor) else { return Ok(()) };
        judge.evidence = self.judge.evidence.clone();
        if row.is_wrong() && !self.judge.saw_disagreement() {
            let again = judge.judge_execution(solver, failed, executor);
            ensure!(
                !again.is_ok_and(|again| again.is_some_and(|it| it.verdict == Verdict::Confirmed)),
                "the same answer of {} was judged wrong beside other jobs and right alone. If the \
                 reference or the checker writes a fixed file, use --jobs 1",
                solver.label()
            );
        }
        lock(&machine_lock.checked).insert(solver.name.clone());
        if matches!(judge.try_solver(solver, executor), Ok((_, Some(again))) if !again.is_wrong()) {
            self.stage.warn_once(format!(
                "{} failed beside other jobs, but passed when it ran again alone. It fails only \
                 sometimes, or the jobs share a file; --jobs 1 tells which",
                solver.label()
            ));
        }
        Ok(())
    }

    /// Clears the times of a wrong answer, and checks the row against the recipe's expectations.
    fn finish(&self, row: &mut Row, solver: &Solver) {
        if row.is_wrong() {
            (row.wall_ns, row.cpu_ns, row.wait_ns, row.iterations) = (None, None, None, None);
        }
        let covering = solver.expect.iter().filter(|expect| self.case.falls_under(expect));
        let strictest = covering
            .filter_map(|expect| Some((expect.outcome.judge(row)?, expect.outcome)))
            .max_by_key(|(state, _)| *state);
        row.expectation = strictest.map(|(state, _)| state);
        if let Some((Expectation::Broken, expected)) = strictest {
            row.note = format!("expected to {}; {}", expected.verb(), row.note).into();
        }
    }

    /// Keeps the files of a solver's first wrong answer on this case, or else of its first crash.
    fn save_failure(
        &mut self,
        row: &Row,
        failed: &Execution,
        executor: &mut Executor,
    ) -> Result<()> {
        let gravity = |row: &Row| (row.is_wrong(), row.outcome == Outcome::Crash);
        let mut earlier =
            self.rows.iter().filter(|old| old.solver == row.solver && old.build == row.build);
        if gravity(row) == (false, false) || earlier.any(|old| gravity(old) >= gravity(row)) {
            return Ok(());
        }
        let right = if row.is_wrong() { self.judge.right_answer(executor)? } else { None };
        let folder = self.stage.store.folder.join(failure_folder(row));
        self.judge.save(&folder, "input.in", failed, right.as_deref(), &row.note)
    }

    /// Brings stored rows up to date with new evidence.
    fn rejudge(&mut self, executor: &mut Executor) -> Result<()> {
        let mut changed = Vec::new();
        for at in 0..self.rows.len() {
            let mut row = self.rows[at].clone();
            let Some((solver, claim)) = claim_of(self.case, &row) else { continue };
            let (verdict, note) = self.judge.evidence.verdict(&claim);
            // After a resume, the reference that confirmed a row may not have been asked again.
            if row.is_wrong() || verdict == Verdict::Unconfirmed || Some(verdict) == row.verdict {
                continue;
            }
            (row.verdict, row.note) = (Some(verdict), note.into());
            self.finish(&mut row, solver);
            let kept = self.answers.iter().position(|(of, _)| *of == at);
            if let Some(kept) = kept.filter(|_| row.is_wrong()) {
                let (_, execution) = self.answers.swap_remove(kept);
                self.save_failure(&row, &execution, executor)?;
            }
            self.rows[at] = row.clone();
            changed.push(row);
        }
        self.stage.store.amend(&changed)
    }
}

fn fill(row: &mut Row, solver: &Solver, execution: &Execution, judgement: Option<Judgement>) {
    row.outcome = execution.outcome;
    row.peak_rss_bytes = Some(execution.peak_rss).filter(|&bytes| bytes > 0);
    let Some(Judgement { verdict, objective, note }) = judgement else {
        row.note = execution.ending.as_str().into();
        row.time_limit_ns =
            (row.outcome == Outcome::Timeout).then_some(solver.limits.time.as_nanos() as u64);
        return;
    };
    // An external heuristic proves no bound, but a confirmed optimum is ranked like any other.
    let settled = solver.command().is_some() && verdict == Verdict::Confirmed;
    row.lower_bound = execution.lower_bound.filter(|_| !settled);
    (row.verdict, row.objective, row.note) = (Some(verdict), objective, note.into());
    (row.wall_ns, row.cpu_ns) = (Some(execution.wall_ns), Some(execution.cpu_ns));
    row.wait_ns = execution.wait_ns;
    (row.iterations, row.work) = (Some(execution.iterations), execution.work);
}
