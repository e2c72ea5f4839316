//! The main job.

use std::collections::HashSet;

use crate::support::{Folder, GRIDBENCH, columns, sorted};

fn with_suite() -> Folder {
    let folder = Folder::new();
    let recipe = "rounds = 3\ntime-limit = '60s'
        [[cases]]\npuzzle = 'bomberman'\nfamilies = ['random', 'maze']\nsizes = [6, 20]\nsolvers = ['naive', 'segments', 'layered']
        [[cases]]\npuzzle = 'boggle'\ntexts = ['ABCADBECDE']\nsolvers = ['naive', 'dp']";
    folder.write("r.toml", recipe);
    folder
}

#[test]
fn a_run_stores_one_confirmed_row_an_execution() {
    let folder = with_suite();
    let said = folder
        .run("run r.toml --out out")
        .exits(0)
        .says("Results: out")
        .says("out/report/index.html");
    let others = said.stderr.lines().filter(|line| !line.contains("the machine was busy"));
    assert_eq!(Vec::from_iter(others), [""; 0], "no progress bar without a terminal");
    let contract = "puzzle,family,case,size,seed,input_sha256,solver,build,round,scope,outcome,verdict,objective,\
        lower_bound,wall_ns,cpu_ns,iterations,peak_rss_bytes,work,note";
    assert!(folder.read("out/timings.csv").starts_with(contract));
    let rows = folder.rows();
    assert_eq!(
        columns(&rows, "build scope outcome verdict"),
        ["current solve finished confirmed"; 42]
    );
    assert_eq!(HashSet::<_>::from_iter(columns(&rows, "case solver round")).len(), 42);
    assert_eq!(
        HashSet::<_>::from_iter(columns(&rows, "case solver work")).len(),
        14,
        "work is deterministic"
    );
    assert!(
        rows.iter().all(|row| !row["note"].ends_with(&row["solver"])
            && row["wall_ns"].parse::<u64>().unwrap() > 0)
    );
    assert!(rows.iter().any(|row| row["iterations"] != "1"), "short solves are batched");
    assert_eq!(folder.csv("out/summary.csv").len(), 14);
    let info = folder.info();
    assert_eq!((&info["complete"], &info["suite"]["executions"]), (&true.into(), &42.into()));

    folder.run("generate r.toml --out d").exits(0);
    let hashes = |rows: &[_]| HashSet::<_>::from_iter(columns(rows, "puzzle case input_sha256"));
    assert_eq!(hashes(&rows), hashes(&folder.csv("d/manifest.csv")));
}

#[test]
fn solvers_alternate_in_an_order_that_the_seed_decides() {
    let folder = Folder::new();
    let order = |seed: u32, out: &str| {
        folder.run(&format!("run --input board.in --solver naive --solver layered --rounds 12 --time-limit 60s --seed {seed} --out {out}")).exits(0);
        columns(&folder.csv(&format!("{out}/timings.csv")), "solver")
    };
    let first = order(1, "a");
    assert_eq!(
        HashSet::<_>::from_iter(first.chunks(2).map(|round| round.join(" "))),
        ["naive layered".into(), "layered naive".into()].into()
    );
    assert_eq!(first, order(1, "b"));
    assert_ne!(first, order(2, "c"));
}

#[test]
fn a_timeout_skips_later_rounds_and_larger_sizes_of_its_family_only() {
    let folder = Folder::new();
    let recipe = "rounds = 2\ntime-limit = '60s'\n[[solvers]]\nname = 'naive'\ntime-limit = '100ms'
        [[cases]]\npuzzle = 'bomberman'\nfamilies = ['maze', 'spiral']\nsizes = [400, 300]\nsolvers = ['naive', 'layered']";
    folder.write("r.toml", recipe);
    folder.run("run r.toml --out out --jobs 4").exits(0);
    let (naive, layered): (Vec<_>, Vec<_>) =
        folder.rows().into_iter().partition(|row| row["solver"] == "naive");
    let expected = ["300 0 timeout ", "300 1 skipped ", "400 0 skipped ", "400 1 skipped "]
        .map(|row| [row; 2])
        .concat();
    assert_eq!(sorted(columns(&naive, "size round outcome wall_ns")), expected);
    assert_eq!(columns(&layered, "verdict"), ["confirmed"; 8]);
}

#[test]
fn a_built_in_solver_is_held_to_the_memory_limit() {
    let folder = Folder::new();
    folder.write("r.toml", "[[cases]]\npuzzle = 'bomberman'\nfamily = 'maze'\nsizes = 2000");
    folder.run("run r.toml --solver segments --rounds 1 --memory-limit 16MiB --time-limit 60s --out out").exits(1);
    assert_eq!(columns(&folder.rows(), "outcome"), ["memory"]);
}

#[test]
fn built_in_solvers_can_be_timed_as_whole_processes() {
    let folder = Folder::new();
    folder.run("run --input board.in --solver layered --scope process --rounds 1 --time-limit 60s --out out").exits(0);
    assert_eq!(columns(&folder.rows(), "scope iterations verdict"), ["process 1 confirmed"]);
}

#[test]
fn a_program_without_threads_is_pinned_to_one_cpu_after_its_first_execution() {
    let folder = Folder::new();
    let script = format!("nproc > cpus; {}", crate::support::RIGHT);
    folder.run_script(&script, "--rounds 2 --time-limit 60s").exits(0);
    assert_eq!(folder.read("cpus"), "1\n");
}

#[test]
fn shards_share_the_cases_evenly_and_keep_each_whole() {
    let folder = with_suite();
    let keys =
        |out: &str| columns(&folder.csv(&format!("{out}/timings.csv")), "puzzle case solver round");
    folder.run("run r.toml --rounds 1 --out whole").exits(0);
    let mut joined = Vec::new();
    for (index, cases) in [2, 2, 1].into_iter().enumerate() {
        folder.run(&format!("run r.toml --rounds 1 --shard {index}/3 --out s{index}")).exits(0);
        let rows = folder.csv(&format!("s{index}/timings.csv"));
        assert!(HashSet::<_>::from_iter(columns(&rows, "case")).len().abs_diff(cases) <= 1);
        joined.extend(keys(&format!("s{index}")));
    }
    assert_eq!(sorted(joined), sorted(keys("whole")));
    folder.run("run r.toml --shard 8/9 --out empty").exits(0);
}

#[test]
fn the_two_builds_of_a_solver_run_back_to_back() {
    let folder = with_suite();
    let line = format!(
        "run r.toml --filter maze-n6 --baseline '{GRIDBENCH}' --threshold 90% --follow-up-budget 1ns --out out"
    );
    folder.run(&line).exits(0);
    let rows = folder.rows();
    assert_eq!(rows.len(), 18);
    for pair in rows.chunks(2) {
        assert_eq!(columns(&pair[..1], "solver round"), columns(&pair[1..], "solver round"));
        assert_eq!(sorted(columns(pair, "build")), ["baseline", "current"]);
    }
    assert_eq!(folder.info()["baseline"]["binary_sha256"], folder.info()["binary_sha256"]);
}

/// A worker of protocol 1, spelled out: every later runner must drive it.
const OLD_WORKER: &str = r#"#!/bin/sh
[ "$1" = worker ] || exit 2
case $2 in
hello) echo '{"protocols":[1],"version":"0.1.0","commit":"abc","compiler":"sh","solvers":{"bomberman":["layered"]}}' ;;
*'"protocol":1'*) printf '{"wall_ns":1,"cpu_ns":1,"iterations":9,"lower_bound":"4","work":1000000}\n4\n2 2\nDPPG\n' ;;
esac
"#;

#[test]
fn a_slowdown_against_an_old_worker_exits_3() {
    let folder = Folder::new();
    // It takes as much memory as the real one, so that only the time is in question.
    let weigh = format!("'{GRIDBENCH}' list > /dev/null; case");
    folder.write_program("old", &OLD_WORKER.replace("\ncase", &format!("\n{weigh}")));
    folder.run("run --input board.in --solver layered --solver naive --baseline ./old --rounds 2 --time-limit 60s --out out").exits(3).says("layered");
    let stages = HashSet::<_>::from_iter(columns(&folder.rows(), "solver build stage"));
    assert!(
        stages.contains("layered baseline 0")
            && !stages.contains("naive baseline 0")
            && !stages.contains("naive current 1"),
        "{stages:?}"
    );
    folder.run("compare out").exits(3);
}

#[test]
fn further_pairs_share_a_core_only_if_both_sides_just_compute() {
    let folder = Folder::new();
    let compute = "for (i = 0; i < 3000000; i++) x += i; print 1";
    let shared_rows = |extra: &str| {
        folder.write("old.awk", format!("BEGIN {{ {compute} }}"));
        folder.write("new.awk", format!("BEGIN {{ {compute}; {extra} }}"));
        let sides = "--external 'old=awk -f old.awk' --external 'new=awk -f new.awk'";
        // One pair decides nothing, so the gate takes more, whatever the verdict then is.
        let gate = "--compare old,new --rounds 1 --threshold 0% --follow-up-budget 3s";
        folder.shell(&format!("rm -rf out; \"$G\" run {sides} {gate} --out out"));
        let rows = columns(&folder.rows(), "stage shared_core");
        assert!(rows.iter().any(|row| row.starts_with("1 ")), "{rows:?}");
        rows.iter().filter(|row| row.ends_with("true")).count()
    };
    assert!((0..5).any(|_| shared_rows("") > 0));
    assert_eq!(shared_rows("print 1 > \"scratch\""), 0);
}

#[test]
fn the_worker_serves_protocol_1() {
    let job = r#"{"protocol":1,"puzzle":"bomberman","solver":"layered","threads":1,"budget_ns":null,"batch_ns":0,"later":1}"#;
    let folder = Folder::new();
    let said = folder.shell(&format!("\"$G\" worker '{job}' < board.in")).exits(0).stdout;
    let (report, answer) = said.split_once('\n').unwrap();
    let report: serde_json::Value = serde_json::from_str(report).unwrap();
    assert_eq!((&report["iterations"], &report["lower_bound"]), (&1.into(), &"4".into()));
    assert!(
        ["wall_ns", "cpu_ns", "work"].iter().all(|field| report[field].is_u64())
            && answer.ends_with("DPPG\n")
    );
    folder.run("worker hello").exits(0).says("\"protocols\":[1");
}

#[test]
fn a_free_job_passes_over_a_case_that_must_wait() {
    let folder = Folder::new();
    // The first case ends only once the last has run.
    let wait = "until [ -e last ]; do sleep 0.01; done";
    folder
        .write("it.sh", format!("read n; case $n in 1) {wait} ;; 3) touch last ;; esac; echo $n"));
    let recipe = "rounds = 1\ntime-limit = '60s'\ntask = { reference = 'cat' }
        solvers = [{ name = 'it', command = 'sh it.sh' }]
        [[cases]]\nname = 'a'\ngenerator = 'echo {size}'\nsizes = [1, 2]
        [[cases]]\nname = 'b'\ngenerator = 'echo {size}'\nsizes = 3";
    folder.write("r.toml", recipe);
    folder.run("run r.toml --out out --jobs 2").exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"; 3]);
}
