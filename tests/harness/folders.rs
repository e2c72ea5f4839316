//! Folders of tests, with or without their answers.

use crate::support::{BOARD, Folder, RIGHT, Said, columns, sorted};

fn holding(names: &str) -> Folder {
    let folder = Folder::new();
    names.split(' ').for_each(|name| folder.write(name, "7\n"));
    folder
}

/// Runs `cat` on the `inputs` of a recipe whose task has these keys.
fn run_recipe(folder: &Folder, task: &str, inputs: &str) -> Said {
    folder.write("t.toml", format!("[task]\nname = 't'\n{task}\n[[cases]]\ninputs = {inputs}"));
    folder.run("run t.toml --external it=cat --rounds 1 --time-limit 60s --out out")
}

fn cases(folder: &Folder) -> String {
    sorted(columns(&folder.rows(), "case")).join(" ")
}

#[test]
fn a_folder_gives_its_tests_and_names_the_rest() {
    let (reference, stored) = ("reference = 'cat'", "");
    for (task, files, tests, passed_over) in [
        (reference, "d/1.in d/1.desc d/big.txt d/gen.py", "1", "1.desc, big.txt, gen.py"),
        (reference, "d/1.in d/1.out d/.git/x.in", "1", "1.out"),
        (reference, "d/a.txt d/b.json d/c.png d/README.md", "a.txt b.json c.png", "README.md"),
        (stored, "d/1.in d/1.ans d/2.IN d/2.OUT d/plan.txt", "1 2.IN", "plan.txt"),
        (stored, "d/in/1.in d/out/1.out d/a.cpp d/a.out", "in/1", "a.cpp, a.out"),
        (stored, "d/1 d/1.a d/x.json d/x.json.out d/y.out", "1 x.json", "y.out"),
    ] {
        let folder = holding(files);
        run_recipe(&folder, task, "'d'").exits(0).says(&format!("passed over {passed_over}\n"));
        assert_eq!(cases(&folder), tests);
    }
}

#[test]
fn our_own_results_are_never_inputs() {
    let folder = holding("d/1.in");
    let run = |options: &str| folder.run(&format!("run --reference cat --rounds 1 {options}"));
    run("--input d --external 'bad=echo 1' --out d/first").exits(1);
    run("--input d --external it=cat --out out").exits(0);
    assert_eq!(cases(&folder), "1");
    run("--input d/first/failures --external it=cat --out again").exits(0);
    assert_eq!(columns(&folder.csv("again/timings.csv"), "case"), ["task/1/bad/input"]);
}

#[test]
fn globs_choose_files_and_folders_tell_namesakes_apart() {
    let files = "d/a/1.in d/a/1.out d/b/1.in d/b/2.in d/x[1].in";
    for (inputs, tests) in [
        ("'d/*/1.in'", "a/1 b/1"),
        ("'./d/**/2.*'", "b/2"),
        ("'d/a/*'", "1"),
        ("'d/x[1].in'", "x[1]"),
        ("['d/a', 'd/b']", "2 a/1 b/1"),
        ("['d/a/1.in', 'd/a/1.in']", "1 1~2"),
    ] {
        let folder = holding(files);
        run_recipe(&folder, "reference = 'cat'", inputs).exits(0);
        assert_eq!(cases(&folder), tests);
    }
    run_recipe(&holding(files), "", "'d/*.txt'").exits(2).says("line 5: no file matches `d/*.txt`");
    run_recipe(&holding(files), "", "'d/***'").exits(2).says("is no glob");
}

#[test]
fn stored_answers_judge_without_a_recipe() {
    // Each of these inputs is also a word of Boggle.
    let folder = holding("d/1.in d/2.in");
    folder.write("d/1.out", "\u{FEFF}7\r\n");
    folder.write("d/2.ans", "8\n");
    let run = |options: &str| {
        folder.run(&format!("run --input d --external it=cat --rounds 1 {options}"))
    };
    run("--out out").exits(1);
    assert_eq!(
        sorted(columns(&folder.rows(), "puzzle case note")),
        ["task 1 confirmed by the stored answer", "task 2 token 1: found `7`, expected `8`"]
    );
    folder.write("d/2.ans", "7\n");
    run("--out out --resume").exits(2);

    folder.write("d/3.in", "9\n");
    run("--out lacking").exits(0);
    let verdicts = sorted(columns(&folder.csv("lacking/timings.csv"), "case verdict"));
    assert_eq!(verdicts, ["1 confirmed", "2 confirmed", "3 unconfirmed"]);
    run("--out overruled --reference 'echo 9'").exits(1).says("found `7`, expected `9`");
}

#[test]
fn a_puzzles_tests_are_still_judged_as_that_puzzle() {
    let folder = Folder::new();
    folder.write("d/1.in", BOARD);
    folder.write("d/1.out", "NIE\n");
    folder.write("it.sh", RIGHT);
    folder
        .run("run --input d --external 'it=sh it.sh' --rounds 1 --time-limit 60s --out out")
        .exits(0);
    assert_eq!(columns(&folder.rows(), "puzzle verdict"), ["bomberman confirmed"]);
}

#[test]
fn a_recipes_reference_is_trusted_over_files_beside_the_inputs() {
    let folder = holding("d/1.in");
    folder.write("d/1.out", "what some solver printed");
    run_recipe(&folder, "reference = 'cat'", "'d'").exits(0).says("passed over 1.out");
}
