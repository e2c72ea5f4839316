//! Contest packages, run as they are. The task is to repeat a line.

use crate::support::{Folder, Said, columns, is_installed, sorted};

/// A Rust program that has the first line of its stdin in `line` and its arguments in `words`.
fn program(body: &str) -> String {
    format!(
        "fn main() {{ let mut line = String::new(); std::io::stdin().read_line(&mut line).unwrap();
        let (line, words) = (line.trim(), Vec::from_iter(std::env::args()));
        let read = |at: usize| std::fs::read_to_string(&words[at]).unwrap(); {body} }}"
    )
}

fn package(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    for (name, text) in files {
        let text = if name.ends_with(".rs") { program(text) } else { (*text).into() };
        folder.write(&format!("rep/{name}"), text);
    }
    folder
}

/// Runs the package, and makes sure that it is left as it was.
fn run(folder: &Folder, options: &str) -> Said {
    let listing = || folder.shell("ls -lRA --full-time rep").stdout;
    let before = listing();
    let said = folder.run(&format!("run rep --rounds 1 --out out {options}"));
    assert_eq!(listing(), before);
    said
}

fn results(folder: &Folder) -> Vec<String> {
    sorted(columns(&folder.rows(), "solver family case outcome verdict expectation"))
}

const REPEAT: &str = "std::fs::write(\"litter\", line).unwrap(); println!(\"{line}\")";
const TESTS: [(&str, &str); 5] = [
    ("data/sample/1.in", "yes 1\n"),
    ("data/sample/1.ans", "YES 1\n"),
    ("data/secret/big/1.in", "no 2\n"),
    ("data/secret/big/1.ans", "no 2.01\n"),
    ("data/secret/big/1.desc", "A note."),
];

#[test]
fn an_icpc_package_is_judged_by_its_flags_and_its_folders() {
    let files = [
        ("problem.yaml", "name: Repeat\nlimits:\n  memory: 300\n  time_multiplier: 1000\n"),
        ("data/secret/testdata.yaml", "output_validator_flags: float_absolute_tolerance 0.1"),
        ("submissions/accepted/a.rs", REPEAT),
        ("submissions/accepted/a.hs", "main = interact id"),
        ("submissions/made_up/a.rs", "assert!(line < \"o\"); println!(\"no 3\")"),
        ("submissions/wrong_answer/broken.rs", "nonsense"),
    ];
    let folder = package(&[&files[..], &TESTS].concat());
    run(&folder, "")
        .exits(0)
        .says("does not build: a.hs")
        .says("Skipped broken.rs")
        .says("1000 times")
        .says("invalid (allowed)");
    assert_eq!(
        results(&folder),
        [
            "accepted/a.rs sample sample/1 finished confirmed met",
            "accepted/a.rs secret/big secret/big/1 finished confirmed met",
            "made_up/a.rs sample sample/1 crash  allowed",
            "made_up/a.rs secret/big secret/big/1 finished invalid allowed",
        ]
    );
    assert_eq!(folder.info()["limits"]["memory_bytes"], 300 << 20);

    folder.write("mine", "yes 1");
    folder.run("check rep rep/data/sample/1.in mine").exits(0).says("correct");

    folder.shell("rm -r out rep/data/secret/testdata.yaml").exits(0);
    run(&folder, "--solver accepted/a.rs --time-limit 60s").exits(1).says("expected `2.01`");
}

#[test]
fn an_icpc_output_validator_gets_the_files_and_the_flags() {
    let files = [
        ("problem.yaml", "problem_format_version: 2025-09\nlimits: { time_limit: 30.5 }"),
        ("data/test_group.yaml", "output_validator_args: [times, 2]"),
        ("output_validator/build", "#!/bin/sh\ninstall check.sh run"),
        (
            "output_validator/check.sh",
            "#!/bin/sh\n[ \"$4 $5\" = 'times 2' ] && [ -s $2 ] && [ -d $3 ] || exit 1
            cmp -s - $1 && exit 42; exit 43",
        ),
    ];
    let folder = package(&[&files[..], &TESTS].concat());
    folder.shell("cd rep/output_validator; install build b; mv b build").exits(0);
    run(&folder, "--external good=cat --external 'bad=echo no 2'").exits(1);
    let verdicts = [
        "bad sample invalid",
        "bad secret/big confirmed",
        "good sample confirmed",
        "good secret/big confirmed",
    ];
    assert_eq!(sorted(columns(&folder.rows(), "solver family verdict")), verdicts);
    assert_eq!(folder.info()["limits"]["time_ns"], 30_500_000_000u64);
}

#[test]
fn an_icpc_program_is_alone_in_its_folder_and_python_3_unless_it_says_otherwise() {
    if !is_installed("python3") {
        return;
    }
    let folder = package(&[
        ("problem.yaml", "problem_format_version: 2025-09\nlimits: { time_limit: 60 }"),
        ("data/secret/1.in", "5\n"),
        ("data/secret/1.ans", "5\n"),
        ("data/secret/1.yaml", "output_validator_args: ['one word']"),
        ("submissions/accepted/queue.py", "'''\nprint it\n'''\nprint(f'{input()}')"),
        ("submissions/accepted/heap.py", "from queue import Queue\nprint(input())"),
        ("submissions/accepted/table/main.py", "print(open('table.txt').read())"),
        ("submissions/accepted/table/table.txt", "5\n"),
        ("output_validator/.keep", ""),
    ]);
    let validator = "#!/bin/sh\n[ \"$4\" = 'one word' ] && grep -qx 5 && exit 42; exit 43";
    folder.write_program("rep/output_validator/run", validator);
    run(&folder, "").exits(0);
    assert_eq!(columns(&folder.rows(), "verdict"), ["confirmed"; 3]);
}

#[test]
fn a_sinol_generator_sees_the_stored_tests_and_their_answers_judge_unless_it_changed_them() {
    let folder = package(&[
        ("config.yml", "time_limit: 60000\nextra_execution_files: { rs: [suffix.txt] }"),
        ("in/rep0a.in", "0\n"),
        ("in/rep2a.in", "old\n"),
        ("out/rep1a.out", "written by hand\n"),
        ("out/rep2a.out", "old\n"),
        ("prog/repingen.sh", "cp rep0a.in rep1a.in && echo new > rep2a.in"),
        ("prog/suffix.txt", ""),
        // A chain of `let` needs the edition of 2024.
        (
            "prog/rep.rs",
            "if let Ok(end) = std::fs::read_to_string(\"suffix.txt\") && end.is_empty() {
                println!(\"{line}\")
            }",
        ),
    ]);
    run(&folder, "").exits(1).says("expected `written`");
    let verdicts = sorted(columns(&folder.rows(), "case verdict"));
    assert_eq!(verdicts, ["rep0a confirmed", "rep1a invalid", "rep2a confirmed"]);
}

#[test]
fn a_sinol_package_generates_its_tests_and_follows_its_scores() {
    let config = "time_limit: 60000\nmemory_limit: 65536\ntime_limits: { 2: 50000 }
override_limits: { rs: { memory_limits: { 2a: 131072 } } }
sinol_expected_scores:
  rep.rs: { points: 100, expected: { 1: { status: OK } } }
  repb1.rs: { points: 50, expected: { 1: { status: OK }, 2: { status: OK } } }";
    let folder = package(&[
        ("config.yml", config),
        ("in/rep1ocen.in", "0\n"),
        ("out/rep1ocen.out", "0\n"),
        ("prog/repingen.sh", "touch $(dirname $0)/litter; echo 1 > rep1a.in; echo 2 > rep2a.in"),
        ("prog/rep.rs", REPEAT),
        ("prog/repb1.rs", "println!(\"{}\", line.min(\"1\"))"),
        ("prog/rep3.pas", "begin end."),
        ("prog/repchk.rs", "println!(\"OK\\n\\n{}\", if read(2) == read(3) { 100 } else { 50 })"),
    ]);
    run(&folder, "").exits(0).says("does not build: rep3.pas");
    assert_eq!(
        results(&folder),
        [
            "rep.rs 0 rep1ocen finished confirmed met",
            "rep.rs 1 rep1a finished confirmed met",
            "rep.rs 2 rep2a finished confirmed met",
            "repb1.rs 0 rep1ocen finished confirmed ",
            "repb1.rs 1 rep1a finished confirmed ",
            "repb1.rs 2 rep2a finished invalid allowed",
        ]
    );
    let info = folder.info();
    let limits = info["solvers"].as_array().unwrap().iter().map(|solver| &solver["limits"]);
    let mut limits =
        sorted(limits.map(|one| format!("{} {}", one["time_ns"], one["memory_bytes"])).collect());
    limits.dedup();
    assert_eq!(limits, ["50000000000 134217728", "60000000000 67108864"]);

    folder.write("rep/config.yml", config.replace("points: 50", "points: 100"));
    folder.shell("rm -r out").exits(0);
    run(&folder, "--solver repb1.rs").exits(1).says("50% of the points");
}

#[test]
fn a_package_that_cannot_be_run_is_refused_with_the_cause() {
    let icpc = |yaml| [&TESTS[..], &[("problem.yaml", yaml)]].concat();
    let icpc_with = |name, text| [icpc("constants: { k: 1 }"), vec![(name, text)]].concat();
    let sinol = |name| vec![("config.yml", "title: Repeat"), ("prog/rep.py", ""), (name, "exit 3")];
    for (files, cause) in [
        (icpc("validation: custom interactive"), "it is interactive"),
        (icpc("type: [pass-fail, interactive]"), "it is interactive"),
        (icpc("validation: custom score"), "it is scored"),
        (icpc("type: scoring"), "it is scored"),
        (icpc("problem_format_version: 2031-01"), "version `2031-01`"),
        (icpc("validator_flag: case_sensitive"), "the key `validator_flag`"),
        (icpc("limits: { time: 1 }"), "the key `time`"),
        (icpc_with("data/sample/1.yaml", "args: ['7']"), "`args`"),
        (icpc_with("data/sample/1.files/n.txt", ""), "1.files"),
        (icpc_with("data/testdata.yaml", "grader_flags: ignore_sample"), "ignore_sample"),
        (icpc_with("data/testdata.yaml", "output_validator_flags: { a: b }"), "list of strings"),
        (icpc_with("include/cpp/main.cpp", ""), "include/"),
        (icpc_with("submissions/accepted/a.py", "print({{k}})"), "a.py uses `constants`"),
        (icpc_with("submissions/submissions.yaml", "a/b: { entrypoint: c }"), "`entrypoint`"),
        (icpc_with("submissions/submissions.yaml", "accepted: { permitted: [WA] }"), "`permitted`"),
        (vec![("config.yml", "time_limt: 1"), ("prog/rep.py", "")], "the key `time_limt`"),
        (icpc("validation: custom"), "holds no program"),
        (icpc("validator_flags: float_tolerance"), "needs a number"),
        (icpc("limits: { time_limit: -1 }"), "the time limit is -1"),
        (icpc("limits: [\n"), "problem.yaml"),
        (icpc(""), "add --time-limit"),
        ([icpc(""), vec![("submissions/accepted/a.rs", "nonsense")]].concat(), "`a.rs` failed"),
        (vec![("problem.yaml", "")], "holds no tests"),
        (sinol("prog/repsoc.cpp"), "it is interactive (prog/repsoc.cpp)"),
        (sinol("prog/repingen.sh"), "the generator failed: exit code 3"),
        (sinol("prog/notes.txt"), "no tests"),
        (vec![("1.in", "")], "is a folder, not a recipe"),
    ] {
        let folder = package(&files);
        run(&folder, "").exits(2).says(cause);
        assert!(!folder.path("out").exists());
    }
}
