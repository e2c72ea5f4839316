//! Making one input from another: a simpler one for `stress`, a random neighbour for `worst`.

use anyhow::Result;

use super::format::{Edit, Format};
use crate::task::{Instance, Rng, Task};

/// How many inputs a format is guessed from.
pub const SAMPLES: usize = 12;

/// The only place where a search asks what kind of task it has.
pub enum Editor {
    /// A puzzle edits its own inputs.
    Puzzle,
    /// The inputs of a user's task are edited as text.
    Guessed(Format),
}

impl Editor {
    pub fn new(task: &dyn Task, samples: impl FnOnce() -> Result<Vec<Vec<u8>>>) -> Result<Self> {
        if task.definition().is_none() {
            return Ok(Self::Puzzle);
        }
        Ok(Self::Guessed(Format::learn(&samples()?)))
    }

    /// The kinds of edit that make an input simpler, in the order in which to try them.
    pub fn edits(&self, has_validator: bool) -> &'static [Edit] {
        match self {
            Self::Puzzle => &[Edit::Cut],
            Self::Guessed(_) => Edit::all(has_validator),
        }
    }

    /// Simpler versions of `input`, boldest first. An item is None where an edit gave nothing.
    pub fn simpler<'a>(
        &'a self,
        input: &'a dyn Instance,
        edit: Edit,
    ) -> Box<dyn Iterator<Item = Option<Vec<u8>>> + Send + 'a> {
        match self {
            Self::Puzzle => Box::new(input.shrink().map(|cut| Some(cut.text().into_owned()))),
            Self::Guessed(format) => format.shrink(&input.text(), edit),
        }
    }

    /// Whether an edit changed so little that the edits which failed before it need no new try.
    pub fn is_minor(&self, edit: Edit, bytes_before: usize, bytes_after: usize) -> bool {
        match self {
            Self::Puzzle => bytes_after == bytes_before,
            Self::Guessed(_) => edit != Edit::Cut || 2 * bytes_after > bytes_before,
        }
    }

    /// A random neighbour of the same size. None if nothing in `input` may change.
    pub fn mutate(&self, input: &dyn Instance, rng: &mut Rng) -> Option<Vec<u8>> {
        match self {
            Self::Puzzle => Some(input.mutate(rng)?.text().into_owned()),
            Self::Guessed(format) => format.mutate(&input.text(), rng),
        }
    }
}
