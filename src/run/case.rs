//! Running, judging and storing the executions of one case.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::Runner;
use crate::exec::{self, lock};
use crate::judge::{Attempt, Claim, Judge};
use crate::progress;
use crate::record::{Expectation, Name, Outcome, Row, Verdict, failure_folder};
use crate::solver::{Cores, Execution, Solver, SolverId};
use crate::suite::Case;

/// Follow-up rounds get this many times the time limit. Sharing a core takes longer, and a longer
/// limit tells a hang from a program that only just timed out.
const LONGER_LIMIT: u32 = 3;

/// A case whose input is ready, with its rows so far.
pub struct CaseRun<'a> {
    runner: &'a Runner,
    case: &'a Case,
    pub judge: Judge,
    /// The columns that all its new rows share.
    blank: Row,
    rows: Vec<Row>,
    /// One execution for each solver and objective, with its index in `rows`. It is kept so that it
    /// can be saved as a failure if a later answer refutes it.
    answers: Vec<(usize, Execution)>,
    /// The solvers that have had their warm-up.
    warm: HashSet<SolverId>,
}

/// The solver of a row and what it claims, if the row has a valid answer with an objective.
fn claim_of<'a>(case: &'a Case, row: &Row) -> Option<(&'a Solver, Claim)> {
    let solver = case.settings.solvers.iter().find(|solver| solver.made(row))?;
    Some((solver, Claim::of(solver, row.objective?, row.lower_bound)))
}

/// The solvers of `case`, with the time limits that they have in `stage`.
pub fn solvers_in(case: &Case, stage: u32) -> Vec<Solver> {
    let mut solvers = case.settings.solvers.clone();
    if stage > 0 {
        solvers.iter_mut().for_each(|solver| solver.limits.time *= LONGER_LIMIT);
    }
    solvers
}

/// A judge for `case`, with the hash of its input. That must be the input of the `earlier` rows.
pub fn new_judge(case: &Case, stage: u32, earlier: &[&Row]) -> Result<(Judge, Name)> {
    let settings = &case.settings;
    let mut judge = Judge::new(&settings.task, case.instance()?, settings.limits.time)?;
    judge.agreement.solvers = solvers_in(case, stage);
    judge.agreement.between_revisions = settings.between_revisions;
    let hash: Name = case.input_sha256(&judge.instance.text()).into();
    ensure!(
        earlier.iter().all(|row| row.input_sha256 == hash),
        "the generator gave another input for the same size and seed"
    );
    Ok((judge, hash))
}

impl<'a> CaseRun<'a> {
    pub fn open(runner: &'a Runner, case: &'a Case, stage: u32, earlier: &[&Row]) -> Result<Self> {
        let _beside_others = runner.machine.read();
        let (mut judge, input_sha256) = new_judge(case, stage, earlier)?;
        for (_, claim) in earlier.iter().filter_map(|row| claim_of(case, row)) {
            judge.evidence.add(claim);
        }
        let blank = Row {
            puzzle: case.puzzle().into(),
            family: case.family.clone(),
            case: case.name.clone(),
            size: case.size as u64,
            seed: case.seed(),
            input_sha256,
            stage,
            ..Row::default()
        };
        let rows = earlier.iter().copied().cloned().collect();
        Ok(Self { runner, case, judge, blank, rows, answers: Vec::new(), warm: HashSet::new() })
    }

    /// Runs each of `solvers` once: in turn, or at once on one core if they may and can share it.
    pub fn round(&mut self, round: u32, solvers: &[Solver], may_share_core: bool) -> Result<()> {
        let runner = self.runner;
        let can_share = |solver: &Solver| runner.core_sharing.allows(self.case, solver);
        let mut shared = Vec::new().into_iter();
        if let [first, second] = solvers
            && may_share_core
            && runner.pool.is_pinned()
            && solvers.iter().all(can_share)
        {
            let (_beside_others, input) = (runner.machine.read(), &self.judge.input);
            let [first, second] = exec::both([first, second], |solver| solver.run(input))?;
            shared = vec![first?, second?].into_iter();
        }
        solvers.iter().try_for_each(|solver| self.execute(solver, round, shared.next()))
    }

    fn reason_to_skip(&self, solver: &Solver) -> Option<String> {
        match self.rows.iter().find(|row| row.outcome == Outcome::Timeout && solver.made(row)) {
            Some(row) => Some(format!("timed out in round {}", row.round)),
            // Follow-up rounds are for this very case, whatever happened on a smaller one.
            None if self.blank.stage > 0 => None,
            None => {
                let size = self.runner.timeouts.on_smaller_size(self.case, solver)?;
                Some(format!("timed out at size {size}"))
            }
        }
    }

    /// Runs `solver` and stores its row. An execution on a `shared` core is used instead, if given.
    fn execute(&mut self, solver: &Solver, round: u32, shared: Option<Execution>) -> Result<()> {
        let (runner, known) = (self.runner, self.judge.evidence.count());
        let (name, build) = solver.id();
        let mut row = Row { solver: name, build, round, scope: solver.scope, ..self.blank.clone() };
        if let Some(reason) = self.reason_to_skip(solver) {
            (row.outcome, row.note) = (Outcome::Skipped, reason.into());
            self.complete_row(&mut row, solver);
        } else {
            row.shared_core = shared.is_some().then_some(true);
            let attempt = match shared {
                Some(execution) => {
                    let _beside_others = runner.machine.read();
                    self.judge.judge_execution(solver, execution)
                }
                None => self.attempt(solver),
            };
            // A replaced program may fail in any way, so that is checked before the result.
            runner.programs.ensure_unchanged(self.case.puzzle(), solver)?;
            let attempt = attempt?;
            runner.core_sharing.record(self.case, solver, &attempt.execution);
            if attempt.execution.outcome == Outcome::Timeout {
                runner.timeouts.record(self.case, solver);
            }
            if self.judge.agreement.differed_from.is_some() {
                progress::warn(
                    "the outputs differ. If that is intended, add --unchecked. To leave out a part \
                     that varies, such as a date, add --ignore REGEX",
                );
            }
            fill(&mut row, solver, &attempt);
            self.complete_row(&mut row, solver);
            if row.is_fault() && attempt.is_wrong_or_crashed() {
                self.check_failure_alone(solver, &attempt)?;
            }
            self.save_failure(&row, &attempt.execution)?;
            let same_answer = |old: &Row| solver.made(old) && old.objective == row.objective;
            if row.objective.is_some() && !self.rows.iter().any(same_answer) {
                self.answers.push((self.rows.len(), attempt.execution));
            }
        }
        // Earlier rows are corrected first, since a resumed run would not revisit a stored row.
        if self.judge.evidence.count() > known {
            self.rejudge()?;
        }
        runner.store.append(&row)?;
        if row.stage == 0 {
            progress::step(&self.case.to_string());
        }
        self.rows.push(row);
        Ok(())
    }

    /// Runs and judges `solver` once. The other jobs wait if it needs all CPUs, or fixed files.
    fn attempt(&mut self, solver: &Solver) -> Result<Attempt> {
        let (runner, size) = (self.runner, self.case.size);
        // If the user has asked for several jobs, no program may take all CPUs.
        let may_widen = runner.setup.jobs.is_none_or(|jobs| jobs == 1);
        let needs_all_cpus = || may_widen && runner.threads.needs_all_cpus(solver, size);
        let is_wide = needs_all_cpus();
        let cores = if is_wide { Cores::All } else { solver.cores };
        let placed = Solver { cores, ..solver.clone() };
        let attempt = {
            // Judging may run any other solver of the case.
            let mut solvers = self.case.settings.solvers.iter();
            let is_alone = is_wide || solvers.any(|one| one.handling.uses_fixed_files());
            let _alone = is_alone.then(|| runner.machine.write());
            let _beside_others = (!is_alone).then(|| runner.machine.read());
            // A warm-up that fails takes the place of the timed execution.
            let mut warmups = if self.warm.insert(solver.id()) { solver.warmup } else { 0 };
            loop {
                let attempt = self.judge.try_solver(&placed)?;
                if warmups == 0 || attempt.failure().is_some() {
                    break attempt;
                }
                warmups -= 1;
            }
        };
        let used_threads = attempt.execution.used_threads();
        runner.threads.record(solver, size, used_threads);
        if used_threads && !is_wide && solver.threads == 1 && runner.pool.is_pinned() {
            // Its threads shared one core, so time it again, unless it was wrong or crashed.
            if needs_all_cpus() && !attempt.is_wrong_or_crashed() {
                return self.attempt(solver);
            }
            progress::warn(format!(
                "`{}` runs several threads at once, but is pinned to one core; `threads` in a \
                 recipe grants more",
                solver.name
            ));
        }
        Ok(attempt)
    }

    /// Repeats an external solver's first failure while the other jobs wait, in case the jobs share
    /// a file. The failure still counts, but an answer that is now judged right is an error.
    fn check_failure_alone(&self, solver: &Solver, failed: &Attempt) -> Result<()> {
        let runner = self.runner;
        let is_parallel = runner.pool.jobs > 1 && runner.suite.cases.len() > 1;
        if !is_parallel
            || solver.command().is_none()
            || lock(&runner.checked_alone).contains(&solver.name)
        {
            return Ok(());
        }
        let _alone = runner.machine.write();
        let Ok((mut judge, _)) = new_judge(self.case, self.blank.stage, &[]) else { return Ok(()) };
        judge.evidence = self.judge.evidence.clone();
        ensure!(
            self.judge.agreement.differed_from.is_some() || !judge.now_accepts(solver, failed),
            "the same answer of {} was judged wrong beside other jobs and right alone. If the \
             reference or the checker writes a fixed file, use --jobs 1",
            solver.label()
        );
        lock(&runner.checked_alone).insert(solver.name.clone());
        if judge.try_solver(solver).is_ok_and(|again| again.failure().is_none()) {
            progress::warn(format!(
                "{} failed beside other jobs, but passed when it ran again alone. It fails only \
                 sometimes, or the jobs share a file; --jobs 1 tells which",
                solver.label()
            ));
        }
        Ok(())
    }

    /// Clears the times of a wrong answer, and checks the row against the recipe's expectations.
    fn complete_row(&self, row: &mut Row, solver: &Solver) {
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
    fn save_failure(&mut self, row: &Row, failed: &Execution) -> Result<()> {
        let gravity = |row: &Row| (row.is_wrong(), row.outcome == Outcome::Crash);
        let mut earlier =
            self.rows.iter().filter(|old| old.solver == row.solver && old.build == row.build);
        if gravity(row) == (false, false) || earlier.any(|old| gravity(old) >= gravity(row)) {
            return Ok(());
        }
        let right = if row.is_wrong() { self.judge.right_answer()? } else { None };
        let folder = self.runner.store.folder.join(failure_folder(row));
        self.judge.save(&folder, "input.in", failed, right.as_deref(), &row.note)
    }

    /// Brings stored rows up to date with new evidence.
    fn rejudge(&mut self) -> Result<()> {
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
            self.complete_row(&mut row, solver);
            let kept = self.answers.iter().position(|(of, _)| *of == at);
            if let Some(kept) = kept.filter(|_| row.is_wrong()) {
                let (_, execution) = self.answers.swap_remove(kept);
                self.save_failure(&row, &execution)?;
            }
            self.rows[at] = row.clone();
            changed.push(row);
        }
        self.runner.store.amend(&changed)
    }
}

fn fill(row: &mut Row, solver: &Solver, attempt: &Attempt) {
    let execution = &attempt.execution;
    (row.outcome, row.verdict, row.note) =
        (execution.outcome, attempt.verdict(), attempt.note().into());
    row.peak_rss_bytes = Some(execution.process.usage.peak_rss).filter(|&bytes| bytes > 0);
    row.time_limit_ns =
        (row.outcome == Outcome::Timeout).then_some(solver.limits.time.as_nanos() as u64);
    let Some(judgement) = &attempt.judgement else { return };
    // An external heuristic proves no bound, but a confirmed optimum is ranked like any other.
    let is_settled = solver.command().is_some() && attempt.is_confirmed();
    (row.objective, row.lower_bound) =
        (judgement.objective, execution.lower_bound.filter(|_| !is_settled));
    (row.wall_ns, row.cpu_ns) = (Some(execution.wall_ns), Some(execution.cpu_ns));
    (row.wait_ns, row.iterations, row.work) =
        (execution.wait_ns, Some(execution.iterations), execution.work);
}
