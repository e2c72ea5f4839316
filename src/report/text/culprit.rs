//! The end of a bisection as text.

use anyhow::Result;

use super::page::Page;
use super::{Format, csv, json};
use crate::compare::{Comparison, Culprit, Failure};
use crate::record::short_commit;
use crate::report::words::subject;
use crate::units;

const COLUMNS: &str = "culprit,against,puzzle,solver,case,ratio,finding,function";

impl Culprit {
    pub fn render(&self, format: Format) -> Result<String> {
        let Failure { puzzle, solver, case, ratio, finding, .. } = &self.failure;
        match format {
            Format::Table | Format::Markdown => Ok(self.page(Page::new(format, true))),
            Format::Json => json(self),
            Format::Csv => {
                let ratio = ratio.map(|ratio| format!("{ratio:.6}"));
                let function = self.function.as_ref().map(|function| &*function.name);
                let optional = [case.as_deref(), ratio.as_deref(), finding.as_deref(), function];
                let [case, ratio, finding, function] = optional.map(Option::unwrap_or_default);
                let row =
                    [&*self.hash, &self.against, puzzle, solver, case, ratio, finding, function];
                csv(COLUMNS, [row.map(String::from).into()].into_iter())
            }
        }
    }

    fn page(&self, mut page: Page) -> String {
        let Failure { puzzle, solver, case, ratio, finding, .. } = &self.failure;
        let what = ratio.map(units::change).or(finding.clone()).unwrap_or_default();
        let subject = subject(puzzle, solver, case.as_deref());
        page.say(&format!("Against {}, {subject}: {what}.", short_commit(&self.against)));
        if let Some(function) = &self.function {
            let (name, old, new) = (&function.name, function.old, function.new);
            page.say(&format!(
                "The function that grew most is {name}, from {old} to {new} instructions."
            ));
        }
        if self.gradual {
            page.say(
                "Against the last good commit it passes, so the change built up over several \
                 commits or lies close to the threshold.",
            );
        }
        if !self.skipped.is_empty() {
            let skipped = Vec::from_iter(self.skipped.iter().map(|hash| short_commit(hash)));
            page.say(&format!(
                "The cause may also be {}, which had to be skipped.",
                skipped.join(" or ")
            ));
        }
        page.finish(&format!(
            "The first commit that fails the gate in this way is {}: {}",
            self.hash, self.subject
        ))
    }
}

/// What a bisection says if its `ends` do not differ.
pub fn no_culprit(ends: &Comparison, format: Format) -> Result<String> {
    match format {
        Format::Table | Format::Markdown => Ok(ends.render(format, false)?
            + "\nThe later end does not fail the gate, so no commit is named.\n"),
        Format::Json => json(&serde_json::json!({ "culprit": null })),
        Format::Csv => csv(COLUMNS, [].into_iter()),
    }
}
