//! A `[[solvers]]` table: one solver, or with a `matrix` one for each choice of values.

use std::collections::HashMap;

use anyhow::Result;
use toml::Spanned;

use super::tables::SolverTable;
use super::{RecipeReader, limits, stored_name};
use crate::exec::CommandLine;
use crate::solver::Handling;
use crate::suite::matrix::MOST_CHOICES;
use crate::suite::plan::SolverPlan;
use crate::text::{fill, has_placeholder, visible};

impl RecipeReader<'_> {
    /// The solvers of one table. `earlier` is the number of solvers in the tables before it.
    pub(super) fn solvers(
        &self,
        table: Spanned<SolverTable>,
        earlier: usize,
    ) -> Result<Vec<SolverPlan>> {
        let solver = self.solver(&table)?;
        let Some(matrix) = &table.get_ref().matrix else { return Ok(vec![solver]) };
        let (place, matrix) = (self.place(matrix), self.matrix(Some(matrix))?);
        if matrix.count() + earlier > MOST_CHOICES {
            return Err(place.fault(format!("the suite has over {MOST_CHOICES} solvers")));
        }
        for (key, values) in &matrix.0 {
            if values.len() > 1 && !has_placeholder(&solver.name, key) {
                let cause = format!(
                    "the solvers of a `matrix` need different names; put `{{{key}}}` into `name`"
                );
                return Err(place.fault(cause));
            }
        }
        let variant = |values: &Vec<(&str, &str)>| SolverPlan {
            name: stored_name(&fill(&solver.name, values)),
            command: solver.command.as_ref().map(|command| command.filled(values)),
            build: solver.build.iter().map(|build| build.filled(values)).collect(),
            handling: solver.handling.filled(values),
            ..solver.clone()
        };
        let variants = Vec::from_iter(matrix.choices().iter().map(variant));
        if variants.iter().any(|variant| variant.name.is_empty()) {
            return Err(place.fault("with an empty value, the solver's name is empty"));
        }
        ensure_builds_stay_apart(&variants).map_err(|cause| place.fault(cause))?;
        Ok(variants)
    }

    fn solver(&self, table: &Spanned<SolverTable>) -> Result<SolverPlan> {
        let (place, table) = (self.place(table), table.get_ref());
        let is_external = table.command.is_some();
        let has_external_keys = table.build.is_some()
            || table.exact.is_some()
            || table.matrix.is_some()
            || table.prepare.is_some()
            || table.output.is_some()
            || table.exit_codes.is_some()
            || !table.env.is_empty();
        if table.name.trim().is_empty() {
            return Err(place.fault("the solver's name is empty"));
        } else if is_external && table.budget.is_some() {
            return Err(place.fault("`budget` is only for built-in solvers"));
        } else if !is_external && has_external_keys {
            let keys = "`build`, `exact`, `env`, `matrix`, `prepare`, `output` and `exit-codes`";
            return Err(place.fault(format!("{keys} need a `command`")));
        } else if table.exit_codes.as_ref().is_some_and(Vec::is_empty) {
            return Err(place.fault("`exit-codes` is empty"));
        }
        if let Some(name) =
            table.env.keys().find(|name| name.is_empty() || name.contains(['=', '\0']))
        {
            return Err(
                place.fault(format!("`{}` cannot be a name in `env`", visible(name.as_bytes())))
            );
        }
        let env = table.env.iter().map(|(name, value)| (name.clone(), value.0.clone()));
        Ok(SolverPlan {
            name: stored_name(&table.name),
            place,
            puzzle: table.puzzle.as_ref().map(|name| self.placed(name)),
            command: self.optional_command(table.command.as_ref())?.map(|line| line.with_env(env)),
            build: self.commands(table.build.as_ref())?,
            is_heuristic: table.exact == Some(false),
            threads: table.threads.map(|count| count.0),
            budget: table.budget.map(|time| time.0),
            limits: limits(table.time_limit, table.memory_limit),
            scope: table.scope,
            warmup: table.warmup.map_or(0, |count| count.0),
            expect: table.expect.clone(),
            handling: Handling {
                prepare: self.optional_command(table.prepare.as_ref())?,
                output: table.output.clone(),
                exit_codes: table.exit_codes.clone(),
            },
        })
    }
}

/// Refuses variants with different builds but one command: all would run the last build.
fn ensure_builds_stay_apart(variants: &[SolverPlan]) -> Result<(), String> {
    let mut first_with_command = HashMap::new();
    for variant in variants {
        let command = variant.command.as_ref().map(|command| (command.text(), command.env()));
        let first: &SolverPlan = first_with_command.entry(command).or_insert(variant);
        if !first
            .build
            .iter()
            .map(CommandLine::text)
            .eq(variant.build.iter().map(CommandLine::text))
        {
            return Err(format!(
                "`{}` and `{}` have different builds but the same `command`, so both would run \
                 the last build; put the keys into the program's file name",
                first.name, variant.name
            ));
        }
    }
    Ok(())
}
