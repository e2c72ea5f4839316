//! Reading a contest's problem package into a plan. Nothing is written into the package: its
//! programs are built and run in a temporary folder.

mod icpc;
mod icpc_keys;
mod sinol;
mod solutions;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde::de::DeserializeOwned;
use yaml_serde::Mapping;

use super::SolverOptions;
use super::listing::{files_below, is_hidden};
use super::plan::{Origin, Plan};
use super::values::Time;
use crate::exec::{CommandLine, SourceCode, TempFolder, catch_interrupts};
use crate::files::create_folder;
use crate::task::{Commands, Registry};
use crate::text::{self, printable};

/// For each call of a package's checker or model solution.
const TASK_TIME_LIMIT: Duration = Duration::from_secs(60);
const LONGEST_YAML: usize = 4 << 20;

pub fn is_package(folder: &Path) -> bool {
    icpc::is_package(folder) || sinol::is_package(folder)
}

/// Builds the solutions that will run, and generates the tests if the package does.
pub fn read(folder: &Path, registry: &Registry, options: &SolverOptions) -> Result<Plan> {
    catch_interrupts()?;
    let workspace = Arc::new(TempFolder::new()?);
    let root =
        folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
    let mut name =
        printable(root.file_name().unwrap_or("package".as_ref()).to_string_lossy().trim());
    if registry.get(&name).is_ok() {
        name += "-package";
    }
    let package = Package { root, name, workspace, options };
    let plan = if icpc::is_package(folder) { icpc::read(&package) } else { sinol::read(&package) };
    let origin = Origin { name: package.name, folder: folder.into(), ..Origin::default() };
    Ok(Plan { origin, ..plan.with_context(|| format!("the package {}", folder.display()))? })
}

struct Package<'a> {
    /// An absolute path.
    root: PathBuf,
    name: String,
    workspace: Arc<TempFolder>,
    options: &'a SolverOptions,
}

impl Package<'_> {
    fn task(&self) -> Commands {
        Commands {
            is_contest: true,
            time_limit: TASK_TIME_LIMIT,
            _workspace: Some(self.workspace.clone()),
            ..Commands::new(self.name.clone())
        }
    }

    fn relative(&self, path: &Path) -> String {
        printable(&path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy())
    }

    /// An empty or missing file has no keys.
    fn yaml<T: Keys>(&self, path: &Path) -> Result<T> {
        if !path.exists() {
            return Ok(T::default());
        }
        let read = || -> Result<T> {
            let text = text::read_all(File::open(path)?, LONGEST_YAML)?;
            let keys = yaml_serde::from_str::<Option<T>>(&text)?.unwrap_or_default();
            keys.check().map(|()| keys)
        };
        read().with_context(|| self.relative(path))
    }

    /// A command that runs `source` in `folder`, and is named by `path`.
    fn command(&self, path: &Path, source: SourceCode, folder: &Path) -> CommandLine {
        CommandLine::new(&self.relative(path), folder).with_source(source)
    }

    /// Copies a folder to its place in the workspace, and returns the copy. A file is copied into a
    /// folder of its own name.
    fn copy(&self, path: &Path) -> Result<PathBuf> {
        let folder = self.workspace.path().join(path.strip_prefix(&self.root)?);
        let base = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        create_folder(&folder)?;
        for file in files_below(path)? {
            let copy = folder.join(file.strip_prefix(base)?);
            create_folder(copy.parent().unwrap_or(&folder))?;
            fs::copy(&file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
        }
        Ok(folder)
    }
}

/// The content of one of a package's YAML files.
trait Keys: DeserializeOwned + Default {
    /// Returns an error that names any setting which gridbench does not support.
    fn check(&self) -> Result<()>;
}

/// Refuses any of the keys that were not read, unless it is among the `harmless` words.
fn ensure_only(unread: &Mapping, harmless: &str) -> Result<()> {
    for key in unread.keys().map(|key| key.as_str().unwrap_or_default()) {
        let is_harmless = |word: &str| glob::Pattern::new(word).is_ok_and(|it| it.matches(key));
        ensure!(harmless.split(' ').any(is_harmless), "gridbench does not support the key `{key}`");
    }
    Ok(())
}

/// What a folder holds, in order and without hidden files. Nothing if there is no such folder.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    all.filter(|path| !is_hidden(path)).sorted().collect()
}

fn file_name(path: &Path) -> String {
    printable(path.file_name().unwrap_or_default().to_string_lossy().trim())
}

fn ending(path: &Path) -> &str {
    path.extension().and_then(|ending| ending.to_str()).unwrap_or_default()
}

fn unknown_language(path: &Path) -> anyhow::Error {
    anyhow!("{} is in no language that gridbench builds", file_name(path))
}

/// A time limit from a package, in seconds.
fn seconds(value: f64) -> Result<Time> {
    let is_sensible = (0.001..=86_400.0).contains(&value);
    ensure!(is_sensible, "the time limit is {value} s; expected 1 ms to a day");
    Ok(Time(Duration::from_secs_f64(value)))
}
