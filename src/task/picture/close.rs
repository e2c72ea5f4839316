//! A grid whose cells are large enough to be drawn one by one.

use std::collections::HashSet;

use super::view::{View, WALK};
use super::{Picture, Spot, Tile};
use crate::drawing::{Anchor, Colour, Paint, Pen, Shape};

/// The least cell that has room for an arrowhead.
const ARROW_CELL: f32 = 32.0;

/// The tiles, and what lies on them.
pub(super) fn draw(picture: &Picture, view: View) -> (Vec<Shape>, Vec<Shape>) {
    let cell = view.cell();
    let (mut tiles, mut letters, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
    for (index, &tile) in picture.tiles.iter().enumerate() {
        let (x, y) = view.centre(((index / view.columns) as u32, (index % view.columns) as u32));
        let mut reach = cell / 2.0;
        if let Tile::Letter(letter) = tile {
            reach -= (cell / 24.0).floor();
            // The disc keeps the walk off the letter.
            letters.push(Shape::Circle((x, y), 0.3 * cell, Paint::Fill(tile.colour())));
            let pen = Pen::new((0.44 * cell).max(8.0), Colour::INK).bold().anchored(Anchor::Middle);
            letters.push(Shape::Text((x, y), char::from(letter).into(), pen));
        }
        if tile != Tile::Void {
            let corners = ((x - reach, y - reach), (x + reach - 1.0, y + reach - 1.0));
            tiles.push(Shape::Rectangle(corners.0, corners.1, tile.colour()));
        }
    }
    let width = if letters.is_empty() { (cell / 4.0).min(4.5) } else { (cell / 26.0).max(1.0) };
    for stretch in fresh_stretches(&picture.walk) {
        let points = stretch.iter().map(|&spot| view.centre(spot)).collect();
        shapes.push(Shape::Path(points, Paint::Stroke(WALK, width)));
        if cell >= ARROW_CELL {
            shapes.extend(stretch.windows(2).map(|step| arrowhead(view, step[0], step[1])));
        }
    }
    shapes.extend(letters);
    (tiles, shapes)
}

/// The walk without its repeated steps, so that the size of the grid bounds the drawing.
fn fresh_stretches(walk: &[Spot]) -> Vec<&[Spot]> {
    let mut taken = HashSet::new();
    let stretches = walk.chunk_by(|&from, &to| from != to && taken.insert((from, to)));
    stretches.filter(|stretch| stretch.len() > 1).collect()
}

/// Past the middle of the step, so that the step back has room for its own.
fn arrowhead(view: View, from: Spot, to: Spot) -> Shape {
    let ((from_x, from_y), (x, y)) = (view.centre(from), view.centre(to));
    let length = (x - from_x).hypot(y - from_y);
    let (dx, dy) = ((x - from_x) / length * view.cell(), (y - from_y) / length * view.cell());
    let corner = |back: f32, side: f32| (x - back * dx - side * dy, y - back * dy + side * dx);
    Shape::Path(vec![corner(0.3, 0.0), corner(0.47, 0.1), corner(0.47, -0.1)], Paint::Fill(WALK))
}
