//! Tables and sentences that fit a terminal.

use comfy_table::{CellAlignment, ContentArrangement, LineStyle, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::words::shorten;
use crate::text::printable;

/// Between two columns.
const GAP: usize = 2;

/// The width of the terminal on stdout, or else `COLUMNS`. None in a plain pipe.
pub fn terminal_width() -> Option<usize> {
    let terminal = terminal_size::terminal_size_of(std::io::stdout());
    let width = terminal.map(|(width, _)| usize::from(width.0));
    width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).filter(|&width| width > 0)
}

/// What a column holds, which decides how it gives way in a narrow terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Cut in the middle.
    Name,
    /// Wrapped.
    Prose,
    /// Aligned to the right, and kept whole.
    Figure,
    /// A figure that is left out before anything else is cut, the rightmost first.
    Detail,
}

impl Content {
    /// How narrow a column can be and still read well, if its longest cell is `longest`.
    fn comfortable(self, longest: usize) -> usize {
        match self {
            Self::Name => longest.min(28),
            Self::Prose => longest.min(16),
            Self::Figure | Self::Detail => longest,
        }
    }
}

/// A table of at most `width` columns, without a final line break. Whatever is put in stays text.
pub fn table(columns: &[(&str, Content)], rows: &[Vec<String>], width: usize) -> String {
    let header = Vec::from_iter(columns.iter().map(|(heading, _)| heading.to_string()));
    let lines = || [&header].into_iter().chain(rows);
    let longest = |at: usize| lines().map(|row| printable(&row[at]).width()).max().unwrap_or(0);
    let columns = columns.iter().enumerate();
    let columns = columns.map(|(at, &(_, content))| Column { at, content, width: longest(at) });
    let columns = fit(columns.collect(), width);
    let cells = |row: &Vec<String>| {
        Vec::from_iter(columns.iter().map(|column| match column.content {
            Content::Name => shorten(&row[column.at], column.width),
            _ => printable(&row[column.at]),
        }))
    };
    let mut table = Table::new();
    table.set_content_arrangement(ContentArrangement::Dynamic);
    table.set_width(width.try_into().unwrap_or(u16::MAX));
    table.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─')));
    table.set_header(cells(&header)).add_rows(rows.iter().map(cells));
    for (place, (shown, column)) in table.column_iter_mut().zip(&columns).enumerate() {
        shown.set_padding((if place == 0 { 0 } else { GAP as u16 }, 0));
        if matches!(column.content, Content::Figure | Content::Detail) {
            shown.set_cell_alignment(CellAlignment::Right);
        }
        if total(&columns, |column| column.width) <= width && column.content != Content::Prose {
            shown.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
        }
    }
    table.trim_fmt()
}

struct Column {
    /// Its place in a row.
    at: usize,
    content: Content,
    width: usize,
}

fn total(columns: &[Column], width: impl Fn(&Column) -> usize) -> usize {
    columns.iter().map(|column| width(column) + GAP).sum::<usize>().saturating_sub(GAP)
}

/// Leaves out details, then narrows the widest names and prose.
fn fit(mut columns: Vec<Column>, width: usize) -> Vec<Column> {
    const NARROWEST: usize = 10;
    while total(&columns, |column| column.content.comfortable(column.width)) > width
        && let Some(last) = columns.iter().rposition(|column| column.content == Content::Detail)
    {
        columns.remove(last);
    }
    for _ in width..total(&columns, |column| column.width) {
        let texts = columns.iter_mut().filter(|column| {
            matches!(column.content, Content::Name | Content::Prose) && column.width > NARROWEST
        });
        if let Some(widest) = texts.max_by_key(|column| column.width) {
            widest.width -= 1;
        }
    }
    columns
}

/// Whether the table has room for every column, with its prose on about two lines.
pub fn fits(columns: &[(String, Content)], rows: &[Vec<String>], width: usize) -> bool {
    let needed = columns.iter().enumerate().map(|(at, (heading, content))| {
        let longest = rows.iter().map(|row| row[at].width()).fold(heading.width(), usize::max);
        GAP + if *content == Content::Prose { longest.min(24) } else { longest }
    });
    needed.sum::<usize>() - GAP <= width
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
    fn a_table_drops_details_before_it_cuts_names() {
        let last = |width| sample(width).lines().nth(2).unwrap().to_owned();
        assert_eq!(
            last(80),
            "percolation-brick0.3-n1000-s1  12.3 ms  11.9 ms – 13.0 ms  one two three"
        );
        assert_eq!(last(60), "percolation-brick0.3-n1000-s1  12.3 ms  one two three");
        assert_eq!(last(40), "percolat…1000-s1  12.3 ms  one two three");
    }

    #[test]
    fn tables_and_sentences_fit_any_width() {
        for width in 12..90 {
            let text = sample(width) + "\n" + &wrap(&"a few words ".repeat(20), (2, 4), width);
            assert!(text.lines().all(|line| line.width() <= width), "{width}\n{text}");
        }
    }
}
