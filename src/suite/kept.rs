//! The folders of the inputs that `--keep` has kept.
//!
//! Later runs add them as cases. Users' tasks often share a name, so each keeps its inputs in a
//! folder of its own, `KEPT/NAME-HASH`. Every task called NAME also reads `KEPT/NAME`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::listing::list;
use super::plan::{Plan, UNNAMED_TASK};
use super::{Case, CaseSettings, Options, inputs};
use crate::files::{hash_files, sha256};
use crate::record::file_name;
use crate::task::Task;
use crate::{progress, units};

const HASH_DIGITS: usize = 8;

/// The folder that all tasks of this name share, and the task's own. A puzzle has one for both.
pub fn folders(task: &dyn Task, plan: &Plan, options: &Options) -> Option<[PathBuf; 2]> {
    let (kept, name) = (options.cases.kept.as_ref()?, file_name(task.name()));
    let hash =
        task.definition().map(|_| format!("-{}", &identity(task, plan, options)[..HASH_DIGITS]));
    Some([kept.join(&name), kept.join(name + &hash.unwrap_or_default())])
}

/// The inputs that `stress` and `worst` have kept for the task of `settings`.
pub fn cases(settings: &Arc<CaseSettings>, plan: &Plan, options: &Options) -> Result<Vec<Case>> {
    let Some([shared, own]) = folders(&*settings.task, plan, options) else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    for folder in [&shared, &own].into_iter().dedup().filter(|folder| folder.is_dir()) {
        files.extend(list("".as_ref(), folder, settings.task.info().reads_stored_answers)?);
        if !files.is_empty() && *folder != own {
            progress::say_once(format!(
                "Adding {} from {}, which all tasks of this name read; only this task reads {}",
                units::count(files.len(), "kept input"),
                folder.display(),
                own.display()
            ));
        }
    }
    // Editing a task can change its hash. If it has no folder, name one that it may have had.
    let pattern =
        glob::Pattern::escape(&shared.to_string_lossy()) + "-" + &"[0-9a-f]".repeat(HASH_DIGITS);
    if let Some(other) = glob::glob(&pattern)?.flatten().next().filter(|_| !own.is_dir()) {
        let (other, own) = (other.display(), own.display());
        progress::say_once(format!(
            "{other} was kept for another task; if it is for this one, rename it to {own}"
        ));
    }
    files.iter().map(|file| inputs::read(file, settings, "kept")).collect()
}

/// The hash that tells tasks of one name apart. It covers the recipe's folder and reference, and
/// for an unnamed task also its generators and the files of its `--reference`.
fn identity(task: &dyn Task, plan: &Plan, options: &Options) -> String {
    let absolute = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or_default();
    let (here, folder) = (absolute(Path::new("")), absolute(&plan.origin.folder));
    let mut parts = vec![folder.strip_prefix(&here).unwrap_or(&folder).display().to_string()];
    let reference = plan.task.as_ref().and_then(|task| task.reference.as_ref());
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
