//! `solve`, `check` and the small verbs.

use rustix::process::Signal;

use crate::support::{Folder, await_that, columns, signal};

/// A folder whose `word.in` is far beyond any exact solver.
fn with_hard_word() -> Folder {
    let folder = Folder::new();
    folder.write(
        "r.toml",
        "[[cases]]\npuzzle = 'boggle'\nfamily = 'random'\nparams = { alphabet = 26 }\nsizes = 400",
    );
    folder.shell("\"$G\" generate r.toml --out d && cp d/boggle/*.in word.in").exits(0);
    folder
}

#[test]
fn an_input_comes_from_a_file_stdin_or_the_command_line() {
    let folder = Folder::new();
    for line in [
        "board.in",
        "< board.in",
        "- < board.in",
        "--text \"$(cat board.in)\"",
        "--solver naive board.in",
    ] {
        folder
            .shell(&format!("\"$G\" solve bomberman {line} | \"$G\" check bomberman board.in -"))
            .exits(0)
            .says("4 moves");
    }
    let layout = folder.run("solve boggle --text -MISSISSIPPI").exits(0).stdout;
    assert_eq!(layout.replace([' ', '\n'], "").len(), 7);
    folder.run("solve boggle --text AB --solver layered").exits(2).says("unknown boggle solver");
    folder.run("solve chess").exits(2).says("expected one of bomberman, boggle");
}

#[test]
fn at_the_limit_the_best_layout_is_printed_with_its_bounds() {
    let folder = with_hard_word();
    for solver in ["", "--solver dp", "--solver naive"] {
        let said = folder
            .run(&format!("solve boggle word.in --time-limit 50ms {solver}"))
            .exits(4)
            .says("lies between");
        folder.write("layout", said.stdout);
        assert!(
            !folder
                .run("check boggle word.in layout --time-limit 1ms")
                .stdout
                .starts_with("invalid")
        );
    }
}

#[test]
fn check_does_not_call_an_unproved_layout_right() {
    let folder = with_hard_word();
    folder.shell("\"$G\" solve boggle word.in --time-limit 1s > layout").exits(4);
    folder.run("check boggle word.in layout --time-limit 1ns").exits(4).says("not proved");
}

#[test]
fn ctrl_c_ends_a_solve_with_the_best_layout() {
    let folder = with_hard_word();
    let solver = folder.start("solve boggle word.in --time-limit 10m");
    let threads = format!("/proc/{}/task", solver.id());
    await_that("the search has begun", || std::fs::read_dir(&threads).unwrap().count() > 1);
    assert_ne!(signal(solver, Signal::INT).exits(4).says("lies between").stdout, "");
}

#[test]
fn a_solver_stopped_by_its_budget_has_bounds_and_no_solving_time() {
    let folder = with_hard_word();
    folder.write("r.toml", "[[solvers]]\nname = 'portfolio'\nbudget = '50ms'\n[[cases]]\npuzzle = 'boggle'\ninputs = 'word.in'");
    folder.run("run r.toml --solver portfolio --rounds 1 --time-limit 60s --out out").exits(0);
    let rows = folder.rows();
    assert_eq!(columns(&rows, "outcome verdict"), ["finished unconfirmed"]);
    assert!(rows[0]["lower_bound"].parse::<u32>().unwrap() < rows[0]["objective"].parse().unwrap());
    assert_eq!(columns(&folder.csv("out/summary.csv"), "median_ns"), [""]);
}

#[test]
fn a_picture_is_svg_or_png() {
    let folder = Folder::new();
    folder.run("solve bomberman board.in --picture p.svg").exits(0);
    assert!(folder.read("p.svg").contains("<svg"));
    folder.run("solve boggle --text ABA --picture p.PNG").exits(0);
    assert!(std::fs::read(folder.path("p.PNG")).unwrap().starts_with(b"\x89PNG"));
    folder.run("solve boggle --text ABA --picture p.gif").exits(2).says(".svg or .png");
}

#[test]
fn a_proof_is_about_one_cube_fewer_and_is_only_for_boggle() {
    let folder = Folder::new();
    folder.run("solve boggle --text MISSISSIPPI --proof p").exits(0);
    assert!(
        folder.read("p/smaller-layout.cnf").contains("if 5 cubes can spell MISSISSIPPI\np cnf")
    );
    folder.run("solve bomberman board.in --proof q").exits(2).says("not available for bomberman");
    folder.write("p/smaller-layout.cnf", "mine");
    folder.run("solve boggle --text ABA --proof p").exits(2).says("is in the way");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        Folder::new().run(&format!("completions {shell}")).exits(0).says("memory-limit");
    }
}

#[test]
fn a_full_or_closed_stdout_is_no_panic() {
    let folder = Folder::new();
    folder
        .shell("\"$G\" solve bomberman board.in > /dev/full")
        .exits(2)
        .says("cannot write to stdout");
    assert_eq!(folder.shell("\"$G\" completions bash | true").exits(0).stderr, "");
}

#[test]
fn check_and_solve_take_a_recipe() {
    let folder = Folder::new();
    let solvers =
        "solvers = [{ name = 'right', command = 'rev' }, { name = 'wrong', command = 'cat' }]";
    folder.write(
        "t.toml",
        format!("{solvers}\n[task]\nname = 't'\nbuild = 'cp a.in built'\nreference = 'rev'"),
    );
    folder.write("a.in", "abc\n");
    folder.write("right.txt", "cba");
    assert_eq!(folder.run("solve t.toml a.in").exits(0).stdout, "cba\n");
    assert!(folder.path("built").exists());
    assert_eq!(folder.run("solve t.toml a.in --solver right").exits(0).stdout, "cba\n");
    folder.run("solve t.toml a.in --solver wrong").exits(1).says("expected `cba`");
    folder.run("solve t.toml a.in --solver other").exits(2).says("unknown solver");
    folder.run("check t.toml a.in right.txt").exits(0).says("confirmed by the reference");
    folder.run("check t.toml a.in a.in").exits(1).says("found `abc`");

    folder.write("b.toml", "[[cases]]\npuzzle = 'bomberman'\ninputs = 'board.in'");
    folder
        .shell("\"$G\" solve b.toml board.in | \"$G\" check b.toml board.in -")
        .exits(0)
        .says("4 moves");
}

#[test]
fn the_help_of_a_verb_opens_with_its_line_in_the_list() {
    let folder = Folder::new();
    let list = folder.shell("COLUMNS=200 \"$G\" --help").exits(0).stdout;
    let verbs = list.lines().skip_while(|line| *line != "Commands:").skip(1);
    let verbs = Vec::from_iter(verbs.map_while(|line| line.trim().split_once(' ')));
    assert!(verbs.len() > 10, "{list}");
    for (verb, about) in verbs.into_iter().filter(|(verb, _)| *verb != "help") {
        let help = folder.shell(&format!("COLUMNS=200 \"$G\" {verb} --help")).exits(0).stdout;
        assert_eq!(help.lines().next(), Some(about.trim()));
    }
}
