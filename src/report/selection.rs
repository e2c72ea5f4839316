//! Which results `plot` and `report` show.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::words::{self, shorten};
use crate::record::{Name, Row, Run, group};
use crate::text::{natural_order, same_name};

/// A row is selected if, for each field, it matches one of the values or none is given.
#[derive(Default)]
pub struct Selection(pub Vec<(Field, Vec<String>)>);

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Field {
    Puzzle,
    Family,
    Size,
    Case,
    Solver,
}

impl Field {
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
        same_name(name, wanted)
            || match self {
                Self::Puzzle | Self::Size => false,
                Self::Case => name.to_lowercase().contains(&wanted.to_lowercase()),
                // `random` also means `random-alphabet3`, but `sealed` does not mean `sealed-maze`.
                Self::Family => (name.rsplit_once('-'))
                    .is_some_and(|(rest, last)| is_parameter(last) && self.matches(rest, wanted)),
                // `overlay` adds the name of the run.
                Self::Solver => {
                    name.rsplit_once(" (").is_some_and(|(own, _)| same_name(own, wanted))
                }
            }
    }
}

impl Selection {
    pub(super) fn holds(&self, row: &Row) -> bool {
        self.0.iter().all(|(field, values)| {
            values.is_empty() || values.iter().any(|value| field.matches(&field.of(row), value))
        })
    }

    /// Fails, and lists what there is, if a value matches nothing that the fields before it allow.
    pub(super) fn check(&self, runs: &[Run]) -> Result<()> {
        for (at, (field, values)) in self.0.iter().enumerate().filter(|(_, it)| !it.1.is_empty()) {
            let before = Self(self.0[..at].to_vec());
            let rows = runs.iter().flat_map(|run| &run.rows).filter(|row| before.holds(row));
            let mut known = Vec::from_iter(rows.map(|row| field.of(row)).collect::<HashSet<_>>());
            let is_unknown = |value: &&String| !known.iter().any(|name| field.matches(name, value));
            if let Some(unknown) = values.iter().find(is_unknown) {
                known.sort_by(|a, b| natural_order(a, b));
                let known = words::list(known.iter().map(|name| shorten(name, 60)), 40);
                bail!("no {field} matches `{}`; the choices are {known}", shorten(unknown, 60));
            }
        }
        Ok(())
    }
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
