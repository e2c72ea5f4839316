//! Which functions a difference in instructions comes from.

use std::cmp::Reverse;

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;

use super::Pairing;
use crate::record::{Build, NO_COUNT, Name, Profile, Row, Run};
use crate::text::{list, same_name};

/// One solver on one case, by function.
pub struct Explanation {
    /// As in `segments on bomberman/maze-n1000-s1`.
    pub subject: String,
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
            row.map_or(Ok(None), |row| Profile::read(&run.path, row))
        };
        let Some(new) = find(solver, Build::Current)? else { return Ok(None) };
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
        for (name, count) in old.iter().flat_map(|old| &old.functions) {
            costs.entry(name).or_default().0 = *count;
        }
        let cost = |(name, (old, new)): (&str, _)| FunctionCost { name: name.into(), old, new };
        let mut functions = Vec::from_iter(costs.into_iter().map(cost));
        functions.sort_by_key(|function| Reverse(function.growth()));
        let subject = format!("{solver} on {puzzle}/{case}");
        Ok(Some(Self { subject, old: old.and(Some(old_name)), functions }))
    }

    /// The counted solvers of the case that a user calls `CASE` or `PUZZLE/CASE`, largest growth
    /// first. There is at least one.
    pub fn find(run: &Run, case: &str, solver: Option<&str>) -> Result<Vec<Self>> {
        let is_case = |row: &&Row| {
            let name = case.strip_prefix(&*row.puzzle).and_then(|rest| rest.strip_prefix('/'));
            *row.case == *case || name == Some(&row.case)
        };
        let mut rows = Vec::from_iter(run.rows.iter().filter(is_case));
        let cases = || list(run.rows.iter().map(|row| format!("`{}`", row.case)), 8);
        ensure!(!rows.is_empty(), "the run has no case `{case}`; its cases are {}", cases());
        if let Some(solver) = solver {
            let names = list(rows.iter().map(|row| format!("`{}`", row.solver)), 8);
            rows.retain(|row| same_name(&row.solver, solver));
            ensure!(!rows.is_empty(), "`{solver}` did not run on `{case}`; {names} did");
        }
        let mut all = Vec::new();
        for row in rows.iter().unique_by(|row| (&row.puzzle, &row.solver)) {
            all.extend(Self::of(run, &Pairing::of(run), &row.puzzle, &row.case, &row.solver)?);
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

    /// The old and the new count of all functions together.
    pub fn totals(&self) -> [u64; 2] {
        let add = |[old, new]: [u64; 2], function: &FunctionCost| {
            [old.saturating_add(function.old), new.saturating_add(function.new)]
        };
        self.functions.iter().fold([0, 0], add)
    }

    /// New over old.
    pub fn ratio(&self) -> Option<f64> {
        let [old, new] = self.totals();
        self.old.as_ref().map(|_| new as f64 / old as f64)
    }

    /// The function that grew most, if there are two sides and any did.
    pub fn grew_most(&self) -> Option<&FunctionCost> {
        self.functions.first().filter(|function| self.old.is_some() && function.growth() > 0)
    }
}
