//! `bisect`.

use rustix::process::Signal;

use super::{BROKEN, CRASHES, FAST, NOISY, Project, RECIPE, SLOW, WRONG, costing};
use crate::support::{Folder, await_that, signal};

#[test]
fn bisect_skips_what_does_not_build_and_names_the_guilty_commit() {
    let project = Project::new();
    let (fast, slow) = (&*costing(FAST), &*costing(SLOW));
    let history = [fast, fast, BROKEN, fast, slow, slow, slow];
    let hashes = Vec::from_iter(
        history.iter().zip(1..).map(|(solver, n)| project.commit(&format!("c{n}"), solver)),
    );
    let before = project.state();
    // As in a git hook, which must not make the scratch clone's commands reach this repository.
    let hook = "GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index";
    let said = project.shell(&format!("{hook} \"$G\" bisect bench/r.toml first..c6 --format json"));
    let said = said.exits(3).says("on 1 case").says("does not build: c3");
    let found: serde_json::Value = serde_json::from_str(&said.stdout).unwrap();
    assert_eq!(
        [&found["culprit"], &found["against"], &found["case"]],
        [&hashes[4][..], &hashes[3][..], "large"]
    );
    assert!((found["ratio"].as_f64().unwrap() - 5.0).abs() < 0.01, "{found}");
    project.gridbench("bisect bench/r.toml first..c4").exits(0);
    assert_eq!(project.state(), before);
}

#[test]
fn bisect_finds_a_wrong_answer_and_owns_up_to_a_commit_that_it_could_not_try() {
    let project = Project::new();
    let broken = project.commit("broken", BROKEN);
    let wrong = project.commit("wrong", WRONG);
    project.commit("later", WRONG);
    let bisect =
        |range: &str| project.gridbench(&format!("bisect bench/r.toml {range} --rounds 1"));
    bisect("first..")
        .exits(3)
        .says(&wrong)
        .says("wrong answer")
        .says(&format!("may also be {}", &broken[..12]));
    bisect("wrong..later").exits(2).says("fails in the same way");
}

#[test]
fn bisect_passes_over_failures_that_the_bad_end_does_not_have() {
    let project = Project::new();
    let (fast, slightly, slow) = (&*costing(FAST), &*costing(130), &*costing(SLOW));
    for (n, solver) in [CRASHES, CRASHES, CRASHES, slightly, fast, slow].iter().enumerate() {
        project.commit(&format!("c{n}"), solver);
    }
    assert_eq!(project.culprit("first.."), "c5");
}

#[test]
fn bisect_skips_a_commit_that_writes_no_output_file() {
    let project = Project::new();
    project.0.write("repo/bench/r.toml", format!("{RECIPE}\noutput = '{{tmp}}/out'"));
    project.shell("sed -i 's|./mine|./mine {tmp}/out|' bench/r.toml").exits(0);
    let writing = |solver: &str| solver.replacen('\n', "\nexec > $1\n", 1);
    project.commit("good", &writing(&costing(FAST)));
    project.commit("wrong", &writing(WRONG));
    project.commit("silent", &costing(FAST));
    project.commit("last", &writing(WRONG));
    assert_eq!(project.culprit("good..last"), "wrong");
}

#[test]
fn an_old_side_that_lacks_an_untracked_file_is_told_how_to_get_it() {
    let project = Project::new();
    project.0.write("repo/data", "1\n");
    let said = project.gridbench("run --external 'it=cat data' --against first --out ../out");
    said.exits(4).says("only the files of its commit").says("out/failures");
}

#[test]
fn bisect_calls_no_commit_good_that_may_have_the_slowdown() {
    let project = Project::new();
    let noisy = project.commit("noisy", &costing(NOISY));
    project.commit("slow", &costing(130));
    let said = project.gridbench("bisect bench/r.toml first.. --follow-up-budget 1ms").exits(3);
    said.says("is unsettled: noisy").says(&format!("may also be {}", &noisy[..12]));
}

#[test]
fn bisect_blames_a_merged_branch_only_for_what_it_did_itself() {
    let project = Project::new();
    let solver = costing("$(($(cat ../main) + $(cat ../side)))");
    let set = |file: &str, cost: u32, tag: &str| {
        project.0.write(&format!("repo/{file}"), cost.to_string());
        let line =
            format!("git add --all && git commit --quiet --allow-empty -m {tag} && git tag {tag}");
        project.shell(&line).exits(0);
    };
    project.0.write("repo/mine.sh", solver);
    project.0.write("repo/side", "0");
    set("main", 1000, "fork");
    set("main", 100, "speed-up");
    project.shell("git checkout --quiet fork").exits(0);
    for (cost, tag) in [(0, "s1"), (0, "s2"), (0, "s3"), (900, "guilty"), (900, "s5")] {
        set("side", cost, tag);
    }
    let merge = |tip| format!("git checkout --quiet speed-up && git merge --quiet --no-edit {tip}");
    project.shell(&merge("s5")).exits(0);
    assert_eq!(project.culprit("speed-up.."), "guilty");
    project.shell(&merge("s3")).exits(0);
    set("main", 500, "undone");
    assert_eq!(project.culprit("speed-up.."), "undone");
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
