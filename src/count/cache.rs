//! Counts that were taken before, in the user's cache folder. Losing them costs only time.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Count;
use crate::exec::{cpu_name, lock};
use crate::files;
use crate::record::{hash_files, sha256};
use crate::solver::{Program, Solver};

/// Changes whenever the same execution would be counted or stored differently.
const FORMAT: u32 = 1;
/// Variables that a shell changes by itself.
const SHELL_STATE: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

#[derive(Serialize, Deserialize)]
struct Entry {
    count: Count,
    /// The hashes of the files that the solver used: its libraries, modules and children.
    files: BTreeMap<PathBuf, String>,
}

pub struct Cache {
    folder: Option<PathBuf>,
    /// Valgrind's version and the CPU, which together decide the code that libraries choose.
    counter: String,
    hashes: Mutex<HashMap<PathBuf, String>>,
}

/// The place of one solver's count on one input.
pub struct Slot<'a> {
    cache: &'a Cache,
    path: PathBuf,
    /// Where the solver's relative paths start.
    working_folder: PathBuf,
}

impl Cache {
    pub fn new(valgrind_version: &str) -> Self {
        let folder = files::cache_folder().map(|folder| folder.join("counts"));
        let counter = format!("{FORMAT} {valgrind_version} {}", cpu_name());
        Self { folder, counter, hashes: Mutex::default() }
    }

    fn hash(&self, path: &Path) -> Result<String> {
        if let Some(hash) = lock(&self.hashes).get(path) {
            return Ok(hash.clone());
        }
        let hash = hash_files([path])?;
        lock(&self.hashes).insert(path.into(), hash.clone());
        Ok(hash)
    }

    /// None if there is no cache folder, or the solver's files cannot be read.
    pub fn slot(&self, puzzle: &str, solver: &Solver, input_sha256: &str) -> Option<Slot<'_>> {
        let mut key = vec![self.counter.clone(), puzzle.into(), input_sha256.into()];
        let mut working_folder = PathBuf::new();
        match &solver.program {
            Program::Builtin { info, binary, budget, .. } => {
                key.extend([
                    self.hash(binary).ok()?,
                    info.name.into(),
                    budget.is_some().to_string(),
                ]);
            }
            Program::External { command, .. } => {
                for file in command.files().ok()? {
                    key.push(self.hash(&file).ok()?);
                }
                let request = command.request(solver.limits);
                key.extend(request.words[1..].iter().map(|word| word.display().to_string()));
                let mut env = BTreeMap::from_iter(std::env::vars_os());
                env.retain(|name, _| !SHELL_STATE.iter().any(|state| name == state));
                env.extend(
                    request.env.into_iter().map(|(name, value)| (name.into(), value.into())),
                );
                key.extend(
                    env.iter()
                        .map(|(name, value)| format!("{}={}", name.display(), value.display())),
                );
                working_folder = request.folder.unwrap_or_default().into();
            }
        }
        let name = sha256(key.join("\0").as_bytes()) + ".json";
        Some(Slot { cache: self, path: self.folder.as_ref()?.join(name), working_folder })
    }
}

impl Slot<'_> {
    /// None for what is no ordinary file, and for the kernel's files, which never stay the same.
    fn hash(&self, file: &Path) -> Option<String> {
        let file = self.working_folder.join(file);
        let is_virtual = ["/proc", "/sys", "/dev"].iter().any(|root| file.starts_with(root));
        (file.is_file() && !is_virtual).then(|| self.cache.hash(&file).ok())?
    }

    pub fn load(&self) -> Option<Count> {
        let entry: Entry = serde_json::from_slice(&std::fs::read(&self.path).ok()?).ok()?;
        let unchanged = |(file, hash): (&PathBuf, _)| self.hash(file).as_ref() == Some(hash);
        entry.files.iter().all(unchanged).then_some(entry.count)
    }

    pub fn store(&self, count: &Count) -> Result<()> {
        // Another checkout of the solver finds the entry too, and must check its own files.
        let hashed = count.files.iter().filter_map(|file| {
            let name = file.strip_prefix(&self.working_folder).unwrap_or(file);
            Some((name.to_owned(), self.hash(file)?))
        });
        let entry = Entry { count: count.clone(), files: hashed.collect() };
        self.path.parent().map(files::create_folder).transpose()?;
        files::replace(&self.path, serde_json::to_vec(&entry)?)
    }
}
