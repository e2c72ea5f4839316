//! A history as text.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{Format, MOST_NAMED, finding_as_csv, finding_row, row_about, to_csv, to_json};
use crate::compare::{Change, History, Reason, Series, Status, Step};
use crate::record::Metric;
use crate::report::document::Content::{Detail, Number, Prose};
use crate::report::document::{Document, TableRow};
use crate::report::words::{UNCONFIRMED, mark, verdict};
use crate::text::list;
use crate::units::{count, percent};

impl History {
    /// `all` shows every case, and not only those that changed apart from their solver.
    pub fn render(&self, format: Format, all: bool) -> Result<String> {
        match format {
            Format::Table | Format::Markdown => Ok(format.write(&self.document(all))),
            Format::Csv => self.csv(),
            Format::Json => to_json(self),
        }
    }

    /// The verdict in one sentence, which names the solvers that have become worse.
    pub fn headline(&self) -> String {
        let Some(pin) = self.runs.get(self.pin) else { return "There are no runs.".into() };
        let pin = pin.label();
        let solvers = |wanted: fn(&&Series) -> bool| {
            list(self.series().filter(wanted).map(|series| &series.solver), MOST_NAMED)
        };
        let failing = self.findings.iter().filter(|finding| finding.fails());
        let failing = list(failing.map(|it| format!("{} ({})", it.solver, it.kind)), MOST_NAMED);
        let slower = solvers(|series| series.change == Change::Slower);
        let suspects = solvers(|series| series.looks_worse());
        let worse = verdict(Change::Slower, self.metric);
        if let Some(latest) = self.runs.last().filter(|latest| latest.status.failed()) {
            let cause = if failing.is_empty() { latest.status.to_string() } else { failing };
            format!("Failed in {}: {cause}.", latest.label())
        } else if !failing.is_empty() {
            let also = if slower.is_empty() { slower } else { format!("; {slower} {worse}") };
            format!("Regression since {pin}: {failing}{also}.")
        } else if self.status == Status::Regression {
            format!("Regression: {slower} {worse} than at {pin}.")
        } else if !self.compared {
            format!("Nothing was compared: the history since {pin} needs two runs of a case.")
        } else if self.settled {
            format!("No regression since {pin}.")
        } else if !suspects.is_empty() {
            format!("Unsettled: {suspects} may be worse than at {pin}.")
        } else if self.series().all(|series| series.noise.is_none()) {
            format!("Too few runs since {pin} to see a trend.")
        } else {
            format!("Unsettled: a regression since {pin} is neither shown nor ruled out.")
        }
    }

    pub(in crate::report) fn document(&self, all: bool) -> Document {
        let mut document = Document::new(self.headline(), (!all).then_some("history --all"));
        let (metric, runs) = (self.metric, count(self.runs.len(), "run"));
        let metric = if metric == Metric::Wall { String::new() } else { format!(" by {metric}") };
        document.say(format!("History of {runs}{metric}, threshold {}.", percent(self.threshold)));
        let shown = self.series().filter(|series| all || self.is_notable(series));
        let shown = shown.sorted_by_key(|series| series.case.as_ref().map(|_| series.change));
        document.table(shown.map(|series| self.trend_row(series)));
        if document.has_mark('?') {
            document.say(UNCONFIRMED);
        }
        let steps = self.steps().filter(|(series, step)| all || self.is_own_step(series, step));
        let steps =
            steps.sorted_by_key(|(series, step)| (series.case.is_some(), Reverse(step.run)));
        document.table(steps.map(|(series, step)| self.step_row(series, step)));
        document.table(self.findings.iter().map(finding_row));
        document.list(self.warnings.iter().map(|text| format!("warning: {text}")));
        document
    }

    fn trend_row(&self, series: &Series) -> TableRow {
        let latest = series.points.last().map(|point| self.metric.show(point.ns));
        let change = series.since_pin.map(|ratio| self.metric.show_change(ratio));
        let noise = series.noise.map(|noise| format!("±{}", percent(noise)));
        let verdict = match series.reason {
            Some(Reason::Noise) if noise.is_none() => "unsettled: too few runs".into(),
            Some(reason) => format!("unsettled: {reason}"),
            None => verdict(series.change, self.metric),
        };
        let cells = vec![
            Detail.cell("runs", series.points.len()),
            Number.cell("latest", mark(series.unconfirmed, latest.unwrap_or_default())),
            Number.cell("since the pin", change.unwrap_or_default()),
            Number.cell("noise", noise.unwrap_or_default()),
            Prose.cell("verdict", verdict),
        ];
        row_about(&series.puzzle, &series.solver, series.case.as_deref(), cells)
    }

    fn step_row(&self, series: &Series, step: &Step) -> TableRow {
        let run = [&self.runs[step.run].label()].into_iter().chain(&step.caveat).join("; ");
        let change = Number.cell("step", self.metric.show_change(step.ratio));
        let cells = vec![change, Prose.cell("first seen in", run)];
        row_about(&series.puzzle, &series.solver, series.case.as_deref(), cells)
    }

    fn steps(&self) -> impl Iterator<Item = (&Series, &Step)> {
        self.series().flat_map(|series| series.steps.iter().map(move |step| (series, step)))
    }

    fn csv(&self) -> Result<String> {
        const HEADER: &str = "kind,puzzle,solver,scope,case,run,commit,ratio,verdict,noise,detail";
        let row = |series: &Series, kind, run: usize, ratio, change, detail: Option<String>| {
            let details = [series.unconfirmed.then(|| "unconfirmed".into()), detail];
            let extra = json!({
                "kind": kind,
                "run": self.runs[run].name,
                "commit": self.runs[run].commit,
                "ratio": ratio,
                "verdict": change,
                "detail": details.iter().flatten().join("; "),
            });
            (json!(series), extra)
        };
        let trends = self.series().map(|series| {
            let reason = series.reason.map(|reason| reason.to_string());
            row(series, "trend", self.pin, series.since_pin, series.change, reason)
        });
        let steps = self.steps().map(|(series, step)| {
            let change = if step.ratio > 1.0 { Change::Slower } else { Change::Faster };
            row(series, "step", step.run, Some(step.ratio), change, step.caveat.clone())
        });
        to_csv(HEADER, trends.chain(steps).chain(self.findings.iter().map(finding_as_csv)))
    }
}
