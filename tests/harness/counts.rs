//! Instruction counts, and `explain`. A test that needs valgrind is skipped without it.

use crate::support::{Folder, Row, columns};

const RUN: &str = "run --input board.in --rounds 1 --time-limit 60s --count";

/// Spends about five instructions a step in the function that its first argument names.
const PROGRAM: &str = r#"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
volatile long sum;
__attribute__((noinline)) void common(long steps) { while (steps--) sum += 1; }
__attribute__((noinline)) void guilty(long steps) { while (steps--) sum += 2; }
void *idle(void *none) { pause(); return none; }
int main(int count, char **words) {
    pthread_t thread;
    common(1000000);
    guilty(atol(words[2]));
    if (!strcmp(words[1], "forks") && !fork()) return common(1000000), 0;
    if (!strcmp(words[1], "threads")) for (int i = 0; i < 2; i++) pthread_create(&thread, 0, idle, 0);
    if (!strcmp(words[1], "varies") && getchar() != '1') {
        FILE *calls = fopen("calls", "a");
        fputc('.', calls);
        guilty(100000 * ftell(calls));
    }
    if (getenv("STEPS")) guilty(atol(getenv("STEPS")));
    wait(0);
    puts(!strcmp(words[1], "lies") && getenv("LD_PRELOAD") ? "junk" : "4 2 2 DPPG");
}"#;

fn with_valgrind() -> Option<Folder> {
    let folder = Folder::new();
    if folder.shell("valgrind --version").code != Some(0) {
        eprintln!("skipped: valgrind is not installed");
        return None;
    }
    folder.write("it.c", PROGRAM);
    folder.shell("cc -O1 -pthread it.c -o it").exits(0);
    Some(folder)
}

fn row_of(folder: &Folder, run: &str, solver: &str) -> Row {
    let rows = folder.csv(&format!("{run}/timings.csv"));
    rows.into_iter().find(|row| row["solver"] == solver).unwrap()
}

fn count_of(folder: &Folder, run: &str, solver: &str) -> u64 {
    row_of(folder, run, solver)["instructions"].parse().unwrap()
}

#[test]
fn without_valgrind_only_asking_for_counts_is_an_error() {
    let folder = Folder::new();
    let run = |line: &str| {
        folder.shell(&format!("PATH=/nowhere \"$G\" {line} --solver layered --out out"))
    };
    run(RUN).exits(2).says("apt-get install valgrind");
    assert!(!folder.path("out").exists());
    run(&RUN.replace("--count", "")).exits(0);
    assert_eq!(columns(&folder.rows(), "instructions"), [""]);
    folder.run("explain out --case board").exits(2).says("--count");
    folder.run("explain out --case other").exits(2).says("no case `other`");
}

#[test]
fn a_built_in_solve_is_counted_alone_and_exactly() {
    let Some(folder) = with_valgrind() else { return };
    folder.shell("cp \"$G\" old").exits(0);
    folder.run(&format!("{RUN} --solver layered --out out")).exits(0);
    folder.run(&format!(
        "{RUN} --solver layered --baseline ./old --out paired --follow-up-budget 1ms"
    ));
    let count = count_of(&folder, "out", "layered");
    // Starting the process alone takes over 300,000.
    assert!((100..200_000).contains(&count), "{count}");
    for row in folder.csv("paired/timings.csv").iter().filter(|row| row["stage"] == "0") {
        assert_eq!(row["instructions"], count.to_string());
    }
    let said = folder.run("explain paired --case bomberman/board").exits(0).says("layered::");
    assert!(said.stdout.contains("for the baseline (+0.0%)") && !said.stdout.contains("_ZN"));
}

#[test]
fn explain_puts_the_function_that_grew_first() {
    let Some(folder) = with_valgrind() else { return };
    let solvers = "--external 'old=./it plain 1000' --external 'new=./it plain 201000'";
    folder.run(&format!("{RUN} {solvers} --compare old,new --out out --follow-up-budget 1ms"));
    let growth = count_of(&folder, "out", "new") - count_of(&folder, "out", "old");
    assert!((600_000..1_600_000).contains(&growth), "{growth}");

    // The stored run is enough.
    folder.shell("rm it; mv out moved").exits(0);
    let said = folder.shell("PATH=/nowhere \"$G\" explain moved --case board").exits(0).stdout;
    let first = said.lines().skip_while(|line| !line.starts_with('─')).nth(1).unwrap();
    assert!(first.trim_start().starts_with('+') && first.ends_with("guilty"), "{said}");
    folder.run("explain moved --case board --solver old").exits(0).says("common");
    folder.run("explain moved --case board --solver other").exits(2).says("`other` did not run");
}

#[test]
fn the_page_shows_the_functions_of_the_worst_regression() {
    let Some(folder) = with_valgrind() else { return };
    let solvers = "--external 'old=./it plain 1000' --external 'new=./it plain 201000'";
    folder
        .run(&format!("{RUN} {solvers} --compare old,new --metric instructions --out out"))
        .exits(3);
    let page = folder.read("out/report/index.html");
    let (_, section) = page.split_once("Instructions by function</h2>").unwrap();
    let first_row = section.split_once("<tbody>").unwrap().1.split_once("</tr>").unwrap().0;
    assert!(first_row.contains(">guilty<"), "{first_row}");
}

#[test]
fn children_are_counted_once() {
    let Some(folder) = with_valgrind() else { return };
    let solvers = "--external 'one=./it plain 0' --external 'two=sh -c \"./it forks 0; true\"'";
    folder.run(&format!("{RUN} {solvers} --out out")).exits(0);
    let ratio = count_of(&folder, "out", "two") as f64 / count_of(&folder, "out", "one") as f64;
    assert!((1.9..2.3).contains(&ratio), "{ratio}");
}

#[test]
fn a_fork_that_valgrind_cannot_see_gives_no_count() {
    let Some(folder) = with_valgrind() else { return };
    if folder.shell("cc -O1 -pthread -static -s it.c -o stripped").code != Some(0) {
        return eprintln!("skipped: there is no static C library");
    }
    let solvers = "--external 'one=./stripped plain 0' --external 'two=./stripped forks 0'";
    folder.run(&format!("{RUN} {solvers} --out out")).exits(0).says("sees no `fork` symbol");
    assert!(count_of(&folder, "out", "one") > 3_000_000);
    assert_eq!(row_of(&folder, "out", "two")["instructions"], "");
}

#[test]
fn a_count_that_does_not_repeat_or_has_a_wrong_answer_is_left_out() {
    let Some(folder) = with_valgrind() else { return };
    let solvers = "--external 'varies=./it varies 0' --external 'lies=./it lies 0'";
    let said = folder.run(&format!("{RUN} {solvers} --out out")).exits(0);
    said.says("its answer under valgrind is wrong").says("no instruction count for varies");
    assert_eq!(columns(&folder.rows(), "verdict instructions"), ["confirmed "; 2]);
    folder.run("explain out --case board --solver varies").exits(2).says("does not repeat");
}

#[test]
fn a_count_that_varies_on_one_case_is_not_believed_on_another() {
    let Some(folder) = with_valgrind() else { return };
    folder.write("1.in", "1\n");
    folder.write("2.in", "2\n");
    let task = "--input 1.in --input 2.in --reference 'echo 4 2 2 DPPG' --rounds 1 --count";
    folder.run(&format!("run {task} --external 'it=./it varies 0' --out out")).exits(0);
    assert_eq!(columns(&folder.rows(), "verdict instructions"), ["confirmed "; 2]);
}

#[test]
fn threads_are_counted_if_their_count_repeats() {
    let Some(folder) = with_valgrind() else { return };
    folder.run(&format!("{RUN} --external 'it=./it threads 1000000' --out out")).exits(0);
    assert!(count_of(&folder, "out", "it") > 6_000_000);
}

#[test]
fn a_count_follows_what_the_program_reads_but_not_the_size_of_the_environment() {
    let Some(folder) = with_valgrind() else { return };
    folder.write("it.sh", "cd sub && read steps < steps && exec ../it plain $steps");
    let count = |variables: &str, run: &str| {
        let line = format!("{variables} \"$G\" {RUN} --external 'it=sh it.sh' --out {run}");
        folder.shell(&line).exits(0);
        count_of(&folder, run, "it")
    };
    folder.shell("mkdir sub; echo 0 > sub/steps").exits(0);
    let first = count("", "first");
    // Left in, a hundred variables would add over 100,000 instructions.
    let many = String::from_iter((0..100).map(|number| format!("SETTING_{number}=value ")));
    assert!(count(&many, "crowded").abs_diff(first) < 40_000);
    folder.write("sub/steps", "100000\n");
    assert!(count("STEPS=100000", "changed") > first + 700_000);
}

#[test]
fn a_profile_of_format_1_is_explained() {
    let run = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/1/counted-run");
    let said = Folder::new().run(&format!("explain '{run}' --case board")).exits(0);
    said.says("7,244,655 instructions against 6,044,655").says("guilty");
}

#[test]
fn merged_shards_keep_their_profiles() {
    let Some(folder) = with_valgrind() else { return };
    for shard in 0..2 {
        folder.run(&format!("{RUN} --external 'it=./it plain 0' --shard {shard}/2 --out s{shard}"));
    }
    folder.run("merge s0 s1 --out out").exits(0);
    folder.run("explain out --case board").exits(0).says("common");
}
