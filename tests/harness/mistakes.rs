//! Tasks without a recipe, and slips in setting a task up.

use crate::support::{Folder, Said, columns, sorted};

fn run_generator(folder: &Folder, script: &str, arguments: &str, options: &str) -> Said {
    folder.write("gen.sh", script);
    let task = format!("--generator 'sh gen.sh {arguments}' --reference cat --external it=cat");
    folder.run(&format!("run {task} --rounds 1 --time-limit 60s --out out {options}"))
}

fn run_recipe(recipe: &str, options: &str) -> (Said, Folder) {
    let folder = Folder::new();
    folder.write("t.toml", format!("rounds = 1\ntime-limit = '60s'\n{recipe}"));
    (folder.run(&format!("run t.toml --out out {options}")), folder)
}

const TASK: &str = "[task]\nname = 't'\nreference = 'cat'";

#[test]
fn a_generator_gets_what_its_placeholders_ask_for() {
    for (arguments, options, case, given) in [
        ("", "--size 3 --size 40", "generated-n40-s1", "40 1"),
        (
            "--seed={seed} -n{size} {x}",
            "--size 40 --seed 7",
            "generated-n40-s7",
            "--seed=7 -n40 {x}",
        ),
        ("{seed}", "", "generated-s5", "5"),
        ("${size}", "--size 2", "generated-n2-s1", "${size} 2 1"),
    ] {
        let folder = Folder::new();
        let said = run_generator(&folder, "echo \"$@\" | tee -a log", arguments, options).exits(0);
        assert!(!said.stderr.contains("generator"), "{}", said.stderr);
        assert!(columns(&folder.rows(), "case").contains(&case.into()));
        assert!(folder.read("log").lines().any(|line| line == given));
    }
}

#[test]
fn task_flags_that_do_not_fit_are_refused() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--generator echo --reference cat", "add --size"),
        ("--reference cat --size 3", "or a `generator`"),
        ("--size 3", "which puzzle does `it` solve"),
        ("--seeds 3", "--seeds needs generated cases"),
        ("--ignore '('", "is no regular expression"),
        ("--generator echo --reference cat --size 0", "too small"),
        ("--reference '' --input board.in", "the command is empty"),
        ("--reference nosuch --input board.in", "command not found"),
        ("quick --reference cat", "has no [task]"),
    ] {
        folder.run(&format!("run {options} --external it=cat")).exits(2).says(cause);
    }
    assert!(!folder.path("results").exists());
}

#[test]
fn slips_of_a_generator_are_pointed_out_and_the_run_goes_on() {
    for (script, arguments, slip) in [
        ("echo 2 2", "{size} {seed}", "ignores its seed"),
        ("echo seeded by $1", "", "the size first and the seed second"),
        ("echo $$", "", "does not repeat"),
        ("echo $1", "{seed}", "every size gives the same input"),
    ] {
        run_generator(&Folder::new(), script, arguments, "--size 9").exits(0).says(slip);
    }
}

#[test]
fn a_generator_with_a_scratch_file_gives_each_seed_its_own_input() {
    let folder = Folder::new();
    let script = "echo $1 > scratch; sleep 0.05; cat scratch";
    run_generator(&folder, script, "{seed}", "--jobs 2").exits(0);
    let mut inputs = sorted(columns(&folder.rows(), "input_sha256"));
    inputs.dedup();
    assert_eq!(inputs.len(), 5);
}

#[test]
fn an_input_that_the_validator_refuses_is_the_tasks_fault() {
    let folder = Folder::new();
    folder.write("valid.sh", "read n rest; [ $n -lt 10 ] || { echo too large >&2; exit 1; }");
    run_generator(&folder, "echo $@", "", "--size 5 --size 50 --validator 'sh valid.sh'")
        .exits(2)
        .says("generated-n50-s1: the validator refuses this input")
        .says("too large");
    assert_eq!(columns(&folder.rows(), "size verdict"), ["5 confirmed"]);
}

#[test]
fn a_table_may_have_its_own_generator() {
    let tables = "[[cases]]\nname = 'up'\ngenerator = 'seq {size}'\nsizes = 2
        [[cases]]\nname = 'lucky'\ngenerator = 'echo {seed}'\nseeds = [8]
        [[cases]]\nfamily = 'UP'\nsizes = 3\n[[cases]]\nsizes = 4";
    let (said, folder) =
        run_recipe(&format!("{TASK}\ngenerator = 'echo'\n{tables}"), "--external it=cat");
    said.exits(0);
    let cases = ["generated generated-n4-s1", "lucky lucky-s8", "up up-n2-s1", "up up-n3-s1"];
    assert_eq!(sorted(columns(&folder.rows(), "family case")), cases);
    folder.run("generate t.toml --out d").exits(0);
    assert_eq!(
        [folder.read("d/t/up-n3-s1.in"), folder.read("d/t/lucky-s8.in")],
        ["1\n2\n3\n", "8\n"]
    );
}

#[test]
fn a_tasks_way_to_compare_reaches_the_verdict() {
    for (keys, answer, exit) in [
        ("tolerance = 1e-3", "YES 1.0005", 0),
        ("tolerance = 1e-6", "YES 1.0005", 1),
        ("ignore-case = true", "yes 1", 0),
        ("compare = 'lines'", "YES\\n1", 1),
        ("compare = 'unordered-lines'", "YES  1", 0),
        ("compare = 'bytes'", "YES 1\\n", 1),
    ] {
        let recipe = format!("{TASK}\n{keys}\n[[cases]]\ntexts = ['YES 1']");
        run_recipe(&recipe, &format!("--external \"it=printf '{answer}'\"")).0.exits(exit);
    }
}

#[test]
fn bad_task_settings_are_refused_with_their_cause() {
    let own = "[[cases]]\nsizes = 1\nname = 'a'\ngenerator";
    for (keys, cause) in [
        ("compare = 'words'", "unordered-lines"),
        ("tolerance = -1.0", "at least 0"),
        ("tolerance = nan", "at least 0"),
        ("tolerance = 1e6", "below 1"),
        ("tolerance = 0.1\ncompare = 'bytes'", "`tolerance` needs"),
        ("ignore-case = 'yes'", "boolean"),
        ("checker = 'cmp'\nignore-case = true", "without a `checker`"),
        ("checker-style = 'kattis'", "needs a `checker`"),
        ("validator = '\"'", "unclosed quote"),
        ("[[cases]]\nsizes = 1\ngenerator = 'echo'", "needs a `name`"),
        (&format!("{own} = 'echo'\n{own} = 'seq'"), "another generator"),
        (&format!("{own} = 'echo'\npuzzle = 'boggle'"), "only for the cases of a [task]"),
    ] {
        run_recipe(&format!("{TASK}\n{keys}"), "").0.exits(2).says("t.toml: line ").says(cause);
    }
}

#[test]
fn an_expectation_that_covers_no_case_is_pointed_out() {
    for (keys, slip) in [
        ("family = 'inptu'", "time out in `inptu`, but runs on no case"),
        ("family = \"input\\u200B\"", "`input\\u{200b}`"),
        ("min-size = 9, max-size = 2", "no case of that family and size"),
    ] {
        let solver =
            format!("name = 'it'\ncommand = 'cat'\nexpect = [{{ outcome = 'timeout', {keys} }}]");
        let recipe = format!("{TASK}\n[[cases]]\ntexts = ['1']\n[[solvers]]\n{solver}");
        run_recipe(&recipe, "").0.exits(0).says("t.toml: line 8").says(slip);
    }
}

#[test]
fn names_are_trimmed_so_that_resume_stores_nothing_twice() {
    let recipe = "[task]\nname = ' t'\nreference = 'cat'\n[[solvers]]\nname = 'it '\ncommand = 'cat'
        [[cases]]\nname = 'few '\ntexts = ['1']\nsolvers = ['it ']\n[[cases]]\nname = ''\ntexts = ['2']";
    let (said, folder) = run_recipe(recipe, "");
    said.exits(0);
    folder.run("run t.toml --out out --resume").exits(0);
    assert_eq!(sorted(columns(&folder.rows(), "puzzle family solver")), ["t few it", "t input it"]);
}

#[test]
fn names_are_accepted_in_any_letter_case() {
    let recipe = "[[solvers]]\nname = 'NAIVE'\nexpect = [{ outcome = 'finish', family = 'MAZE' }]
        [[cases]]\npuzzle = 'Bomberman'\nfamily = 'Maze'\nsizes = 5\nsolvers = ['Naive', 'Fast']";
    let options = "--puzzle BOMBERMAN --filter MAZE --solver nAive --solver LAYERED";
    let (said, folder) = run_recipe(recipe, options);
    said.exits(0);
    let rows = sorted(columns(&folder.rows(), "puzzle case solver expectation"));
    assert_eq!(rows, ["bomberman maze-n5-s1 layered ", "bomberman maze-n5-s1 naive met"]);
    folder.run("run t.toml --compare NAIVE,Fast --threshold 100000% --out pair").exits(0);
    let pair: serde_json::Value = serde_json::from_str(&folder.read("pair/run.json")).unwrap();
    assert_eq!(pair["gate"]["solvers"], serde_json::json!(["naive", "fast"]));
    let said = folder.run("compare out --solvers Naive,LAYERED --format json");
    said.says("\"naive\"").says("\"layered\"");

    let board = gridbench::bomberman::generate("MAZE", 5, 1).unwrap();
    let solved = |name| gridbench::bomberman::solve(&board, name).unwrap().lower_bound;
    assert_eq!(solved("Fast"), solved("naive"));
}

#[test]
fn inputs_that_the_user_may_not_have_meant_are_pointed_out() {
    let folder = Folder::new();
    folder.write("datasets/kept/task/kept-1.in", "of another task\n");
    let said = run_generator(&folder, "echo $2", "", "--size 3").exits(0);
    said.says("Adding 1 kept input from datasets/kept/task");
    assert_eq!(folder.info()["commit"], serde_json::Value::Null, "there is no repository here");

    folder.write("t/1.in", "five\n");
    folder.write("t/2.in", "twelve\n");
    let guessed = folder.run("run --input t --external it=true --rounds 1 --out guessed");
    guessed.exits(1).says("The inputs are read as boggle");
    folder.run("run --input t/1.in t/2.in --external it=cat").exits(2).says("put a glob in quotes");
}

#[test]
fn a_slow_reference_names_the_limit_that_would_help() {
    let task = "[task]\nname = 't'\nreference = 'sleep 60'\ntime-limit = '50ms'";
    let (said, _) = run_recipe(&format!("{task}\n[[cases]]\ntexts = ['a']"), "--external it=cat");
    said.exits(2).says("`time-limit` under [task]");
}

#[test]
fn a_metric_that_no_solver_reports_is_pointed_out() {
    let options = "--external it=cat --metric work";
    let (said, _) = run_recipe(&format!("{TASK}\n[[cases]]\ntexts = ['a']"), options);
    said.exits(0).says("No solver has a figure for `work`");
}

#[test]
fn a_reference_that_never_prints_confirms_and_blames_nobody() {
    let recipe =
        |texts| format!("task = {{ reference = 'tr -d a' }}\ncases = [{{ texts = {texts} }}]");
    let (said, folder) = run_recipe(&recipe("['a', 'aa']"), "--external it=cat");
    said.exits(2).says("the reference prints nothing on any input");
    assert!(!folder.path("out").exists());
    let (said, folder) = run_recipe(&recipe("['a', 'b']"), "--external 'it=tr -d a'");
    said.exits(0);
    assert_eq!(sorted(columns(&folder.rows(), "case verdict")), ["a unconfirmed", "b confirmed"]);
}

#[test]
fn a_checker_of_another_style_is_named_as_the_cause() {
    let recipe = |checker| format!("{TASK}\nchecker = \"{checker}\"\n[[cases]]\ntexts = ['a']");
    let (said, _) = run_recipe(&recipe("sh -c 'exit 42'"), "--external it=cat");
    said.exits(2).says("checker-style = \"kattis\"");

    let (said, folder) = run_recipe(&recipe("echo WRONG"), "--external it=echo");
    said.exits(0).says("`checker-style` names another style");
    folder.write("input", "a");
    folder.write("answer", "b");
    folder.run("check t.toml input answer").exits(4).says("unconfirmed: the checker also accepts");
}
