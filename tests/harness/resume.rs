//! Nothing is lost, and nothing is done twice.

use rustix::process::Signal;

use crate::support::{BOARD, Folder, RIGHT, columns, signal, sorted};

const RUN: &str = "run --input in --external 'it=sh it.sh' --solver layered --rounds 10 --time-limit 10m --out out";

/// Three boards and a solver that hangs on its seventh call and later, until the file `go` exists.
fn folder() -> Folder {
    let folder = Folder::new();
    ["a", "b", "c"].iter().for_each(|name| folder.write(&format!("in/{name}.in"), BOARD));
    folder.write(
        "it.sh",
        format!("echo >> calls; [ -e go ] || [ $(wc -l < calls) -lt 7 ] || sleep 600; {RIGHT}"),
    );
    folder
}

fn resumes_to_the_whole(folder: &Folder) {
    let before = folder.read("out/timings.csv");
    folder.write("go", "");
    folder.run(&format!("{RUN} --resume")).exits(0);
    assert!(
        folder
            .read("out/timings.csv")
            .starts_with(&before[..before.rfind('\n').map_or(0, |end| end + 1)])
    );
    let every = |case| {
        ["it", "layered"]
            .map(|solver| (0..10).map(move |round| format!("{case} {solver} {round} confirmed")))
    };
    let expected: Vec<String> = ["a", "b", "c"].into_iter().flat_map(every).flatten().collect();
    assert_eq!(sorted(columns(&folder.rows(), "case solver round verdict")), expected);
    assert_eq!(folder.info()["complete"], true);
}

#[test]
fn a_stopped_run_keeps_its_rows_and_resumes() {
    for stop in [Signal::INT, Signal::KILL] {
        let folder = folder();
        let runner = folder.start(&format!("{RUN} --jobs 1"));
        folder.await_lines("calls", 7);
        assert!(folder.rows().len() >= 12, "rows reach the disk as they finish");
        signal(runner, stop);
        assert_eq!(folder.info()["complete"], false);
        resumes_to_the_whole(&folder);
    }
}

#[test]
fn a_file_torn_anywhere_resumes() {
    let folder = folder();
    folder.write("go", "");
    folder.run(RUN).exits(0);
    let whole = folder.read("out/timings.csv");
    for length in [whole.len(), whole.len() - 1, whole.len() / 2, 30, 0] {
        folder.write("out/timings.csv", &whole[..length]);
        resumes_to_the_whole(&folder);
    }
}

#[test]
fn a_full_disk_is_an_error_and_the_run_resumes() {
    let folder = folder();
    folder.write("go", "");
    folder
        .shell(&format!("ulimit -f 8; exec \"$G\" {RUN}"))
        .exits(2)
        .says("cannot write out/timings.csv");
    assert!(folder.read("out/timings.csv").ends_with('\n'));
    resumes_to_the_whole(&folder);
}

#[test]
fn resume_refuses_another_suite_solver_or_binary() {
    let folder = folder();
    folder.write("go", "");
    folder.run(RUN).exits(0);
    let stored = folder.read("out/timings.csv");
    folder.run(&format!("{RUN} --resume --memory-limit 1GiB")).exits(2).says("different suite");
    folder
        .shell(&format!("cp \"$G\" other; echo >> other; ./other {RUN} --resume"))
        .exits(2)
        .says("different gridbench binary");
    folder.write("it.sh", RIGHT);
    folder.run(&format!("{RUN} --resume")).exits(2).says("script of `it` has changed");
    folder.write("in/a.in", "2\nPK\n..\n");
    folder.run(&format!("{RUN} --resume")).exits(2).says("different suite");
    assert_eq!(folder.read("out/timings.csv"), stored);
}

#[test]
fn a_run_is_neither_shared_nor_overwritten() {
    let folder = folder();
    let runner = folder.start(RUN);
    folder.await_lines("calls", 7);
    let second = folder.run(&format!("{RUN} --resume"));
    signal(runner, Signal::INT).exits(130).says("--resume");
    second.exits(2).says("another run is using out");
    let stored = folder.read("out/timings.csv");
    folder.run(RUN).exits(2).says("already holds a run");
    assert_eq!(folder.read("out/timings.csv"), stored);
}

#[test]
fn resume_without_a_folder_finds_the_unfinished_run() {
    let (folder, line) = (folder(), RUN.replace("--out out", ""));
    folder.run(&format!("{line} --resume")).exits(2).says("no unfinished run");
    let runner = folder.start(&line);
    folder.await_lines("calls", 7);
    signal(runner, Signal::KILL);
    folder.write("go", "");
    folder.run(&format!("{line} --resume")).exits(0);
    assert_eq!(folder.shell("cat results/*/timings.csv").stdout.lines().count(), 61);
}

#[test]
fn a_resumed_run_remembers_a_timeout() {
    let folder = Folder::new();
    folder.write("r.toml", "[[cases]]\npuzzle = 'bomberman'\nfamily = 'empty'\nsizes = [4, 8]");
    let line =
        "run r.toml --external 'it=sleep 600' --rounds 2 --time-limit 50ms --out out --resume";
    folder.run(line).exits(1);
    folder.shell("head -n 2 out/timings.csv > cut; mv cut out/timings.csv").exits(0);
    folder.run(line).exits(1);
    assert_eq!(columns(&folder.rows(), "outcome"), ["timeout", "skipped", "skipped", "skipped"]);
}
