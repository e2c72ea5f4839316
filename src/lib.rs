//! Parallel batch benchmarking with verified answers.
#![allow(dead_code, unused_imports)]

mod cli;
mod compare;
mod drawing;
mod files;
mod objective;
mod picture;
mod puzzle;
mod puzzles;
mod record;
mod report;
mod stats;
#[cfg(test)]
mod testing;
mod text;
mod units;

pub use cli::main;
