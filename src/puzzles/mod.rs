//! The built-in puzzles.

pub mod boggle;
pub mod bomberman;
