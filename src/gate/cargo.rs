//! Building gridbench itself, in several layouts. That takes minutes, and Cargo names all that it
//! depends on, so these builds are cached.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Error, Result, ensure};

use super::cache::{self, BuildCache, Entry};
use super::checkout::Checkout;
use super::git::{Commit, Repository};
use super::revision::DoesNotBuild;
use crate::exec::{Cancel, CommandLine, LAYOUTS, Launcher, shuffle_flag};
use crate::progress::Progress;
use crate::record::sha256;
use crate::solver::Binary;
use crate::{files, suite};

/// A gridbench binary, which stays in the cache while this lives.
pub struct OwnBuild {
    pub binary: Binary,
    _entry: Option<Entry>,
}

impl From<Binary> for OwnBuild {
    fn from(binary: Binary) -> Self {
        Self { binary, _entry: None }
    }
}

/// The release build of `commit`, or of the working tree if that is `edited`.
pub fn build(
    repository: &Repository,
    commit: &Commit,
    edited: bool,
    cancel: &Cancel,
    progress: &dyn Progress,
) -> Result<OwnBuild> {
    let root = &repository.root;
    let home = files::cache_folder().context("there is no home folder; set XDG_CACHE_HOME")?;
    let folder = home.join("repositories").join(&sha256(root.as_os_str().as_encoded_bytes())[..16]);
    let target = env::var_os("CARGO_TARGET_DIR").map_or(folder.join("target"), PathBuf::from);
    // Cargo goes by file times, so the working tree cannot share the checkouts' folder.
    let target = std::path::absolute(target)?.join(if edited { "working-tree" } else { "commits" });
    let _target_lock = cache::wait_for(&target, cancel)?;

    progress.status(&format!("building gridbench at {}", commit.short()));
    let checkout = Checkout::new(root, cancel)?;
    let source = if edited { root } else { &checkout.path };
    let cargo = Cargo { source, commit, target: &target, cancel };
    // No commit names an edit, so the binary that it gives does.
    let contents = || if edited { cargo.link("").and_then(hash_of) } else { Ok(String::new()) };
    if !edited {
        repository.check_out(&commit.hash, source)?;
    }
    let hash = contents()?;
    let key = format!("{}-{}", commit.hash, &sha256((toolchain(source) + &hash).as_bytes())[..16]);
    let entry = BuildCache(folder.join("builds")).entry(&key, cancel, |folder| {
        cargo.build(folder).map_err(|error| DoesNotBuild::wrap(commit, error))?;
        ensure!(contents()? == hash, "the working tree changed while it was being built");
        Ok(())
    })?;
    let layouts =
        (1..=LAYOUTS).map(|seed| layout(&entry.content, seed)).filter(|file| file.exists());
    let binary = Binary::handshake(&entry.content.join("gridbench"), cancel)?;
    Ok(OwnBuild { binary: binary.with_layouts(layouts.collect()), _entry: Some(entry) })
}

fn hash_of(file: PathBuf) -> Result<String> {
    Ok(sha256(&fs::read(file)?))
}

/// What decides a build of `source` beside its files: the compilers, and Cargo's settings.
fn toolchain(source: &Path) -> String {
    let version = |tool| Command::new(tool).arg("--version").current_dir(source).output().ok();
    let is_setting = |name: &str| name.starts_with("CARGO_") || name.starts_with("RUST");
    let variables = env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy()));
    let home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or(env::home_dir().map(|home| home.join(".cargo")));
    let settings = home.map(|home| fs::read(home.join("config.toml")).ok());
    format!("{:?}", (["cc", "rustc"].map(version), BTreeMap::from_iter(variables), settings))
}

fn layout(folder: &Path, seed: usize) -> PathBuf {
    folder.join(format!("layout-{seed}"))
}

struct Cargo<'a> {
    source: &'a Path,
    commit: &'a Commit,
    target: &'a Path,
    cancel: &'a Cancel,
}

impl Cargo<'_> {
    /// Returns the binary, which the next build replaces. `flags` apply to it alone.
    fn link(&self, flags: &str) -> Result<PathBuf> {
        let not_text = || format!("{} is not UTF-8", self.target.display());
        let variables = [
            ("CARGO_TARGET_DIR".into(), self.target.to_str().with_context(not_text)?.into()),
            ("GRIDBENCH_COMMIT".into(), self.commit.hash.clone()),
        ];
        let cargo = format!("cargo rustc --quiet --release --locked --bin gridbench -- {flags}");
        let cargo = CommandLine::parse(&cargo, self.source).map_err(Error::msg)?;
        suite::run_build(&cargo.with_env(variables), &mut Launcher::new(self.cancel))?;
        Ok(self.target.join("release/gridbench"))
    }

    /// Puts the binary and its layouts in `folder`.
    fn build(&self, folder: &Path) -> Result<()> {
        fs::copy(self.link("")?, folder.join("gridbench"))?;
        for seed in 1..=LAYOUTS {
            // Only lld shuffles. With another linker the build has its one layout.
            let Ok(binary) = self.link(&format!("-Cstrip=symbols '{}'", shuffle_flag(seed))) else {
                break;
            };
            fs::copy(binary, layout(folder, seed))?;
        }
        Ok(self.cancel.check()?)
    }
}
