//! A real scratch repository, for the commands that build old commits.

mod against;
mod bisect;
mod nightly;

use std::fmt::Display;

use crate::support::{Folder, Said};

/// The recipe lies in a subfolder, and the solver has to be built. It reports its own time, so no
/// verdict depends on the machine.
const RECIPE: &str = "rounds = 6\ntime-limit = '60s'
    [task]\nname = 'echo'\nreference = 'cat'\n[[cases]]\ntexts = ['small', 'large']
    [[solvers]]\nname = 'mine'\nscope = 'solve'\nbuild = 'sh ../build.sh'\ncommand = './mine'";
const BUILD: &str = "echo built $1 >> \"$BUILD_LOG\"
    sh -n ../mine.sh && sed \"s/FLAG/$1/\" ../mine.sh > mine && chmod +x mine";
const BROKEN: &str = "#!/bin/sh\nif then\n";
const CRASHES: &str = "#!/bin/sh\nexit 1\n";
const WRONG: &str = "#!/bin/sh\necho 42; echo gridbench: solve_ns=1000 >&2\n";
const FAST: u32 = 100;
const SLOW: u32 = 500;
/// 60 and 200 by turns.
const NOISY: &str =
    "$(echo >> $BUILD_LOG.turn; echo $((60 + $(wc -l < $BUILD_LOG.turn) % 2 * 140)))";

/// A solver whose own time on the case `large` is `cost`, which may be a shell expression.
fn costing(cost: impl Display) -> String {
    format!(
        "#!/bin/sh\nread x; echo $x; cost=10; [ $x = large ] && cost={cost}
        echo gridbench: solve_ns=${{cost}}0 >&2\n"
    )
}

struct Project(Folder);

impl Project {
    /// One commit, tagged `first`, with the fast solver.
    fn new() -> Self {
        let project = Self(Folder::new());
        project.0.write("repo/bench/r.toml", RECIPE);
        project.0.write("repo/build.sh", BUILD);
        project.0.write("repo/.gitignore", "/bench/mine\n");
        project.shell("git init --quiet").exits(0);
        project.commit("first", &costing(FAST));
        project
    }

    /// Runs a shell line in the repository, with a cache and a git identity of the test's own.
    fn shell(&self, line: &str) -> Said {
        self.0.shell(&format!(
            "export XDG_CACHE_HOME=$PWD/cache BUILD_LOG=$PWD/builds GIT_CONFIG_GLOBAL=/dev/null
            export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@localhost
            export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@localhost
            cd repo && {line}"
        ))
    }

    fn gridbench(&self, arguments: &str) -> Said {
        self.shell(&format!("\"$G\" {arguments}"))
    }

    /// Commits `solver` with `tag` as the subject and the tag, and returns the hash.
    fn commit(&self, tag: &str, solver: &str) -> String {
        self.0.write("repo/mine.sh", format!("{solver}# {tag}\n"));
        self.shell(&format!("git add --all && git commit --quiet -m {tag} && git tag {tag}"))
            .exits(0);
        self.hash(tag)
    }

    fn hash(&self, revision: &str) -> String {
        self.shell(&format!("git rev-parse {revision}")).exits(0).stdout.trim().into()
    }

    /// The commit that `bisect` blames in `range`.
    fn culprit(&self, range: &str) -> String {
        let said = self.gridbench(&format!("bisect bench/r.toml {range} --format json")).exits(3);
        let found: serde_json::Value = serde_json::from_str(&said.stdout).unwrap();
        found["subject"].as_str().unwrap().into()
    }

    fn against(&self, revision: &str) -> Said {
        self.shell(&format!(
            "rm -rf ../out; \"$G\" run bench/r.toml --against {revision} --out ../out"
        ))
    }

    fn night(&self) -> Said {
        self.gridbench("nightly bench/r.toml --store ../store --follow-up-budget 2s")
    }

    fn accepted(&self) -> String {
        self.0.read("store/accepted").trim().into()
    }

    /// Everything in `.git` and every tracked file, with contents.
    fn state(&self) -> String {
        let files = "{ find .git -type f; git ls-files; } | sort | xargs cksum";
        self.shell(&format!("{files}; git --no-optional-locks status --porcelain")).exits(0).stdout
    }
}
