//! Measuring and fitting text in DejaVu Sans, which is built into the binary.
//!
//! It is wider than other common sans-serif faces, so what fits here still fits when the viewer
//! of an SVG puts another in its place.

use std::sync::LazyLock;

use itertools::Itertools;
use tiny_skia::{PathBuilder, Transform};
use ttf_parser::{Face, OutlineBuilder};

use super::{Anchor, Pen, Position};
use crate::text::shorten;

/// The most letters of one text that are drawn.
const LONGEST: usize = 600;

/// Parsing reads only the table directory; glyphs are decoded as they are needed.
static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| Face::parse(bytes, 0).expect("the built-in font is valid"))
});

impl Pen {
    fn face(self) -> &'static Face<'static> {
        &FACES[usize::from(self.bold)]
    }

    fn scale(self) -> f32 {
        self.size / f32::from(self.face().units_per_em())
    }

    fn advance(self, letter: char) -> f32 {
        let face = self.face();
        match face.glyph_index(letter).and_then(|glyph| face.glyph_hor_advance(glyph)) {
            Some(units) => f32::from(units) * self.scale(),
            // The viewer's own font may have it, as wide as an emoji.
            None => 1.25 * self.size,
        }
    }

    pub fn width(self, text: &str) -> f32 {
        text.chars().map(|letter| self.advance(letter)).sum()
    }

    /// `text`, printable and cut in the middle to `room`.
    pub fn fit(self, text: &str, room: f32) -> String {
        // No letter is narrower than two pixels.
        let (text, most) = (shorten(text, LONGEST), (room / 2.0) as usize);
        let mut cuts = (1..=most).rev().map(|columns| shorten(&text, columns));
        cuts.find(|cut| self.width(cut) <= room + 0.01).unwrap_or_default()
    }

    /// `text`, printable, in lines that fit into `room` unless they are one long word.
    pub(super) fn wrap(self, text: &str, room: f32) -> Vec<String> {
        let words = shorten(text, LONGEST).split(' ').map(String::from).collect_vec();
        let lines = words.into_iter().coalesce(|line, word| {
            let longer = format!("{line} {word}");
            if self.width(&longer) <= room { Ok(longer) } else { Err((line, word)) }
        });
        lines.collect()
    }

    /// The outlines of the letters of `text`, with a box for each that the font lacks.
    pub(super) fn outline(self, text: &str, (x, y): Position) -> PathBuilder {
        let mut left = match self.anchor {
            Anchor::Start => x,
            Anchor::Middle => x - self.width(text) / 2.0,
            Anchor::End => x - self.width(text),
        };
        let mut all = PathBuilder::new();
        for letter in text.chars() {
            let (glyph, mut outline) = (self.face().glyph_index(letter), Glyph::default());
            self.face().outline_glyph(glyph.unwrap_or_default(), &mut outline);
            // A font's y axis points up.
            let place = Transform::from_translate(left, y + self.drop());
            let place = place.pre_scale(self.scale(), -self.scale());
            if let Some(path) = outline.0.finish().and_then(|path| path.transform(place)) {
                all.push_path(&path);
            }
            left += self.advance(letter);
        }
        all
    }
}

#[derive(Default)]
struct Glyph(PathBuilder);

impl OutlineBuilder for Glyph {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
