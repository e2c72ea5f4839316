//! Which results `plot` and `report` show.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::words::{self, shorten};
use crate::record::{Name, Row, Run, group};
use crate::text::{natural_order, same_name};

/// What the user asked for. Names match in any letter case, and an empty list allows everything.
#[derive(Default)]
pub struct Selection {
    pub puzzle: Option<String>,
    /// Parts of `PUZZLE/CASE`.
    pub filters: Vec<String>,
    pub families: Vec<String>,
    pub sizes: Vec<u64>,
    pub solvers: Vec<String>,
    pub relative_to: Option<String>,
}

/// A [`Selection`] with its names as the rows spell them.
#[derive(Default)]
pub(super) struct Selected {
    puzzles: Vec<Name>,
    filters: Vec<String>,
    families: Vec<Name>,
    sizes: Vec<u64>,
    solvers: Vec<Name>,
    pub relative_to: Option<Name>,
}

impl Selected {
    pub fn holds(&self, row: &Row) -> bool {
        let allows = |names: &[Name], name| names.is_empty() || names.contains(name);
        let matches = |filter: &String| {
            format!("{}/{}", row.puzzle, row.case).to_lowercase().contains(filter)
        };
        allows(&self.puzzles, &row.puzzle)
            && allows(&self.families, &row.family)
            && allows(&self.solvers, &row.solver)
            && (self.sizes.is_empty() || self.sizes.contains(&row.size))
            && (self.filters.is_empty() || self.filters.iter().any(matches))
    }
}

impl Selection {
    /// Fails, and lists what there is, if a name, a size or a filter matches nothing.
    pub(super) fn resolve(&self, runs: &[Run]) -> Result<Selected> {
        let known = |selected: &Selected, name: fn(&Row) -> Name| {
            let rows = runs.iter().flat_map(|run| &run.rows).filter(|row| selected.holds(row));
            let mut names = Vec::from_iter(rows.map(name).collect::<HashSet<_>>());
            names.sort_by(|a, b| natural_order(a, b));
            names
        };
        let mut selected = Selected::default();
        let puzzles = || known(&selected, |row| row.puzzle.clone());
        selected.puzzles = find_all("puzzle", self.puzzle.as_slice(), puzzles)?;
        let solvers = || known(&selected, |row| row.solver.clone());
        let base = find_all("solver", self.relative_to.as_slice(), solvers)?;
        ensure!(base.len() < 2, "--relative-to takes one of {}", list(&base));
        selected.solvers = find_all("solver", &self.solvers, solvers)?;
        selected.relative_to = base.into_iter().next();
        if !selected.solvers.is_empty() {
            selected.solvers.extend(selected.relative_to.clone());
        }
        let families = |selected: &Selected| known(selected, |row| row.family.clone());
        selected.families = find_all("family", &self.families, || families(&selected))?;
        let sizes = Vec::from_iter(self.sizes.iter().map(u64::to_string));
        find_all("size", &sizes, || known(&selected, |row| row.size.to_string().into()))?;
        selected.sizes = self.sizes.clone();
        for filter in &self.filters {
            selected.filters = vec![filter.to_lowercase()];
            if families(&selected).is_empty() {
                selected.filters.clear();
                let (filter, families) = (shorten(filter, 60), list(&families(&selected)));
                bail!("no selected case has `{filter}` in its name; the families are {families}");
            }
        }
        selected.filters = self.filters.iter().map(|filter| filter.to_lowercase()).collect();
        Ok(selected)
    }
}

fn list(names: &[Name]) -> String {
    words::list(names.iter().map(|name| shorten(name, 60)), 40)
}

/// The `known` names that the user means. Each of `wanted` means itself, or else itself in another
/// letter case, with a family's parameters, or with the name of a run as [`overlay`] adds it.
fn find_all(what: &str, wanted: &[String], known: impl Fn() -> Vec<Name>) -> Result<Vec<Name>> {
    let mut found = Vec::new();
    for wanted in wanted {
        let is_meant = |name: &&Name| {
            let mut plain = name.rsplit_once(" (").map_or(&***name, |(own, _)| own);
            while let Some((rest, last)) = plain.rsplit_once('-')
                && what == "family"
                && last.contains(|letter: char| letter.is_ascii_digit())
            {
                plain = rest;
            }
            same_name(name, wanted) || same_name(plain, wanted)
        };
        let (known, before) = (known(), found.len());
        match known.iter().find(|name| ***name == **wanted) {
            Some(exact) => found.push(exact.clone()),
            None => found.extend(known.iter().filter(is_meant).cloned()),
        }
        let wanted = shorten(wanted, 60);
        ensure!(found.len() > before, "found no {what} `{wanted}`; there are {}", list(&known));
    }
    Ok(found)
}

/// The rows of all `runs` as those of one. A solver that is in several gets its run's name, and a
/// case whose input differs between them gets the start of its hash.
pub(super) fn overlay(runs: Vec<Run>) -> Run {
    let mut runs_with_solver = HashMap::<Name, usize>::new();
    for run in &runs {
        for solver in run.rows.iter().map(|row| &row.solver).collect::<HashSet<_>>() {
            *runs_with_solver.entry(solver.clone()).or_default() += 1;
        }
    }
    let file_names_differ = group(&runs, |run| run.path.file_name()).len() == runs.len();
    let (mut rows, mut inputs) = (Vec::new(), HashMap::new());
    for run in runs {
        let name = run.path.file_name().filter(|_| file_names_differ);
        let name = name.unwrap_or(run.path.as_os_str()).display();
        for mut row in run.rows {
            if runs_with_solver[&row.solver] > 1 {
                row.solver = format!("{} ({name})", row.solver).into();
            }
            let first_input = inputs.entry((row.puzzle.clone(), row.case.clone()));
            if *first_input.or_insert_with(|| row.input_sha256.clone()) != row.input_sha256 {
                row.case = format!("{} {:.8}", row.case, row.input_sha256).into();
            }
            rows.push(row);
        }
    }
    Run { path: Default::default(), info: None, rows, calibration: Vec::new() }
}
