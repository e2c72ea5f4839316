//! The top of the page: were the answers right, and did anything get slower.

use itertools::Itertools;
use maud::{Markup, html};

use crate::compare::{self, Status};
use crate::record::{Outcome, Row, Run, RunStatus, Verdict};
use crate::report::{ReportData, summary, words};
use crate::text::shorten;
use crate::units::count;

/// A class of the style sheet, and the gravest thing that can be said of the run.
pub fn headline(report: &ReportData, faults: &[&Row]) -> (&'static str, String) {
    let status = RunStatus::of(report.run);
    let wrong = faults.iter().filter(|row| row.fails_run() && row.is_wrong()).count();
    let verdicts = report.comparisons.iter().map(|it| it.status);
    let regressed =
        verdicts.chain(report.history.map(|it| it.status)).contains(&Status::Regression);
    let answers = report.run.rows.iter().filter(|row| row.outcome == Outcome::Finished);
    let (tone, text) = match answers.map(|row| row.verdict).max().flatten() {
        _ if wrong > 0 => ("bad", count(wrong, "wrong answer")),
        _ if status.failed() => ("bad", status.to_string()),
        _ if status == RunStatus::Empty => ("warning", status.to_string()),
        _ if regressed => ("bad", "a regression".into()),
        _ if compare::incomplete(report.run).is_some() => ("warning", "incomplete".into()),
        Some(Verdict::Confirmed) => ("good", "all answers are right".into()),
        Some(Verdict::Unconfirmed) => ("good", "no wrong answer".into()),
        // Whatever failed was expected to, or is the baseline.
        _ => ("good", "the run passed".into()),
    };
    (tone, words::capital(&text))
}

/// How many answers were verified, and what a reader should know before believing the times.
pub fn details(run: &Run) -> Markup {
    let is_unanswered = |row: &&Row| !matches!(row.outcome, Outcome::Finished | Outcome::Skipped);
    let unanswered = run.rows.iter().filter(is_unanswered).count();
    html! {
        @if !run.rows.is_empty() { p { (summary::answers(run)) } }
        @if unanswered > 0 { p { (count(unanswered, "execution")) " hit a limit or crashed." } }
        @for warning in compare::incomplete(run).into_iter().chain(compare::busy(run)) {
            p { b { "Warning: " (shorten(&warning, 600)) "." } }
        }
    }
}
