//! `worst`: search for the input that costs a solver the most.

use std::path::PathBuf;

use anyhow::Result;

use super::search::{SearchFlags, show_command, show_failure, show_input};
use super::{Exit, print, shown};
use crate::record::Metric;
use crate::report::least_measurable;
use crate::search::worst::{Climb, FILE, Measured, Meter};
use crate::task::Registry;
use crate::text::printable;
use crate::units;

#[derive(clap::Args)]
pub struct Args {
    /// The largest input to try [default: the puzzle's stated limit, 1000]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// What to make as large as possible
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,
    /// Where to write worst.in
    #[arg(long, value_name = "DIR", default_value = "results/worst")]
    out: PathBuf,
    #[command(flatten)]
    flags: SearchFlags,
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    args.flags.search(registry, args.out, args.size, |search, progress| {
        let (climb, failure) = search.worst(args.metric)?;
        progress.clear();
        if let Some(found) = failure {
            let when = format!("after {}", units::count(climb.inputs + 1, "input"));
            return show_failure(search, found, &when);
        }
        let Some(record) = &climb.record else {
            print("Nothing was measured; give a larger --budget.\n")?;
            return Ok(Exit::Fault);
        };
        let path = search.options.out.join(FILE);
        print(format!("{}Saved as {}. ", describe(&climb, record), shown(&path)))?;
        let mut arguments = search.target.arguments_to_repeat(&climb.meter.solver, &path);
        if args.metric != Metric::default() {
            arguments.extend(["--metric".into(), args.metric.to_string()]);
        }
        show_command(search, arguments, &record.costed.text)?;
        Ok(Exit::Success)
    })
}

fn describe(climb: &Climb, record: &Measured) -> String {
    let Climb { meter: Meter { solver, metric, .. }, found_at, inputs, best_start, .. } = climb;
    let Measured { costed, limit, validated, confirmed, .. } = record;
    let (cost, mut lines) = (costed.cost as f64, Vec::new());
    let headline = match limit {
        Some(limit) => format!("{limit}, so the search stopped"),
        None => format!("{metric} {}", metric.show(cost)),
    };
    if let Some((start, start_cost)) = best_start {
        let shown = metric.show(*start_cost as f64);
        let ratio = units::ratio(cost.max(1.0) / (*start_cost).max(1) as f64);
        lines.push(match limit {
            Some(_) => format!("The best family before it had {metric} {shown} ({start})."),
            None => format!("That is {ratio} the best family's {shown} ({start})."),
        });
    }
    if cost < least_measurable(*metric, solver.scope) {
        lines.push("A time this short is mostly noise; raise --size, or search by a count.".into());
    }
    lines.push(format!("It was input {found_at} of {inputs}: {}.", costed.input.origin));
    if limit.is_none() {
        let verdict =
            if *confirmed { "is confirmed" } else { "could be neither confirmed nor refuted" };
        lines.push(format!("Its answer {verdict}."));
    }
    if !validated {
        lines.push("Without a validator no input was changed; only seeds were searched.".into());
    }
    format!(
        "{}\n\n{}{}",
        printable(&format!("{}: {headline}", solver.name)),
        show_input(&costed.text),
        String::from_iter(lines.iter().map(|line| printable(line) + "\n")),
    )
}
