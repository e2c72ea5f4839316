//! A drawing as SVG, fit for a file of its own or for the inside of an HTML page.

use std::fmt::{self, Display, Formatter};

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;

use super::{DASHES, Drawing, Paint, Shape};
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
        match *self {
            Self::Fill(colour) => write!(f, r#"fill="{colour}""#),
            Self::Stroke(colour, width) => {
                write!(f, r#"stroke="{colour}" stroke-width="{}""#, short(width))
            }
            Self::Dashed(colour) => {
                write!(f, r#"stroke="{colour}" stroke-dasharray="{} {}""#, DASHES[0], DASHES[1])
            }
        }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Circle((x, y), radius, paint) => {
                let [x, y, radius] = [*x, *y, *radius].map(short);
                write!(f, r#"<circle cx="{x}" cy="{y}" r="{radius}" {paint}/>"#)
            }
            Self::Path(points, paint) => {
                let points = points.iter().map(|&(x, y)| format!("{},{}", short(x), short(y)));
                write!(f, r#"<path d="M{}" {paint}/>"#, points.format(" "))
            }
            Self::Text((x, y), text, pen) => {
                let [x, y, size] = [*x, y + pen.drop(), pen.size].map(short);
                let (weight, text) = (if pen.bold { "bold" } else { "normal" }, escape(text));
                write!(f, r#"<text x="{x}" y="{y}" font-size="{size}" font-weight="{weight}" "#)?;
                write!(f, r#"fill="{}" text-anchor="{}">{text}</text>"#, pen.colour, pen.anchor)
            }
            Self::Group((x, y), shapes) => {
                write!(f, r#"<g transform="translate({x} {y})">{}</g>"#, shapes.iter().format("\n"))
            }
            Self::Image((x, y), bitmap) => {
                let (width, height) = (bitmap.0.width(), bitmap.0.height());
                let png = BASE64_STANDARD.encode(bitmap.to_png().unwrap_or_default());
                write!(
                    f,
                    "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                     style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{png}\"/>"
                )
            }
        }
    }
}
