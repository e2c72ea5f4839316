//! The verified times of a run, in the formats of other benchmark trackers.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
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

/// One solver on one case.
struct Benchmark<'a> {
    rounds: Vec<&'a Row>,
    summary: Summary<'a>,
}

/// The times of one build. A solver that failed in any round of a case has none there.
pub fn export(run: &Run, build: Build, format: ExportFormat) -> Result<String> {
    let rows = run.rows.iter().filter(|row| row.build == build);
    let benchmarks =
        group(rows, |row| (&row.puzzle, &row.solver, &row.case, row.scope)).into_iter().filter_map(
            |rounds| Some(Benchmark { summary: Summary::of(&rounds, Metric::Wall)?, rounds }),
        );
    let mut named = with_names(benchmarks.collect(), format);
    named.retain(|_, benchmark| benchmark.summary.median.is_some());
    ensure!(
        !named.is_empty(),
        "{} holds no verified time of the {build} build",
        run.path.display()
    );
    match format {
        ExportFormat::Bencher => {
            let entries = named.iter().map(|(name, it)| (name, bencher_entry(&it.summary)));
            super::json(&BTreeMap::from_iter(entries))
        }
        ExportFormat::GithubAction => super::json(&Vec::from_iter(
            named.iter().map(|(name, it)| action_entry(name, &it.summary)),
        )),
        ExportFormat::Gobench => {
            let cpu =
                run.info.iter().map(|info| format!("cpu: {}\n", printable(&info.machine.cpu)));
            let lines = named.iter().flat_map(|(name, it)| go_lines(name, &it.rounds));
            Ok(cpu.chain(lines).collect())
        }
    }
}

/// Names the benchmarks. Where two would get the same name, a hash is added to each.
fn with_names(benchmarks: Vec<Benchmark>, format: ExportFormat) -> BTreeMap<String, Benchmark> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for benchmark in &benchmarks {
        *uses.entry(name(&benchmark.summary, "", format)).or_default() += 1;
    }
    let mut named = BTreeMap::new();
    for benchmark in benchmarks {
        let Row { puzzle, solver, case, .. } = benchmark.summary.row;
        let mut tag = String::new();
        if uses[&name(&benchmark.summary, "", format)] > 1 {
            tag = format!("~{}", &sha256([&**puzzle, solver, case].join("\0").as_bytes())[..8]);
        }
        named.insert(name(&benchmark.summary, &tag, format), benchmark);
    }
    named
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

fn bencher_entry(summary: &Summary) -> Value {
    let mut latency = json!({"value": summary.median});
    if let Some((low, high)) = summary.interval() {
        (latency["lower_value"], latency["upper_value"]) = (low.into(), high.into());
    }
    json!({"latency": latency})
}

fn action_entry(name: &str, summary: &Summary) -> Value {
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
