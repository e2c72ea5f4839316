//! `stress` finds wrong solvers, shrinks what it finds, and leaves right ones alone.

use rustix::process::Signal;

use crate::support::{Folder, Said, columns, signal, test_solver};

fn mistakes(puzzle: &str) -> Vec<String> {
    let listed = Folder::new().shell(&format!("{} --list", test_solver(puzzle))).exits(0).stdout;
    listed.split_whitespace().map(Into::into).collect()
}

fn stress(folder: &Folder, puzzle: &str, command: &str, options: &str) -> Said {
    folder.run(&format!("stress {puzzle} --external \"it={command}\" --out found {options}"))
}

fn found_size(folder: &Folder, puzzle: &str) -> usize {
    let input = folder.read("found/counterexample.in");
    let first = input.lines().next().unwrap();
    if puzzle == "boggle" { first.len() } else { first.parse().unwrap() }
}

fn each_mistake_is_found_and_shrunk(puzzle: &str, most: usize) {
    for mistake in mistakes(puzzle).into_iter().filter(|mistake| mistake != "long-path") {
        let folder = Folder::new();
        stress(
            &folder,
            puzzle,
            &format!("{} {mistake}", test_solver(puzzle)),
            "--budget 5m --time-limit 5m --max-size 20",
        )
        .exits(1);
        assert!(found_size(&folder, puzzle) <= most, "{mistake}");
        folder.run(&format!("check {puzzle} found/counterexample.in found/answer.out")).exits(1);
        folder.run(&format!("check {puzzle} found/counterexample.in found/reference.out")).exits(0);
    }
}

#[test]
fn each_bomberman_mistake_is_found_and_shrunk() {
    each_mistake_is_found_and_shrunk("bomberman", 12);
}

#[test]
fn each_wrong_boggle_rule_is_found_and_shrunk() {
    each_mistake_is_found_and_shrunk("boggle", 20);
}

/// Each mistake runs only on the family that is meant to catch it.
#[test]
fn the_default_suite_catches_every_bomberman_mistake() {
    let mistakes = mistakes("bomberman");
    assert_eq!(mistakes.len(), 8);
    for mistake in mistakes {
        let (folder, solver) = (Folder::new(), test_solver("bomberman"));
        let family = if mistake == "long-path" { "serpentine" } else { &mistake };
        let filter = if family == "sweep-direction" { "n8" } else { "n1000" };
        folder.run(&format!("generate --filter bomberman/{family}-{filter}- --out d")).exits(0);
        let is_wrong = |file: &String| {
            let line = format!(
                "{solver} {mistake} < d/{file} > it.out; $G check bomberman d/{file} it.out"
            );
            folder.shell(&line).code == Some(1)
        };
        assert!(columns(&folder.csv("d/manifest.csv"), "file").iter().any(is_wrong), "{mistake}");
    }
}

#[test]
fn a_right_solver_is_not_accused() {
    for puzzle in ["bomberman", "boggle"] {
        let folder = Folder::new();
        folder.write("it.sh", format!("echo >> runs; exec {} right", test_solver(puzzle)));
        let options = "--out found --budget 5m --time-limit 5m --max-size 9";
        let child = folder.start(&format!("stress {puzzle} --external 'it=sh it.sh' {options}"));
        folder.await_lines("runs", 200);
        signal(child, Signal::INT).exits(130).says("No failure in");
        assert!(!folder.path("found").exists());
    }
}

/// A solver that does `mischief` on boards of 9 rows or more, and is otherwise right.
fn with_mischief(mischief: &str) -> Folder {
    let folder = Folder::new();
    let right = test_solver("bomberman");
    folder.write(
        "it.sh",
        format!("read n; [ $n -lt 9 ] || {{ {mischief}; }}; (echo $n; cat) | {right} right"),
    );
    folder
}

#[test]
fn a_crash_shrinks_to_where_it_starts_and_the_printed_command_repeats_it() {
    // Smaller boards fail in another way, which shrinking must not slide into.
    let folder = with_mischief("touch crashed; exit 9");
    folder.write("it.sh", folder.read("it.sh").replace("(echo", "[ -e crashed ] || (echo"));
    let said = stress(&folder, "bomberman", "sh it.sh", "--budget 5m --jobs 1")
        .exits(1)
        .says("crash: exit code 9");
    assert_eq!(found_size(&folder, "bomberman"), 9);
    assert!(said.stdout.contains(&folder.read("found/counterexample.in")));
    let repeat =
        said.stdout.lines().find_map(|line| line.trim().strip_prefix("gridbench ")).unwrap();
    folder.run(repeat).exits(1).says("exit code 9");
}

#[test]
fn a_hang_is_found() {
    let folder = Folder::new();
    stress(&folder, "bomberman", "sleep 600", "--budget 5m").exits(1).says("timeout");
    assert_eq!(found_size(&folder, "bomberman"), 2);
}

#[test]
fn a_kept_input_joins_later_runs_and_searches() {
    let folder = Folder::new();
    stress(&folder, "bomberman", "echo NIE", "--budget 5m --keep")
        .exits(1)
        .says("Kept as datasets/kept/bomberman/");
    folder.run("run --filter kept --solver layered --rounds 1 --time-limit 60s --out out").exits(0);
    assert_eq!(columns(&folder.rows(), "family size verdict"), ["kept 2 confirmed"]);
    stress(&folder, "bomberman", "echo NIE", "--budget 5m --jobs 1")
        .exits(1)
        .says("after 1 input ")
        .says("the input kept-");
}

#[test]
fn it_needs_a_solver_that_exists() {
    let folder = Folder::new();
    folder.run("stress bomberman").exits(2).says("--external");
    folder.run("stress chess --solver naive").exits(2).says("unknown puzzle");
    stress(&folder, "boggle", "./missing", "").exits(2).says("command not found");
}
