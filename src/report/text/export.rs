//! The verified times of a run, in the formats of other benchmark trackers.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::record::{Build, Metric, Row, Run, Scope, Summary, group, samples, sha256};
use crate::text::printable;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    /// Bencher Metric Format
    Bencher,
    /// github-action-benchmark's `customSmallerIsBetter`
    GithubAction,
    /// Go benchmark lines, for benchstat
    Gobench,
}

/// The times of one build. A solver that failed in any round of a case has none there.
pub fn export(run: &Run, build: Build, format: ExportFormat) -> Result<String> {
    let rows = run.rows.iter().filter(|row| row.build == build);
    let cases = group(rows, |row| (&row.puzzle, &row.solver, &row.case, row.scope));
    let cases =
        cases.iter().filter_map(|rounds| Some((Summary::of(rounds, Metric::Wall)?, rounds)));
    let uses = cases.clone().counts_by(|(summary, _)| name(&summary, "", format));
    let named = cases.filter(|(summary, _)| summary.median.is_some()).map(|(summary, rounds)| {
        // Where two would get the same name, a hash is added to each.
        let Row { puzzle, solver, case, .. } = summary.row;
        let hash = format!("~{:.8}", sha256([&**puzzle, solver, case].join("\0").as_bytes()));
        let tag = if uses[&name(&summary, "", format)] > 1 { &hash } else { "" };
        (name(&summary, tag, format), (summary, rounds))
    });
    let (named, path) = (BTreeMap::from_iter(named), run.path.display());
    ensure!(!named.is_empty(), "{path} holds no verified time of the {build} build");
    let summaries = named.iter().map(|(name, (summary, _))| (name, summary));
    match format {
        ExportFormat::Bencher => super::to_json(&Value::from_iter(summaries.map(bencher_entry))),
        ExportFormat::GithubAction => {
            super::to_json(&Value::from_iter(summaries.map(action_entry)))
        }
        ExportFormat::Gobench => {
            let cpu = run.info.iter().map(|it| format!("cpu: {}\n", printable(&it.machine.cpu)));
            let lines = named.iter().flat_map(|(name, (_, rounds))| go_lines(name, rounds));
            Ok(cpu.chain(lines).collect())
        }
    }
}

fn name(summary: &Summary, tag: &str, format: ExportFormat) -> String {
    let Row { puzzle, solver, case, scope, size, .. } = summary.row;
    // These go into the name, so that no tracker plots different kinds of time as one series.
    let scope = if *scope == Scope::Process { "/scope=process" } else { "" };
    let verdict = if summary.is_unconfirmed() { "/verdict=unconfirmed" } else { "" };
    if format != ExportFormat::Gobench {
        return format!("{puzzle}/{solver}/{case}{tag}{scope}{verdict}");
    }
    let word = |name: &str| printable(name).replace(|c: char| c.is_whitespace() || c == '/', "_");
    let [puzzle, solver, case] = [puzzle, solver, case].map(|name| word(name));
    let mut letters = puzzle.chars();
    let initial = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
    let rest = letters.as_str();
    // The size goes last, since benchstat reads a final `-4` as a count of processors.
    format!("Benchmark{initial}{rest}/solver={solver}/case={case}{tag}{scope}{verdict}/n={size}")
}

fn bencher_entry((name, summary): (&String, &Summary)) -> (String, Value) {
    let mut latency = json!({"value": summary.median});
    if let Some((low, high)) = summary.interval() {
        (latency["lower_value"], latency["upper_value"]) = (low.into(), high.into());
    }
    (name.clone(), json!({"latency": latency}))
}

fn action_entry((name, summary): (&String, &Summary)) -> Value {
    // One unit for all: a tracker compares values across commits and ignores the unit.
    let mut entry = json!({"name": name, "unit": "ns", "value": summary.median});
    if let Some((low, high)) = summary.interval() {
        entry["range"] = format!("± {}", (high - low) / 2.0).into();
    }
    entry
}

fn go_lines(name: &str, rounds: &[&Row]) -> impl Iterator<Item = String> {
    samples(rounds, Metric::Wall)
        .map(move |(row, time)| format!("{name} {} {time} ns/op\n", row.iterations.unwrap_or(1)))
}
