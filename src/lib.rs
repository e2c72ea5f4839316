//! Parallel batch benchmarking with verified answers.
//!
//! Most people want the `gridbench` command. The library is for two things:
//!
//! - [`bomberman`] and [`boggle`] generate, solve and check single inputs;
//! - [`Harness`] builds your own `gridbench` command, with your Rust solvers beside ours.
//!
//! ```
//! use gridbench::{Objective, bomberman};
//!
//! let board = bomberman::parse("2\n#K\nP#\n")?;
//! let solution = bomberman::solve(&board, "layered")?;
//! assert_eq!(bomberman::check(&board, &solution.answer)?, Objective::Value(2));
//! # Ok::<(), gridbench::Error>(())
//! ```

mod api;
mod cli;
mod compare;
mod count;
mod drawing;
mod exec;
mod files;
mod gate;
mod judge;
mod objective;
mod progress;
mod puzzles;
mod record;
mod report;
mod run;
mod search;
mod solver;
mod stats;
mod suite;
mod task;
#[cfg(test)]
mod testing;
mod text;
mod units;

pub use api::{Error, Harness, boggle, bomberman};
pub use objective::Objective;
pub use task::Solution;
pub use text::ParseError;
