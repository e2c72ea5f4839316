//! Finding likely mistakes in the setup of a suite.

use anyhow::{Result, ensure};

use super::plan::Plan;
use super::{Case, Source, Suite};
use crate::exec::ensure_not_interrupted;
use crate::progress;
use crate::record::group;
use crate::task::{Commands, Judging};
use crate::text::{same_name, visible};

/// A generator is tested at the largest size that is at most this, or else at the smallest.
const TRIAL_SIZE: usize = 1000;

impl Suite {
    /// Tests the generators and the reference, which must be built.
    pub fn check_for_mistakes(&self) -> Result<()> {
        let generated = self.cases.iter().filter_map(|case| match &case.source {
            Source::Generated { variant, .. } => {
                Some((case.settings.task.definition()?, &variant.family, case.size))
            }
            _ => None,
        });
        for mut trials in group(generated, |&(_, family, _)| family) {
            trials.sort_by_key(|&(.., size)| (size > TRIAL_SIZE, size.abs_diff(TRIAL_SIZE)));
            let (task, family, size) = trials[0];
            task.test_generator(family, size);
        }
        ensure!(
            !self.has_silent_reference(),
            "the reference prints nothing on any input; answers go to stdout, not to a file"
        );
        Ok(ensure_not_interrupted()?)
    }

    /// Whether the reference prints nothing on every input, with no checker to judge instead. One
    /// empty answer may be right. A reference that fails is left for the run to report.
    fn has_silent_reference(&self) -> bool {
        let is_only_judge = |task: &Commands| {
            task.reference.is_some()
                && !task.unchecked
                && matches!(task.judging, Judging::Compare(_))
        };
        let is_silent = |case: &Case| {
            let Ok(input) = case.instance() else { return false };
            matches!(input.right_answer(None), Ok(Some(answer)) if answer.trim_ascii().is_empty())
        };
        self.cases.len() > 1
            && self.tasks().all(|task| task.definition().is_some_and(is_only_judge))
            && self.cases.iter().all(is_silent)
    }
}

/// Warns of each expectation that covers none of the cases that its solver runs on.
pub fn warn_of_idle_expectations(plan: &Plan, cases: &[Case]) {
    for solver in plan.solvers.iter().filter(|solver| !solver.expect.is_empty()) {
        let runs_on = |case: &&Case| {
            case.settings.solvers.iter().any(|one| same_name(&one.name, &solver.name))
        };
        let own = Vec::from_iter(cases.iter().filter(runs_on));
        for expect in &solver.expect {
            if !own.is_empty() && !own.iter().any(|case| case.falls_under(expect)) {
                let family = expect
                    .family
                    .as_ref()
                    .map(|name| format!(" in `{}`", visible(name.as_bytes())));
                let (name, verb, family) =
                    (&solver.name, expect.outcome.verb(), family.unwrap_or_default());
                let cause = format!(
                    "`{name}` is expected to {verb}{family}, but runs on no case of that family and size"
                );
                progress::warn(plan.origin.fault(solver.offset, cause).to_string());
            }
        }
    }
}
