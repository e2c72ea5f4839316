//! Which results `plot` and `report` show.

use std::collections::HashMap;

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::record::{Row, Run};
use crate::text::{list, natural_order, same_name, shorten};

// A row is selected if, for each criterion, it matches one of the values or none is given. A doc
// comment here would replace the help of the verbs.
#[derive(Default, clap::Args)]
pub struct Selection {
    /// Only this puzzle
    #[arg(long, value_name = "NAME")]
    puzzle: Option<String>,
    /// Only this family; may be repeated
    #[arg(long = "family", value_name = "NAME")]
    families: Vec<String>,
    /// Only this size; may be repeated
    #[arg(long = "size", value_name = "N")]
    sizes: Vec<String>,
    /// Only the cases whose PUZZLE/CASE name holds this text; repeat it to add more cases
    #[arg(long = "filter", value_name = "TEXT", allow_hyphen_values = true)]
    filters: Vec<String>,
    #[arg(skip)]
    pub(super) solvers: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Criterion {
    Puzzle,
    Family,
    Size,
    Case,
    Solver,
}

impl Criterion {
    fn of(self, row: &Row) -> String {
        match self {
            Self::Puzzle => row.puzzle.to_string(),
            Self::Family => row.family.to_string(),
            Self::Size => row.size.to_string(),
            Self::Case => format!("{}/{}", row.puzzle, row.case),
            Self::Solver => row.solver.to_string(),
        }
    }

    /// Whether the user means `name` by `wanted`. Letter case does not matter.
    pub fn matches(self, name: &str, wanted: &str) -> bool {
        let is_parameter = |part: &str| part.contains(|letter: char| letter.is_ascii_digit());
        let is_short_for = match self {
            Self::Puzzle | Self::Size => false,
            Self::Case => name.to_lowercase().contains(&wanted.to_lowercase()),
            // `random` also means `random-alphabet3`, but `sealed` does not mean `sealed-maze`.
            Self::Family => (name.rsplit_once('-'))
                .is_some_and(|(rest, last)| is_parameter(last) && self.matches(rest, wanted)),
            // `overlay` adds the name of the run.
            Self::Solver => name.rsplit_once(" (").is_some_and(|(own, _)| same_name(own, wanted)),
        };
        is_short_for || same_name(name, wanted)
    }

    fn admits(self, row: &Row, values: &[String]) -> bool {
        values.is_empty() || values.iter().any(|value| self.matches(&self.of(row), value))
    }

    /// Fails, and lists what there is, if one of `values` matches none of `rows`.
    pub fn check(self, rows: &[&Row], values: &[String]) -> Result<()> {
        let known = || rows.iter().map(|row| self.of(row)).unique();
        let is_unknown = |value: &&String| !known().any(|name| self.matches(&name, value));
        let Some(unknown) = values.iter().find(is_unknown) else { return Ok(()) };
        let known = known().sorted_by(|a, b| natural_order(a, b)).map(|name| shorten(&name, 60));
        bail!("no {self} matches `{}`; the choices are {}", shorten(unknown, 60), list(known, 40))
    }
}

impl Selection {
    fn criteria(&self) -> [(Criterion, &[String]); 5] {
        [
            (Criterion::Puzzle, self.puzzle.as_slice()),
            (Criterion::Family, &self.families),
            (Criterion::Size, &self.sizes),
            (Criterion::Case, &self.filters),
            (Criterion::Solver, &self.solvers),
        ]
    }

    pub(super) fn holds(&self, row: &Row) -> bool {
        self.criteria().iter().all(|(criterion, values)| criterion.admits(row, values))
    }

    /// Fails if a value matches none of the rows that the criteria before it allow.
    pub(super) fn check<'a>(&self, rows: impl IntoIterator<Item = &'a Row>) -> Result<()> {
        let mut rows = Vec::from_iter(rows);
        for (criterion, values) in self.criteria() {
            criterion.check(&rows, values)?;
            rows.retain(|row| criterion.admits(row, values));
        }
        Ok(())
    }
}

/// The rows of all `runs` as those of one. A solver that is in several gets its run's name, and a
/// case whose input differs between them gets the start of its hash.
pub(super) fn overlay(runs: Vec<Run>) -> Run {
    let solvers =
        runs.iter().flat_map(|run| run.rows.iter().map(|row| row.solver.clone()).unique());
    let runs_with_solver = solvers.counts();
    let file_names_differ = runs.iter().map(|run| run.path.file_name()).all_unique();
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
