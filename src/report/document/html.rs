//! A document as a part of the page. Long texts are cut, which bounds its size.

use maud::{Markup, html};

use super::{Block, Column, Document};
use crate::text::shorten;

const LONGEST_TEXT: usize = 1000;
const LONGEST_CELL: usize = 200;

impl Document {
    pub fn to_html(&self) -> Markup {
        let short = |text| shorten(text, LONGEST_TEXT);
        html! {
            @if !self.verdict.is_empty() { p.verdict { (short(&self.verdict)) } }
            @for block in &self.blocks {
                @match block {
                    Block::Heading(text) => h3 { (short(text)) },
                    Block::Paragraph(text) => p { (short(text)) },
                    Block::List(items) => ul { @for item in items { li { (short(item)) } } },
                    Block::Table(columns) => div.sideways { (table(columns)) },
                }
            }
        }
    }
}

fn table(columns: &[Column]) -> Markup {
    html! { table {
        thead { tr { @for column in columns { th class=(column.content) { (column.heading) } } } }
        tbody { @for row in 0..columns[0].cells.len() { tr { @for column in columns {
            td class=(column.content) { (shorten(&column.cells[row], LONGEST_CELL)) }
        } } } }
    } }
}
