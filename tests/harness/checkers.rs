//! What a checker's verdict means, and when it cannot be trusted.

use crate::support::{Folder, Said, columns, sorted};

/// The right answer is `5`. The checker's script finds the solver's answer in `$ours`.
fn judge(style: &str, script: &str, solvers: &[(&str, &str)]) -> (Said, Vec<String>) {
    let folder = Folder::new();
    let read = if style == "kattis" { "read ours" } else { "read ours < $2" };
    folder.write("check.sh", format!("{read}\n{script}"));
    let mut recipe = format!(
        "rounds = 1\ntime-limit = '60s'\n[[cases]]\ntexts = ['5']\n[task]\nname = 't'
        reference = 'cat'\nchecker = 'sh check.sh'\nchecker-style = '{style}'\n"
    );
    for (name, command) in solvers {
        recipe += &format!("[[solvers]]\nname = '{name}'\ncommand = '{command}'\n");
    }
    folder.write("t.toml", recipe);
    let said = folder.run("run t.toml --out out");
    (said, sorted(columns(&folder.rows(), "solver verdict")))
}

/// How each convention accepts an answer.
fn accept(style: &str) -> String {
    let ending = match style {
        "testlib" => "echo 'ok 1 number' >&2; exit 0",
        "sinol" => "printf 'OK\\nfine\\n200/2\\n'; exit 1",
        _ => "exit 42",
    };
    format!("case $ours in 5|05) {ending};; esac")
}

const TRACEBACK: &str = "Traceback (most recent call last):";
const THREE: [(&str, &str); 3] = [("bad", "echo 6"), ("copy", "cat"), ("other", "echo 05")];

#[test]
fn anything_short_of_full_points_is_a_wrong_answer_and_the_run_goes_on() {
    let partial = |points| format!("echo 'partially correct ({points}) so-so' >&2; exit {points}");
    for (style, refusal, words) in [
        ("testlib", "echo off by one >&2; exit 1".into(), "wrong; stderr: off by one"),
        ("testlib", "exit 2".into(), "malformed"),
        ("testlib", "exit 8".into(), "malformed"),
        ("testlib", "echo points 0.5 >&2; exit 7".into(), "partial points"),
        ("testlib", partial(0), "partial points"),
        ("testlib", "printf 'partially correct (0) %032000d' 0 >&2".into(), "partial points"),
        ("testlib", format!("echo '{TRACEBACK} AssertionError' >&2; exit 1"), "finds it wrong"),
        ("testlib", partial(3), "partial points"),
        ("testlib", partial(50), "partial points"),
        ("sinol", "printf 'WRONG\\noff by one\\n'".into(), "wrong: off by one"),
        ("sinol", "printf 'OK\\n\\n0\\n'".into(), "0% of the points"),
        ("sinol", "printf 'OK\\n%0999d\\n99.5\\n' 0".into(), "99.5% of the points"),
        ("sinol", "printf 'OK\\r\\nclose\\r\\n100/3\\r\\n'".into(), "100/3% of the points"),
        ("kattis", "echo too big > $3judgemessage.txt; exit 43".into(), "wrong: too big"),
        ("kattis", "echo 0.5 > $3score_multiplier.txt; exit 42".into(), "partial points"),
    ] {
        let (said, verdicts) = judge(style, &format!("{}\n{refusal}", accept(style)), &THREE);
        said.exits(1).says(words);
        assert_eq!(verdicts, ["bad invalid", "copy confirmed", "other confirmed"], "{refusal}");
    }
}

#[test]
fn a_score_is_full_if_the_right_answer_gets_no_more() {
    let script = "case $ours in 5|05) echo 9;; *) echo 2;; esac > $3score.txt; exit 42";
    let (said, verdicts) = judge("kattis", script, &THREE);
    said.exits(1).says("2 of 9 points");
    assert_eq!(verdicts, ["bad invalid", "copy confirmed", "other confirmed"]);
}

#[test]
fn a_checker_that_gives_no_verdict_or_rejects_the_right_answer_blames_no_solver() {
    for (style, script, words) in [
        ("testlib", "echo no module >&2; exit 1", "rejects what the reference says is right"),
        ("testlib", "sh missing.sh", "missing.sh"),
        ("testlib", "[ $ours = 6 ]", "rejects what the reference says is right"),
        ("testlib", "exit 3", "exit code 3"),
        ("sinol", "exit 1", "no verdict"),
        ("sinol", "printf 'OK\\n\\nall\\n'", "no percentage"),
        ("sinol", "echo WRONG", "rejects what the reference says is right"),
        ("kattis", "exit 0", "exit code 0"),
        ("kattis", "exit 43", "rejects what the reference says is right"),
    ] {
        let (said, verdicts) = judge(style, script, &THREE);
        said.exits(2).says("the checker failed").says(words);
        assert_eq!(verdicts, [""; 0], "{script}");
    }
}

#[test]
fn a_checker_that_dies_on_one_answer_blames_no_solver() {
    let script = format!("[ $ours = 5 ] && exit; echo '{TRACEBACK} NameError' >&2; exit 1");
    let (said, verdicts) = judge("testlib", &script, &[("other", "echo 05")]);
    said.exits(2).says("the checker failed").says("NameError");
    assert_eq!(verdicts, [""; 0]);
}

#[test]
fn a_checker_that_accepts_a_worthless_answer_is_named_and_confirms_nothing() {
    for (script, words) in [
        ("[ $ours = 5 ] && echo OK || echo WRONG", "accepts an empty answer"),
        ("[ -n \"$ours\" ]", "accepts junk"),
    ] {
        let (said, verdicts) = judge("testlib", script, &THREE);
        said.says("the checker `sh check.sh`").says(words);
        assert_eq!(verdicts, ["bad unconfirmed", "copy confirmed", "other unconfirmed"]);
    }
}

#[test]
fn a_checker_judges_alone() {
    // A recipe that names `true` as its reference has always meant the same.
    for reference in ["", "--reference true"] {
        let folder = Folder::new();
        folder.write("round-trip.sh", "[ ! -s $3 ] && tr b-z a-y < $2 | cmp - $1");
        folder.write("text", "hal");
        let task = format!("--input text {reference} --checker 'sh round-trip.sh'");
        let solvers = "--external 'good=tr a-y b-z' --external bad=cat";
        folder.run(&format!("run {task} {solvers} --rounds 1 --out out")).exits(1);
        let verdicts = sorted(columns(&folder.rows(), "solver verdict"));
        assert_eq!(verdicts, ["bad invalid", "good confirmed"]);
    }
}
