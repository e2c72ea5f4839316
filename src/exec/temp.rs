//! Real files for the programs that need a path, such as checkers.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::launcher::{TEMP_PREFIX, ensure_a_launcher};

/// A folder under `TMPDIR` that only this user can enter. It is removed when it is dropped, or by
/// a launcher if the runner is killed.
#[derive(Debug)]
pub struct TempFolder(tempfile::TempDir);

impl TempFolder {
    pub fn new() -> Result<Self> {
        ensure_a_launcher()?;
        let folder = tempfile::Builder::new()
            .prefix(&*TEMP_PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir();
        folder.map(Self).context("cannot create a temporary folder; set TMPDIR to another place")
    }

    /// An absolute path.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Creates the file `name`, which may lie in a subfolder, and returns its path.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.path().join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(self.path()))
            .and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

/// Removes the folders that a killed runner left.
pub(super) fn remove_all(prefix: &str) {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(prefix) {
            // Another launcher of the same runner may be removing it too.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
