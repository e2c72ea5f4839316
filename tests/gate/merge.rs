//! `merge`.

use super::*;

fn sharded() -> Scratch {
    let scratch = Scratch::new();
    scratch.expect(0, "run suite.toml --shard 0/2 --out a");
    scratch.expect(0, "run suite.toml --shard 1/2 --out b");
    scratch
}

#[test]
fn merged_shards_make_the_whole_run() {
    let scratch = sharded();
    scratch.amend("b", "host", json!("second"));
    fs::create_dir_all(scratch.at("b/failures/some")).unwrap();
    fs::write(scratch.at("b/failures/some/input"), "kept").unwrap();
    scratch.expect(0, "merge b a --out merged");

    let executions = |run: &str| {
        let key = |row: Row| ["input_sha256", "solver", "round", "work"].map(|c| row[c].clone());
        let mut keys: Vec<_> =
            scratch.rows(&format!("{run}/timings.csv")).into_iter().map(key).collect();
        keys.sort();
        keys
    };
    assert_eq!(executions("merged"), executions("old"));
    let info = scratch.info("merged");
    assert_eq!(info["suite"], scratch.info("old")["suite"]);
    assert_eq!(info["shards"][1]["host"], "second");
    let samples = |run: &str| scratch.rows(&format!("{run}/calibration.csv")).len();
    assert_eq!(samples("merged"), samples("a") + samples("b"));
    assert_eq!(scratch.rows("merged/summary.csv").len(), 6);
    assert_eq!(fs::read(scratch.at("merged/failures/some/input")).unwrap(), b"kept");
}

#[test]
fn merge_refuses_shards_that_do_not_make_one_run() {
    let scratch = sharded();
    scratch.expect(0, "run suite.toml --shard 1/2 --seed 77 --out other");
    scratch.says(2, "merge a --out merged", "shard 1/2 is missing");
    scratch.says(2, "merge a b a --out merged", "shard 0/2 is repeated");
    scratch.says(2, "merge a other --out merged", "their seeds differ");
    scratch.says(2, "merge a old --out merged", "old is not a shard");
    scratch.says(2, "merge a b --out old", "never overwritten");
    scratch.amend("b", "binary_sha256", json!("0"));
    scratch.says(2, "merge a b --out merged", "the gridbench binary differs");
    scratch.amend("b", "complete", json!(false));
    scratch.says(2, "merge a b --out merged", "b is incomplete");
    assert!(!scratch.at("merged").exists());
}
