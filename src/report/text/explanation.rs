//! Instructions by function, as text.

use itertools::Itertools;

use super::Format;
use crate::compare::{Explanation, FunctionCost};
use crate::record::Metric;
use crate::report::document::Content::{Name, Number};
use crate::report::document::Document;
use crate::units::count;

/// The most functions that are shown among those that grew, and among those that shrank.
const MOST_GROWN: usize = 15;
const MOST_SHRUNK: usize = 5;

/// The table of the first of `explanations`, and a line for each of the others.
pub fn explain(explanations: &[Explanation]) -> String {
    let Some((first, others)) = explanations.split_first() else { return String::new() };
    let mut document = first.document();
    if !others.is_empty() {
        document.say("Choose another solver with --solver:");
        document.list(others.iter().map(Explanation::sentence));
    }
    Format::Table.write(&document)
}

impl Explanation {
    fn sentence(&self) -> String {
        let (subject, [old, new]) = (&self.subject, self.totals().map(exact));
        match self.old.as_ref().zip(self.ratio()) {
            Some((name, ratio)) => {
                let change = Metric::Instructions.show_change(ratio);
                format!("{subject}: {new} instructions against {old} for {name} ({change}).")
            }
            None => format!("{subject}: {new} instructions, with no old count to compare."),
        }
    }

    /// Without an old side every function has grown from nothing, so the largest are shown.
    pub(in crate::report) fn document(&self) -> Document {
        let grown = self.functions.iter().filter(|it| it.growth() > 0).take(MOST_GROWN);
        let shrunk = self.functions.iter().filter(|it| it.growth() < 0).tail(MOST_SHRUNK);
        let mut shown = grown.chain(shrunk).collect_vec();
        if shown.is_empty() {
            shown.extend(self.functions.iter().take(MOST_GROWN));
        }
        let total = self.totals()[1] as f64;
        let row = |&&FunctionCost { ref name, old, new }: &&FunctionCost| {
            let name = Name.cell("function", name);
            if self.old.is_none() {
                let share = format!("{:.1}%", 100.0 * new as f64 / total);
                return vec![
                    Number.cell("instructions", exact(new)),
                    Number.cell("share", share),
                    name,
                ];
            }
            let growth =
                format!("{}{}", if new < old { '−' } else { '+' }, exact(new.abs_diff(old)));
            let [old, new] = [Number.cell("old", exact(old)), Number.cell("new", exact(new))];
            vec![Number.cell("growth", growth), old, new, name]
        };
        let mut document = Document::default();
        document.say(self.sentence());
        document.table(shown.iter().map(row));
        document.say(format!(
            "{} of {}. Each count leaves out the function's callees, unless they are inlined.",
            shown.len(),
            count(self.functions.len(), "function")
        ));
        document
    }
}

/// As in `1,234,567`. A count is exact, so every digit is shown.
fn exact(number: u64) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}
