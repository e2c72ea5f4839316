//! A document as Markdown.

use comfy_table::presets;
use itertools::Itertools;

use super::{Block, Document, join, text_table};
use crate::text::printable;

impl Document {
    pub fn to_markdown(&self) -> String {
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("### {}", escape(text)),
            Block::Paragraph(text) => escape(text),
            Block::List(items) => items.iter().map(|it| format!("- {}", escape(it))).join("\n"),
            Block::Table(columns) => {
                let mut table = text_table(&Vec::from_iter(columns), |_, text| escape(text));
                table.load_style(presets::ASCII_MARKDOWN).trim_fmt()
            }
        });
        join([format!("**{}**", escape(&self.verdict))].into_iter().chain(blocks))
    }
}

fn escape(text: &str) -> String {
    let backslash = |letter| "\\`*_[]<>|&~$#@".contains(letter).then_some('\\');
    printable(text).chars().flat_map(|it| backslash(it).into_iter().chain([it])).collect()
}
