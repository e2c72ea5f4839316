//! Reading a recipe into a plan.

mod solvers;
mod task;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::plan::{Origin, Plan};
use crate::task::unknown;
use crate::text::{self, find_named, printable};

/// The version of the recipe format.
const FORMAT: i64 = 1;
pub const EMBEDDED: [(&str, &str); 5] = [
    ("quick", include_str!("../../../generators/quick.toml")),
    ("random", include_str!("../../../generators/random.toml")),
    ("adversarial", include_str!("../../../generators/adversarial.toml")),
    ("scaling", include_str!("../../../generators/scaling.toml")),
    ("nightly", include_str!("../../../generators/nightly.toml")),
];

const LONGEST: usize = 4 << 20;
/// Serde's errors name Rust's types. These are the words to use for them.
const TYPE_NAMES: [(&str, &str); 6] = [
    ("usize", "a whole number from 0 up"),
    ("u64", "a whole number from 0 up"),
    ("u8", "a whole number from 0 to 255"),
    ("i64", "a whole number"),
    ("f64", "a number"),
    ("path string", "a path"),
];

impl Plan {
    /// An embedded suite, or else a recipe's file.
    pub fn find(path: &Path) -> Result<Self> {
        let given = path.to_string_lossy();
        let embedded = find_named(EMBEDDED, &given, |(name, _)| name);
        if let Some((name, text)) = embedded.filter(|(name, _)| *name == given || !path.exists()) {
            return Self::of_recipe(name.as_ref(), text);
        }
        if !path.exists() && path.extension().is_none() && path.components().count() == 1 {
            let known = unknown("suite", &given, EMBEDDED.map(|(name, _)| name));
            bail!("{known}, or the path of a recipe");
        }
        if path.is_dir() {
            bail!(
                "{given} is a folder, not a recipe. A package has problem.yaml, \
                 or config.yml and prog/; give a folder of inputs with --input"
            );
        }
        let file = File::open(path).with_context(|| format!("cannot open {given}"))?;
        let text = text::read_all(file, LONGEST).map_err(|error| error.in_file(path))?;
        let mut plan = Self::of_recipe(path, &text)?;
        plan.origin.is_file = path.is_file();
        Ok(plan)
    }

    /// `path` gives the suite its name and its folder.
    pub fn of_recipe(path: &Path, text: &str) -> Result<Self> {
        let origin = Origin {
            name: printable(&path.file_stem().unwrap_or_default().to_string_lossy()),
            folder: path.parent().unwrap_or(Path::new("")).into(),
            recipe: path.into(),
            is_file: false,
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        };
        let mut plan = Self { origin: origin.clone(), ..parse(text, &origin)? };
        let names_puzzle = plan.cases.iter().any(|table| table.puzzle.is_some())
            || plan.solvers.iter().any(|table| table.puzzle.is_some());
        let has_own_work = !plan.cases.is_empty()
            || !plan.build.is_empty()
            || plan.solvers.iter().any(|table| table.command.is_some());
        if plan.task.is_none() && has_own_work && !names_puzzle {
            plan.task = Self::empty().task;
        }
        for table in &mut plan.cases {
            table.name = table.name.as_deref().map(stored_name).filter(|name| !name.is_empty());
            let added = task::add_generator(table, plan.task.as_deref_mut());
            added.map_err(|cause| {
                origin.fault(table.generator.as_ref().and_then(|it| it.offset), cause)
            })?;
        }
        for table in std::mem::take(&mut plan.solvers) {
            let variants = solvers::variants(table, &plan)?;
            plan.largest_sweep = plan.largest_sweep.max(variants.len());
            plan.solvers.extend(variants);
        }
        plan.move_commands_to(&std::path::absolute(Path::new(".").join(&origin.folder))?);
        Ok(plan)
    }

    /// `prepare` is left out, since it runs in the folder of its solver.
    fn move_commands_to(&mut self, folder: &Path) {
        let mut commands = Vec::from_iter(self.build.iter_mut());
        commands.extend(self.task.iter_mut().flat_map(|task| task.commands_mut()));
        for solver in self.solvers.iter_mut().map(|solver| &mut solver.value) {
            commands.extend(solver.command.iter_mut().chain(solver.build.iter_mut()));
        }
        commands.into_iter().for_each(|command| *command = command.in_folder(folder));
    }
}

fn parse(text: &str, origin: &Origin) -> Result<Plan> {
    let offset = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
    let table: toml::Table = text.parse().map_err(|error| {
        // The text is shown escaped, since the cause is often a look-alike character.
        let rest = text.get(offset(&error)..).and_then(|rest| rest.lines().next());
        let found: String = rest.unwrap_or_default().chars().take(24).collect();
        origin.fault(Some(offset(&error)), format!("{}; found {found:?}", error.message()))
    })?;
    // A later format may have keys that this one lacks, so its number is looked at first.
    let declared = table.get("format").and_then(toml::Value::as_integer);
    if let Some(format) = declared.filter(|&format| format != FORMAT) {
        let path = origin.recipe.display();
        bail!("{path}: the recipe has format {format}; this gridbench reads format {FORMAT}");
    }
    toml::from_str(text).map_err(|error| {
        let cause = TYPE_NAMES.iter().fold(error.message().to_owned(), |cause, (name, meaning)| {
            cause.replace(&format!("expected {name}"), &format!("expected {meaning}"))
        });
        origin.fault(Some(offset(&error)), cause)
    })
}

/// Blanks at the ends of a name would not survive a CSV file.
fn stored_name(given: &str) -> String {
    printable(given.trim())
}
