//! Opening a stored run.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};

use super::write::needs_guard;
use super::{CALIBRATION, Calibration, Name, RUN_JSON, Row, RunInfo, TIMINGS};

#[derive(Debug, Clone)]
pub struct Run {
    /// The folder or CSV file, as the user named it.
    pub path: PathBuf,
    /// None for a bare CSV file.
    pub info: Option<RunInfo>,
    pub rows: Vec<Row>,
    pub calibration: Vec<Calibration>,
}

impl Run {
    /// Opens a run folder or a bare `timings.csv`.
    pub fn open(path: &Path) -> Result<Self> {
        let mut run =
            Self { path: path.into(), info: None, rows: Vec::new(), calibration: Vec::new() };
        if !path.is_dir() {
            run.rows = read_rows(path)?;
            return Ok(run);
        }
        run.rows = read_rows(&path.join(TIMINGS))?;
        if path.join(RUN_JSON).exists() {
            run.info = Some(RunInfo::read(&path.join(RUN_JSON))?);
        }
        if let Ok(mut reader) = csv::Reader::from_path(path.join(CALIBRATION)) {
            run.calibration = reader.deserialize().collect::<Result<_, _>>()?;
        }
        Ok(run)
    }
}

impl RunInfo {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> { Ok(serde_json::from_slice(&std::fs::read(path)?)?) };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

fn optional<T: FromStr<Err: Display>>(text: &str) -> Result<Option<T>> {
    (!text.is_empty()).then(|| required(text)).transpose()
}

fn required<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| anyhow!("found `{text}`: {error}"))
}

pub fn read_rows(path: &Path) -> Result<Vec<Row>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let mut reader = csv::Reader::from_reader(file);
    let header = reader.headers()?.clone();
    let mut names: HashSet<Name> = HashSet::new();
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        let field = |column: &str| {
            header
                .iter()
                .position(|name| name == column)
                .and_then(|at| record.get(at))
                .unwrap_or("")
        };
        let mut name = |column: &str| {
            let text = field(column);
            let text = text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text);
            names.get(text).cloned().unwrap_or_else(|| {
                let name = Name::from(text);
                names.insert(name.clone());
                name
            })
        };
        rows.push(Row {
            puzzle: name("puzzle"),
            family: name("family"),
            case: name("case"),
            size: required(field("size"))?,
            seed: optional(field("seed"))?,
            input_sha256: name("input_sha256"),
            solver: name("solver"),
            build: required(field("build"))?,
            round: required(field("round"))?,
            scope: required(field("scope"))?,
            outcome: required(field("outcome"))?,
            verdict: optional(field("verdict"))?,
            objective: optional(field("objective"))?,
            lower_bound: optional(field("lower_bound"))?,
            wall_ns: optional(field("wall_ns"))?,
            cpu_ns: optional(field("cpu_ns"))?,
            iterations: optional(field("iterations"))?,
            peak_rss_bytes: optional(field("peak_rss_bytes"))?,
            work: optional(field("work"))?,
            note: name("note"),
            stage: optional(field("stage"))?.unwrap_or(0),
            expectation: optional(field("expectation"))?,
        });
    }
    Ok(rows)
}
