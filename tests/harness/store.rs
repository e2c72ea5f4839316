//! A run knows what made it, and every verb that writes can be stopped and repeated.

use crate::support::{Folder, columns, sorted};

/// The task is to echo the input. `extra` follows the `[task]` table's last line.
fn echo_task(extra: &str) -> Folder {
    let folder = Folder::new();
    folder.write("generate.sh", "echo $1 $2");
    folder.write("reference.sh", "cat");
    folder.write("check.sh", "cmp -s $2 $3");
    folder.write("mine.sh", "cat");
    let recipe = format!(
        "rounds = 2\ntime-limit = '60s'\n[[cases]]\nsizes = [1, 2, 3, 4]
        [task]\nname = 't'\ngenerator = 'sh generate.sh'\nreference = 'sh reference.sh'
        checker = 'sh check.sh'\n[[solvers]]\nname = 'mine'\ncommand = 'sh mine.sh'\n{extra}"
    );
    folder.write("t.toml", recipe);
    folder
}

const PROGRAMS: [(&str, &str); 4] = [
    ("generate.sh", "generator"),
    ("reference.sh", "reference"),
    ("check.sh", "checker"),
    ("mine.sh", "mine"),
];

#[test]
fn a_program_that_changed_is_refused_by_resume_and_by_merge() {
    let folder = echo_task("");
    folder.run("run t.toml --shard 0/2 --out a").exits(0);
    for (script, name) in PROGRAMS {
        let before = folder.read(script);
        folder.write(script, format!("{before}\n# edited"));
        folder.run("run t.toml --shard 0/2 --out a --resume").exits(2).says(name).says("changed");
        folder.run(&format!("run t.toml --shard 1/2 --out {name}")).exits(0);
        folder.run(&format!("merge a {name} --out m")).exits(2).says(name).says("differs");
        folder.write(script, before);
    }
    folder.run("run t.toml --shard 0/2 --out a --resume").exits(0);
}

#[test]
fn a_program_that_changes_during_a_run_stops_it() {
    for (script, name) in PROGRAMS {
        let folder = echo_task("");
        let edit = format!("cp {script} new; echo '# edited' >> new; mv new {script}");
        folder.write("mine.sh", format!("read n s; [ $n = 3 ] && {{ {edit}; }}; echo $n $s"));
        folder.run("run t.toml -j1 --out out").exits(2).says(name).says("changed during the run");
        assert_eq!(sorted(columns(&folder.rows(), "size")), ["1", "1", "2", "2"]);
    }
}

#[test]
fn a_rebuild_that_gives_the_same_bytes_is_no_change() {
    let folder = echo_task("");
    folder.write("mine.sh", "cp mine.sh new; mv new mine.sh; cat");
    folder.run("run t.toml -j1 --out out").exits(0);
}

#[test]
fn a_run_that_is_resumed_elsewhere_names_both_machines() {
    let folder = echo_task("");
    folder.run("run t.toml --out out").exits(0);
    let mut info = folder.info();
    let here = std::mem::replace(&mut info["host"], "first-node".into());
    folder.write("out/run.json", info.to_string());
    folder.run("run t.toml --out out --resume").exits(0).says("another machine, first-node");
    let info = folder.info();
    assert_eq!((&info["host"], &info["resumed_on"][0]["host"]), (&"first-node".into(), &here));
}

#[test]
fn a_wrong_answer_that_was_seen_once_stays_wrong() {
    let folder = echo_task("");
    folder.write("mine.sh", "mkdir once 2> /dev/null && echo rare; cat");
    folder.run("run t.toml -j2 --out out").exits(1).says("--jobs 1 tells which");
    folder.run("run t.toml -j1 --out out --resume").exits(1);
    assert_eq!(sorted(columns(&folder.rows(), "verdict"))[6..], ["confirmed", "invalid"]);
    folder.shell("grep -r rare out/failures").exits(0);
}

#[test]
fn a_reference_that_another_job_disturbed_blames_no_solver() {
    let folder = echo_task("");
    // Wrong once during the run, as when another job has just overwritten its scratch file.
    folder.write("reference.sh", "[ -e out ] && mkdir once 2> /dev/null && echo clobbered; cat");
    folder.run("run t.toml -j2 --out out").exits(2).says("use --jobs 1");
    folder.run("run t.toml -j1 --out out --resume").exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"; 8]);
}

#[test]
fn merge_holds_the_whole_suite_to_an_expected_failure() {
    for (script, code) in [("cat", 1), ("read n s; [ $n = 4 ] || echo $n $s", 0)] {
        let folder = echo_task("expect = [{ outcome = 'wrong' }]");
        folder.write("mine.sh", script);
        folder.run("run t.toml --out whole").exits(code);
        folder.run("run t.toml --shard 0/2 --out a").exits(0);
        folder.run("run t.toml --shard 1/2 --out b").exits(0);
        folder.run("merge a b --out merged").exits(code);
    }
}

#[test]
fn merge_gives_the_gates_verdict_as_run_does() {
    let folder = echo_task("");
    folder.write("work.sh", "cat; echo gridbench: work=$1 >&2");
    let solvers = "--external 'old=sh work.sh 1' --external 'new=sh work.sh 2'";
    let gate = format!("run t.toml {solvers} --compare old,new --metric work");
    folder.run(&format!("{gate} --shard 0/2 --out a")).exits(3);
    folder.run(&format!("{gate} --shard 1/2 --out b")).exits(3);
    folder.run("merge a b --out merged").exits(3).says("Regression");
}

#[test]
fn a_stopped_merge_is_repeated_and_out_may_be_the_working_folder_or_a_link() {
    let folder = echo_task("");
    folder
        .shell("mkdir a real && ln -s real b && cd a && \"$G\" run ../t.toml --shard 0/2 --out .")
        .exits(0);
    folder.run("run t.toml --shard 1/2 --out b").exits(0);
    folder
        .shell("mkdir target && ln -s target out && ulimit -f 20 && \"$G\" merge a b --out out")
        .exits(2);
    assert_eq!(folder.info()["complete"], false);
    folder.shell("cd out && \"$G\" merge ../a ../b --out .").exits(0);
    assert_eq!((folder.rows().len(), &folder.info()["complete"]), (8, &true.into()));
    assert!(folder.path("out").is_symlink() && folder.path("target/report/index.html").exists());
    assert_eq!(folder.shell("find . -name '.draft*'").stdout, "");
    folder.run("merge a b --out out").exits(2).says("never overwritten");
}

#[test]
fn generate_leaves_no_false_manifest_and_no_stale_input() {
    let folder = echo_task("");
    let inputs = || folder.shell("cd d && find . -type f ! -name '.*' | sort | xargs").stdout;
    folder.run("generate t.toml --out d").exits(0);
    folder.write("d/t/mine.in", "my own");
    folder.write("d/t/generated-n4-s1.in", "edited");

    folder.write("generate.sh", "[ $1 != 3 ] && echo other $1 $2");
    folder.run("generate t.toml -j1 --seed 2 --out d").exits(2);
    assert!(!folder.path("d/manifest.csv").exists());

    folder.write("t.toml", folder.read("t.toml").replace("1, 2, 3, 4", "1"));
    folder.run("generate t.toml --out d").exits(0);
    assert_eq!(
        inputs(),
        "./manifest.csv ./t/generated-n1-s1.in ./t/generated-n4-s1.in ./t/mine.in\n"
    );
}

#[test]
fn a_refuted_row_loses_its_time_even_if_the_run_is_killed_before_its_end() {
    let folder = echo_task("");
    folder.run("run t.toml -j1 --out out").exits(0);
    // What a run leaves behind if it is killed just after it has amended its first row.
    let timings = folder.read("out/timings.csv");
    let first_row = Vec::from_iter(timings.lines().take(2)).join("\n") + "\n";
    folder.write("out/amendments.csv", first_row.replace(",confirmed,", ",suboptimal,"));
    let exported = folder.run("export out --format bencher").exits(0).stdout;
    assert!(!exported.contains("-n1-") && exported.contains("-n2-"), "{exported}");

    folder.run("run t.toml -j1 --out out --resume").exits(1);
    assert_eq!((folder.rows().len(), &*folder.rows()[0]["verdict"]), (8, "suboptimal"));
    assert!(!folder.path("out/amendments.csv").exists());
}
