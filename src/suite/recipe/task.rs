//! The `[task]` table, and the generators that `[[cases]]` tables add to it.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::stored_name;
use crate::exec::CommandLine;
use crate::suite::plan::{GroupPlan, UNNAMED_TASK};
use crate::suite::values::{List, Time};
use crate::task::{
    Checker, CheckerStyle, Commands, CompareBy, Comparison, Generator, Judging, Tolerance,
    parse_ignore,
};
use crate::text::{any_case, same_name};

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
struct TaskTable {
    name: Option<String>,
    build: List<CommandLine>,
    generator: Option<CommandLine>,
    reference: Option<CommandLine>,
    validator: Option<CommandLine>,
    checker: Option<CommandLine>,
    #[serde(deserialize_with = "any_case")]
    checker_style: Option<CheckerStyle>,
    #[serde(deserialize_with = "any_case")]
    compare: Option<CompareBy>,
    tolerance: Option<f64>,
    ignore_case: Option<bool>,
    #[serde(deserialize_with = "regex")]
    ignore: Option<regex_lite::Regex>,
    min_size: Option<usize>,
    max_size: Option<usize>,
    time_limit: Option<Time>,
}

fn regex<'de, D: Deserializer<'de>>(source: D) -> Result<Option<regex_lite::Regex>, D::Error> {
    parse_ignore(&String::deserialize(source)?).map(Some).map_err(Error::custom)
}

impl<'de> Deserialize<'de> for Commands {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let table = TaskTable::deserialize(source)?;
        let defaults = Self::new(stored_name(table.name.as_deref().unwrap_or(UNNAMED_TASK)));
        let min_size = table.min_size.unwrap_or(defaults.min_size);
        if table.max_size.is_some_and(|max_size| max_size < min_size) {
            return Err(Error::custom("`max-size` is less than `min-size`"));
        }
        let judging =
            table.checker.clone().map_or_else(|| comparison(&table), |it| checker(it, &table));
        let judging = judging.map_err(Error::custom)?;
        let between_solvers = match judging {
            Judging::Compare(given) if table.compare.is_some() || table.tolerance.is_some() => {
                given
            }
            Judging::Compare(given) => Comparison { by: CompareBy::Bytes, ..given },
            Judging::Checker(_) => defaults.between_solvers,
        };
        let own_family = |command| Generator { family: Generator::DEFAULT_FAMILY.into(), command };
        Ok(Self {
            build: table.build.0,
            generators: Vec::from_iter(table.generator.map(own_family)),
            min_size,
            max_size: table.max_size,
            validator: table.validator,
            reference: table.reference,
            judging,
            between_solvers,
            ignore: table.ignore,
            time_limit: table.time_limit.map_or(defaults.time_limit, |time| time.0),
            ..defaults
        })
    }
}

/// Makes the generator of a `[[cases]]` table, if it has one, a family of the task.
pub fn add_generator(table: &mut GroupPlan, task: Option<&mut Commands>) -> Result<(), String> {
    let Some(command) = table.generator.as_deref().cloned() else { return Ok(()) };
    let is_for = |task: &&mut Commands| table.puzzle.iter().all(|name| same_name(name, &task.name));
    let task = task.filter(is_for).ok_or("`generator` is only for the cases of a [task]")?;
    let family = table.name.clone().ok_or("a table with a `generator` needs a `name`")?;
    if table.family.replace(List(vec![family.clone()]).into()).is_some() {
        return Err("a table with a `generator` is a family, and takes no `family`".into());
    }
    match task.generators.iter().find(|known| known.family == family) {
        Some(known) if known.command.text() == command.text() => {}
        Some(_) => return Err(format!("the family `{family}` has another generator already")),
        None => task.generators.push(Generator { family, command }),
    }
    Ok(())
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
