//! A history as text.

use std::cmp::Reverse;

use anyhow::Result;

use super::page::Page;
use super::{Format, UNCONFIRMED, case_name, csv, finding_causes, json, mark, some_of, verdict};
use crate::compare::{Change, History, Series, Step};
use crate::record::Metric;
use crate::report::layout::Content::{Detail, Figure, Name, Prose};
use crate::report::words;
use crate::units::{count, percent};

impl History {
    /// The verdict in one sentence, which names the solvers that have become worse.
    pub fn headline(&self) -> String {
        let Some(pin) = self.runs.get(self.pin) else { return "There are no runs.".into() };
        let pin = pin.label();
        let with = |change: Change| self.series().filter(move |series| series.change == change);
        let solvers =
            |change: Change| some_of(with(change).map(|series| series.solver.to_string()));
        let failing = some_of(finding_causes(self.findings.iter().filter(|finding| finding.fails)));
        let (slower, worse) = (solvers(Change::Slower), verdict(Change::Slower, self.metric));
        if let Some(latest) = self.runs.last().filter(|latest| latest.status.failed()) {
            let cause = if failing.is_empty() { latest.status.to_string() } else { failing };
            format!("Failed in {}: {cause}.", latest.label())
        } else if !failing.is_empty() {
            let also = if slower.is_empty() { slower } else { format!("; {slower} {worse}") };
            format!("Regression since {pin}: {failing}{also}.")
        } else if self.alarm() {
            format!("Regression: {slower} {worse} than at {pin}.")
        } else if with(Change::Unsettled).next().is_some() {
            format!("Unsettled: {} may be worse than at {pin}.", solvers(Change::Unsettled))
        } else if self.series().all(|series| series.change == Change::TooFewSamples) {
            format!("Too few runs since {pin} to see a trend.")
        } else if self.settled {
            format!("No regression since {pin}.")
        } else {
            let open = self.series().filter(|series| !series.change.is_settled()).count();
            let all = self.series().count();
            format!(
                "No regression was shown since {pin}, but in {open} of {all} series one is not ruled out."
            )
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
        let metric = if self.metric == Metric::Wall {
            String::new()
        } else {
            format!(" by {}", self.metric)
        };
        page.say(&format!("History of {runs}{metric}, threshold {}.", percent(self.threshold)));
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
        let stands_apart = |case: &&Series| {
            matches!(case.change, Change::Slower | Change::Unsettled | Change::Faster)
                && self.total_of(case).is_none_or(|total| {
                    let ratios = case.since_pin.zip(total.since_pin);
                    total.change != case.change
                        || ratios.is_some_and(|(own, mean)| self.is_apart(own, mean))
                })
        };
        let mut cases = Vec::from_iter(self.cases.iter().filter(|case| all || stands_apart(case)));
        cases.sort_by_key(|case| case.change);
        let row = |series: &Series| {
            let latest = series.points.last().map(|point| self.metric.show(point.ns));
            let mut row = names(series);
            row.extend([
                series.points.len().to_string(),
                format!("{}{}", mark(series.unconfirmed), latest.unwrap_or_default()),
                series.since_pin.map(|ratio| words::change(self.metric, ratio)).unwrap_or_default(),
                series.noise.map(|noise| format!("±{}", percent(noise))).unwrap_or_default(),
                verdict(series.change, self.metric),
            ]);
            row
        };
        let mut columns =
            vec![("puzzle", Name), ("solver", Name), ("case", Name), ("runs", Detail)];
        columns.extend([
            ("latest", Figure),
            ("since the pin", Figure),
            ("noise", Figure),
            ("verdict", Prose),
        ]);
        page.table(&columns, self.totals.iter().chain(cases).map(row));
    }

    fn step_table(&self, page: &mut Page, all: bool) {
        let is_own = |(series, step): &(&Series, &Step)| {
            let total = self.total_of(series).filter(|_| series.case.is_some() && !all);
            let is_shared =
                |mean: &Step| mean.run == step.run && !self.is_apart(step.ratio, mean.ratio);
            total.is_none_or(|total| !total.steps.iter().any(is_shared))
        };
        let mut steps: Vec<_> = self.steps().filter(is_own).collect();
        steps.sort_by_key(|(series, step)| (series.case.is_some(), Reverse(step.run)));
        let row = |(series, step): (&Series, &Step)| {
            let doubt = step.doubt.as_ref().map(|doubt| format!("; {doubt}")).unwrap_or_default();
            let mut row = names(series);
            row.extend([
                words::change(self.metric, step.ratio),
                self.runs[step.run].label() + &doubt,
            ]);
            row
        };
        let columns = [
            ("puzzle", Name),
            ("solver", Name),
            ("case", Name),
            ("step", Figure),
            ("first seen in", Prose),
        ];
        page.table(&columns, steps.into_iter().map(row));
    }

    /// Whether a case's `own` ratio is too far from its solver's `mean` for that to stand for it.
    fn is_apart(&self, own: f64, mean: f64) -> bool {
        (own / mean).ln().abs() > self.threshold.ln_1p().max(mean.ln().abs() / 2.0)
    }

    fn total_of(&self, case: &Series) -> Option<&Series> {
        self.totals.iter().find(|total| {
            (&total.puzzle, &total.solver, total.scope) == (&case.puzzle, &case.solver, case.scope)
        })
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
            let doubt = step.and_then(|step| step.doubt.as_deref());
            let details = [series.unconfirmed.then_some("unconfirmed"), doubt];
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
