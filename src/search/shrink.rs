//! Making a failing input small: first by generating smaller ones, then by editing it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::SeedableRng;

use super::editor::{Editor, SAMPLES};
use super::format::{Edit, count_tokens};
use super::inputs::{Input, hash};
use super::trial::Inconsistent;
use super::{Counterexample, Search};
use crate::exec::{Executor, lock};
use crate::files;
use crate::record::State;
use crate::solver::Solver;
use crate::suite::Source;
use crate::task::Rng;

/// A size counts as too small to fail once this many seeds have passed. Up to size `SMALL`, inputs
/// are cheap and few of them fail, so more seeds are tried.
const SMALL_SEEDS: usize = 12;
const LARGE_SEEDS: usize = 3;
const SMALL: usize = 20;
/// While a hang is shrunk, the time limit is this many times the solver's slowest success.
const HANG_MARGIN: u32 = 4;
const LEAST_HANG_LIMIT: Duration = Duration::from_millis(100);
const UNCUT_FILE: &str = "uncut.in";

/// A failure, made as small as it could be.
pub struct Shrunk<'a> {
    pub smallest: Counterexample<'a>,
    /// Where the first failing input came from, and its length.
    pub origin: String,
    pub first_bytes: usize,
    /// If the task has no validator: the input as it was before any edit, and its file.
    pub uncut: Option<(PathBuf, Vec<u8>)>,
    pub ending: Ending,
    /// Whether its files could be written.
    pub saved: Result<()>,
}

/// How shrinking ended.
#[derive(Clone, Copy)]
pub enum Ending {
    Complete,
    /// By the budget, Ctrl-C or an error.
    CutShort,
    /// The solver passed the same input when it was run again, so nothing was tried.
    NotRepeated,
}

/// What one try at shrinking has found.
struct Smaller<'a> {
    generated: Option<Counterexample<'a>>,
    edited: Option<Counterexample<'a>>,
    ending: Ending,
}

impl<'a> Search<'a> {
    /// Shrinks `found` and saves it. `slowest` is the longest that a solver has taken to pass.
    pub(super) fn shrink(
        &self,
        found: Counterexample<'a>,
        slowest: Duration,
    ) -> Result<Shrunk<'a>> {
        let (out, uncut_path) = (&self.options.out, self.options.out.join(UNCUT_FILE));
        // Save it now in case gridbench is killed. The later save reports any error.
        let _ = found.save(out).and_then(|()| files::remove_own(&uncut_path));
        self.progress.status("found a failure; shrinking it");
        let nothing = |ending| Smaller { generated: None, edited: None, ending };
        let Smaller { generated, edited, ending } = match self.find_smaller(&found, slowest) {
            Ok(smaller) => smaller.unwrap_or(nothing(Ending::NotRepeated)),
            Err(error) if error.is::<Inconsistent>() => return Err(error),
            Err(error) => {
                self.progress.say(&format!("warning: could not shrink the input: {error:#}"));
                nothing(Ending::CutShort)
            }
        };

        let (origin, first_bytes) = (found.trial.input.origin.clone(), found.text().len());
        let unedited = generated.unwrap_or(found);
        let needs_uncut = edited.is_some() && !unedited.trial.validated;
        let uncut = needs_uncut.then(|| (uncut_path, unedited.text().into_owned()));
        let smallest = edited.unwrap_or(unedited);
        let saved = smallest
            .save(out)
            .and_then(|()| uncut.iter().try_for_each(|(path, text)| files::write_own(path, text)));
        Ok(Shrunk { smallest, origin, first_bytes, uncut, ending, saved })
    }

    /// None if the failure does not repeat.
    ///
    /// For speed it shrinks on all jobs, and a hang under a short time limit. Either can make an
    /// input fail by chance, so if the result does not repeat, it starts again without them.
    fn find_smaller(
        &self,
        found: &Counterexample,
        slowest: Duration,
    ) -> Result<Option<Smaller<'a>>> {
        if !self.fails_again(found, &found.solver)? {
            return Ok(None);
        }
        let (mut hurried, full_limit) = (found.solver.clone(), found.solver.limits.time);
        if found.failure.kind == State::Timeout {
            hurried.limits.time = (slowest * HANG_MARGIN).max(LEAST_HANG_LIMIT).min(full_limit);
        }
        let mut smaller = Shrinker::new(self, found, &hurried, self.jobs).shrink(found)?;
        let Some(last) = smaller.edited.as_mut().or(smaller.generated.as_mut()) else {
            return Ok(Some(smaller));
        };
        // After Ctrl-C it cannot be rechecked, so it is kept unless the time limit was shortened.
        let stands = self.interrupt.is_fired() && hurried.limits.time == full_limit;
        if !stands && !self.fails_again(last, &found.solver)? {
            return Shrinker::new(self, found, &found.solver, 1).shrink(found).map(Some);
        }
        if found.failure.kind == State::Timeout {
            (last.solver, last.failure.reason) =
                (found.solver.clone(), found.failure.reason.clone());
        }
        Ok(Some(smaller))
    }
}

struct Shrinker<'s, 'a> {
    search: &'s Search<'a>,
    solver: &'s Solver,
    /// Only this kind of failure counts, so that shrinking does not move on to another bug.
    kind: State,
    jobs: usize,
    halfway: Instant,
    deadline: Instant,
    /// The hashes of the texts that need no other try.
    tried: Mutex<HashSet<u64>>,
}

impl<'s, 'a> Shrinker<'s, 'a> {
    fn new(
        search: &'s Search<'a>,
        found: &Counterexample,
        solver: &'s Solver,
        jobs: usize,
    ) -> Self {
        let budget = search.options.budget;
        let left = budget.mul_f64(0.9).saturating_sub(search.start.elapsed());
        let (now, time) = (Instant::now(), left.max(budget / 4).max(Duration::from_secs(1)));
        let (kind, halfway, deadline) = (found.failure.kind, now + time / 2, now + time);
        Self { search, solver, kind, jobs, halfway, deadline, tried: Mutex::default() }
    }

    fn shrink(&self, found: &Counterexample) -> Result<Smaller<'a>> {
        let generated = self.bisect_size(found)?;
        let unedited = generated.as_ref().unwrap_or(found);
        let editor = Editor::new(self.search.task(), || self.samples(unedited))?;
        let edits = editor.edits(unedited.trial.validated);
        let (mut edited, mut stage) = (None, 0);
        while let Some(&edit) = edits.get(stage) {
            if self.search.is_over(self.deadline) {
                return Ok(Smaller { generated, edited, ending: Ending::CutShort });
            }
            match self.one_pass(edited.as_ref().unwrap_or(unedited), &editor, edit)? {
                Some(smaller) => (edited, stage) = (Some(smaller), 0),
                None => stage += usize::from(!self.search.is_over(self.deadline)),
            }
        }
        Ok(Smaller { generated, edited, ending: Ending::Complete })
    }

    /// Looks for the least size at which the generator gives a failing input.
    fn bisect_size(&self, found: &Counterexample) -> Result<Option<Counterexample<'a>>> {
        let (search, input) = (self.search, &found.trial.input);
        let generator = search.inputs.generator_of(input).filter(|_| input.has_size);
        let Some(generator) = generator else { return Ok(None) };
        let mut rng = Rng::seed_from_u64(search.options.seed);
        let (mut low, mut high, mut best) = (generator.min_size, input.size, None);
        while low < high && !search.is_over(self.halfway) {
            let size = low.midpoint(high);
            let seeds = if size <= SMALL { SMALL_SEEDS } else { LARGE_SEEDS };
            let inputs = Vec::from_iter((0..seeds).map(|_| generator.random_input(size, &mut rng)));
            let Some((_, smaller)) =
                self.first_failing(inputs.into_iter().map(Some), self.halfway)?
            else {
                low = size + 1;
                continue;
            };
            high = size;
            // A generator may ignore its size.
            if count_tokens(&smaller.text()) <= count_tokens(&best.as_ref().unwrap_or(found).text())
            {
                best = Some(smaller);
            }
        }
        Ok(best)
    }

    /// The text of the failing input, and of other inputs from its generator.
    fn samples(&self, found: &Counterexample) -> Result<Vec<Vec<u8>>> {
        let (search, mut samples) = (self.search, vec![found.text().into_owned()]);
        if let Some(generator) = search.inputs.generator_of(&found.trial.input) {
            let mut rng = Rng::seed_from_u64(search.options.seed);
            let sizes = (generator.min_size..).skip(2).take(SAMPLES);
            let inputs = sizes
                .map(|size| generator.random_input(size.min(search.inputs.max_size), &mut rng));
            let text = |input: Input, executor: &mut Executor| {
                Some(
                    input.instance(search.task(), &mut executor.launcher).ok()?.text().into_owned(),
                )
            };
            samples
                .extend(search.collect_until(self.jobs, self.deadline, inputs, text, |_| false)?);
        }
        Ok(samples)
    }

    /// Goes through the edits of one kind, and keeps each after which the solver still fails.
    fn one_pass(
        &self,
        found: &Counterexample,
        editor: &Editor,
        edit: Edit,
    ) -> Result<Option<Counterexample<'a>>> {
        let (mut best, mut skipped): (Option<Counterexample>, usize) = (None, 0);
        loop {
            let current = best.as_ref().unwrap_or(found);
            let (input, text) = (&current.trial.input, current.text());
            lock(&self.tried).insert(hash(&text));
            let texts = editor.simpler(&*current.trial.judge.instance, edit).skip(skipped);
            let inputs = texts.map(|text| Some(input.with_text(&text?)));
            let Some((position, smaller)) = self.first_failing(inputs, self.deadline)? else {
                return Ok(best);
            };
            if edit == Edit::Random {
                return Ok(Some(smaller));
            }
            let is_minor = editor.is_minor(edit, text.len(), smaller.text().len());
            skipped = if is_minor { skipped + position } else { 0 };
            best = Some(smaller);
        }
    }

    /// The first of `inputs` on which the solver fails in the same way, with its position.
    fn first_failing(
        &self,
        inputs: impl Iterator<Item = Option<Input>> + Send,
        deadline: Instant,
    ) -> Result<Option<(usize, Counterexample<'a>)>> {
        let try_input = |(position, input): (usize, Option<Input>), executor: &mut Executor| {
            let hash = match &input.as_ref()?.source {
                Source::Text(text) => Some(hash(text)),
                _ => None,
            };
            if hash.is_some_and(|hash| lock(&self.tried).contains(&hash)) {
                return None;
            }
            let found = self.failure_on(input?, executor);
            lock(&self.tried).extend(hash.filter(|_| found.is_none()));
            Some((position, found?))
        };
        let inputs = inputs.enumerate();
        let found = self.search.collect_until(self.jobs, deadline, inputs, try_input, |_| true)?;
        Ok(found.into_iter().next())
    }

    /// None if the solver does not fail alike, or if the validator or the reference fails.
    fn failure_on(&self, input: Input, executor: &mut Executor) -> Option<Counterexample<'a>> {
        let trial = self.search.begin(input, executor).ok()?;
        trial.run_reference(Some(self.search.reference_limit()), executor).ok()?;
        trial
            .failure_of(self.solver, executor)
            .ok()?
            .filter(|found| found.failure.kind == self.kind)
    }
}
