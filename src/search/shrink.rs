//! Making a failing input small: first by generating smaller ones, then by editing it.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::SeedableRng;

use super::editor::{Editor, SAMPLES};
use super::format::{Edit, count_tokens};
use super::trial::{Inconsistent, Trial};
use super::{Counterexample, Generator, Search, edited, hash, is_over};
use crate::exec::{self, JobPool, lock};
use crate::record::{Name, State};
use crate::solver::Solver;
use crate::suite::{Case, Source};
use crate::task::Rng;
use crate::{files, progress};

/// A size counts as too small to fail once this many seeds have passed. Up to size `SMALL`, inputs
/// are cheap and few of them fail, so more seeds are tried.
const SMALL_SEEDS: usize = 12;
const LARGE_SEEDS: usize = 3;
const SMALL: usize = 20;
/// While a hang is shrunk, the time limit is this many times the solver's slowest success.
const HANG_MARGIN: u32 = 4;
const LEAST_HANG_LIMIT: Duration = Duration::from_millis(100);

/// A failure, made as small as it could be.
pub struct Shrunk {
    pub smallest: Counterexample,
    /// Where the first failing input came from, and its length.
    pub origin: Name,
    pub first_bytes: usize,
    /// If the task has no validator: the input as it was before any edit.
    pub uncut: Option<Vec<u8>>,
    pub ending: Ending,
}

/// How shrinking ended.
pub enum Ending {
    Complete,
    /// By the budget, Ctrl-C or an error.
    CutShort,
    /// The solver passed the same input when it was run again, so nothing was tried.
    NotRepeated,
}

impl Shrunk {
    pub const UNCUT_FILE: &str = "uncut.in";

    fn new(found: Counterexample, ending: Ending) -> Self {
        let (origin, first_bytes) = (found.trial.input.name.clone(), found.text().len());
        Self { smallest: found, origin, first_bytes, uncut: None, ending }
    }

    pub fn save(&self, search: &Search) -> Result<()> {
        self.smallest.save(&search.out)?;
        self.uncut.iter().try_for_each(|text| search.save(Self::UNCUT_FILE, text).map(drop))
    }
}

impl Search {
    /// `slowest` is the longest that a solver has taken to pass.
    pub(super) fn shrink(&self, found: Counterexample, slowest: Duration) -> Result<Shrunk> {
        // Save it now in case gridbench is killed. The later save reports any error.
        let _ = found.save(&self.out).and(files::remove_own(&self.out.join(Shrunk::UNCUT_FILE)));
        progress::status("found a failure; shrinking it");
        match self.find_smaller(&found, slowest) {
            Ok(shrunk) => Ok(shrunk.unwrap_or_else(|| Shrunk::new(found, Ending::NotRepeated))),
            Err(error) if error.is::<Inconsistent>() => Err(error),
            Err(error) => {
                progress::warn(format!("could not shrink the input: {error:#}"));
                Ok(Shrunk::new(found, Ending::CutShort))
            }
        }
    }

    /// None if the failure does not repeat.
    ///
    /// The first try uses all jobs and, for a hang, a short time limit. Either can cause a chance
    /// failure, so if its result does not repeat, a second try uses neither.
    fn find_smaller(&self, found: &Counterexample, slowest: Duration) -> Result<Option<Shrunk>> {
        let (mut hurried, full_limit) = (found.solver.clone(), found.solver.limits.time);
        if found.attempt.failure() == Some(State::Timeout) {
            hurried.limits.time = (slowest * HANG_MARGIN).max(LEAST_HANG_LIMIT).min(full_limit);
        }
        for (solver, pool) in [(&hurried, &self.pool), (&found.solver, &self.pool.with_one_job())] {
            let Some(again) = self.repeat(found, &found.solver)? else { break };
            let shrunk = Shrinker::new(self, found, solver, pool).shrink(again)?;
            // After Ctrl-C it cannot be repeated, so it is kept unless the time limit was shortened.
            if solver.limits.time == full_limit && (pool.jobs == 1 || exec::is_interrupted()) {
                return Ok(Some(shrunk));
            } else if let Some(smallest) = self.repeat(&shrunk.smallest, &found.solver)? {
                return Ok(Some(Shrunk { smallest, ..shrunk }));
            }
        }
        Ok(None)
    }
}

struct Shrinker<'a> {
    search: &'a Search,
    /// Only a failure of the same kind counts, so that shrinking does not move on to another bug.
    found: &'a Counterexample,
    solver: &'a Solver,
    pool: &'a JobPool,
    halfway: Instant,
    deadline: Instant,
    /// The hashes of texts that passed, or that were already the smallest.
    tried: Mutex<HashSet<u64>>,
}

impl<'a> Shrinker<'a> {
    fn new(
        search: &'a Search,
        found: &'a Counterexample,
        solver: &'a Solver,
        pool: &'a JobPool,
    ) -> Self {
        let budget = search.options.budget;
        let left = budget.mul_f64(0.9).saturating_sub(search.start.elapsed());
        let (now, time) = (Instant::now(), left.max(budget / 4).max(Duration::from_secs(1)));
        let (halfway, deadline) = (now + time / 2, now + time);
        Self { search, found, solver, pool, halfway, deadline, tried: Mutex::default() }
    }

    fn shrink(&self, first: Counterexample) -> Result<Shrunk> {
        let mut shrunk = Shrunk::new(first, Ending::Complete);
        let (smallest, task) = (&mut shrunk.smallest, self.search.task());
        self.bisect_size(smallest)?;
        let unedited = smallest.text().into_owned();
        let editor = Editor::new(task, || self.samples(smallest))?;
        let (edits, mut stage) = (editor.edits(task.can_validate()), 0);
        while let Some(&edit) = edits.get(stage).filter(|_| !is_over(self.deadline)) {
            let has_shrunk = self.one_pass(smallest, &editor, edit)?;
            stage = if has_shrunk || is_over(self.deadline) { 0 } else { stage + 1 };
        }
        shrunk.uncut =
            Some(unedited).filter(|text| !task.can_validate() && *text != *smallest.text());
        Ok(if stage < edits.len() { Shrunk { ending: Ending::CutShort, ..shrunk } } else { shrunk })
    }

    /// Looks for the least size at which the generator gives a failing input.
    fn bisect_size(&self, smallest: &mut Counterexample) -> Result<()> {
        let input = &self.found.trial.input;
        let Some((generator, mut high)) = Generator::of(input).zip(input.generated_size()) else {
            return Ok(());
        };
        let (mut low, mut rng) =
            (generator.family.min_size, Rng::seed_from_u64(self.search.options.seed));
        while low < high && !is_over(self.halfway) {
            let size = low.midpoint(high);
            let seeds = if size <= SMALL { SMALL_SEEDS } else { LARGE_SEEDS };
            let inputs =
                Vec::from_iter((0..seeds).map(|_| Some(generator.random_input(size, &mut rng))));
            let Some((_, smaller)) = self.first_failing(inputs.into_iter(), self.halfway)? else {
                low = size + 1;
                continue;
            };
            high = size;
            // A generator may ignore its size.
            if count_tokens(&smaller.text()) <= count_tokens(&smallest.text()) {
                *smallest = smaller;
            }
        }
        Ok(())
    }

    /// The text of the failing input, and of other inputs from its generator.
    fn samples(&self, smallest: &Counterexample) -> Result<Vec<Vec<u8>>> {
        let mut samples = vec![smallest.text().into_owned()];
        if let Some(generator) = Generator::of(&self.found.trial.input) {
            let mut rng = Rng::seed_from_u64(self.search.options.seed);
            let sizes = (generator.family.min_size..).skip(2).take(SAMPLES);
            let inputs =
                sizes.map(|size| generator.random_input(size.min(self.search.max_size), &mut rng));
            let text = |input: Case| Some(input.unchecked_instance().ok()?.text().into_owned());
            samples.extend(self.pool.map(inputs, Some(self.deadline), text, |_| false)?);
        }
        Ok(samples)
    }

    /// Goes through the edits of one kind, and keeps each after which the solver still fails.
    /// Returns whether it kept any.
    fn one_pass(&self, smallest: &mut Counterexample, editor: &Editor, edit: Edit) -> Result<bool> {
        let (mut has_shrunk, mut skipped) = (false, 0);
        // Random edits are a last resort, so after one the ordinary kinds get their turn.
        while !(has_shrunk && edit == Edit::Random) {
            let (Trial { input, judge }, text) = (&smallest.trial, smallest.text());
            lock(&self.tried).insert(hash(&text));
            let texts = editor.simpler(&*judge.instance, edit).skip(skipped);
            let inputs = texts.map(|text| Some(edited(input, &text?)));
            let Some((position, smaller)) = self.first_failing(inputs, self.deadline)? else {
                break;
            };
            let is_minor = editor.is_minor(edit, text.len(), smaller.text().len());
            skipped = if is_minor { skipped + position } else { 0 };
            (*smallest, has_shrunk) = (smaller, true);
        }
        Ok(has_shrunk)
    }

    /// The first of `inputs` on which the solver fails in the same way, with its position.
    fn first_failing(
        &self,
        inputs: impl Iterator<Item = Option<Case>> + Send,
        deadline: Instant,
    ) -> Result<Option<(usize, Counterexample)>> {
        let try_input = |(position, input): (usize, Option<Case>)| {
            let hash = match &input.as_ref()?.source {
                Source::Text(text) => Some(hash(text)),
                _ => None,
            };
            if hash.is_some_and(|hash| lock(&self.tried).contains(&hash)) {
                return None;
            }
            let found = self.failure_on(input?);
            lock(&self.tried).extend(hash.filter(|_| found.is_none()));
            Some((position, found?))
        };
        Ok(self
            .pool
            .map(inputs.enumerate(), Some(deadline), try_input, |_| true)?
            .into_iter()
            .next())
    }

    /// None if the solver does not fail alike, or if the validator or the reference fails.
    fn failure_on(&self, input: Case) -> Option<Counterexample> {
        let trial = Trial::new(input).ok()?;
        trial.judge.instance.right_answer(Some(self.search.reference_limit())).ok()?;
        trial.fail_like(self.found, self.solver).ok()?
    }
}
