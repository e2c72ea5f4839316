//! Draws a picture: the caption, the legend, the rulers and the marks around its grid.

use anyhow::Result;
use itertools::Itertools;

use super::view::{View, WALK};
use super::{Mark, Picture, Spot, grid};
use crate::drawing::{Anchor, Colour, Drawing, Paint, Pen, Position, Shape};

const MARGIN: f32 = 20.0;
const LEAST_WIDTH: f32 = 480.0;
const RULER: Pen = Pen::new(11.0, Colour::MUTED);

/// Leaves room for a mark on the edge of the grid.
const RULER_GAP: f32 = 16.0;

impl Picture {
    pub fn to_svg(&self) -> String {
        self.draw().to_svg()
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let drawing = self.draw();
        drawing.to_png(if drawing.width.max(drawing.height) <= 900.0 { 2.0 } else { 1.0 })
    }

    fn draw(&self) -> Drawing {
        let mut view = View::of(self);
        let left = MARGIN + RULER.width(&view.rows.to_string()).ceil() + RULER_GAP;
        let width = (left + view.pixels(view.columns) as f32 + MARGIN).max(LEAST_WIDTH);
        let mut drawing = Drawing::new(width, MARGIN, &self.caption);
        drawing.height = MARGIN - 6.0;
        let size = if width > 900.0 { 18.0 } else { 14.0 };
        drawing.paragraph(&self.caption, Pen::new(size, Colour::INK));
        drawing.height += 4.0;
        let line = grid::line(self, view);
        drawing.legend(self.keys(if line.is_some() { "walk" } else { "walk, from light to dark" }));
        view.corner = (left, drawing.height.ceil() + RULER_GAP + 18.0);
        drawing.height = view.corner.1 + view.pixels(view.rows) as f32 + MARGIN;
        drawing.shapes.extend(rulers(view));
        drawing.shapes.push(Shape::Image(view.corner, grid::image(self, view, line.is_none())));
        let radius = (0.4 * view.cell()).max(if view.is_close() { 9.0 } else { 13.0 });
        let draw =
            |&(spot, mark): &(Spot, Mark)| Shape::Group(view.centre(spot), symbol(mark, radius));
        // Frames go under the walk, whose arrows cross them; solid marks go over it.
        let is_frame = |(_, mark): &&(Spot, Mark)| matches!(mark, Mark::Start | Mark::Goal);
        drawing.shapes.extend(self.marks.iter().filter(is_frame).map(draw));
        drawing.shapes.extend(grid::shapes(self, view, &line.unwrap_or_default()));
        drawing.shapes.extend(self.marks.iter().filter(|mark| !is_frame(mark)).map(draw));
        drawing
    }

    /// The entries of the legend, in which the walk is called `walk`.
    fn keys(&self, walk: &str) -> impl Iterator<Item = (Vec<Shape>, String)> {
        let tiles = self.legend.iter().map(|&(tile, name)| {
            (vec![Shape::rectangle((-7.0, -7.0), (7.0, 7.0), tile.colour())], name.into())
        });
        let line = Shape::Path(vec![(-8.0, 0.0), (8.0, 0.0)], Paint::Stroke(WALK, 3.0));
        let marks = self.marks.iter().map(|&(_, mark)| mark).sorted().dedup();
        let marks = marks.map(|mark| (symbol(mark, 7.0), mark.to_string()));
        tiles.chain((self.walk.len() > 1).then(|| (vec![line], walk.into()))).chain(marks)
    }
}

/// Row and column numbers, from 1, at the least round step that keeps them apart.
fn rulers(view: View) -> Vec<Shape> {
    let room = RULER.width(&view.rows.max(view.columns).to_string()) + 14.0;
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let step = steps.find(|&step| step as f32 * view.cell() >= room).unwrap_or(usize::MAX);
    let numbers = |count: usize| (step..=count).step_by(step);
    let centre = |number: usize| view.centre((number as u32 - 1, number as u32 - 1));
    let columns = numbers(view.columns).map(|number| {
        let at = (centre(number).0, view.corner.1 - RULER_GAP - 5.0);
        Shape::Text(at, number.to_string(), RULER.anchored(Anchor::Middle))
    });
    let rows = numbers(view.rows).map(|number| {
        let at = (view.corner.0 - RULER_GAP, centre(number).1);
        Shape::Text(at, number.to_string(), RULER.anchored(Anchor::End))
    });
    columns.chain(rows).collect()
}

/// A mark about the origin. Marks differ in shape as well as colour, and all four can be told
/// apart on one cell.
fn symbol(mark: Mark, radius: f32) -> Vec<Shape> {
    let line = (radius / 6.0).max(2.5);
    let path = |corners: &[Position], reach: f32, paint| {
        Shape::Path(corners.iter().map(|(dx, dy)| (dx * reach, dy * reach)).collect(), paint)
    };
    let layer = |colour, width| {
        let stroke = Paint::Stroke(colour, width);
        match mark {
            Mark::Start => vec![Shape::Circle((0.0, 0.0), 0.9 * radius, stroke)],
            Mark::Goal => {
                let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
                vec![path(&square, radius, stroke)]
            }
            Mark::Bomb => vec![
                Shape::Circle((0.0, 0.0), 0.45 * radius + width / 2.0, Paint::Fill(colour)),
                path(&[(0.0, 0.0), (0.5, -0.6), (0.8, -0.6)], radius, stroke),
            ],
            Mark::Fault => vec![
                path(&[(-1.0, -1.0), (1.0, 1.0)], 0.75 * radius, stroke),
                path(&[(-1.0, 1.0), (1.0, -1.0)], 0.75 * radius, stroke),
            ],
        }
    };
    let colour = Colour::hex(match mark {
        Mark::Start => 0x00875f,
        Mark::Goal => 0xa8327f,
        Mark::Bomb => 0x111111,
        Mark::Fault => 0xd4260f,
    });
    let mut shapes = layer(Colour::WHITE, line + 3.0);
    shapes.extend(layer(colour, line));
    shapes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::picture::Tile;

    /// A square floor, and a walk to and fro over its first `rows` rows.
    fn sweep(side: u32, rows: u32) -> Picture {
        let row = |row: u32| {
            (0..side)
                .map(move |step| (row, if row.is_multiple_of(2) { step } else { side - 1 - step }))
        };
        Picture {
            columns: side as usize,
            tiles: vec![Tile::Floor; (side * side) as usize],
            walk: (0..rows).flat_map(row).collect(),
            marks: vec![((0, 0), Mark::Start)],
            legend: vec![(Tile::Floor, "floor")],
            caption: "<b> & $x$".into(),
        }
    }

    /// The colour of the PNG in the middle of a cell.
    fn colour_at(picture: &Picture, spot: Spot) -> Colour {
        let png = tiny_skia::Pixmap::decode_png(&picture.to_png().unwrap()).unwrap();
        let (drawing, mut view) = (picture.draw(), View::of(picture));
        let side = view.pixels(view.rows) as f32;
        view.corner = (drawing.width - MARGIN - side, drawing.height - MARGIN - side);
        let ((x, y), scale) = (view.centre(spot), png.width() as f32 / drawing.width);
        let pixel = png.pixel((x * scale) as u32, (y * scale) as u32).unwrap();
        Colour([pixel.red(), pixel.green(), pixel.blue()])
    }

    #[test]
    fn the_walk_lies_on_its_own_cells_near_and_far() {
        for side in [8, 1000] {
            let picture = sweep(side, 3);
            assert_eq!(colour_at(&picture, (1, side / 2)), WALK, "{side}");
            assert_ne!(colour_at(&picture, (side / 2, 1)), WALK, "{side}");
        }
    }

    #[test]
    fn a_huge_grid_with_millions_of_steps_makes_small_files() {
        let picture = sweep(2500, 2000);
        assert!(picture.to_svg().len() < 500_000 && picture.to_png().unwrap().len() < 500_000);
    }

    #[test]
    fn a_walk_that_repeats_itself_is_drawn_once() {
        let to_and_fro = |steps| Picture { walk: [(0, 0), (0, 1)].repeat(steps), ..sweep(3, 0) };
        assert_eq!(to_and_fro(100_000).to_svg(), to_and_fro(2).to_svg());
    }

    #[test]
    fn letters_and_the_caption_are_escaped() {
        let svg = Picture { tiles: vec![Tile::Letter(b'<')], ..sweep(1, 1) }.to_svg();
        assert!(
            svg.contains(">&lt;</text>") && svg.contains(">&lt;b&gt; &amp; $x$</text>"),
            "{svg}"
        );
    }
}
