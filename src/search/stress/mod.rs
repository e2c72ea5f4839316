//! Searching for an input on which a solver fails.

mod history;
mod sizes;

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail};
use history::History;
use sizes::{Schedule, SizeLimit};

use super::inputs::{Generator, Input, hash};
use super::trial::Attempt;
use super::{Counterexample, Search, Shrunk};
use crate::exec::{Cancelled, Executor, lock};
use crate::units;

/// Only small inputs are tried for the first fifth of the budget, and at most for this long.
const SMALL_ONLY: Duration = Duration::from_secs(3);
/// The size at which a generator is checked for ignoring its seed and similar mistakes.
const CHECKED_SIZE: usize = 20;
/// A reference that fails on this many inputs before it solves one is broken.
const BROKEN_REFERENCE: usize = 8;

pub struct StressResult<'a> {
    pub coverage: Coverage,
    /// The time until the first failure, or the whole search's if there was none.
    pub time: Duration,
    /// What else the user should know.
    pub notes: Vec<String>,
    pub found: Option<Shrunk<'a>>,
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
    histories: Vec<History>,
    reference_sizes: SizeLimit,
    reference_failures: usize,
    /// The shortest input on which the reference failed, and how.
    reference_failure: Option<(Vec<u8>, Error)>,
    /// What judging has shown to be wrong with the task.
    task_warning: Option<String>,
    coverage: Coverage,
}

impl<'a> Search<'a> {
    /// Tries inputs until a solver fails or the budget is spent, and shrinks the failing input.
    pub fn stress(&self) -> Result<StressResult<'a>> {
        let tally = Mutex::new(Tally {
            schedule: Schedule::new(&self.inputs, self.options.seed),
            histories: self.target.solvers().iter().map(|_| History::default()).collect(),
            reference_sizes: SizeLimit::default(),
            reference_failures: 0,
            reference_failure: None,
            task_warning: None,
            coverage: Coverage::default(),
        });
        let given = self.inputs.given.iter().cloned();
        let inputs = given.chain(std::iter::from_fn(|| self.next_input(&mut lock(&tally))));
        let work = |input: Input, executor: &mut Executor| {
            let start = Instant::now();
            let found = self.try_input(&input, &tally, executor);
            lock(&tally).schedule.charge(&input, start.elapsed());
            found.with_context(|| format!("on {}", input.origin)).transpose()
        };
        let found = self.collect_until(self.jobs, self.deadline(), inputs, work, |_| true)?;
        let found = found.into_iter().min_by_key(Result::is_err).transpose()?;

        let (time, mut tally) = (self.start.elapsed(), lock(&tally));
        let is_empty = found.is_none() && tally.coverage.inputs == 0;
        if is_empty && let Some((_, error)) = tally.reference_failure.take() {
            return Err(error);
        }
        let mut notes = self.notes(&tally);
        if found.is_none() {
            notes.extend(self.inputs.generators.iter().filter_map(|one| self.check_generator(one)));
        }
        let slowest = tally.histories.iter().map(|history| history.slowest).max();
        let found =
            found.map(|found| self.shrink(found, slowest.unwrap_or_default())).transpose()?;
        Ok(StressResult { coverage: std::mem::take(&mut tally.coverage), time, notes, found })
    }

    fn next_input(&self, tally: &mut Tally) -> Option<Input> {
        if tally.coverage.inputs == 0 && tally.reference_failures >= BROKEN_REFERENCE {
            return None;
        }
        let largest = tally.histories.iter().map(|history| history.sizes.largest()).max()?;
        let allow_large = self.start.elapsed() >= SMALL_ONLY.min(self.options.budget / 5);
        tally.schedule.next(largest.min(tally.reference_sizes.largest()), allow_large)
    }

    /// Runs the reference and then each solver. None unless a solver is at fault.
    fn try_input(
        &self,
        input: &Input,
        tally: &Mutex<Tally>,
        executor: &mut Executor,
    ) -> Result<Option<Counterexample<'a>>> {
        let mut trial = self.begin(input.clone(), executor)?;
        let text = trial.judge.instance.text().into_owned();
        // The reference keeps its own time limit until it has shown that it can be quick.
        let is_limited = input.is_generated() && lock(tally).coverage.inputs > 0;
        match trial.run_reference(is_limited.then(|| self.reference_limit()), executor) {
            Ok(()) => lock(tally).reference_sizes.passed(input),
            Err(error) if input.is_tiny() || error.is::<Cancelled>() => return Err(error),
            Err(error) => {
                lock(tally).reference_failed(input, text, error);
                return Ok(None);
            }
        }
        let mut was_judged = false;
        for (index, solver) in self.target.solvers().iter().enumerate() {
            if input.has_size && input.size > lock(tally).histories[index].sizes.largest() {
                continue;
            }
            let solver = history::with_short_budget(solver);
            let attempt = trial.attempt(&solver, executor)?;
            let mut tally = lock(tally);
            let history = &mut tally.histories[index];
            match attempt {
                Attempt::Passed { confirmed, wall } => {
                    history.passed(input, wall);
                    tally.coverage.unconfirmed += usize::from(!confirmed);
                }
                Attempt::Failed(failure) if self.expects(&solver, input, failure.kind) => {
                    history.failed_as_expected(input, failure.kind);
                }
                Attempt::Failed(failure)
                    if self.is_only_slow(&solver, history, input, &failure) =>
                {
                    history.was_slow(input);
                    continue;
                }
                Attempt::Failed(failure) => {
                    drop(tally);
                    return trial.into_counterexample(&solver, failure, executor).map(Some);
                }
            }
            was_judged = true;
        }
        if let Some(fault) = trial.judge.reference_faults().next() {
            bail!(fault);
        }
        if was_judged {
            let (hash, mut tally) = (hash(&text), lock(tally));
            tally.task_warning = tally.task_warning.take().or(trial.judge.instance.warning());
            let coverage = &mut tally.coverage;
            coverage.inputs += 1;
            coverage.hashes.insert(hash);
            coverage.largest_size = coverage.largest_size.max(input.has_size.then_some(input.size));
            coverage.most_bytes = coverage.most_bytes.max(text.len());
            let count = units::count(coverage.hashes.len(), "distinct input");
            self.progress.status(&format!("no failure in {count}"));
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
        for (solver, history) in self.target.solvers().iter().zip(&tally.histories) {
            notes.extend(history.notes(&solver.name));
        }
        notes.extend(tally.task_warning.iter().map(|warning| format!("warning: {warning}")));
        notes
    }

    /// A warning if the generator has a mistake that makes a pass mean little.
    fn check_generator(&self, generator: &Generator) -> Option<String> {
        let size = CHECKED_SIZE.min(self.inputs.max_size).max(generator.min_size);
        let (task, family) = (self.task().definition()?, &generator.variant.family);
        // The result of the search stands even if this check cannot be made.
        let slip = self.alone(|job| Ok(task.generator_slip(family, size, &mut job.launcher)));
        Some(format!("warning: {}", slip.ok()??))
    }
}

impl Tally<'_> {
    fn reference_failed(&mut self, input: &Input, text: Vec<u8>, error: Error) {
        self.reference_sizes.failed(input);
        self.reference_failures += 1;
        if self.reference_failure.as_ref().is_none_or(|(shortest, _)| text.len() < shortest.len()) {
            self.reference_failure = Some((text, error.context(format!("on {}", input.origin))));
        }
    }
}
