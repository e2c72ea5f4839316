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

/// Makes a release build of the gridbench in `source`, and puts it and its layouts in `folder`.
pub fn build(
    source: &Path,
    commit: &Commit,
    target: &Path,
    folder: &Path,
    cancel: &Cancel,
) -> Result<()> {
    let flags = format!("{} {ALIGNED}", env::var("RUSTFLAGS").unwrap_or_default());
    let target_text =
        target.to_str().with_context(|| format!("{} is not UTF-8", target.display()))?;
    let variables = [
        ("CARGO_ENCODED_RUSTFLAGS".into(), Vec::from_iter(flags.split_whitespace()).join("\x1f")),
        ("CARGO_TARGET_DIR".into(), target_text.into()),
        ("GRIDBENCH_COMMIT".into(), commit.hash.clone()),
    ];
    let mut launcher = Launcher::new(cancel);
    let mut link = |flags: &str, to: PathBuf| -> Result<u64> {
        let cargo = format!("cargo rustc --quiet --release --locked --bin gridbench -- {flags}");
        let cargo = CommandLine::parse(&cargo, source).map_err(Error::msg)?;
        suite::run_build(&cargo.with_env(variables.clone()), &mut launcher)?;
        Ok(fs::copy(target.join("release/gridbench"), to)?)
    };
    link("", folder.join("gridbench"))?;
    for seed in 1..=LAYOUTS {
        let shuffled =
            format!("-C strip=symbols -C 'link-arg=-Wl,--shuffle-sections=.text*={seed}'");
        // Only lld shuffles. With another linker the build has its one layout.
        if link(&shuffled, layout(folder, seed)).is_err() {
            break;
        }
    }
    Ok(cancel.check()?)
}

/// What [`build`] put in `folder`.
pub fn open(folder: &Path, cancel: &Cancel) -> Result<Binary> {
    let layouts = (1..=LAYOUTS).map(|seed| layout(folder, seed)).filter(|file| file.exists());
    Ok(Binary::handshake(&folder.join("gridbench"), cancel)?.with_layouts(layouts.collect()))
}
