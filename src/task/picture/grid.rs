//! The tiles of a grid as an image of bounded size, and the walk and the letters on it. Where cells
//! are tiny, the blast and the walk are drawn thicker than life so that they can be found.

use std::collections::HashSet;

use itertools::Itertools;

use super::view::{View, WALK};
use super::{Picture, Spot, Tile};
use crate::drawing::{Anchor, Bitmap, Colour, Paint, Pen, Shape};

/// A walk with more points than this is shaded, since a line would be unreadable.
const LONGEST_LINE: usize = 12_000;
/// How far a tiny lit cell is widened on each side, in pixels.
const GLOW: usize = 6;
/// The least cell that has room for an arrowhead.
const ARROW_CELL: f32 = 32.0;

/// The stretches of the walk, with at most one point in a pixel. Repeated steps are left out, so
/// that the size of the grid bounds the drawing. None if the walk is too long to be a line.
pub(super) fn line(picture: &Picture, view: View) -> Option<Vec<Vec<Spot>>> {
    let walk = picture.walk.iter().copied().dedup_by(|&a, &b| view.pixel(a) == view.pixel(b));
    let (walk, mut taken) = (walk.collect_vec(), HashSet::new());
    let stretches = walk.chunk_by(|&from, &to| taken.insert((from, to))).filter(|it| it.len() > 1);
    let stretches = stretches.map(Vec::from).collect_vec();
    (view.is_close() || taken.len() <= LONGEST_LINE).then_some(stretches)
}

/// The tiles, and the walk too if it `is_shaded`.
pub(super) fn image(picture: &Picture, view: View, is_shaded: bool) -> Bitmap {
    let mut image = Bitmap::white(view.pixels(view.columns), view.pixels(view.rows));
    // Large cells have a white seam between them.
    let side = view.zoom - usize::from(view.is_close());
    let mut tint = |spot, glow: usize, colour, share| {
        let [rows, columns] = view.pixel(spot).map(|at| at.saturating_sub(glow)..at + side + glow);
        image.tint(columns, rows, colour, share);
    };
    for (spot @ (row, column), tile) in tiles(picture, view) {
        // A pixel that several cells share keeps the running mean of their colours.
        let earlier = row as usize % view.shrink * view.shrink + column as usize % view.shrink;
        let faded = tile.colour().towards(Colour::WHITE, if view.is_close() { 0.0 } else { 0.4 });
        tint(spot, 0, faded, 1.0 / (earlier + 1) as f32);
    }
    // From light to dark, which shows the direction where no single turn can be seen.
    for (step, &spot) in picture.walk.iter().enumerate().filter(|_| is_shaded) {
        let share = (16 * step / picture.walk.len()) as f32 / 15.0;
        tint(spot, 0, Colour::hex(0x4db2ff).towards(Colour::hex(0x003a75), share), 1.0);
    }
    // The blast comes last, or a shaded walk would bury it. Pale yellow would be lost too.
    for (spot, tile) in tiles(picture, view) {
        if matches!(tile, Tile::LitFloor | Tile::LitSoft) && !view.is_close() {
            tint(spot, GLOW, Tile::LitSoft.colour(), 1.0);
        }
    }
    image
}

/// The `line` of the walk, and the letters over it.
pub(super) fn shapes(picture: &Picture, view: View, line: &[Vec<Spot>]) -> Vec<Shape> {
    let (cell, mut letters, mut shapes) = (view.cell(), Vec::new(), Vec::new());
    let pen = Pen::new((0.44 * cell).max(8.0), Colour::INK).bold().anchored(Anchor::Middle);
    for (spot, tile) in tiles(picture, view).filter(|_| view.is_close()) {
        if let Tile::Letter(letter) = tile {
            // The disc keeps the walk off the letter.
            letters.push(Shape::Circle(view.centre(spot), 0.3 * cell, Paint::Fill(tile.colour())));
            letters.push(Shape::Text(view.centre(spot), char::from(letter).into(), pen));
        }
    }
    let width =
        if letters.is_empty() { (cell / 4.0).clamp(2.5, 4.5) } else { (cell / 26.0).max(1.0) };
    for stretch in line {
        let points = stretch.iter().map(|&spot| view.centre(spot)).collect();
        shapes.push(Shape::Path(points, Paint::Stroke(WALK, width)));
        if cell >= ARROW_CELL {
            shapes.extend(stretch.windows(2).map(|step| arrowhead(view, step[0], step[1])));
        }
    }
    shapes.extend(letters);
    shapes
}

fn tiles(picture: &Picture, view: View) -> impl Iterator<Item = (Spot, Tile)> {
    (0..view.rows as u32)
        .cartesian_product(0..view.columns as u32)
        .zip(picture.tiles.iter().copied())
}

/// Past the middle of the step, so that the step back has room for its own.
fn arrowhead(view: View, from: Spot, to: Spot) -> Shape {
    let ((from_x, from_y), (x, y)) = (view.centre(from), view.centre(to));
    let length = (x - from_x).hypot(y - from_y);
    let (dx, dy) = ((x - from_x) / length * view.cell(), (y - from_y) / length * view.cell());
    let corner = |back: f32, side: f32| (x - back * dx - side * dy, y - back * dy + side * dx);
    Shape::Path(vec![corner(0.3, 0.0), corner(0.47, 0.1), corner(0.47, -0.1)], Paint::Fill(WALK))
}
