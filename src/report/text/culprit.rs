//! The end of a bisection as text.

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::{Format, to_csv, to_json};
use crate::compare::{Comparison, Culprit, FunctionCost, GateFailure};
use crate::record::short_commit;
use crate::report::document::Document;
use crate::report::words::subject;

const HEADER: &str = "culprit,against,puzzle,solver,case,ratio,finding,function";

impl Culprit {
    pub fn render(&self, format: Format) -> Result<String> {
        let function = self.function.as_ref().map(|function| &function.name);
        match format {
            Format::Table | Format::Markdown => Ok(format.write(&self.document())),
            Format::Csv => to_csv(HEADER, [(json!(self), json!({"function": function}))]),
            Format::Json => to_json(self),
        }
    }

    fn document(&self) -> Document {
        let commit = format!("{}: {}", self.hash, self.subject);
        let verdict = format!("The first commit that fails the gate in this way is {commit}");
        let mut document = Document::new(verdict, None);
        let GateFailure { puzzle, solver, case, metric, ratio, finding, .. } = &self.failure;
        let change = ratio.map(|ratio| metric.show_change(ratio));
        let what = change.or(finding.clone()).unwrap_or_default();
        let subject = subject(puzzle, solver, case.as_deref());
        document.say(format!("Against {}, {subject}: {what}.", short_commit(&self.against)));
        if let Some(FunctionCost { name, old, new }) = &self.function {
            document.say(format!(
                "The function that grew most is {name}, from {old} to {new} instructions."
            ));
        }
        if self.gradual {
            document.say(
                "Against the last good commit it passes, so the change built up over several \
                 commits or lies close to the threshold.",
            );
        }
        if !self.skipped.is_empty() {
            let skipped = self.skipped.iter().map(|hash| short_commit(hash)).join(" or ");
            document.say(format!("The cause may also be {skipped}, which had to be skipped."));
        }
        document
    }
}

/// What a bisection says if its `ends` do not differ.
pub fn no_culprit(ends: &Comparison, format: Format) -> Result<String> {
    match format {
        Format::Table | Format::Markdown => Ok(ends.render(format, false)?
            + "\nThe later end does not fail the gate, so no commit is named.\n"),
        Format::Csv => to_csv(HEADER, []),
        Format::Json => to_json(&json!({"culprit": null})),
    }
}
