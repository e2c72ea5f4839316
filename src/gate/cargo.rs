//! Building gridbench itself: aligned, and linked in several layouts.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Error, Result};

use super::git::Commit;
use crate::exec::{Cancel, CommandLine, Launcher};
use crate::solver::Binary;
use crate::suite;

/// As in .cargo/config.toml, which an old revision may lack.
const ALIGNED: &str = "-C llvm-args=-align-all-functions=6 -C llvm-args=-align-loops=64";
/// As many as a case's first fresh rounds, so that each of those has its own.
const LAYOUTS: usize = 16;

/// Tells these builds from others in a cache.
pub fn recipe() -> String {
    format!("{ALIGNED} in {LAYOUTS} layouts")
}

fn layout(folder: &Path, seed: usize) -> PathBuf {
    folder.join(format!("layout-{seed}"))
}

/// Release builds of the gridbench in `source`. The caller keeps others out of `target`.
pub struct Cargo<'a> {
    pub source: &'a Path,
    pub commit: &'a Commit,
    pub target: &'a Path,
    pub cancel: &'a Cancel,
}

impl Cargo<'_> {
    /// Returns the binary, which the next build replaces. `flags` apply to it alone.
    pub fn link(&self, flags: &str) -> Result<PathBuf> {
        let shared = format!("{} {ALIGNED}", env::var("RUSTFLAGS").unwrap_or_default());
        let shared = Vec::from_iter(shared.split_whitespace()).join("\x1f");
        let not_text = || format!("{} is not UTF-8", self.target.display());
        let variables = [
            ("CARGO_ENCODED_RUSTFLAGS".into(), shared),
            ("CARGO_TARGET_DIR".into(), self.target.to_str().with_context(not_text)?.into()),
            ("GRIDBENCH_COMMIT".into(), self.commit.hash.clone()),
        ];
        let cargo = format!("cargo rustc --quiet --release --locked --bin gridbench -- {flags}");
        let cargo = CommandLine::parse(&cargo, self.source).map_err(Error::msg)?;
        suite::run_build(&cargo.with_env(variables), &mut Launcher::new(self.cancel))?;
        Ok(self.target.join("release/gridbench"))
    }

    /// Puts the binary and its layouts in `folder`.
    pub fn build(&self, folder: &Path) -> Result<()> {
        fs::copy(self.link("")?, folder.join("gridbench"))?;
        for seed in 1..=LAYOUTS {
            let shuffled =
                format!("-C strip=symbols -C 'link-arg=-Wl,--shuffle-sections=.text*={seed}'");
            // Only lld shuffles. With another linker the build has its one layout.
            let Ok(binary) = self.link(&shuffled) else { break };
            fs::copy(binary, layout(folder, seed))?;
        }
        Ok(self.cancel.check()?)
    }
}

/// What [`Cargo::build`] put in `folder`.
pub fn open(folder: &Path, cancel: &Cancel) -> Result<Binary> {
    let layouts = (1..=LAYOUTS).map(|seed| layout(folder, seed)).filter(|file| file.exists());
    Ok(Binary::handshake(&folder.join("gridbench"), cancel)?.with_layouts(layouts.collect()))
}
