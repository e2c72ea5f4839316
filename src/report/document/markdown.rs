//! A document as Markdown.

use comfy_table::presets;
use itertools::Itertools;

use super::{Document, Element, join, text_table};
use crate::text::printable;

impl Document {
    pub fn to_markdown(&self) -> String {
        let elements = self.elements.iter().map(|element| match element {
            Element::Heading(text) => format!("### {}", escape(text)),
            Element::Paragraph(text) => escape(text),
            Element::List(items) => items.iter().map(|it| format!("- {}", escape(it))).join("\n"),
            Element::Table(columns) => {
                let mut table = text_table(&Vec::from_iter(columns), |_, text| escape(text));
                table.load_style(presets::ASCII_MARKDOWN).trim_fmt()
            }
        });
        join([format!("**{}**", escape(&self.verdict))].into_iter().chain(elements))
    }
}

fn escape(text: &str) -> String {
    let backslash = |letter| "\\`*_[]<>|&~$#@".contains(letter).then_some('\\');
    printable(text).chars().flat_map(|it| backslash(it).into_iter().chain([it])).collect()
}
