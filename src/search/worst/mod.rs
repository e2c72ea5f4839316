//! Searching for the input that costs a solver the most.
//!
//! It measures every family, then climbs from the costliest inputs by random changes. Candidates
//! are made in batches and their results taken in order, so with an exact metric the search does
//! the same on any number of jobs.

mod measure;
mod population;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use measure::{Candidate, Measurement};
pub use measure::{Measured, Meter};
use population::Population;
use rand::seq::IndexedRandom;
use rand::{Rng as _, RngExt, SeedableRng};

use super::editor::{Editor, SAMPLES};
use super::inputs::{Generator, Input};
use super::trial::Attempt;
use super::{Counterexample, Search, Shrunk};
use crate::count::Counter;
use crate::exec::{Cancelled, Executor};
use crate::record::{Metric, Scope, State};
use crate::suite::Source;
use crate::task::{ParamValue, Rng};
use crate::units;

/// How many candidates are made before any of them is measured.
const BATCH: usize = 16;
/// How many seeds of each family the search starts from, up to a size of `SMALL` and above it.
const SMALL_SEEDS: u64 = 20;
const LARGE_SEEDS: u64 = 3;
const SMALL: usize = 100;
/// One candidate in this many comes from a generator.
const FRESH: u32 = 16;
pub const FILE: &str = "worst.in";

/// A search, and what it has found so far.
pub struct Climb<'s, 'a> {
    pub meter: Meter<'s, 'a>,
    /// The costliest input. None if the budget ended before any was measured.
    pub record: Option<Measured>,
    /// How many inputs had been measured when the record was found, and in all.
    pub found_at: usize,
    pub inputs: usize,
    /// The origin and the cost of the costliest input that the search started from.
    pub best_start: Option<(String, u64)>,
    rng: Rng,
    /// The first inputs that were measured, to guess their format from.
    samples: Vec<Vec<u8>>,
    population: Population,
    slowest: Duration,
    failure: Option<Counterexample<'a>>,
}

impl<'a> Search<'a> {
    /// Searches until the budget is spent, the solver fails, or it runs into its limit.
    pub fn worst(&self, metric: Metric) -> Result<(Climb<'_, 'a>, Option<Shrunk<'a>>)> {
        let [solver] = self.target.solvers() else {
            bail!(
                "`worst` takes one solver; name it with --solver NAME or --external NAME=COMMAND"
            );
        };
        let mut solver = solver.clone();
        if solver.command().is_none() && matches!(metric, Metric::Wall | Metric::Cpu) {
            solver.scope = Scope::Solve;
        }
        let counter = (metric == Metric::Instructions).then(Counter::new);
        let mut climb = Climb {
            meter: Meter { search: self, solver, metric, counter: counter.transpose()? },
            rng: Rng::seed_from_u64(self.options.seed),
            samples: Vec::new(),
            population: Population::default(),
            record: None,
            found_at: 0,
            inputs: 0,
            best_start: None,
            slowest: Duration::ZERO,
            failure: None,
        };
        let path = self.options.out.join(FILE);
        match climb.run() {
            Err(error) if error.is::<Cancelled>() => {}
            Err(error) if climb.record.is_some() => {
                let advice = format!("the best input so far is in {}", path.display());
                return Err(error.context(advice));
            }
            result => result?,
        }
        let failure =
            climb.failure.take().map(|found| self.shrink(found, climb.slowest)).transpose()?;
        Ok((climb, failure))
    }

    /// The given inputs that are small enough, then every family with one seed after another.
    fn starts(&self) -> Vec<Input> {
        let (size, first) = (self.inputs.max_size, self.options.seed);
        let seeds = 0..if size <= SMALL { SMALL_SEEDS } else { LARGE_SEEDS };
        let generated = seeds.flat_map(|step| {
            let input =
                move |generator: &Generator| generator.input(size, first.wrapping_add(step));
            self.inputs.generators.iter().map(input)
        });
        let given = self.inputs.given.iter().filter(|input| input.size <= size);
        given.cloned().chain(generated).collect()
    }
}

impl Climb<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let search = self.meter.search;
        let (starts, size) = (search.starts(), search.inputs.max_size);
        ensure!(!starts.is_empty(), "there is nothing to try: no input is of at most size {size}");
        for batch in starts.chunks(BATCH) {
            if !self.is_done() {
                self.measure(batch.iter().cloned().map(Candidate::Generated).collect(), true)?;
            }
        }
        if !self.is_done() {
            let editor = Editor::new(search.task(), || Ok(std::mem::take(&mut self.samples)))?;
            while !self.is_done() {
                let batch = Vec::from_iter((0..BATCH).map_while(|_| self.next_candidate(&editor)));
                if batch.is_empty() {
                    break;
                }
                self.measure(batch, false)?;
            }
        }
        self.judge_record()
    }

    fn is_done(&self) -> bool {
        let search = self.meter.search;
        let is_at_limit = self.record.as_ref().is_some_and(|record| record.limit.is_some());
        self.failure.is_some() || is_at_limit || search.is_over(search.deadline())
    }

    fn measure(&mut self, batch: Vec<Candidate>, are_starts: bool) -> Result<()> {
        let (search, record) = (self.meter.search, self.record_cost());
        let work = |candidate, executor: &mut Executor| {
            self.meter.measure(candidate, record, executor).transpose()
        };
        let is_last = |result: &Result<Measurement>| match result {
            Ok(Measurement::Cost(measured)) => measured.limit.is_some(),
            Ok(Measurement::Failed(_)) | Err(_) => true,
        };
        let batch = batch.into_iter();
        for result in search.collect_until(search.jobs, search.deadline(), batch, work, is_last)? {
            match result? {
                Measurement::Cost(measured) => self.take(*measured, are_starts)?,
                Measurement::Failed(found) => {
                    self.failure = Some(*found);
                    break;
                }
            }
        }
        Ok(())
    }

    fn record_cost(&self) -> Option<u64> {
        self.record.as_ref().map(|record| record.costed.cost)
    }

    fn next_candidate<'e>(&mut self, editor: &'e Editor) -> Option<Candidate<'e>> {
        // Without a validator, nothing could tell whether a changed input is still valid.
        let may_mutate = self.record.as_ref().is_some_and(|record| record.validated);
        let is_fresh = self.rng.random_ratio(1, FRESH) || !may_mutate;
        if is_fresh && let Some(input) = self.fresh_input() {
            return Some(Candidate::Generated(input));
        }
        let (climber, parent) = self.population.choose(&mut self.rng).filter(|_| may_mutate)?;
        Some(Candidate::Child {
            climber,
            parent: parent.clone(),
            seed: self.rng.next_u64(),
            editor,
        })
    }

    /// Another seed of some family, with one of its parameters changed if it has any.
    fn fresh_input(&mut self) -> Option<Input> {
        let (search, rng) = (self.meter.search, &mut self.rng);
        let mut generator = search.inputs.generators.choose(rng)?.clone();
        // Half of the time, a climber's own settings are the ones to vary.
        if let Some((_, climber)) = self.population.choose(rng)
            && let Source::Generated { variant, .. } = &climber.input.source
            && rng.random()
        {
            generator.variant = variant.clone();
        }
        let family = search.task().info().family(&generator.variant.family).ok()?;
        generator.takes_size = family.takes_size;
        if let Some(param) = family.params.choose(rng) {
            let old = match generator.variant.params.value(param) {
                ParamValue::Number(number) => number,
                ParamValue::Text(_) => param.default,
            };
            // A parameter whose default is below 1 is a fraction. Any other is a count.
            let new = if param.default < 1.0 {
                f64::from(rng.random_range(0..=100)) / 100.0
            } else {
                (old * rng.random_range(0.6..1.7)).round()
            };
            let mut changed = generator.variant.clone();
            changed.params.0.insert(param.name.into(), ParamValue::Number(new));
            if search.task().validate(&changed).is_ok() {
                generator.variant = changed;
            }
        }
        Some(generator.random_input(search.inputs.max_size, rng))
    }

    fn take(&mut self, measured: Measured, is_start: bool) -> Result<()> {
        let (search, metric, costed) = (self.meter.search, self.meter.metric, &measured.costed);
        self.inputs += 1;
        self.slowest = self.slowest.max(measured.wall);
        if is_start && self.samples.len() < SAMPLES {
            self.samples.push(costed.text.to_vec());
        }
        match measured.climber {
            Some(climber) => self.population.add_child(climber, costed.clone()),
            None => self.population.add(costed.clone()),
        }
        let best = self.record_cost().unwrap_or(0).max(costed.cost);
        let (count, best) = (units::count(self.inputs, "input"), metric.show(best as f64));
        search.progress.status(&format!("{count}; the most {metric} so far is {best}"));
        if Some(costed.cost) > self.record_cost() {
            if is_start && measured.limit.is_none() {
                self.best_start = Some((costed.input.origin.clone(), costed.cost));
            }
            search.save(FILE, &costed.text)?;
            (self.record, self.found_at) = (Some(measured), self.inputs);
        }
        Ok(())
    }

    /// Gives the references their full time for the final record, if it is not yet confirmed.
    fn judge_record(&mut self) -> Result<()> {
        let (solver, search) = (&self.meter.solver, self.meter.search);
        let record = self.record.as_mut().filter(|it| !it.confirmed && it.limit.is_none());
        let Some(record) = record.filter(|_| self.failure.is_none()) else { return Ok(()) };
        (record.confirmed, self.failure) = search.alone(|executor| {
            let mut trial = search.begin(record.costed.input.clone(), executor)?;
            Ok(match trial.attempt(solver, executor)? {
                Attempt::Passed { confirmed, .. } => (confirmed, None),
                Attempt::Failed(failure) if failure.kind == State::Timeout => (false, None),
                Attempt::Failed(failure) => {
                    (false, Some(trial.into_counterexample(solver, failure, executor)?))
                }
            })
        })?;
        Ok(())
    }
}
