//! How a solver has done so far, which tells a fault from what is only slow or expected.

use std::time::Duration;

use super::is_tiny;
use super::sizes::SizeLimit;
use crate::record::State;
use crate::solver::{Expect, Expected, Solver};
use crate::suite::Case;
use crate::units;

/// A timeout is a hang if the limit is this many times the solver's slowest success. Sizes grow by
/// half at each step, which slows even an O(n⁴) solver only fivefold.
const HANG_RATIO: u32 = 10;

#[derive(Default)]
pub struct TrackRecord {
    pub sizes: SizeLimit,
    /// The longest that it has taken to pass.
    pub slowest: Duration,
    timeouts: usize,
    expected_failures: usize,
}

impl TrackRecord {
    pub fn passed(&mut self, input: &Case, wall: Duration) {
        self.slowest = self.slowest.max(wall);
        self.sizes.passed(input);
    }

    /// Records the failure if the recipe says that `solver` fails in this way on such an input.
    pub fn was_expected(&mut self, solver: &Solver, input: &Case, kind: State) -> bool {
        let is_kind = |expect: &&Expect| match expect.outcome {
            Expected::Finish => false,
            Expected::Anything => true,
            Expected::Timeout => kind == State::Timeout,
            Expected::Memory => kind == State::Memory,
            Expected::Wrong => matches!(kind, State::Invalid | State::Suboptimal),
            Expected::Crash => kind == State::Crash,
        };
        let is_expected =
            solver.expect.iter().filter(is_kind).any(|expect| input.falls_under(expect));
        self.expected_failures += usize::from(is_expected);
        if is_expected && matches!(kind, State::Timeout | State::Memory) {
            self.sizes.failed(input);
        }
        is_expected
    }

    /// Records a timeout, unless it looks like a hang.
    pub fn was_only_slow(&mut self, solver: &Solver, input: &Case) -> bool {
        // Where even the best solvers need a time limit, as in Boggle, a sudden timeout is normal.
        let is_hard = input.settings.task.info().default_limit.is_some();
        let is_sudden = self.timeouts == 0 && self.slowest < solver.limits.time / HANG_RATIO;
        if is_tiny(input) || (is_sudden && !is_hard) {
            return false;
        }
        self.timeouts += 1;
        self.sizes.failed(input);
        true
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
