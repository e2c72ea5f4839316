//! Finding likely mistakes (slips) in the setup of a suite.

use anyhow::{Result, bail};
use indexmap::IndexSet;

use super::plan::Plan;
use super::{Case, Source, Suite};
use crate::exec::{Cancel, Launcher};
use crate::progress::Progress;
use crate::record::group;
use crate::task::{Commands, Judging};
use crate::text::{same_name, visible};

/// A generator is tested at the largest size that is at most this, or else at the smallest.
const TRIAL_SIZE: usize = 1000;

impl Suite {
    /// Prints the suite's warnings, and tests its generators and reference, which must be built.
    pub fn point_out_slips(&self, cancel: &Cancel, progress: &dyn Progress) -> Result<()> {
        let mut launcher = Launcher::new(cancel);
        let mut warnings = IndexSet::<_>::from_iter(self.warnings.iter().cloned());
        let generated = self.cases.iter().filter_map(|case| match &case.source {
            Source::Generated { variant, .. } => {
                Some((case.settings.task.definition()?, &variant.family, case.size))
            }
            _ => None,
        });
        for mut trials in group(generated, |&(_, family, _)| family) {
            trials.sort_by_key(|&(.., size)| (size > TRIAL_SIZE, size.abs_diff(TRIAL_SIZE)));
            let (task, family, size) = trials[0];
            let slip = task.generator_slip(family, size, &mut launcher);
            warnings.extend(slip.map(|slip| format!("warning: {slip}")));
        }
        warnings.iter().for_each(|warning| progress.say(warning));
        if self.has_silent_reference(&mut launcher) {
            bail!("the reference prints nothing on any input; answers go to stdout, not to a file");
        }
        Ok(cancel.check()?)
    }

    /// Whether the reference prints nothing on every input, with no checker to judge instead. One
    /// empty answer may be right. A reference that fails is left for the run to report.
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
pub fn idle_expectations(plan: &Plan, cases: &[Case]) -> Vec<String> {
    let mut warnings = Vec::new();
    for solver in plan.solvers.iter().filter(|solver| !solver.expect.is_empty()) {
        let runs_on = |case: &&Case| {
            case.settings.solvers.iter().any(|one| same_name(&one.name, &solver.name))
        };
        let own_cases = Vec::from_iter(cases.iter().filter(runs_on));
        for expect in solver.expect.iter().filter(|_| !own_cases.is_empty()) {
            if !own_cases.iter().any(|case| case.falls_under(expect)) {
                let family =
                    expect.family.iter().map(|name| format!(" in `{}`", visible(name.as_bytes())));
                let family = String::from_iter(family);
                let (name, verb) = (&solver.name, expect.outcome.verb());
                let slip = format!(
                    "`{name}` is expected to {verb}{family}, but runs on no case of that family and size"
                );
                warnings.push(format!("warning: {}", solver.place.describe(slip)));
            }
        }
    }
    warnings
}
