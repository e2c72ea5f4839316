//! One run of a history, cut down to a median for each case so that a year of runs fits in memory.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;

use super::chain::Link;
use super::drift::{MachineSpeed, MachineSpeeds};
use super::findings::{self, FindingKind, Weight};
use super::{Difference, Finding, Pairing, Settings, paired, sides, warnings};
use crate::record::{
    BuildInfo, Metric, Name, Row, Run, RunInfo, RunStatus, Scope, State, Summary, group,
    short_commit,
};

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
    pub medians: Vec<Median>,
    pub failures: Vec<FailedCase>,
    /// What the pairs say of each solver's geometric mean, by puzzle and solver.
    pub total_links: HashMap<(Name, Name), Link>,
    /// In a run that compares two solvers, the old one and its program.
    pub old_solver: Option<(Name, Name)>,
    pub speed: MachineSpeed,
    pub conditions: Vec<(&'static str, String)>,
    pub incomplete: Option<String>,
    pub busy: Option<String>,
    pub unused_pairs: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Median {
    pub puzzle: Name,
    pub solver: Name,
    pub scope: Scope,
    pub input: Name,
    pub case: Name,
    /// The logarithm of the metric, as if the machine had kept one speed throughout the run.
    pub log: f64,
    /// The log of how much slower the machine was beside this case than in the whole run.
    pub local_drift: f64,
    pub wall_ns: f64,
    pub unconfirmed: bool,
    /// What the solver was, if the run records that.
    pub program: Option<Name>,
    pub link: Option<Link>,
}

/// A case on which a solver has no time, and why.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct FailedCase {
    pub input: Name,
    pub finding: Finding,
    /// The time at which it was stopped; infinite if time was not the cause.
    pub limit_ns: f64,
}

impl RunSummary {
    pub fn of(run: &Run, metric: Metric) -> Self {
        let info = run.info.as_ref();
        let settings = Settings::of(run, Some(metric), None);
        let speeds = MachineSpeeds::of(if settings.is_exact() { &[] } else { &run.calibration });
        let pairing = Pairing::of(run);
        let comparison = paired(run, &pairing, &settings).ok().filter(|_| !settings.is_exact());
        let differences: HashMap<_, _> = (comparison.iter().flat_map(|it| it.differences()))
            .map(|one| ((&one.puzzle, &one.solver, one.case.as_ref()), one))
            .collect();
        let link = |row: &Row, case: Option<&Name>| {
            let difference: &Difference = differences.get(&(&row.puzzle, &row.solver, case))?;
            Link::new(difference, old_program(info?, &pairing, row)?)
        };

        let (mut medians, mut failures, mut total_links) = (Vec::new(), Vec::new(), HashMap::new());
        let key = |row: &&Row| {
            (row.puzzle.clone(), row.solver.clone(), row.scope, row.input_sha256.clone())
        };
        for mut rows in group(sides::current(run), key) {
            // Two cases may have the same input, and then the first by name stands for both.
            rows.sort_by_key(|row| &row.case);
            let (Some(summary), row) = (Summary::of(&rows, metric), rows[0]) else { continue };
            failures.extend(failure(run, &rows, &summary));
            let Some(median) = summary.median else { continue };
            let drift = speeds.beside(row).since(&speeds.overall).unwrap_or_default();
            if let Some(link) = link(row, None).or_else(|| link(row, Some(&row.case))) {
                total_links.insert((row.puzzle.clone(), row.solver.clone()), link);
            }
            medians.push(Median {
                puzzle: row.puzzle.clone(),
                solver: row.solver.clone(),
                scope: row.scope,
                input: row.input_sha256.clone(),
                case: row.case.clone(),
                log: sides::log(median) - drift.log,
                local_drift: drift.log,
                wall_ns: rows.iter().filter_map(|row| row.wall_ns).max().unwrap_or(0) as f64,
                unconfirmed: summary.is_unconfirmed(),
                program: info.and_then(|info| new_program(info, &pairing, row)),
                link: link(row, Some(&row.case)),
            });
        }
        let old_solver = match &pairing {
            Pairing::Solvers { old, .. } => {
                info.and_then(|info| Some((old.clone(), solver_program(info, old)?)))
            }
            Pairing::Builds => None,
        };
        Self {
            name: run.path.file_name().unwrap_or(run.path.as_os_str()).to_string_lossy().into(),
            started: info.map(|info| info.started.clone()),
            commit: info.and_then(|info| info.build.commit.clone()),
            path: run.path.clone(),
            status: RunStatus::of(run),
            content: RunContent {
                build: info.map(|info| info.build.clone()).unwrap_or_default(),
                medians,
                failures,
                total_links,
                old_solver,
                speed: speeds.overall.clone(),
                conditions: info.map(warnings::conditions).into_iter().flatten().collect(),
                incomplete: warnings::incomplete(run),
                busy: warnings::busy(run).filter(|_| !settings.is_exact()),
                unused_pairs: (info.is_none() && comparison.is_some()).then(|| {
                    let path = run.path.display();
                    format!("the pairs of {path} are not used: no run.json names its baseline")
                }),
            },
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

fn failure(run: &Run, rows: &[&Row], summary: &Summary) -> Option<FailedCase> {
    let row = summary.fault.unwrap_or(summary.row);
    let (kind, limit_ns) = match (findings::fault_kind(row), summary.state) {
        (Some(kind), _) => (kind, f64::INFINITY),
        (None, State::Timeout) => (FindingKind::Timeout, findings::time_limit(run, rows)),
        (None, State::Bounded) => (FindingKind::WorseBound, row.wall_ns? as f64),
        (None, State::Memory) => (FindingKind::OutOfMemory, f64::INFINITY),
        (None, State::Skipped) => (FindingKind::Skipped, f64::INFINITY),
        _ => return None,
    };
    let expected = findings::is_expected(row) && summary.state != State::Bounded;
    let weight =
        if expected || kind == FindingKind::Skipped { Weight::Remark } else { Weight::Fails };
    let finding = Finding::new(row, kind, weight, String::new());
    Some(FailedCase { input: row.input_sha256.clone(), finding, limit_ns })
}

// The names below tell one program from another, so that a run's old side can be recognised as the
// new side of an earlier run.

fn new_program(info: &RunInfo, pairing: &Pairing, row: &Row) -> Option<Name> {
    match pairing {
        Pairing::Builds => {
            Some(build_program(&info.build, info.setup_of(row)?.program_sha256.as_ref()))
        }
        Pairing::Solvers { .. } => solver_program(info, &row.solver),
    }
}

fn old_program(info: &RunInfo, pairing: &Pairing, row: &Row) -> Option<Name> {
    match pairing {
        Pairing::Builds => Some(build_program(
            info.baseline.as_ref()?,
            info.setup_of(row)?.baseline_sha256.as_ref(),
        )),
        Pairing::Solvers { old, .. } => solver_program(info, old),
    }
}

/// A commit names a program even if building it again gives other bytes.
fn build_program(build: &BuildInfo, external_sha256: Option<&String>) -> Name {
    let commit = build.commit.as_ref().filter(|_| build.dirty != Some(true));
    commit.or(external_sha256).unwrap_or(&build.binary_sha256).as_str().into()
}

/// The path of a program may change from run to run; its bytes and its arguments say what it is.
fn solver_program(info: &RunInfo, name: &str) -> Option<Name> {
    let setup = info.solvers.iter().find(|setup| setup.name == name)?;
    let Some(command) = &setup.command else {
        return Some(format!("{} {name}", info.build.binary_sha256).into());
    };
    let arguments = command.split_once(' ').map_or("", |(_, arguments)| arguments);
    Some(format!("{} {arguments}", setup.program_sha256.as_ref()?).into())
}
