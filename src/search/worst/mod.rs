//! Searching for the input that costs a solver the most.
//!
//! It measures every family, then climbs from the costliest inputs by random changes. Candidates
//! are made and their results taken in a fixed order, so with an exact metric the search does the
//! same on any number of jobs.

mod measure;
mod population;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use measure::{Candidate, Measured, Measurement, Meter};
use population::Population;
use rand::seq::IndexedRandom;
use rand::{Rng as _, RngExt, SeedableRng};

use super::format::Format;
use super::inputs::{Generator, Input};
use super::trial::Attempt;
use super::{Counterexample, Search, Shrunk};
use crate::count::Counter;
use crate::exec::Cancelled;
use crate::record::{Metric, Scope, State};
use crate::solver::Solver;
use crate::suite::Source;
use crate::task::{ParamValue, Rng};
use crate::units;

/// How many candidates are under way at once. Each is made without the results of those.
const WINDOW: usize = 16;
/// How many seeds of each family the search starts from, up to a size of `SMALL` and above it.
const SMALL: usize = 100;
const SMALL_SEEDS: u64 = 20;
const LARGE_SEEDS: u64 = 3;
/// One candidate in this many is generated afresh.
const FRESH: u32 = 16;
/// How many inputs a format is guessed from.
const SAMPLES: usize = 12;
const FILE: &str = "worst.in";

pub enum WorstResult<'a> {
    Costliest(Box<Costliest>),
    /// The solver failed on the way, after so many inputs.
    Failed(Box<Shrunk<'a>>, usize),
    /// The budget ended before any input was measured.
    Nothing,
}

pub struct Costliest {
    pub solver: Solver,
    pub path: PathBuf,
    pub text: Arc<[u8]>,
    /// Its cost, or the limit that it ran into.
    pub cost: Cost,
    /// Whether its answer was proved right, and not only valid.
    pub confirmed: bool,
    pub origin: String,
    /// How many inputs had been measured when it was found, and in all.
    pub found_at: usize,
    pub inputs: usize,
    /// The costliest of the inputs that the search started from: its origin and its cost.
    pub best_start: Option<(String, u64)>,
    /// Whether only the generator could be used, for lack of a validator.
    pub only_generated: bool,
}

pub enum Cost {
    Measured(u64),
    OverLimit(String),
}

/// What ends a stretch of climbing early.
enum Stop<'a> {
    Failed(Box<Counterexample<'a>>),
    Limit(Candidate),
}

struct Climb<'m, 'a> {
    meter: &'m Meter<'m, 'a>,
    rng: Rng,
    /// The inputs to start from that have not been measured.
    starts: VecDeque<Input>,
    samples: Vec<Arc<[u8]>>,
    format: Option<Arc<Format>>,
    population: Population,
    record: Option<Measured>,
    found_at: usize,
    inputs: usize,
    best_start: Option<(String, u64)>,
    slowest: Duration,
}

impl<'a> Search<'a> {
    /// Searches until the budget is spent, the solver fails, or it runs into its limit.
    pub fn worst(&self, metric: Metric) -> Result<WorstResult<'a>> {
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
        let meter = Meter { search: self, solver, metric, counter: counter.transpose()? };
        let mut climb = Climb {
            meter: &meter,
            rng: Rng::seed_from_u64(self.options.seed),
            starts: self.starts(),
            samples: Vec::new(),
            format: None,
            population: Population::default(),
            record: None,
            found_at: 0,
            inputs: 0,
            best_start: None,
            slowest: Duration::ZERO,
        };
        if climb.starts.is_empty() {
            bail!("there is nothing to try: no input is of at most size {}", self.inputs.max_size);
        }
        let failure = match climb.run() {
            Err(error) if error.is::<Cancelled>() => None,
            Err(error) if climb.record.is_some() => {
                let path = self.options.out.join(FILE);
                return Err(
                    error.context(format!("the best input so far is in {}", path.display()))
                );
            }
            failure => failure?,
        };
        Ok(match failure {
            Some(found) => {
                WorstResult::Failed(self.shrink(found, climb.slowest).into(), climb.inputs)
            }
            None => climb.finish(),
        })
    }

    /// The given inputs that are small enough, then every family with one seed after another.
    fn starts(&self) -> VecDeque<Input> {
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

impl<'a> Climb<'_, 'a> {
    fn run(&mut self) -> Result<Option<Counterexample<'a>>> {
        let (meter, search) = (self.meter, self.meter.search);
        while let Some(stop) = self.climb()? {
            let found = match stop {
                Stop::Failed(found) => found,
                // It may have been slowed by the other jobs.
                Stop::Limit(candidate) => {
                    let record = self.record_cost();
                    match search.alone(|executor| meter.measure(&candidate, record, executor))? {
                        Measurement::Failed(found) => found,
                        Measurement::Cost(measured) if measured.limit.is_some() => {
                            self.take(&candidate, *measured)?;
                            break;
                        }
                        Measurement::Cost(measured) => {
                            self.take(&candidate, *measured)?;
                            continue;
                        }
                        Measurement::Useless => continue,
                    }
                }
            };
            if let Some(found) = search.confirm(*found)? {
                return Ok(Some(found));
            }
        }
        self.check_record()
    }

    /// None when the budget or the candidates run out.
    fn climb(&mut self) -> Result<Option<Stop<'a>>> {
        let (meter, search) = (self.meter, self.meter.search);
        search.with_queue(search.jobs(), Some(search.deadline()), |queue| {
            let mut starts = self.starts.clone().into_iter();
            loop {
                while queue.pending() < WINDOW {
                    // Climbing waits until all starts are measured.
                    let next = if self.starts.is_empty() {
                        self.next_candidate()
                    } else {
                        starts.next().map(Candidate::Made)
                    };
                    let (Some(candidate), record) = (next, self.record_cost()) else { break };
                    queue.push(move |executor| {
                        let measurement = meter.measure(&candidate, record, executor);
                        (candidate, measurement)
                    });
                }
                let Some((candidate, measurement)) = queue.pop_oldest() else { return Ok(None) };
                match measurement? {
                    Measurement::Useless => {}
                    Measurement::Failed(found) => return Ok(Some(Stop::Failed(found))),
                    Measurement::Cost(measured) if measured.limit.is_some() => {
                        return Ok(Some(Stop::Limit(candidate)));
                    }
                    Measurement::Cost(measured) => self.take(&candidate, *measured)?,
                }
            }
        })?
    }

    fn record_cost(&self) -> Option<u64> {
        self.record.as_ref().map(|record| record.costed.cost)
    }

    fn may_mutate(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.validated)
    }

    fn next_candidate(&mut self) -> Option<Candidate> {
        let search = self.meter.search;
        let is_fresh = self.rng.random_ratio(1, FRESH) || !self.may_mutate();
        if is_fresh && let Some(input) = self.fresh_input() {
            return Some(Candidate::Made(input));
        }
        if self.format.is_none() && !search.task().info().known_format {
            self.format = Some(Format::learn(&self.samples).into());
        }
        let (climber, parent) =
            self.population.choose(&mut self.rng).filter(|_| self.may_mutate())?;
        let (parent, format) = (parent.clone(), self.format.clone());
        Some(Candidate::Child { climber, parent, seed: self.rng.next_u64(), format })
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
            // A default below 1 marks a share, and any other a count.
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

    fn take(&mut self, candidate: &Candidate, measured: Measured) -> Result<()> {
        let costed = measured.costed.clone();
        self.inputs += 1;
        self.slowest = self.slowest.max(measured.wall);
        let is_record = self.record_cost().is_none_or(|record| costed.cost > record);
        if self.starts.pop_front().is_some() {
            if is_record && measured.limit.is_none() {
                self.best_start = Some((costed.input.origin.clone(), costed.cost));
            }
            if self.samples.len() < SAMPLES {
                self.samples.push(costed.text.clone());
            }
        }
        if is_record {
            self.meter.search.save(FILE, &costed.text)?;
            (self.record, self.found_at) = (Some(measured), self.inputs);
        }
        match candidate {
            Candidate::Made(_) => self.population.add(costed),
            Candidate::Child { climber, .. } => self.population.add_child(*climber, costed),
        }
        let (count, metric) = (units::count(self.inputs, "input"), self.meter.metric);
        if let Some(record) = self.record.as_ref().filter(|record| record.limit.is_none()) {
            let best = metric.show(record.costed.cost as f64);
            self.meter
                .search
                .progress
                .status(&format!("{count}; the most {metric} so far is {best}"));
        }
        Ok(())
    }

    /// Gives the references their full time for the last record, if they needed more.
    fn check_record(&mut self) -> Result<Option<Counterexample<'a>>> {
        let (solver, search) = (&self.meter.solver, self.meter.search);
        let unsettled = self.record.as_mut().filter(|it| !it.confirmed && it.limit.is_none());
        let Some(record) = unsettled else { return Ok(None) };
        let input = record.costed.input.clone();
        search.alone(|executor| {
            let mut trial = search.begin(input, executor)?;
            match trial.attempt(solver, executor)? {
                Attempt::Passed { confirmed, .. } => record.confirmed = confirmed,
                Attempt::Failed(failure) if failure.kind == State::Timeout => {}
                Attempt::Failed(failure) => {
                    return trial.into_counterexample(solver, failure, executor).map(Some);
                }
            }
            Ok(None)
        })
    }

    fn finish(self) -> WorstResult<'a> {
        let Some(Measured { costed, limit, validated, confirmed, .. }) = self.record else {
            return WorstResult::Nothing;
        };
        WorstResult::Costliest(Box::new(Costliest {
            solver: self.meter.solver.clone(),
            path: self.meter.search.options.out.join(FILE),
            text: costed.text,
            cost: limit.map_or(Cost::Measured(costed.cost), Cost::OverLimit),
            confirmed,
            origin: costed.input.origin,
            found_at: self.found_at,
            inputs: self.inputs,
            best_start: self.best_start,
            only_generated: !validated,
        }))
    }
}
