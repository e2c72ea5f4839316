//! A comparison as text.

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{Format, MOST_NAMED, finding_as_csv, finding_row, row_about, to_csv, to_json};
use crate::compare::{Change, Comparison, ComparisonKind, Difference, Finding, Status};
use crate::record::{Metric, group};
use crate::report::document::Content::{Detail, Number, Prose};
use crate::report::document::{Document, TableRow};
use crate::report::words::{self, UNCONFIRMED, mark};
use crate::stats::Interval;
use crate::text::list;
use crate::units::{self, count, percent};

impl Comparison {
    /// With `all`, a table has every case.
    pub fn render(&self, format: Format, all: bool) -> Result<String> {
        match format {
            Format::Table | Format::Markdown => Ok(format.write(&self.document(all))),
            Format::Csv => self.csv(),
            Format::Json => to_json(self),
        }
    }

    /// The verdict in two sentences, which name the solvers at fault and count the cases.
    pub fn headline(&self) -> String {
        let causes = self.causes(|one| one.change == Change::Slower, Finding::fails);
        let suspects =
            self.causes(Difference::looks_slower, |it| it.is_unsettled() && !it.is_not_compared());
        let first = match self.status {
            Status::Fault if !causes.is_empty() => format!("Failed: {causes}"),
            Status::Fault if self.run_status.failed() => format!("Failed: {}", self.run_status),
            Status::Fault => "Failed: nothing finished on the new side".into(),
            Status::Regression => format!("Regression in {causes}"),
            _ if self.settled => "No regression".into(),
            _ if !suspects.is_empty() => {
                format!("Unsettled: there may be a regression in {suspects}")
            }
            _ if self.cases.is_empty() => "Nothing was compared".into(),
            _ => "No slowdown was found, but not every case rules one out".into(),
        };
        let verdicts = self.cases.iter().map(|case| words::verdict(case.change, self.metric));
        let not_compared = self.findings.iter().filter(|it| it.is_not_compared());
        let verdicts = verdicts.chain(not_compared.map(|it| it.kind.to_string())).collect_vec();
        if verdicts.is_empty() {
            return format!("{first}.");
        }
        let all =
            count(verdicts.len(), if self.metric.is_time() { "timing" } else { "measurement" });
        let mut tallies = verdicts.iter().dedup_with_count().map(|(n, what)| format!("{n} {what}"));
        format!("{first}. Of {all}: {}.", tallies.join(", "))
    }

    /// The chosen findings and differences, as in `segments (more work and +8.1% on maze-n9-s1)`.
    fn causes(&self, differs: fn(&Difference) -> bool, is_found: fn(&Finding) -> bool) -> String {
        let findings = self.findings.iter().filter(|it| is_found(it));
        let findings = findings.map(|it| (&it.solver, it.kind.to_string()));
        let differences = self.differences().filter(|one| differs(one)).map(|one| {
            let place = one.case.as_ref().map_or("overall".into(), |case| format!("on {case}"));
            (&one.solver, format!("{} {place}", self.metric.show_change(one.ratio)))
        });
        let solvers = group(findings.chain(differences), |(solver, _)| *solver).into_iter();
        let solvers = solvers.map(|own| {
            format!("{} ({})", own[0].0, list(own.iter().map(|(_, cause)| cause), MOST_NAMED))
        });
        list(solvers, MOST_NAMED)
    }

    /// A line for each solver, then the cases that changed or look slower, or `all` of them.
    pub(in crate::report) fn document(&self, all: bool) -> Document {
        let mut document = Document::new(self.headline(), (!all).then_some("compare --all"));
        document.say(self.introduction());
        let is_shown = |case: &&Difference| {
            all || case.change.is_shown() || case.looks_slower() || self.total_of(case).is_none()
        };
        let shown = self.totals.iter().chain(self.cases.iter().filter(is_shown));
        document.table(shown.map(|one| self.row(one)));
        if document.has_mark('?') {
            document.say(UNCONFIRMED);
        }
        let (not_compared, findings): (Vec<_>, Vec<_>) =
            self.findings.iter().partition(|it| it.is_not_compared() && !all);
        document.table(findings.into_iter().map(finding_row));
        if !not_compared.is_empty() {
            let reasons =
                group(not_compared, |&it| (&it.solver, &it.detail)).into_iter().map(|same| {
                    format!(
                        "{} on {} ({})",
                        same[0].solver,
                        count(same.len(), "case"),
                        same[0].detail
                    )
                });
            document.say(format!("Not compared: {}.", list(reasons, MOST_NAMED)));
        }
        document.list(self.warnings.iter().map(|text| format!("warning: {text}")));
        document.say(self.sensitivity());
        document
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
            text += &format!("; a drift of {} is removed", self.metric.show_change(drift));
        }
        text + "."
    }

    /// How large a slowdown the cases that pass could be hiding.
    pub fn sensitivity(&self) -> String {
        let with = |change| self.cases.iter().filter(move |case| case.change == change);
        let limit = with(Change::Same).map(Difference::limit).fold(0.0, f64::max);
        let by_layout = (self.kind == ComparisonKind::Builds && limit > self.threshold).then(|| {
            format!(
                "Code layout can move the times of two builds, so \"no change\" rules out only a \
                 slowdown of over {}.",
                percent(limit)
            )
        });
        let open = with(Change::Unsettled).filter_map(|case| Some(case.interval?.high));
        let by_noise = open.reduce(f64::max).filter(|most| *most > 1.0).map(|most| {
            format!("An unsettled case could be as bad as {}.", self.metric.show_change(most))
        });
        by_layout.into_iter().chain(by_noise).join(" ")
    }

    fn row(&self, one: &Difference) -> TableRow {
        let (metric, interval) = (self.metric, one.interval.map(|it| interval(one.ratio, it)));
        let samples = if self.kind == ComparisonKind::Stored { "rounds" } else { "pairs" };
        let reason = one.reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        let cells = vec![
            Detail.cell("old", metric.show(one.old)),
            Number.cell("new", metric.show(one.new)),
            Number.cell("change", mark(one.unconfirmed, metric.show_change(one.ratio))),
            Detail.cell("95% interval", interval.unwrap_or_default()),
            Detail.cell(samples, one.interval.map(|_| one.samples.to_string()).unwrap_or_default()),
            Prose.cell("verdict", words::verdict(one.change, metric) + &reason),
        ];
        row_about(&one.puzzle, &one.solver, one.case.as_deref(), cells)
    }

    fn csv(&self) -> Result<String> {
        const HEADER: &str = "kind,puzzle,solver,case,verdict,fails,detail,old_ns,new_ns,samples,\
                              ratio,low,high,p_value,detectable,reason";
        let differences = self.differences().map(|one| {
            let extra = json!({
                "kind": if one.case.is_some() { "case" } else { "total" },
                "fails": one.change == Change::Slower,
                "detail": one.unconfirmed.then_some("unconfirmed"),
                "reason": one.reason.map(|reason| reason.to_string()),
            });
            (json!(one), extra)
        });
        let findings = self.findings.iter().map(finding_as_csv);
        let warning = |text| (json!({"detail": text}), json!({"kind": "warning"}));
        to_csv(HEADER, differences.chain(findings).chain(self.warnings.iter().map(warning)))
    }
}

/// Both ends in the same form: as percentages, or as factors if one is far from 1. Beside a `ratio`
/// that reads as so many times faster, the factors are that way up too.
fn interval(ratio: f64, Interval { low, high }: Interval) -> String {
    let [from, to] = match ratio {
        ..=0.5 => [1.0 / high, 1.0 / low].map(units::ratio),
        _ if low > 0.5 && high < 2.0 => [low, high].map(|end| Metric::Wall.show_change(end)),
        _ => [low, high].map(units::ratio),
    };
    format!("{from} to {to}")
}
