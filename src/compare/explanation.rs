//! Which functions a difference in instructions comes from.

use std::cmp::Reverse;

use anyhow::{Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};

use super::Pairing;
use crate::record::{Build, NO_COUNT, Name, Profile, Row, Run, group};

/// One solver on one case, by function.
pub struct Explanation {
    pub puzzle: Name,
    pub case: Name,
    pub solver: Name,
    /// What to call the old side. None if the run has none, or has not counted it.
    pub old: Option<Name>,
    /// Largest growth first.
    pub functions: Vec<FunctionCost>,
}

/// The instructions that a function executed itself. Without an old side, `old` is 0.
#[derive(Clone, serde::Serialize)]
pub struct FunctionCost {
    pub name: String,
    pub old: u64,
    pub new: u64,
}

impl FunctionCost {
    pub fn growth(&self) -> i128 {
        i128::from(self.new) - i128::from(self.old)
    }
}

impl Explanation {
    /// None if the run has no profile of the solver's current build on that case.
    pub fn of(
        run: &Run,
        pairing: &Pairing,
        puzzle: &str,
        case: &str,
        solver: &str,
    ) -> Result<Option<Self>> {
        let find = |solver: &str, build: Build| {
            let is_it = |row: &&Row| {
                (&*row.puzzle, &*row.case, &*row.solver, row.build) == (puzzle, case, solver, build)
            };
            let row = run.rows.iter().filter(is_it).find(|row| row.instructions.is_some());
            row.map_or(Ok(None), |row| anyhow::Ok(Profile::read(&run.path, row)?.zip(Some(row))))
        };
        let Some((new, row)) = find(solver, Build::Current)? else { return Ok(None) };
        let (old_name, old) = match pairing {
            Pairing::Solvers { old, new } if **new == *solver => {
                (old.clone(), find(old, Build::Current)?)
            }
            _ => ("the baseline".into(), find(solver, Build::Baseline)?),
        };
        let mut costs: IndexMap<&str, (u64, u64)> = IndexMap::new();
        for (name, count) in &new.functions {
            costs.entry(name).or_default().1 = *count;
        }
        for (name, count) in old.iter().flat_map(|(old, _)| &old.functions) {
            costs.entry(name).or_default().0 = *count;
        }
        let cost = |(name, (old, new)): (&str, _)| FunctionCost { name: name.into(), old, new };
        let mut functions = Vec::from_iter(costs.into_iter().map(cost));
        functions.sort_by_key(|function| Reverse(function.growth()));
        let Row { puzzle, case, solver, .. } = row.clone();
        Ok(Some(Self { puzzle, case, solver, old: old.and(Some(old_name)), functions }))
    }

    /// The counted solvers of the case that a user calls `CASE` or `PUZZLE/CASE`, largest growth
    /// first. There is at least one.
    pub fn find(run: &Run, case: &str, solver: Option<&str>) -> Result<Vec<Self>> {
        let is_case = |row: &&Row| {
            let name = case.strip_prefix(&*row.puzzle).and_then(|rest| rest.strip_prefix('/'));
            *row.case == *case || name == Some(&row.case)
        };
        let mut rows = Vec::from_iter(run.rows.iter().filter(is_case));
        if rows.is_empty() {
            let names = some_names(run.rows.iter().map(|row| &row.case));
            bail!("the run has no case `{case}`; its cases are {names}");
        }
        if let Some(solver) = solver {
            let names = some_names(rows.iter().map(|row| &row.solver));
            rows.retain(|row| row.solver.to_lowercase() == solver.to_lowercase());
            ensure!(!rows.is_empty(), "`{solver}` did not run on `{case}`; {names} did");
        }
        let pairing = Pairing::of(run);
        let mut all = Vec::new();
        for same in group(rows.iter().copied(), |row| (row.puzzle.clone(), row.solver.clone())) {
            all.extend(Self::of(run, &pairing, &same[0].puzzle, &same[0].case, &same[0].solver)?);
        }
        if all.is_empty() {
            let reason = match rows.iter().find_map(|row| row.note.split_once(NO_COUNT)) {
                Some((_, reason)) => reason,
                None if rows.iter().all(|row| row.wall_ns.is_none()) => "no answer to it is right",
                None if rows.iter().all(|row| row.instructions.is_none()) => {
                    "repeat it with --count"
                }
                None => "its folder has lost the profiles",
            };
            bail!("the run has no counts for `{case}`: {reason}");
        }
        all.sort_by(|a, b| b.ratio().unwrap_or(0.0).total_cmp(&a.ratio().unwrap_or(0.0)));
        Ok(all)
    }

    /// All functions together.
    pub fn total(&self) -> FunctionCost {
        let sum = |side: fn(&FunctionCost) -> u64| {
            self.functions.iter().map(side).fold(0, u64::saturating_add)
        };
        FunctionCost { name: "all".into(), old: sum(|cost| cost.old), new: sum(|cost| cost.new) }
    }

    /// New over old.
    pub fn ratio(&self) -> Option<f64> {
        let total = self.total();
        self.old.as_ref().map(|_| total.new as f64 / total.old as f64)
    }

    /// The function that grew most, if there are two sides and any did.
    pub fn grew_most(&self) -> Option<&FunctionCost> {
        self.functions.first().filter(|function| self.old.is_some() && function.growth() > 0)
    }
}

/// Lists the first few distinct names, for an error message.
fn some_names<'a>(names: impl Iterator<Item = &'a Name>) -> String {
    const MOST: usize = 8;
    let names = IndexSet::<_>::from_iter(names);
    let shown = Vec::from_iter(names.iter().take(MOST).map(|name| format!("`{name}`"))).join(", ");
    if names.len() > MOST { shown + " and more" } else { shown }
}
