//! Measuring and fitting text in DejaVu Sans, which is built into the binary.
//!
//! It is wider than other common sans-serif faces, so what fits here still fits when the viewer
//! of an SVG puts another in its place.

use std::sync::LazyLock;

use tiny_skia::{PathBuilder, Transform};
use ttf_parser::{Face, OutlineBuilder};

use super::{Anchor, Pen, Position};
use crate::text::printable;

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

    /// How many bytes of `letters` fit into `room`.
    fn fitting(self, letters: impl Iterator<Item = char>, mut room: f32) -> usize {
        let fits = |letter: &char| {
            // Even marks without a width use up room, so that the result is short.
            room -= self.advance(*letter).max(1.0);
            room >= 0.0
        };
        letters.take_while(fits).map(char::len_utf8).sum()
    }

    /// `text`, printable and cut in the middle to `room`, as names tend to differ at their ends.
    pub fn fit(self, text: &str, room: f32) -> String {
        let text = printable(text);
        if self.fitting(text.chars(), room + 0.01) == text.len() {
            return text;
        }
        let half = (room - self.advance('…')) / 2.0;
        let head = self.fitting(text.chars(), half);
        let tail = text.len() - self.fitting(text.chars().rev(), half);
        format!("{}…{}", &text[..head], &text[tail..])
    }

    /// `text`, printable, in at most `most` lines; the last is cut if need be.
    pub fn wrap(self, text: &str, room: f32, most: usize) -> Vec<String> {
        let text = printable(text);
        let (mut rest, mut lines) = (text.as_str(), Vec::new());
        while lines.len() + 1 < most {
            let fitting = self.fitting(rest.chars(), room + 0.01);
            if fitting == rest.len() || fitting == 0 {
                break;
            }
            let after = rest[..fitting].rfind([' ', '/', ',', '-']).map(|at| at + 1);
            let before = rest[..fitting].rfind(['@', '(']).filter(|&at| at > 0);
            let end = after.max(before).unwrap_or(fitting);
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        lines.extend((!rest.is_empty()).then(|| self.fit(rest, room)));
        lines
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
            let (glyph, mut outline) = (self.face().glyph_index(letter), Outline::default());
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
struct Outline(PathBuilder);

impl OutlineBuilder for Outline {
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
