//! What a run stores: `timings.csv`, `run.json`, `calibration.csv` and the failures' files.

mod amend;
mod import;
mod info;
mod merge;
mod metric;
mod profile;
mod row;
mod status;
mod summary;
mod table;

use std::path::{Path, PathBuf};

pub use amend::{ExpectedFailure, amended, broken_expectations, read_amendments};
pub use import::{Run, read_calibration, read_rows};
pub use info::{
    BuildInfo, FORMAT, GateInfo, Limits, Machine, RunInfo, Shard, ShardInfo, SolverSetup,
    SuiteInfo, TaskProgram,
};
pub use merge::join;
pub use metric::Metric;
pub use profile::{NO_COUNT, Profile};
pub use row::{Build, Calibration, Expectation, Name, Outcome, Row, Scope, Verdict};
pub use status::RunStatus;
pub use summary::{State, Summary, group, samples, summarise, write_summary};
pub use table::{csv_line, write_calibration, write_rows};

pub use crate::files::{hash_files, sha256};

pub const TIMINGS: &str = "timings.csv";
pub const SUMMARY: &str = "summary.csv";
pub const RUN_JSON: &str = "run.json";
pub const CALIBRATION: &str = "calibration.csv";
/// Later versions of rows, until the run ends and folds them into [`TIMINGS`].
pub const AMENDMENTS: &str = "amendments.csv";
pub const FAILURES: &str = "failures";
pub const PROFILES: &str = "profiles";
pub const REPORT: &str = "report";
/// All that a run writes into its folder.
pub const RUN_FILES: [&str; 8] =
    [RUN_JSON, TIMINGS, SUMMARY, CALIBRATION, AMENDMENTS, FAILURES, PROFILES, REPORT];
/// In a failure's folder, for a puzzle that can be drawn.
pub const FAILURE_PICTURE: &str = "picture.png";

/// Where, inside a run, the input and both answers of a wrong execution are kept.
pub fn failure_folder(row: &Row) -> PathBuf {
    Path::new(FAILURES).join(solver_path(row))
}

/// `PUZZLE/CASE/SOLVER`, with the build if it is the baseline.
fn solver_path(row: &Row) -> PathBuf {
    let solver = row.build.label(&row.solver);
    Path::new(&file_name(&row.puzzle)).join(file_name(&row.case)).join(file_name(&solver))
}

/// `name` as one harmless path component. Different names stay different.
pub fn file_name(name: &str) -> String {
    const LONGEST: usize = 120;
    let plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.@=,".contains(letter);
    if (1..=LONGEST).contains(&name.len())
        && name.chars().all(plain)
        && !name.starts_with(['.', '-'])
    {
        return name.to_owned();
    }
    let keep = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    let stem: String = name.chars().take(LONGEST).map(keep).collect();
    format!("{stem}~{}", &sha256(name.as_bytes())[..8])
}

/// A full hash cut to twelve digits; any other text as it is.
pub fn short_commit(commit: &str) -> &str {
    let is_hash = commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { &commit[..12] } else { commit }
}
