//! What a recipe can say, and what it is told when it says something else.

use crate::support::{BOARD, Folder, RIGHT, columns, sorted};

#[test]
fn a_malformed_recipe_is_named_with_its_line_and_cause() {
    let folder = Folder::new();
    let maze = "[[cases]]\npuzzle = 'bomberman'\nfamily = 'maze'\n";
    let malformed = [
        ("rounds = \n".into(), 1, "quoted"),
        ("rounds =\u{a0}3\n".into(), 1, "\\u{a0}"),
        ("\nround = 3\n".into(), 2, "unknown field `round`"),
        ("rounds = 0\n".into(), 1, "from 1 to"),
        ("time-limit = 2\n".into(), 1, "a number and a unit"),
        ("rounds = '1'\n".into(), 1, "expected a whole number"),
        ("time-limit = [1]\n".into(), 1, "a number and a unit"),
        ("[[cases]]\ninputs = 3\n".into(), 2, "expected a path"),
        ("memory-limit = '512'\n".into(), 1, "512MiB"),
        ("[[cases]]\npuzzle = 'chess'\n".into(), 2, "unknown puzzle `chess`"),
        ("[[cases]]\nsizes = 3\n".into(), 2, "need a `puzzle` or a `generator`"),
        (format!("{maze}sizes = 9\n[[cases]]\nsizes = 3\n"), 5, "`puzzle` is missing"),
        (
            "[[cases]]\npuzzle = 'boggle'\nfamily = 'maze'\nsizes = 9\n".into(),
            3,
            "unknown boggle family",
        ),
        ("[[cases]]\npuzzle = 'boggle'\ntexts = ['a b']\n".into(), 3, "in this text"),
        ("[[cases]]\npuzzle = 'boggle'\ninputs = 'nowhere'\n".into(), 3, "cannot open"),
        (maze.into(), 1, "`sizes` is missing"),
        (format!("{maze}sizes = [1]\n"), 4, "too small"),
        (format!("{maze}sizes = [10001]\n"), 4, "too large"),
        (format!("{maze}sizes = [-1]\n"), 4, "expected a whole number from 0 up"),
        ("seed = 1.5\n".into(), 1, "expected a whole number from 0 up"),
        (format!("{maze}sizes = 9\nparams = {{ bricks = 1 }}\n"), 5, "unknown `maze` parameter"),
        (format!("{maze}sizes = 9\nparams = {{ brick = nan }}\n"), 5, "from 0 to 1"),
        (format!("{maze}sizes = 9\nsymmetries = [16]\n"), 5, "from 0 to 15"),
        (format!("{maze}sizes = 9\nsolvers = ['dp']\n"), 5, "unknown solver `dp`"),
        (format!("{maze}sizes = 9\n[[solvers]]\nname = 'mine'\n"), 5, "has no `command`"),
        (
            format!("{maze}sizes = 9\n[[solvers]]\nname = 'naive'\ncommand = 'x'\n"),
            5,
            "another name",
        ),
        (
            format!("{maze}sizes = 9\n[[solvers]]\nname = 'naive'\n[[solvers]]\nname = 'naive'\n"),
            7,
            "twice",
        ),
    ];
    for (recipe, line, cause) in malformed {
        folder.write("r.toml", recipe);
        folder
            .run("run r.toml --out out")
            .exits(2)
            .says(&format!("r.toml: line {line}: "))
            .says(cause);
    }
    folder.write("r.toml", "format = 2\nnovelty = true\n");
    folder.run("run r.toml --out out").exits(2).says("format 2");
    assert!(!folder.path("out").exists());
}

#[test]
fn bad_options_are_refused() {
    let folder = Folder::new();
    let refusals = [
        ("nosuch", "expected one of quick"),
        ("--solver nosuch", "unknown solver `nosuch`"),
        ("--puzzle boggle --solver layered", "unknown solver `layered`"),
        ("--filter nosuch", "names look like"),
        ("--external it=true --filter random", "--puzzle bomberman"),
        ("--family nosuch", "unknown family `nosuch`"),
        ("--family nosuch --size 9", "family `nosuch`"),
        ("--prepare true", "--prepare needs --external"),
        ("--external true", "NAME=COMMAND"),
        ("--puzzle boggle --external a=true --external a=false", "two solvers are called `a`"),
        ("--jobs 0", "--jobs"),
        ("--rounds 0", "--rounds"),
        ("--time-limit 0s", "above zero"),
        ("--shard 2/2", "0 to N - 1"),
        ("--baseline /bin/true", "no gridbench binary"),
        ("--compare naive,nosuch", "unknown solver `nosuch`"),
    ];
    for (options, cause) in refusals {
        folder.run(&format!("run {options}")).exits(2).says(cause);
    }
    assert!(!folder.path("results").exists());
}

#[test]
fn families_sizes_seeds_and_filters_choose_cases_without_a_recipe() {
    let maze_and_random = "--family maze --family random --size 9";
    for (options, cases) in [
        (format!("{maze_and_random} --seeds 2"), "maze-n9-s1 maze-n9-s2 random-n9-s1 random-n9-s2"),
        ("--family random --size 8 --size 9".into(), "random-n8-s1 random-n9-s1"),
        ("--size 9 --filter /maze --filter /empty".into(), "empty-n9-s1 maze-n9-s1"),
    ] {
        let folder = Folder::new();
        folder.run(&format!("run {options} --solver segments --rounds 1 --out out")).exits(0);
        assert_eq!(sorted(columns(&folder.rows(), "case")).join(" "), cases);
    }
}

#[test]
fn a_solver_is_built_once_and_run_in_the_recipes_folder() {
    let folder = Folder::new();
    folder.write("task/b.in", BOARD);
    folder.write("task/source", format!("#!/bin/sh\n{RIGHT}"));
    let recipe = "time-limit = '60s'\n[[solvers]]\nname = 'mine'\ncommand = './built'
        build = ['install source built', 'sh -c \"echo >> builds\"']
        [[cases]]\npuzzle = 'bomberman'\ninputs = 'b.in'\n[[cases]]\npuzzle = 'bomberman'\ninputs = 'b.in'";
    folder.write("task/r.toml", recipe);
    folder.run("run task/r.toml --solver mine --rounds 1 --out out").exits(0);
    assert_eq!(columns(&folder.rows(), "solver scope verdict"), ["mine process confirmed"; 2]);
    assert_eq!(folder.read("task/builds"), "\n");

    folder.shell("rm task/source").exits(0);
    folder
        .run("run task/r.toml --out again")
        .exits(2)
        .says("the build of the solver `mine` failed")
        .says("source");
    assert!(!folder.path("again").exists());
}

/// Runs `command` with one expectation, on empty boards of sizes 4 and 8.
fn expecting(command: &str, expect: &str, exit: i32) -> Vec<String> {
    let folder = Folder::new();
    let limit = if command.starts_with("sleep") { "50ms" } else { "60s" };
    let recipe = format!(
        "rounds = 1\ntime-limit = '60s'
        [[solvers]]\nname = 'it'\ncommand = \"{command}\"\ntime-limit = '{limit}'\nexpect = [{{ {expect} }}]
        [[cases]]\npuzzle = 'bomberman'\nfamily = 'empty'\nsizes = [4, 8]\nsolvers = ['it', 'layered']"
    );
    folder.write("r.toml", recipe);
    folder.run("run r.toml --out out").exits(exit);
    let rows: Vec<_> = folder.rows().into_iter().filter(|row| row["solver"] == "it").collect();
    sorted(columns(&rows, "size expectation"))
}

#[test]
fn expectations_turn_failures_into_passes_and_passes_into_failures() {
    let right = format!("'{}' solve bomberman", crate::support::GRIDBENCH);
    assert_eq!(expecting("sleep 600", "outcome = 'timeout', min-size = 8", 0), ["4 ", "8 met"]);
    assert_eq!(expecting(&right, "outcome = 'timeout', min-size = 8", 1), ["4 ", "8 broken"]);
    assert_eq!(expecting("sleep 600", "outcome = 'finish', max-size = 4", 1), ["4 broken", "8 "]);
    assert_eq!(expecting(&right, "outcome = 'finish', family = 'empty'", 0), ["4 met", "8 met"]);
    assert_eq!(expecting("echo NIE", "outcome = 'wrong'", 0), ["4 met", "8 met"]);
    assert_eq!(expecting(&right, "outcome = 'wrong'", 1), ["4 broken", "8 "]);
    assert_eq!(expecting("false", "outcome = 'crash'", 0), ["4 met", "8 met"]);
    assert_eq!(expecting("false", "outcome = 'wrong'", 1), ["4 broken", "8 "]);
}

#[test]
fn a_heuristic_is_not_at_fault_for_a_larger_layout() {
    let folder = Folder::new();
    let recipe =
        "rounds = 1\ntime-limit = '60s'\n[[solvers]]\nname = 'line'\ncommand = 'cat'\nexact = false
        [[cases]]\npuzzle = 'boggle'\ntexts = ['ABA', 'ABC']\nsolvers = ['line']";
    folder.write("r.toml", recipe);
    folder.run("run r.toml --out out").exits(0);
    assert_eq!(
        sorted(columns(&folder.rows(), "case verdict objective lower_bound")),
        ["ABA unconfirmed 3 0", "ABC confirmed 3 "]
    );
}

#[test]
fn fixed_words_may_be_in_any_letter_case() {
    let folder = Folder::new();
    let recipe = |word: fn(&str) -> String| {
        let [lines, process, finish, all] = ["lines", "process", "finish", "all"].map(word);
        format!(
            "rounds = 1\n[task]\nname = 't'\nreference = 'cat'\ncompare = '{lines}'
            [[cases]]\ntexts = ['a']
            [[cases]]\npuzzle = 'boggle'\nfamily = 'star'\nsizes = 6\nsymmetries = '{all}'\nsolvers = ['dp']
            [[solvers]]\nname = 'it'\npuzzle = 't'\ncommand = 'cat'\nscope = '{process}'
            expect = [{{ outcome = '{finish}' }}]"
        )
    };
    let suite_hash = |text: String| {
        folder.write("r.toml", text);
        folder.shell("rm -rf out; \"$G\" run r.toml --out out").exits(0);
        folder.info()["suite"]["sha256"].clone()
    };
    assert_eq!(suite_hash(recipe(str::to_uppercase)), suite_hash(recipe(str::to_lowercase)));
}
