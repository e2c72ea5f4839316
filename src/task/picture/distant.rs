//! A grid seen from afar: an image of bounded size, with the blast and the walk drawn thicker
//! than life so that they can be found.

use super::view::{View, WALK};
use super::{Picture, Spot, Tile};
use crate::drawing::{Bitmap, Colour, Paint, Shape};

/// A walk through more blocks than this is shaded, since a line would be unreadable.
const LONGEST_LINE: usize = 12_000;
/// How far the blast is widened on each side, in pixels.
const GLOW: usize = 6;
/// Shades that a block of mixed cells is rounded to; fewer colours make a smaller file.
const SHADE_STEP: u64 = 8;

fn block(&(row, column): &Spot, view: View) -> Spot {
    (row / view.shrink as u32, column / view.shrink as u32)
}

/// The walk, split wherever it enters another block.
fn stays(picture: &Picture, view: View) -> impl Iterator<Item = &[Spot]> {
    picture.walk.chunk_by(move |a, b| block(a, view) == block(b, view))
}

pub(super) fn is_shaded(picture: &Picture, view: View) -> bool {
    stays(picture, view).nth(LONGEST_LINE).is_some()
}

/// The image, and what lies on it.
pub(super) fn draw(picture: &Picture, view: View) -> (Vec<Shape>, Vec<Shape>) {
    let (mut image, lit) = terrain(picture, view);
    let mut line = Vec::new();
    if !is_shaded(picture, view) {
        let points = stays(picture, view).map(|stay| view.centre(stay[stay.len() / 2])).collect();
        line.push(Shape::Path(points, Paint::Stroke(WALK, 3.0)));
    } else {
        // From light to dark, which shows the direction where no single turn can be seen.
        const BANDS: usize = 16;
        for (band, part) in picture.walk.chunks(picture.walk.len().div_ceil(BANDS)).enumerate() {
            let share = band as f32 / (BANDS - 1) as f32;
            let Colour(rgb, _) = Colour::hex(0x4db2ff).towards(Colour::hex(0x003a75), share);
            for (row, column) in part.iter().map(|spot| block(spot, view)) {
                let index = row as usize * image.width + column as usize;
                image.pixels.get_mut(index).into_iter().for_each(|pixel| *pixel = rgb);
            }
        }
    }
    // The blast comes last, or a shaded walk would bury it.
    let reach = GLOW / view.zoom;
    let around = |at: usize| at.saturating_sub(reach)..at + reach + 1;
    for tile in [Tile::LitFloor, Tile::LitSoft] {
        // Pale yellow would be lost among the specks.
        let colour = tile.colour().towards(Tile::LitSoft.colour(), 0.6);
        for (index, _) in lit.iter().enumerate().filter(|&(_, &lit)| lit == Some(tile)) {
            image.fill(around(index % image.width), around(index / image.width), colour);
        }
    }
    (vec![Shape::Image(view.corner, image, view.zoom)], line)
}

/// The mean colour of each block, faded, and the brightest lit tile in it.
fn terrain(picture: &Picture, view: View) -> (Bitmap, Vec<Option<Tile>>) {
    let mut image =
        Bitmap::white(view.columns.div_ceil(view.shrink), view.rows.div_ceil(view.shrink));
    let mut lit = vec![None; image.pixels.len()];
    let bands = picture.tiles.chunks(view.columns * view.shrink);
    let outputs = image.pixels.chunks_mut(image.width).zip(lit.chunks_mut(image.width));
    for (band, (pixels, lit)) in bands.zip(outputs) {
        let mut sums = vec![[0_u64; 4]; pixels.len()];
        for row in band.chunks(view.columns) {
            for ((tiles, sum), lit) in row.chunks(view.shrink).zip(&mut sums).zip(&mut *lit) {
                for &tile in tiles {
                    let [red, green, blue] = match tile {
                        Tile::Letter(_) => Tile::Soft.colour().0,
                        _ => tile.colour().0,
                    }
                    .map(u64::from);
                    *sum = [sum[0] + red, sum[1] + green, sum[2] + blue, sum[3] + 1];
                    if tile == Tile::LitSoft || (tile == Tile::LitFloor && lit.is_none()) {
                        *lit = Some(tile);
                    }
                }
            }
        }
        for (pixel, sum) in pixels.iter_mut().zip(sums).filter(|(_, sum)| sum[3] > 0) {
            let step = if view.shrink > 1 { SHADE_STEP } else { 1 };
            let darkness = |total: u64| (255 - total / sum[3]) * 3 / 5 / step * step;
            *pixel = [0, 1, 2].map(|channel| (255 - darkness(sum[channel])) as u8);
        }
    }
    (image, lit)
}
