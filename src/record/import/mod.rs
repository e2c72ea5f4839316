//! Opening a stored run.

mod number;
mod sheet;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::table::columns;
use super::{
    CALIBRATION, Calibration, FORMAT, Outcome, RUN_JSON, Row, RunInfo, TIMINGS, amended,
    read_amendments,
};
use crate::text::{self, ParseError};
use number::Precision::{Exact, Rounded};
use sheet::{Cells, Header};

/// How many of the columns of a [`Row`] a file must have. Those from `note` on may be absent.
const REQUIRED: usize = 19;

#[derive(Debug, Clone)]
pub struct Run {
    /// The folder, or the CSV file if it is not a folder's `timings.csv`.
    pub path: PathBuf,
    /// None for a bare CSV file.
    pub info: Option<RunInfo>,
    pub rows: Vec<Row>,
    pub calibration: Vec<Calibration>,
}

impl Run {
    /// Opens a run by its folder or its `timings.csv`, or a bare CSV file.
    pub fn open(path: &Path) -> Result<Self> {
        let Some(folder) = Self::folder_of(path) else { return Self::of_file(path, parse_rows) };
        let (timings, json) = (folder.join(TIMINGS), folder.join(RUN_JSON));
        let info = json.exists().then(|| RunInfo::read(&json)).transpose()?;
        ensure!(timings.exists(), "{} is not a run: it holds no {TIMINGS}", folder.display());
        let growing = info.as_ref().is_some_and(|info| !info.complete);
        let rows = amended(read_file(&timings, growing, parse_rows)?, &read_amendments(folder)?);
        let calibration = read_calibration(folder, growing)?;
        Ok(Self { path: folder.into(), info, rows, calibration })
    }

    /// Like [`Run::open`], but also opens a `summary.csv`, with each median as the only round.
    pub fn open_for_plot(path: &Path) -> Result<Self> {
        let parse = |text: &str| {
            if Header::find(text, &["puzzle", "case", "solver", "median_ns"]).is_err() {
                return parse_rows(text);
            }
            let required =
                "puzzle family case size input_sha256 solver build scope outcome verdict";
            let required = Vec::from_iter(required.split(' ').chain(["median_ns"]));
            sheet::read(text, &required, |cells| row(cells, "median_ns"))
        };
        if Self::folder_of(path).is_some() { Self::open(path) } else { Self::of_file(path, parse) }
    }

    fn of_file(path: &Path, parse: Parser<Row>) -> Result<Self> {
        let rows = read_file(path, false, parse)?;
        Ok(Self { path: path.into(), info: None, rows, calibration: Vec::new() })
    }

    fn folder_of(path: &Path) -> Option<&Path> {
        if path.is_dir() {
            return Some(path);
        }
        let parent = path.parent().filter(|_| path.ends_with(TIMINGS) && path.is_file())?;
        let folder = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
        folder.join(RUN_JSON).exists().then_some(folder)
    }
}

impl RunInfo {
    pub fn read(path: &Path) -> Result<Self> {
        const LONGEST: usize = 1 << 24;
        let read = || -> Result<Self> {
            let text = text::read_all(File::open(path)?, LONGEST)?;
            // The version comes first: a newer file may differ in anything else.
            match serde_json::from_str::<serde_json::Value>(&text)?["format"].as_u64() {
                Some(format) if format > FORMAT.into() => bail!(
                    "it is in format {format}, and this gridbench reads up to format {FORMAT}: \
                     use a newer gridbench"
                ),
                _ => Ok(serde_json::from_str(&text)?),
            }
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

pub fn read_calibration(folder: &Path, growing: bool) -> Result<Vec<Calibration>> {
    let path = folder.join(CALIBRATION);
    if path.exists() { read_file(&path, growing, parse_calibration) } else { Ok(Vec::new()) }
}

/// The rows of a file that a resumed run will append to. A rewritten file is refused.
pub fn read_rows(path: &Path) -> Result<Vec<Row>> {
    read_file(path, true, |text| {
        if !columns::<Row>().join(",").starts_with(text.lines().next().unwrap_or_default()) {
            return Err(ParseError::whole("it has been rewritten by another program"));
        }
        parse_rows(text)
    })
}

type Parser<T> = fn(&str) -> Result<Vec<T>, ParseError>;

/// A `growing` file is read up to its last whole line: the rest is torn, or still being written.
fn read_file<T>(path: &Path, growing: bool, parse: Parser<T>) -> Result<Vec<T>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let read = || {
        // The limit is for a stream, which has no length and may have no end.
        let bytes = text::read_bytes(&file, file.metadata()?.len() as usize + (256 << 20))?;
        if !growing {
            return parse(&text::to_text(&bytes)?);
        }
        let Some(end) = memchr::memrchr2(b'\n', b'\r', &bytes) else { return Ok(Vec::new()) };
        parse(&text::to_text(&bytes[..=end])?)
    };
    read().map_err(|error| error.in_file(path))
}

fn parse_rows(text: &str) -> Result<Vec<Row>, ParseError> {
    sheet::read(text, &columns::<Row>()[..REQUIRED], |cells| {
        if ["outcome", "scope"].iter().all(|column| cells.raw(column).trim().is_empty()) {
            return Err(
                "this line looks like a total or a caption, not a measurement: delete it".into()
            );
        }
        let row = row(cells, "wall_ns")?;
        cells.required("round", Cells::count)?;
        match (row.outcome, row.verdict, row.wall_ns) {
            (Outcome::Finished, None, _) => {
                Err("`verdict` is empty, but the execution finished".into())
            }
            (Outcome::Finished, _, None) if !row.is_wrong() => {
                Err("`wall_ns` is empty, but the execution finished with a valid answer".into())
            }
            _ => Ok(row),
        }
    })
}

/// A line of either table, whose time stands in the column `time`.
fn row(cells: &mut Cells, time: &str) -> Result<Row, String> {
    Ok(Row {
        // Read first, because these numbers best reveal the file's decimal and thousands marks.
        peak_rss_bytes: cells.number("peak_rss_bytes", Rounded)?,
        round: cells.count("round")?.unwrap_or(0),
        puzzle: cells.required("puzzle", Cells::key)?,
        family: cells.name("family"),
        case: cells.name("case"),
        size: cells.required("size", |cells, at| cells.number(at, Rounded))?,
        seed: cells.number("seed", Rounded)?,
        input_sha256: cells.required("input_sha256", Cells::key)?,
        solver: cells.required("solver", Cells::key)?,
        build: cells.required("build", Cells::word)?,
        scope: cells.required("scope", Cells::word)?,
        outcome: cells.required("outcome", Cells::word)?,
        verdict: cells.word("verdict")?,
        objective: cells.objective("objective")?,
        lower_bound: cells.objective("lower_bound")?,
        wall_ns: cells.number(time, Rounded)?,
        cpu_ns: cells.number("cpu_ns", Rounded)?,
        iterations: cells.number("iterations", Rounded)?,
        work: cells.number("work", Exact)?,
        note: cells.name("note"),
        stage: cells.count("stage")?.unwrap_or(0),
        expectation: cells.word("expectation")?,
        instructions: cells.number("instructions", Exact)?,
        wait_ns: cells.number("wait_ns", Rounded)?,
        shared_core: cells.raw("shared_core").trim().eq_ignore_ascii_case("true").then_some(true),
        time_limit_ns: cells.number("time_limit_ns", Rounded)?.or(limit_in(cells.raw("note"))),
    })
}

/// A run without the column `time_limit_ns` has the limit of a timeout only in its note.
fn limit_in(note: &str) -> Option<u64> {
    let limit = note.split_once("over the time limit of ")?.1.split(';').next()?;
    Some(crate::units::parse_time(&limit.replace(' ', "")).ok()?.as_nanos() as u64)
}

fn parse_calibration(text: &str) -> Result<Vec<Calibration>, ParseError> {
    sheet::read(text, columns::<Calibration>(), |cells| {
        let [workload, puzzle, case] =
            ["workload", "puzzle", "case"].map(|at| cells.name(at).to_string());
        let wall_ns = cells.required("wall_ns", |cells, at| cells.number(at, Rounded))?;
        Ok(Calibration { workload, puzzle, case, wall_ns })
    })
}
