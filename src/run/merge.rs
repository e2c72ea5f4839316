//! Writing the run that several shards make up.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::store::lock_folder;
use crate::files;
use crate::record::{self, CALIBRATION, FAILURES, PROFILES, RUN_JSON, TIMINGS};
use crate::record::{Run, RunInfo, write_calibration};

/// Joins `shards` in `out`, and returns the run with the lock on its folder. The stored `run.json`
/// says incomplete until the caller writes the returned one. Until then, the merge can be repeated.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<(Run, File)> {
    let runs: Vec<Run> = shards.iter().map(|path| Run::open(path)).collect::<Result<_>>()?;
    let folders = Vec::from_iter(runs.iter().map(|run| run.path.clone()));
    let (info, rows, calibration) = record::join(runs)?;

    let lock = lock_folder(out)?;
    let (run_json, unfinished) = (out.join(RUN_JSON), RunInfo { complete: false, ..info.clone() });
    ensure!(
        !run_json.exists() || RunInfo::read(&run_json).is_ok_and(|stored| stored == unfinished),
        "{} already holds a run, and a run is never overwritten",
        out.display()
    );
    unfinished.write(&run_json)?;
    files::replace_with(&out.join(TIMINGS), |file| record::write_rows(file, &rows))?;
    files::replace_with(&out.join(CALIBRATION), |file| write_calibration(file, &calibration))?;
    for folder in &folders {
        let kept = [FAILURES, PROFILES].map(|name| folder.join(name));
        for entry in kept.iter().filter(|kept| kept.is_dir()).flat_map(WalkDir::new) {
            let entry = entry?;
            let copy = out.join(entry.path().strip_prefix(folder)?);
            if entry.file_type().is_file() {
                files::replace(&copy, fs::read(entry.path())?)?;
            } else if entry.path().is_dir() {
                files::create_folder(&copy)?;
            }
        }
    }
    Ok((Run { path: out.into(), info: Some(info), rows, calibration }, lock))
}
