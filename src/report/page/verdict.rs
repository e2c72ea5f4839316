//! The top of the page: were the answers right, and what got slower.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::name;
use crate::compare::{self, Change, Comparison, Finding, History, Status};
use crate::record::{Metric, Outcome, Row, RunStatus, Verdict};
use crate::report::ReportData;
use crate::report::plots::notable;
use crate::report::{summary, words};
use crate::units::count;

const MOST_LINES: usize = 5;

pub struct Headline {
    /// A class of the style sheet.
    pub tone: &'static str,
    pub text: String,
}

/// The gravest thing that can be said of the run.
pub fn headline(report: &ReportData) -> Headline {
    let rows = &report.run.rows;
    let status = RunStatus::of(report.run);
    let faults = || report.faults.iter().filter(|row| row.fails_run());
    let wrong = faults().filter(|row| row.is_wrong()).count();
    let others = faults().count() - wrong;
    let regressed =
        report.comparisons.iter().any(|comparison| comparison.status == Status::Regression);
    let answers = || rows.iter().filter(|row| row.outcome == Outcome::Finished);
    let right = if rows.iter().any(Row::is_fault) {
        "only the baseline has faults"
    } else if answers().any(Row::is_wrong) {
        "no wrong answer but those expected"
    } else if answers().all(|row| row.verdict == Some(Verdict::Confirmed)) {
        "all answers are right"
    } else {
        "no wrong answer"
    };
    let (tone, text) = match (wrong, others) {
        _ if status == RunStatus::Empty => ("doubt", status.to_string()),
        (1.., 0) => ("bad", count(wrong, "wrong answer")),
        (0, 1..) => ("bad", count(others, "fault")),
        (1.., 1..) => (
            "bad",
            format!("{} and {}", count(wrong, "wrong answer"), count(others, "other fault")),
        ),
        _ if status.failed() => ("bad", status.to_string()),
        _ if answers().next().is_none() => ("good", "nothing finished, as expected".into()),
        _ if regressed => ("bad", format!("a regression; {right}")),
        _ if report.history.is_some_and(History::alarm) => {
            let slower = report.history.is_some_and(|history| {
                history.metric == Metric::Wall
                    && history.series().any(|one| one.change == Change::Slower)
            });
            ("bad", format!("{} than it was; {right}", if slower { "slower" } else { "worse" }))
        }
        _ if compare::incomplete(report.run).is_some() => {
            ("doubt", format!("incomplete; so far, {right}"))
        }
        _ => ("good", right.into()),
    };
    let also = if regressed && status == RunStatus::Faulty { "; a regression" } else { "" };
    Headline { tone, text: words::capital(&text) + also }
}

pub fn banner(report: &ReportData, headline: &Headline) -> Markup {
    let cases: usize = crate::record::group(&report.run.rows, |row| (&row.puzzle, &row.case)).len();
    html! {
        div #verdict class=(headline.tone) {
            h1 { (headline.text) }
            p {
                @if cases > 0 { (summary::answers(report.run)) " " }
                (count(report.run.rows.len(), "execution")) " on " (count(cases, "case"))
                (without_answer(&report.run.rows)) "."
                @if let Some(gap) = compare::incomplete(report.run) { b { " " (name(&gap)) "." } }
            }
            @if let Some(warning) = compare::busy(report.run) { p { b { (words::shorten(&warning, 600)) "." } } }
        }
        div.cards {
            @for comparison in &report.comparisons { (change(comparison)) }
            @if let Some(history) = report.history { (trend(history)) }
        }
    }
}

/// The executions that gave no answer, as in `, with 3 timeout, 1 crash`.
fn without_answer(rows: &[Row]) -> String {
    let mut counts = BTreeMap::new();
    for row in rows.iter().filter(|row| row.outcome != Outcome::Finished) {
        *counts.entry(row.outcome).or_insert(0_usize) += 1;
    }
    let kinds = Vec::from_iter(counts.iter().map(|(outcome, count)| format!("{count} {outcome}")));
    if kinds.is_empty() { String::new() } else { format!(", with {}", kinds.join(", ")) }
}

/// The first few of `lines`.
pub fn bullets(lines: impl IntoIterator<Item = String>, most: usize) -> Markup {
    let lines: Vec<String> = lines.into_iter().collect();
    html! { @if !lines.is_empty() { ul {
        @for line in lines.iter().take(most) { li { (words::shorten(line, 400)) } }
        @if lines.len() > most { li { "and " (lines.len() - most) " more" } }
    } } }
}

fn tone(status: Status, settled: bool) -> &'static str {
    match status {
        Status::Pass if settled => "good",
        Status::Pass | Status::Unsettled => "doubt",
        Status::Regression | Status::Fault => "bad",
    }
}

fn failing(findings: &[Finding]) -> impl Iterator<Item = String> {
    findings.iter().filter(|finding| finding.fails).map(|finding| {
        let subject = words::subject(&finding.puzzle, &finding.solver, Some(&finding.case));
        format!("{subject}: {}", finding.kind)
    })
}

fn change(comparison: &Comparison) -> Markup {
    let slower = comparison.differences().filter(|one| one.change == Change::Slower).map(|one| {
        let subject = words::subject(&one.puzzle, &one.solver, one.case.as_deref());
        let change = words::change(comparison.metric, one.ratio);
        format!("{subject}: {}{change}", words::mark(one.unconfirmed))
    });
    let (tone, failing) =
        (tone(comparison.status, comparison.settled), failing(&comparison.findings));
    html! { div.card.(tone) {
        p.label { (name(&comparison.new)) " against " (name(&comparison.old)) }
        h3 { (comparison.heading()) }
        (bullets(slower.chain(failing), MOST_LINES))
        p.muted {
            (comparison.headline())
            @if !comparison.warnings.is_empty() {
                " " a href="#ratios" { (count(comparison.warnings.len(), "warning")) }
            }
        }
    } }
}

fn trend(history: &History) -> Markup {
    let series = notable(history);
    let slower = series.iter().filter(|series| series.change == Change::Slower).map(|series| {
        let subject = words::subject(&series.puzzle, &series.solver, series.case.as_deref());
        let step =
            series.steps.iter().rev().find(|step| step.ratio > 1.0 && step.run > history.pin);
        let when = step.map(|step| format!(", with a step at {}", history.runs[step.run].label()));
        let change = series.since_pin.map(|ratio| words::change(history.metric, ratio));
        format!(
            "{subject}: {}{}{}",
            words::mark(series.unconfirmed),
            change.unwrap_or_default(),
            when.unwrap_or_default()
        )
    });
    html! { div.card.(tone(history.status, history.settled)) {
        p.label { "Trend over " (count(history.runs.len(), "run")) }
        h3 { (name(&history.headline())) }
        (bullets(slower.chain(failing(&history.findings)), MOST_LINES))
    } }
}
