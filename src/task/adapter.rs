//! A [`Puzzle`] as a [`Task`].

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Error, Result};

use super::picture::Picture;
use super::{Check, Control, FamilyInfo, Instance, Puzzle, Solution, SolverInfo, Solving};
use super::{Rng, Task, TaskInfo, Variant};
use crate::objective::Objective;
use crate::text::ParseError;

pub type SolveFn<P> =
    Arc<dyn Fn(&<P as Puzzle>::Input, &Control) -> Solution<<P as Puzzle>::Answer> + Send + Sync>;
type Solvers<P> = Arc<[(SolverInfo, SolveFn<P>)]>;

/// The task of `P`, with `extra` solvers after its own.
pub fn adapt<P: Puzzle>(extra: Vec<(SolverInfo, SolveFn<P>)>) -> Arc<dyn Task> {
    let own = P::SOLVERS.iter().map(|solver| (solver.info, Arc::new(solver.solve) as SolveFn<P>));
    let solvers: Solvers<P> = own.chain(extra).collect();
    let infos = || solvers.iter().map(|(info, _)| *info);
    let named = |name: &&str| infos().find(|solver| solver.name == *name);
    let families = P::FAMILIES.iter().map(|family| FamilyInfo {
        name: family.name.into(),
        breaks: family.breaks,
        min_size: family.min_size,
        takes_size: true,
        params: family.params,
    });
    let info = TaskInfo {
        name: P::NAME.into(),
        about: P::ABOUT,
        unit: P::UNIT,
        stated_size: P::STATED_SIZE,
        max_size: P::MAX_SIZE,
        symmetries: P::SYMMETRIES,
        families: families.collect(),
        solvers: infos().collect(),
        references: P::REFERENCES.iter().filter_map(named).collect(),
        min_reference_time: P::MIN_REFERENCE_TIME,
        default_limit: P::DEFAULT_LIMIT,
        ..TaskInfo::default()
    };
    Arc::new(PuzzleTask::<P> { info, solvers })
}

struct PuzzleTask<P: Puzzle> {
    info: TaskInfo,
    solvers: Solvers<P>,
}

impl<P: Puzzle> Task for PuzzleTask<P> {
    fn info(&self) -> &TaskInfo {
        &self.info
    }

    fn read(&self, source: &mut dyn Read) -> Result<Box<dyn Instance>, ParseError> {
        Ok(instance::<P>(P::read(source)?, None, &self.solvers))
    }

    fn generate(&self, variant: &Variant, size: usize, seed: u64) -> Result<Box<dyn Instance>> {
        let generated = P::generate(variant, size, seed).map_err(Error::msg)?;
        Ok(instance::<P>(generated.input, generated.optimum, &self.solvers))
    }

    fn validate(&self, variant: &Variant) -> Result<(), String> {
        P::generate(variant, self.info.family(&variant.family)?.min_size, 0).map(drop)
    }
}

struct PuzzleInstance<P: Puzzle> {
    input: P::Input,
    planted: Option<Objective>,
    solvers: Solvers<P>,
}

fn instance<P: Puzzle>(
    input: P::Input,
    planted: Option<Objective>,
    solvers: &Solvers<P>,
) -> Box<dyn Instance> {
    Box::new(PuzzleInstance::<P> { input, planted, solvers: solvers.clone() })
}

impl<P: Puzzle> Instance for PuzzleInstance<P> {
    fn size(&self) -> usize {
        P::size(&self.input)
    }

    fn text(&self) -> Cow<'_, [u8]> {
        P::write(&self.input).into()
    }

    fn check(&self, answer: &[u8]) -> Result<Check> {
        if answer.trim_ascii().is_empty() {
            return Ok(Check::Invalid("no output".into()));
        }
        let answer = P::read_answer(answer).map_err(|error| error.to_string());
        let replayed = answer.and_then(|answer| P::check(&self.input, &answer));
        Ok(replayed.map_or_else(Check::Invalid, Check::Valid))
    }

    fn simple_bound(&self) -> Objective {
        P::simple_bound(&self.input)
    }

    fn planted_optimum(&self) -> Option<Objective> {
        self.planted
    }

    fn solver(&self, name: &str) -> Option<Box<dyn Solving + '_>> {
        let (_, solve) = self.solvers.iter().find(|(info, _)| info.name == name)?;
        Some(Box::new(BoundSolver::<P> { input: &self.input, solve, latest: None }))
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Box<dyn Instance>> + Send + '_> {
        Box::new(P::shrink(&self.input).map(|input| instance::<P>(input, None, &self.solvers)))
    }

    fn mutate(&self, rng: &mut Rng) -> Option<Box<dyn Instance>> {
        Some(instance::<P>(P::mutate(&self.input, rng), None, &self.solvers))
    }

    fn picture(&self, answer: &[u8]) -> Option<Picture> {
        Some(P::picture(&self.input, P::read_answer(answer).ok().as_ref()))
    }
}

struct BoundSolver<'a, P: Puzzle> {
    input: &'a P::Input,
    solve: &'a SolveFn<P>,
    latest: Option<Solution<P::Answer>>,
}

impl<P: Puzzle> Solving for BoundSolver<'_, P> {
    fn solve(&mut self, control: &Control) {
        self.latest = Some((self.solve)(std::hint::black_box(self.input), control));
    }

    fn take(&mut self) -> Option<(Solution<Vec<u8>>, Objective)> {
        let Solution { answer, lower_bound, work } = self.latest.take()?;
        let solution = Solution { answer: P::write_answer(&answer), lower_bound, work };
        Some((solution, P::objective(&answer)))
    }

    fn proof(&self, answer: &[u8]) -> Result<String> {
        P::proof(self.input, &P::read_answer(answer)?).map_err(Error::msg)
    }
}
