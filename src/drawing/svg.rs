//! A drawing as SVG, fit for a file of its own or for the inside of an HTML page.

use std::fmt::{self, Display, Formatter};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Anchor, Colour, DASH_GAP, Drawing, Paint, Shape};
use crate::files::SIGNATURE;
use crate::text::printable;

impl Drawing {
    pub fn to_svg(&self) -> String {
        let (width, height) = (self.width.ceil(), self.height.ceil());
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" data-{SIGNATURE}=\"\" \
             width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" xml:space=\"preserve\" fill=\"none\" \
             font-family=\"'DejaVu Sans',Verdana,sans-serif\" stroke-linecap=\"round\" \
             stroke-linejoin=\"round\"><title>{}</title>\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n",
            escape(&self.title)
        );
        svg.extend(self.shapes.iter().map(|shape| format!("{shape}\n")));
        svg + "</svg>\n"
    }
}

fn escape(text: &str) -> String {
    // XML forbids these two outright.
    let text = printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Rounded to a tenth of a pixel.
fn short(value: f32) -> f32 {
    (value * 10.0).round() / 10.0
}

impl Display for Paint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let colour = self.colour();
        match *self {
            Self::Fill(_) => write!(f, r#"fill="{colour}""#)?,
            Self::Stroke(_, width) | Self::Dashed(_, width, _) => {
                write!(f, r#"stroke="{colour}" stroke-width="{}""#, short(width))?;
            }
        }
        if let Self::Dashed(_, _, dash) = self {
            write!(f, r#" stroke-dasharray="{dash:.2} {DASH_GAP}""#)?;
        }
        match colour {
            Colour(_, u8::MAX) => Ok(()),
            Colour(_, opacity) => write!(f, r#" opacity="{:.2}""#, f32::from(opacity) / 255.0),
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rectangle((left, top), (right, bottom), colour) => {
                let [x, y, width, height] = [*left, *top, right - left, bottom - top].map(short);
                let fill = Paint::Fill(*colour);
                write!(f, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {fill}/>"#)
            }
            Self::Circle((x, y), radius, paint) => {
                let [x, y, radius] = [*x, *y, *radius].map(short);
                write!(f, r#"<circle cx="{x}" cy="{y}" r="{radius}" {paint}/>"#)
            }
            Self::Path(points, paint) => {
                f.write_str(r#"<path d=""#)?;
                for (index, &(x, y)) in points.iter().enumerate() {
                    write!(f, "{}{},{}", if index == 0 { 'M' } else { ' ' }, short(x), short(y))?;
                }
                write!(f, r#"" {paint}/>"#)
            }
            Self::Text((x, y), text, pen) => {
                let [x, y, size] = [*x, y + pen.drop(), pen.size].map(short);
                write!(f, r#"<text x="{x}" y="{y}" font-size="{size}" fill="{}""#, pen.colour)?;
                f.write_str(if pen.bold { r#" font-weight="bold""# } else { "" })?;
                f.write_str(match pen.anchor {
                    Anchor::Start => "",
                    Anchor::Middle => r#" text-anchor="middle""#,
                    Anchor::End => r#" text-anchor="end""#,
                })?;
                write!(f, ">{}</text>", escape(text))
            }
            Self::Lowered(down, shapes) => {
                writeln!(f, r#"<g transform="translate(0 {down})">"#)?;
                shapes.iter().try_for_each(|shape| writeln!(f, "{shape}"))?;
                f.write_str("</g>")
            }
            Self::Image((x, y), bitmap, zoom) => {
                let (width, height) = (bitmap.width * zoom, bitmap.height() * zoom);
                let png = bitmap.pixmap().and_then(|pixmap| pixmap.encode_png().ok());
                let png = BASE64_STANDARD.encode(png.unwrap_or_default());
                write!(
                    f,
                    "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                     style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{png}\"/>"
                )
            }
        }
    }
}
