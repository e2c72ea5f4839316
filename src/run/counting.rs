//! Filling the `instructions` column of rows that have been timed.

use anyhow::{Error, Result, ensure};
use itertools::Itertools;

use super::case::new_judge;
use super::{RowsByCase, Runner};
use crate::count::{Count, Counter, NoCount};
use crate::record::{Metric, NO_COUNT, Row, group};
use crate::solver::Solver;
use crate::suite::Case;
use crate::{exec, progress, units};

/// The most warnings about missing counts.
const MOST_WARNINGS: usize = 10;

/// One build of one solver on one case.
struct Subject<'a> {
    case: &'a Case,
    solver: &'a Solver,
    /// Its rounds, which all have a time.
    rows: Vec<&'a Row>,
}

impl Runner {
    /// Counts the `wanted` solvers. One that cannot be counted gets a warning, and keeps its times.
    pub fn count(&self, wanted: impl Fn(&Case, &Solver) -> bool) -> Result<()> {
        let (counter, stored) = (Counter::new()?, self.store.rows());
        let by_case = RowsByCase::new(&stored);
        let mut subjects = Vec::new();
        for case in &self.suite.cases {
            for solver in case.settings.solvers.iter().filter(|solver| wanted(case, solver)) {
                let rows = by_case.of(case).filter(|row| solver.made(row)).collect_vec();
                let is_due = |row: &&Row| {
                    row.wall_ns.is_some()
                        && row.instructions.is_none()
                        && !row.note.contains(NO_COUNT)
                };
                if !rows.is_empty() && rows.iter().all(is_due) {
                    subjects.push(Subject { case, solver, rows });
                }
            }
        }

        progress::begin(subjects.len() as u64, 0);
        let count = |subject| {
            let count = Subject::count(subject, &counter);
            progress::step(&format!("counting instructions: {}", subject.case));
            match self.store_count(subject, count.as_ref()) {
                Ok(()) => count.err().map(|cause| Ok((subject, cause))),
                Err(error) => Some(Err(error)),
            }
        };
        let failures = self.pool.map(subjects.iter(), None, count, Result::is_err)?;
        let failures: Vec<(&Subject, Error)> = failures.into_iter().try_collect()?;
        exec::ensure_not_interrupted()?;
        let causes = group(&failures, |(_, error)| format!("{error:#}"));
        for same in causes.iter().take(MOST_WARNINGS) {
            let (Subject { case, solver, .. }, error) = same[0];
            let others = match same.len() - 1 {
                0 => String::new(),
                more => format!(", nor for {}", units::count(more, "other")),
            };
            let label = solver.label();
            progress::warn(format!(
                "no instruction count for {label} on {case}{others}: {error:#}"
            ));
        }
        if causes.len() > MOST_WARNINGS {
            progress::warn("more counts are missing, for other reasons");
        }

        // If a solver's count varies enough to fail a gate on one case, it may have repeated only by
        // chance on the others.
        let threshold = Metric::Instructions.threshold();
        let erratic = failures.iter().filter(|(_, error)| {
            matches!(error.downcast_ref(), Some(&NoCount::CountVaries(by)) if by > threshold)
        });
        let program = |of: &Subject| (of.case.puzzle().to_owned(), of.solver.id());
        for (failed, error) in erratic.unique_by(|(of, _)| program(of)) {
            let mut same = subjects.iter().filter(|other| program(other) == program(failed));
            same.try_for_each(|subject| self.store_count(subject, Err(error)))?;
        }
        Ok(())
    }

    fn store_count(&self, subject: &Subject, count: Result<&Count, &Error>) -> Result<()> {
        let mut rows = Vec::from_iter(subject.rows.iter().copied().cloned());
        match count {
            Ok(count) => {
                let profile = count.profile();
                profile.write(&self.store.folder, &rows[0])?;
                rows.iter_mut().for_each(|row| row.instructions = Some(profile.total()));
            }
            Err(error) if error.is::<NoCount>() => {
                for row in &mut rows {
                    let separator = if row.note.is_empty() { "" } else { "; " };
                    row.note = format!("{}{separator}{NO_COUNT}{error}", row.note).into();
                }
            }
            // Another attempt may succeed, so the rows stay as they are.
            Err(_) => return Ok(()),
        }
        self.store.amend(&rows)
    }
}

impl Subject<'_> {
    /// Counts instructions, and checks that the input and result match those of the timed rounds.
    fn count(&self, counter: &Counter) -> Result<Count> {
        let Self { case, solver, rows } = self;
        let is_bounded = rows.iter().any(|row| row.is_bounded());
        ensure!(solver.command().is_some() || !is_bounded, NoCount::Budget);
        let (mut judge, _) = new_judge(case, 0, rows)?;
        // The timed rows have been checked against the references, so matching them is enough.
        judge.effort.time = Default::default();
        let count = counter.count_and_repeat(solver, &mut judge)?;
        let matches = |row: &&Row| (row.work, row.objective) == (count.work, count.objective);
        ensure!(rows.iter().all(matches), NoCount::ResultVaries);
        Ok(count)
    }
}
