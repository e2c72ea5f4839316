//! `stress` on a user's own task.

use rustix::process::Signal;

use crate::support::{Folder, Said, signal};

/// The generator prints its size and its seed, and the right answer is 1.
fn task(solver: &str) -> Folder {
    let folder = Folder::new();
    folder.write("generate.sh", "echo $1 $2");
    folder.write("reference.sh", "echo 1");
    folder.write("it.sh", solver);
    folder
}

const TASK: &str = "--generator 'sh generate.sh' --reference 'sh reference.sh'";

fn line(options: &str) -> String {
    format!("stress {TASK} --external 'it=sh it.sh' --out found --time-limit 5m {options}")
}

fn stress(folder: &Folder, options: &str) -> Said {
    folder.run(&line(options))
}

/// Searches until the solver has run 30 times, however long that takes.
fn stress_for_30_inputs(folder: &Folder, options: &str) -> Said {
    folder.write("it.sh", format!("echo >> runs; {}", folder.read("it.sh")));
    let child = folder.start(&line(&format!("--budget 5m {options}")));
    folder.await_lines("runs", 30);
    signal(child, Signal::INT).exits(130)
}

fn wrong_from(size: usize) -> String {
    format!("read n seed; [ $n -ge {size} ] && echo 2 || echo 1")
}

fn found_size(folder: &Folder) -> usize {
    folder.read("found/counterexample.in").split(' ').next().unwrap().parse().unwrap()
}

/// A list with its count, from a seed alone. The solver misses the last number of three or more.
fn sum_task() -> (Folder, &'static str) {
    let folder = Folder::new();
    folder.write("generate.sh", "n=$((10 + $1 % 20)); echo $n; seq -s ' ' 101 $((100 + n))");
    folder.write("sum.awk", "NR == 2 { for (i = 1; i <= NF - (NF > most); i++) s += $i; print s }");
    let line = "stress --generator 'sh generate.sh {seed}' --reference 'awk -v most=99 -f sum.awk' \
        --external 'it=awk -v most=2 -f sum.awk' --out found --budget 5m --time-limit 5m";
    (folder, line)
}

#[test]
fn without_a_validator_the_cuts_keep_the_count_and_the_uncut_input_is_saved_too() {
    let (folder, line) = sum_task();
    let said = folder.run(line).exits(1).says("Without a validator").says("101 102 103");
    assert_eq!(folder.read("found/counterexample.in"), "3\n1 2 3\n");
    assert!(folder.read("found/uncut.in").contains("101 102 103"));
    assert!(!said.stdout.contains("size"), "{}", said.stdout);
    let repeat = said.stdout.lines().find_map(|line| line.trim().strip_prefix("gridbench "));
    folder.run(repeat.unwrap()).exits(1);
}

#[test]
fn the_validator_has_the_last_word() {
    let (folder, line) = sum_task();
    folder.run(line).exits(1);
    folder.write(
        "valid.awk",
        "NR == 1 { n = $1 } NR == 2 { ok = NF == n && n >= 5 } END { exit !ok }",
    );
    folder.run(&format!("{line} --validator 'awk -f valid.awk'")).exits(1);
    assert_eq!(folder.read("found/counterexample.in"), "5\n0 0 0 0 1\n");
    assert!(!folder.path("found/uncut.in").exists());
    folder.run(&format!("{line} --validator false")).exits(2).says("the validator refuses");
}

#[test]
fn the_size_is_bisected() {
    let folder = task(&wrong_from(150));
    stress(&folder, "--budget 5m").exits(1);
    assert_eq!(found_size(&folder), 150);
}

#[test]
fn no_shrinking_is_claimed_that_did_not_happen() {
    let folder = task("echo 2");
    folder.write("generate.sh", "echo x");
    let said = stress(&folder, "--budget 5m").exits(1).says("No smaller failing input");
    assert!(!said.stdout.contains("Shrunk"));
}

#[test]
fn it_reaches_the_sizes_just_below_where_the_reference_fails() {
    let folder = task("read n seed; [ $n = 16 ] && [ -e failed ] && echo 2 || echo 1");
    folder.write("reference.sh", "read n seed; [ $n -lt 18 ] || { : > failed; exit 7; }; echo 1");
    stress(&folder, "--budget 5m --jobs 1").exits(1);
    assert_eq!(found_size(&folder), 16);
}

#[test]
fn a_reference_that_times_out_gets_smaller_inputs() {
    let folder = task("[ -e failed ] && echo 2 || echo 1");
    folder.write("reference.sh", "read n seed; [ $n -lt 9 ] || { : > failed; sleep 600; }; echo 1");
    folder.write("t.toml", "[task]\nname = 't'\ntime-limit = '5s'");
    stress(&folder, "t.toml --budget 5m --jobs 1").exits(1).says("so it was kept below size");
}

#[test]
fn an_input_that_breaks_the_reference_is_kept() {
    let folder = task("echo 1");
    folder.write("reference.sh", "read n seed; [ $n -lt 6 ] && echo 1");
    stress_for_30_inputs(&folder, "--jobs 1").says("The reference failed on").says("exit code 1");
    folder.shell("sh reference.sh < found/reference-failed.in").exits(1);
}

#[test]
fn a_failure_that_the_recipe_expects_is_passed_over() {
    let folder = task(&wrong_from(9));
    folder.write(
        "t.toml",
        "[task]\nname = 't'\ngenerator = 'echo'\nreference = 'echo 1'
        [[solvers]]\nname = 'known'\ncommand = 'echo 0'\nexpect = [{ outcome = 'wrong' }]
        [[solvers]]\nname = 'dies'\ncommand = 'false'\nexpect = [{ outcome = 'crash' }]
        [[solvers]]\nname = 'it'\ncommand = 'sh it.sh'",
    );
    let stress = |options| {
        folder.run(&format!("stress t.toml --budget 5m --time-limit 5m --out found {options}"))
    };
    stress("").exits(1).says("it: wrong answer").says("`known` failed on");
    stress("--solver known").exits(1).says("known: wrong answer");
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_the_search() {
    let folder = task(": > started");
    folder.write("found", "a file");
    stress(&folder, "--budget 5m").exits(2).says("cannot write into found");
    assert!(!folder.path("started").exists());
}

#[test]
fn the_users_own_files_survive_a_search() {
    for verb in ["stress", "worst"] {
        for name in ["counterexample.in", "answer.out", "stderr.txt", "uncut.in", "worst.in"] {
            let folder = task("echo 2");
            folder.write(&format!("found/{name}"), "mine");
            let said = folder.run(&line("--budget 5m").replacen("stress", verb, 1));
            assert!(said.code == Some(1) || said.stderr.contains("is in the way"), "{said:?}");
            assert_eq!(folder.read(&format!("found/{name}")), "mine");
        }
    }
}

/// Keeps the input `x` for the task that `kept_for` gives, and says whether `other` then gets it.
fn kept_input_joins(kept_for: &str, other: &str, change: impl Fn(&Folder)) -> bool {
    let folder = task("");
    for recipe in ["a/t.toml", "b/t.toml"] {
        folder.write(recipe, "[task]\nname = 't'\ngenerator = 'echo x {seed}'\nreference = 'cat'");
    }
    let wrong = "--external it=true --budget 5m --time-limit 5m --jobs 1 --out found";
    folder.run(&format!("stress {kept_for} {wrong} --keep")).exits(1).says("Kept as");
    change(&folder);
    let said = folder.run(&format!("stress {other} {wrong}")).exits(1);
    let joins = said.stdout.contains("on the input kept-");
    assert_eq!(said.stderr.contains("was kept for another task"), !joins, "{said:?}");
    joins
}

#[test]
fn a_kept_input_joins_its_own_task_and_no_other() {
    let edit = |name| move |folder: &Folder| folder.write(name, "echo 7");
    assert!(kept_input_joins(TASK, &format!("{TASK} --validator true"), edit("generate.sh")));
    assert!(!kept_input_joins(TASK, TASK, edit("reference.sh")));
    assert!(!kept_input_joins(TASK, "--generator echo --reference 'sh reference.sh'", |_| ()));
    assert!(kept_input_joins("a/t.toml", "./b/../a/t.toml", |_| ()));
    assert!(!kept_input_joins("a/t.toml", "b/t.toml", |_| ()));
}

#[test]
fn a_task_that_nothing_can_judge_or_that_has_a_matrix_is_refused() {
    let folder = Folder::new();
    folder.write("given.toml", "[[cases]]\ntexts = ['1']");
    folder.write("matrix.toml", "[[cases]]\nmatrix = { word = ['a', 'b'] }\n[[solvers]]\nname = 'it'\ncommand = 'echo {word}'");
    for verb in ["stress", "worst"] {
        for task in ["--generator echo", "given.toml"] {
            folder
                .run(&format!("{verb} {task} --external it=cat"))
                .exits(2)
                .says("add --reference");
        }
        folder.run(&format!("{verb} matrix.toml")).exits(2).says("cannot try the `matrix`");
    }
}

#[test]
fn a_find_that_cannot_be_saved_is_still_shown() {
    let folder = task(": > found; echo 2");
    folder.write("generate.sh", "echo x");
    stress(&folder, "--budget 5m")
        .exits(2)
        .says("wrong answer")
        .says("\nx\n")
        .says("cannot create");
}

#[test]
fn an_interrupt_keeps_the_find() {
    let folder =
        task("[ -e found ] && { echo >> shrinking; sleep 600; }; read n seed; echo $((n / 9 + 1))");
    let child = folder.start(&line("--budget 5m"));
    folder.await_lines("shrinking", 1);
    signal(child, Signal::INT).exits(1).says("cut short");
    assert!(found_size(&folder) >= 9);
}

#[test]
fn a_wrong_answer_that_does_not_repeat_is_still_reported() {
    for jobs in [1, 3] {
        let folder = task("mkdir once && echo 2 || echo 1");
        stress(&folder, &format!("--budget 5m --jobs {jobs}"))
            .exits(1)
            .says("it: wrong answer")
            .says("only now and then")
            .says("--jobs 1");
        assert_eq!(folder.read("found/answer.out"), "2\n");
    }
}

#[test]
fn a_reference_that_does_not_repeat_is_not_blamed_on_the_solver() {
    let folder = task("echo 1");
    folder.write("reference.sh", "mkdir once && echo 2 || echo 1");
    stress(&folder, "--budget 5m").exits(2).says("rejected an answer and then accepted it");
}

#[test]
fn large_numbers_shrink_even_if_the_failure_depends_on_how_they_relate() {
    let examples = [
        ("700000000 800000000", "$2 > $1 && $2 < 1.2 * $1"),
        ("900000001 900000008", "$2 - $1 == 7"),
        ("123456783 987654327", "$1 % 10 == 3 && $2 % 10 == 7"),
    ];
    for (numbers, fails) in examples {
        let folder = task(&format!("awk '{{ print ({fails}) ? 2 : 1 }}'"));
        folder.write("generate.sh", format!("echo {numbers}"));
        stress(&folder, "--budget 5m").exits(1);
        let found = folder.read("found/counterexample.in");
        assert!(found.split_whitespace().all(|number| number.len() == 1), "{found}");
    }
}

#[test]
fn repeated_inputs_count_once() {
    let folder = task("echo 1");
    folder.write("generate.sh", "echo 2 2");
    stress_for_30_inputs(&folder, "").says("in 1 distinct input,");
}

#[test]
fn a_generator_that_ignores_its_seed_is_named() {
    let folder = task("echo 1");
    folder.write("generate.sh", "echo 2 2");
    stress(&folder, "--budget 100ms").says("ignores its seed");
}

#[test]
fn a_checker_that_accepts_anything_is_named() {
    stress_for_30_inputs(&task("echo 2"), "--checker true").says("the checker `true`");
}

#[test]
fn the_size_is_bisected_even_if_the_generator_does_not_repeat() {
    let folder = task(&wrong_from(37));
    folder.write("generate.sh", "echo $1 $$");
    stress(&folder, "--budget 5m").exits(1);
    let uncut = folder.path("found/uncut.in").exists();
    let unedited = folder.read(if uncut { "found/uncut.in" } else { "found/counterexample.in" });
    assert!(unedited.starts_with("37 "), "{unedited}");
}
