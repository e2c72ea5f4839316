//! What a task says about itself.

use std::fmt::Display;
use std::time::Duration;

use itertools::Itertools;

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
        find_or_list(&format!("{} solver", self.name), name, &self.solvers, |it| it.name).copied()
    }

    pub fn family(&self, name: &str) -> Result<&FamilyInfo, String> {
        find_or_list(&format!("{} family", self.name), name, &self.families, |it| &it.name)
    }
}

/// The message for a name that is none of `known`.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item: Display>) -> String {
    let name = visible(name.as_bytes());
    match known.into_iter().join(", ") {
        known if known.is_empty() => format!("unknown {what} `{name}`; there are none"),
        known => format!("unknown {what} `{name}`; expected one of {known}"),
    }
}

/// The item that a user means by `name`, or else the message that it is an unknown `what`.
pub fn find_or_list<'a, T>(
    what: &str,
    name: &str,
    items: &'a [T],
    name_of: fn(&T) -> &str,
) -> Result<&'a T, String> {
    let found = find_named(items, name, |item| name_of(item));
    found.ok_or_else(|| unknown(what, name, items.iter().map(name_of)))
}
