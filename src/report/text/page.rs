//! Sentences and tables, laid out for a terminal or as Markdown. Whatever is put in stays text.

use comfy_table::{CellAlignment, Table, presets};

use super::{Format, MOST_ROWS};
use crate::compare::Finding;
use crate::report::layout::{self, Content};
use crate::text::printable;
use crate::units::count;

pub(super) struct Page {
    pub markdown: bool,
    /// Whether long tables are shown whole.
    all: bool,
    pub width: usize,
    blocks: Vec<String>,
}

impl Page {
    pub fn new(format: Format, all: bool) -> Self {
        let width = layout::terminal_width().unwrap_or(usize::MAX);
        Self { markdown: format == Format::Markdown, all, width, blocks: Vec::new() }
    }

    fn paragraph(&self, text: &str) -> String {
        if self.markdown { escape(text) } else { layout::wrap(text, (0, 0), self.width) }
    }

    pub fn say(&mut self, sentence: &str) {
        self.blocks.push(self.paragraph(sentence));
    }

    /// A line for each item.
    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let line = |item: String| match self.markdown {
            true => format!("- {}", escape(&item)),
            false => layout::wrap(&item, (0, 2), self.width),
        };
        self.blocks.push(Vec::from_iter(items.into_iter().map(line)).join("\n"));
    }

    pub fn warn(&mut self, warnings: &[String]) {
        self.list(warnings.iter().map(|text| format!("warning: {text}")));
    }

    /// A table, unless it has no rows.
    pub fn table(&mut self, columns: &[(&str, Content)], rows: impl Iterator<Item = Vec<String>>) {
        let mut rows: Vec<Vec<String>> = rows.collect();
        let left_out = if self.all { 0 } else { rows.len().saturating_sub(MOST_ROWS) };
        rows.truncate(rows.len() - left_out);
        if rows.is_empty() {
            return;
        }
        self.blocks.push(if self.markdown {
            markdown_table(columns, &rows)
        } else {
            layout::table(columns, &rows, self.width)
        });
        if left_out > 0 {
            self.say(&format!("{} left out; --all shows them.", count(left_out, "row")));
        }
    }

    pub fn findings(&mut self, findings: &[Finding]) {
        use Content::{Name, Prose};
        let row = |finding: &Finding| {
            let Finding { puzzle, solver, case, kind, detail, .. } = finding;
            let gate = match (finding.fails, finding.unsettled) {
                (true, _) => "fails",
                (_, true) => "unsettled",
                _ => "remark",
            };
            [&**puzzle, solver, case, &kind.to_string(), gate, detail].map(String::from).into()
        };
        let names = [("puzzle", Name), ("solver", Name), ("case", Name)];
        let rest = [("finding", Prose), ("gate", Prose), ("detail", Prose)];
        self.table(&[names, rest].concat(), findings.iter().map(row));
    }

    /// The verdict goes where the eye falls: last in a terminal, first on a page.
    pub fn finish(mut self, verdict: &str) -> String {
        if self.markdown {
            self.blocks.insert(0, format!("**{}**", escape(verdict)));
        } else {
            self.say(verdict);
        }
        self.blocks.retain(|block| !block.is_empty());
        self.blocks.join("\n\n") + "\n"
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        if "\\`*_[]<>|&~$#@".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

fn markdown_table(columns: &[(&str, Content)], rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN);
    table.set_header(columns.iter().map(|(heading, _)| heading));
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| escape(cell))));
    for (column, (_, content)) in table.column_iter_mut().zip(columns) {
        if matches!(content, Content::Figure | Content::Detail) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
