//! The `[task]` table, and the generators that `[[cases]]` tables add to it.

use anyhow::Result;
use toml::Spanned;

use super::tables::{CaseTable, TaskTable};
use super::{RecipeReader, stored_name};
use crate::exec::CommandLine;
use crate::suite::plan::{Placed, UNNAMED_TASK};
use crate::task::{
    Checker, Commands, CompareBy, Comparison, Generator, Judging, Tolerance, parse_ignore,
};
use crate::text::same_name;

impl RecipeReader<'_> {
    pub(super) fn task(&self, table: Spanned<TaskTable>) -> Result<Placed<Commands>> {
        let (place, table) = (self.place(&table), table.into_inner());
        let defaults = Commands::new(stored_name(table.name.as_deref().unwrap_or(UNNAMED_TASK)));
        let min_size = table.min_size.unwrap_or(defaults.min_size);
        if table.max_size.is_some_and(|max_size| max_size < min_size) {
            return Err(place.fault("`max-size` is less than `min-size`"));
        }
        let own_family = |command| Generator { family: Generator::DEFAULT_FAMILY.into(), command };
        let judging = match self.optional_command(table.checker.as_ref())? {
            Some(command) => checker(command, &table),
            None => comparison(&table),
        };
        let judging = judging.map_err(|cause| place.fault(cause))?;
        let between_solvers = match judging {
            Judging::Compare(given) if table.compare.is_some() || table.tolerance.is_some() => {
                given
            }
            Judging::Compare(given) => Comparison { by: CompareBy::Bytes, ..given },
            Judging::Checker(_) => defaults.between_solvers,
        };
        let ignore = |text: &Spanned<String>| {
            parse_ignore(text.get_ref()).map_err(|cause| self.fault(text, cause))
        };
        let commands = Commands {
            build: self.commands(table.build.as_ref())?,
            generators: Vec::from_iter(
                self.optional_command(table.generator.as_ref())?.map(own_family),
            ),
            min_size,
            max_size: table.max_size,
            validator: self.optional_command(table.validator.as_ref())?,
            reference: self.optional_command(table.reference.as_ref())?,
            judging,
            between_solvers,
            ignore: table.ignore.as_ref().map(ignore).transpose()?,
            time_limit: table.time_limit.map_or(defaults.time_limit, |time| time.0),
            ..defaults
        };
        Ok(Placed { value: commands, place })
    }

    /// Adds a `[[cases]]` table's generator to the task, and returns the name of its family.
    pub(super) fn add_generator(
        &self,
        text: &Spanned<String>,
        name: Option<&str>,
        table: &CaseTable,
        task: Option<&mut Commands>,
    ) -> Result<String> {
        let is_for = |task: &&mut Commands| {
            table.puzzle.as_ref().is_none_or(|puzzle| same_name(puzzle.get_ref(), &task.name))
        };
        let task = task
            .filter(is_for)
            .ok_or_else(|| self.fault(text, "`generator` is only for the cases of a [task]"))?;
        let family =
            name.ok_or_else(|| self.fault(text, "a table with a `generator` needs a `name`"))?;
        if table.family.is_some() {
            return Err(
                self.fault(text, "a table with a `generator` is a family, and takes no `family`")
            );
        }
        let command = self.command(text)?;
        match task.generators.iter().find(|known| known.family == family) {
            Some(known) if known.command.text() == command.text() => {}
            Some(_) => {
                return Err(self
                    .fault(text, format!("the family `{family}` has another generator already")));
            }
            None => task.generators.push(Generator { family: family.into(), command }),
        }
        Ok(family.into())
    }
}

fn checker(command: CommandLine, table: &TaskTable) -> Result<Judging, &'static str> {
    if table.compare.is_some() || table.tolerance.is_some() || table.ignore_case.is_some() {
        return Err("`compare`, `tolerance` and `ignore-case` are for a task without a `checker`");
    }
    let style = table.checker_style.unwrap_or_default();
    Ok(Judging::Checker(Checker { command, style, flags: Vec::new() }))
}

fn comparison(table: &TaskTable) -> Result<Judging, &'static str> {
    let by = table.compare.unwrap_or_default();
    if table.checker_style.is_some() {
        return Err("`checker-style` needs a `checker`");
    }
    if table.tolerance.is_some_and(|tolerance| !(0.0..1.0).contains(&tolerance)) {
        // A relative error of 1 would accept 0 for any number.
        return Err("`tolerance` must be at least 0 and below 1, such as 1e-6");
    }
    if table.tolerance.is_some() && matches!(by, CompareBy::UnorderedLines | CompareBy::Bytes) {
        return Err("`tolerance` needs `compare` to be \"tokens\" or \"lines\"");
    }
    let tolerance = table.tolerance.map(|error| Tolerance { absolute: error, relative: error });
    Ok(Judging::Compare(Comparison {
        by,
        ignore_case: table.ignore_case.unwrap_or(false),
        tolerance,
    }))
}
