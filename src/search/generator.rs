//! Where a search gets new inputs from.

use std::sync::Arc;

use rand::RngExt;

use crate::suite::{Case, CaseSettings, Source};
use crate::task::{FamilyInfo, Params, Rng, Variant};

/// A family with its settings.
#[derive(Clone)]
pub struct Generator {
    settings: Arc<CaseSettings>,
    pub family: FamilyInfo,
    pub variant: Variant,
}

impl Generator {
    /// Every family with its default parameters, and with each set that one of `cases` gives it.
    pub fn all(settings: &Arc<CaseSettings>, cases: &[Case], max_size: usize) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for family in settings.task.info().families.iter().filter(|it| it.min_size <= max_size) {
            let given =
                cases.iter().filter_map(Self::of).filter(|it| it.family.name == family.name);
            for params in [Params::default()].into_iter().chain(given.map(|it| it.variant.params)) {
                let variant = Variant::new(&family.name, params);
                if all.iter().all(|known| known.variant != variant) {
                    all.push(Self { settings: settings.clone(), family: family.clone(), variant });
                }
            }
        }
        all
    }

    /// The generator that made `input`, if one did.
    pub fn of(input: &Case) -> Option<Self> {
        let Source::Generated { variant, .. } = &input.source else { return None };
        let family = input.settings.task.info().family(&variant.family).ok()?.clone();
        Some(Self { settings: input.settings.clone(), family, variant: variant.clone() })
    }

    pub fn input(&self, size: usize, seed: u64) -> Case {
        let family = self.variant.label();
        let sized = if self.family.takes_size { format!(", size {size}") } else { String::new() };
        let name = format!("family {family}{sized}, seed {seed}").into();
        let source = Source::Generated { variant: self.variant.clone(), seed };
        Case { settings: self.settings.clone(), family: family.into(), name, size, source }
    }

    pub fn random_input(&self, size: usize, rng: &mut Rng) -> Case {
        // Generators in other languages often read the seed into 32 signed bits.
        self.input(size, rng.random_range(1..1 << 31))
    }
}
