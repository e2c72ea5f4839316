//! A `summary.csv` as rows, which is enough for a plot but not for a gate.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Result;

use super::sheet::{self, Layout};
use super::{Run, decode_stored, read_file, row};
use crate::record::Row;
use crate::text::ParseError;

const COLUMNS: [&str; 16] = [
    "puzzle",
    "family",
    "case",
    "size",
    "input_sha256",
    "solver",
    "build",
    "scope",
    "outcome",
    "verdict",
    "median_ns",
    "objective",
    "lower_bound",
    "peak_rss_bytes",
    "work",
    "expectation",
];

/// How many of [`COLUMNS`] a file must have.
const REQUIRED: usize = 11;

impl Run {
    /// Like [`Run::open`], but also opens a `summary.csv`, with each median as the only round.
    pub fn open_for_plot(path: &Path) -> Result<Self> {
        if !path.is_file() || !is_summary(path).unwrap_or(false) {
            return Self::open(path);
        }
        let rows = read_file(path, false, parse)?;
        Ok(Self { path: path.into(), info: None, rows, calibration: Vec::new() })
    }
}

fn is_summary(path: &Path) -> io::Result<bool> {
    let layout = Layout { columns: &["puzzle", "case", "solver", "median_ns"], optional: &[] };
    Ok(sheet::has_header(&mut decode_stored(&File::open(path)?)?, &layout))
}

fn parse(source: &mut dyn Read) -> Result<Vec<Row>, ParseError> {
    let layout = Layout { columns: &COLUMNS, optional: &COLUMNS[REQUIRED..] };
    sheet::read(source, &layout, |cells| row(cells, "median_ns"))
}
