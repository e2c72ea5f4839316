//! Comparisons, histories, culprits and counts in each format, and runs in other tools' formats.

mod comparison;
mod culprit;
mod explanation;
mod export;
mod history;

use anyhow::Result;
pub use culprit::no_culprit;
pub use explanation::explain;
pub use export::{ExportFormat, export};
use itertools::chain;
use serde::Serialize;
use serde_json::{Value, json};

use super::document::Content::{Name, Prose};
use super::document::{Document, TableRow, terminal_width};
use crate::compare::Finding;
use crate::record::csv_line;

/// How many names a sentence lists before it counts the rest.
const MOST_NAMED: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
}

impl Format {
    /// As Markdown if that is the format, and otherwise for the terminal.
    pub(super) fn write(self, document: &Document) -> String {
        match self {
            Self::Markdown => document.to_markdown(),
            _ => document.to_terminal(terminal_width()),
        }
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    // JSON leaves some characters bare that a terminal acts on; as escapes they mean the same.
    let escape = |unit: u16| match unit {
        ..0x7F => char::from(unit as u8).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Ok(String::from_iter(serde_json::to_string_pretty(value)?.encode_utf16().map(escape)) + "\n")
}

/// An item as JSON, and an object with the fields that a CSV row adds to it or replaces.
type CsvRow = (Value, Value);

/// Each column of the `header` holds the field of that name, or is empty.
fn to_csv(header: &str, rows: impl IntoIterator<Item = CsvRow>) -> Result<String> {
    let mut bytes = csv_line(header.split(','))?;
    for (item, extra) in rows {
        let cell = |column: &str| match extra.get(column).unwrap_or(&item[column]) {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => match other.as_f64().filter(|_| other.is_f64()) {
                Some(value) if column.ends_with("_ns") => format!("{value:.0}"),
                Some(value) if column == "p_value" => format!("{value:.3e}"),
                Some(value) => format!("{value:.6}"),
                None => other.to_string(),
            },
        };
        bytes.extend(csv_line(header.split(',').map(cell))?);
    }
    Ok(String::from_utf8(bytes)?)
}

fn finding_as_csv(finding: &Finding) -> CsvRow {
    (json!(finding), json!({"kind": "finding", "verdict": finding.kind.to_string()}))
}

/// A row about a solver on one case, or on all. It goes on with `rest`.
fn row_about(puzzle: &str, solver: &str, case: Option<&str>, rest: TableRow) -> TableRow {
    let case = Name.cell("case", case.unwrap_or("(geometric mean)"));
    chain!([Name.cell("puzzle", puzzle), Name.cell("solver", solver), case], rest).collect()
}

fn finding_row(Finding { puzzle, solver, case, kind, severity, detail }: &Finding) -> TableRow {
    let [kind, gate] = [Prose.cell("finding", kind), Prose.cell("gate", severity)];
    row_about(puzzle, solver, Some(case), vec![kind, gate, Prose.cell("detail", detail)])
}
