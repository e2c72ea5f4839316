//! Our own CSV files, which are safe to open in a spreadsheet or to print.

use std::io::Write;

use anyhow::Result;
pub use serde_aux::serde_introspection::serde_introspect as columns;

use super::{Calibration, Row};
use crate::text::printable;

/// Whether a field is stored with an apostrophe in front, because a spreadsheet would take it for a
/// formula. One that already looks guarded gets another, so that reading gives it back unchanged.
fn needs_guard(field: &str) -> bool {
    let bare = field.trim_start_matches(['\'', ' ']);
    let number =
        bare.starts_with('-') && bare[1..].bytes().all(|b| b.is_ascii_digit() || b == b'.');
    bare.starts_with(['=', '+', '-', '@']) && !number
}

fn guarded(field: &str) -> String {
    let field = printable(field);
    if needs_guard(&field) { format!("'{field}") } else { field }
}

/// A field as it was before it was guarded.
pub(super) fn unguarded(field: &str) -> &str {
    field.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(field)
}

/// One CSV record. It never spans lines, so a file can be cut back to its last whole line.
pub fn csv_line<T: AsRef<str>>(fields: impl IntoIterator<Item = T>) -> Result<Vec<u8>> {
    let mut line = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    line.write_record(fields.into_iter().map(|field| guarded(field.as_ref())))?;
    Ok(line.into_inner()?)
}

impl Row {
    /// The row as a line of `timings.csv`.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut row = self.clone();
        let Row { puzzle, family, case, input_sha256, solver, note, .. } = &mut row;
        for text in [puzzle, family, case, input_sha256, solver, note] {
            *text = guarded(text).into();
        }
        let mut line =
            csv::WriterBuilder::new().has_headers(false).buffer_capacity(512).from_writer(vec![]);
        line.serialize(row)?;
        Ok(line.into_inner()?)
    }
}

/// A whole `timings.csv`.
pub fn write_rows<'a>(file: &mut dyn Write, rows: impl IntoIterator<Item = &'a Row>) -> Result<()> {
    file.write_all(&csv_line(columns::<Row>())?)?;
    rows.into_iter().try_for_each(|row| Ok(file.write_all(&row.to_csv()?)?))
}

/// A whole `calibration.csv`.
pub fn write_calibration(file: &mut dyn Write, samples: &[Calibration]) -> Result<()> {
    file.write_all(&csv_line(columns::<Calibration>())?)?;
    for Calibration { workload, puzzle, case, wall_ns } in samples {
        file.write_all(&csv_line([workload, puzzle, case, &wall_ns.to_string()])?)?;
    }
    Ok(())
}
