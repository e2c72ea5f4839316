//! Summaries, comparisons and histories as text, and runs in other tools' formats.

mod comparison;
mod culprit;
mod export;
mod history;
mod page;
mod summary;
#[cfg(test)]
mod tests;

pub use culprit::no_culprit;
pub use export::{ExportFormat, export};
pub use summary::{metric_table, summary};

use anyhow::Result;
use serde::Serialize;

use super::words::mark;
use crate::compare::{Change, Finding};
use crate::record::{Metric, csv_line, group};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
}

/// The most rows that a table for people shows unless all are asked for.
const MOST_ROWS: usize = 40;

fn json(value: &impl Serialize) -> Result<String> {
    let mut text = String::new();
    // JSON leaves some characters bare that a terminal acts on; as escapes they mean the same.
    for unit in serde_json::to_string_pretty(value)?.encode_utf16() {
        match unit {
            ..0x7F => text.push(char::from(unit as u8)),
            _ => text += &format!("\\u{unit:04x}"),
        }
    }
    Ok(text + "\n")
}

/// A row that is shorter than the header ends in empty cells.
fn csv(header: &str, rows: impl Iterator<Item = Vec<String>>) -> Result<String> {
    let mut bytes = csv_line(header.split(','))?;
    for mut row in rows {
        row.resize(header.split(',').count(), String::new());
        bytes.extend(csv_line(row)?);
    }
    Ok(String::from_utf8(bytes)?)
}

/// The first few of `names`, each once.
fn some_of(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 4;
    let groups = group(names, String::clone);
    let shown = Vec::from_iter(groups.iter().take(MOST).map(|same| same[0].as_str())).join(", ");
    if groups.len() > MOST { format!("{shown} and {} more", groups.len() - MOST) } else { shown }
}

fn case_name(case: Option<&str>) -> String {
    case.unwrap_or("(geometric mean)").into()
}

/// As in `segments (new timeout)`.
fn finding_causes<'a>(findings: impl Iterator<Item = &'a Finding>) -> impl Iterator<Item = String> {
    findings.map(|finding| format!("{} ({})", finding.solver, finding.kind))
}

/// Only a time can be slower or faster.
pub(super) fn verdict(change: Change, metric: Metric) -> String {
    match change {
        Change::Slower if !metric.is_time() => "higher".into(),
        Change::Faster if !metric.is_time() => "lower".into(),
        _ => change.to_string(),
    }
}
