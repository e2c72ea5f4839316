//! A comparison as text.

use std::collections::HashSet;

use anyhow::Result;

use super::page::Page;
use super::{
    Format, MOST_UNFOLDED, UNCONFIRMED, case_name, csv, finding_causes, json, mark, some_of,
    verdict,
};
use crate::compare::{Change, Comparison, ComparisonKind, Difference, Finding, Status};
use crate::record::{Metric, Noise, RunStatus};
use crate::report::layout::Content;
use crate::report::words;
use crate::stats::{self, Interval};
use crate::units::{self, count, percent};

impl Comparison {
    /// The verdict in a few words.
    pub fn heading(&self) -> &'static str {
        match self.status {
            Status::Fault => "Failed",
            Status::Regression => "Regression",
            _ if self.settled => "No regression",
            _ if self.suspects().is_empty() => "No regression was shown",
            _ => "Unsettled",
        }
    }

    /// The solvers that look worse without being shown to be.
    fn suspects(&self) -> String {
        let slower = self.differences().filter(|one| one.looks_slower());
        // A remark on moved code only explains a difference that is listed anyway.
        let own = |finding: &&Finding| {
            let explained = |case: &Difference| {
                case.change == Change::Unsettled && case.solver == finding.solver
            };
            finding.unsettled && !self.cases.iter().any(explained)
        };
        let slower = slower.map(|one| {
            let change = units::change(one.ratio);
            format!("{} ({change} on {})", one.solver, one.case.as_deref().unwrap_or("average"))
        });
        some_of(slower.chain(finding_causes(self.findings.iter().filter(own))))
    }

    /// The verdict in two sentences, which name the solvers at fault.
    pub fn headline(&self) -> String {
        let slower = self.differences().filter(|one| one.change == Change::Slower);
        let slower =
            slower.map(|one| format!("{} ({})", one.solver, verdict(one.change, self.metric)));
        let causes =
            some_of(finding_causes(self.findings.iter().filter(|it| it.fails)).chain(slower));
        let (heading, suspects) = (self.heading(), self.suspects());
        let first = match self.status {
            Status::Fault if self.run_status == RunStatus::ReferenceFailed => {
                format!("{heading}: {}", self.run_status)
            }
            Status::Fault if causes.is_empty() => {
                return "Failed: nothing finished on the new side.".into();
            }
            Status::Fault => format!("{heading}: {causes}"),
            Status::Regression => format!("{heading} in {causes}"),
            _ if self.settled => heading.into(),
            _ if suspects.is_empty() => format!("{heading}, but one is not ruled out"),
            _ => format!("{heading}: there may be a regression in {suspects}"),
        };
        let noun = if self.metric.noise() == Noise::Sampled { "timing" } else { "measurement" };
        if self.cases.is_empty() {
            return format!("{first}. No {noun}s could be compared.");
        }
        let tallies = self.cases.chunk_by(|a, b| a.change == b.change);
        let tallies =
            tallies.map(|same| format!("{} {}", same.len(), verdict(same[0].change, self.metric)));
        format!(
            "{first}. Of {}: {}.",
            count(self.cases.len(), noun),
            Vec::from_iter(tallies).join(", ")
        )
    }

    /// How large a slowdown the cases that pass could be hiding.
    pub fn sensitivity(&self) -> String {
        if self.metric.noise() != Noise::Sampled {
            return String::new();
        }
        let passing =
            Vec::from_iter(self.cases.iter().filter(|case| case.change != Change::Slower));
        let limit = |case: &&Difference| Some((case.interval?.high - 1.0).max(case.threshold));
        let limits: Vec<f64> = passing.iter().filter_map(limit).collect();
        let mut sentences = Vec::new();
        if let Some(typical) = stats::median(&limits) {
            let worst = percent(limits.iter().copied().fold(typical, f64::max));
            let has_worse = passing.len() < self.cases.len() || self.has_untimed_finding();
            let others = if has_worse { "In the other cases, the" } else { "The" };
            let typical = percent(typical);
            sentences.push(if typical == worst {
                format!("{others} samples rule out a slowdown of over {worst}.")
            } else {
                format!("{others} samples rule out a slowdown of over {typical} typically, and of over {worst} at worst.")
            });
        }
        if limits.len() < passing.len() {
            let cases = count(passing.len() - limits.len(), "case");
            sentences.push(format!("In {cases} the rounds are too few to rule anything out."));
        }
        let excused = self.differences().filter(|one| one.change == Change::Unsettled);
        if let Some(range) = excused.map(|one| one.placement).reduce(f64::max) {
            sentences.push(format!(
                "Moved code alone can cost up to {}, so a smaller slowdown between two builds fails \
                 only with more evidence, such as more work, waiting or instructions. Counting \
                 instructions takes valgrind.",
                percent(range)
            ));
        }
        sentences.join(" ")
    }

    /// Whether a finding is about a case that has no time to compare.
    fn has_untimed_finding(&self) -> bool {
        let timed = self.cases.iter().map(|one| (&one.puzzle, &one.solver, one.case.as_ref()));
        let timed: HashSet<_> = timed.collect();
        self.findings.iter().any(|it| !timed.contains(&(&it.puzzle, &it.solver, Some(&it.case))))
    }

    /// `all` lifts the limit on the length of tables.
    pub fn render(&self, format: Format, all: bool) -> Result<String> {
        match format {
            Format::Table | Format::Markdown => Ok(self.page(Page::new(format, all))),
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

    fn page(&self, mut page: Page) -> String {
        page.say(&self.introduction());
        let is_notable = |one: &&Difference| {
            matches!(one.change, Change::Slower | Change::Faster) || one.looks_slower()
        };
        // If the table is cut short, what is left out is what did not change.
        let (notable, rest): (Vec<_>, Vec<_>) = self.cases.iter().partition(is_notable);
        let fold =
            page.is_markdown() && !rest.is_empty() && self.differences().count() > MOST_UNFOLDED;
        let unfolded = if fold { &[][..] } else { &rest };
        self.table(&mut page, self.totals.iter().chain(notable).chain(unfolded.iter().copied()));
        if fold {
            page.folded(&count(rest.len(), "other case"), |page| {
                self.table(page, rest.into_iter())
            });
        }
        if self.differences().any(|one| one.unconfirmed) {
            page.say(UNCONFIRMED);
        }
        page.findings(&self.findings);
        page.warn(&self.warnings);
        page.say(&self.sensitivity());
        page.finish(&self.headline())
    }

    fn table<'a>(&self, page: &mut Page, rows: impl Iterator<Item = &'a Difference>) {
        use Content::{Detail, Figure, Name, Prose};
        let mut columns = vec![("puzzle", Name), ("solver", Name), ("case", Name)];
        columns.extend([("old", Detail), ("new", Figure), ("change", Figure)]);
        let sampled = self.metric.noise() == Noise::Sampled;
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
            row.push(verdict(one.change, self.metric));
            row
        };
        page.table(&columns, rows.map(row));
    }

    fn csv(&self) -> Result<String> {
        const HEADER: &str = "kind,puzzle,solver,case,verdict,fails,detail,old_ns,new_ns,samples,\
                              ratio,low,high,p_value,detectable";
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
                one.detectable.map(|least| format!("{least:.4}")).unwrap_or_default(),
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
