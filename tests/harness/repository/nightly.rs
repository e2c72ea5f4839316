//! `nightly` and its store.

use super::{BROKEN, FAST, NOISY, Project, SLOW, costing};

#[test]
fn nights_pass_fail_with_the_guilty_commit_and_pass_again_once_it_is_accepted() {
    let project = Project::new();
    project.night().exits(0).says("compared with itself");
    let unrelated = project.commit("unrelated", &costing(FAST));
    project.0.write("repo/mine.sh", BROKEN);
    project.night().exits(0);
    assert_eq!(project.accepted(), unrelated, "uncommitted changes are not built");

    project.commit("innocent", &costing(FAST));
    let guilty = project.commit("guilty", &costing(SLOW));
    let head = project.commit("bystander", &costing(SLOW));
    project.night().exits(3).says(&guilty).says("--accept");
    assert_eq!(project.accepted(), unrelated);

    let locked = "flock ../store/lock \"$G\" nightly bench/r.toml --store ../store";
    project.shell(locked).exits(2).says("another night");
    project.gridbench("nightly bench/r.toml --store ../store --accept").exits(0);
    project.night().exits(0);
    assert_eq!(project.accepted(), head);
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
    project.night().exits(0);
    let first = project.0.read("store/pin");
    project.gridbench("nightly bench/r.toml --store ../store --accept").exits(0);
    project.commit("slow", &costing(SLOW));
    project.night().exits(3);
    assert_eq!(project.0.read("store/pin"), first);
}

#[test]
fn a_night_that_cannot_rule_out_a_slowdown_keeps_the_accepted_commit() {
    let project = Project::new();
    project.night().exits(0);
    project.commit("noisy", &costing(NOISY));
    project
        .gridbench("nightly bench/r.toml --store ../store --follow-up-budget 1ms")
        .exits(0)
        .says("stays the accepted commit");
    assert_eq!(project.accepted(), project.hash("first"));
}

#[test]
fn an_old_night_that_is_run_again_moves_nothing() {
    let project = Project::new();
    let faster = project.commit("faster", &costing(20));
    project.night().exits(0);
    let pin = project.0.read("store/pin");
    project.shell("git checkout --quiet first").exits(0);
    project.night().exits(0).says("A later commit is accepted");
    assert_eq!((project.accepted(), project.0.read("store/pin")), (faster, pin));
}

#[test]
fn a_night_after_a_force_push_still_fails_and_names_the_commit() {
    let project = Project::new();
    project.night().exits(0);
    project.commit("dropped", &costing(FAST));
    project.night().exits(0);
    project.shell("git reset --quiet --hard first && git tag --delete dropped").exits(0);
    let guilty = project.commit("guilty", &costing(SLOW));
    project.night().exits(3).says(&guilty);

    project.shell("git reflog expire --expire=now --all && git gc --quiet --prune=now").exits(0);
    project.night().exits(3).says("accepted commit is gone").says(&guilty);
    project.0.write("store/accepted", "");
    project.night().exits(3);
}

#[test]
fn a_folder_with_the_users_own_files_is_no_store() {
    let project = Project::new();
    project.0.write("store/history.md", "my notes");
    project.night().exits(2).says("history.md");
    assert_eq!(project.0.read("store/history.md"), "my notes");
}

#[test]
fn a_store_of_format_1_goes_on_working() {
    let project = Project::new();
    let store = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1/store");
    project
        .0
        .shell(&format!("cp -r '{store}' store && ln -s runs/$(cat store/pin) store/latest"))
        .exits(0);
    let pin = project.0.read("store/pin");
    project.0.write("store/accepted", project.hash("first") + "\n");
    project.commit("slow", &costing(SLOW));
    project.gridbench("nightly bench/r.toml --store ../store").exits(3);
    assert_eq!(project.0.read("store/pin"), pin);
    assert!(project.0.read("store/history.md").contains("3 runs"));
}
