//! Whatever a solver does, it gets the right row and leaves nothing behind.

use rustix::process::Signal;

use crate::support::{Folder, RIGHT, Row, await_that, columns, signal, sorted};

/// Starts children that leave the process group and lose their parent, and notes every id.
const ESCAPE: &str = "echo $$ >> pids
setsid sh -c 'echo $$ >> pids; (sleep 600 & echo $! >> pids); exec sleep 600' &
until [ $(wc -l < pids) -ge 3 ]; do sleep 0.01; done";

/// The script's row. A built-in solver shares the run, to show that the batch goes on.
fn row_of(script: &str, options: &str, exit: i32) -> Row {
    let folder = Folder::new();
    folder.write("it.sh", script);
    let recipe = format!(
        "rounds = 1\ntime-limit = '60s'\noutput-limit = '4MiB'
        [[solvers]]\nname = 'it'\ncommand = 'sh it.sh'\n{options}
        [[cases]]\npuzzle = 'bomberman'\ninputs = 'board.in'\nsolvers = ['it', 'layered']"
    );
    folder.write("r.toml", recipe);
    folder.run("run r.toml --out out").exits(exit);
    let (mut its, others): (Vec<Row>, Vec<Row>) =
        folder.rows().into_iter().partition(|row| row["solver"] == "it");
    assert_eq!(columns(&others, "verdict"), ["confirmed"]);
    let row = its.pop().unwrap();
    assert_eq!(row["wall_ns"].is_empty(), row["verdict"] != "confirmed", "{row:?}");
    row
}

#[test]
fn a_hang_is_a_timeout_even_if_it_ignores_signals_or_is_stopped() {
    for script in [
        "sleep 600",
        "trap '' TERM INT HUP; while :; do :; done",
        "kill -STOP $$",
        "exec >&- 2>&-; sleep 600",
    ] {
        let row = row_of(script, "time-limit = '200ms'", 0);
        assert_eq!(
            columns(&[row], "outcome verdict note"),
            ["timeout  over the time limit of 200 ms"]
        );
    }
}

#[test]
fn a_memory_hog_is_stopped_even_if_it_is_a_child() {
    for script in ["exec tail /dev/zero", "tail /dev/zero & sleep 600"] {
        let row = row_of(script, "memory-limit = '48MiB'", 0);
        assert_eq!(row["outcome"], "memory");
        assert!(row["peak_rss_bytes"].parse::<u64>().unwrap() > 48 << 20);
    }
}

#[test]
fn a_built_in_solvers_peak_leaves_out_the_code_of_gridbench() {
    let folder = Folder::new();
    folder.write("r.toml", "[[cases]]\npuzzle = 'bomberman'\nfamily = 'empty'\nsizes = [4, 1000]");
    folder.run("run r.toml --solver layered --rounds 1 --time-limit 60s --out out").exits(0);
    let peaks = columns(&folder.rows(), "peak_rss_bytes");
    let peaks = sorted(peaks.iter().map(|peak| peak.parse::<u64>().unwrap() >> 20).collect());
    assert!(peaks[0] < 2 && peaks[1] > 4, "{peaks:?}");
}

#[test]
fn endless_output_hits_the_output_limit() {
    assert_eq!(row_of("exec yes", "", 1)["outcome"], "output-limit");
}

#[test]
fn megabytes_on_stderr_are_no_fault_and_the_tail_is_kept() {
    let noise = "yes chatter | head -c 8000000 >&2; echo last words >&2";
    assert_eq!(row_of(&format!("{noise}; {RIGHT}"), "", 0)["verdict"], "confirmed");
    let note = &row_of(&format!("{noise}; exit 7"), "", 1)["note"];
    assert!(
        note.starts_with("exit code 7") && note.ends_with("chatter last words") && note.len() < 400,
        "{note}"
    );
}

#[test]
fn a_signal_or_a_failing_exit_is_a_crash_whatever_was_printed() {
    for (end, note) in [
        ("kill -SEGV $$", "killed by signal 11 (SIGSEGV)"),
        ("kill -TERM 0", "killed by signal 15 (SIGTERM)"),
        ("exit 3", "exit code 3"),
    ] {
        let row = row_of(&format!("{RIGHT}; {end}"), "", 1);
        assert_eq!(columns(&[row], "outcome note"), [format!("crash {note}")]);
    }
}

#[test]
fn no_output_and_binary_output_are_invalid_answers() {
    assert_eq!(
        columns(&[row_of("true", "", 1)], "outcome verdict note"),
        ["finished invalid no output"]
    );
    assert_eq!(row_of("printf '\\377\\000\\033[2J\\376'", "", 1)["verdict"], "invalid");
}

#[test]
fn a_large_input_that_is_never_read_blocks_nothing() {
    let folder = Folder::new();
    let rest = format!("{}\n", ".".repeat(600)).repeat(599);
    folder.write("board.in", format!("600\nPK{}\n{rest}", ".".repeat(598)));
    folder.run_script("echo 1 1 1 P", "--rounds 1 --time-limit 60s").exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"]);
}

#[test]
fn a_solver_cannot_spoil_the_input_of_the_next() {
    let folder = Folder::new();
    let script = format!("(echo spoilt > /dev/stdin) 2> /dev/null; cmp - board.in && {RIGHT}");
    folder.run_script(&script, "--rounds 2 --time-limit 60s").exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"; 2]);
}

#[test]
fn a_wrong_answer_in_one_round_costs_that_round_its_time() {
    let folder = Folder::new();
    let script =
        format!("echo >> calls; if [ $(wc -l < calls) = 2 ]; then echo NIE; else {RIGHT}; fi");
    folder.run_script(&script, "--rounds 3 --time-limit 60s").exits(1);
    assert_eq!(
        columns(&folder.rows(), "verdict iterations"),
        ["confirmed 1", "suboptimal ", "confirmed 1"]
    );
}

#[test]
fn no_process_outlives_its_execution() {
    let ends = [
        (RIGHT, "60s", "finished", 0),
        ("sleep 600", "3s", "timeout", 1),
        ("kill -KILL $PPID; sleep 600", "60s", "crash", 1),
    ];
    for (end, limit, outcome, exit) in ends {
        let folder = Folder::new();
        folder
            .run_script(&format!("{ESCAPE}\n{end}"), &format!("--rounds 1 --time-limit {limit}"))
            .exits(exit);
        assert_eq!(columns(&folder.rows(), "outcome"), [outcome]);
        assert_eq!(folder.survivors(), [""; 0]);
    }
}

#[test]
fn no_process_outlives_an_interrupted_or_killed_runner() {
    for (sent, code) in [(Signal::INT, Some(130)), (Signal::TERM, Some(130)), (Signal::KILL, None)]
    {
        let folder = Folder::new();
        folder.write("it.sh", format!("{ESCAPE}\ntrap '' INT TERM; wait"));
        let runner = folder
            .start("run --input board.in --external 'it=sh it.sh' --out out --time-limit 10m");
        folder.await_lines("pids", 3);
        assert_eq!(signal(runner, sent).code, code);
        await_that("all are gone", || folder.survivors().is_empty());
        assert_eq!(folder.rows().len(), 0, "an interrupted execution is no result");
    }
}

#[test]
fn a_command_that_cannot_start_is_refused_before_any_work() {
    let folder = Folder::new();
    folder.write_program("windows.sh", "#!/bin/sh\r\necho NIE\r\n");
    let refusals = [
        ("no-such-program", "command not found"),
        ("./board.in", "not an executable"),
        ("windows.sh", "write `./windows.sh`"),
        ("./windows.sh", "\"/bin/sh\\r\""),
        ("", "the command is empty"),
        ("sh \"a", "unclosed quote"),
    ];
    for (command, cause) in refusals {
        folder
            .run(&format!("run --puzzle bomberman --external 'it={command}' --out out"))
            .exits(2)
            .says(cause);
        assert!(!folder.path("out").exists());
    }
}

#[test]
fn a_command_is_split_into_words_but_no_shell_runs_it() {
    let folder = Folder::new();
    folder.write("it.sh", format!("printf '%s|' \"$@\" > arguments; {RIGHT}"));
    folder.run("run --input board.in --external 'it=sh it.sh \"a b\" $HOME * > {} ;' --out out --time-limit 60s").exits(0).says("`$HOME` is plain text").says("sh -c");
    assert_eq!(folder.read("arguments"), "a b|$HOME|*|>|{}|;|");
}

#[test]
fn peak_memory_is_the_solvers_own() {
    let folder = Folder::new();
    folder.write("big.sh", format!("head -c 60000000 /dev/zero | tail > /dev/null; {RIGHT}"));
    let solvers = "--external 'big=sh big.sh' --external small=true";
    folder
        .run(&format!(
            "run --input board.in {solvers} --rounds 2 --jobs 1 --time-limit 60s --out out"
        ))
        .exits(1);
    let peak =
        |row: &Row| (row["solver"].clone(), row["peak_rss_bytes"].parse::<u64>().unwrap() >> 20);
    let peaks = sorted(folder.rows().iter().map(peak).collect());
    assert!(peaks[0].1 >= 57 && peaks[3].1 < 5, "{peaks:?}");
}

#[test]
fn names_and_messages_stay_text() {
    let folder = Folder::new();
    folder.write("=1+1\u{1b}[2J.in", crate::support::BOARD);
    folder.write("it.sh", "printf '\\033]0;title\\007\\r\\n=cmd()' >&2; exit 1");
    let said = folder.run("run --input '=1+1\u{1b}[2J.in' --external '@SUM(A1)\u{9b}=sh it.sh' --rounds 1 --time-limit 60s --out out").exits(1);
    for text in
        [said.stdout, said.stderr, folder.read("out/timings.csv"), folder.read("out/summary.csv")]
    {
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
    }
    for row in
        [folder.rows(), folder.csv("out/summary.csv"), folder.csv("out/calibration.csv")].concat()
    {
        assert!(row.values().all(|field| !field.starts_with(['=', '+', '-', '@'])), "{row:?}");
    }
    assert_eq!(folder.rows()[0]["solver"], "'@SUM(A1)\\u{9b}");
}
