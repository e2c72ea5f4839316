//! A grid with a walk on it, described without reference to any puzzle.

mod draw;
mod grid;
mod view;

/// A cell as (row, column), from 0.
pub type Spot = (u32, u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    /// Nothing there: outside a layout.
    Void,
    Floor,
    /// An obstacle that can be removed.
    Soft,
    /// An obstacle that stays.
    Hard,
    /// Floor within the answer's reach, such as a blast.
    LitFloor,
    /// A soft obstacle that the answer removes.
    LitSoft,
    /// An ASCII letter on a cube.
    Letter(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Mark {
    Start,
    #[strum(to_string = "end")]
    Goal,
    Bomb,
    /// Where the walk breaks a rule.
    Fault,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub columns: usize,
    /// Row by row; at least one.
    pub tiles: Vec<Tile>,
    /// Neighbouring cells in walking order, all on the grid.
    pub walk: Vec<Spot>,
    pub marks: Vec<(Spot, Mark)>,
    /// What the tiles are called, for those that need a legend.
    pub legend: Vec<(Tile, &'static str)>,
    pub caption: String,
}
