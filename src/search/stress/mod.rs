//! Searching for an input on which a solver fails.

mod sizes;
mod track_record;

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail};
use sizes::{Schedule, SizeLimit, TINY};
use track_record::TrackRecord;

use super::trial::Trial;
use super::{Counterexample, Generator, Search, Shrunk, hash};
use crate::exec::{Cancelled, lock};
use crate::record::State;
use crate::solver::Program;
use crate::suite::Case;
use crate::{progress, units};

/// What an anytime solver gets for one input: many short tries find more than a few long ones.
const ANYTIME_BUDGET: Duration = Duration::from_millis(100);
/// Only small inputs are tried for the first fifth of the budget, and at most for this long.
const SMALL_ONLY: Duration = Duration::from_secs(3);
/// The size at which a generator is checked for ignoring its seed and similar mistakes.
const CHECKED_SIZE: usize = 20;
/// A reference that fails on this many inputs before it solves one is broken.
const BROKEN_REFERENCE: usize = 8;

pub struct StressResult {
    pub coverage: Coverage,
    /// The time until the first failure, or the whole search's if there was none.
    pub time: Duration,
    /// What else the user should know.
    pub notes: Vec<String>,
    pub found: Option<Shrunk>,
}

/// The inputs on which no solver was at fault.
#[derive(Default)]
pub struct Coverage {
    pub inputs: usize,
    /// The hash of each distinct input.
    pub hashes: HashSet<u64>,
    /// None if no input had a size.
    pub largest_size: Option<usize>,
    pub most_bytes: usize,
    /// Answers that were not wrong, but that nothing could confirm.
    pub unconfirmed: usize,
}

/// What the jobs share.
struct Tally<'s> {
    schedule: Schedule<'s>,
    /// One for each solver.
    records: Vec<TrackRecord>,
    reference_sizes: SizeLimit,
    reference_failures: usize,
    /// The shortest input on which the reference failed, and how.
    reference_failure: Option<(Vec<u8>, Error)>,
    coverage: Coverage,
}

fn is_tiny(input: &Case) -> bool {
    input.generated_size().is_some_and(|size| size <= TINY)
}

impl Search {
    /// Tries inputs until a solver fails or the budget is spent, and shrinks the failing input.
    pub fn stress(&self) -> Result<StressResult> {
        let tally = Mutex::new(Tally {
            schedule: Schedule::new(self),
            records: self.solvers().iter().map(|_| TrackRecord::default()).collect(),
            reference_sizes: SizeLimit::default(),
            reference_failures: 0,
            reference_failure: None,
            coverage: Coverage::default(),
        });
        let generated = std::iter::from_fn(|| self.next_input(&mut lock(&tally)));
        let work = |input: Case| {
            let start = Instant::now();
            let found = self.try_input(&input, &tally);
            lock(&tally).schedule.charge(&input, start.elapsed());
            found.with_context(|| format!("on {}", input.name)).transpose()
        };
        let inputs = self.given.iter().cloned().chain(generated);
        let found = self.pool.map(inputs, Some(self.deadline()), work, |_| true)?;
        let found = found.into_iter().min_by_key(Result::is_err).transpose()?;

        let (time, mut tally) = (self.start.elapsed(), lock(&tally));
        let is_empty = found.is_none() && tally.coverage.inputs == 0;
        if is_empty && let Some((_, error)) = tally.reference_failure.take() {
            return Err(error);
        }
        // A pass means little if the generator has a mistake.
        if let Some(task) = self.task().definition().filter(|_| found.is_none()) {
            for Generator { family, .. } in &self.generators {
                task.test_generator(
                    &family.name,
                    CHECKED_SIZE.min(self.max_size).max(family.min_size),
                );
            }
        }
        let slowest = tally.records.iter().map(|record| record.slowest).max().unwrap_or_default();
        let (notes, found) =
            (self.notes(&tally), found.map(|it| self.shrink(it, slowest)).transpose()?);
        Ok(StressResult { coverage: std::mem::take(&mut tally.coverage), time, notes, found })
    }

    fn next_input(&self, tally: &mut Tally) -> Option<Case> {
        if tally.coverage.inputs == 0 && tally.reference_failures >= BROKEN_REFERENCE {
            return None;
        }
        let largest = tally.records.iter().map(|record| record.sizes.largest()).max()?;
        let allow_large = self.start.elapsed() >= SMALL_ONLY.min(self.options.budget / 5);
        tally.schedule.next(largest.min(tally.reference_sizes.largest()), allow_large)
    }

    /// Runs the reference and then each solver. None unless a solver is at fault.
    fn try_input(&self, input: &Case, tally: &Mutex<Tally>) -> Result<Option<Counterexample>> {
        let mut trial = Trial::new(input.clone())?;
        let text = trial.judge.instance.text().into_owned();
        // The reference keeps its own time limit until it has shown that it can be quick.
        let is_limited = input.seed().is_some() && lock(tally).coverage.inputs > 0;
        match trial.judge.instance.right_answer(is_limited.then(|| self.reference_limit())) {
            Ok(_) => lock(tally).reference_sizes.passed(input),
            Err(error) if is_tiny(input) || error.is::<Cancelled>() => return Err(error),
            Err(error) => {
                lock(tally).reference_failed(input, text, error);
                return Ok(None);
            }
        }
        let (may_be_slow, mut was_judged) = (self.options.solvers.time_limit.is_none(), false);
        for (index, mut solver) in self.solvers().iter().cloned().enumerate() {
            if input.generated_size() > Some(lock(tally).records[index].sizes.largest()) {
                continue;
            }
            solver.is_measured = false;
            if let Program::Builtin { budget: Some(budget), .. } = &mut solver.program {
                *budget = ANYTIME_BUDGET.min(*budget);
            }
            let attempt = trial.judge.try_solver(&solver)?;
            let mut tally = lock(tally);
            let record = &mut tally.records[index];
            match attempt.failure() {
                None => {
                    record.passed(input, attempt.execution.process.usage.wall);
                    tally.coverage.unconfirmed += usize::from(!attempt.is_confirmed());
                }
                Some(kind) if record.was_expected(&solver, input, kind) => {}
                Some(State::Timeout) if may_be_slow && record.was_only_slow(&solver, input) => {
                    continue;
                }
                Some(_) => {
                    drop(tally);
                    return trial.into_counterexample(&solver, attempt).map(Some);
                }
            }
            was_judged = true;
        }
        if let Some(fault) = trial.judge.reference_faults().next() {
            bail!(fault);
        }
        if was_judged {
            let (hash, coverage) = (hash(&text), &mut lock(tally).coverage);
            coverage.inputs += 1;
            coverage.hashes.insert(hash);
            coverage.largest_size = coverage.largest_size.max(input.generated_size());
            coverage.most_bytes = coverage.most_bytes.max(text.len());
            let count = units::count(coverage.hashes.len(), "distinct input");
            progress::status(&format!("no failure in {count}"));
        }
        Ok(None)
    }

    fn notes(&self, tally: &Tally) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some((text, error)) = &tally.reference_failure {
            let count = units::count(tally.reference_failures, "input");
            let place = match self.save("reference-failed.in", text) {
                Ok(path) => format!("The shortest is saved as {}", path.display()),
                Err(error) => format!("The shortest could not be saved ({error:#})"),
            };
            let limit = &tally.reference_sizes;
            notes.push(format!("The reference failed on {count}{limit}. {place}:\n  {error:#}"));
        }
        let records = self.solvers().iter().zip(&tally.records);
        notes.extend(records.flat_map(|(solver, record)| record.notes(&solver.name)));
        notes
    }
}

impl Tally<'_> {
    fn reference_failed(&mut self, input: &Case, text: Vec<u8>, error: Error) {
        self.reference_sizes.failed(input);
        self.reference_failures += 1;
        if self.reference_failure.as_ref().is_none_or(|(shortest, _)| text.len() < shortest.len()) {
            self.reference_failure = Some((text, error.context(format!("on {}", input.name))));
        }
    }
}
