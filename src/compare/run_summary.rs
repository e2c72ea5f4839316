//! One run of a history, cut down to a median for each case so that a year of runs fits in memory.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;

use super::chain::Link;
use super::drift::MachineSpeed;
use super::{Causes, Difference, Pairing, Reason, Settings, paired, sides, warnings};
use crate::record::{
    Build, BuildInfo, Metric, Name, Row, Run, RunInfo, RunStatus, Summary, group, short_commit,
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
    pub(super) build: BuildInfo,
    #[serde(skip)]
    pub(super) cases: Vec<CaseSummary>,
    #[serde(skip)]
    pub(super) speed: MachineSpeed,
    #[serde(skip)]
    pub(super) conditions: Vec<warnings::Condition>,
    /// Each warning as a kind and a text. A history shows only the first of each kind.
    #[serde(skip)]
    pub(super) warnings: Vec<(&'static str, String)>,
}

/// One solver on one case.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct CaseSummary {
    /// The round that ended worst.
    pub row: Row,
    /// The median of the planned rounds, or None if the solver has no value here.
    pub median: Option<f64>,
    /// A name for the solver's program, such as its commit or hash, if the run records one.
    pub program: Option<Name>,
    /// Whether it is the first solver of `--compare`.
    pub is_old_side: bool,
    /// What the pairs say of this case, and of its solver's geometric mean.
    pub link: Option<Link>,
    pub link_of_mean: Option<Link>,
}

impl RunSummary {
    pub fn of(run: &Run, metric: Metric) -> Self {
        let (info, pairing) = (run.info.as_ref(), Pairing::of(run));
        let settings = Settings::of(run, Some(metric), None);
        let pairs = metric.is_time().then(|| paired(run, &pairing, &settings).ok()).flatten();
        let differences = pairs.iter().flat_map(|pairs| pairs.differences());
        let differences: HashMap<_, &Difference> =
            differences.map(|one| ((&one.puzzle, &one.solver, one.case.as_ref()), one)).collect();
        let link = |row: &Row, case: Option<&Name>| {
            let one = differences.get(&(&row.puzzle, &row.solver, case))?;
            let old_program = program(info?, &pairing, row, Build::Baseline)?;
            let causes = Causes { allowance: one.allowance, reason: Reason::Layout };
            Some(Link { old_program, log: one.shift.log, causes })
        };
        let summarise = |mut rows: Vec<&Row>| {
            // Two cases may have the same input, and then the first by name stands for both.
            rows.sort_by_key(|row| &row.case);
            let summary = Summary::of(&rows, metric)?;
            let row = summary.fault.unwrap_or(summary.row);
            Some(CaseSummary {
                row: row.clone(),
                median: summary.median.and(stats::median(&sides::values(&rows, metric))),
                program: info.and_then(|info| program(info, &pairing, row, Build::Current)),
                is_old_side: matches!(&pairing, Pairing::Solvers { old, .. } if *old == row.solver),
                link: link(row, Some(&row.case)),
                // A solver with a single case has no mean of its own.
                link_of_mean: link(row, None).or_else(|| link(row, Some(&row.case))),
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
        Self {
            name: run.path.file_name().unwrap_or(run.path.as_os_str()).to_string_lossy().into(),
            started: info.map(|info| info.started.clone()),
            commit: info.and_then(|info| info.build.commit.clone()),
            path: run.path.clone(),
            status,
            build: info.map(|info| info.build.clone()).unwrap_or_default(),
            cases: cases.into_iter().filter_map(summarise).collect(),
            speed: MachineSpeed::of(run.calibration.iter().filter(|_| metric.is_time())),
            conditions: warnings::conditions(run),
            warnings: notes.into_iter().filter_map(|(kind, text)| Some((kind, text?))).collect(),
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

/// A name for the program on one side of a run. A history uses it to match a run's old side with
/// the new side of an earlier run.
fn program(info: &RunInfo, pairing: &Pairing, row: &Row, side: Build) -> Option<Name> {
    let setup = info.setup_of(row)?;
    let Pairing::Solvers { old, .. } = pairing else {
        let (build, sha256) = match side {
            Build::Current => (&info.build, &setup.program_sha256),
            Build::Baseline => (info.baseline.as_ref()?, &setup.baseline_sha256),
        };
        // A commit names a program even if building it again gives other bytes.
        let commit = build.commit.as_ref().filter(|_| build.dirty != Some(true));
        return Some(commit.or(sha256.as_ref()).unwrap_or(&build.binary_sha256).as_str().into());
    };
    let setup = match side {
        Build::Current => setup,
        Build::Baseline => info.solvers.iter().find(|setup| *setup.name == **old)?,
    };
    // The path of a command may change from run to run, so its bytes and its arguments name it.
    let arguments = match &setup.command {
        Some(command) => command.split_once(' ').map_or("", |(_, arguments)| arguments),
        None => &setup.name,
    };
    let sha256 = setup.program_sha256.as_ref().unwrap_or(&info.build.binary_sha256);
    Some(format!("{sha256} {arguments}").into())
}
