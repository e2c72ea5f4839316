//! A suite's inputs as files, with a manifest.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::{Case, Source, Suite};
use crate::exec::ensure_not_interrupted;
use crate::files::{self, OwnFiles, sha256};
use crate::progress;
use crate::record::{csv_line, file_name};

pub const MANIFEST: &str = "manifest.csv";
const COLUMNS: [&str; 9] =
    ["puzzle", "family", "case", "size", "seed", "input_sha256", "file", "bytes", "optimum"];

fn file_of(case: &Case) -> String {
    format!("{}/{}.in", file_name(case.puzzle()), file_name(&case.name))
}

/// Writes each case to `out/PUZZLE/CASE.in` on the current rayon pool, then the manifest. If the
/// suite `is_whole`, it also removes the inputs that gridbench wrote there for an earlier suite.
pub fn write(suite: &Suite, is_whole: bool, out: &Path) -> Result<()> {
    files::create_folder(out)?;
    remove_manifest(out)?;
    progress::begin(suite.cases.len() as u64, 0);
    let own = OwnFiles::read(out);
    let write_one = |case: &Case| {
        ensure_not_interrupted()?;
        let instance = case.instance()?;
        let (text, file) = (instance.text(), file_of(case));
        own.write(&out.join(&file), &text)?;
        progress::step(&case.name);
        csv_line([
            case.puzzle(),
            &case.family,
            &case.name,
            &case.size.to_string(),
            &case.seed().map(|seed| seed.to_string()).unwrap_or_default(),
            &sha256(&text),
            &file,
            &text.len().to_string(),
            &instance.planted_optimum().map(|optimum| optimum.to_string()).unwrap_or_default(),
        ])
    };
    let lines = suite.cases.par_iter().map(write_one);
    let lines = lines.collect::<Result<Vec<_>>>()?.concat();

    let mut in_use = HashSet::new();
    for case in &suite.cases {
        in_use.insert(fs::canonicalize(out.join(file_of(case)))?);
        if let Source::File { input, .. } = &case.source {
            in_use.insert(fs::canonicalize(&input.path)?);
        }
    }
    let is_in_use = |path: &Path| path.canonicalize().is_ok_and(|path| in_use.contains(&path));
    OwnFiles::read(out).retain(|path| !is_whole || is_in_use(path))?;
    files::replace(&out.join(MANIFEST), [csv_line(COLUMNS)?, lines].concat())
}

/// Removes an earlier manifest, which new inputs would make wrong. The inputs that it lists with a
/// seed were generated, so they are first recorded as gridbench's own files.
fn remove_manifest(out: &Path) -> Result<()> {
    let (path, own) = (out.join(MANIFEST), OwnFiles::read(out));
    let manifest = fs::read(&path).unwrap_or_default();
    if !manifest.starts_with(COLUMNS.join(",").as_bytes()) {
        return files::ensure_unused(out, [MANIFEST]);
    }
    for row in csv::Reader::from_reader(&manifest[..]).into_records().flatten() {
        let (seed, hash, file) = (&row[4], &row[5], &row[6]);
        if !seed.is_empty() {
            own.record(&out.join(file), hash)?;
        }
    }
    files::remove(&path)
}
