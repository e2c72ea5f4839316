//! The folders of the inputs that `--keep` has kept.
//!
//! The inputs in `KEPT/NAME` join every task of that name. Users' tasks often share a name, so
//! each keeps its own inputs in `KEPT/NAME-HASH`, which no other task reads.

use std::path::{Path, PathBuf};

use super::Options;
use super::plan::{Plan, UNNAMED_TASK};
use crate::files::{hash_files, sha256};
use crate::record::file_name;
use crate::task::Task;

const HASH_DIGITS: usize = 8;

pub struct KeptFolders {
    pub shared: PathBuf,
    /// For a puzzle, the same as `shared`.
    pub own: PathBuf,
}

impl KeptFolders {
    pub fn of(task: &dyn Task, plan: &Plan, options: &Options) -> Option<Self> {
        let (kept, name) = (options.kept.as_ref()?, file_name(task.name()));
        let own = match task.definition() {
            Some(_) => format!("{name}-{}", &identity(task, plan, options)[..HASH_DIGITS]),
            None => name.clone(),
        };
        Some(Self { shared: kept.join(name), own: kept.join(own) })
    }

    /// If the task has no folder yet, the folder of another task with the same name. That may be
    /// this task's own, from before an edit changed its hash.
    pub fn namesake(&self) -> Option<PathBuf> {
        let pattern =
            glob::Pattern::escape(self.shared.to_str()?) + "-" + &"[0-9a-f]".repeat(HASH_DIGITS);
        glob::glob(&pattern).ok()?.flatten().next().filter(|_| !self.own.is_dir())
    }
}

/// A hash of what tells tasks of one name apart: the recipe's folder and its reference. A task
/// without a name is also known by its generators, and by the contents of its `--reference`.
fn identity(task: &dyn Task, plan: &Plan, options: &Options) -> String {
    let absolute = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or_default();
    let (here, folder) = (absolute(Path::new("")), absolute(&plan.folder));
    let mut parts = vec![folder.strip_prefix(&here).unwrap_or(&folder).display().to_string()];
    let reference = plan.task.as_ref().and_then(|task| task.value.reference.as_ref());
    parts.extend(reference.map(|command| command.text().into()));
    if task.name() == UNNAMED_TASK {
        let is_defining = |role: &str| ["generator", "reference"].contains(&role);
        let commands = task.commands().into_iter().filter(|(role, _)| is_defining(role));
        parts.extend(commands.map(|(_, command)| command.text().into()));
        // An interpreter that is installed elsewhere may be updated at any time.
        let files = options.task.reference.iter().flat_map(|command| command.files()).flatten();
        parts.extend(hash_files(files.filter(|file| absolute(file).starts_with(&here))));
    }
    sha256(parts.join("\0").as_bytes())
}
