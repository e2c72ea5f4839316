//! Filling the `instructions` column of rows that have been timed.

use anyhow::{Error, Result, ensure};
use indexmap::IndexMap;

use super::{Extra, Runner, by_case};
use crate::count::{Count, Counter, NoCount};
use crate::exec::{Cancelled, Executor};
use crate::judge::{Effort, Judge};
use crate::record::{Metric, NO_COUNT, Row};
use crate::solver::{Program, Solver};
use crate::suite::Case;
use crate::units;

/// One build of one solver on one case.
struct Subject<'a> {
    case: &'a Case,
    solver: &'a Solver,
    /// Its rounds, which all have a time.
    rows: Vec<&'a Row>,
}

impl Runner<'_> {
    /// Counts every solver on every case.
    pub(super) fn count_all(&self) -> Result<()> {
        self.count_where(|_, _| true)
    }

    /// Counts both builds of the solvers that `extras` name. Their `rounds` are not used.
    pub fn count(&self, extras: &[Extra]) -> Result<()> {
        self.count_where(|case, solver| {
            let on_case =
                |extra: &&Extra| *extra.puzzle == *case.puzzle() && extra.case == case.name;
            extras.iter().filter(on_case).any(|extra| extra.solvers.contains(&solver.name))
        })
    }

    /// A solver that cannot be counted gets a warning, and its rows keep their times.
    fn count_where(&self, wanted: impl Fn(&Case, &Solver) -> bool) -> Result<()> {
        let counter = Counter::new()?;
        let stored = self.rows();
        let rows_of = by_case(&stored);
        let mut subjects = Vec::new();
        for case in &self.suite.cases {
            let rows = rows_of.get(&(case.puzzle(), &*case.name)).map_or(&[][..], Vec::as_slice);
            for solver in case.settings.solvers.iter().filter(|solver| wanted(case, solver)) {
                let rows = Vec::from_iter(rows.iter().copied().filter(|row| solver.made(row)));
                let is_done =
                    |row: &&Row| row.instructions.is_some() || row.note.contains(NO_COUNT);
                let is_timed = !rows.is_empty() && rows.iter().all(|row| row.wall_ns.is_some());
                if is_timed && !rows.iter().any(is_done) {
                    subjects.push(Subject { case, solver, rows });
                }
            }
        }

        self.progress.begin(subjects.len() as u64, 0);
        let failures = self.pool.map(self.cancel, &subjects, |subject, executor| {
            let count = subject.count(&counter, executor);
            self.store_count(subject, count.as_ref())?;
            self.progress.step(&format!("counting instructions: {}", subject.case));
            Ok(count.err())
        })?;
        let failed =
            || subjects.iter().zip(&failures).filter_map(|(of, it)| Some((of, it.as_ref()?)));
        self.warn_of(failed());

        // If a solver's count varies enough to fail a gate on one case, it may have repeated only by
        // chance on the others.
        let varies = |(_, error): &(_, &Error)| {
            let threshold = Metric::Instructions.threshold();
            matches!(error.downcast_ref(), Some(&NoCount::CountVaries(by)) if by > threshold)
        };
        let erratic =
            IndexMap::<_, _>::from_iter(failed().filter(varies).map(|(of, it)| (of.program(), it)));
        for subject in &subjects {
            if let Some(error) = erratic.get(&subject.program()) {
                self.store_count(subject, Err(error))?;
            }
        }
        Ok(())
    }

    fn store_count(&self, subject: &Subject, count: Result<&Count, &Error>) -> Result<()> {
        let mut rows = Vec::from_iter(subject.rows.iter().copied().cloned());
        match count {
            Ok(count) => {
                let profile = count.profile();
                profile.write(self.folder(), &rows[0])?;
                rows.iter_mut().for_each(|row| row.instructions = Some(profile.total()));
            }
            Err(error) if error.is::<NoCount>() => {
                for row in &mut rows {
                    let separator = if row.note.is_empty() { "" } else { "; " };
                    row.note = format!("{}{separator}{NO_COUNT}{error}", row.note).into();
                }
            }
            Err(error) if error.is::<Cancelled>() => return Err(Cancelled.into()),
            // Another attempt may succeed, so the rows stay as they are.
            Err(_) => return Ok(()),
        }
        self.store.amend(&rows)
    }

    /// Prints one warning for each reason why counts are missing.
    fn warn_of<'s>(&self, failures: impl Iterator<Item = (&'s Subject<'s>, &'s Error)>) {
        const MOST_LINES: usize = 10;
        let mut by_reason: IndexMap<String, Vec<&Subject>> = IndexMap::new();
        for (subject, error) in failures {
            by_reason.entry(format!("{error:#}")).or_default().push(subject);
        }
        for (reason, subjects) in by_reason.iter().take(MOST_LINES) {
            let Subject { case, solver, .. } = subjects[0];
            let others = match subjects.len() - 1 {
                0 => String::new(),
                more => format!(", nor for {}", units::count(more, "other")),
            };
            let label = solver.label();
            self.progress.say(&format!(
                "warning: no instruction count for {label} on {case}{others}: {reason}"
            ));
        }
        if by_reason.len() > MOST_LINES {
            self.progress.say("warning: more counts are missing, for other reasons");
        }
    }
}

impl Subject<'_> {
    /// Identifies one build of a solver, whatever the case.
    fn program(&self) -> (&str, String) {
        (self.case.puzzle(), self.solver.label())
    }

    /// Counts instructions, and checks that the input and result match those of the timed rounds.
    fn count(&self, counter: &Counter, executor: &mut Executor) -> Result<Count> {
        let Self { case, solver, rows } = self;
        let is_builtin = matches!(solver.program, Program::Builtin { .. });
        ensure!(!(is_builtin && rows.iter().any(|row| row.is_bounded())), NoCount::Budget);
        let instance = case.instance(&mut executor.launcher)?;
        ensure!(
            case.input_sha256(&instance.text()) == *rows[0].input_sha256,
            "the generator gave another input for the same size and seed"
        );
        // The timed rows have been checked against the references, so matching them is enough.
        let effort = Effort { time: Default::default(), deadline: None, threads: 1 };
        let mut judge = Judge::new(&*case.settings.task, instance, effort)?;
        let count = counter.count_and_repeat(solver, &mut judge, executor)?;
        let matches = |row: &&Row| (row.work, row.objective) == (count.work, count.objective);
        ensure!(rows.iter().all(matches), NoCount::ResultVaries);
        Ok(count)
    }
}
