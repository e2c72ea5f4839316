//! Which files of a folder are tests, and where their answers are.
//!
//! The tests of a folder are its `.in` files. If it has none, they are all its files but answers
//! and READMEs. Hidden files and gridbench's own results are never looked at.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use super::dataset::MANIFEST;
use crate::progress;
use crate::record::{FAILURES, RUN_FILES, RUN_JSON};
use crate::text::printable;

/// The endings of a stored answer, the most trusted first.
const ANSWERS: [&str; 3] = ["ans", "a", "out"];

/// An input file, with the name that its case gets.
#[derive(Debug, Clone)]
pub struct InputFile {
    pub path: PathBuf,
    pub name: String,
    pub answer: Option<PathBuf>,
}

impl InputFile {
    /// Named by its path below `root`.
    pub fn new(path: PathBuf, root: &Path) -> Self {
        Self { name: case_name(&path, root), answer: stored_answer(&path), path }
    }
}

pub fn case_name(path: &Path, root: &Path) -> String {
    let below = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    let name = below.strip_suffix(".in").unwrap_or(&below).trim();
    if name.is_empty() { "input".into() } else { printable(name) }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `X.ans`, `X.a` or `X.out` beside the input; for one in the folder `in`, also `out/X.out`.
fn stored_answer(input: &Path) -> Option<PathBuf> {
    let (folder, name) = (input.parent()?, input.file_name()?);
    let beside = ANSWERS.iter().flat_map(|ending| {
        let appended = folder.join(format!("{}.{ending}", name.display()));
        [appended, input.with_extension(ending), input.with_extension(ending.to_uppercase())]
    });
    let in_out = folder
        .ends_with("in")
        .then(|| folder.with_file_name("out").join(name).with_extension("out"));
    beside.chain(in_out).find(|answer| answer != input && answer.is_file())
}

/// The inputs that `path` gives: a file, a folder or a glob, starting from `folder`. It says which
/// files were passed over.
pub fn list(folder: &Path, path: &Path, with_answers: bool) -> Result<Vec<InputFile>> {
    let (tests, others) = find(folder, path, with_answers)?;
    if !others.is_empty() {
        let (names, more) =
            (others.iter().take(8).join(", "), if others.len() > 8 { " and more" } else { "" });
        progress::say_once(format!(
            "In {}, passed over {names}{more}",
            folder.join(path).display()
        ));
    }
    Ok(tests)
}

/// The inputs, and the names of the files that are neither inputs nor their answers.
pub fn find(
    folder: &Path,
    path: &Path,
    with_answers: bool,
) -> Result<(Vec<InputFile>, Vec<String>)> {
    let whole = folder.join(path);
    let input = |path: PathBuf, root: &Path| {
        let file = InputFile::new(path, root);
        InputFile { answer: file.answer.filter(|_| with_answers), ..file }
    };
    let (root, starts) = if whole.is_dir() {
        (whole.clone(), vec![whole.clone()])
    } else if !whole.exists() && is_glob(path) {
        let fixed: PathBuf = path.iter().take_while(|part| !is_glob(part.as_ref())).collect();
        (folder.join(fixed), expand(folder, path)?)
    } else {
        return Ok((vec![input(whole.clone(), whole.parent().unwrap_or(&whole))], Vec::new()));
    };
    let mut files = BTreeSet::new();
    for start in starts {
        files.extend(files_below(&start)?.into_iter().filter(|file| !is_result(file, &root)));
    }
    let has_in_files = files.iter().any(|file| ending(file) == "in");
    let is_test =
        |file: &&PathBuf| if has_in_files { ending(file) == "in" } else { !is_aside(file) };
    let tests = Vec::from_iter(files.iter().filter(is_test).map(|file| input(file.clone(), &root)));

    for used in tests.iter().flat_map(|test| test.answer.iter().chain([&test.path])) {
        files.remove(used);
    }
    Ok((tests, files.iter().map(|file| case_name(file, &root)).collect()))
}

fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '['])
}

fn expand(folder: &Path, pattern: &Path) -> Result<Vec<PathBuf>> {
    let start = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches = glob::glob_with(&start.join(pattern).to_string_lossy(), options);
    let matches = matches.with_context(|| format!("`{}` is no glob", pattern.display()))?;
    let matches: Vec<PathBuf> = matches.collect::<Result<_, _>>()?;
    ensure!(!matches.is_empty(), "no file matches `{}`", pattern.display());
    // `glob` drops a leading `./`. It is put back, so that the paths still start with their root.
    let dot = if folder.join(pattern).starts_with(".") { "." } else { "" };
    Ok(matches.iter().map(|path| Path::new(dot).join(path)).collect())
}

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The file itself, or the files in a folder and its subfolders, in order and without hidden ones.
pub(super) fn files_below(path: &Path) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match entry {
            Ok(entry) => files.extend(entry.file_type().is_file().then(|| entry.into_path())),
            Err(error) => {
                // A link to nowhere matters only if it was to be a test.
                let path = error.path().unwrap_or(path);
                let is_harmless = !path.exists() && ending(path) != "in";
                ensure!(is_harmless, "cannot read {}: {error}", path.display());
            }
        }
    }
    Ok(files)
}

/// Whether the file is an answer or a README.
fn is_aside(file: &Path) -> bool {
    let is_readme = file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    is_readme || ANSWERS.contains(&&*ending(file))
}

/// Whether the file is part of a run, a manifest, or a failure that gridbench saved below `root`.
fn is_result(file: &Path, root: &Path) -> bool {
    // A user who names a path inside a run's `failures` wants the inputs there.
    let wants_failures = root.iter().any(|part| part == FAILURES);
    let is_ours = |path: &Path| {
        let is_of_run = RUN_FILES.iter().any(|name| path.ends_with(name));
        (is_of_run && path.with_file_name(RUN_JSON).exists())
            || (!wants_failures && path.join("reason.txt").exists())
    };
    file.ends_with(MANIFEST) || file.ancestors().take_while(|path| *path != root).any(is_ours)
}
