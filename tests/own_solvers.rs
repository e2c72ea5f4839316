//! Solvers added through the library, which also lets a built-in solver panic or lie.
//!
//! This test binary is a gridbench of its own whenever `AS_GRIDBENCH` is set.

use std::collections::HashMap;
use std::hint::black_box;
use std::process::{Command, ExitCode};

use gridbench::bomberman::{self, Answer, Board};
use libtest_mimic::{Arguments, Trial};

const AS_GRIDBENCH: &str = "AS_GRIDBENCH";

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

fn borrowed(board: &Board) -> (Answer, u64) {
    (bomberman::solve(board, "layered").unwrap().answer, 7)
}

fn harness() -> gridbench::Harness {
    gridbench::Harness::new()
        .bomberman_solver("right", borrowed)
        .bomberman_solver("lies", |_| (Answer::IMPOSSIBLE, 0))
        .bomberman_solver("panics", |_| panic!("out of ideas"))
        .bomberman_solver("overflows", |_| (Answer::IMPOSSIBLE, recurse(0)))
        .bomberman_solver("hoards", |_| {
            (Answer::IMPOSSIBLE, black_box(vec![1u8; 1 << 60]).len() as u64)
        })
}

/// Runs the solver beside a sound one, and checks its row.
fn check(solver: &str, exit: i32, outcome: &str, note: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("b.in"), "3\nPXK\n.#.\nXXX\n").unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(
            "run --input b.in --rounds 1 --time-limit 60s --out out --solver segments --solver"
                .split(' '),
        )
        .arg(solver)
        .env(AS_GRIDBENCH, "1")
        .env("RUST_BACKTRACE", "0")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(exit), "{output:?}");
    let mut rows = csv::Reader::from_path(folder.path().join("out/timings.csv")).unwrap();
    let rows: Vec<HashMap<String, String>> = rows.deserialize().map(Result::unwrap).collect();
    let row = |name: &str| rows.iter().find(|row| row["solver"] == name).unwrap();
    assert_eq!(row("segments")["verdict"], "confirmed");
    assert_eq!((&*row(solver)["outcome"], &*row(solver)["scope"]), (outcome, "solve"));
    assert!(row(solver)["note"].contains(note), "{rows:?}");
}

fn main() -> ExitCode {
    if std::env::var_os(AS_GRIDBENCH).is_some() {
        return harness().main();
    }
    let tests = [
        ("an_added_solver_is_timed_and_confirmed", "right", 0, "finished", "confirmed by"),
        ("a_false_nie_is_refuted", "lies", 1, "finished", "has a valid answer of 4"),
        ("a_panic_is_a_crash", "panics", 1, "crash", "out of ideas"),
        ("a_stack_overflow_is_a_crash", "overflows", 1, "crash", "stack overflow"),
        ("a_refused_allocation_is_a_memory_hit", "hoards", 0, "memory", "memory allocation"),
    ];
    let trials = tests.map(|(name, solver, exit, outcome, note)| {
        Trial::test(name, move || {
            check(solver, exit, outcome, note);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}
