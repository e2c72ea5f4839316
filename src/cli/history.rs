//! `history`: trends and change points over a folder of runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Exit, print, say};
use crate::compare::{self, Format, Night, Settings};
use crate::record::{Run, TIMINGS};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A folder of run folders, or of CSV files
    dir: PathBuf,
    /// The run that creep is measured from: its name, path or commit [default: the oldest]
    #[arg(long, value_name = "RUN")]
    pin: Option<String>,
    /// The least step or creep that counts [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = compare::parse_threshold)]
    threshold: Option<f64>,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Show every case, changed or not
    #[arg(long)]
    all: bool,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let (mut nights, mut unreadable) = (Vec::new(), Vec::new());
    for path in runs_in(&args.dir)? {
        // One damaged night must not end a history that is read every night.
        match Run::open(&path) {
            Ok(run) => nights.push(Night::of(&run)),
            Err(error) => unreadable.push(format!("left out: {error:#}")),
        }
    }
    if nights.is_empty() || args.format == Format::Csv {
        say(unreadable.join("\n"));
    }
    let dir = args.dir.display();
    ensure!(!nights.is_empty(), "{dir} holds no runs: expected folders with a {TIMINGS} in each");

    let pin = args.pin.as_deref().map(|pin| find_pin(pin, &mut nights)).transpose()?;
    let mut history = compare::history(nights, pin.as_deref(), &Settings::with(args.threshold));
    if args.format == Format::Csv {
        history.warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    }
    history.warnings.extend(unreadable);
    print(history.render(args.format, args.all)?)?;
    Ok(if history.alarm() { Exit::Regression } else { Exit::Success })
}

fn runs_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let name = dir.display();
    ensure!(!dir.join(TIMINGS).exists(), "{name} is one run: expected the folder that holds runs");
    let list = || dir.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>();
    let mut paths: Vec<PathBuf> = list().with_context(|| format!("cannot list {name}"))?;
    paths.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let sheet = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        !hidden && (sheet || path.join(TIMINGS).exists())
    });
    paths.sort();
    // A link such as `latest` is no second night.
    let is_alias = |path: &PathBuf| {
        path.is_symlink() && paths.iter().any(|other| !other.is_symlink() && same_file(path, other))
    };
    Ok(paths.iter().filter(|path| !is_alias(path)).cloned().collect())
}

fn same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The path of the pinned night. A run that is kept elsewhere joins `nights`.
pub(super) fn find_pin(pin: &str, nights: &mut Vec<Night>) -> Result<PathBuf> {
    let path = Path::new(pin);
    let outside = path.exists().then(|| Run::open(path));
    let folder = outside.as_ref().and_then(|run| run.as_ref().ok()).map_or(path, |run| &run.path);
    let named = nights.iter().find(|night| night.name == pin || same_file(&night.path, folder));
    let built = nights.iter().filter(|night| {
        pin.len() >= 4 && night.commit.as_ref().is_some_and(|commit| commit.starts_with(pin))
    });
    if let Some(night) = named.or(built.min_by_key(|night| &night.started)) {
        return Ok(night.path.clone());
    }
    let run = outside.with_context(|| format!("no run has the name, path or commit `{pin}`"))??;
    nights.push(Night::of(&run));
    Ok(run.path)
}
