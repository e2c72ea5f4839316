//! How a solver has done so far, which tells a fault from what is only slow or expected.

use std::time::Duration;

use super::sizes::SizeLimit;
use crate::record::State;
use crate::search::Search;
use crate::search::inputs::Input;
use crate::search::trial::Failure;
use crate::solver::{Expect, Expected, Program, Solver};
use crate::suite::Case;
use crate::units;

/// What an anytime solver gets for one input: many short tries find more than a few long ones.
const ANYTIME_BUDGET: Duration = Duration::from_millis(100);
/// A timeout is a hang if the limit is this many times the solver's slowest success. Sizes grow by
/// half at each step, which slows even an O(n⁴) solver only fivefold.
const HANG_RATIO: u32 = 10;

#[derive(Default)]
pub struct History {
    pub sizes: SizeLimit,
    /// The longest that it has taken to pass.
    pub slowest: Duration,
    timeouts: usize,
    expected_failures: usize,
}

impl History {
    pub fn passed(&mut self, input: &Input, wall: Duration) {
        self.slowest = self.slowest.max(wall);
        self.sizes.passed(input);
    }

    pub fn failed_as_expected(&mut self, input: &Input, kind: State) {
        self.expected_failures += 1;
        if matches!(kind, State::Timeout | State::Memory) {
            self.sizes.failed(input);
        }
    }

    pub fn was_slow(&mut self, input: &Input) {
        self.timeouts += 1;
        self.sizes.failed(input);
    }

    pub fn notes(&self, name: &str) -> Vec<String> {
        let mut notes = Vec::new();
        if self.timeouts > 0 {
            let count = units::count(self.timeouts, "input");
            notes.push(format!("`{name}` was too slow on {count}{}.", self.sizes));
            notes.push("With --time-limit, a timeout counts as a failure.".into());
        }
        if self.expected_failures > 0 {
            let count = units::count(self.expected_failures, "input");
            notes.push(format!("`{name}` failed on {count}, as the recipe expects."));
        }
        notes
    }
}

pub fn with_short_budget(solver: &Solver) -> Solver {
    let mut solver = solver.clone();
    if let Program::Builtin { budget: Some(budget), .. } = &mut solver.program {
        *budget = ANYTIME_BUDGET.min(*budget);
    }
    solver
}

impl Search<'_> {
    /// Whether the recipe says that `solver` fails in this way on such an input.
    pub(super) fn expects(&self, solver: &Solver, input: &Input, kind: State) -> bool {
        let Input { source, family, size, .. } = input.clone();
        let settings = self.target.settings.clone();
        let case = Case { settings, name: family.clone(), family, size, source };
        let is_kind = |expect: &&Expect| match expect.outcome {
            Expected::Finish => false,
            Expected::Anything => true,
            Expected::Timeout => kind == State::Timeout,
            Expected::Memory => kind == State::Memory,
            Expected::Wrong => matches!(kind, State::Invalid | State::Suboptimal),
            Expected::Crash => kind == State::Crash,
        };
        solver.expect.iter().filter(is_kind).any(|expect| case.falls_under(expect))
    }

    /// Whether `failure` is a timeout that does not look like a hang.
    pub(super) fn is_only_slow(
        &self,
        solver: &Solver,
        history: &History,
        input: &Input,
        failure: &Failure,
    ) -> bool {
        // Where even the best solvers need a time limit, as in Boggle, a sudden timeout is normal.
        let is_hard = self.task().info().default_limit.is_some();
        let is_sudden = history.timeouts == 0 && history.slowest < solver.limits.time / HANG_RATIO;
        let is_hang = input.is_tiny() || (is_sudden && !is_hard);
        failure.kind == State::Timeout && !is_hang && self.target.options.time_limit.is_none()
    }
}
