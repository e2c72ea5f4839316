//! What gridbench tells a reader, as paragraphs, lists and tables. A document is built once, and
//! can be written for a terminal, as Markdown or as HTML. Its text is always escaped.

mod html;
mod markdown;
mod terminal;

use comfy_table::CellAlignment;
pub use terminal::terminal_width;

use crate::units::count;

const MOST_ROWS: usize = 40;

#[derive(Default)]
pub struct Document {
    /// The conclusion. It goes where the eye falls: last in a terminal, and first on a page.
    pub verdict: String,
    /// If long tables are cut short, the command that prints them whole.
    shows_all: Option<&'static str>,
    elements: Vec<Element>,
}

enum Element {
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    /// It has at least one row and one column.
    Table(Vec<TableColumn>),
}

/// What a column holds, which decides how it shrinks in a narrow terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Content {
    /// Cut in the middle.
    Name,
    /// Wrapped.
    Prose,
    /// Moved below the table.
    Description,
    /// Aligned to the right.
    Number,
    /// A number whose column is dropped if the table does not fit.
    Detail,
}

/// A column with its heading. In a [`TableRow`] it has a single cell.
pub struct TableColumn {
    heading: String,
    content: Content,
    cells: Vec<String>,
}

/// A cell for each column.
pub type TableRow = Vec<TableColumn>;

impl Content {
    /// One cell of a row, with the heading of its column.
    pub fn cell(self, heading: &str, text: impl ToString) -> TableColumn {
        TableColumn { heading: heading.into(), content: self, cells: vec![text.to_string()] }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Detail)
    }
}

impl Document {
    pub fn new(verdict: String, shows_all: Option<&'static str>) -> Self {
        Self { verdict, shows_all, elements: Vec::new() }
    }

    pub fn heading(&mut self, text: String) {
        self.elements.push(Element::Heading(text));
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.elements.push(Element::Paragraph(text.into()));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.elements.push(Element::List(Vec::from_iter(items)));
    }

    /// Adds a table of `rows`, which all have the same columns. An empty column is left out.
    pub fn table(&mut self, rows: impl IntoIterator<Item = TableRow>) {
        let mut rows = rows.into_iter();
        let mut columns = rows.next().unwrap_or_default();
        for row in rows.by_ref().take(self.shows_all.map_or(usize::MAX, |_| MOST_ROWS - 1)) {
            columns.iter_mut().zip(row).for_each(|(column, part)| column.cells.extend(part.cells));
        }
        columns.retain(|column| column.cells.iter().any(|cell| !cell.is_empty()));
        self.elements.extend((!columns.is_empty()).then_some(Element::Table(columns)));
        if let (left_out @ 1.., Some(command)) = (rows.count(), self.shows_all) {
            self.say(format!("{} left out; {command} shows them.", count(left_out, "row")));
        }
    }

    /// Whether one of the numbers in the tables so far holds `mark`.
    pub fn has_mark(&self, mark: char) -> bool {
        let is_marked = |column: &TableColumn| {
            column.content.is_number() && column.cells.iter().any(|cell| cell.contains(mark))
        };
        let mut elements = self.elements.iter();
        elements.any(|it| matches!(it, Element::Table(columns) if columns.iter().any(is_marked)))
    }
}

/// The `columns` as a table of text, with each cell as `write` gives it.
fn text_table(
    columns: &[&TableColumn],
    write: impl Fn(Content, &str) -> String,
) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.set_header(columns.iter().map(|column| write(column.content, &column.heading)));
    for row in 0..columns[0].cells.len() {
        table.add_row(columns.iter().map(|column| write(column.content, &column.cells[row])));
    }
    for (written, _) in table.column_iter_mut().zip(columns).filter(|it| it.1.content.is_number()) {
        written.set_cell_alignment(CellAlignment::Right);
    }
    table
}

/// Separates the `elements` that are not empty by blank lines.
fn join(elements: impl Iterator<Item = String>) -> String {
    Vec::from_iter(elements.filter(|element| !element.is_empty())).join("\n\n") + "\n"
}
