//! A document as a part of the page. Long texts are cut, which bounds its size.

use maud::{Markup, html};

use super::{Document, Element, TableColumn};
use crate::text::shorten;

const LONGEST_TEXT: usize = 1000;
const LONGEST_CELL: usize = 200;

impl Document {
    pub fn to_html(&self) -> Markup {
        let short = |text| shorten(text, LONGEST_TEXT);
        html! {
            @if !self.verdict.is_empty() { p.verdict { (short(&self.verdict)) } }
            @for element in &self.elements {
                @match element {
                    Element::Heading(text) => h3 { (short(text)) },
                    Element::Paragraph(text) => p { (short(text)) },
                    Element::List(items) => ul { @for item in items { li { (short(item)) } } },
                    Element::Table(columns) => div.sideways { (table(columns)) },
                }
            }
        }
    }
}

fn table(columns: &[TableColumn]) -> Markup {
    html! { table {
        thead { tr { @for column in columns { th class=(column.content) { (column.heading) } } } }
        tbody { @for row in 0..columns[0].cells.len() { tr { @for column in columns {
            td class=(column.content) { (shorten(&column.cells[row], LONGEST_CELL)) }
        } } } }
    } }
}
