//! A user's command: split as a shell would, run without one.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use itertools::Itertools;

use super::source::{self, BUILD_LIMITS, Built, SourceCode};
use super::{Limits, Request, shell};
use crate::text::{fill, has_placeholder};

/// Arguments with these endings are taken to be part of the program.
const SCRIPTS: [&str; 26] = [
    "awk", "bash", "bc", "cjs", "clj", "dart", "exs", "go", "groovy", "hs", "jar", "java", "jl",
    "js", "kts", "lisp", "lua", "mjs", "php", "pl", "py", "r", "rb", "sed", "sh", "ts",
];

#[derive(Clone, Default, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct CommandLine {
    text: String,
    program: String,
    arguments: Vec<String>,
    /// Where it runs.
    folder: PathBuf,
    /// Set on top of the environment that gridbench was given.
    env: Vec<(String, String)>,
    /// Source code to build and run. If it is set, `program` is only a label.
    source: Option<SourceCode>,
    /// What its source code was built into. Clones share it.
    built: Arc<OnceLock<Arc<Built>>>,
}

/// Without its paths, which differ between the machines of a sharded run.
impl fmt::Debug for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (&self.text, &self.env).fmt(f)
    }
}

impl TryFrom<String> for CommandLine {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text)
    }
}

impl CommandLine {
    /// A command that runs in the working folder.
    pub fn parse(text: &str) -> Result<Self, String> {
        let words = shlex::split(text).filter(|_| !text.contains('\0')).ok_or_else(|| {
            format!("the command `{text}` has an unclosed quote or a stray character")
        })?;
        let (program, arguments) = words.split_first().ok_or("the command is empty")?;
        let folder = std::env::current_dir()
            .map_err(|error| format!("cannot find the working folder: {error}"))?;
        Ok(Self { text: text.into(), arguments: arguments.into(), ..Self::new(program, &folder) })
    }

    /// A program without arguments. `folder` is absolute.
    pub fn new(program: &str, folder: &Path) -> Self {
        let (text, program) = (program.into(), program.into());
        Self { text, program, folder: folder.into(), ..Self::default() }
    }

    /// Runs `source`, whatever the first word says.
    pub fn with_source(self, source: SourceCode) -> Self {
        Self { source: Some(source), built: Arc::default(), ..self }
    }

    pub fn with_env(mut self, env: impl IntoIterator<Item = (String, String)>) -> Self {
        self.env.extend(env);
        self
    }

    /// The same command in another absolute folder. A source file is then built from there.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { folder: folder.into(), built: Arc::default(), ..self.clone() }
    }

    /// As the user wrote it.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn env(&self) -> &[(String, String)] {
        &self.env
    }

    /// Whether `stderr` says that it filled a heap that was sized by its memory limit.
    pub fn filled_its_heap(&self, stderr: &str) -> bool {
        self.built.get().is_some_and(|built| built.filled_its_heap(stderr))
    }

    /// Whether `{key}` appears in its words or its environment.
    pub fn has_placeholder(&self, key: &str) -> bool {
        let values = self.env.iter().map(|(_, value)| value);
        let mut words = [&self.program].into_iter().chain(&self.arguments).chain(values);
        words.any(|word| has_placeholder(word, key))
    }

    /// With each `{key}` replaced by its value, which never splits a word.
    pub fn filled(&self, values: &[(&str, &str)]) -> Self {
        let mut line = self.clone();
        line.program = fill(&self.program, values);
        line.arguments.iter_mut().for_each(|word| *word = fill(word, values));
        line.env.iter_mut().for_each(|(_, value)| *value = fill(value, values));
        if line.program != self.program {
            line.built = Arc::default();
        }
        if (&line.program, &line.arguments) != (&self.program, &self.arguments) {
            let words = [&line.program].into_iter().chain(&line.arguments);
            line.text = shlex::try_join(words.map(String::as_str)).unwrap_or(line.text);
        }
        line
    }

    /// The program's file: relative to the folder if its name has a slash, or else on `PATH`.
    fn find_program(&self) -> Option<PathBuf> {
        let own_path = self.env.iter().rfind(|(name, _)| name == "PATH");
        let path = own_path.map(|(_, path)| path.into()).or_else(|| std::env::var_os("PATH"));
        which::which_in(&self.program, path, &self.folder).ok()
    }

    /// What is still to be built: the source file that the first word names, unless that word can
    /// be run as it is.
    pub fn unbuilt_source(&self) -> Option<SourceCode> {
        if self.built.get().is_some() {
            return None;
        }
        let file = self.folder.join(&self.program);
        let can_run = self.find_program().is_some_and(|program| source::is_program(&program));
        let is_source = file.is_file() && !can_run;
        self.source.clone().or_else(|| SourceCode::of(file).filter(|_| is_source))
    }

    /// From now on, this command and its clones run `built`.
    pub fn use_build(&self, built: Arc<Built>) {
        self.built.get_or_init(|| built);
    }

    /// What to tell a user who seems to expect a shell. The command still runs, as it is written.
    pub fn shell_warning(&self) -> Option<String> {
        let (text, syntax) = (&self.text, shell::find_syntax(&self.text)?);
        let quoted = shlex::try_quote(text).ok()?;
        Some(format!(
            "no shell runs `{text}`, so `{syntax}` is plain text; if you want one, write: sh -c {quoted}"
        ))
    }

    /// The files that make up the program, or why it cannot run.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        if let Some(built) = self.built.get() {
            return Ok(built.files.clone());
        }
        if let Some(source) = self.unbuilt_source() {
            return Ok(source.files);
        }
        let name = &self.program;
        let Some(program) = self.find_program() else {
            let local = self.folder.join(name);
            if local.is_file() && !name.contains('/') {
                bail!("command not found: `{name}`; write `./{name}` for the file in this folder");
            } else if local.exists() && name.contains('/') {
                bail!("`{name}` is not an executable file");
            } else if let Some(source) = SourceCode::of(local) {
                bail!("the source file {} does not exist", source.files[0].display());
            }
            bail!("command not found: `{name}`");
        };
        if let Some(line) = source::first_line(&program) {
            let interpreter = line.split([' ', '\t']).next().unwrap_or_default();
            if !self.folder.join(interpreter).exists() {
                bail!("`{name}` asks for the interpreter {interpreter:?}, which does not exist");
            }
        }
        Ok([program].into_iter().chain(self.named_programs()).unique().collect())
    }

    /// The scripts and programs that the arguments name, also within a line for `sh -c`.
    fn named_programs(&self) -> impl Iterator<Item = PathBuf> {
        let separates = |letter: char| letter.is_whitespace() || "|&;()<>'\"=".contains(letter);
        let is_code = |path: &PathBuf| {
            let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            path.is_file() && (SCRIPTS.contains(&ending.as_str()) || source::is_program(path))
        };
        let words = self.arguments.iter();
        let names =
            words.flat_map(move |word| [word.as_str()].into_iter().chain(word.split(separates)));
        names.map(|name| self.folder.join(name)).filter(is_code)
    }

    /// Whether both run the same script or program of their own folders, with any arguments.
    pub fn is_same_program(&self, other: &Self) -> bool {
        let own_file = |command: &Self| {
            Some(command.files().ok()?.last()?.strip_prefix(&command.folder).ok()?.to_owned())
        };
        self.text == other.text || own_file(self).is_some_and(|file| Some(file) == own_file(other))
    }

    /// Runs a step such as a build. An error ends with the last of what it printed.
    pub fn run_untimed(&self) -> Result<()> {
        const MOST_BYTES: usize = 2000;
        if let Some(source) = self.unbuilt_source() {
            self.use_build(source.build()?.into());
        }
        self.files()?;
        let finished = Request { deep_stack: false, ..self.request(BUILD_LIMITS) }.run()?;
        if !finished.succeeded() {
            let stdout = &finished.stdout[finished.stdout.len().saturating_sub(MOST_BYTES)..];
            let said = String::from_utf8_lossy(stdout) + finished.usage.stderr_tail.as_str();
            bail!("`{}`: {}\n{}", self.text, finished.ending(), said.trim_end());
        }
        Ok(())
    }

    pub fn request(&self, limits: Limits) -> Request {
        let mut words = match self.built.get() {
            Some(built) => built.words(limits.memory),
            None => vec![self.find_program().unwrap_or_else(|| self.program.clone().into()).into()],
        };
        words.extend(self.arguments.iter().map(OsString::from));
        let (folder, env) = (Some(self.folder.clone().into()), self.env.clone());
        Request { folder, env, deep_stack: true, ..Request::new(words, limits) }
    }
}
