//! Making sure that a solver in a checkout does not run the working tree's code, as it would through
//! an absolute path, a variable such as `PYTHONPATH`, or `pip install -e .`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use walkdir::WalkDir;

use super::checkout::Checkout;
use super::git::Repository;
use crate::exec::ensure_not_interrupted;
use crate::record::Outcome;
use crate::solver::{Input, Solver};
use crate::suite::Suite;

/// Python may load a module from this folder without opening its source file.
const PYTHON_CACHE: &str = "__pycache__";

impl Checkout {
    /// Runs the checkout's solvers once on each case, off the clock. It is an error if one opens a
    /// working-tree file that differs from the checkout's, or if none uses the checkout at all.
    pub fn ensure_isolated(&self, suite: &Suite) -> Result<()> {
        let tracked = BTreeSet::from_iter(Repository::holding(&self.root)?.files(&[])?);
        let differs = |name: &PathBuf| match fs::read(self.path.join(name)) {
            Ok(own) => fs::read(self.root.join(name)).is_ok_and(|today| today != own),
            Err(_) => tracked.contains(name) && self.root.join(name).is_file(),
        };
        // Watch build outputs as well as tracked files: the working tree may have its own build.
        let entries = WalkDir::new(&self.path).into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != ".git").flatten();
        let own = entries.filter_map(|it| Some(it.path().strip_prefix(&self.path).ok()?.into()));
        let names = BTreeSet::from_iter(own.chain(tracked.iter().cloned()));
        let (working_tree, here) =
            (Watcher::new(&self.root, &names)?, Watcher::new(&self.path, &names)?);
        let mut may_be_used = suite.cases.is_empty() || suite.has_built_in_solver();

        let mut timed_out = HashSet::new();
        for case in &suite.cases {
            // The run itself reports a generator or a solver that fails.
            let Ok(instance) = case.instance() else {
                may_be_used = true;
                continue;
            };
            let input = Input::of(case.puzzle(), &*instance)?;
            for solver in &case.settings.solvers {
                let is_own =
                    solver.command().is_some_and(|line| line.folder().starts_with(&self.path));
                if !is_own || timed_out.contains(&solver.name) {
                    continue;
                }
                may_be_used |= self.names_own_program(solver)?;
                let mut find_leak = || {
                    _ = (working_tree.opened(), here.opened());
                    let execution = solver.run(&input);
                    let outcome = execution.ok().map(|it| it.outcome);
                    may_be_used |= outcome != Some(Outcome::Finished) || !here.opened().is_empty();
                    if outcome == Some(Outcome::Timeout) {
                        timed_out.insert(&solver.name);
                    }
                    working_tree.opened().into_iter().find(differs)
                };
                // An editor may open a file by coincidence, so it must be seen twice.
                if let Some(name) = find_leak().and_then(|_| find_leak()) {
                    bail!(
                        "`{}` reads {} of the working tree at every commit. Make it find its files \
                         by relative paths; after `pip install -e`, give it `env = {{ PYTHONPATH = \
                         \".\" }}` with the package's folder. If the file is data, list it in `carry`",
                        solver.name,
                        name.display()
                    );
                }
            }
        }
        ensure_not_interrupted()?;
        ensure!(
            may_be_used,
            "no solver uses a file of the repository, so every commit would run the same installed \
             program; name yours by its path, as in ./tool"
        );
        Ok(())
    }

    /// Whether the command names a program of this checkout. It is an error if it names instead one
    /// of the working tree, or one that a build has just installed elsewhere.
    fn names_own_program(&self, solver: &Solver) -> Result<bool> {
        let files = solver.command().map(|command| command.files()).transpose()?;
        let files =
            Vec::from_iter(files.iter().flatten().filter_map(|file| file.canonicalize().ok()));
        let is_new = |file: &Path| {
            file.metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|time| time > self.made && time <= SystemTime::now())
        };
        let is_own = files.iter().any(|file| file.starts_with(&self.path));
        match files.iter().find(|file| file.starts_with(&self.root) || is_new(file)) {
            Some(file) if !is_own => bail!(
                "`{}` would run {} at every commit; keep the program inside the repository, and \
                 write its path relative to the recipe",
                solver.name,
                file.display()
            ),
            _ => Ok(is_own),
        }
    }
}

/// Sees which files of some folders are opened, by any process.
struct Watcher {
    inotify: OwnedFd,
    folders: HashMap<i32, PathBuf>,
}

impl Watcher {
    /// Watches the folders that hold these `names`, which are relative to `root`.
    fn new(root: &Path, names: &BTreeSet<PathBuf>) -> Result<Self> {
        let failure = "cannot watch the working tree; raise the limits under /proc/sys/fs/inotify";
        let inotify =
            inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).context(failure)?;
        let both = |name: &PathBuf| [name.with_file_name(""), name.with_file_name(PYTHON_CACHE)];
        let mut folders = HashMap::new();
        for folder in BTreeSet::from_iter(names.iter().flat_map(both)) {
            match inotify::add_watch(&inotify, root.join(&folder), WatchFlags::OPEN) {
                Ok(watch) => _ = folders.insert(watch, folder),
                Err(rustix::io::Errno::NOSPC) => bail!(failure),
                // There is no such folder below `root`.
                Err(_) => {}
            }
        }
        Ok(Self { inotify, folders })
    }

    /// What has been opened since the last call.
    fn opened(&self) -> BTreeSet<PathBuf> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        let mut opened = BTreeSet::new();
        while let Ok(event) = events.next() {
            let Some((folder, name)) = self.folders.get(&event.wd()).zip(event.file_name()) else {
                continue;
            };
            let name = Path::new(OsStr::from_bytes(name.to_bytes()));
            opened.insert(match folder.ends_with(PYTHON_CACHE) {
                // `name.cpython-311.pyc` stands for `name.py`.
                true => folder.with_file_name(name.with_extension("").with_extension("py")),
                false => folder.join(name),
            });
        }
        opened
    }
}
