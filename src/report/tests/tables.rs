use unicode_width::UnicodeWidthStr;

use super::*;
use crate::objective::Objective;
use crate::record::Expectation;

#[test]
fn two_commands_end_in_whether_they_agree_and_which_is_faster() {
    let race = |a: &[u64], b: &[u64]| {
        let a = a.iter().map(|&ms| timed("c", "a", ms));
        table(a.chain(b.iter().map(|&ms| timed("c", "b", ms))))
    };
    let clear = race(&[29, 30, 30, 30, 31], &[9, 10, 10, 10, 11]);
    assert_eq!(line(&clear, "b"), "b 10.0 ms 9.00 ms to 11.0 ms 3.00× faster");
    let closing = "The outputs agree: all 10 answers were verified. b is 3.00× faster than a.\n";
    assert!(clear.ends_with(closing) && clear.lines().count() == 6, "{clear}");
    assert!(race(&[29, 30], &[9, 10]).ends_with("faster than a, in too few rounds to be sure.\n"));
    let close = race(&[10, 12, 14], &[11, 15, 16]);
    assert!(line(&close, "b").ends_with("too close to tell"), "{close}");
    assert!(close.ends_with("do not show whether a or b is faster.\n"));
}

#[test]
fn one_wrong_round_costs_a_solver_its_time_and_its_ratio() {
    let note = "hits a rock".into();
    let wrong = Row { verdict: Some(Verdict::Invalid), note, ..timed("c", "cheat", 1) };
    let table =
        table([timed("c", "cheat", 1), wrong, timed("c", "fair", 8), timed("c", "slow", 20)]);
    assert_eq!(line(&table, "cheat"), "cheat invalid wrong answer");
    assert_eq!(line(&table, "slow"), "slow 20.0 ms 2.50× slower");
    assert_eq!(line(&table, "!"), "! cheat on task c: invalid: hits a rock");
    assert!(table.contains("The outputs differ. Verified 3 of 4 answers; 1 wrong."));
}

#[test]
fn a_bounded_answer_shows_its_bounds_and_no_time() {
    let [lower_bound, objective] = [12, 15].map(|cubes| Some(Objective::Value(cubes)));
    let table = table([Row { lower_bound, objective, ..timed("c", "anytime", 7) }]);
    assert_eq!(line(&table, "anytime"), "anytime bounded 12–15");
}

#[test]
fn an_unconfirmed_time_is_marked() {
    let doubtful = Row { verdict: Some(Verdict::Unconfirmed), ..timed("c", "a", 2) };
    let table = table([timed("c", "a", 2), doubtful]);
    assert_eq!(line(&table, "a"), "a ?2.00 ms");
    assert!(table.contains("A ? marks unconfirmed answers"));
}

#[test]
fn each_scope_has_a_table_of_its_own() {
    let outer = Row { scope: Scope::Process, ..timed("c", "outer", 9) };
    let table = table([timed("c", "inner", 1), outer]);
    assert!(table.contains("of the solve alone") && table.contains("of the whole process"));
    assert!(!table.contains('×'), "{table}");
}

#[test]
fn an_expected_failure_is_no_fault_and_a_broken_expectation_is() {
    let expecting = |expectation, solver, outcome| Row {
        expectation: Some(expectation),
        ..failed("c", solver, outcome)
    };
    let table = table([
        expecting(Expectation::Met, "doomed", Outcome::Crash),
        expecting(Expectation::Broken, "trusted", Outcome::Timeout),
    ]);
    assert_eq!(line(&table, "doomed"), "doomed crash (expected)");
    assert_eq!(line(&table, "!"), "! trusted on task c: timeout (unexpected)");
    assert_eq!(table.matches('!').count(), 1);
}

#[test]
fn a_description_moves_below_the_table_of_a_narrow_terminal() {
    let mut run = run([timed("c", "a", 20)]);
    run.info.as_mut().unwrap().solvers[0].about = Some("tries <every> walk".into());
    assert_eq!(line(&summary(&run, Format::Table, 80), "a"), "a tries <every> walk 20.0 ms");
    assert_eq!(line(&summary(&run, Format::Table, 30), "a:"), "a: tries <every> walk");
    assert!(summary(&run, Format::Markdown, 30).contains(r"| tries \<every\> walk | 20.0 ms |"));
}

#[test]
fn any_run_fits_a_screen_and_cannot_steer_it() {
    let name = |index: usize| format!("\x1b[31m{}{index}", "長い名前".repeat(index * 3));
    for (cases, families, solvers) in [(1, 1, 1), (1, 1, 8), (4, 2, 4), (500, 9, 8), (500, 500, 3)]
    {
        let rows = (0..cases * solvers).map(|index| {
            let (case, solver) = (
                name(index / solvers % 9) + &index.div_euclid(solvers).to_string(),
                name(index % solvers),
            );
            let row = match index % 7 {
                3 => failed(&case, &solver, Outcome::Crash),
                5 => failed(&case, &solver, Outcome::OutputLimit),
                _ => timed(&case, &solver, 1 << (index % 23)),
            };
            let scope = if index % solvers == 1 { Scope::Process } else { Scope::Solve };
            Row {
                family: name(index / solvers % families).into(),
                note: name(40).into(),
                scope,
                ..row
            }
        });
        let run = run(rows);
        for width in [40, 80] {
            let table = summary(&run, Format::Table, width);
            assert!(table.lines().all(|line| line.width() <= width), "{table}");
            assert!(!table.contains('\x1b'), "{table}");
        }
        assert!(summary(&run, Format::Table, 100).lines().count() <= 100);
    }
}

#[test]
fn cases_are_in_natural_order_whatever_their_size_and_whichever_finished_first() {
    let rows =
        [("t10", 1), ("t2", 3), ("t1", 2)].map(|(case, size)| Row { size, ..timed(case, "a", 1) });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("summary.csv");
    crate::record::write_summary(&path, &rows).unwrap();
    for text in [std::fs::read_to_string(path).unwrap(), table(rows).replace(' ', ",")] {
        assert!(["t1,", "t2,", "t10,"].map(|case| text.find(case).unwrap()).is_sorted(), "{text}");
    }
}

#[test]
fn summary_csv_has_a_median_only_for_sound_rounds() {
    let mut rows = [3, 1, 2].map(|time| timed("c", "=a", time)).to_vec();
    rows.extend([
        timed("c", "b", 1),
        failed("c", "b", Outcome::Timeout),
        failed("c", "b", Outcome::Skipped),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("summary.csv");
    crate::record::write_summary(&path, &rows).unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    let expected = [
        "task,family,c,10,c,'=a,current,solve,finished,confirmed,,,3,3,\
         2000000,,,1000000,3000000,,,,",
        "task,family,c,10,c,b,current,solve,timeout,,,,2,0,,,,,,,,,",
    ];
    assert_eq!(Vec::from_iter(text.lines().skip(1)), expected);
}
