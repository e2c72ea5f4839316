//! Writing CSV that is safe to open in a spreadsheet or to print.

use std::io::Write;

use anyhow::Result;

use super::Row;
use crate::text::printable;

pub const COLUMNS: [&str; 22] = [
    "puzzle",
    "family",
    "case",
    "size",
    "seed",
    "input_sha256",
    "solver",
    "build",
    "round",
    "scope",
    "outcome",
    "verdict",
    "objective",
    "lower_bound",
    "wall_ns",
    "cpu_ns",
    "iterations",
    "peak_rss_bytes",
    "work",
    "note",
    "stage",
    "expectation",
];

pub const CALIBRATION_COLUMNS: [&str; 4] = ["workload", "puzzle", "case", "wall_ns"];

/// Whether a field is stored behind an apostrophe: a spreadsheet would take it for a formula, or
/// a reader would take its own apostrophe for that guard.
pub(super) fn needs_guard(field: &str) -> bool {
    let bare = field.trim_start_matches(['\'', ' ']);
    let number =
        bare.starts_with('-') && bare[1..].bytes().all(|b| b.is_ascii_digit() || b == b'.');
    bare.starts_with(['=', '+', '-', '@']) && !number
}

/// One CSV record. It never spans lines, so a file can be cut back to its last whole line.
pub fn csv_line<T: AsRef<str>>(fields: impl IntoIterator<Item = T>) -> Result<Vec<u8>> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    line.write_record(fields.into_iter().map(|field| {
        let field = printable(field.as_ref());
        if needs_guard(&field) { format!("'{field}") } else { field }
    }))?;
    Ok(line.into_inner()?)
}

impl Row {
    /// The row as a line of `timings.csv`, in the order of [`COLUMNS`].
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        fn optional(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let fields: [String; COLUMNS.len()] = [
            self.puzzle.to_string(),
            self.family.to_string(),
            self.case.to_string(),
            self.size.to_string(),
            optional(self.seed),
            self.input_sha256.to_string(),
            self.solver.to_string(),
            self.build.to_string(),
            self.round.to_string(),
            self.scope.to_string(),
            self.outcome.to_string(),
            optional(self.verdict),
            optional(self.objective),
            optional(self.lower_bound),
            optional(self.wall_ns),
            optional(self.cpu_ns),
            optional(self.iterations),
            optional(self.peak_rss_bytes),
            optional(self.work),
            self.note.to_string(),
            self.stage.to_string(),
            optional(self.expectation),
        ];
        csv_line(fields)
    }
}

/// A whole `timings.csv`.
pub fn write_rows<'a>(file: &mut dyn Write, rows: impl IntoIterator<Item = &'a Row>) -> Result<()> {
    file.write_all(&csv_line(COLUMNS)?)?;
    rows.into_iter().try_for_each(|row| Ok(file.write_all(&row.to_csv()?)?))
}
