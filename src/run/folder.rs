//! Where a run goes when the user names no folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::record::{self, RUN_JSON, RunInfo};
use crate::suite::Suite;

const RESULTS: &str = "results";

/// Claims a folder named for the time and the suite.
pub fn create(suite: &str) -> Result<PathBuf> {
    files::create_folder(Path::new(RESULTS))?;
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let stem = format!("{time}-{}", record::file_name(suite));
    let (mut folder, mut repeat) = (Path::new(RESULTS).join(&stem), 1);
    while let Err(error) = fs::create_dir(&folder) {
        let is_taken = error.kind() == io::ErrorKind::AlreadyExists;
        ensure!(is_taken, "cannot create {}: {error}", folder.display());
        repeat += 1;
        folder.set_file_name(format!("{stem}-{repeat}"));
    }
    Ok(folder)
}

/// The latest incomplete run of this suite in the default place.
pub fn unfinished(suite: &Suite) -> Result<PathBuf> {
    let is_unfinished = |folder: &PathBuf| {
        let same = |info: RunInfo| {
            !info.complete && info.suite.sha256 == suite.sha256 && info.shard == suite.shard
        };
        RunInfo::read(&folder.join(RUN_JSON)).is_ok_and(same)
    };
    let folders = fs::read_dir(RESULTS).into_iter().flatten().flatten().map(|entry| entry.path());
    folders
        .filter(is_unfinished)
        .max()
        .context("results/ holds no unfinished run of this suite; name one with --out")
}
