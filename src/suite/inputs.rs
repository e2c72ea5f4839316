//! Reading the user's own input files.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::listing::{InputFile, find};
use super::{Case, CaseSettings, Source};
use crate::record::sha256;
use crate::task::{Check, Instance, LONGEST_TEXT, StoredTest, Task};

/// A file, and the hash that it had when the suite was made.
#[derive(Debug, Clone)]
pub struct HashedFile {
    pub path: PathBuf,
    pub sha256: String,
}

impl HashedFile {
    fn ensure_holds(&self, bytes: &[u8]) -> Result<()> {
        let path = self.path.display();
        ensure!(sha256(bytes) == self.sha256, "{path} has changed since the start");
        Ok(())
    }
}

fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

fn read_answer(path: &Path) -> Result<Vec<u8>> {
    let mut answer = Vec::new();
    let read = open(path)?.take(LONGEST_TEXT + 1).read_to_end(&mut answer);
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= LONGEST_TEXT, "{} is over 256 MiB", path.display());
    Ok(answer)
}

fn read_instance(
    task: &dyn Task,
    path: &Path,
    answer: Option<Vec<u8>>,
) -> Result<Box<dyn Instance>> {
    let mut file = open(path)?;
    ensure!(
        answer.is_some()
            || task.definition().is_none_or(|task| !task.is_contest || task.reference.is_some()),
        "{} has no answer beside it (.out, .ans or .a), and the task has no reference",
        path.display()
    );
    let file_name = path.file_name().map(|name| name.to_string_lossy().into_owned());
    task.read_stored(&mut file, StoredTest { file_name, answer })
        .map_err(|error| error.in_file(path))
}

/// Reads one input file, with the answer stored beside it if the task uses such.
pub fn read_input(task: &dyn Task, path: &Path) -> Result<Box<dyn Instance>> {
    let answer =
        InputFile::new(path.into(), path).answer.filter(|_| task.info().reads_stored_answers);
    read_instance(task, path, answer.as_deref().map(read_answer).transpose()?)
}

/// Reads the files of a case again, and makes sure that they are as they were.
pub fn read_again(
    task: &dyn Task,
    input: &HashedFile,
    answer: Option<&HashedFile>,
) -> Result<Box<dyn Instance>> {
    let read_unchanged = |file: &HashedFile| {
        read_answer(&file.path).and_then(|bytes| file.ensure_holds(&bytes).map(|()| bytes))
    };
    let instance = read_instance(task, &input.path, answer.map(read_unchanged).transpose()?)?;
    input.ensure_holds(&instance.text())?;
    Ok(instance)
}

/// The file as a case of `family`.
pub fn read(file: &InputFile, settings: &Arc<CaseSettings>, family: &str) -> Result<Case> {
    let task = &*settings.task;
    let hashed =
        |path: &PathBuf, bytes: &[u8]| HashedFile { path: path.clone(), sha256: sha256(bytes) };
    let bytes = file.answer.as_deref().map(read_answer).transpose()?;
    let answer = file.answer.as_ref().zip(bytes.as_ref()).map(|(path, bytes)| hashed(path, bytes));
    let instance = read_instance(task, &file.path, bytes)?;
    let (size, text) = (instance.size(), instance.text());
    let source = if file.path.is_file() {
        Source::File { input: hashed(&file.path, &text), answer }
    } else {
        // A pipe cannot be read twice.
        Source::Text(text.into())
    };
    Ok(Case {
        settings: settings.clone(),
        family: family.into(),
        name: file.name[..].into(),
        size,
        source,
    })
}

/// Reads the file as a case of the first of `tasks` whose format it has.
pub fn recognise(file: &InputFile, tasks: &[Arc<CaseSettings>]) -> Result<Case> {
    if let [settings] = tasks {
        return read(file, settings, "input");
    }
    let path = file.path.display();
    if !fs::metadata(&file.path).with_context(|| format!("cannot open {path}"))?.is_file() {
        bail!("{path} can be read only once; name its puzzle with --puzzle");
    }
    let mut refusals = String::new();
    for settings in tasks {
        match read(file, settings, "input") {
            Ok(case) => return Ok(case),
            Err(error) => refusals += &format!("\n  as {}: {error:#}", settings.task.name()),
        }
    }
    Err(anyhow!(
        "{path} is no input of any puzzle{refusals}\nFor a task of your own, name its programs \
         with --external"
    ))
}

/// Whether `paths` hold the inputs of some task other than `puzzles`. A file without a stored
/// answer is considered only if the user gave external solvers (`has_commands`).
///
/// Boggle reads any line without blanks, so only a board or a word of letters counts as a puzzle's.
/// A word is also a valid answer to itself. A folder of words with stored answers is therefore
/// Boggle's only if some answer is a valid layout of several lines.
pub fn are_of_unknown_task(
    paths: &[PathBuf],
    has_commands: bool,
    puzzles: &[Arc<dyn Task>],
) -> Result<bool> {
    let has_lines = |text: &[u8]| text.trim_ascii().contains(&b'\n');
    let is_word =
        |text: &[u8]| String::from_utf8_lossy(text).trim().chars().all(char::is_alphabetic);
    let (mut has_answers, mut is_puzzle) = (false, false);
    for path in paths {
        let files = find("".as_ref(), path, true)?.0.into_iter();
        for file in
            files.filter(|file| file.path.is_file() && (has_commands || file.answer.is_some()))
        {
            let read = |puzzle: &Arc<dyn Task>| read_instance(&**puzzle, &file.path, None).ok();
            let input = puzzles.iter().find_map(read);
            let Some(input) =
                input.filter(|input| has_lines(&input.text()) || is_word(&input.text()))
            else {
                return Ok(true);
            };
            let Some(answer) = file.answer.as_deref().map(read_answer).transpose()? else {
                continue;
            };
            let is_valid = !matches!(input.check(&answer)?, Check::Invalid(_));
            is_puzzle |=
                file.path == *path || has_lines(&input.text()) || (is_valid && has_lines(&answer));
            has_answers = true;
        }
    }
    Ok(has_answers && !is_puzzle)
}
