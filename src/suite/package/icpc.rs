//! The ICPC (Kattis) format, in its legacy version and in those since 2023.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::icpc_keys::{LimitKeys, Problem, Submissions, TestKeys};
use super::solutions::Solution;
use super::{
    Package, TASK_TIME_LIMIT, ending, entries, file_name, files_below, seconds, unknown_language,
};
use crate::exec::{CommandLine, Language, Limits, SourceCode};
use crate::progress;
use crate::solver::Expected;
use crate::suite::listing::InputFile;
use crate::suite::plan::{ContestGroup, GroupPlan, Plan, SolverPlan};
use crate::suite::prepare::run_build;
use crate::suite::values::{Placed, Size, Time};
use crate::task::{Checker, CheckerStyle, Commands, CompareBy, Comparison, Judging, LONGEST_TEXT};

/// The format's usual default, in MiB.
const MEMORY_LIMIT: f64 = 2048.0;

pub fn is_package(folder: &Path) -> bool {
    folder.join("problem.yaml").is_file()
}

pub(super) fn read(package: &Package) -> Result<Plan> {
    let mut problem: Problem = package.yaml(&package.root.join("problem.yaml"))?;
    package.yaml::<Submissions>(&package.root.join("submissions/submissions.yaml"))?;
    let keys = problem.limits.take().unwrap_or_default();
    let icpc = Icpc { package, problem };
    icpc.refuse_what_changes_programs()?;
    let (mut task, groups) = icpc.task_and_groups()?;
    task.time_limit =
        keys.validation_time.map(seconds).transpose()?.map_or(task.time_limit, |time| time.0);
    let bytes = |mebibytes: f64| {
        ensure!(mebibytes > 0.0, "a limit of {mebibytes} MiB; expected one above zero");
        Ok(Size((mebibytes * f64::from(1 << 20)) as u64))
    };
    let memory = bytes(keys.memory.unwrap_or(MEMORY_LIMIT))?;
    let stated = keys.time_limit.or_else(|| icpc.time_limit_beside()).map(seconds).transpose()?;
    let given = package.options.time_limit.map(Time).or(stated);
    let solvers = package.solvers(&icpc.solutions()?, given.is_none())?;
    let time =
        given.map_or_else(|| icpc.derive_time_limit(&keys, memory.0, &solvers, &groups), Ok)?;
    Ok(Plan {
        time_limit: Some(time),
        memory_limit: Some(memory),
        output_limit: keys.output.map(bytes).transpose()?,
        task: Some(task.into()),
        solvers,
        cases: groups,
        ..Plan::default()
    })
}

struct Icpc<'a> {
    package: &'a Package<'a>,
    problem: Problem,
}

impl Icpc<'_> {
    /// Included files and constants change a program before it is built.
    fn refuse_what_changes_programs(&self) -> Result<()> {
        let root = &self.package.root;
        ensure!(entries(&root.join("include")).is_empty(), "gridbench does not support include/");
        let names = self.problem.constants.iter().flat_map(|constants| constants.keys());
        let uses = Vec::from_iter(names.filter_map(|name| Some(format!("{{{{{}", name.as_str()?))));
        if uses.is_empty() {
            return Ok(());
        }
        let mut files = files_below(&root.join("data"))?;
        files.retain(|file| ending(file) == "yaml");
        files.extend(files_below(&root.join("submissions"))?);
        files.extend(files_below(&root.join("output_validator"))?);
        for file in files {
            let text = fs::read_to_string(&file).unwrap_or_default();
            ensure!(
                !uses.iter().any(|name| text.contains(name)),
                "{} uses `constants`, which gridbench does not fill in",
                self.package.relative(&file)
            );
        }
        Ok(())
    }

    /// One group for each run of tests with the same folder and the same validator flags.
    fn task_and_groups(&self) -> Result<(Commands, Vec<Placed<GroupPlan>>)> {
        let data = self.package.root.join("data");
        let mut tests = Vec::new();
        for part in ["sample", "secret"] {
            let mut inputs = files_below(&data.join(part))?;
            inputs.retain(|path| ending(path).eq_ignore_ascii_case("in"));
            if inputs.is_empty() && part == "secret" {
                let advice = "data/secret holds no tests; make them with the package's own tools";
                ensure!(!tests.is_empty(), advice);
                progress::warn(advice);
            }
            for input in inputs {
                let extra = input.with_extension("files");
                ensure!(!extra.exists(), "gridbench does not support {}", file_name(&extra));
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
            let name = first.name.rsplit_once('/').map(|(folder, _)| folder.into());
            let files = run.iter().map(|(_, file)| file.clone()).collect();
            let contest =
                ContestGroup { files, judging: Some(judging(flags)?), ..Default::default() };
            groups.push(GroupPlan { name, contest, ..GroupPlan::default() }.into());
        }
        Ok((Commands { judging: judging(&tests[0].0)?, ..self.package.task() }, groups))
    }

    /// The validator's flags: those of problem.yaml, then those of the nearest file that sets any.
    fn validator_flags(&self, input: &Path, data: &Path) -> Result<Vec<String>> {
        let folders = input.ancestors().skip(1).take_while(|folder| folder.starts_with(data));
        let of_groups = folders
            .flat_map(|folder| ["test_group.yaml", "testdata.yaml"].map(|name| folder.join(name)));
        let mut flags = self.problem.validator_flags.0.clone();
        let mut nearest = None;
        for file in [input.with_extension("yaml")].into_iter().chain(of_groups) {
            nearest = nearest.or(self.package.yaml::<TestKeys>(&file)?.output_validator_args);
        }
        flags.extend(nearest.unwrap_or_default().0);
        Ok(flags)
    }

    fn output_validator(&self) -> Result<Option<CommandLine>> {
        let (root, is_custom) = (&self.package.root, self.problem.has_custom_validation());
        if self.problem.is_legacy() && !is_custom {
            return Ok(None);
        }
        let mut found = entries(&root.join("output_validators"));
        found.retain(|path| path.is_dir() || Language::of(path).is_some());
        // `output_validator/` is itself the program, unless it holds just one subfolder.
        let newer = root.join("output_validator");
        match &entries(&newer)[..] {
            [] => {}
            [only] if only.is_dir() => found = vec![only.clone()],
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

    /// A source file, a folder of them, or a folder with the scripts `build` and `run`. It runs
    /// in a folder of its own.
    fn program(&self, path: &Path) -> Result<Option<CommandLine>> {
        let package = self.package;
        let folder = package.copy(path)?;
        if folder.join("build").is_file() {
            run_build(&CommandLine::new("./build", &folder))
                .with_context(|| format!("the build of {} failed", package.relative(path)))?;
        }
        if folder.join("run").is_file() {
            let run = format!("{}/run", package.relative(path));
            return Ok(Some(CommandLine::new(&run, package.workspace.path())));
        }
        let Some(language) = sources(path)?.first().and_then(|main| Language::of(main)) else {
            return Ok(None);
        };
        // Scripts run from the copy, so that they cannot import other solutions. Compiled code is
        // built from the original, since its path may end up in the binary, which must not vary.
        let is_compiled = matches!(language, Language::C | Language::Cpp | Language::Rust);
        let mut files = sources(if is_compiled { path } else { &folder })?;
        files.retain(|file| Language::of(file) == Some(language));
        Ok(Some(package.command(path, SourceCode { language, files, flags: Vec::new() }, &folder)))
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
        solvers: &[Placed<SolverPlan>],
        groups: &[Placed<GroupPlan>],
    ) -> Result<Time> {
        let limits = Limits { time: TASK_TIME_LIMIT, memory, output: LONGEST_TEXT };
        let is_accepted =
            |solver: &&Placed<SolverPlan>| solver.expect[0].outcome == Expected::Finish;
        let mut slowest = None;
        for solver in solvers.iter().filter(is_accepted) {
            let Some(command) = &solver.command else { continue };
            progress::status(&format!("timing {}, to derive the time limit", solver.name));
            for InputFile { path, .. } in groups.iter().flat_map(|group| &group.contest.files) {
                let input =
                    fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                let finished = command.request(limits).reading(&input)?.run()?;
                // The run itself will report this failure.
                if !finished.succeeded() {
                    break;
                }
                slowest = slowest.max(Some((finished.usage.wall, &solver.name)));
            }
        }
        let (time, name) = slowest.context("it states no time limit, and no accepted solution runs here to derive one from; add --time-limit")?;
        let usual = if self.problem.is_legacy() { 5.0 } else { 2.0 };
        let factor = keys
            .time_multiplier
            .or(keys.time_multipliers["ac_to_time_limit"].as_f64())
            .unwrap_or(usual);
        let step = keys.time_resolution.unwrap_or(1.0);
        let limit = seconds((time.as_secs_f64() * factor / step).ceil().max(1.0) * step)?;
        let limit_text = humantime::format_duration(limit.0).to_string().replace(' ', "");
        progress::say(format!(
            "The package states no time limit. It is {limit_text}: {factor} times the slowest \
             accepted solution ({name}), rounded up. To resume or shard, add --time-limit {limit_text}"
        ));
        Ok(limit)
    }
}

/// The source files of a program, with its main file first.
fn sources(program: &Path) -> Result<Vec<PathBuf>> {
    let is_main = |file: &PathBuf| {
        let stem = file.file_stem().unwrap_or_default();
        stem.eq_ignore_ascii_case("main") || stem == "__main__" || program.ends_with(stem)
    };
    let mut files = files_below(program)?;
    files.retain(|file| Language::of(file).is_some());
    files.sort_by_key(|file| !is_main(file));
    Ok(files)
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
