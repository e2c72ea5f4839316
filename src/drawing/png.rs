//! A drawing as PNG, painted by tiny-skia.

use std::ops::Range;

use anyhow::Result;
use tiny_skia::{
    ColorU8, FillRule, LineCap, LineJoin, PathBuilder, Pixmap, PixmapPaint, Stroke, StrokeDash,
    Transform,
};

use super::{Colour, DASHES, Drawing, Paint, Shape};

/// Opaque pixels.
pub struct Bitmap(pub(super) Pixmap);

impl Bitmap {
    pub fn white(width: usize, height: usize) -> Self {
        let pixmap = Pixmap::new(width.max(1) as u32, height.max(1) as u32);
        let mut pixmap = pixmap.expect("no drawing is half a billion pixels wide");
        pixmap.fill(tiny_skia::Color::WHITE);
        Self(pixmap)
    }

    /// Moves the pixels of a rectangle `share` of the way to `colour`. It may overhang the edges.
    pub fn tint(&mut self, columns: Range<usize>, rows: Range<usize>, colour: Colour, share: f32) {
        let width = self.0.width() as usize;
        for row in self.0.pixels_mut().chunks_mut(width).take(rows.end).skip(rows.start) {
            for pixel in row.iter_mut().take(columns.end).skip(columns.start) {
                let old = Colour([pixel.red(), pixel.green(), pixel.blue()]);
                let [red, green, blue] = old.towards(colour, share).0;
                *pixel = ColorU8::from_rgba(red, green, blue, u8::MAX).premultiply();
            }
        }
    }

    /// tiny-skia's own encoder would take a third of a report's time, for much the same files.
    pub(super) fn to_png(&self) -> Result<Vec<u8>> {
        let rgb = self.0.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.0.width(), self.0.height());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_filter(png::Filter::NoFilter);
        encoder.add_text_chunk("Comment".into(), crate::files::SIGNATURE.into())?;
        encoder.write_header()?.write_image_data(Vec::from_iter(rgb).as_flattened())?;
        Ok(file)
    }
}

impl Drawing {
    /// With `scale` pixels of the file to each of the drawing.
    pub fn to_png(&self, scale: f32) -> Result<Vec<u8>> {
        let [width, height] = [self.width, self.height].map(|side| (side.ceil() * scale) as usize);
        let mut bitmap = Bitmap::white(width, height);
        for shape in &self.shapes {
            paint(&mut bitmap.0, shape, Transform::from_scale(scale, scale));
        }
        bitmap.to_png()
    }
}

/// None for a shape that covers nothing.
fn paint(pixmap: &mut Pixmap, shape: &Shape, scale: Transform) -> Option<()> {
    let mut path = PathBuilder::new();
    let style = match *shape {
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
        Shape::Group((x, y), ref shapes) => {
            for shape in shapes {
                paint(pixmap, shape, scale.pre_translate(x, y));
            }
            return Some(());
        }
        Shape::Image((x, y), Bitmap(ref image)) => {
            let place = scale.pre_translate(x, y);
            pixmap.draw_pixmap(0, 0, image.as_ref(), &PixmapPaint::default(), place, None);
            return Some(());
        }
    };
    let (Paint::Fill(colour) | Paint::Stroke(colour, _) | Paint::Dashed(colour)) = style;
    let (path, Colour([red, green, blue])) = (path.finish()?, colour);
    let mut ink = tiny_skia::Paint::default();
    ink.set_color_rgba8(red, green, blue, u8::MAX);
    let (width, dash) = match style {
        Paint::Stroke(_, width) => (width, None),
        Paint::Dashed(_) => (1.0, StrokeDash::new(DASHES.into(), 0.0)),
        Paint::Fill(_) => {
            pixmap.fill_path(&path, &ink, FillRule::Winding, scale, None);
            return Some(());
        }
    };
    let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
    let stroke = Stroke { width, line_cap, line_join, dash, ..Stroke::default() };
    pixmap.stroke_path(&path, &ink, &stroke, scale, None);
    Some(())
}
