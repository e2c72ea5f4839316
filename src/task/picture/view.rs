//! The place, scale and colours of a picture's grid.

use super::{Picture, Spot, Tile};
use crate::drawing::{Colour, Position};

/// The grid's longer side in pixels, at most.
const SIDE: usize = 1200;
const LARGEST_CELL: usize = 64;
/// Smaller cells are too small to tell apart.
const SMALLEST_CLOSE: usize = 8;

pub const WALK: Colour = Colour::hex(0x0067b1);

impl Tile {
    pub(super) fn colour(self) -> Colour {
        Colour::hex(match self {
            Self::Void => 0xffffff,
            Self::Floor => 0xf3f1ec,
            Self::Soft => 0xb9a08a,
            Self::Hard => 0x39414e,
            Self::LitFloor => 0xffe8a3,
            Self::LitSoft => 0xf2a93b,
            Self::Letter(_) => 0xe9e1cf,
        })
    }
}

/// Where the grid lies in the drawing.
#[derive(Clone, Copy)]
pub struct View {
    pub corner: Position,
    pub rows: usize,
    pub columns: usize,
    /// A block of `shrink` × `shrink` cells takes `zoom` × `zoom` pixels; one of the two is 1.
    pub zoom: usize,
    pub shrink: usize,
}

impl View {
    pub fn of(picture: &Picture) -> Self {
        let columns = picture.columns.max(1);
        let rows = picture.tiles.len().div_ceil(columns).max(1);
        let side = rows.max(columns);
        let zoom = (SIDE / side).clamp(1, LARGEST_CELL);
        Self { corner: (0.0, 0.0), rows, columns, zoom, shrink: side.div_ceil(SIDE) }
    }

    pub fn is_close(self) -> bool {
        self.zoom >= SMALLEST_CLOSE
    }

    /// The side of a cell in pixels.
    pub fn cell(self) -> f32 {
        self.zoom as f32 / self.shrink as f32
    }

    pub fn centre(self, (row, column): Spot) -> Position {
        let offset = |index: u32| (index as f32 + 0.5) * self.cell();
        (self.corner.0 + offset(column), self.corner.1 + offset(row))
    }

    /// The row and the column of a cell's first pixel in the image of the grid.
    pub fn pixel(self, (row, column): Spot) -> [usize; 2] {
        [row, column].map(|index| index as usize / self.shrink * self.zoom)
    }

    pub fn pixels(self, cells: usize) -> usize {
        cells.div_ceil(self.shrink) * self.zoom
    }
}
