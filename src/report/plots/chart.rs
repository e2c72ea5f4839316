//! The frame that all plots share: headings, a chart at a given place, labelled rows.

use std::collections::HashMap;

use super::axis::{Axis, TICK};
use super::palette::Style;
use crate::report::drawing::{Anchor, Colour, Drawing, Paint, Pen, Position, Shape};

pub const WIDTH: f32 = 960.0;
pub const MARGIN: f32 = 14.0;
pub const LABEL: Pen = Pen::new(12.0, Colour::INK);
pub const GRID: Colour = Colour::hex(0xe6e9ee);
pub const RULE: Colour = Colour::hex(0x9aa3b0);
pub const ALARM: Colour = Colour::hex(0xb42318);
/// The height of the tick labels below a chart.
pub const FOOT: f32 = 24.0;

/// A drawing that so far holds a title and a line or two on how to read it.
pub fn sheet(title: &str, about: &str) -> Drawing {
    let mut drawing = Drawing::new(WIDTH, title);
    drawing.height = 10.0;
    drawing.paragraph(title, Pen::new(15.0, Colour::INK).bold(), MARGIN);
    drawing.paragraph(about, Pen::new(12.0, Colour::MUTED), MARGIN);
    drawing.height += 6.0;
    drawing
}

/// The room that a tick label needs along a horizontal axis.
pub fn across(label: &str) -> f32 {
    TICK.width(label) + 16.0
}

/// The room that a tick label needs along a vertical axis.
pub fn upwards(_: &str) -> f32 {
    20.0
}

/// The part of a drawing inside the axes.
#[derive(Debug, Clone, Copy)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

/// Draws at the values of two axes, which span an area.
pub struct Chart<'a> {
    shapes: &'a mut Vec<Shape>,
    area: Area,
    x: &'a Axis,
    y: &'a Axis,
    /// Drawn over the lines and rectangles.
    pub overlay: Vec<Shape>,
    /// How many crosses have been drawn at each pixel.
    crosses: HashMap<(i32, i32), u8>,
}

impl Chart<'_> {
    /// In the middle of a pixel, so that thin lines are sharp.
    pub fn at(&self, x: f64, y: f64) -> Position {
        let Area { left, top, width, height } = self.area;
        let (right, up) = (self.x.share(x) as f32 * width, self.y.share(y) as f32 * height);
        ((left + right).floor() + 0.5, (top + height - up).floor() + 0.5)
    }

    pub fn line(
        &mut self,
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: Colour,
        width: f32,
    ) {
        self.path(points, Paint::Stroke(colour, width));
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = (f64, f64)>, paint: Paint) {
        let mut points: Vec<Position> = points.into_iter().map(|(x, y)| self.at(x, y)).collect();
        points.dedup();
        if points.len() > 1 {
            self.shapes.push(Shape::Path(points, paint));
        }
    }

    pub fn rectangle(&mut self, corners: [(f64, f64); 2], colour: Colour) {
        let [(a, b), (c, d)] = corners.map(|(x, y)| self.at(x, y));
        let (from, to) = ((a.min(c) - 0.5, b.min(d) - 0.5), (a.max(c) - 0.5, b.max(d) - 0.5));
        self.shapes.push(Shape::Rectangle(from, to, colour));
    }

    pub fn marker(&mut self, x: f64, y: f64, style: Style) {
        self.overlay.extend(style.marker(self.at(x, y)));
    }

    /// Crosses that fall on one point stand side by side.
    pub fn cross(&mut self, (x, y): (f64, f64), colour: Colour) {
        let (x, y) = self.at(x, y);
        let earlier = self.crosses.entry((x as i32, y as i32)).or_default();
        self.overlay.extend(cross((x - 9.0 * f32::from(*earlier), y), colour));
        *earlier = earlier.saturating_add(1);
    }

    fn tick_label(&mut self, at: Position, label: &str, anchor: Anchor) {
        if !label.is_empty() {
            self.shapes.push(Shape::Text(at, label.into(), TICK.anchored(anchor)));
        }
    }
}

pub fn cross((x, y): Position, colour: Colour) -> [Shape; 2] {
    let stroke = |lean: f32| vec![(x - lean, y - 3.5), (x + lean, y + 3.5)];
    [-3.5, 3.5].map(|lean| Shape::Path(stroke(lean), Paint::Stroke(colour, 2.0)))
}

/// Draws the grid and tick labels of `area`, then what `fill` adds.
pub fn chart(
    drawing: &mut Drawing,
    area: Area,
    (x, y): (&Axis, &Axis),
    fill: impl FnOnce(&mut Chart),
) {
    let mut chart = Chart {
        shapes: &mut drawing.shapes,
        area,
        x,
        y,
        overlay: Vec::new(),
        crosses: HashMap::new(),
    };
    for (value, label) in &x.ticks {
        chart.line([(*value, y.from), (*value, y.to)], GRID, 1.0);
        let (across, bottom) = chart.at(*value, y.from);
        chart.tick_label((across, bottom + 12.0), label, Anchor::Middle);
    }
    for (value, label) in &y.ticks {
        chart.line([(x.from, *value), (x.to, *value)], GRID, 1.0);
        let (left, down) = chart.at(x.from, *value);
        chart.tick_label((left - 7.0, down), label, Anchor::End);
    }
    fill(&mut chart);
    chart.shapes.append(&mut chart.overlay);
}

/// Names the horizontal axis of `area` and extends the drawing below it. Returns where it ends.
pub fn name_axis(drawing: &mut Drawing, area: Area, name: &str) -> f32 {
    let (x, y) = (area.left + area.width / 2.0, area.top + area.height + FOOT + 6.0);
    drawing.shapes.push(Shape::Text((x, y), name.into(), TICK.anchored(Anchor::Middle)));
    drawing.height = drawing.height.max(y + MARGIN);
    y + MARGIN
}

/// What is written on either side of a row.
pub struct Caption {
    pub name: String,
    pub figure: String,
    pub pen: Pen,
}

/// A chart with a row for each caption; row `i` lies at `y = i`.
pub fn rows(
    drawing: &mut Drawing,
    (x, x_name): (Axis, &str),
    captions: &[Caption],
    fill: impl FnOnce(&mut Chart),
) {
    const ROW: f32 = 22.0;
    let widest = |text: fn(&Caption) -> &str| {
        captions.iter().map(|caption| caption.pen.width(text(caption)).ceil()).fold(0.0, f32::max)
    };
    let names = widest(|caption| &caption.name).min(0.4 * WIDTH);
    let left = MARGIN + names + 16.0;
    let width = WIDTH - left - widest(|caption| &caption.figure) - 16.0 - MARGIN;
    let area = Area { left, top: drawing.height + 6.0, width, height: ROW * captions.len() as f32 };
    let guides = (0..captions.len()).map(|row| (row as f64, String::new()));
    let y = Axis::places(captions.len(), guides.collect()).reversed();
    chart(drawing, area, (&x.ticked(width, across), &y), fill);
    for (index, Caption { name, figure, pen }) in captions.iter().enumerate() {
        let middle = area.top + ROW * (index as f32 + 0.5);
        drawing.shapes.push(Shape::Text((MARGIN, middle), pen.fit(name, names), *pen));
        if !figure.is_empty() {
            let at = (WIDTH - MARGIN, middle);
            drawing.shapes.push(Shape::Text(at, figure.clone(), pen.anchored(Anchor::End)));
        }
    }
    name_axis(drawing, area, x_name);
}
