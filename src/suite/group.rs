//! Expanding one group of a plan, such as a `[[cases]]` table, into its cases.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::inputs::{self, OwnInput};
use super::listing::list;
use super::numbers::{Seeds, Symmetries};
use super::plan::{GroupPlan, Placed};
use super::{Case, CaseSettings, Source};
use crate::record::{Name, sha256};
use crate::task::{FamilyInfo, Generator, Params, Variant, unknown};
use crate::text::printable;

pub const MOST_CASES: usize = 1_000_000;
/// The name of the one case of commands that need no input.
pub const NO_INPUT: &str = "no-input";

pub struct Group<'a> {
    pub plan: &'a GroupPlan,
    pub settings: Arc<CaseSettings>,
    /// The suite's seed.
    pub seed: u64,
    /// How many seeds to try, whatever the plan says.
    pub seeds: Option<u32>,
    /// How many more cases the suite can take.
    pub room: usize,
}

impl Group<'_> {
    /// `folder` is where its paths start from.
    pub fn cases(&self, folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<Case>> {
        let plan = self.plan;
        let is_generated = plan.sizes.is_some()
            || plan.families.is_some()
            || plan.seeds.is_some()
            || plan.symmetries.is_some()
            || !plan.params.is_empty();
        let mut cases = if is_generated { self.generated(warnings)? } else { Vec::new() };
        let own = [self.files(folder, warnings)?, self.texts()?].into_iter().flatten();
        cases.extend(own.map(|input| input.into_case(&self.settings, &self.label("input"))));
        let is_own_task = self.settings.task.definition().is_some();
        if is_own_task && !is_generated && plan.paths.is_none() && cases.is_empty() {
            let name = self.label(NO_INPUT).to_string();
            let empty = OwnInput { name, size: 0, source: Source::Text(Arc::default()) };
            cases.push(empty.into_case(&self.settings, &self.label("input")));
        }
        self.ensure_room(cases.len().saturating_mul(plan.matrix.count()))?;
        if cases.is_empty() {
            let cause = "the table gives no case; expected `sizes`, `inputs` or `texts`";
            return Err(plan.place.fault(cause));
        }
        Ok(cases)
    }

    fn ensure_room(&self, count: usize) -> Result<()> {
        if count <= self.room {
            return Ok(());
        }
        let cause = format!("cases times solver variants may not exceed {MOST_CASES}");
        Err(self.plan.place.fault(cause))
    }

    fn label(&self, default: &str) -> Name {
        printable(self.plan.name.as_deref().unwrap_or(default)).into()
    }

    fn generated(&self, warnings: &mut Vec<String>) -> Result<Vec<Case>> {
        let (seeds, symmetries) = (self.seeds(), self.symmetries()?);
        let mut cases = Vec::new();
        for family in self.families()? {
            let variant = self.variant(family)?;
            let label = self.label(&variant.label());
            let sizes = self.sizes(family, warnings)?;
            let count = sizes.len().saturating_mul(seeds.len()).saturating_mul(symmetries.len());
            self.ensure_room(count.saturating_add(cases.len()))?;
            for size in sizes {
                let stem = match self.plan.sizes {
                    Some(_) => format!("{label}-n{size}"),
                    None => label.to_string(),
                };
                for &seed in &seeds {
                    cases.extend(symmetries.iter().map(|&symmetry| {
                        let form = symmetry.map(|form| format!("-y{form}")).unwrap_or_default();
                        let variant = Variant { symmetry, ..variant.clone() };
                        Case {
                            settings: self.settings.clone(),
                            family: label.clone(),
                            name: format!("{stem}-s{seed}{form}").into(),
                            size,
                            source: Source::Generated { variant, seed },
                        }
                    }));
                }
            }
        }
        Ok(cases)
    }

    /// The families that the group names. The default is all of a puzzle's, or a task's generator.
    fn families(&self) -> Result<Vec<&FamilyInfo>> {
        let (plan, task) = (self.plan, &self.settings.task);
        let info = task.info();
        let families: Vec<&FamilyInfo> = match &plan.families {
            Some(Placed { value: names, place }) => {
                let find = |name: &String| info.family(name).map_err(|cause| place.fault(cause));
                names.iter().map(find).collect::<Result<_>>()?
            }
            None if task.definition().is_none() => info.families.iter().collect(),
            None => {
                let place = plan.sizes.as_ref().map_or(&plan.place, |sizes| &sizes.place);
                let cause = "sizes and seeds need a `puzzle` or a `generator`";
                vec![info.family(Generator::DEFAULT_FAMILY).map_err(|_| place.fault(cause))?]
            }
        };
        if families.len() > 1 && plan.name.is_some() {
            return Err(plan.place.fault("`name` needs a single `family`"));
        }
        Ok(families)
    }

    fn sizes(&self, family: &FamilyInfo, warnings: &mut Vec<String>) -> Result<Vec<usize>> {
        let (task, least) = (&self.settings.task, family.min_size);
        let Some(Placed { value: sizes, place }) = &self.plan.sizes else {
            let missing = || self.plan.place.fault("`sizes` is missing");
            return if family.takes_size { Err(missing()) } else { Ok(vec![least]) };
        };
        if !family.takes_size {
            let slip = "warning: the generator has {seed} but no {size}, so every size gives the same input";
            warnings.push(slip.into());
        }
        let is_puzzle = task.definition().is_none();
        let mut sizes = sizes.clone();
        if is_puzzle && self.plan.families.is_none() {
            // "Every family" means every one that exists at this size.
            sizes.retain(|&size| size >= least);
        }
        let taker = if is_puzzle { &family.name } else { task.name() };
        let most = task.info().max_size;
        let cause = match sizes.iter().find(|size| !(least..=most).contains(size)) {
            None => return Ok(sizes),
            Some(size) if *size < least => {
                format!("{size} is too small; `{taker}` starts at {least}")
            }
            Some(size) => format!("{size} is too large; `{taker}` ends at {most}"),
        };
        Err(place.fault(format!("the size {cause}")))
    }

    fn seeds(&self) -> Vec<u64> {
        let count = match (self.seeds, &self.plan.seeds) {
            (None, Some(Seeds::These(seeds))) => return seeds.clone(),
            (None, Some(Seeds::Count(count))) => count.0,
            (given, _) => given.unwrap_or(1),
        };
        (0..count).map(|step| self.seed.wrapping_add(step.into())).collect()
    }

    fn symmetries(&self) -> Result<Vec<Option<usize>>> {
        let Some(Placed { value, place }) = &self.plan.symmetries else { return Ok(vec![None]) };
        let count = self.settings.task.info().symmetries;
        match value {
            Symmetries::All(_) => Ok((0..count).map(Some).collect()),
            Symmetries::These(forms) if forms.iter().all(|&form| form < count) => {
                Ok(forms.iter().copied().map(Some).collect())
            }
            Symmetries::These(_) => {
                Err(place.fault(format!("expected symmetries from 0 to {}", count - 1)))
            }
        }
    }

    fn variant(&self, family: &FamilyInfo) -> Result<Variant> {
        let mut variant = Variant::new(&family.name, Params::default());
        let known = || family.params.iter().map(|param| param.name);
        for (name, Placed { value, place }) in &self.plan.params {
            if !known().any(|known| known == name) {
                let what = format!("`{}` parameter", family.name);
                return Err(place.fault(unknown(&what, name, known())));
            }
            variant.params.0.insert(name.clone(), value.clone());
        }
        if let Some(first) = self.plan.params.values().next() {
            self.settings.task.validate(&variant).map_err(|cause| first.place.fault(cause))?;
        }
        Ok(variant)
    }

    fn files(&self, folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<OwnInput>> {
        let task = &*self.settings.task;
        let mut files = self.plan.files.clone();
        let place = self.plan.paths.as_ref().map_or(&self.plan.place, |paths| &paths.place);
        let fault = |error: anyhow::Error| place.fault(format!("{error:#}"));
        for path in self.plan.paths.iter().flat_map(|paths| &paths.value) {
            let listed = list(folder, path.as_ref(), task.info().reads_stored_answers, warnings);
            files.extend(listed.map_err(fault)?);
        }
        files.iter().map(|file| inputs::read(file, task).map_err(fault)).collect()
    }

    fn texts(&self) -> Result<Vec<OwnInput>> {
        let task = &self.settings.task;
        let read = |Placed { value: given, place }: &Placed<String>| {
            let instance = task.read(&mut given.as_bytes());
            let instance =
                instance.map_err(|error| place.fault(format!("in this text, {error}")))?;
            let (size, text) = (instance.size(), instance.text());
            let name = match given.trim() {
                short if (1..=32).contains(&short.len()) && !short.contains('\n') => {
                    printable(short)
                }
                _ => format!("{}-{}", self.label("input"), &sha256(&text)[..8]),
            };
            Ok(OwnInput { name, size, source: Source::Text(text.into()) })
        };
        self.plan.texts.iter().map(read).collect()
    }
}
