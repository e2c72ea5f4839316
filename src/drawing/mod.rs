//! A list of shapes that can be written as SVG or PNG, with no help from the system.

mod font;
mod png;
mod svg;

pub use png::Bitmap;

/// Pixels from the top left corner: right, then down.
pub type Position = (f32, f32);

/// Red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const INK: Self = Self::hex(0x1c2430);
    pub const MUTED: Self = Self::hex(0x5b6675);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// The colour that lies `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let mix = |from: u8, to: u8| f32::from(from) * (1.0 - share) + f32::from(to) * share;
        Self([0, 1, 2].map(|at| mix(self.0[at], other.0[at]).round() as u8))
    }
}

impl std::fmt::Display for Colour {
    /// As in `#0072b2`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Paint {
    Fill(Colour),
    /// With a width, and round ends and joins.
    Stroke(Colour, f32),
    /// A thin stroke in [`DASHES`].
    Dashed(Colour),
}

/// The length of a dash and of the gap after it, before their round ends are added.
const DASHES: [f32; 2] = [4.0, 4.5];

/// Which part of a text lies at its point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Debug, Clone, Copy)]
pub struct Pen {
    pub size: f32,
    pub bold: bool,
    pub colour: Colour,
    pub anchor: Anchor,
}

impl Pen {
    pub const fn new(size: f32, colour: Colour) -> Self {
        Self { size, bold: false, colour, anchor: Anchor::Start }
    }

    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub const fn anchored(self, anchor: Anchor) -> Self {
        Self { anchor, ..self }
    }

    /// How far the baseline lies below the middle of a capital.
    fn drop(self) -> f32 {
        0.36 * self.size
    }
}

pub enum Shape {
    Circle(Position, f32, Paint),
    Path(Vec<Position>, Paint),
    /// One line, vertically centred on its point.
    Text(Position, String, Pen),
    /// With its top left corner.
    Image(Position, Bitmap),
    /// Shapes whose origin is moved to a point.
    Group(Position, Vec<Shape>),
}

impl Shape {
    pub fn rectangle((left, top): Position, (right, bottom): Position, colour: Colour) -> Self {
        Self::Path(
            vec![(left, top), (right, top), (right, bottom), (left, bottom)],
            Paint::Fill(colour),
        )
    }
}

/// Shapes on white, the last on top.
pub struct Drawing {
    pub width: f32,
    pub height: f32,
    /// The room that text leaves on the left and on the right.
    pub margin: f32,
    /// Read out in place of the drawing.
    pub title: String,
    pub shapes: Vec<Shape>,
}

impl Drawing {
    pub fn new(width: f32, margin: f32, title: &str) -> Self {
        Self { width, height: 0.0, margin, title: title.into(), shapes: Vec::new() }
    }

    /// Puts `part` with its corner at a point, and grows down to hold it.
    pub fn insert(&mut self, (left, top): Position, part: Self) {
        self.height = self.height.max(top + part.height);
        self.shapes.push(Shape::Group((left, top), part.shapes));
    }

    pub fn text(&mut self, at: Position, text: impl Into<String>, pen: Pen) {
        let text = Some(text.into()).filter(|text| !text.is_empty());
        self.shapes.extend(text.map(|text| Shape::Text(at, text, pen)));
    }

    /// Adds one line of `text` below all else, cut to fit between the margins.
    pub fn line(&mut self, text: &str, pen: Pen) {
        let (pitch, room) = ((1.4 * pen.size).round(), self.width - 2.0 * self.margin);
        self.text((self.margin, self.height + pitch / 2.0), pen.fit(text, room), pen);
        self.height += pitch;
    }

    /// Adds `text` below all else, wrapped between the margins.
    pub fn paragraph(&mut self, text: &str, pen: Pen) {
        pen.wrap(text, self.width - 2.0 * self.margin).iter().for_each(|line| self.line(line, pen));
    }

    /// Adds a legend below all else, in as many lines as it takes. Each entry is a symbol about the
    /// origin, at most 22 pixels wide, and its label.
    pub fn legend(&mut self, entries: impl IntoIterator<Item = (Vec<Shape>, String)>) {
        const PEN: Pen = Pen::new(12.0, Colour::INK);
        const PITCH: f32 = 21.0;
        const SYMBOL: f32 = 28.0;
        let mut left = f32::INFINITY;
        for (symbol, label) in entries {
            let label = PEN.fit(&label, self.width - 2.0 * self.margin - SYMBOL);
            let width = SYMBOL + PEN.width(&label);
            if left + width > self.width - self.margin {
                left = self.margin;
                self.height += PITCH;
            }
            let middle = self.height - PITCH / 2.0;
            self.shapes.push(Shape::Group((left + 11.0, middle), symbol));
            self.text((left + SYMBOL, middle), label, PEN);
            left += width.ceil() + 16.0;
        }
    }
}
