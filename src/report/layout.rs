//! Tables and sentences that fit a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::words::shorten;
use crate::text::printable;

/// Between two columns.
const GAP: usize = 2;
/// The width to which a name or prose may be reduced in a narrow terminal.
const NARROW: usize = 26;

/// The width of the terminal on stdout, or else `COLUMNS`. None in a plain pipe.
pub fn terminal_width() -> Option<usize> {
    let terminal = terminal_size::terminal_size_of(std::io::stdout());
    let width = terminal.map(|(width, _)| usize::from(width.0));
    width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).filter(|&width| width > 0)
}

/// What a column holds, which decides how it shrinks in a narrow terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Cut in the middle.
    Name,
    /// Wrapped.
    Prose,
    /// Aligned to the right.
    Figure,
    /// A figure that is dropped if the table does not fit.
    Detail,
}

/// Whether the table has room for every column, with its prose on a few lines.
pub fn fits(columns: &[(&str, Content)], rows: &[Vec<String>], width: usize) -> bool {
    let needed = columns.iter().enumerate().map(|(at, &(heading, content))| {
        let longest = rows.iter().map(|row| row[at].width()).fold(heading.width(), usize::max);
        GAP + if content == Content::Prose { longest.min(NARROW) } else { longest }
    });
    needed.sum::<usize>() - GAP <= width
}

/// A table of at most `width` columns, without a final line break. Whatever is put in stays text.
pub fn table(columns: &[(&str, Content)], rows: &[Vec<String>], width: usize) -> String {
    let fits = fits(columns, rows, width);
    let shown =
        Vec::from_iter((0..columns.len()).filter(|&at| fits || columns[at].1 != Content::Detail));
    let cell = |at: usize, text: &str| match columns[at].1 {
        Content::Name if !fits => shorten(text, NARROW),
        _ => printable(text),
    };
    let mut table = Table::new();
    table.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    table.set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(width.try_into().unwrap_or(u16::MAX));
    table.set_header(shown.iter().map(|&at| cell(at, columns[at].0)));
    table.add_rows(rows.iter().map(|row| shown.iter().map(|&at| cell(at, &row[at]))));
    for (column, &at) in table.column_iter_mut().zip(&shown) {
        column.set_padding((if at == 0 { 0 } else { GAP as u16 }, 0));
        if matches!(columns[at].1, Content::Figure | Content::Detail) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        if fits && columns[at].1 != Content::Prose {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

/// `text` in lines of at most `width` columns. The first line is indented by `first` spaces and
/// the others by `rest`.
pub fn wrap(text: &str, (first, rest): (usize, usize), width: usize) -> String {
    let [first, rest] = [first, rest].map(|indent| " ".repeat(indent));
    let options = textwrap::Options::new(width).initial_indent(&first).subsequent_indent(&rest);
    textwrap::fill(&printable(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

#[cfg(test)]
mod tests {
    use super::Content::*;
    use super::*;

    fn sample(width: usize) -> String {
        let columns = [("case", Name), ("time", Figure), ("range", Detail), ("note", Prose)];
        let row =
            ["percolation-brick0.3-n1000-s1", "12.3 ms", "11.9 ms – 13.0 ms", "one two three"];
        table(&columns, &[row.map(String::from).to_vec()], width)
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
            let text = sample(width) + "\n" + &wrap(&"a few words ".repeat(20), (2, 4), width);
            assert!(text.lines().all(|line| line.width() <= width), "{width}\n{text}");
        }
    }
}
