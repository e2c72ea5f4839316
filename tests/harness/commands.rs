//! Commands with no reference: they are judged against each other, or against their old selves.

use crate::support::{Folder, Said, columns, sorted};

fn verdicts(folder: &Folder) -> String {
    sorted(columns(&folder.rows(), "solver verdict")).join(", ")
}

/// Runs each of `commands` once, as the solvers `a`, `b` and so on.
fn run_commands(commands: &[&str], options: &str) -> (Said, Folder) {
    let folder = Folder::new();
    folder.write("data.txt", "two words\nmore\n");
    folder.write("one-line.json", "[1]\n");
    let flag = |(name, command)| format!("--external \"{name}={command}\" ");
    let flags = String::from_iter(('a'..).zip(commands).map(flag));
    (folder.run(&format!("run {flags} --rounds 1 --out out {options}")), folder)
}

fn run_recipe(folder: &Folder, recipe: &str, options: &str) -> Said {
    folder.write("r.toml", format!("rounds = 2\n{recipe}"));
    folder.run(&format!("run r.toml --out out {options}"))
}

#[test]
fn commands_are_confirmed_only_by_the_same_bytes_from_another() {
    for (commands, options, exit, expected) in [
        (&["echo 1", "printf '1\\n'"][..], "", 0, "a confirmed, b confirmed"),
        (&["echo 1", "printf 1"], "", 1, "a unconfirmed, b invalid"),
        (&["echo 1", "echo 2", "echo 1"], "", 1, "a confirmed, b invalid, c confirmed"),
        (&["false", "echo 1", "echo 1"], "", 1, "a , b confirmed, c confirmed"),
        (&["echo 1"], "", 0, "a unconfirmed"),
        (&["true", "true"], "", 0, "a unconfirmed, b unconfirmed"),
        (&["echo 1", "echo 2"], "--unchecked", 0, "a unconfirmed, b unconfirmed"),
        (&["echo x 1s", "echo x 22s"], "--ignore '\\d+s$'", 0, "a confirmed, b confirmed"),
        (&["echo x 1s", "echo y 22s"], "--ignore '\\d+s$'", 1, "a unconfirmed, b invalid"),
        (&["echo 1", "echo 2"], "--ignore '.*'", 0, "a unconfirmed, b unconfirmed"),
        (&["echo [1]", "cat"], "--input one-line.json", 0, "a confirmed, b confirmed"),
        (&["echo 1000000000", "stat -c %Y {input}"], "", 0, "a confirmed, b confirmed"),
        (&["echo /dev/null", "readlink /proc/self/fd/0"], "", 0, "a confirmed, b confirmed"),
        (&["wc {input}", "wc {input}"], "--input data.txt", 0, "a confirmed, b confirmed"),
    ] {
        let (said, folder) = run_commands(commands, options);
        said.exits(exit);
        assert_eq!(verdicts(&folder), expected, "{commands:?} {options}");
    }
}

#[test]
fn a_difference_is_shown_and_both_outputs_are_kept() {
    let (said, folder) = run_commands(&["cat data.txt", "sed s/more/less/ data.txt"], "");
    said.exits(1).says("line 2: found `less\\n`, expected `more\\n`").says("add --unchecked");
    let kept = |name| folder.read(&format!("out/failures/task/no-input/b/{name}.out"));
    assert_eq!([kept("answer"), kept("reference")], ["two words\nless\n", "two words\nmore\n"]);
}

#[test]
fn a_fault_in_a_first_execution_counts_whoever_has_the_first_turn() {
    for fault in ["echo 2", "exit 3"] {
        for seed in 1..=4 {
            let once = format!("sh -c 'if mkdir seen; then {fault}; else echo 1; fi'");
            run_commands(&["echo 1", &once], &format!("--seed {seed}")).0.exits(1);
        }
    }
}

#[test]
fn the_copy_of_an_input_keeps_its_name() {
    let (said, folder) = run_commands(&["echo data.txt", "basename {input}"], "--input data.txt");
    said.exits(0);
    assert_eq!(verdicts(&folder), "a confirmed, b confirmed");
}

#[test]
fn each_execution_is_prepared_in_a_folder_of_its_own() {
    let folder = Folder::new();
    folder.write("prepare.sh", "ls -A $1 >> leftovers; echo $1 >> folders; echo 7 > $1/in");
    let recipe = "[task]\nreference = 'echo 7'\n[[solvers]]\nname = 'it'\nenv = { DIR = '{tmp}' }
        prepare = 'sh prepare.sh {tmp}'\ncommand = 'sh -c \"cp $DIR/in $DIR/out; echo noise; exit 3\"'
        output = '{tmp}/out'\nexit-codes = [3]";
    run_recipe(&folder, recipe, "").exits(0);
    assert_eq!(verdicts(&folder), "it confirmed, it confirmed");
    let folders = folder.read("folders");
    assert_eq!((folders.lines().count(), &*folder.read("leftovers")), (2, ""));
    assert!(folders.lines().all(|path| !std::path::Path::new(path).exists()));
}

#[test]
fn a_program_that_edits_its_input_may_leave_it_as_it_is() {
    let folder = Folder::new();
    let recipe = "cases = [{ texts = ['b'] }]\nsolvers = [{ name = 'a', command = 'cat' },
        { name = 'b', command = 'true {input}', output = '{input}' }]";
    run_recipe(&folder, recipe, "--rounds 1").exits(0);
    assert_eq!(verdicts(&folder), "a confirmed, b confirmed");
}

#[test]
fn an_output_file_is_held_to_the_output_limit() {
    let folder = Folder::new();
    let recipe = "output-limit = '8B'
        solvers = [{ name = 'it', command = 'cp board.in {tmp}', output = '{tmp}/board.in' }]";
    run_recipe(&folder, recipe, "--rounds 1").exits(1);
    assert_eq!(columns(&folder.rows(), "outcome"), ["output-limit"]);
}

#[test]
fn a_failed_preparation_or_a_missing_output_is_an_error_and_no_row() {
    for (keys, options, cause) in [
        ("prepare = 'sh -c \"echo no room >&2; exit 1\"'", "", "no room"),
        ("", "--prepare nosuch", "`prepare` failed: command not found"),
        ("output = '{tmp}/out'", "", "did not write its `output` file"),
        ("output = 'board.in'", "", "/board.in"),
    ] {
        let folder = Folder::new();
        let recipe = format!("[[solvers]]\nname = 'it'\ncommand = 'echo 1'\n{keys}");
        run_recipe(&folder, &recipe, options).exits(2).says(cause);
        assert!(folder.rows().is_empty() && folder.path("board.in").exists());
    }
}

#[test]
fn a_matrix_gives_a_case_for_each_choice_and_jobs_take_turns_at_a_fixed_file() {
    let folder = Folder::new();
    let recipe = "[task]\nreference = 'echo {word} {n}'
        [[cases]]\nmatrix = { word = ['a b', 'c'], n = [1] }
        [[solvers]]\nname = 'it'\nenv = { N = '{n}' }\noutput = 'answer'
        command = 'sh -c \"echo $0 $N > answer; sleep 0.05\" {word}'";
    run_recipe(&folder, recipe, "--rounds 1 --jobs 2").exits(0);
    let rows = sorted(columns(&folder.rows(), "case verdict"));
    assert_eq!(rows, ["n=1,word=a b confirmed", "n=1,word=c confirmed"]);
}

#[test]
fn between_revisions_each_command_is_judged_by_its_old_self() {
    let commands = "rounds = 1\nbuild = 'cp tool.sh built.sh'\nsolvers = [
        { name = 'a', command = 'sh built.sh a' }, { name = 'b', command = 'sh built.sh b' }]";
    // A reference that is the program under test changes with it, and so cannot judge.
    for task in ["", "[task]\nreference = 'sh built.sh a'"] {
        let folder = Folder::new();
        folder.write("repo/r.toml", format!("{commands}\n{task}"));
        folder.write("repo/tool.sh", "echo $1; pwd -P");
        let git = "GIT_CONFIG_GLOBAL=/dev/null git -c user.name=t -c user.email=t@localhost";
        folder.shell(&format!("cd repo; {git} init; {git} add .; {git} commit -m first")).exits(0);
        let against = |options: &str| {
            let run =
                format!("run r.toml --against HEAD --threshold 100000% --out ../out {options}");
            folder.shell(&format!("rm -rf out; cd repo; \"$G\" {run}"))
        };
        against("").exits(0);
        assert!(folder.rows().iter().all(|row| row["verdict"] == "confirmed"));

        folder.write("repo/tool.sh", "echo changed; pwd -P");
        against("").exits(1).says("1: found `changed");
        against("--unchecked").exits(0);
    }
}

#[test]
fn revisions_are_not_compared_by_a_program_that_uses_nothing_of_them() {
    let folder = Folder::new();
    folder.write("repo/tool.awk", "BEGIN { print 1 }");
    let git = "GIT_CONFIG_GLOBAL=/dev/null git -c user.name=t -c user.email=t@localhost";
    folder.shell(&format!("cd repo; {git} init; {git} add .; {git} commit -m first")).exits(0);
    let against = |commands: &str| {
        let options = "--against HEAD --threshold 100000% --rounds 1";
        folder.shell(&format!("cd repo; \"$G\" run {commands} {options}"))
    };
    against("--external 'it=echo 1'").exits(2).says("no solver uses a file of the repository");
    against("--external 'it=echo 1' --external 'own=sh -c \"awk -f *.awk\"'").exits(0);
}

#[test]
fn a_matrix_key_that_no_solver_uses_is_pointed_out() {
    let recipe = "solvers = [{ name = 'it', command = 'echo {wrod}' }]
        cases = [{ matrix = { word = ['a'] } }]";
    run_recipe(&Folder::new(), recipe, "").exits(0).says("no solver uses `{word}`");
}

#[test]
fn stored_runs_match_the_cases_of_a_matrix_by_their_choice() {
    let folder = Folder::new();
    for (out, costs) in [("old", "[100, 900]"), ("new", "[900, 5000]")] {
        let solver = "name = 'it'\ncommand = 'sh -c \"echo gridbench: work={cost} >&2\"'";
        let cases = format!("[[cases]]\nmatrix = {{ cost = {costs} }}");
        folder.write("r.toml", format!("rounds = 1\n[[solvers]]\n{solver}\n{cases}"));
        folder.run(&format!("run r.toml --out {out}")).exits(0);
    }
    let said = folder.run("compare old new --metric work --all --format csv");
    let row = |case: &str| said.stdout.lines().find(|line| line.contains(case)).unwrap_or_default();
    assert!(row("cost=900").contains("no change"), "{}", said.stdout);
    assert!(row("cost=100").contains("missing case"), "{}", said.stdout);
}
