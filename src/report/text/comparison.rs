//! A comparison as text.

use anyhow::Result;

use super::page::Page;
use super::{Format, case_name, csv, json, mark, some_of, verdict};
use crate::compare::{Change, Comparison, ComparisonKind, Difference, Finding, Status};
use crate::record::{Metric, group};
use crate::report::UNCONFIRMED;
use crate::report::layout::Content;
use crate::report::words;
use crate::stats::Interval;
use crate::units::{self, count, percent};

impl Comparison {
    /// The verdict in a few words.
    pub fn heading(&self) -> &'static str {
        match self.status {
            Status::Fault => "Failed",
            Status::Regression => "Regression",
            _ if self.settled => "No regression",
            Status::Unsettled if self.cases.is_empty() => "Nothing was compared",
            _ if self.suspects().is_empty() => "No slowdown was found",
            _ => "Unsettled",
        }
    }

    /// What looks worse without being shown to be.
    fn suspects(&self) -> String {
        self.causes(Difference::looks_slower, |it| it.unsettled && !it.is_not_compared())
    }

    /// The chosen findings and differences, as in `segments (more work, +8.1% on maze-n1000-s1)`.
    fn causes(&self, differs: fn(&Difference) -> bool, is_found: fn(&Finding) -> bool) -> String {
        let findings = self.findings.iter().filter(|it| is_found(it));
        let findings = findings.map(|it| (&it.solver, it.kind.to_string()));
        let differences = self.differences().filter(|one| differs(one)).map(|one| {
            let place = one.case.as_ref().map_or("overall".into(), |case| format!("on {case}"));
            (&one.solver, format!("{} {place}", words::change(self.metric, one.ratio)))
        });
        let solvers = group(findings.chain(differences), |(solver, _)| *solver).into_iter();
        some_of(solvers.map(|own| {
            format!("{} ({})", own[0].0, some_of(own.iter().map(|(_, cause)| cause.clone())))
        }))
    }

    /// The verdict in two sentences, which name the solvers at fault and count the cases.
    pub fn headline(&self) -> String {
        let causes = self.causes(|one| one.change == Change::Slower, |it| it.fails);
        let (heading, suspects) = (self.heading(), self.suspects());
        let first = match self.status {
            Status::Fault if !causes.is_empty() => format!("{heading}: {causes}"),
            Status::Fault if self.run_status.failed() => format!("{heading}: {}", self.run_status),
            Status::Fault => format!("{heading}: nothing finished on the new side"),
            Status::Regression => format!("{heading} in {causes}"),
            _ if !suspects.is_empty() => {
                format!("{heading}: there may be a regression in {suspects}")
            }
            _ if self.settled || self.cases.is_empty() => heading.into(),
            _ => format!("{heading}, but not every case rules one out"),
        };
        let verdicts = self.cases.chunk_by(|a, b| a.change == b.change);
        let mut tallies =
            Vec::from_iter(verdicts.map(|same| (same.len(), verdict(same[0].change, self.metric))));
        let not_compared = self.findings.iter().filter(|it| it.is_not_compared()).count();
        tallies.extend((not_compared > 0).then(|| (not_compared, "not compared".into())));
        if tallies.is_empty() {
            return format!("{first}.");
        }
        let noun = if self.metric.is_time() { "timing" } else { "measurement" };
        let all = count(tallies.iter().map(|(cases, _)| cases).sum(), noun);
        let tallies = Vec::from_iter(tallies.iter().map(|(cases, what)| format!("{cases} {what}")));
        format!("{first}. Of {all}: {}.", tallies.join(", "))
    }

    /// How large a slowdown the cases that pass could be hiding.
    pub fn sensitivity(&self) -> String {
        let with = |change| self.cases.iter().filter(move |case| case.change == change);
        let mut sentences = Vec::new();
        let limit = with(Change::Same).map(Difference::limit).fold(0.0, f64::max);
        if self.kind == ComparisonKind::Builds && limit > self.threshold {
            sentences.push(format!(
                "Code layout can move the times of two builds, so \"no change\" rules out only a slowdown of over {}.",
                percent(limit)
            ));
        }
        let open = with(Change::Unsettled).filter_map(|case| Some(case.interval?.high));
        if let Some(most) = open.reduce(f64::max).filter(|most| *most > 1.0) {
            sentences
                .push(format!("An unsettled case could be as bad as {}.", units::change(most)));
        }
        sentences.join(" ")
    }

    /// With `all`, a table has every case.
    pub fn render(&self, format: Format, all: bool) -> Result<String> {
        match format {
            Format::Table | Format::Markdown => Ok(self.page(Page::new(format, all), all)),
            Format::Csv => self.csv(),
            Format::Json => json(self),
        }
    }

    fn introduction(&self) -> String {
        let mut text = format!("Comparing {} (new) with {} (old)", self.new, self.old);
        if self.metric != Metric::Wall {
            text += &format!(" by {}", self.metric);
        }
        text += &format!(", threshold {}", percent(self.threshold));
        if self.case_threshold != self.threshold {
            text += &format!(" for a solver and {} for a case", percent(self.case_threshold));
        }
        if let Some(drift) = self.drift {
            text += &format!("; a drift of {} is removed", units::change(drift));
        }
        text + "."
    }

    /// A line for each solver, then the cases that changed or look slower.
    fn page(&self, mut page: Page, all: bool) -> String {
        page.say(&self.introduction());
        let has_total = |case: &Difference| {
            self.totals.iter().any(|it| (&it.puzzle, &it.solver) == (&case.puzzle, &case.solver))
        };
        let is_shown = |case: &&Difference| {
            let has_changed = matches!(case.change, Change::Slower | Change::Faster);
            all || has_changed || case.looks_slower() || !has_total(case)
        };
        self.table(&mut page, self.totals.iter().chain(self.cases.iter().filter(is_shown)));
        if self.differences().any(|one| one.unconfirmed) {
            page.say(UNCONFIRMED);
        }
        let (not_compared, findings): (Vec<_>, Vec<_>) =
            self.findings.iter().cloned().partition(|it| it.is_not_compared() && !all);
        page.findings(&findings);
        let reasons = group(&not_compared, |it| (&it.solver, &it.detail)).into_iter().map(|same| {
            format!("{} on {} ({})", same[0].solver, count(same.len(), "case"), same[0].detail)
        });
        if !not_compared.is_empty() {
            page.say(&format!("Not compared: {}.", some_of(reasons)));
        }
        page.warn(&self.warnings);
        page.say(&self.sensitivity());
        page.finish(&self.headline())
    }

    fn table<'a>(&self, page: &mut Page, rows: impl Iterator<Item = &'a Difference>) {
        use Content::{Detail, Figure, Name, Prose};
        let mut columns = vec![("puzzle", Name), ("solver", Name), ("case", Name)];
        columns.extend([("old", Detail), ("new", Figure), ("change", Figure)]);
        let sampled = self.metric.is_time();
        if sampled {
            let samples = if self.kind == ComparisonKind::Stored { "rounds" } else { "pairs" };
            columns.extend([("95% interval", Detail), (samples, Detail)]);
        }
        columns.push(("verdict", Prose));
        let row = |one: &Difference| {
            let mut row = vec![
                one.puzzle.to_string(),
                one.solver.to_string(),
                case_name(one.case.as_deref()),
            ];
            row.extend([one.old, one.new].map(|side| self.metric.show(side)));
            row.push(format!("{}{}", mark(one.unconfirmed), words::change(self.metric, one.ratio)));
            if sampled {
                row.extend([
                    one.interval.map_or("-".into(), |it| interval(one.ratio, it)),
                    one.samples.to_string(),
                ]);
            }
            let reason = one.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
            row.push(verdict(one.change, self.metric) + &reason);
            row
        };
        page.table(&columns, rows.map(row));
    }

    fn csv(&self) -> Result<String> {
        const HEADER: &str = "kind,puzzle,solver,case,verdict,fails,detail,old_ns,new_ns,samples,\
                              ratio,low,high,p_value,detectable,reason";
        let differences = self.differences().map(|one| {
            vec![
                if one.case.is_some() { "case" } else { "total" }.into(),
                one.puzzle.to_string(),
                one.solver.to_string(),
                one.case.as_deref().unwrap_or_default().into(),
                one.change.to_string(),
                (one.change == Change::Slower).to_string(),
                if one.unconfirmed { "unconfirmed" } else { "" }.into(),
                format!("{:.0}", one.old),
                format!("{:.0}", one.new),
                one.samples.to_string(),
                format!("{:.6}", one.ratio),
                one.interval.map(|it| format!("{:.6}", it.low)).unwrap_or_default(),
                one.interval.map(|it| format!("{:.6}", it.high)).unwrap_or_default(),
                format!("{:.3e}", one.p_value),
                format!("{:.4}", one.detectable),
                one.reason.map(|reason| reason.to_string()).unwrap_or_default(),
            ]
        });
        let cells = |fields: &[&str]| Vec::from_iter(fields.iter().map(ToString::to_string));
        let findings = self.findings.iter().map(|finding| {
            let Finding { puzzle, solver, case, kind, fails, detail, .. } = finding;
            cells(&["finding", puzzle, solver, case, &kind.to_string(), &fails.to_string(), detail])
        });
        let warnings =
            self.warnings.iter().map(|text| cells(&["warning", "", "", "", "", "", text]));
        csv(HEADER, differences.chain(findings).chain(warnings))
    }
}

/// Both ends in the same form: as percentages, or as factors if one is far from 1. Beside a `ratio`
/// that reads as so many times faster, the factors are that way up too.
fn interval(ratio: f64, Interval { low, high }: Interval) -> String {
    if ratio <= 0.5 {
        return format!("{} to {}", units::ratio(1.0 / high), units::ratio(1.0 / low));
    }
    let write = if low > 0.5 && high < 2.0 { units::change } else { units::ratio };
    format!("{} to {}", write(low), write(high))
}
