//! A drawing as PNG, painted by tiny-skia.

use std::ops::Range;

use anyhow::{Context, Result};
use tiny_skia::{
    ColorU8, FillRule, LineCap, LineJoin, PathBuilder, Pixmap, PixmapPaint, Rect, Stroke,
    StrokeDash, Transform,
};

use super::{Colour, DASH_GAP, Drawing, Paint, Shape};

/// Opaque pixels, row by row.
pub struct Bitmap {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Bitmap {
    pub fn white(width: usize, height: usize) -> Self {
        Self { width, pixels: vec![Colour::WHITE.0; width * height] }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Paints the part of a rectangle that lies on the bitmap.
    pub fn fill(&mut self, columns: Range<usize>, rows: Range<usize>, Colour(rgb, _): Colour) {
        for row in self.pixels.chunks_mut(self.width).take(rows.end).skip(rows.start) {
            row[columns.start..columns.end.min(self.width)].fill(rgb);
        }
    }

    pub(super) fn pixmap(&self) -> Option<Pixmap> {
        let mut pixmap = Pixmap::new(self.width as u32, self.height() as u32)?;
        for (pixel, &[red, green, blue]) in pixmap.pixels_mut().iter_mut().zip(&self.pixels) {
            *pixel = ColorU8::from_rgba(red, green, blue, u8::MAX).premultiply();
        }
        Some(pixmap)
    }
}

impl Drawing {
    /// With `scale` pixels of the file to each of the drawing.
    pub fn to_png(&self, scale: f32) -> Result<Vec<u8>> {
        let [width, height] = [self.width, self.height].map(|side| (side.ceil() * scale) as u32);
        let mut pixmap = Pixmap::new(width, height).context("the drawing has no size")?;
        pixmap.fill(tiny_skia::Color::WHITE);
        for shape in &self.shapes {
            paint(&mut pixmap, shape, Transform::from_scale(scale, scale));
        }
        encode(&pixmap)
    }
}

/// tiny-skia's own encoder would take a third of a report's time, for files of much the same size.
fn encode(opaque: &Pixmap) -> Result<Vec<u8>> {
    let rgb = opaque.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, opaque.width(), opaque.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.add_text_chunk("Comment".into(), crate::files::SIGNATURE.into())?;
    encoder.write_header()?.write_image_data(Vec::from_iter(rgb).as_flattened())?;
    Ok(file)
}

/// None for a shape that covers nothing.
fn paint(pixmap: &mut Pixmap, shape: &Shape, scale: Transform) -> Option<()> {
    let mut path = PathBuilder::new();
    let style = match *shape {
        Shape::Rectangle((left, top), (right, bottom), colour) => {
            path.push_rect(Rect::from_ltrb(left, top, right, bottom)?);
            Paint::Fill(colour)
        }
        Shape::Circle((x, y), radius, style) => {
            path.push_circle(x, y, radius);
            style
        }
        Shape::Path(ref points, style) => {
            let (&(x, y), rest) = points.split_first()?;
            path.move_to(x, y);
            rest.iter().for_each(|&(x, y)| path.line_to(x, y));
            style
        }
        Shape::Text(point, ref text, pen) => {
            path = pen.outline(text, point);
            Paint::Fill(pen.colour)
        }
        Shape::Lowered(down, ref shapes) => {
            for shape in shapes {
                paint(pixmap, shape, scale.pre_translate(0.0, down));
            }
            return Some(());
        }
        Shape::Image((x, y), ref image, zoom) => {
            let place = scale.pre_translate(x, y).pre_scale(zoom as f32, zoom as f32);
            pixmap.draw_pixmap(
                0,
                0,
                image.pixmap()?.as_ref(),
                &PixmapPaint::default(),
                place,
                None,
            );
            return Some(());
        }
    };
    let (path, Colour([red, green, blue], opacity)) = (path.finish()?, style.colour());
    let mut ink = tiny_skia::Paint::default();
    ink.set_color_rgba8(red, green, blue, opacity);
    if let Paint::Stroke(_, width) | Paint::Dashed(_, width, _) = style {
        let dash = match style {
            Paint::Dashed(.., dash) => StrokeDash::new(vec![dash, DASH_GAP], 0.0),
            _ => None,
        };
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, dash, ..Stroke::default() };
        pixmap.stroke_path(&path, &ink, &stroke, scale, None);
    } else {
        pixmap.fill_path(&path, &ink, FillRule::Winding, scale, None);
    }
    Some(())
}
