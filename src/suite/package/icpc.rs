//! The ICPC (Kattis) format, in its legacy version and in those since 2023.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::solutions::Solution;
use super::{Package, TASK_TIME_LIMIT, ending, entries, files_below, seconds, unknown_language};
use crate::exec::{CommandLine, Language, Launcher, Limits, Scratch, SourceCode};
use crate::solver::Expected;
use crate::suite::listing::InputFile;
use crate::suite::plan::{GroupPlan, LimitPlan, Plan, SolverPlan};
use crate::suite::prepare::run_build;
use crate::task::{Checker, CheckerStyle, Commands, CompareBy, Comparison, Judging, LONGEST_TEXT};

/// The format's usual default, in MiB.
const MEMORY_LIMIT: f64 = 2048.0;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Problem {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: Option<Words>,
    validation: Option<Words>,
    validator_flags: Option<Words>,
    limits: Option<LimitKeys>,
}

/// Times are in seconds and sizes in MiB.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LimitKeys {
    time_limit: Option<f64>,
    time_multiplier: Option<f64>,
    time_multipliers: Multipliers,
    time_resolution: Option<f64>,
    memory: Option<f64>,
    output: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Multipliers {
    ac_to_time_limit: Option<f64>,
}

/// The settings of a group or of one test.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TestKeys {
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Words>,
}

/// Written as one string or as a list.
#[derive(Default, Clone, Deserialize)]
#[serde(from = "yaml_serde::Value")]
struct Words(Vec<String>);

impl From<yaml_serde::Value> for Words {
    fn from(value: yaml_serde::Value) -> Self {
        use yaml_serde::Value;
        Self(match value {
            Value::String(text) => text.split_whitespace().map(Into::into).collect(),
            Value::Number(number) => vec![number.to_string()],
            Value::Sequence(items) => {
                items.into_iter().flat_map(|item| Self::from(item).0).collect()
            }
            _ => Vec::new(),
        })
    }
}

impl Problem {
    fn is_legacy(&self) -> bool {
        self.problem_format_version.as_ref().is_none_or(|version| version.starts_with("legacy"))
    }

    /// Whether `type` or `validation` holds this word.
    fn is(&self, word: &str) -> bool {
        self.kind
            .iter()
            .chain(&self.validation)
            .flat_map(|words| &words.0)
            .any(|known| known == word)
    }
}

pub fn is_package(folder: &Path) -> bool {
    folder.join("problem.yaml").is_file()
}

pub(super) fn read(package: &Package) -> Result<Plan> {
    let mut problem: Problem = package.yaml(&package.root.join("problem.yaml"))?;
    for (word, kind) in [
        ("interactive", "interactive"),
        ("multi-pass", "multi-pass"),
        ("submit-answer", "output-only"),
        ("score", "scored"),
    ] {
        ensure!(!problem.is(word), "it is {kind}, and gridbench runs no {kind} tasks");
    }
    let keys = problem.limits.take().unwrap_or_default();
    let icpc = Icpc { package, problem };
    let (task, groups) = icpc.task_and_groups()?;
    let bytes = |mebibytes: f64| {
        ensure!(mebibytes > 0.0, "a limit of {mebibytes} MiB; expected one above zero");
        Ok((mebibytes * f64::from(1 << 20)) as u64)
    };
    let memory = bytes(keys.memory.unwrap_or(MEMORY_LIMIT))?;
    let stated = keys.time_limit.or_else(|| icpc.time_limit_beside()).map(seconds).transpose()?;
    let given = package.options.time_limit.or(stated);
    let solvers = package.solvers(&icpc.solutions()?, given.is_none())?;
    let time =
        given.map_or_else(|| icpc.derive_time_limit(&keys, memory, &solvers, &groups), Ok)?;
    Ok(Plan {
        limits: LimitPlan { time: Some(time), memory: Some(memory) },
        output_limit: keys.output.map(bytes).transpose()?,
        task: Some(task.into()),
        solvers,
        groups,
        ..Plan::default()
    })
}

struct Icpc<'a> {
    package: &'a Package<'a>,
    problem: Problem,
}

impl Icpc<'_> {
    /// One group for each run of tests with the same folder and the same validator flags.
    fn task_and_groups(&self) -> Result<(Commands, Vec<GroupPlan>)> {
        let data = self.package.root.join("data");
        let mut tests = Vec::new();
        for part in ["sample", "secret"] {
            let mut inputs = files_below(&data.join(part))?;
            inputs.retain(|path| ending(path).eq_ignore_ascii_case("in"));
            if inputs.is_empty() && part == "secret" {
                let slip = "data/secret holds no tests; make them with the package's own tools";
                ensure!(!tests.is_empty(), slip);
                self.package.progress.say(&format!("warning: {slip}"));
            }
            for input in inputs {
                tests.push((self.validator_flags(&input, &data)?, InputFile::new(input, &data)));
            }
        }
        let validator = self.output_validator()?;
        let judging = |flags: &[String]| match validator.clone() {
            Some(command) => Ok(Judging::Checker(Checker {
                command,
                style: CheckerStyle::Kattis,
                flags: flags.into(),
            })),
            None => default_validator(flags).map(Judging::Compare),
        };
        let mut groups = Vec::new();
        for run in tests.chunk_by(|a, b| a.0 == b.0 && a.1.path.parent() == b.1.path.parent()) {
            let (flags, first) = &run[0];
            groups.push(GroupPlan {
                name: first.name.rsplit_once('/').map(|(folder, _)| folder.into()),
                files: run.iter().map(|(_, file)| file.clone()).collect(),
                judging: Some(judging(flags)?),
                ..GroupPlan::default()
            });
        }
        Ok((Commands { judging: judging(&tests[0].0)?, ..self.package.task() }, groups))
    }

    /// Those of problem.yaml, then those of the nearest file that sets any.
    fn validator_flags(&self, input: &Path, data: &Path) -> Result<Vec<String>> {
        let folders = input.ancestors().skip(1).take_while(|folder| folder.starts_with(data));
        let of_groups = folders
            .flat_map(|folder| ["test_group.yaml", "testdata.yaml"].map(|name| folder.join(name)));
        let mut flags = self.problem.validator_flags.clone().unwrap_or_default().0;
        for file in [input.with_extension("yaml")].into_iter().chain(of_groups) {
            if let Some(own) = self.package.yaml::<TestKeys>(&file)?.output_validator_args {
                flags.extend(own.0);
                break;
            }
        }
        Ok(flags)
    }

    fn output_validator(&self) -> Result<Option<CommandLine>> {
        let (root, is_custom) = (&self.package.root, self.problem.is("custom"));
        if self.problem.is_legacy() && !is_custom {
            return Ok(None);
        }
        let mut found = entries(&root.join("output_validators"));
        found.retain(|path| path.is_dir() || Language::of(path).is_some());
        // The newer folder is the program itself, unless it only wraps one.
        let newer = root.join("output_validator");
        match &entries(&newer)[..] {
            [] => {}
            [only] => found = vec![only.clone()],
            _ => found = vec![newer],
        }
        match &found[..] {
            [] if is_custom => {
                bail!("its validation is custom, but output_validators/ holds no program")
            }
            [] => Ok(None),
            [path] => self.program(path)?.ok_or_else(|| unknown_language(path)).map(Some),
            _ => bail!("it has several output validators, and gridbench runs only one"),
        }
    }

    /// Each entry of each folder in `submissions`. Only `accepted` must be right.
    fn solutions(&self) -> Result<Vec<Solution>> {
        let mut solutions = Vec::new();
        for folder in entries(&self.package.root.join("submissions")) {
            for path in entries(&folder) {
                let (command, is_right) = (self.program(&path)?, folder.ends_with("accepted"));
                solutions.push(Solution { path, command, is_right });
            }
        }
        Ok(solutions)
    }

    /// A source file, a folder of them, or a folder with the scripts `build` and `run`.
    fn program(&self, path: &Path) -> Result<Option<CommandLine>> {
        if path.join("build").is_file() || path.join("run").is_file() {
            let copy = self.package.copy(path)?;
            if copy.join("build").exists() {
                let built = run_build(
                    &CommandLine::new("./build", &copy),
                    &mut Launcher::new(self.package.cancel),
                );
                built.with_context(|| {
                    format!("the build of {} failed", self.package.relative(path))
                })?;
            }
            let run = format!("{}/run", self.package.relative(path));
            return Ok(Some(CommandLine::new(&run, self.package.workspace.path())));
        }
        let mut files = files_below(path)?;
        let is_main = |file: &PathBuf| {
            file.file_stem().is_some_and(|stem| {
                stem.eq_ignore_ascii_case("main")
                    || stem == "__main__"
                    || Some(stem) == path.file_name()
            })
        };
        files.sort_by_key(|file| !is_main(file));
        let Some(mut language) = files.iter().find_map(|file| Language::of(file)) else {
            return Ok(None);
        };
        files.retain(|file| Language::of(file) == Some(language));
        if language == Language::Python
            && self.problem.is_legacy()
            && looks_like_python_2(&files[0])
        {
            language = Language::Python2;
        }
        Ok(Some(self.package.command(path, SourceCode { language, files, flags: Vec::new() })))
    }

    /// The legacy format has no key for a time limit, so judges keep it in a file of their own.
    fn time_limit_beside(&self) -> Option<f64> {
        let read = |name| fs::read_to_string(self.package.root.join(name)).unwrap_or_default();
        let number = |text: &str| text.trim().trim_matches(['\'', '"']).parse().ok();
        let setting = |line: &str| {
            number(line.split_once('=').filter(|(key, _)| key.trim() == "timelimit")?.1)
        };
        number(&read(".timelimit"))
            .or_else(|| read("domjudge-problem.ini").lines().find_map(setting))
    }

    /// A multiple of the slowest accepted solution's time, rounded up, as the format prescribes.
    fn derive_time_limit(
        &self,
        keys: &LimitKeys,
        memory: u64,
        solvers: &[SolverPlan],
        groups: &[GroupPlan],
    ) -> Result<Duration> {
        let Package { cancel, progress, .. } = self.package;
        let limits = Limits { time: TASK_TIME_LIMIT, memory, output: LONGEST_TEXT };
        let is_accepted = |solver: &&SolverPlan| solver.expect[0].outcome == Expected::Finish;
        let (mut launcher, mut slowest) = (Launcher::new(cancel), None);
        for solver in solvers.iter().filter(is_accepted) {
            let Some(command) = &solver.command else { continue };
            progress.status(&format!("timing {}, to derive the time limit", solver.name));
            for InputFile { path, .. } in groups.iter().flat_map(|group| &group.files) {
                let input =
                    fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                let finished =
                    launcher.run(command.request(limits).reading(&Scratch::sealed(&input)?))?;
                // The run itself will report this failure.
                if !finished.succeeded() {
                    break;
                }
                slowest = slowest.max(Some((finished.usage.wall, &solver.name)));
            }
        }
        let (time, name) = slowest.context("it states no time limit, and no accepted solution runs here to derive one from; add --time-limit")?;
        let usual = if self.problem.is_legacy() { 5.0 } else { 2.0 };
        let factor =
            keys.time_multiplier.or(keys.time_multipliers.ac_to_time_limit).unwrap_or(usual);
        let step = keys.time_resolution.unwrap_or(1.0);
        let limit = seconds((time.as_secs_f64() * factor / step).ceil().max(1.0) * step)?;
        let limit_text = humantime::format_duration(limit).to_string().replace(' ', "");
        progress.say(&format!(
            "The package states no time limit. It is {limit_text}: {factor} times the slowest \
             accepted solution ({name}), rounded up. To resume or shard, add --time-limit {limit_text}"
        ));
        Ok(limit)
    }
}

/// In the legacy format, `.py` long meant Python 2.
fn looks_like_python_2(file: &Path) -> bool {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    let is_old = |line: &str| {
        let code = line.split('#').next().unwrap_or_default().trim();
        let prints =
            code.strip_prefix("print ").is_some_and(|rest| !rest.trim().starts_with(['(', '=']));
        prints || code.contains("raw_input(") || code.contains("xrange(")
    };
    !text.lines().next().is_some_and(|first| first.contains("python3")) && text.lines().any(is_old)
}

/// What the format's default output validator does with these flags.
fn default_validator(flags: &[String]) -> Result<Comparison> {
    let mut comparison = Comparison { ignore_case: true, ..Comparison::default() };
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        match flag {
            "case_sensitive" => comparison.ignore_case = false,
            "space_change_sensitive" => comparison.by = CompareBy::Bytes,
            "float_tolerance" | "float_absolute_tolerance" | "float_relative_tolerance" => {
                let error = flags
                    .next()
                    .and_then(|word| word.parse().ok())
                    .filter(|error: &f64| error.is_finite());
                let error = error.with_context(|| format!("`{flag}` needs a number after it"))?;
                let tolerance = comparison.tolerance.get_or_insert_default();
                if flag != "float_relative_tolerance" {
                    tolerance.absolute = error;
                }
                if flag != "float_absolute_tolerance" {
                    tolerance.relative = error;
                }
            }
            _ => bail!("the default output validator has no flag `{flag}`"),
        }
    }
    Ok(comparison)
}
