//! The Polish Olympiad's format, as sinol-make reads it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use yaml_serde::{Mapping, Value};

use super::solutions::Solution;
use super::{Keys, Package, ending, ensure_only, entries, file_name, seconds, unknown_language};
use crate::exec::{BUILD_LIMITS, CommandLine, Language, SourceCode};
use crate::progress;
use crate::suite::listing::InputFile;
use crate::suite::plan::{ContestGroup, GroupPlan, Plan};
use crate::suite::prepare::build_sources;
use crate::suite::values::{Placed, Size, Time};
use crate::task::{Checker, CheckerStyle, Commands, CompareBy, Comparison, Judging};

/// Files in `prog/` with these endings are not programs.
const NO_PROGRAMS: [&str; 6] = ["", "e", "h", "hpp", "o", "txt"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    title: Value,
    sinol_task_id: Option<String>,
    #[serde(flatten)]
    limits: LimitKeys,
    /// By a solution's ending.
    override_limits: BTreeMap<String, LimitKeys>,
    /// By a solution's ending: one argument or a list.
    extra_compilation_args: BTreeMap<String, Value>,
    sinol_expected_scores: Option<BTreeMap<String, ExpectedScore>>,
    sinol_total_score: Option<f64>,
    #[serde(flatten)]
    other: Mapping,
}

impl Keys for Config {
    fn check(&self) -> Result<()> {
        // `extra_*files` can be ignored, since every file of prog/ is available to a solution.
        let harmless = "title_* scores subtask_dependencies extra_*files fake_time num_processes \
            testrun_soc sinol_contest_type sinol_latex_compiler sinol_static_tests \
            sinol_undocumented_*";
        ensure_only(&self.other, harmless)
    }
}

/// Times are in ms and memory in KiB. The tables are by group or by test.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LimitKeys {
    time_limit: Option<f64>,
    time_limits: Mapping,
    memory_limit: Option<f64>,
    memory_limits: Mapping,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ExpectedScore {
    points: f64,
    /// By group: a status, or a table that holds one.
    expected: Mapping,
}

struct Test {
    /// As `1a` in `abc1a.in`.
    id: String,
    group: u64,
    file: InputFile,
}

pub fn is_package(folder: &Path) -> bool {
    folder.join("config.yml").is_file() && folder.join("prog").is_dir()
}

pub(super) fn read(package: &Package) -> Result<Plan> {
    let config: Config = package.yaml(&package.root.join("config.yml"))?;
    let mut programs = entries(&package.root.join("prog"));
    programs.retain(|path| path.is_file() && !NO_PROGRAMS.contains(&ending(path)));
    // Of several model solutions, sinol-make's users expect the one in C++.
    programs.sort_by_key(|path| {
        (Language::of(path) != Some(Language::Cpp), Language::of(path).is_none())
    });
    let id = task_id(package, &config, &programs)?;
    let folder = package.copy(&package.root.join("prog"))?;
    let sinol = Sinol { package, config, programs, id, folder };
    if let Some(interactor) = sinol.program("soc") {
        bail!(
            "it is interactive ({}), and gridbench runs no interactive tasks",
            package.relative(interactor)
        );
    }
    let solutions = sinol.solutions();
    let task = sinol.task(&solutions)?;
    let tests = sinol.tests()?;
    let (time_limit, memory_limit) = sinol.config.limits.of(None)?;
    Ok(Plan {
        about: sinol.config.title.as_str().unwrap_or_default().into(),
        time_limit,
        memory_limit,
        cases: sinol.groups(&tests, &solutions)?,
        solvers: package.solvers(&solutions, false)?,
        task: Some(task.into()),
        ..Plan::default()
    })
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The stated id, or the folder's name. For a folder that was renamed, the shortest program name.
fn task_id(package: &Package, config: &Config, programs: &[PathBuf]) -> Result<String> {
    let stems = || programs.iter().map(|path| stem(path));
    let named_like_folder = stems().find(|stem| package.root.ends_with(stem));
    let id = config
        .sinol_task_id
        .as_deref()
        .or(named_like_folder)
        .or(stems().min_by_key(|stem| stem.len()));
    Ok(id.context("prog/ holds no programs")?.into())
}

struct Sinol<'a> {
    package: &'a Package<'a>,
    config: Config,
    programs: Vec<PathBuf>,
    id: String,
    /// The copy of `prog/`, in which the programs run.
    folder: PathBuf,
}

impl Sinol<'_> {
    /// The program whose name is the task's id and then `suffix`.
    fn program(&self, suffix: &str) -> Option<&PathBuf> {
        self.programs.iter().find(|path| stem(path).strip_prefix(&self.id) == Some(suffix))
    }

    /// A program that is built as sinol-make builds it, with `extra` flags. None for an unknown language.
    fn command(&self, path: &Path, extra: Vec<OsString>) -> Option<CommandLine> {
        let mut source = SourceCode::of(path.into())?;
        source.flags = match source.language {
            Language::Rust => vec!["--edition=2024".into()],
            _ => vec!["-O3".into(), "-UONLINE_JUDGE".into()],
        };
        source.flags.extend(extra);
        Some(self.package.command(path, source, &self.folder))
    }

    /// Programs named like `abc.cpp`, `abc2.cpp`, `abcs1.cpp` (slow) or `abcb1_greedy.cpp` (bad).
    fn solutions(&self) -> Vec<Solution> {
        let is_solution = |path: &&PathBuf| {
            let Some(rest) = stem(path).strip_prefix(&self.id) else { return false };
            let rest = rest.strip_prefix(['s', 'b']).unwrap_or(rest);
            let rest = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
            rest.is_empty() || rest.starts_with('_')
        };
        let solution = |path: &PathBuf| Solution {
            path: path.clone(),
            command: self.command(path, self.extra_arguments(path)),
            is_right: Some(path) == self.program("") || self.has_full_points(path),
        };
        self.programs.iter().filter(is_solution).map(solution).collect()
    }

    /// An argument that names a file in `prog/` becomes its path.
    fn extra_arguments(&self, solution: &Path) -> Vec<OsString> {
        let Some(given) = self.config.extra_compilation_args.get(ending(solution)) else {
            return Vec::new();
        };
        let given = given.as_sequence().map_or(std::slice::from_ref(given), Vec::as_slice);
        let argument = |word: &str| {
            let file = self.package.root.join("prog").join(word);
            if file.exists() { file.into() } else { word.into() }
        };
        given.iter().filter_map(Value::as_str).map(argument).collect()
    }

    /// `OK` in every group is not enough, since a checker may say `OK` and give part of the points.
    fn has_full_points(&self, solution: &Path) -> bool {
        let score_of =
            |path: &Path| self.config.sinol_expected_scores.as_ref()?.get(&file_name(path));
        let of_model = self.program("").and_then(|model| Some(score_of(model)?.points));
        let full = of_model.or(self.config.sinol_total_score).unwrap_or(100.0);
        let is_ok = |result: &Value| result.get("status").unwrap_or(result).as_str() == Some("OK");
        score_of(solution)
            .is_some_and(|score| score.points >= full && score.expected.values().all(is_ok))
    }

    fn task(&self, solutions: &[Solution]) -> Result<Commands> {
        let judging = match self.program("chk") {
            Some(path) => Judging::Checker(Checker {
                command: self.command(path, Vec::new()).ok_or_else(|| unknown_language(path))?,
                style: CheckerStyle::Sinol,
                flags: Vec::new(),
            }),
            None => Judging::Compare(Comparison { by: CompareBy::Lines, ..Comparison::default() }),
        };
        let model = solutions.iter().find(|solution| Some(&solution.path) == self.program(""));
        Ok(Commands {
            reference: model.and_then(|model| model.command.clone()),
            judging,
            ..self.package.task()
        })
    }

    /// The tests in `in/` after the generator has run, each with its answer from `out/`, if any.
    fn tests(&self) -> Result<Vec<Test>> {
        let Package { root, .. } = self.package;
        let (folder, task) = (self.generate()?, &self.id);
        let mut tests = Vec::new();
        for path in entries(&folder).into_iter().filter(|path| ending(path) == "in") {
            let name = file_name(&path);
            let id = stem(&path).strip_prefix(task).unwrap_or_default().to_owned();
            let digits = id.split(|letter: char| !letter.is_ascii_digit()).next();
            let Some(number) = digits.and_then(|digits| digits.parse().ok()) else {
                progress::say(format!("Passed over {name}: a test is named as {task}1a.in"));
                continue;
            };
            // If the generator has changed a stored input, the stored answer is that of the old one.
            let stored = root.join("in").join(&name);
            let is_changed = path != stored
                && fs::read(stored).is_ok_and(|old| fs::read(&path).is_ok_and(|new| new != old));
            let answer = root.join("out").join(&name).with_extension("out");
            let answer = Some(answer).filter(|answer| answer.is_file() && !is_changed);
            let group = if id.ends_with("ocen") { 0 } else { number };
            let file = InputFile { answer, ..InputFile::new(path, &folder) };
            tests.push(Test { id, group, file });
        }
        ensure!(
            !tests.is_empty(),
            "it has no tests in in/, and no prog/{task}ingen that writes any"
        );
        tests.sort_by_key(|test| test.group);
        Ok(tests)
    }

    /// The folder of the tests: `in/`, or a copy of it in which the generator has run.
    fn generate(&self) -> Result<PathBuf> {
        let Package { root, .. } = self.package;
        let Some(path) = self.program("ingen") else { return Ok(root.join("in")) };
        let folder = self.package.copy(&root.join("in"))?;
        let script = self.folder.join(file_name(path)).with_extension("sh");
        let command = if script.exists() {
            let line = shlex::try_join(["bash", &script.to_string_lossy()])?;
            CommandLine::parse(&line).map_err(anyhow::Error::msg)?.in_folder(&folder)
        } else {
            let command = self.command(path, vec!["-D_INGEN".into()]);
            command.ok_or_else(|| unknown_language(path))?.in_folder(&folder)
        };
        if let Some((_, error)) = build_sources(&[&command]).pop() {
            return Err(error.context("the build of the generator failed"));
        }
        progress::status("generating the tests");
        let finished = command.request(BUILD_LIMITS).run()?;
        ensure!(finished.succeeded(), "the generator failed: {}", finished.describe());
        Ok(folder)
    }

    /// One plan for each stretch of consecutive tests with the same group and limits.
    fn groups(&self, tests: &[Test], solutions: &[Solution]) -> Result<Vec<Placed<GroupPlan>>> {
        let (mut groups, mut latest) = (Vec::<Placed<GroupPlan>>::new(), None);
        for test in tests {
            let mut contest = ContestGroup::default();
            for Solution { path, .. } in solutions {
                if let Some(keys) = self.config.override_limits.get(ending(path)) {
                    contest.solver_limits.insert(file_name(path), keys.of(Some(test))?);
                }
            }
            let (time_limit, memory_limit) = self.config.limits.of(Some(test))?;
            let key = Some((test.group, time_limit, memory_limit, contest.solver_limits.clone()));
            if key != latest {
                let name = Some(test.group.to_string());
                groups.push(
                    GroupPlan { name, time_limit, memory_limit, contest, ..Default::default() }
                        .into(),
                );
                latest = key;
            }
            groups
                .last_mut()
                .into_iter()
                .for_each(|group| group.contest.files.push(test.file.clone()));
        }
        Ok(groups)
    }
}

impl LimitKeys {
    /// The test's own limits, or else its group's, or else the general ones.
    fn of(&self, test: Option<&Test>) -> Result<(Option<Time>, Option<Size>)> {
        let look_up = |table: &Mapping| {
            let Test { id, group, .. } = test?;
            let keys = [Value::from(&**id), (*group).into(), group.to_string().into()];
            keys.iter().find_map(|key| table.get(key)?.as_f64())
        };
        let milliseconds = look_up(&self.time_limits).or(self.time_limit);
        let kibibytes = look_up(&self.memory_limits).or(self.memory_limit);
        ensure!(kibibytes.is_none_or(|size| size >= 1.0), "a memory limit must be above zero");
        let time = milliseconds.map(|time| seconds(time / 1000.0)).transpose()?;
        Ok((time, kibibytes.map(|size| Size((size * 1024.0) as u64))))
    }
}
