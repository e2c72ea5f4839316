//! The public API. It is small because every release must keep it.

pub mod boggle;
pub mod bomberman;
mod harness;

use std::time::Duration;

pub use harness::Harness;

use crate::task::{Control, Params, Puzzle, Solution, Variant, find_or_list};
use crate::text::ParseError;

/// A malformed text, an unknown name or an invalid answer. Its message says which.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        Self(error.to_string())
    }
}

fn generate<P: Puzzle>(family: &str, size: usize, seed: u64) -> Result<P::Input, Error> {
    let generated = P::generate(&Variant::new(family, Params::default()), size, seed);
    Ok(generated.map_err(Error)?.input)
}

fn solve<P: Puzzle>(
    input: &P::Input,
    name: &str,
    limit: Option<Duration>,
) -> Result<Solution<P::Answer>, Error> {
    let solver = find_or_list("solver", name, P::SOLVERS, |it| it.info.name).map_err(Error)?;
    Ok((solver.solve)(input, &Control::within(limit)))
}
