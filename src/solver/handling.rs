//! What surrounds one execution of a user's command: its own files, `prepare` and `output`.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};

use crate::exec::{CommandLine, Finished, Launcher, Scratch, TempFolder};
use crate::task::Instance;
use crate::text::{fill, has_placeholder, replace_bytes};

/// File systems stamp their files by a clock that may tick this slowly.
const FILE_CLOCK_TICK: Duration = Duration::from_millis(10);
/// Archivers put a file's date into their output, so every copy of an input is dated 2001.
const COPY_DATE: Duration = Duration::from_secs(1_000_000_000);

/// One input, as solvers get it.
pub struct Input {
    /// None if it is empty. Stdin is then `/dev/null`, as some programs would read even an empty file.
    pub(super) bytes: Option<Scratch>,
    /// The name of the copy that `{input}` stands for.
    file_name: String,
}

impl Input {
    pub fn of(instance: &dyn Instance) -> Result<Self> {
        let text = Some(instance.text()).filter(|text| !text.is_empty());
        let bytes = text.map(|text| Scratch::sealed(&text)).transpose();
        let bytes = bytes.context("cannot hold the input in memory")?;
        Ok(Self { bytes, file_name: instance.file_name().into() })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Handling {
    /// Runs before each execution, off the clock, in the command's folder.
    pub prepare: Option<CommandLine>,
    /// The file that holds the answer, in place of stdout.
    pub output: Option<String>,
    /// The exit codes that are no crash; None for 0 alone.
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

    /// Whether two executions at once would meet in the same files.
    pub fn uses_fixed_files(&self) -> bool {
        let is_private = |text: &str| ["tmp", "input"].iter().any(|key| has_placeholder(text, key));
        !self.prepare.iter().map(CommandLine::text).chain(self.output.as_deref()).all(is_private)
    }

    pub fn accepts(&self, code: i32) -> bool {
        self.exit_codes.as_deref().unwrap_or(&[0]).iter().any(|&known| i32::from(known) == code)
    }

    /// Prepares an execution of `command`, has `start` run it, and puts its answer into `stdout`.
    /// No more than one byte over `longest` is read from an `output` file.
    pub(super) fn run(
        &self,
        command: &CommandLine,
        input: &Input,
        longest: u64,
        launcher: &mut Launcher,
        start: impl FnOnce(&CommandLine, &mut Launcher) -> Result<Finished>,
    ) -> Result<Finished> {
        let uses = |key| command.has_placeholder(key) || self.has_placeholder(key);
        let folder =
            (uses("tmp") || uses("input")).then(|| TempFolder::new(launcher)).transpose()?;
        let root =
            folder.as_ref().map(|folder| folder.path().to_string_lossy()).unwrap_or_default();
        let (tmp, inputs) = (format!("{root}/tmp"), format!("{root}/input/"));
        if let Some(folder) = &folder {
            fs::create_dir(&tmp).with_context(|| format!("cannot create {tmp}"))?;
            if uses("input") {
                // Each execution gets its own copy, which it may change or remove.
                let bytes = input.bytes.as_ref().map(Scratch::read).transpose()?;
                let copy = folder
                    .write(&format!("input/{}", input.file_name), &bytes.unwrap_or_default())?;
                File::open(copy)?.set_modified(UNIX_EPOCH + COPY_DATE)?;
            }
        }
        let values = [("tmp", &*tmp), ("input", &format!("{inputs}{}", input.file_name))];
        let (command, Self { prepare, output, .. }) =
            (command.filled(&values), self.filled(&values));

        // A file that an earlier execution left is the answer only if this execution writes it again.
        let output = output.map(|path| command.folder().join(path));
        let is_fixed = |path: &&Path| folder.is_none() || !path.starts_with(&*root);
        let before = output.as_deref().filter(is_fixed).and_then(last_change);
        if before.is_some() {
            std::thread::sleep(FILE_CLOCK_TICK);
        }
        if let Some(prepare) = prepare {
            let prepare = prepare.in_folder(command.folder()).with_env(command.env().to_vec());
            prepare.run_untimed(launcher).context("its `prepare` failed")?;
        }
        let mut finished = start(&command, launcher)?;
        if let Some(path) =
            output.filter(|_| finished.exit_code().is_some_and(|code| self.accepts(code)))
        {
            let given = self.output.as_deref().unwrap_or_default();
            let is_written = last_change(&path).is_some_and(|now| Some(now) != before);
            ensure!(is_written, "it did not write its `output` file, {given}");
            finished.stdout.clear();
            let read = File::open(path).and_then(|file| {
                file.take(longest.saturating_add(1)).read_to_end(&mut finished.stdout)
            });
            read.with_context(|| format!("cannot read its `output` file, {given}"))?;
        }
        if folder.is_some() {
            // A program may print these paths, and they differ from one execution to the next.
            finished.stdout =
                replace_bytes(&replace_bytes(&finished.stdout, &tmp, "{tmp}"), &inputs, "");
        }
        Ok(finished)
    }
}

/// None unless `path` is a regular file.
fn last_change(path: &Path) -> Option<(i64, i64)> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some((file.ctime(), file.ctime_nsec()))
}
