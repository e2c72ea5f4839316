//! A program that prints an input, and the slips that are common in one.

use anyhow::{Result, bail};

use super::failure;
use crate::exec::{Cancelled, CommandLine, Launcher, Limits};

#[derive(Debug, Clone)]
pub struct Generator {
    pub family: String,
    pub command: CommandLine,
}

impl Generator {
    /// The family of a task's own generator.
    pub const DEFAULT_FAMILY: &str = "generated";

    /// Without any placeholder, it gets the size and the seed as its last two arguments.
    fn gets(&self, key: &str) -> bool {
        self.command.has_placeholder(key) || !self.has_placeholders()
    }

    fn has_placeholders(&self) -> bool {
        self.command.has_placeholder("size") || self.command.has_placeholder("seed")
    }

    pub fn takes_size(&self) -> bool {
        self.gets("size")
    }

    pub fn run(
        &self,
        size: usize,
        seed: u64,
        limits: Limits,
        launcher: &mut Launcher,
    ) -> Result<Vec<u8>> {
        let (size, seed) = (size.to_string(), seed.to_string());
        let command = self.command.filled(&[("size", &size), ("seed", &seed)]);
        let (mut request, mut text) = (command.request(limits), command.text().to_owned());
        if !self.has_placeholders() {
            text += &format!(" {size} {seed}");
            request.words.extend([size.into(), seed.into()]);
        }
        let finished = launcher.run(request)?;
        if !finished.succeeded() {
            bail!("the generator failed on `{text}`: {}", failure(&finished));
        }
        Ok(finished.stdout)
    }

    /// Tries a few seeds at one size. A generator that fails is left for the run to report.
    pub fn find_slip(
        &self,
        size: usize,
        seed: u64,
        limits: Limits,
        launcher: &mut Launcher,
    ) -> Result<Option<String>> {
        match self.try_seeds(|seed| self.run(size, seed, limits, launcher), seed) {
            Ok(slip) => {
                Ok(slip.map(|slip| format!("the generator `{}` {slip}", self.command.text())))
            }
            Err(error) if error.is::<Cancelled>() => Err(error),
            Err(_) => Ok(None),
        }
    }

    fn try_seeds(
        &self,
        mut run: impl FnMut(u64) -> Result<Vec<u8>>,
        seed: u64,
    ) -> Result<Option<&'static str>> {
        let first = run(seed)?;
        if run(seed)? != first {
            return Ok(Some(
                "does not repeat: the same arguments gave two different inputs. Seed its random \
                 numbers with the seed that it is given",
            ));
        }
        if !self.gets("seed") {
            return Ok(None);
        }
        let [small, middle, large] = [run(2)?, run(100)?, run(1000)?];
        if self.takes_size() && middle.len() > 5 * small.len() && large.len() > 5 * middle.len() {
            return Ok(Some(
                "prints more for a larger seed, so it seems to take the seed for the size. Say \
                 which is which, with {size} and {seed}",
            ));
        }
        if [small, middle, large].iter().any(|other| *other != first) {
            return Ok(None);
        }
        // A generator with few possible inputs may repeat one by chance.
        for other in 3..12 {
            if run(other)? != first {
                return Ok(None);
            }
        }
        Ok(Some(if self.has_placeholders() {
            "ignores its seed: every seed gave the same input"
        } else {
            "ignores its seed, or takes the size for it: every seed gave the same input. It gets \
             the size first and the seed second; say what it takes, with {size} and {seed}"
        }))
    }
}
