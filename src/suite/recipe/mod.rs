//! Reading a recipe into a plan.

mod solvers;
mod tables;
mod task;

use std::fmt::Display;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use tables::{CaseTable, FORMAT, MatrixTable, OneOrMany, Recipe, Size, Time};
use toml::Spanned;

use super::matrix::{MOST_CHOICES, Matrix};
use super::plan::{GroupPlan, LimitPlan, Place, Placed, Plan};
use crate::exec::CommandLine;
use crate::task::{Commands, ParamValue, unknown};
use crate::text::{self, find_named, printable};

pub const EMBEDDED: [(&str, &str); 5] = [
    ("quick", include_str!("../../../generators/quick.toml")),
    ("random", include_str!("../../../generators/random.toml")),
    ("adversarial", include_str!("../../../generators/adversarial.toml")),
    ("scaling", include_str!("../../../generators/scaling.toml")),
    ("nightly", include_str!("../../../generators/nightly.toml")),
];

const LONGEST: usize = 4 << 20;

impl Plan {
    /// An embedded suite, or else a recipe's file.
    pub fn find(path: &Path) -> Result<Self> {
        let given = path.to_string_lossy();
        let embedded = find_named(EMBEDDED, &given, |(name, _)| name);
        if let Some((name, text)) = embedded.filter(|(name, _)| *name == given || !path.exists()) {
            return Self::of_recipe(format!("{name}.toml").as_ref(), text);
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
        Ok(Self { recipe: Some(path.into()), ..Self::of_recipe(path, &text)? })
    }

    /// `path` gives the suite its name and its folder.
    pub fn of_recipe(path: &Path, text: &str) -> Result<Self> {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let reader = RecipeReader { path, line_ends };
        let recipe = reader.parse(text)?;
        reader.plan(recipe)
    }
}

struct RecipeReader<'a> {
    path: &'a Path,
    /// The offset of each line's end.
    line_ends: Vec<usize>,
}

impl RecipeReader<'_> {
    fn parse(&self, text: &str) -> Result<Recipe> {
        let offset = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
        let table: toml::Table = text.parse().map_err(|error| {
            // The text is shown escaped, since the cause is often a look-alike character.
            let rest = text.get(offset(&error)..).and_then(|rest| rest.lines().next());
            let found: String = rest.unwrap_or_default().chars().take(24).collect();
            self.place_at(offset(&error)).fault(format!("{}; found {found:?}", error.message()))
        })?;
        // A later format may have keys that this one lacks, so its number is looked at first.
        let declared = table.get("format").and_then(toml::Value::as_integer);
        if let Some(format) = declared.filter(|&format| format != i64::from(FORMAT)) {
            let path = self.path.display();
            bail!("{path}: the recipe has format {format}; this gridbench reads format {FORMAT}");
        }
        toml::from_str(text).map_err(|error| self.place_at(offset(&error)).fault(error.message()))
    }

    fn plan(self, recipe: Recipe) -> Result<Plan> {
        let mut task = recipe.task.map(|table| self.task(table)).transpose()?;
        let names_puzzle = recipe.cases.iter().any(|table| table.get_ref().puzzle.is_some())
            || recipe.solvers.iter().any(|table| table.get_ref().puzzle.is_some());
        let has_own_work = !recipe.cases.is_empty()
            || recipe.build.is_some()
            || recipe.solvers.iter().any(|table| table.get_ref().command.is_some());
        if task.is_none() && has_own_work && !names_puzzle {
            task = Plan::none().task;
        }
        let build = self.commands(recipe.build.as_ref())?;
        let mut groups = Vec::new();
        for table in recipe.cases {
            groups.push(self.group(table, task.as_mut().map(|task| &mut task.value))?);
        }
        let (mut solvers, mut largest_sweep) = (Vec::new(), 0);
        for table in recipe.solvers {
            let variants = self.solvers(table, solvers.len())?;
            largest_sweep = largest_sweep.max(variants.len());
            solvers.extend(variants);
        }
        for solver in solvers.iter_mut().filter(|solver| solver.command.is_some()) {
            solver.build.splice(..0, build.iter().cloned());
        }
        Ok(Plan {
            name: printable(&self.path.file_stem().unwrap_or_default().to_string_lossy()),
            folder: self.folder().into(),
            recipe: None,
            carry: recipe.carry.iter().map(|path| self.folder().join(path)).collect(),
            place: Place(self.path.display().to_string()),
            about: recipe.about,
            seed: recipe.seed,
            rounds: recipe.rounds.map(|count| count.0),
            limits: limits(recipe.time_limit, recipe.memory_limit),
            output_limit: recipe.output_limit.map(|size| size.0),
            task,
            build,
            solvers,
            largest_sweep,
            groups,
            warnings: Vec::new(),
        })
    }

    /// A table's own generator becomes a family of `task`.
    fn group(&self, table: Spanned<CaseTable>, task: Option<&mut Commands>) -> Result<GroupPlan> {
        let (place, table) = (self.place(&table), table.into_inner());
        let name = table.name.as_ref().map(|name| stored_name(name));
        let name = name.filter(|name| !name.is_empty());
        let mut families = table.family.as_ref().map(|names| self.list(names));
        if let Some(generator) = &table.generator {
            let family = self.add_generator(generator, name.as_deref(), &table, task)?;
            families = Some(Placed { value: vec![family], place: place.clone() });
        }
        let param = |(name, given): (&String, &Spanned<toml::Value>)| {
            let value = match given.get_ref() {
                toml::Value::Integer(number) => ParamValue::Number(*number as f64),
                toml::Value::Float(number) => ParamValue::Number(*number),
                toml::Value::String(text) => ParamValue::Text(text.clone()),
                _ => {
                    return Err(self.fault(given, format!("`{name}` must be a number or a string")));
                }
            };
            Ok((name.clone(), Placed { value, place: self.place(given) }))
        };
        Ok(GroupPlan {
            place,
            puzzle: table.puzzle.as_ref().map(|name| self.placed(name)),
            name,
            families,
            params: table.params.iter().map(param).collect::<Result<_>>()?,
            sizes: table.sizes.as_ref().map(|sizes| self.list(sizes)),
            seeds: table.seeds,
            symmetries: table.symmetries.as_ref().map(|forms| self.placed(forms)),
            paths: table.inputs.as_ref().map(|paths| self.list(paths)),
            texts: table.texts.iter().map(|text| self.placed(text)).collect(),
            matrix: self.matrix(table.matrix.as_ref())?,
            solvers: table.solvers.as_ref().map(|names| self.placed(names)),
            rounds: table.rounds.map(|count| count.0),
            limits: limits(table.time_limit, table.memory_limit),
            ..GroupPlan::default()
        })
    }

    fn matrix(&self, given: Option<&Spanned<MatrixTable>>) -> Result<Matrix> {
        let mut matrix = Matrix::default();
        let Some(given) = given else { return Ok(matrix) };
        for (key, values) in given.get_ref() {
            if key == "input" || key == "tmp" {
                let cause = format!("`{{{key}}}` stands for a path; give the key another name");
                return Err(self.fault(given, cause));
            } else if values.is_empty() {
                return Err(self.fault(given, format!("`{key}` has no values")));
            }
            matrix.0.insert(key.clone(), values.iter().map(|value| value.0.clone()).collect());
        }
        if matrix.count() > MOST_CHOICES {
            return Err(self.fault(given, format!("this `matrix` has over {MOST_CHOICES} choices")));
        }
        Ok(matrix)
    }

    fn place_at(&self, offset: usize) -> Place {
        let line = 1 + self.line_ends.partition_point(|&end| end < offset);
        Place(format!("{}: line {line}", self.path.display()))
    }

    fn place<T>(&self, given: &Spanned<T>) -> Place {
        self.place_at(given.span().start)
    }

    fn fault<T>(&self, given: &Spanned<T>, cause: impl Display) -> Error {
        self.place(given).fault(cause)
    }

    fn placed<T: Clone>(&self, given: &Spanned<T>) -> Placed<T> {
        Placed { value: given.get_ref().clone(), place: self.place(given) }
    }

    fn list<T: Clone>(&self, given: &Spanned<OneOrMany<T>>) -> Placed<Vec<T>> {
        Placed { value: given.get_ref().as_slice().into(), place: self.place(given) }
    }

    /// Paths and commands in a recipe start from its folder.
    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn command(&self, text: &Spanned<String>) -> Result<CommandLine> {
        CommandLine::parse(text.get_ref(), self.folder()).map_err(|cause| self.fault(text, cause))
    }

    fn optional_command(&self, text: Option<&Spanned<String>>) -> Result<Option<CommandLine>> {
        text.map(|text| self.command(text)).transpose()
    }

    fn commands(&self, texts: Option<&Spanned<OneOrMany<String>>>) -> Result<Vec<CommandLine>> {
        let Some(texts) = texts else { return Ok(Vec::new()) };
        let parse = |text: &String| self.command(&Spanned::new(texts.span(), text.clone()));
        texts.get_ref().as_slice().iter().map(parse).collect()
    }
}

/// Blanks at the ends of a name would not survive a CSV file.
fn stored_name(given: &str) -> String {
    printable(given.trim())
}

fn limits(time: Option<Time>, memory: Option<Size>) -> LimitPlan {
    LimitPlan { time: time.map(|time| time.0), memory: memory.map(|size| size.0) }
}
