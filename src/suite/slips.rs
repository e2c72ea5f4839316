//! Slips in setting up a suite. They are pointed out, and the suite still runs.

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};

use super::plan::Plan;
use super::{Case, Options, Source, Suite};
use crate::exec::{Cancel, Launcher};
use crate::progress::Progress;
use crate::solver::Expect;
use crate::task::{Commands, Judging};
use crate::text::{same_name, visible};

/// A generator is tried at the suite's largest size up to this, or else at its smallest.
const TRIAL_SIZE: usize = 1000;

impl Suite {
    /// Says the suite's warnings, and tries out its generators. They must have been prepared.
    pub fn point_out_slips(&self, cancel: &Cancel, progress: &dyn Progress) -> Result<()> {
        let mut trials: IndexMap<(&str, &str), (&Case, u64)> = IndexMap::new();
        let distance = |case: &Case| (case.size > TRIAL_SIZE, case.size.abs_diff(TRIAL_SIZE));
        for case in &self.cases {
            if let Source::Generated { variant, seed } = &case.source {
                let best = trials.entry((case.puzzle(), &variant.family)).or_insert((case, *seed));
                if distance(case) < distance(best.0) {
                    *best = (case, *seed);
                }
            }
        }
        let mut launcher = Launcher::new(cancel);
        let mut warnings = IndexSet::<_>::from_iter(self.warnings.iter().cloned());
        for ((_, family), (case, seed)) in trials {
            let slip =
                case.settings.task.find_generator_slip(family, case.size, seed, &mut launcher)?;
            warnings.extend(slip.map(|slip| format!("warning: {slip}")));
        }
        warnings.iter().for_each(|warning| progress.say(warning));
        if self.has_silent_reference(&mut launcher) {
            bail!("the reference prints nothing on any input; answers go to stdout, not to a file");
        }
        Ok(())
    }

    /// One empty answer may be right, but a reference that has no other is broken. Beside a checker
    /// it does no harm. A reference that fails is left for the run to report.
    fn has_silent_reference(&self, launcher: &mut Launcher) -> bool {
        let is_only_judge = |task: &Commands| {
            task.reference.is_some()
                && !task.unchecked
                && matches!(task.judging, Judging::Compare(_))
        };
        let mut is_silent = |case: &Case| {
            let Ok(input) = case.instance(launcher) else { return false };
            matches!(input.reference_answer(launcher), Ok(Some(answer)) if answer.trim_ascii().is_empty())
        };
        self.cases.len() > 1
            && self.tasks().all(|task| task.definition().is_some_and(is_only_judge))
            && self.cases.iter().all(&mut is_silent)
    }
}

/// A warning for each expectation that covers none of the cases that its solver runs on.
pub fn idle_expectations(plan: &Plan, options: &Options, cases: &[Case]) -> Vec<String> {
    let mut warnings = Vec::new();
    for solver in plan.solvers.iter().filter(|solver| !solver.expect.is_empty()) {
        let runs_on = |case: &&Case| {
            case.settings.solvers.iter().any(|one| same_name(&one.name, &solver.name))
        };
        let own_cases = || cases.iter().filter(runs_on);
        if options.names_solvers() && own_cases().next().is_none() {
            continue;
        }
        for expect in &solver.expect {
            if !own_cases().any(|case| case.falls_under(expect)) {
                let families = IndexSet::<_>::from_iter(own_cases().map(|case| &*case.family));
                let hint = match expect.family {
                    Some(_) if !families.is_empty() => {
                        format!("; it runs on {}", Vec::from_iter(families).join(", "))
                    }
                    _ => String::new(),
                };
                let (name, verb, range) =
                    (&solver.name, expect.outcome.verb(), describe_range(expect));
                let slip = format!(
                    "`{name}` is expected to {verb}{range}, but runs on no such case{hint}"
                );
                warnings.push(format!("warning: {}", solver.place.describe(slip)));
            }
        }
    }
    warnings
}

fn describe_range(Expect { family, min_size, max_size, .. }: &Expect) -> String {
    let family =
        family.as_ref().map(|name| format!(" in the family `{}`", visible(name.as_bytes())));
    let least = min_size.map(|size| format!(" from size {size}"));
    let most = max_size.map(|size| format!(" up to size {size}"));
    [family, least, most].into_iter().flatten().collect()
}
