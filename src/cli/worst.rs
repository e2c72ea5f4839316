//! `worst`: search for the input that costs a solver the most.

use std::path::PathBuf;

use anyhow::Result;

use super::progress::ProgressLine;
use super::search::{SearchFlags, show_input};
use super::{Exit, print, shown};
use crate::exec::Cancel;
use crate::record::Metric;
use crate::report::least_measurable;
use crate::search::Search;
use crate::search::worst::{Costliest, Measured, WorstResult};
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
    let (presenter, options) = args.flags.load(registry, args.out, args.size)?;
    let (interrupt, progress) = (Cancel::on_interrupt()?, ProgressLine::new());
    let result =
        Search::new(&presenter.target, options, &interrupt, &progress)?.worst(args.metric)?;
    progress.clear();

    let exit = match result {
        WorstResult::Failed(found, passed) => {
            return presenter
                .failure(*found, &format!("after {}", units::count(passed + 1, "input")));
        }
        WorstResult::Nothing => {
            print("Nothing was measured; give a larger --budget.\n")?;
            Exit::Fault
        }
        WorstResult::Costliest(found) => {
            print(describe(&found, args.metric))?;
            let mut arguments = presenter.target.arguments_to_repeat(&found.solver, &found.path);
            if args.metric != Metric::default() {
                arguments.extend(["--metric".into(), args.metric.to_string()]);
            }
            presenter.finish(arguments, &found.record.costed.text)?;
            Exit::Success
        }
    };
    interrupt.check()?;
    Ok(exit)
}

fn describe(found: &Costliest, metric: Metric) -> String {
    let Costliest { solver, record, found_at, inputs, .. } = found;
    let Measured { costed, limit, validated, confirmed, .. } = record;
    let (cost, mut lines) = (costed.cost as f64, Vec::new());
    let headline = match limit {
        Some(limit) => format!("{limit}, so the search stopped"),
        None => format!("{metric} {}", metric.show(cost)),
    };
    if let Some((start, start_cost)) = &found.best_start {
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
        "{}\n\n{}{}Saved as {}. ",
        printable(&format!("{}: {headline}", solver.name)),
        show_input(&costed.text),
        String::from_iter(lines.iter().map(|line| printable(line) + "\n")),
        shown(&found.path)
    )
}
