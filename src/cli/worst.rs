//! `worst`: search for the input that costs a solver the most.

use std::path::PathBuf;

use anyhow::Result;

use super::search::{show_command, show_failure, show_input};
use super::{Exit, print, shown};
use crate::exec::ensure_not_interrupted;
use crate::record::Metric;
use crate::report::least_measurable;
use crate::search::worst::{Climb, Costed, FILE};
use crate::search::{Search, SearchOptions};
use crate::suite::Case;
use crate::task::Registry;
use crate::text::{printable, printable_lines};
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
    options: SearchOptions,
}

pub fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let search = &Search::new(registry, args.options, args.out, args.size)?;
    let (climb, failure) = search.worst(args.metric)?;
    if let Some(found) = failure {
        return show_failure(
            search,
            found,
            &format!("after {}", units::count(climb.inputs + 1, "input")),
        );
    }
    let Some(costliest) = &climb.costliest else {
        print("Nothing was measured; give a larger --budget.\n")?;
        return Ok(Exit::Fault);
    };
    let path = search.out.join(FILE);
    print(format!("{}Saved as {}. ", describe(&climb, costliest), shown(&path)))?;
    show_command(search, &climb.meter.solver, args.metric, &path, &costliest.text)?;
    Ok(ensure_not_interrupted().map(|()| Exit::Success)?)
}

fn describe(climb: &Climb, Costed { input, text, cost, limit, confirmed, .. }: &Costed) -> String {
    let Climb { meter, found_at, inputs, best_start, .. } = climb;
    let (solver, metric, cost, mut lines) = (&meter.solver, meter.metric, *cost as f64, Vec::new());
    let headline = match limit {
        Some(limit) => format!("{limit}, so the search stopped"),
        None => format!("{metric} {}", metric.show(cost)),
    };
    if let Some(Costed { input: Case { name: start, .. }, cost: start_cost, .. }) = best_start {
        let shown = metric.show(*start_cost as f64);
        let ratio = units::ratio(cost.max(1.0) / (*start_cost).max(1) as f64);
        lines.push(match limit {
            Some(_) => format!("The best family before it had {metric} {shown} ({start})."),
            None => format!("That is {ratio} the best family's {shown} ({start})."),
        });
    }
    if cost < least_measurable(metric, solver.scope) {
        lines.push("A time this short is mostly noise; raise --size, or search by a count.".into());
    }
    lines.push(format!("It was input {found_at} of {inputs}: {}.", input.name));
    if limit.is_none() {
        let verdict =
            if *confirmed { "is confirmed" } else { "could be neither confirmed nor refuted" };
        lines.push(format!("Its answer {verdict}."));
    }
    if !climb.may_mutate() {
        lines.push("Without a validator no input was changed; only seeds were searched.".into());
    }
    format!(
        "{}\n\n{}{}",
        printable(&format!("{}: {headline}", solver.name)),
        show_input(text),
        printable_lines(&lines.join("\n")),
    )
}
