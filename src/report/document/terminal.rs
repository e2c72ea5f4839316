//! A document that fits the width of a terminal.

use comfy_table::{ColumnConstraint, ContentArrangement, LineStyle, presets};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{Content, Document, Element, TableColumn, join, text_table};
use crate::text::{printable, shorten};

/// Between two columns.
const GAP: usize = 2;
/// The width to which a name or prose may be reduced in a narrow terminal.
const NARROW: usize = 26;

/// The width of the terminal on stdout, or else `COLUMNS`. A plain pipe has no limit.
pub fn terminal_width() -> usize {
    let terminal = terminal_size::terminal_size_of(std::io::stdout());
    let width = terminal.map(|(width, _)| usize::from(width.0));
    let width = width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
    width.filter(|&width| width > 0).unwrap_or(usize::MAX)
}

impl Document {
    pub fn to_terminal(&self, width: usize) -> String {
        let elements = self.elements.iter().map(|element| match element {
            Element::Heading(text) | Element::Paragraph(text) => wrap(text, "", width),
            Element::List(items) => items.iter().map(|item| wrap(item, "  ", width)).join("\n"),
            Element::Table(columns) => table(columns.iter().collect(), width),
        });
        join(elements.chain([wrap(&self.verdict, "", width)]))
    }
}

/// `indent` starts each line after the first.
fn wrap(text: &str, indent: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).subsequent_indent(indent);
    textwrap::fill(&printable(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

fn table(mut columns: Vec<&TableColumn>, width: usize) -> String {
    let is_prose =
        |column: &TableColumn| matches!(column.content, Content::Prose | Content::Description);
    let needed = columns.iter().map(|column| {
        let longest =
            column.cells.iter().map(|it| it.width()).fold(column.heading.width(), usize::max);
        GAP + if is_prose(column) { longest.min(NARROW) } else { longest }
    });
    let fits = needed.sum::<usize>() - GAP <= width;
    if !fits && let Some(at) = columns.iter().position(|it| it.content == Content::Description) {
        let named = columns.remove(at).cells.iter().zip(&columns[0].cells);
        let lines =
            named.map(|(text, name)| wrap(&format!("{name}: {text}"), "  ", width)).join("\n");
        return format!("{}\n\n{lines}", table(columns, width));
    }
    columns.retain(|column| fits || column.content != Content::Detail);
    let mut table = text_table(&columns, |content, text| match content {
        Content::Name if !fits => shorten(text, NARROW),
        _ => printable(text),
    });
    table.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    table.set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(width.try_into().unwrap_or(u16::MAX));
    for (written, column) in table.column_iter_mut().zip(columns) {
        written.set_padding((if written.index == 0 { 0 } else { GAP as u16 }, 0));
        if fits && !is_prose(column) {
            written.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

#[cfg(test)]
mod tests {
    use super::Content::*;
    use super::*;

    fn sample(width: usize) -> String {
        let mut document = Document::default();
        document.table([vec![
            Name.cell("case", "percolation-brick0.3-n1000-s1"),
            Number.cell("time", "12.3 ms"),
            Number.cell("empty", ""),
            Detail.cell("range", "11.9 ms – 13.0 ms"),
            Prose.cell("note", "one two three"),
        ]]);
        document.list(["a few words ".repeat(20)]);
        document.to_terminal(width)
    }

    #[test]
    fn a_narrow_table_drops_details_and_cuts_names() {
        let last = |width| sample(width).lines().nth(2).unwrap().to_owned();
        assert_eq!(
            last(80),
            "percolation-brick0.3-n1000-s1  12.3 ms  11.9 ms – 13.0 ms  one two three"
        );
        assert_eq!(last(60), "percolation-b…0.3-n1000-s1  12.3 ms  one two three");
    }

    #[test]
    fn tables_and_sentences_fit_any_width() {
        for width in 12..90 {
            let text = sample(width);
            assert!(text.lines().all(|line| line.width() <= width), "{width}\n{text}");
        }
    }
}
