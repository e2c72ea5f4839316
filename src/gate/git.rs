//! The user's git repository. Its files, index and branches are only read.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::files;
use crate::record::{BuildInfo, short_commit};

/// git sets these for its hooks. Left in place, they would aim our commands at the user's index.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];
/// With these, git runs no hook and writes nothing beside the index that it is given.
const SETTINGS: [&str; 3] =
    ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.fsmonitor=false"];

pub struct Repository {
    /// The canonical path of the top of the working tree.
    pub root: PathBuf,
    git_dir: PathBuf,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub parents: Vec<String>,
    time: Option<i64>,
}

impl Commit {
    pub fn short(&self) -> &str {
        short_commit(&self.hash)
    }
}

fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // Even `git status` would refresh the index.
    git.arg("--no-optional-locks").args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    REPOSITORY_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
    git.current_dir(folder).stdin(Stdio::null());
    git
}

/// What `git` prints for `arguments`, without the last newline.
fn output(mut git: Command, arguments: &[&str]) -> Result<Vec<u8>> {
    let Output { status, stdout, stderr } =
        git.args(arguments).output().context("cannot run git")?;
    let cause = String::from_utf8_lossy(stderr.trim_ascii());
    ensure!(status.success(), "`git {}` failed: {cause}", arguments.join(" "));
    Ok(stdout.strip_suffix(b"\n").unwrap_or(&stdout).into())
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

impl Repository {
    /// The repository whose working tree holds `folder`.
    pub fn holding(folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(Path::new(".").join(folder))?;
        let find = |what| {
            let path = output(git_in(&folder), &["rev-parse", what])
                .with_context(|| format!("{} is in no git repository", folder.display()))?;
            anyhow::Ok(as_path(&path).canonicalize()?)
        };
        Ok(Self { root: find("--show-toplevel")?, git_dir: find("--absolute-git-dir")? })
    }

    fn command(&self) -> Command {
        let mut git = git_in(&self.root);
        git.arg("--git-dir").arg(&self.git_dir).arg("--work-tree").arg(&self.root);
        git
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&output(self.command(), arguments)?).into())
    }

    /// Where git keeps its file or folder `name`.
    fn git_path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join(as_path(&output(self.command(), &["rev-parse", "--git-path", name])?)))
    }

    fn is_shallow(&self) -> bool {
        self.git(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// What to add to a message about a commit that is missing.
    fn shallow_hint(&self) -> &'static str {
        match self.is_shallow() {
            true => "; this is a shallow clone, so `git fetch --unshallow` may bring it",
            false => "",
        }
    }

    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let resolve = |name: &str| self.git(&["rev-parse", "--verify", "--end-of-options", name]);
        // In two steps, since a suffix would become part of a search such as `:/fix`.
        let hash = resolve(revision).and_then(|object| resolve(&format!("{object}^{{commit}}")));
        let Some(hash) = hash.ok().filter(|hash| !hash.starts_with('^')) else {
            let root = self.root.display();
            bail!("unknown revision `{revision}` in {root}{}", self.shallow_hint());
        };
        let description =
            self.git(&["rev-list", "--no-walk", "--format=%ct%n%P%n%s", &hash, "--"])?;
        let mut lines = description.lines().skip(1);
        let time = lines.next().and_then(|time| time.parse().ok());
        let parents = lines.next().unwrap_or_default().split_whitespace().map(Into::into).collect();
        Ok(Commit { hash, time, parents, subject: lines.next().unwrap_or_default().into() })
    }

    /// The newest commit that both descend from.
    pub fn merge_base(&self, one: &Commit, other: &Commit) -> Result<Commit> {
        let Ok(hash) = self.git(&["merge-base", &one.hash, &other.hash]) else {
            let (one, other) = (one.short(), other.short());
            bail!("{one} and {other} have no common ancestor{}", self.shallow_hint());
        };
        self.commit(&hash)
    }

    pub fn is_ancestor(&self, older: &Commit, newer: &Commit) -> bool {
        self.git(&["merge-base", "--is-ancestor", &older.hash, &newer.hash]).is_ok()
    }

    /// The commits strictly between `good` and `bad` on one line of descent, oldest first. At a
    /// merge, the line follows the first parent that descends from `good`.
    pub fn line_between(&self, good: &Commit, bad: &Commit) -> Result<Vec<String>> {
        let (older, newer) = (good.short(), bad.short());
        let hint = self.shallow_hint();
        ensure!(self.is_ancestor(good, bad), "{older} is not an ancestor of {newer}{hint}");
        let range = format!("{}..{}", good.hash, bad.hash);
        let listing = self.git(&["rev-list", "--ancestry-path", "--parents", &range, "--"])?;
        let parents: HashMap<_, _> =
            listing.lines().filter_map(|line| line.split_once(' ')).collect();
        let is_on_a_line = |hash: &&str| *hash == good.hash || parents.contains_key(hash);
        let parent_of = |hash: &&str| parents.get(hash)?.split(' ').find(is_on_a_line);
        let line = std::iter::successors(parent_of(&&*bad.hash), parent_of);
        let mut line = Vec::from_iter(line.filter(|hash| *hash != good.hash).map(String::from));
        line.reverse();
        Ok(line)
    }

    /// Whether any tracked file differs from HEAD.
    pub fn is_dirty(&self) -> Result<bool> {
        Ok(!self.git(&["status", "--porcelain", "--untracked-files=no"])?.is_empty())
    }

    /// The paths, relative to the root, that `git ls-files` lists with these options.
    pub fn files(&self, options: &[&str]) -> Result<Vec<PathBuf>> {
        let listing = output(self.command(), &[&["ls-files", "-z"], options].concat())?;
        let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| as_path(name).into()).collect())
    }

    /// Returns `build` with the hash, time and depth of `commit` filled in.
    pub fn describe(&self, commit: &Commit, dirty: Option<bool>, build: BuildInfo) -> BuildInfo {
        let depth = self.git(&["rev-list", "--count", &commit.hash, "--"]).ok();
        let commit_depth =
            depth.filter(|_| !self.is_shallow()).and_then(|depth| depth.parse().ok());
        BuildInfo {
            commit: Some(commit.hash.clone()),
            dirty,
            commit_time: commit.time,
            commit_depth,
            ..build
        }
    }

    /// Writes the files of commit `hash` into the absolute `folder`, with those of its submodules.
    pub fn check_out(&self, hash: &str, folder: &Path) -> Result<()> {
        self.lend_history(hash, folder)?;
        // The user's own repository writes the files, so its filters and its remotes are used.
        let mut git = Self { root: folder.into(), git_dir: self.git_dir.clone() }.command();
        git.env("GIT_INDEX_FILE", folder.join(".git/index")).env("LANGUAGE", "en");
        git.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", hash]);
        // After a filter has failed, git writes the file unfiltered and exits 0.
        let ended = git.output().context("cannot run git")?;
        let said = String::from_utf8_lossy(ended.stderr.trim_ascii());
        let is_whole = ended.status.success() && !said.contains("error: ");
        ensure!(is_whole, "git cannot check out {}: {said}", short_commit(hash));

        let listing = output(self.command(), &["ls-tree", "-r", "-z", hash])?;
        for entry in listing.split(|&byte| byte == 0) {
            let Some(rest) = entry.strip_prefix(b"160000 commit ") else { continue };
            let (hash, path) =
                rest.split_at(memchr::memchr(b'\t', rest).context("git listed no path")?);
            let (hash, path) = (String::from_utf8_lossy(hash), as_path(&path[1..]));
            let is_unused = self.root.join(path).read_dir().is_ok_and(|all| all.count() == 0);
            match self.submodule_with(&hash, path)? {
                Some(submodule) => submodule.check_out(&hash, &folder.join(path))?,
                None if is_unused => {}
                None => bail!(
                    "the submodule {} lacks commit {}; run `git submodule update --init`, and \
                     fetch in it",
                    path.display(),
                    short_commit(&hash)
                ),
            }
        }
        Ok(())
    }

    /// Makes `folder` a repository at commit `hash` that borrows this one's objects, for builds that
    /// call `git describe`. Unlike a worktree, it leaves no trace here.
    fn lend_history(&self, hash: &str, folder: &Path) -> Result<()> {
        files::create_folder(folder)?;
        let format =
            format!("--object-format={}", self.git(&["rev-parse", "--show-object-format"])?);
        output(git_in(folder), &["init", "--quiet", "--template=", &format])?;
        let write =
            |name: &str, bytes: &[u8]| std::fs::write(folder.join(".git").join(name), bytes);
        write("objects/info/alternates", self.git_path("objects")?.as_os_str().as_bytes())?;
        write("HEAD", format!("{hash}\n").as_bytes())?;
        let tags = self.git(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])?;
        write(
            "packed-refs",
            String::from_iter(tags.lines().flat_map(|tag| [tag, "\n"])).as_bytes(),
        )?;
        if self.is_shallow() {
            write("shallow", &std::fs::read(self.git_path("shallow")?)?)?;
        }
        Ok(())
    }

    /// The submodule that has commit `hash`. It may have been moved from `path`, or removed.
    fn submodule_with(&self, hash: &str, path: &Path) -> Result<Option<Self>> {
        let root = self.root.join(path);
        let in_place = Self::holding(&root).ok().filter(|found| found.root == root);
        let folders = WalkDir::new(self.git_path("modules")?).into_iter().flatten();
        let git_dirs = folders.filter(|entry| entry.path().join("objects").is_dir());
        let kept =
            git_dirs.map(|entry| Self { root: self.root.clone(), git_dir: entry.into_path() });
        Ok(in_place.into_iter().chain(kept).find(|submodule| submodule.commit(hash).is_ok()))
    }
}
