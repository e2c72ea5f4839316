//! Building gridbench itself, in several layouts.
//!
//! That takes minutes, so each side gets a lasting folder in the user's cache. Cargo runs there
//! every time, and decides what needs rebuilding.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};

use super::checkout::{DoesNotBuild, ensure_outside};
use super::git::{Commit, Repository};
use crate::exec::{CommandLine, LAYOUTS, ensure_not_interrupted, shuffle_flag};
use crate::solver::Binary;
use crate::{files, suite};

/// The release build of `commit`, or of the working tree if that is `edited`. Nothing replaces it
/// while the returned lock is held.
pub fn build(repository: &Repository, commit: &Commit, edited: bool) -> Result<(Binary, File)> {
    // Cargo goes by file times, so the working tree cannot share a folder with checkouts.
    let (folder, lock) = free_folder(&repository.root, if edited { "edit" } else { "commit" })?;
    let source = if edited { repository.root.clone() } else { folder.join("source") };
    if !edited {
        ensure_outside(&folder, &repository.root, "XDG_CACHE_HOME")?;
        repository.check_out(&commit.hash, &source)?;
    }
    // The `flags` apply to the binary alone, so that only it is linked again.
    let link = |flags: &str, to: &Path| {
        let cargo = format!("cargo rustc --quiet --release --locked --bin gridbench -- {flags}");
        let cargo = CommandLine::parse(&cargo).map_err(Error::msg)?.in_folder(&source).with_env([
            ("CARGO_TARGET_DIR".into(), folder.join("target").to_string_lossy().into()),
            ("GRIDBENCH_COMMIT".into(), commit.hash.clone()),
        ]);
        suite::run_build(&cargo)?;
        anyhow::Ok(fs::copy(folder.join("target/release/gridbench"), to)?)
    };
    let (binary, draft) = (folder.join("gridbench"), folder.join("draft"));
    link("", &draft).map_err(|error| DoesNotBuild::wrap(commit, error))?;

    let mut layouts = Vec::from_iter((0..LAYOUTS).map(|at| folder.join(format!("layout-{at}"))));
    // The binary is put in place last, so the layouts beside it are always its own.
    if fs::read(&binary).ok() != Some(fs::read(&draft)?) {
        layouts.iter().chain([&binary]).try_for_each(|file| files::remove(file))?;
        // Only lld shuffles. With another linker the build has no layouts.
        let _ = (1..).zip(&layouts).try_for_each(|(seed, file)| {
            link(&format!("-Cstrip=symbols '{}'", shuffle_flag(seed)), file).map(drop)
        });
        ensure_not_interrupted()?;
        fs::rename(draft, &binary)?;
    }
    layouts.retain(|file| file.exists());
    Ok((Binary::handshake(&binary)?.with_layouts(layouts), lock))
}

/// The first of the numbered folders for this `kind` of build that no process has locked.
fn free_folder(root: &Path, kind: &str) -> Result<(PathBuf, File)> {
    let cache = dirs::cache_dir().context("there is no home folder; set XDG_CACHE_HOME")?;
    let builds = cache
        .join("gridbench")
        .join("builds")
        .join(&files::sha256(root.as_os_str().as_encoded_bytes())[..16]);
    let mut number = 1;
    loop {
        let folder = builds.join(format!("{kind}-{number}"));
        files::create_folder(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => return Ok((folder.canonicalize()?, lock)),
            Err(TryLockError::WouldBlock) => number += 1,
            Err(error) => {
                let advice = "set XDG_CACHE_HOME to a local folder";
                return Err(error).context(format!("cannot lock {}; {advice}", folder.display()));
            }
        }
    }
}
