//! One run of a history, cut down to a median for each case so that a year of runs fits in memory.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;

use super::chain::Link;
use super::drift::MachineSpeed;
use super::findings::{self, FindingKind, Weight};
use super::{Causes, Difference, Finding, Pairing, Reason, Settings, paired, sides, warnings};
use crate::record::{
    Build, BuildInfo, Metric, Name, Row, Run, RunInfo, RunStatus, Scope, State, Summary, group,
    short_commit,
};
use crate::stats;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RunSummary {
    /// The name of the run's folder or file.
    pub name: String,
    /// RFC 3339; None for a bare CSV file.
    pub started: Option<String>,
    pub commit: Option<String>,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub status: RunStatus,
    #[serde(skip)]
    pub(super) content: RunContent,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct RunContent {
    pub build: BuildInfo,
    pub cases: Vec<CaseSummary>,
    /// What the pairs say, by puzzle, solver and case. A solver's geometric mean has no case.
    pub links: HashMap<(Name, Name, Option<Name>), Link>,
    pub pairing: Pairing,
    pub speed: MachineSpeed,
    pub conditions: Vec<(&'static str, String)>,
    /// Each warning, after the name of its kind.
    pub warnings: Vec<(&'static str, String)>,
}

/// One solver on one case.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct CaseSummary {
    pub puzzle: Name,
    pub solver: Name,
    pub scope: Scope,
    pub input: Name,
    pub case: Name,
    /// The median of the planned rounds, or None if the solver has no value here.
    pub median: Option<f64>,
    /// Why it has none.
    pub failure: Option<Finding>,
    /// The longest that a round took, or the limit at which it was stopped.
    pub longest_ns: f64,
    pub unconfirmed: bool,
    /// What the solver was, if the run records that.
    pub program: Option<Name>,
}

impl CaseSummary {
    pub fn solver_key(&self) -> (&Name, &Name, Scope) {
        (&self.puzzle, &self.solver, self.scope)
    }
}

impl RunSummary {
    pub fn of(run: &Run, metric: Metric) -> Self {
        let (info, pairing) = (run.info.as_ref(), Pairing::of(run));
        let settings = Settings::of(run, Some(metric), None);
        let is_time = metric.is_time();
        let pairs = is_time.then(|| paired(run, &pairing, &settings).ok()).flatten();
        let link = |one: &Difference| {
            let old_program = match &pairing {
                Pairing::Builds => program(info?, &one.puzzle, &one.solver, Build::Baseline)?,
                Pairing::Solvers { old, .. } => named_program(info?, old)?,
            };
            let causes = Causes { allowance: one.allowance, reason: Reason::Layout };
            let key = (one.puzzle.clone(), one.solver.clone(), one.case.clone());
            Some((key, Link { old_program, log: one.shift.log, causes }))
        };
        let summarise = |mut rows: Vec<&Row>| {
            // Two cases may have the same input, and then the first by name stands for both.
            rows.sort_by_key(|row| &row.case);
            let (summary, row) = (Summary::of(&rows, metric)?, rows[0]);
            let planned = rows.iter().filter(|row| row.stage == 0 && summary.state == State::Timed);
            let values = planned.filter_map(|row| Some(metric.compared(row)? as f64));
            Some(CaseSummary {
                puzzle: row.puzzle.clone(),
                solver: row.solver.clone(),
                scope: row.scope,
                input: row.input_sha256.clone(),
                case: row.case.clone(),
                median: stats::median(&Vec::from_iter(values)),
                failure: failure(&summary),
                longest_ns: match summary.state {
                    State::Timeout => findings::time_limit(&rows),
                    _ => rows.iter().filter_map(|row| row.wall_ns).max().unwrap_or(0) as f64,
                },
                unconfirmed: summary.is_unconfirmed(),
                program: info.and_then(|info| match pairing {
                    Pairing::Builds => program(info, &row.puzzle, &row.solver, Build::Current),
                    Pairing::Solvers { .. } => named_program(info, &row.solver),
                }),
            })
        };
        let cases = group(sides::current(run), |&row| {
            (&row.puzzle, &row.solver, row.scope, &row.input_sha256)
        });
        let (path, status) = (run.path.display(), RunStatus::of(run));
        let unused_pairs = (info.is_none() && pairs.is_some())
            .then(|| format!("the pairs of {path} are not used: no run.json names its baseline"));
        let failed = status.failed().then(|| format!("{path} failed: {status}"));
        let notes =
            [("failed", failed), ("part", warnings::incomplete(run)), ("pairs", unused_pairs)];
        let content = RunContent {
            build: info.map(|info| info.build.clone()).unwrap_or_default(),
            cases: cases.into_iter().filter_map(summarise).collect(),
            links: pairs.iter().flat_map(|it| it.differences()).filter_map(link).collect(),
            speed: MachineSpeed::of(run.calibration.iter().filter(|_| is_time)),
            conditions: info.map(warnings::conditions).into_iter().flatten().collect(),
            warnings: notes.into_iter().filter_map(|(kind, text)| Some((kind, text?))).collect(),
            pairing,
        };
        Self {
            name: run.path.file_name().unwrap_or(run.path.as_os_str()).to_string_lossy().into(),
            started: info.map(|info| info.started.clone()),
            commit: info.and_then(|info| info.build.commit.clone()),
            path: run.path.clone(),
            status,
            content,
        }
    }

    /// The name with the commit, if that is known.
    pub fn label(&self) -> String {
        match &self.commit {
            Some(commit) => format!("{} (commit {})", self.name, short_commit(commit)),
            None => self.name.clone(),
        }
    }
}

fn failure(summary: &Summary) -> Option<Finding> {
    let row = summary.fault.unwrap_or(summary.row);
    let (kind, is_excused) = match (findings::fault_kind(row), summary.state) {
        (Some(kind), _) => (kind, false),
        (None, State::Timeout) => (FindingKind::Timeout, findings::is_expected(row)),
        (None, State::Memory) => (FindingKind::OutOfMemory, findings::is_expected(row)),
        (None, State::Bounded) => (FindingKind::WorseBound, false),
        _ => return None,
    };
    let weight = if is_excused { Weight::Remark } else { Weight::Fails };
    Some(Finding::new(row, kind, weight, String::new()))
}

/// A name for one build of a solver, by which a run's old side is recognised as the new side of an
/// earlier run. A commit names it even if building that again gives other bytes.
fn program(info: &RunInfo, puzzle: &str, solver: &str, build: Build) -> Option<Name> {
    let setup = info.solvers.iter().find(|it| (&*it.puzzle, &*it.name) == (puzzle, solver))?;
    let (build, sha256) = match build {
        Build::Current => (&info.build, &setup.program_sha256),
        Build::Baseline => (info.baseline.as_ref()?, &setup.baseline_sha256),
    };
    let commit = build.commit.as_ref().filter(|_| build.dirty != Some(true));
    Some(commit.or(sha256.as_ref()).unwrap_or(&build.binary_sha256).as_str().into())
}

/// The same for a side of `--compare`. Its path may change from run to run, so its bytes and its
/// arguments name it.
fn named_program(info: &RunInfo, solver: &str) -> Option<Name> {
    let setup = info.solvers.iter().find(|setup| setup.name == solver)?;
    let Some(command) = &setup.command else {
        return Some(format!("{} {solver}", info.build.binary_sha256).into());
    };
    let arguments = command.split_once(' ').map_or("", |(_, arguments)| arguments);
    Some(format!("{} {arguments}", setup.program_sha256.as_ref()?).into())
}
