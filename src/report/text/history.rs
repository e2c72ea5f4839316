//! A history as text.

use std::cmp::Reverse;

use anyhow::Result;

use super::page::Page;
use super::{Format, case_name, csv, finding_causes, json, mark, some_of, verdict};
use crate::compare::{Change, History, Reason, Series, Step};
use crate::record::Metric;
use crate::report::UNCONFIRMED;
use crate::report::layout::Content::{self, Detail, Figure, Name, Prose};
use crate::report::words;
use crate::units::{count, percent};

const NAMES: [(&str, Content); 3] = [("puzzle", Name), ("solver", Name), ("case", Name)];

impl History {
    /// The verdict in one sentence, which names the solvers that have become worse.
    pub fn headline(&self) -> String {
        let Some(pin) = self.runs.get(self.pin) else { return "There are no runs.".into() };
        let pin = pin.label();
        let solvers = |wanted: fn(&&Series) -> bool| {
            some_of(self.series().filter(wanted).map(|series| series.solver.to_string()))
        };
        let failing = some_of(finding_causes(self.findings.iter().filter(|finding| finding.fails)));
        let (slower, worse) =
            (solvers(|it| it.change == Change::Slower), verdict(Change::Slower, self.metric));
        let doubtful = solvers(|series| series.looks_worse());
        if let Some(latest) = self.runs.last().filter(|latest| latest.status.failed()) {
            let cause = if failing.is_empty() { latest.status.to_string() } else { failing };
            format!("Failed in {}: {cause}.", latest.label())
        } else if !failing.is_empty() {
            let also = if slower.is_empty() { slower } else { format!("; {slower} {worse}") };
            format!("Regression since {pin}: {failing}{also}.")
        } else if self.alarm() {
            format!("Regression: {slower} {worse} than at {pin}.")
        } else if !self.compared {
            format!("Nothing was compared: the history since {pin} needs two runs of a case.")
        } else if self.settled {
            format!("No regression since {pin}.")
        } else if !doubtful.is_empty() {
            format!("Unsettled: {doubtful} may be worse than at {pin}.")
        } else if self.series().all(|series| series.noise.is_none()) {
            format!("Too few runs since {pin} to see a trend.")
        } else {
            format!("Unsettled: a regression since {pin} is neither shown nor ruled out.")
        }
    }

    /// `all` shows every case, and not only those that changed apart from their solver.
    pub fn render(&self, format: Format, all: bool) -> Result<String> {
        match format {
            Format::Table | Format::Markdown => Ok(self.page(Page::new(format, all), all)),
            Format::Csv => self.csv(),
            Format::Json => json(self),
        }
    }

    fn page(&self, mut page: Page, all: bool) -> String {
        let runs = count(self.runs.len(), "run");
        let (metric, threshold) = (self.metric, percent(self.threshold));
        let metric = if metric == Metric::Wall { String::new() } else { format!(" by {metric}") };
        page.say(&format!("History of {runs}{metric}, threshold {threshold}."));
        self.trend_table(&mut page, all);
        if self.series().any(|series| series.unconfirmed) {
            page.say(UNCONFIRMED);
        }
        self.step_table(&mut page, all);
        page.findings(&self.findings);
        page.warn(&self.warnings);
        page.finish(&self.headline())
    }

    fn trend_table(&self, page: &mut Page, all: bool) {
        let mut shown = Vec::from_iter(self.series().filter(|it| all || self.is_notable(it)));
        shown.sort_by_key(|series| series.case.as_ref().map(|_| series.change));
        let row = |series: &Series| {
            let latest = series.points.last().map(|point| self.metric.show(point.ns));
            let mut row = names(series);
            row.extend([
                series.points.len().to_string(),
                format!("{}{}", mark(series.unconfirmed), latest.unwrap_or_default()),
                series.since_pin.map(|ratio| words::change(self.metric, ratio)).unwrap_or_default(),
                series.noise.map(|noise| format!("±{}", percent(noise))).unwrap_or_default(),
                match series.reason {
                    Some(Reason::Noise) if series.noise.is_none() => {
                        "unsettled: too few runs".into()
                    }
                    Some(reason) => format!("unsettled: {reason}"),
                    None => verdict(series.change, self.metric),
                },
            ]);
            row
        };
        let columns = [("runs", Detail), ("latest", Figure), ("since the pin", Figure)];
        let columns = [&NAMES[..], &columns, &[("noise", Figure), ("verdict", Prose)]].concat();
        page.table(&columns, shown.into_iter().map(row));
    }

    fn step_table(&self, page: &mut Page, all: bool) {
        let mut steps = Vec::from_iter(self.steps());
        steps.retain(|(series, step)| all || self.is_own_step(series, step));
        steps.sort_by_key(|(series, step)| (series.case.is_some(), Reverse(step.run)));
        let row = |(series, step): (&Series, &Step)| {
            let doubt = step.doubt.as_ref().map(|doubt| format!("; {doubt}")).unwrap_or_default();
            let seen_in = self.runs[step.run].label() + &doubt;
            [names(series), vec![words::change(self.metric, step.ratio), seen_in]].concat()
        };
        let columns = [&NAMES[..], &[("step", Figure), ("first seen in", Prose)]].concat();
        page.table(&columns, steps.into_iter().map(row));
    }

    fn steps(&self) -> impl Iterator<Item = (&Series, &Step)> {
        self.series().flat_map(|series| series.steps.iter().map(move |step| (series, step)))
    }

    fn csv(&self) -> Result<String> {
        const HEADER: &str = "kind,puzzle,solver,scope,case,run,commit,ratio,verdict,noise,detail";
        let figure =
            |value: Option<f64>| value.map(|value| format!("{value:.6}")).unwrap_or_default();
        let row = |series: &Series, step: Option<&Step>| {
            let (kind, run, ratio, change) = match step {
                None => ("trend", self.pin, series.since_pin, series.change),
                Some(step) if step.ratio > 1.0 => {
                    ("step", step.run, Some(step.ratio), Change::Slower)
                }
                Some(step) => ("step", step.run, Some(step.ratio), Change::Faster),
            };
            let reason = series.reason.map(|reason| reason.to_string());
            let doubt = step.map_or(reason, |step| step.doubt.clone());
            let details = [series.unconfirmed.then(|| "unconfirmed".into()), doubt];
            vec![
                kind.into(),
                series.puzzle.to_string(),
                series.solver.to_string(),
                series.scope.to_string(),
                series.case.as_deref().unwrap_or_default().into(),
                self.runs[run].name.clone(),
                self.runs[run].commit.clone().unwrap_or_default(),
                figure(ratio),
                change.to_string(),
                figure(series.noise),
                Vec::from_iter(details.into_iter().flatten()).join("; "),
            ]
        };
        let trends = self.series().map(|series| row(series, None));
        let steps = self.steps().map(|(series, step)| row(series, Some(step)));
        let findings = self.findings.iter().map(|it| {
            let kind = it.kind.to_string();
            ["finding", &it.puzzle, &it.solver, "", &it.case, "", "", "", &kind, "", &it.detail]
                .map(String::from)
                .into()
        });
        csv(HEADER, trends.chain(steps).chain(findings))
    }
}

fn names(series: &Series) -> Vec<String> {
    vec![series.puzzle.to_string(), series.solver.to_string(), case_name(series.case.as_deref())]
}
