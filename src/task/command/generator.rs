//! A program that prints an input.

use anyhow::{Result, bail};

use super::failure;
use crate::exec::{CommandLine, Limits};
use crate::progress;

#[derive(Debug, Clone)]
pub struct Generator {
    pub family: String,
    pub command: CommandLine,
}

impl Generator {
    /// The family of a task's own generator.
    pub const DEFAULT_FAMILY: &str = "generated";

    /// Whether it is given `key`. A command without placeholders gets both the size and the seed.
    fn gets(&self, key: &str) -> bool {
        self.command.has_placeholder(key) || !self.has_placeholders()
    }

    fn has_placeholders(&self) -> bool {
        self.command.has_placeholder("size") || self.command.has_placeholder("seed")
    }

    pub fn takes_size(&self) -> bool {
        self.gets("size")
    }

    pub fn run(&self, size: usize, seed: u64, limits: Limits) -> Result<Vec<u8>> {
        let (size, seed) = (size.to_string(), seed.to_string());
        let command = self.command.filled(&[("size", &size), ("seed", &seed)]);
        let (mut request, mut text) = (command.request(limits), command.text().to_owned());
        if !self.has_placeholders() {
            text += &format!(" {size} {seed}");
            request.words.extend([size.into(), seed.into()]);
        }
        let finished = request.run()?;
        if !finished.succeeded() {
            bail!("the generator failed on `{text}`: {}", failure(&finished));
        }
        Ok(finished.stdout)
    }

    /// Warns if it does not repeat, or ignores its seed. A failure is left for the run to report.
    pub fn test(&self, size: usize, limits: Limits) {
        let run = |seed| self.run(size, seed, limits).ok();
        let first = run(1);
        let mistake = match run(1) {
            None => return,
            again if again != first => {
                "does not repeat: the same arguments gave two different inputs. Seed its random \
                 numbers with the seed that it is given"
            }
            // A generator with few possible inputs may repeat one by chance, so many seeds are tried.
            _ if self.gets("seed") && (2..14).all(|seed| run(seed) == first) => {
                "ignores its seed: every seed gave the same input. It gets the size first and the \
                 seed second, unless it names {size} and {seed}"
            }
            _ => return,
        };
        progress::warn(format!("the generator `{}` {mistake}", self.command.text()));
    }
}
