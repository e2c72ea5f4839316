//! `run --against`, `bisect` and `nightly` on a real scratch repository.

use rustix::process::Signal;

use crate::support::{Folder, GRIDBENCH, Said, await_that, columns, signal, sorted};

/// The recipe lies in a subfolder, and the solver has to be built. Its only slowdown is gross, so
/// that no verdict depends on fine timing.
const RECIPE: &str = "rounds = 6\ntime-limit = '60s'
    [task]\nname = 'echo'\nreference = 'cat'\n[[cases]]\ntexts = ['small', 'large']
    [[solvers]]\nname = 'mine'\nbuild = 'sh ../build.sh'\ncommand = './mine'";
const BUILD: &str =
    "echo built >> \"$BUILD_LOG\"; sh -n ../mine.sh && cp ../mine.sh mine && chmod +x mine";
const FAST: &str = "#!/bin/sh\nread x; echo $x\n";
const SLOW: &str = "#!/bin/sh\nread x; [ $x = large ] && sleep 0.4; echo $x\n";
const BROKEN: &str = "#!/bin/sh\nif then\n";
const GATE: &str = "--threshold 300% --follow-up-budget 20s";

struct Project(Folder);

impl Project {
    /// One commit, tagged `first`, with the fast solver.
    fn new() -> Self {
        let project = Self(Folder::new());
        project.0.write("repo/bench/r.toml", RECIPE);
        project.0.write("repo/build.sh", BUILD);
        project.0.write("repo/.gitignore", "/bench/mine\n");
        project.shell("git init --quiet").exits(0);
        project.commit("first", FAST);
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

    /// Everything in `.git` and every tracked file, with contents.
    fn state(&self) -> String {
        let files = "{ find .git -type f; git ls-files; } | sort | xargs cksum";
        self.shell(&format!("{files}; git --no-optional-locks status --porcelain")).exits(0).stdout
    }
}

#[test]
fn against_pairs_the_working_tree_with_a_cached_build_of_the_revision() {
    let project = Project::new();
    let (first, second) = (project.hash("first"), project.commit("second", FAST));
    project.gridbench(&format!("run bench/r.toml --against first {GATE} --out ../out")).exits(0);
    let info = project.0.info();
    assert_eq!([&info["commit"], &info["baseline"]["commit"]], [&second[..], &first[..]]);
    assert_eq!((&info["dirty"], &info["commit_depth"]), (&false.into(), &2.into()));
    assert_ne!(info["solvers"][0]["program_sha256"], info["solvers"][0]["baseline_sha256"]);

    project.0.write("repo/mine.sh", SLOW);
    let before = project.state();
    let line = format!("run bench/r.toml --against first {GATE} --format markdown --out ../slow");
    let verdict = project.gridbench(&line).exits(3).stdout;
    assert!(verdict.starts_with("**Regression in mine") && verdict.contains("large"), "{verdict}");
    assert!(project.0.read("slow/run.json").contains("\"dirty\": true"));
    assert_eq!(project.0.read("builds").lines().count(), 3, "the old side is built once");
    assert_eq!(project.state(), before);
}

#[test]
fn the_old_side_is_judged_by_todays_reference() {
    let project = Project::new();
    project.0.write("repo/bench/r.toml", RECIPE.replace("'cat'", "'tr a-z A-Z'"));
    project.0.write("repo/mine.sh", "#!/bin/sh\ntr a-z A-Z");
    project
        .gridbench("run bench/r.toml --against HEAD --rounds 1 --filter small --out ../out")
        .exits(0);
    let verdicts = sorted(columns(&project.0.rows(), "build verdict"));
    assert_eq!(verdicts, ["baseline invalid", "current confirmed"]);
}

#[test]
fn a_plain_run_records_the_commit_of_the_recipes_repository() {
    let project = Project::new();
    project.shell("cd .. && \"$G\" run repo/bench/r.toml --rounds 1 --out out").exits(0);
    assert_eq!(project.0.info()["commit"], project.hash("first"));
}

#[test]
fn what_cannot_be_built_or_found_is_named() {
    let project = Project::new();
    project.commit("broken", BROKEN);
    project.commit("mended", FAST);
    let against = |revision: &str| {
        project.gridbench(&format!("run bench/r.toml --against={revision}")).exits(2)
    };
    against("broken").says("does not build").says("yntax error");
    against("nowhere").says("unknown revision `nowhere`");
    against("--output=../written").says("unknown revision");
    assert!(!project.0.path("written").exists());
    project.gridbench("bisect bench/r.toml mended..first").exits(2).says("is not an ancestor");
    project.gridbench("bisect bench/r.toml first").exits(2).says("GOOD..BAD");
    project.gridbench("run bench/r.toml --baseline first").exits(2).says("--against");
    project
        .gridbench("run bench/r.toml --baseline /bin/true")
        .exits(2)
        .says("--against")
        .says("--compare");
    project.gridbench("run quick --against first").exits(2).says("checkout of gridbench");

    let shallow = "git clone --quiet --depth 1 file://$PWD ../shallow && cd ../shallow";
    project
        .shell(&format!("{shallow} && \"$G\" run bench/r.toml --against HEAD~2"))
        .exits(2)
        .says("shallow clone");
    project.shell("cd ../shallow && \"$G\" run bench/r.toml --against HEAD --rounds 1 --threshold 900% --out ../out").exits(0);
    project
        .shell(
            "rm -rf .git && GIT_CEILING_DIRECTORIES=$PWD/.. \"$G\" run bench/r.toml --against HEAD",
        )
        .exits(2)
        .says("in no git repository");
}

#[test]
fn a_solver_that_names_the_working_tree_is_refused() {
    let project = Project::new();
    let line = "run bench/r.toml --against HEAD --external \"fixed=sh $PWD/mine.sh\"";
    project.gridbench(line).exits(2).says("at every commit");
}

#[test]
fn submodules_are_checked_out_too_or_refused_by_name() {
    let project = Project::new();
    project.0.write("library/echo.sh", "echo $x");
    let add = "git -c protocol.file.allow=always submodule --quiet add ../library lib";
    let library = "(cd ../library && git init --quiet && git add . && git commit --quiet -m one)";
    project.shell(&format!("{library} && {add}")).exits(0);
    project.commit("with-lib", "#!/bin/sh\nread x; . ../lib/echo.sh\n");
    project.gridbench(&format!("run bench/r.toml --against HEAD {GATE} --out ../out")).exits(0);
    assert!(columns(&project.0.rows(), "verdict").iter().all(|verdict| verdict == "confirmed"));

    project.shell("git submodule --quiet deinit lib && rm -r ../cache").exits(0);
    project.gridbench("run bench/r.toml --against HEAD").exits(2).says("the submodule lib");
}

#[test]
fn bisect_skips_what_does_not_build_and_names_the_guilty_commit() {
    let project = Project::new();
    let history = [FAST, FAST, BROKEN, FAST, SLOW, SLOW, SLOW];
    let hashes = Vec::from_iter(
        history.iter().zip(1..).map(|(solver, n)| project.commit(&format!("c{n}"), solver)),
    );
    let before = project.state();
    // As in a git hook, which must not make the scratch clone's commands reach this repository.
    let hook = "GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index";
    let said =
        project.shell(&format!("{hook} \"$G\" bisect bench/r.toml first..c6 {GATE} --format json"));
    let said = said.exits(3).says("on 1 case").says("does not build: c3");
    let found: serde_json::Value = serde_json::from_str(&said.stdout).unwrap();
    assert_eq!(
        [&found["culprit"], &found["against"], &found["case"]],
        [&hashes[4][..], &hashes[3][..], "large"]
    );
    assert!(found["ratio"].as_f64().unwrap() > 4.0, "{found}");
    project.gridbench(&format!("bisect bench/r.toml first..c4 {GATE}")).exits(0);
    assert_eq!(project.state(), before);
}

#[test]
fn bisect_finds_a_wrong_answer_and_owns_up_to_a_commit_that_it_could_not_try() {
    let project = Project::new();
    let broken = project.commit("broken", BROKEN);
    let wrong = project.commit("wrong", "#!/bin/sh\necho 42\n");
    project.commit("later", "#!/bin/sh\necho 42\n");
    let bisect =
        |range: &str| project.gridbench(&format!("bisect bench/r.toml {range} --rounds 1 {GATE}"));
    bisect("first..")
        .exits(3)
        .says(&wrong)
        .says("wrong answer")
        .says(&format!("may also be {}", &broken[..12]));
    bisect("wrong..later").exits(2).says("fails in the same way");
}

#[test]
fn an_interrupted_or_killed_bisection_leaves_the_repository_as_it_was() {
    let project = Project::new();
    project.commit("hangs", "#!/bin/sh\necho > \"$BUILD_LOG.started\"; sleep 600\n");
    let before = project.state();
    for stop in [Signal::INT, Signal::KILL] {
        project.0.shell("rm -f builds.started; mkdir -p temp").exits(0);
        let mut command = project.0.command("bisect repo/bench/r.toml first..hangs");
        for (name, path) in
            [("XDG_CACHE_HOME", "cache"), ("BUILD_LOG", "builds"), ("TMPDIR", "temp")]
        {
            command.env(name, project.0.path(path));
        }
        let child = Folder::spawn(command);
        project.0.await_lines("builds.started", 1);
        assert_eq!(signal(child, stop).code, (stop == Signal::INT).then_some(130));
        await_that("the scratch files are gone", || {
            project.0.path("temp").read_dir().unwrap().count() == 0
        });
        assert_eq!(project.state(), before);
    }
}

#[test]
fn nights_pass_fail_with_the_guilty_commit_and_pass_again_once_it_is_accepted() {
    let project = Project::new();
    let night = || project.gridbench(&format!("nightly bench/r.toml --store ../store {GATE}"));
    let accepted = || project.0.read("store/accepted").trim().to_owned();
    night().exits(0).says("compared with itself");
    let unrelated = project.commit("unrelated", FAST);
    project.0.write("repo/mine.sh", BROKEN);
    night().exits(0);
    assert_eq!(accepted(), unrelated, "uncommitted changes are not built");

    project.commit("innocent", FAST);
    let guilty = project.commit("guilty", SLOW);
    let head = project.commit("bystander", SLOW);
    night().exits(3).says(&guilty).says("--accept");
    assert_eq!(accepted(), unrelated);

    let locked = "flock ../store/lock \"$G\" nightly bench/r.toml --store ../store";
    project.shell(locked).exits(2).says("another night");
    project.gridbench("nightly bench/r.toml --store ../store --accept").exits(0);
    night().exits(0);
    assert_eq!(accepted(), head);
    let runs = project.0.shell("ls store/runs").stdout;
    assert_eq!(runs.lines().count(), 4);
    assert_eq!(project.0.read("store/pin").lines().next(), runs.lines().last());
    assert!(project.0.read("store/history.md").contains("4 runs"));
    assert!(
        project.0.path("store/latest/run.json").exists()
            && project.0.path("store/report/index.html").exists()
    );
}

#[test]
fn a_night_that_fails_does_not_become_the_pin() {
    let project = Project::new();
    let night = || project.gridbench(&format!("nightly bench/r.toml --store ../store {GATE}"));
    night().exits(0);
    let first = project.0.read("store/pin");
    project.gridbench("nightly bench/r.toml --store ../store --accept").exits(0);
    project.commit("slow", SLOW);
    night().exits(3);
    assert_eq!(project.0.read("store/pin"), first);
}

#[test]
fn a_store_of_format_1_goes_on_working() {
    let project = Project::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1");
    let layout = format!(
        "mkdir -p store/runs store/builds store/source && cp -r '{fixtures}/run' store/runs/old-night
        ln -s runs/old-night store/latest && echo old-night > store/pin && touch store/lock store/builds/0-0"
    );
    project.0.shell(&layout).exits(0);
    project.0.write("store/accepted", project.hash("first") + "\n");
    project.commit("slow", SLOW);
    project.gridbench(&format!("nightly bench/r.toml --store ../store {GATE}")).exits(3);
    assert_eq!(project.0.read("store/pin"), "old-night\n");
    assert!(project.0.read("store/history.md").contains("2 runs"));
}

/// A real build of gridbench takes minutes, so this package of the same name passes every call on
/// to the binary under test, after it has noted which source it was built from and its file's name.
fn stand_in(version: &str) -> String {
    format!(
        "use std::os::unix::process::CommandExt;
        fn main() {{
            let own = std::env::current_exe().unwrap();
            let name = own.file_name().unwrap().to_str().unwrap();
            std::fs::write(format!(\"{{}}.{version}.{{name}}\", env!(\"BUILD_LOG\")), \"\").unwrap();
            panic!(\"{{}}\", std::process::Command::new({GRIDBENCH:?}).args(std::env::args().skip(1)).exec());
        }}"
    )
}

#[test]
fn in_a_checkout_of_gridbench_the_built_in_solvers_are_built_for_both_sides() {
    let project = Project::new();
    project.0.write("repo/Cargo.toml", "[package]\nname = 'gridbench'\nedition = '2021'");
    project.0.write("repo/src/main.rs", stand_in("old"));
    project.0.write("repo/scripts/nightly.sh", include_str!("../../scripts/nightly.sh"));
    project.shell("cargo generate-lockfile --offline").exits(0);
    let old = project.commit("old", FAST);
    project.0.write("repo/src/main.rs", stand_in("edited"));
    let shell = |line: &str| project.shell(&format!("unset CARGO_TARGET_DIR; {line}"));
    // Two rounds leave every case in doubt, and this threshold settles it on the first fresh ones.
    let options = "--filter maze-n10- --solver fast --rounds 2 --threshold 10000%";
    shell(&format!("\"$G\" run quick --against old {options} --out ../out")).exits(0);
    let layouts = project.0.info()["layouts"].as_u64().unwrap();
    if cfg!(target_arch = "x86_64") {
        assert_eq!(layouts, 16, "Rust links with lld here");
    }
    for side in ["old", "edited"] {
        let ran = |name: &str| project.0.path(&format!("builds.{side}.{name}")).exists();
        assert!(ran("gridbench") && (1..=layouts).all(|seed| ran(&format!("layout-{seed}"))));
    }
    let info = project.0.info();
    assert_eq!((&info["baseline"]["commit"], &info["dirty"]), (&old[..].into(), &true.into()));
    assert_ne!(info["binary_sha256"], info["baseline"]["binary_sha256"]);

    let builds_after_another_run = |out: &str| {
        shell(&format!("\"$G\" run quick --against old {options} --out ../{out}")).exits(0);
        let builds = project.0.path("cache/gridbench/repositories/*/builds/*/done");
        glob::glob(builds.to_str().unwrap()).unwrap().count()
    };
    assert_eq!(builds_after_another_run("same-edit"), 2);
    project.0.write("repo/src/main.rs", stand_in("edited-again"));
    assert_eq!(builds_after_another_run("new-edit"), 3);
    assert!(project.0.path("builds.edited-again.gridbench").exists());

    let nightly = "cd .. && bash repo/scripts/nightly.sh --store store";
    shell(&format!("{nightly} --suite quick -- {options}")).exits(0);
    assert_eq!(project.0.read("store/accepted").trim(), old);
    shell(&format!("{nightly} --accept first")).exits(0);
    assert_eq!(project.0.read("store/accepted").trim(), project.hash("first"));
}

#[test]
fn a_revision_is_built_again_when_the_solvers_environment_changes() {
    let project = Project::new();
    for (run, level) in ["1", "1", "2"].into_iter().enumerate() {
        project.0.write("repo/bench/r.toml", format!("{RECIPE}\nenv = {{ LEVEL = '{level}' }}"));
        let options = format!("{GATE} --out ../{run}");
        project.gridbench(&format!("run bench/r.toml --against first {options}")).exits(0);
    }
    assert_eq!(project.0.read("builds").lines().count(), 3 + 2, "the old side is built twice");
}
