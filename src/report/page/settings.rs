//! The machine and the settings of a run.

use itertools::Itertools;
use maud::{Markup, html};

use super::name;
use crate::record::{BuildInfo, Machine, Run, RunInfo};
use crate::units::{self, count};

const MOST_MACHINES: usize = 64;

pub fn list(run: &Run) -> Markup {
    let mut facts = vec![("results", run.path.display().to_string())];
    facts.extend(run.info.iter().flat_map(describe));
    html! {
        dl { @for (term, fact) in facts { dt { (term) } dd { (name(&fact)) } } }
        @if run.info.is_none() {
            p.note { "The results came without a run.json, so these are unknown." }
        }
    }
}

fn describe(info: &RunInfo) -> Vec<(&'static str, String)> {
    let suite = &info.suite;
    let (cases, rounds) = (count(suite.cases, "case"), count(suite.rounds as usize, "round"));
    let pinned = if info.pinned { "each on cores of its own" } else { "not pinned" };
    let mut facts = vec![
        ("suite", format!("{}: {cases}, {rounds}, seed {}", suite.name, suite.seed)),
        ("started", info.started.clone()),
        ("finished", info.finished.clone().filter(|_| info.complete).unwrap_or("no".into())),
        ("build", build(&info.build)),
    ];
    facts.extend(info.baseline.iter().map(|baseline| ("baseline", build(baseline))));
    facts.extend(info.machines().map(|it| ("machine", machine(it))).unique().take(MOST_MACHINES));
    facts.push(("jobs", format!("{}, {pinned}", info.jobs)));
    let time = units::time(info.limits.time_ns as f64);
    let memory = units::bytes(info.limits.memory_bytes as f64);
    facts.push(("limits", format!("{time} and {memory}, unless a solver has its own")));
    facts.extend(info.shard.map(|shard| ("shard", format!("{}/{}", shard.index, shard.count))));
    facts
}

fn build(build: &BuildInfo) -> String {
    let commit = build.commit.as_deref().unwrap_or("unknown");
    format!("gridbench {}, commit {commit}, {}", build.version, build.compiler)
}

fn machine(Machine { host, cpu, cores, os }: &Machine) -> String {
    format!("{host}: {cpu}, {}, {os}", count(*cores, "core"))
}
