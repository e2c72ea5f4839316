//! `worst` finds costly inputs, checks their answers and keeps the best.

use rustix::process::Signal;

use crate::support::{Folder, Said, await_that, columns, signal, test_solver};

/// Eight numbers. The solver's work is the number of pairs that are out of order, 28 at most.
fn inversions(rest_of_solver: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "generate.awk",
        "BEGIN { srand(seed); print n; for (i = 1; i <= n; i++) printf \"%d \", i * 3 + rand() * 9; print \"\" }",
    );
    folder.write("valid.awk", "NR == 1 { n = $1 } NR == 2 { ok = NF == n } END { exit !ok }");
    folder.write(
        "it.awk",
        format!(
            "NR == 2 {{ for (i = 1; i <= NF; i++) for (j = 1; j < i; j++) work += $j > $i
            {rest_of_solver}
            print 1; print \"gridbench: work=\" work + 0 > \"/dev/stderr\" }}"
        ),
    );
    folder
}

const SEARCH: &str = "worst --generator 'awk -v n={size} -v seed={seed} -f generate.awk' \
    --reference 'echo 1' --external 'it=awk -f it.awk' --size 8 --metric work --out found";
/// So that no test depends on how fast the machine is.
const PATIENT: &str = "--budget 5m --time-limit 5m";
const VALIDATOR: &str = "--validator 'awk -f valid.awk'";

/// Interrupts a search once the solver has written a line to `log` so many times.
fn interrupted(folder: &Folder, options: &str, lines: usize) -> Said {
    let child = folder.start(&format!("{SEARCH} {PATIENT} {options}"));
    folder.await_lines("log", lines);
    signal(child, Signal::INT).exits(130)
}

#[test]
fn it_climbs_to_the_worst_case_and_keeps_it_when_interrupted() {
    let folder = inversions("");
    let child = folder.start(&format!("{SEARCH} {VALIDATOR} {PATIENT} --keep"));
    await_that("the record is the worst case", || {
        folder.shell("awk -f it.awk < found/worst.in").stderr.contains("work=28")
    });
    let said = signal(child, Signal::INT).exits(130).says("it: work 28").says("the best family's");
    let repeat = said.stdout.lines().find_map(|line| line.trim().strip_prefix("gridbench "));
    folder.run(&format!("{} --out out", repeat.unwrap())).exits(0).says("task: work");
    assert_eq!(columns(&folder.rows(), "work verdict"), ["28 confirmed"]);
    folder.shell("cmp found/worst.in datasets/kept/task-*/kept-*.in").exits(0);
}

#[test]
fn by_a_count_it_tries_the_same_inputs_on_any_number_of_jobs() {
    let tried = |jobs: usize, lines| {
        let folder = inversions("print >> \"log\"");
        interrupted(&folder, &format!("{VALIDATOR} --jobs {jobs}"), lines);
        folder.read("log")
    };
    let (alone, parallel) = (tried(1, 80), tried(3, 120));
    assert!(alone.lines().take(80).all(|input| parallel.lines().any(|other| other == input)));
}

#[test]
fn without_a_validator_it_uses_only_the_generator() {
    // The generator ends its line with a space, and a changed input would not.
    let folder = inversions("print >> \"log\"");
    interrupted(&folder, "", 80).says("Without a validator");
    assert!(folder.read("log").lines().take(80).all(|input| input.ends_with(' ')));
}

#[test]
fn a_wrong_answer_or_a_crash_ends_it_as_stress_would() {
    for (mischief, kind) in [("print 2", "wrong answer"), ("exit 5", "crash")] {
        let folder = inversions(&format!("if (work > 12) {mischief}"));
        folder.run(&format!("{SEARCH} {VALIDATOR} {PATIENT}")).exits(1).says(kind);
        let found = folder.shell("awk -f it.awk < found/counterexample.in");
        assert_ne!(found.stdout, "1\n");
    }
}

#[test]
fn a_timeout_is_the_best_find() {
    let folder = inversions("if (work > 12) system(\"sleep 600\")");
    let options = format!("{SEARCH} {VALIDATOR} --budget 5m --time-limit 500ms");
    folder.run(&options).exits(0).says("over the time limit").says("so the search stopped");
}

#[test]
fn a_noisy_record_is_measured_again() {
    let folder = Folder::new();
    let fill_memory = "dd if=/dev/zero of=/dev/null bs=200M count=1";
    folder.write("it.sh", format!("[ -e log ] || {fill_memory}; echo >> log; echo 1"));
    let line = "worst --generator echo --reference 'echo 1' --external 'it=sh it.sh' --size 3";
    let child = folder.start(&format!("{line} {PATIENT} --metric memory --jobs 1 --out found"));
    folder.await_lines("log", 10);
    let said = signal(child, Signal::INT).exits(130);
    let headline = Vec::from_iter(said.stdout.split_whitespace().take(4));
    let amount: f64 = headline[2].parse().unwrap();
    assert!(headline[3] != "MiB" || amount < 100.0, "{headline:?}");
}

#[test]
fn it_climbs_on_a_puzzle_and_keeps_the_size() {
    // The work is the number of times that the word has its commonest letter, 3 at most.
    let folder = Folder::new();
    let work = "$(fold -w1 word | sort | uniq -c | awk '$1 > n { n = $1 } END { print n }')";
    let solve = format!("{} right < word", test_solver("boggle"));
    folder.write("it.sh", format!("tee word >> log; {solve}; echo gridbench: work={work} >&2"));
    let line = "worst boggle --external 'it=sh it.sh' --size 3 --metric work --jobs 1 --out found";
    let child = folder.start(&format!("{line} {PATIENT}"));
    folder.await_lines("log", 300);
    signal(child, Signal::INT).exits(130).says("it: work 3").says("is confirmed");
    assert!(folder.read("log").lines().all(|word| word.len() == 3));
}

#[test]
fn what_it_cannot_search_is_refused() {
    let folder = Folder::new();
    folder.run("worst boggle --size 5").exits(2).says("--solver");
    folder.run("worst boggle --size 5 --solver dp --solver naive").exits(2).says("one solver");
    folder.run("worst bomberman --size 1 --solver fast").exits(2).says("nothing to try");
    folder.run("worst --solver fast").exits(2).says("name a puzzle");
    let silent = "worst --generator echo --reference cat --external it=cat --size 5 --metric work";
    folder.run(silent).exits(2).says("reports no work");
}
