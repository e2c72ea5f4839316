//! What a task says about itself.

use std::time::Duration;

use super::Param;
use crate::text::{find_named, visible};

#[derive(Default)]
pub struct TaskInfo {
    pub name: String,
    pub about: &'static str,
    /// What the objective counts, in the plural.
    pub unit: &'static str,
    /// How far `stress` goes unless it is told otherwise.
    pub stated_size: usize,
    pub max_size: usize,
    pub symmetries: usize,
    pub families: Vec<FamilyInfo>,
    pub solvers: Vec<SolverInfo>,
    /// The built-in solvers that judge others, strongest first.
    pub references: Vec<SolverInfo>,
    pub min_reference_time: Duration,
    /// The time limit of `solve` and `check`, for a task whose best solvers need one.
    pub default_limit: Option<Duration>,
    /// Whether an answer that is stored beside an input is taken as the right one.
    pub reads_stored_answers: bool,
}

#[derive(Clone)]
pub struct FamilyInfo {
    pub name: String,
    pub breaks: &'static str,
    pub min_size: usize,
    /// False for a generator that is given only a seed.
    pub takes_size: bool,
    pub params: &'static [Param],
}

/// What the harness knows of a built-in solver.
#[derive(Debug, Clone, Copy)]
pub struct SolverInfo {
    pub name: &'static str,
    pub about: &'static str,
    /// Solvers that share search code have the same method, and never confirm each other.
    /// None for a solver added through the library, which confirms nobody.
    pub method: Option<&'static str>,
    /// In a run, an anytime solver gets a budget and returns bounds; any other runs until it has
    /// proved the optimum or is killed.
    pub anytime: bool,
}

impl TaskInfo {
    /// The solver of this name, or else the strongest.
    pub fn solver(&self, name: Option<&str>) -> Result<SolverInfo, String> {
        let Some(name) = name else { return Ok(self.references[0]) };
        let found = find_named(&self.solvers, name, |solver| solver.name).copied();
        let what = format!("{} solver", self.name);
        found.ok_or_else(|| unknown(&what, name, self.solvers.iter().map(|solver| solver.name)))
    }

    pub fn family(&self, name: &str) -> Result<&FamilyInfo, String> {
        let found = find_named(&self.families, name, |family| &family.name);
        let what = format!("{} family", self.name);
        found.ok_or_else(|| unknown(&what, name, self.families.iter().map(|family| &family.name)))
    }
}

/// The message for a name that is none of `known`.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item: AsRef<str>>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let name = visible(name.as_bytes());
    if known.is_empty() {
        return format!("unknown {what} `{name}`; there are none");
    }
    format!("unknown {what} `{name}`; expected one of {}", known.join(", "))
}
