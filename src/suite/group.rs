//! Expanding one group of a plan, such as a `[[cases]]` table, into its cases.

use std::fmt::Display;
use std::sync::Arc;

use anyhow::{Error, Result};
use itertools::{Itertools, iproduct};

use super::listing::list;
use super::plan::GroupPlan;
use super::resolver::Resolver;
use super::values::{Placed, Seeds, Symmetries};
use super::{Case, CaseSettings, Source, inputs};
use crate::progress;
use crate::record::{Name, sha256};
use crate::task::{FamilyInfo, Generator, Params, Variant, unknown};
use crate::text::printable;

pub const MOST_CASES: usize = 1_000_000;
/// The name of the one case of commands that need no input.
const NO_INPUT: &str = "no-input";

pub struct Group<'a> {
    pub resolver: &'a Resolver<'a>,
    pub plan: &'a Placed<GroupPlan>,
    pub settings: Arc<CaseSettings>,
    /// How many more cases the suite can take.
    pub room: usize,
}

impl Group<'_> {
    pub fn cases(&self) -> Result<Vec<Case>> {
        let plan = self.plan;
        let is_generated = plan.sizes.is_some()
            || plan.family.is_some()
            || plan.seeds.is_some()
            || plan.symmetries.is_some()
            || !plan.params.is_empty();
        let mut cases = if is_generated { self.generated()? } else { Vec::new() };
        cases.extend(self.files()?);
        for text in &plan.texts {
            cases.push(self.text(text)?);
        }
        let is_own_task = self.settings.task.definition().is_some();
        if is_own_task && !is_generated && plan.inputs.is_none() && cases.is_empty() {
            let (family, name) = (self.label("input"), self.label(NO_INPUT));
            let (settings, source) = (self.settings.clone(), Source::Text(Arc::default()));
            cases.push(Case { settings, family, name, size: 0, source });
        }
        self.ensure_room(cases.len().saturating_mul(plan.matrix.count()))?;
        if cases.is_empty() {
            return Err(
                self.fault(plan, "the table gives no case; expected `sizes`, `inputs` or `texts`")
            );
        }
        if plan.matrix.is_empty() { Ok(cases) } else { self.with_each_choice(&cases) }
    }

    fn fault<T>(&self, at: &Placed<T>, cause: impl Display) -> Error {
        self.resolver.plan.origin.fault(at.offset, cause)
    }

    fn ensure_room(&self, count: usize) -> Result<()> {
        let cause = format!("cases times solver variants may not exceed {MOST_CASES}");
        if count <= self.room { Ok(()) } else { Err(self.fault(self.plan, cause)) }
    }

    /// `cases` once for each choice of the `matrix`, named as in `words.txt-pattern=a`.
    fn with_each_choice(&self, cases: &[Case]) -> Result<Vec<Case>> {
        for key in self.plan.matrix.keys() {
            if !self.settings.solvers.iter().any(|solver| solver.has_placeholder(key)) {
                progress::warn(
                    self.fault(self.plan, format!("no solver uses `{{{key}}}`")).to_string(),
                );
            }
        }
        let mut all = Vec::new();
        for choice in self.plan.matrix.choices() {
            let settings = self.resolver.settings(&self.settings.task, self.plan, &choice)?;
            let label = printable(settings.choice.join(",").trim());
            let labelled = |name: &str| {
                if name == NO_INPUT { label.clone() } else { format!("{name}-{label}") }
            };
            all.extend(cases.iter().map(|case| Case {
                settings: settings.clone(),
                name: labelled(&case.name).into(),
                // A generated family is one curve of time against size, and each choice has its own.
                family: case.seed().map_or(case.family.clone(), |_| labelled(&case.family).into()),
                ..case.clone()
            }));
        }
        Ok(all)
    }

    fn label(&self, default: &str) -> Name {
        printable(self.plan.name.as_deref().unwrap_or(default)).into()
    }

    fn generated(&self) -> Result<Vec<Case>> {
        let (seeds, symmetries) = (self.seeds(), self.symmetries()?);
        let mut cases = Vec::new();
        for family in self.families()? {
            let (variant, sizes) = (self.variant(family)?, self.sizes(family)?);
            let label = self.label(&variant.label());
            let count = sizes.len().saturating_mul(seeds.len()).saturating_mul(symmetries.len());
            self.ensure_room(count.saturating_add(cases.len()))?;
            for (size, &seed, &symmetry) in iproduct!(sizes, &seeds, &symmetries) {
                let sized =
                    self.plan.sizes.as_ref().map(|_| format!("-n{size}")).unwrap_or_default();
                let form = symmetry.map(|form| format!("-y{form}")).unwrap_or_default();
                let name = format!("{label}{sized}-s{seed}{form}").into();
                let source =
                    Source::Generated { variant: Variant { symmetry, ..variant.clone() }, seed };
                cases.push(Case {
                    settings: self.settings.clone(),
                    family: label.clone(),
                    name,
                    size,
                    source,
                });
            }
        }
        Ok(cases)
    }

    /// The families that the group names. The default is all of a puzzle's, or a task's generator.
    fn families(&self) -> Result<Vec<&FamilyInfo>> {
        let (plan, info) = (self.plan, self.settings.task.info());
        let families: Vec<&FamilyInfo> = match &plan.family {
            Some(names) => {
                let found = names.iter().map(|name| info.family(name)).try_collect();
                found.map_err(|cause| self.fault(names, cause))?
            }
            None if self.settings.task.definition().is_none() => info.families.iter().collect(),
            None => {
                let offset = plan.sizes.as_ref().map_or(plan.offset, |sizes| sizes.offset);
                let cause = "sizes and seeds need a `puzzle` or a `generator`";
                let own = info.family(Generator::DEFAULT_FAMILY);
                vec![own.map_err(|_| self.resolver.plan.origin.fault(offset, cause))?]
            }
        };
        if families.len() > 1 && plan.name.is_some() {
            return Err(self.fault(plan, "`name` needs a single `family`"));
        }
        Ok(families)
    }

    fn sizes(&self, family: &FamilyInfo) -> Result<Vec<usize>> {
        let (task, least) = (&self.settings.task, family.min_size);
        let Some(given) = &self.plan.sizes else {
            let missing = || self.fault(self.plan, "`sizes` is missing");
            return if family.takes_size { Err(missing()) } else { Ok(vec![least]) };
        };
        if !family.takes_size {
            progress::warn(
                "the generator has {seed} but no {size}, so every size gives the same input",
            );
        }
        let (mut sizes, is_puzzle) = (given.to_vec(), task.definition().is_none());
        if is_puzzle && self.plan.family.is_none() {
            // "Every family" means every one that exists at this size.
            sizes.retain(|&size| size >= least);
        }
        let (taker, most) =
            (if is_puzzle { &family.name } else { task.name() }, task.info().max_size);
        let cause = match sizes.iter().find(|size| !(least..=most).contains(size)) {
            None => return Ok(sizes),
            Some(&size) if size < least => {
                format!("{size} is too small; `{taker}` starts at {least}")
            }
            Some(size) => format!("{size} is too large; `{taker}` ends at {most}"),
        };
        Err(self.fault(given, format!("the size {cause}")))
    }

    fn seeds(&self) -> Vec<u64> {
        let count = match (self.resolver.options.cases.seeds, &self.plan.seeds) {
            (None, Some(Seeds::These(seeds))) => return seeds.clone(),
            (None, Some(Seeds::Count(count))) => count.0,
            (given, _) => given.unwrap_or(1),
        };
        (0..count).map(|step| self.resolver.seed().wrapping_add(step.into())).collect()
    }

    fn symmetries(&self) -> Result<Vec<Option<usize>>> {
        let Some(given) = &self.plan.symmetries else { return Ok(vec![None]) };
        let count = self.settings.task.info().symmetries;
        match &given.value {
            Symmetries::All(_) => Ok((0..count).map(Some).collect()),
            Symmetries::These(forms) if forms.iter().all(|&form| form < count) => {
                Ok(forms.iter().copied().map(Some).collect())
            }
            _ => Err(self.fault(given, format!("expected symmetries from 0 to {}", count - 1))),
        }
    }

    fn variant(&self, family: &FamilyInfo) -> Result<Variant> {
        let mut variant = Variant::new(&family.name, Params::default());
        let known = || family.params.iter().map(|param| param.name);
        for (name, value) in &self.plan.params {
            if !known().contains(&name.as_str()) {
                let what = format!("`{}` parameter", family.name);
                return Err(self.fault(value, unknown(&what, name, known())));
            }
            variant.params.0.insert(name.clone(), value.value.clone());
        }
        if let Some(first) = self.plan.params.values().next() {
            self.settings.task.validate(&variant).map_err(|cause| self.fault(first, cause))?;
        }
        Ok(variant)
    }

    fn files(&self) -> Result<Vec<Case>> {
        let (origin, paths) = (&self.resolver.plan.origin, self.plan.inputs.as_ref());
        let read_all = || {
            let mut files = self.plan.contest.files.clone();
            for path in paths.iter().flat_map(|paths| paths.iter()) {
                files.extend(list(
                    &origin.folder,
                    path,
                    self.settings.task.info().reads_stored_answers,
                )?);
            }
            files
                .iter()
                .map(|file| inputs::read(file, &self.settings, &self.label("input")))
                .try_collect()
        };
        read_all()
            .map_err(|error| origin.fault(paths.and_then(|it| it.offset), format!("{error:#}")))
    }

    fn text(&self, given: &Placed<String>) -> Result<Case> {
        let instance = self.settings.task.read(&mut given.as_bytes());
        let instance =
            instance.map_err(|error| self.fault(given, format!("in this text, {error}")))?;
        let (size, text, family) = (instance.size(), instance.text(), self.label("input"));
        let name = match given.trim() {
            short if (1..=32).contains(&short.len()) && !short.contains('\n') => printable(short),
            _ => format!("{family}-{}", &sha256(&text)[..8]),
        };
        let (settings, source) = (self.settings.clone(), Source::Text(text.into()));
        Ok(Case { settings, family, name: name.into(), size, source })
    }
}
