//! Where a search gets its inputs from.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::quality::FixedState;

use super::Target;
use crate::exec::Launcher;
use crate::record::Name;
use crate::suite::Source;
use crate::task::{Instance, Params, Rng, Task, Variant};

/// Up to this size even brute force is instant.
pub const TINY: usize = 5;

pub fn hash(text: &[u8]) -> u64 {
    FixedState::default().hash_one(text)
}

/// An input that may not have been made yet.
#[derive(Clone)]
pub struct Input {
    pub source: Source,
    /// The family's name, as a recipe's expectations give it.
    pub family: Name,
    pub size: usize,
    /// Whether `size` was given to a generator.
    pub has_size: bool,
    /// Where it comes from, for people.
    pub origin: String,
}

impl Input {
    pub fn instance(&self, task: &dyn Task, launcher: &mut Launcher) -> Result<Box<dyn Instance>> {
        self.source.instance(task, self.size, launcher)
    }

    /// An input that was made from this one.
    pub fn with_text(&self, text: &[u8]) -> Self {
        Self { source: Source::Text(text.into()), ..self.clone() }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.source, Source::Generated { .. })
    }

    pub fn is_tiny(&self) -> bool {
        self.has_size && self.size <= TINY
    }
}

/// A family with its settings.
#[derive(Clone)]
pub struct Generator {
    pub variant: Variant,
    pub min_size: usize,
    pub takes_size: bool,
}

impl Generator {
    pub fn input(&self, size: usize, seed: u64) -> Input {
        let (family, has_size) = (self.variant.label(), self.takes_size);
        let origin = if has_size {
            format!("family {family}, size {size}, seed {seed}")
        } else {
            format!("family {family}, seed {seed}")
        };
        let source = Source::Generated { variant: self.variant.clone(), seed };
        Input { source, family: family.into(), size, has_size, origin }
    }

    pub fn random_input(&self, size: usize, rng: &mut Rng) -> Input {
        // Generators in other languages often read the seed into 32 signed bits.
        self.input(size, rand::RngExt::random_range(rng, 1..1 << 31))
    }
}

pub struct Inputs {
    /// The kept inputs and the recipe's own files.
    pub given: Vec<Input>,
    /// Every family with its default parameters, and with each set that the recipe gives it.
    pub generators: Vec<Generator>,
    pub max_size: usize,
}

impl Inputs {
    pub fn new(target: &Target, max_size: Option<usize>) -> Self {
        let info = target.task().info();
        let max_size = max_size.unwrap_or(info.stated_size).min(info.max_size);
        let mut generators: Vec<Generator> = Vec::new();
        for family in info.families.iter().filter(|family| family.min_size <= max_size) {
            let settings = target.cases.iter().filter_map(|case| match &case.source {
                Source::Generated { variant, .. } if variant.family == family.name => {
                    Some(variant.params.clone())
                }
                _ => None,
            });
            for params in std::iter::once(Params::default()).chain(settings) {
                let variant = Variant::new(&family.name, params);
                if generators.iter().all(|generator| generator.variant != variant) {
                    let (min_size, takes_size) = (family.min_size, family.takes_size);
                    generators.push(Generator { variant, min_size, takes_size });
                }
            }
        }
        let given = target.cases.iter().filter(|case| case.seed().is_none()).map(|case| Input {
            source: case.source.clone(),
            family: case.family.clone(),
            size: case.size,
            has_size: false,
            origin: format!("the input {}", case.name),
        });
        Self { given: given.collect(), generators, max_size }
    }

    /// The generator that made `input`.
    pub fn generator_of(&self, input: &Input) -> Option<&Generator> {
        let Source::Generated { variant, .. } = &input.source else { return None };
        self.generators.iter().find(|generator| generator.variant == *variant)
    }
}
