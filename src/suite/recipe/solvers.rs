//! A `[[solvers]]` table: one solver, or with a `matrix` one for each choice of values.

use std::collections::HashMap;

use anyhow::Result;

use super::stored_name;
use crate::exec::CommandLine;
use crate::suite::plan::{Plan, SolverPlan};
use crate::suite::values::{List, MOST_CHOICES, Matrix, Placed};
use crate::text::{fill, has_placeholder, visible};

/// The solvers of one table. `plan` has those of the tables before it.
pub fn variants(mut table: Placed<SolverPlan>, plan: &Plan) -> Result<Vec<Placed<SolverPlan>>> {
    check_keys(&table).map_err(|cause| plan.origin.fault(table.offset, cause))?;
    let env = table.env.clone().into_iter().map(|(name, value)| (name, value.0));
    table.command = table.command.take().map(|command| command.with_env(env));
    let matrix = table.matrix.take().unwrap_or_else(|| Matrix::default().into());
    let placed = |cause| plan.origin.fault(matrix.offset.or(table.offset), cause);
    let solvers = expand(&table, &matrix, plan).map_err(placed)?;
    Ok(solvers.into_iter().map(|value| Placed { value, offset: table.offset }).collect())
}

fn check_keys(table: &SolverPlan) -> Result<(), String> {
    let has_external_keys = !table.build.is_empty()
        || table.exact.is_some()
        || table.matrix.is_some()
        || table.prepare.is_some()
        || table.output.is_some()
        || table.exit_codes.is_some()
        || !table.env.is_empty();
    let is_no_name = |name: &&String| name.is_empty() || name.contains(['=', '\0']);
    Err(if table.name.trim().is_empty() {
        "the solver's `name` is missing or empty".into()
    } else if table.command.is_some() && table.budget.is_some() {
        "`budget` is only for built-in solvers".into()
    } else if table.command.is_none() && has_external_keys {
        "`build`, `exact`, `env`, `matrix`, `prepare`, `output` and `exit-codes` need a `command`"
            .into()
    } else if table.exit_codes.as_ref().is_some_and(Vec::is_empty) {
        "`exit-codes` is empty".into()
    } else if let Some(name) = table.env.keys().find(is_no_name) {
        format!("`{}` cannot be a name in `env`", visible(name.as_bytes()))
    } else {
        return Ok(());
    })
}

fn expand(table: &SolverPlan, matrix: &Matrix, plan: &Plan) -> Result<Vec<SolverPlan>, String> {
    if matrix.count() + plan.solvers.len() > MOST_CHOICES {
        return Err(format!("the suite has over {MOST_CHOICES} solvers"));
    }
    let is_unnamed = |key: &&String| matrix[*key].len() > 1 && !has_placeholder(&table.name, key);
    if let Some(key) = matrix.keys().find(is_unnamed) {
        return Err(format!(
            "the solvers of a `matrix` need different names; put `{{{key}}}` into `name`"
        ));
    }
    let variant = |values: Vec<(&str, &str)>| {
        let filled = |command: &CommandLine| command.filled(&values);
        SolverPlan {
            name: stored_name(&fill(&table.name, &values)),
            command: table.command.as_ref().map(filled),
            build: List(plan.build.iter().cloned().chain(table.build.iter().map(filled)).collect()),
            prepare: table.prepare.as_ref().map(filled),
            output: table.output.as_ref().map(|path| fill(path, &values)),
            ..table.clone()
        }
    };
    let variants = Vec::from_iter(matrix.choices().map(variant));
    let mut first_with_command = HashMap::new();
    for variant in &variants {
        let first = first_with_command.entry(format!("{:?}", variant.command)).or_insert(variant);
        if variant.name.is_empty() {
            return Err("with an empty value, the solver's name is empty".into());
        } else if format!("{:?}", *first.build) != format!("{:?}", *variant.build) {
            return Err(format!(
                "`{}` and `{}` have different builds but the same `command`, so both would run \
                 the last build; put the keys into the program's file name",
                first.name, variant.name
            ));
        }
    }
    Ok(variants)
}
