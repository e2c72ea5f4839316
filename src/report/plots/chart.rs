//! A pair of axes to draw on, and the ways to lay such charts out.

use std::collections::HashMap;

use super::axis::{Axis, TICK};
use super::palette::Style;
use crate::drawing::{Anchor, Colour, Drawing, Paint, Pen, Position, Shape};

pub const WIDTH: f32 = 960.0;
pub const MARGIN: f32 = 14.0;
pub const LABEL: Pen = Pen::new(12.0, Colour::INK);
pub const RULE: Colour = Colour::hex(0x9aa3b0);
pub const ALARM: Colour = Colour::hex(0xb42318);
const GRID: Paint = Paint::Stroke(Colour::hex(0xe6e9ee), 1.0);
/// As a value on any axis, this is its high end.
pub const END: f64 = f64::INFINITY;

/// Draws at the values of two axes.
pub struct Chart<'a> {
    drawing: &'a mut Drawing,
    /// The top left corner of the part inside the axes, and its width and height.
    corner: Position,
    size: (f32, f32),
    x: Axis,
    y: Axis,
    /// How many crosses have been drawn at each pixel.
    crosses: HashMap<(i32, i32), u8>,
}

/// What is written on either side of a row.
pub struct Caption {
    pub name: String,
    pub figure: String,
    pub pen: Pen,
}

impl<'a> Chart<'a> {
    /// A chart across `drawing`, below all else. Each axis comes with its name.
    pub fn new(
        drawing: &'a mut Drawing,
        x: (Axis, &str),
        (y, y_name): (Axis, &str),
        height: f32,
    ) -> Self {
        drawing.line(y_name, TICK);
        let y = y.ticked(height, |_| 20.0);
        let labels = y.ticks.iter().map(|(_, label)| TICK.width(label)).fold(0.0, f32::max);
        Self::between(drawing, [labels.ceil() + 8.0, 10.0], x, y, height)
    }

    /// A chart with a row for each caption; row `i` lies at `y = i`.
    pub fn rows(drawing: &'a mut Drawing, x: (Axis, &str), captions: &[Caption]) -> Self {
        const ROW: f32 = 22.0;
        let widest = |text: fn(&Caption) -> &str| {
            captions.iter().map(|it| it.pen.width(text(it)).ceil()).fold(0.0, f32::max)
        };
        let (names, figures) = (widest(|it| &it.name).min(0.4 * WIDTH), widest(|it| &it.figure));
        let y = Axis::places(captions.iter().map(|_| String::new())).reversed();
        let height = ROW * captions.len() as f32;
        let chart = Self::between(drawing, [names + 16.0, figures + 16.0], x, y, height);
        for (row, Caption { name, figure, pen }) in captions.iter().enumerate() {
            let (_, middle) = chart.at(END, row as f64);
            chart.drawing.text((MARGIN, middle), pen.fit(name, names), *pen);
            chart.drawing.text((WIDTH - MARGIN, middle), figure, pen.anchored(Anchor::End));
        }
        chart
    }

    /// Draws the grid and its labels, with room for text on the `left` and on the `right`.
    fn between(
        drawing: &'a mut Drawing,
        [left, right]: [f32; 2],
        (x, x_name): (Axis, &str),
        y: Axis,
        height: f32,
    ) -> Self {
        let corner = (MARGIN + left, drawing.height + 8.0);
        let (width, bottom) = (drawing.width - MARGIN - right - corner.0, corner.1 + height);
        let centred = TICK.anchored(Anchor::Middle);
        drawing.text((corner.0 + width / 2.0, bottom + 30.0), x_name, centred);
        drawing.height = bottom + 40.0;
        let x = x.ticked(width, |label| TICK.width(label) + 16.0);
        let (x_ticks, y_ticks) = (x.ticks.clone(), y.ticks.clone());
        let mut chart =
            Self { drawing, corner, size: (width, height), x, y, crosses: HashMap::new() };
        for (value, label) in x_ticks {
            chart.vertical(value, GRID);
            chart.drawing.text((chart.at(value, END).0, bottom + 12.0), label, centred);
        }
        for (value, label) in y_ticks {
            chart.horizontal(value, GRID);
            let at = (corner.0 - 7.0, chart.at(END, value).1);
            chart.drawing.text(at, label, TICK.anchored(Anchor::End));
        }
        chart
    }

    /// In the middle of a pixel, so that thin lines are sharp.
    fn at(&self, x: f64, y: f64) -> Position {
        let ((left, top), (width, height)) = (self.corner, self.size);
        let (right, up) = (self.x.share(x) as f32 * width, self.y.share(y) as f32 * height);
        ((left + right).floor() + 0.5, (top + height - up).floor() + 0.5)
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = (f64, f64)>, paint: Paint) {
        let mut points: Vec<Position> = points.into_iter().map(|(x, y)| self.at(x, y)).collect();
        points.dedup();
        self.drawing.shapes.extend((points.len() > 1).then_some(Shape::Path(points, paint)));
    }

    pub fn horizontal(&mut self, y: f64, paint: Paint) {
        self.path([(-END, y), (END, y)], paint);
    }

    pub fn vertical(&mut self, x: f64, paint: Paint) {
        self.path([(x, -END), (x, END)], paint);
    }

    pub fn marker(&mut self, (x, y): (f64, f64), style: Style) {
        self.drawing.shapes.extend(style.marker(self.at(x, y)));
    }

    /// Crosses that fall on one point stand side by side.
    pub fn cross(&mut self, (x, y): (f64, f64), colour: Colour) {
        let (x, y) = self.at(x, y);
        let earlier = self.crosses.entry((x as i32, y as i32)).or_default();
        self.drawing.shapes.extend(cross((x - 9.0 * f32::from(*earlier), y), colour));
        *earlier = earlier.saturating_add(1);
    }
}

pub fn cross((x, y): Position, colour: Colour) -> Vec<Shape> {
    let stroke = |lean: f32| vec![(x - lean, y - 3.5), (x + lean, y + 3.5)];
    [-3.5, 3.5].map(|lean| Shape::Path(stroke(lean), Paint::Stroke(colour, 2.0))).into()
}

/// Adds a panel for each of `items`, at most `abreast` in a row. `draw` fills one.
pub fn panels<T>(
    drawing: &mut Drawing,
    items: &[T],
    abreast: usize,
    draw: impl Fn(&mut Drawing, &T),
) {
    let columns = items.len().div_ceil(items.len().div_ceil(abreast));
    let width = (WIDTH / columns as f32).floor();
    for row in items.chunks(columns) {
        let top = drawing.height + 10.0;
        for (column, item) in row.iter().enumerate() {
            let mut panel = Drawing::new(width, MARGIN, "");
            draw(&mut panel, item);
            drawing.insert((width * column as f32, top), panel);
        }
    }
}
