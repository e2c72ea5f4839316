//! Searching for the input that costs a solver the most.
//!
//! It measures every family, then climbs from the costliest inputs by random changes. Candidates
//! are made in batches and their results taken in order, so with an exact metric the search does
//! the same on any number of jobs.

mod measure;
mod population;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
pub use measure::Costed;
use measure::{Candidate, Measurement, Meter};
use population::Population;
use rand::seq::IndexedRandom;
use rand::{Rng as _, RngExt, SeedableRng};

use super::editor::{Editor, SAMPLES};
use super::trial::Trial;
use super::{Counterexample, Generator, Search, Shrunk, is_over};
use crate::count::Counter;
use crate::exec::Cancelled;
use crate::record::{Metric, Scope, State};
use crate::suite::Case;
use crate::task::{ParamValue, Rng};
use crate::{progress, units};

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
pub struct Climb<'a> {
    search: &'a Search,
    pub meter: Meter,
    /// None if the budget ended before any input was measured.
    pub costliest: Option<Costed>,
    /// How many inputs had been measured when the costliest was found, and in all.
    pub found_at: usize,
    pub inputs: usize,
    /// The costliest input that the search started from.
    pub best_start: Option<Costed>,
    rng: Rng,
    /// The first inputs that were measured, to guess their format from.
    samples: Vec<Vec<u8>>,
    population: Population,
    slowest: Duration,
    failure: Option<Box<Counterexample>>,
}

impl Search {
    /// Searches until the budget is spent, the solver fails, or it runs into its limit.
    pub fn worst(&self, metric: Metric) -> Result<(Climb<'_>, Option<Shrunk>)> {
        let advice =
            "`worst` takes one solver; name it with --solver NAME or --external NAME=COMMAND";
        let [solver] = self.solvers() else { bail!(advice) };
        let mut solver = solver.clone();
        if solver.command().is_none() && metric.is_time() {
            solver.scope = Scope::Solve;
        }
        let counter = (metric == Metric::Instructions).then(Counter::new).transpose()?;
        let mut climb = Climb {
            search: self,
            meter: Meter { solver, metric, counter },
            rng: Rng::seed_from_u64(self.options.seed),
            samples: Vec::new(),
            population: Population::default(),
            costliest: None,
            found_at: 0,
            inputs: 0,
            best_start: None,
            slowest: Duration::ZERO,
            failure: None,
        };
        match climb.run() {
            Err(error) if error.is::<Cancelled>() => {}
            Err(error) if climb.costliest.is_some() => {
                let path = self.out.join(FILE);
                return Err(
                    error.context(format!("the best input so far is in {}", path.display()))
                );
            }
            result => result?,
        }
        let failure = climb.failure.take().map(|found| self.shrink(*found, climb.slowest));
        Ok((climb, failure.transpose()?))
    }

    /// The given inputs that are small enough, then every family with one seed after another.
    fn starts(&self) -> Vec<Case> {
        let (size, first) = (self.max_size, self.options.seed);
        let seeds = 0..if size <= SMALL { SMALL_SEEDS } else { LARGE_SEEDS };
        let generated = itertools::iproduct!(seeds, &self.generators)
            .map(|(step, generator)| generator.input(size, first.wrapping_add(step)));
        self.given.iter().filter(|input| input.size <= size).cloned().chain(generated).collect()
    }
}

impl Climb<'_> {
    fn run(&mut self) -> Result<()> {
        let (starts, size) = (self.search.starts(), self.search.max_size);
        ensure!(!starts.is_empty(), "there is nothing to try: no input is of at most size {size}");
        for batch in starts.chunks(BATCH) {
            if !self.is_done() {
                self.measure(batch.iter().cloned().map(Candidate::Generated).collect(), true)?;
            }
        }
        if !self.is_done() {
            let editor = Editor::new(self.search.task(), || Ok(std::mem::take(&mut self.samples)))?;
            while !self.is_done() {
                let batch = Vec::from_iter((0..BATCH).map_while(|_| self.next_candidate(&editor)));
                if batch.is_empty() {
                    break;
                }
                self.measure(batch, false)?;
            }
        }
        self.judge_costliest()
    }

    fn is_done(&self) -> bool {
        let is_at_limit = self.costliest.as_ref().is_some_and(|it| it.limit.is_some());
        self.failure.is_some() || is_at_limit || is_over(self.search.deadline())
    }

    fn measure(&mut self, batch: Vec<Candidate>, are_starts: bool) -> Result<()> {
        let work = |candidate| self.meter.measure(candidate, self.highest_cost()).transpose();
        let is_last =
            |result: &_| !matches!(result, Ok(Measurement::Cost(it, _)) if it.limit.is_none());
        for result in
            self.search.pool.map(batch.into_iter(), Some(self.search.deadline()), work, is_last)?
        {
            match result? {
                Measurement::Cost(costed, climber) => self.take(*costed, climber, are_starts)?,
                Measurement::Failed(found) => {
                    self.failure = Some(found);
                    break;
                }
            }
        }
        Ok(())
    }

    fn highest_cost(&self) -> Option<u64> {
        self.costliest.as_ref().map(|costliest| costliest.cost)
    }

    /// Without a validator, nothing could tell whether a changed input is still valid.
    pub fn may_mutate(&self) -> bool {
        self.search.task().can_validate()
    }

    fn next_candidate<'e>(&mut self, editor: &'e Editor) -> Option<Candidate<'e>> {
        let may_mutate = self.may_mutate();
        let is_fresh = self.rng.random_ratio(1, FRESH) || !may_mutate;
        if is_fresh && let Some(input) = self.fresh_input() {
            return Some(Candidate::Generated(input));
        }
        let (climber, parent) = self.population.choose(&mut self.rng).filter(|_| may_mutate)?;
        let (parent, seed) = (Box::new(parent.clone()), self.rng.next_u64());
        Some(Candidate::Child { climber, parent, seed, editor })
    }

    /// Another seed of some family, with one of its parameters changed if it has any.
    fn fresh_input(&mut self) -> Option<Case> {
        let (search, rng) = (self.search, &mut self.rng);
        let any = search.generators.choose(rng)?.clone();
        // Half of the time, a climber's own settings are the ones to vary.
        let own = self.population.choose(rng).and_then(|(_, it)| Generator::of(&it.input));
        let mut generator = own.filter(|_| rng.random()).unwrap_or(any);
        if let Some(param) = generator.family.params.choose(rng) {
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
        Some(generator.random_input(search.max_size, rng))
    }

    fn take(&mut self, costed: Costed, climber: Option<usize>, is_start: bool) -> Result<()> {
        self.inputs += 1;
        self.slowest = self.slowest.max(costed.wall);
        if is_start && self.samples.len() < SAMPLES {
            self.samples.push(costed.text.to_vec());
        }
        if Some(costed.cost) > self.highest_cost() {
            if is_start && costed.limit.is_none() {
                self.best_start = Some(costed.clone());
            }
            self.search.save(FILE, &costed.text)?;
            (self.costliest, self.found_at) = (Some(costed.clone()), self.inputs);
        }
        let (count, metric) = (units::count(self.inputs, "input"), self.meter.metric);
        let highest = metric.show(self.highest_cost().unwrap_or(0) as f64);
        progress::status(&format!("{count}; the most {metric} so far is {highest}"));
        match climber {
            Some(climber) => self.population.add_child(climber, costed),
            None => self.population.add(costed),
        }
        Ok(())
    }

    /// Gives the references their full time for the costliest input, if it is not yet confirmed.
    fn judge_costliest(&mut self) -> Result<()> {
        let costliest = self.costliest.as_mut().filter(|it| !it.confirmed && it.limit.is_none());
        let Some(costliest) = costliest.filter(|_| self.failure.is_none()) else { return Ok(()) };
        let solver = &self.meter.solver;
        let (attempt, trial) = self.search.alone(|| {
            let mut trial = Trial::new(costliest.input.clone())?;
            Ok((trial.judge.try_solver(solver)?, trial))
        })?;
        costliest.confirmed = attempt.is_confirmed();
        if attempt.failure().is_some_and(|kind| kind != State::Timeout) {
            self.failure = Some(trial.into_counterexample(solver, attempt)?.into());
        }
        Ok(())
    }
}
