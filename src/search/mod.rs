//! Searching for inputs: `stress` for one that makes a solver fail, `worst` for one that makes it
//! slow.

mod editor;
mod format;
mod inputs;
mod jobs;
mod shrink;
pub mod stress;
mod target;
mod trial;
pub mod worst;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use inputs::Inputs;
pub use shrink::{Ending, Shrunk};
pub use target::Target;
pub use trial::Counterexample;

use crate::exec::{Cancel, JobPool};
use crate::files;
use crate::progress::Progress;
use crate::record::sha256;
use crate::suite;
use crate::task::Task;

pub struct SearchOptions {
    /// The folder for what is found.
    pub out: PathBuf,
    pub budget: Duration,
    pub seed: u64,
    pub max_size: Option<usize>,
    pub jobs: Option<usize>,
    pub keep: bool,
}

/// What both searches share.
pub struct Search<'a> {
    pub target: &'a Target,
    pub options: SearchOptions,
    inputs: Inputs,
    jobs: usize,
    start: Instant,
    interrupt: &'a Cancel,
    progress: &'a dyn Progress,
}

impl<'a> Search<'a> {
    /// Builds the programs. The budget starts after that.
    pub fn new(
        target: &'a Target,
        options: SearchOptions,
        interrupt: &'a Cancel,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let inputs = Inputs::new(target, options.max_size);
        ensure!(
            !inputs.given.is_empty() || !inputs.generators.is_empty(),
            "there is nothing to try: no input is given, and no generator makes one of at most \
             size {}",
            inputs.max_size
        );
        check_writable(&options.out)?;
        suite::prepare([target.task()], target.solvers(), interrupt, progress)?;
        let jobs = JobPool::new(options.jobs, target.threads()).jobs;
        Ok(Self { target, options, inputs, jobs, start: Instant::now(), interrupt, progress })
    }

    fn task(&self) -> &'a dyn Task {
        self.target.task()
    }

    fn deadline(&self) -> Instant {
        self.start + self.options.budget
    }

    /// A brute-force reference that takes longer than this has failed, whatever its own limit.
    fn reference_limit(&self) -> Duration {
        (self.options.budget / 8).max(Duration::from_secs(1))
    }

    /// Writes one file into the search's folder.
    fn save(&self, name: &str, text: &[u8]) -> Result<PathBuf> {
        let path = self.options.out.join(name);
        files::write_own(&path, text).map(|()| path)
    }

    /// If `--keep` was given, adds an input to those that later runs and searches include.
    pub fn keep(&self, text: &[u8]) -> Result<Option<PathBuf>> {
        let Some(folder) = self.target.kept.as_ref().filter(|_| self.options.keep) else {
            return Ok(None);
        };
        let path = folder.join(format!("kept-{}.in", &sha256(text)[..12]));
        files::write_own(&path, text).map(|()| Some(path))
    }
}

/// Fails now if a counterexample could not be saved in `folder` later. It does not create the folder.
fn check_writable(folder: &Path) -> Result<()> {
    for name in [Counterexample::FILE, "answer.out", "reference.out", "reason.txt"] {
        files::ensure_own(&folder.join(name))?;
    }
    let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
    let test = tempfile::tempfile_in(nearest.unwrap_or(Path::new(".")));
    test.map(drop).with_context(|| format!("cannot write into {}", folder.display()))
}
