//! What surrounds one execution of a user's command: its own files, `prepare` and `output`.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use crate::exec::{CommandLine, End, Finished, Scratch, TempFolder};
use crate::task::Instance;
use crate::text::{fill, has_placeholder};

/// File systems stamp their files by a clock that may tick this slowly.
const FILE_CLOCK_TICK: Duration = Duration::from_millis(10);
/// Archivers put a file's date into their output, so every copy of an input is dated 2001.
const COPY_DATE: Duration = Duration::from_secs(1_000_000_000);

/// One input, as solvers get it.
pub struct Input {
    pub(super) puzzle: String,
    /// None if it is empty. Stdin is then `/dev/null`, which tells a program that it has no input.
    pub(super) bytes: Option<Scratch>,
    /// The name of the copy that `{input}` stands for.
    file_name: String,
}

impl Input {
    pub fn of(puzzle: &str, instance: &dyn Instance) -> Result<Self> {
        let text = Some(instance.text()).filter(|text| !text.is_empty());
        let bytes = text.map(|text| Scratch::sealed(&text)).transpose();
        let bytes = bytes.context("cannot hold the input in memory")?;
        Ok(Self { puzzle: puzzle.into(), bytes, file_name: instance.file_name().into() })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Handling {
    /// Runs before each execution, off the clock, in the command's folder.
    pub prepare: Option<CommandLine>,
    /// The file that holds the answer, in place of stdout.
    pub output: Option<String>,
    /// The exit codes that mean success; None for 0 alone.
    pub exit_codes: Option<Vec<u8>>,
}

impl Handling {
    /// With each `{key}` replaced by its value.
    pub fn filled(&self, values: &[(&str, &str)]) -> Self {
        Self {
            prepare: self.prepare.as_ref().map(|command| command.filled(values)),
            output: self.output.as_ref().map(|path| fill(path, values)),
            exit_codes: self.exit_codes.clone(),
        }
    }

    pub fn has_placeholder(&self, key: &str) -> bool {
        self.prepare.iter().any(|command| command.has_placeholder(key))
            || self.output.iter().any(|path| has_placeholder(path, key))
    }

    /// Whether two executions at once might use the same files.
    pub fn uses_fixed_files(&self) -> bool {
        let mut texts = self.prepare.iter().map(CommandLine::text).chain(self.output.as_deref());
        texts.any(|text| !has_placeholder(text, "tmp"))
    }

    pub fn accepts(&self, code: i32) -> bool {
        self.exit_codes.as_deref().unwrap_or(&[0]).iter().any(|&known| i32::from(known) == code)
    }

    /// Prepares an execution of `command`, has `start` run it, and puts its answer into `stdout`.
    pub(super) fn run(
        &self,
        command: &CommandLine,
        input: &Input,
        start: impl FnOnce(&CommandLine) -> Result<Finished>,
    ) -> Result<Finished> {
        let uses = |key| command.has_placeholder(key) || self.has_placeholder(key);
        if !uses("tmp") && !uses("input") {
            return self.run_filled(command, None, start);
        }
        let folder = TempFolder::new()?;
        let root = folder.path().display();
        let (tmp, inputs) = (format!("{root}/tmp"), format!("{root}/input/"));
        let copy = format!("{inputs}{}", input.file_name);
        fs::create_dir(&tmp).with_context(|| format!("cannot create {tmp}"))?;
        if uses("input") {
            // Each execution gets its own copy, which it may change or remove.
            let bytes = input.bytes.as_ref().map(Scratch::read).transpose()?.unwrap_or_default();
            File::open(folder.write(&copy, &bytes)?)?.set_modified(UNIX_EPOCH + COPY_DATE)?;
        }
        let values = [("tmp", &*tmp), ("input", &*copy)];
        let (handling, command) = (self.filled(&values), command.filled(&values));
        let mut finished = handling.run_filled(&command, Some(folder.path()), start)?;
        // A program may print these paths, and they differ from one execution to the next.
        finished.stdout = finished.stdout.replace(&tmp, "{tmp}").replace(&inputs, "");
        Ok(finished)
    }

    /// Like `run`, once the placeholders are filled. `own_folder` was made for this execution.
    fn run_filled(
        &self,
        command: &CommandLine,
        own_folder: Option<&Path>,
        start: impl FnOnce(&CommandLine) -> Result<Finished>,
    ) -> Result<Finished> {
        // A file that an earlier execution left is the answer only if this one writes it again.
        let output = self.output.as_ref().map(|path| command.folder().join(path));
        let is_own = |path: &Path| own_folder.is_some_and(|folder| path.starts_with(folder));
        let before = output.as_deref().filter(|path| !is_own(path)).and_then(last_change);
        if before.is_some() {
            std::thread::sleep(FILE_CLOCK_TICK);
        }
        if let Some(prepare) = &self.prepare {
            let prepare = prepare.in_folder(command.folder()).with_env(command.env().to_vec());
            prepare.run_untimed().context("its `prepare` failed")?;
        }
        let mut finished = start(command)?;
        let has_answered = matches!(finished.usage.end, End::Exited(code) if self.accepts(code));
        if let Some(path) = output.filter(|_| has_answered) {
            let is_written = last_change(&path).is_some_and(|now| Some(now) != before);
            ensure!(is_written, "it did not write its `output` file, {}", path.display());
            finished.take_output_from(&path).context("cannot read its `output` file")?;
        }
        Ok(finished)
    }
}

/// None unless `path` is a regular file.
fn last_change(path: &Path) -> Option<(i64, i64)> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.ctime(), file.ctime_nsec()))
}
