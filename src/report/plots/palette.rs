//! A colour and a marker for each solver. They follow from its name, so that it looks the same
//! from run to run.

use std::collections::HashMap;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::drawing::{Colour, Paint, Position, Shape};
use crate::record::{Build, Name, Row};

/// Each marker's corners, relative to its centre; none for a disc.
#[rustfmt::skip]
const MARKERS: [&[Position]; 8] = [
    &[],
    &[(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    &[(0.0, -1.2), (1.15, 0.9), (-1.15, 0.9)],
    &[(0.0, -1.25), (1.25, 0.0), (0.0, 1.25), (-1.25, 0.0)],
    &[(0.0, 1.2), (1.15, -0.9), (-1.15, -0.9)],
    &[(1.25, 0.0), (-0.9, 1.15), (-0.9, -1.15)],
    &[(-1.1, -1.2), (1.1, -1.2), (0.3, 0.0), (1.1, 1.2), (-1.1, 1.2), (-0.3, 0.0)],
    &[(0.0, -1.6), (0.5, -0.5), (1.6, 0.0), (0.5, 0.5), (0.0, 1.6), (-0.5, 0.5), (-1.6, 0.0), (-0.5, -0.5)],
];

/// The built-in solvers have a marker each, and those of a puzzle differ in Okabe and Ito's
/// colours, which stay apart under the common kinds of colour blindness.
const BUILT_IN: [(&str, u32); 8] = [
    ("segments", 0x0072b2),
    ("naive", 0xd55e00),
    ("layered", 0x009e73),
    ("dp", 0x0072b2),
    ("fast", 0x333333),
    ("propagate", 0x009e73),
    ("heuristic", 0xcc79a7),
    ("portfolio", 0x333333),
];

/// For all other solvers.
const COLOURS: [u32; 8] =
    [0x56b4e9, 0x882255, 0xe0b000, 0x6f4cd9, 0x7a9a1f, 0xe7298a, 0x8c510a, 0x8a939f];
const STYLES: usize = COLOURS.len() * MARKERS.len();

/// The style of each solver.
pub struct Palette(HashMap<Name, Style>);

impl Palette {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        Self(styles(rows.into_iter().map(|row| &row.solver).unique().sorted()))
    }

    pub fn style(&self, solver: &str, build: Build) -> Style {
        let style = self.0.get(solver).copied().unwrap_or(Style::new(COLOURS[0], 0));
        Style { baseline: build == Build::Baseline, ..style }
    }
}

/// Picks each solver's style by the hash of its name, or the least used colour if that is taken.
fn styles<'a>(solvers: impl Iterator<Item = &'a Name>) -> HashMap<Name, Style> {
    let (mut colour_uses, mut style_uses) = ([0; COLOURS.len()], [0; STYLES]);
    let mut style = |solver: &str| {
        if let Some(at) = BUILT_IN.iter().position(|(name, _)| *name == solver) {
            return Style::new(BUILT_IN[at].1, at);
        }
        // A stride of 9 changes both the colour and the marker, and reaches every style.
        let first = usize::from(Sha256::digest(solver)[0]);
        let candidates = (0..STYLES).map(|step| (first + 9 * step) % STYLES);
        let uses = |&at: &usize| (colour_uses[at % COLOURS.len()], style_uses[at]);
        let at = candidates.min_by_key(uses).unwrap_or_default();
        colour_uses[at % COLOURS.len()] += 1;
        style_uses[at] += 1;
        Style::new(COLOURS[at % COLOURS.len()], at / COLOURS.len())
    };
    solvers.map(|solver| (solver.clone(), style(solver))).collect()
}

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub colour: Colour,
    /// An index into [`MARKERS`].
    marker: usize,
    /// Drawn with thin lines and hollow markers.
    baseline: bool,
}

impl Style {
    fn new(colour: u32, marker: usize) -> Self {
        Self { colour: Colour::hex(colour), marker, baseline: false }
    }

    pub fn stroke(self) -> Paint {
        Paint::Stroke(self.colour, if self.baseline { 1.0 } else { 2.0 })
    }

    pub fn marker(self, (x, y): Position) -> Vec<Shape> {
        let shape = |radius: f32, colour| match MARKERS[self.marker] {
            [] => Shape::Circle((x, y), radius, Paint::Fill(colour)),
            corners => {
                let corners = corners.iter().map(|(dx, dy)| (x + dx * radius, y + dy * radius));
                Shape::Path(corners.collect(), Paint::Fill(colour))
            }
        };
        let hole = self.baseline.then(|| shape(2.2, Colour::WHITE));
        [shape(3.7, self.colour)].into_iter().chain(hole).collect()
    }

    /// The marker on a piece of line, for a legend.
    pub fn key(self) -> Vec<Shape> {
        let line = Shape::Path(vec![(-11.0, 0.0), (11.0, 0.0)], self.stroke());
        [line].into_iter().chain(self.marker((0.0, 0.0))).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::puzzles::boggle::Boggle;
    use crate::puzzles::bomberman::Bomberman;
    use crate::task::adapt;

    fn looks(names: &[&str]) -> Vec<([u8; 3], usize)> {
        let names = Vec::from_iter(names.iter().map(|&name| Name::from(name)));
        let styles = styles(names.iter());
        names.iter().map(|name| (styles[name].colour.0, styles[name].marker)).collect()
    }

    #[test]
    fn a_solver_looks_the_same_beside_the_built_in_ones() {
        for solver in ["naive", "segments", "mine"] {
            assert_eq!(looks(&["dp", "fast", "layered", solver])[3], looks(&[solver])[0]);
        }
    }

    #[test]
    fn the_built_in_solvers_of_a_puzzle_share_neither_colour_nor_marker() {
        for puzzle in [adapt::<Bomberman>(Vec::new()), adapt::<Boggle>(Vec::new())] {
            let names = Vec::from_iter(puzzle.info().solvers.iter().map(|solver| solver.name));
            let (colours, markers): (HashSet<_>, HashSet<_>) = looks(&names).into_iter().unzip();
            assert_eq!((colours.len(), markers.len()), (names.len(), names.len()), "{names:?}");
        }
    }

    #[test]
    fn sixty_four_solvers_all_look_different() {
        let names = Vec::from_iter((0..STYLES).map(|number| format!("s{number}")));
        let all = looks(&Vec::from_iter(names.iter().map(String::as_str)));
        assert_eq!(HashSet::<_>::from_iter(all).len(), STYLES);
    }
}
