use super::*;
use crate::record::Expectation;
use crate::report::ranking::Ranking;
use crate::report::{conclusions, results};

/// A generated case. Without microseconds it is a timeout.
fn sized(family: &str, size: u64, solver: &str, microseconds: Option<u64>) -> Row {
    let case = format!("{family}-n{size}-s1");
    let row = match microseconds {
        Some(time) => Row { wall_ns: Some(time * 1000), ..timed(&case, solver, 0) },
        None => failed(&case, solver, Outcome::Timeout),
    };
    Row { family: family.into(), size, seed: Some(1), ..row }
}

fn lines(rows: impl IntoIterator<Item = Row>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    conclusions::lines(&Ranking::of(&results::by_puzzle(&rows)[0]))
}

#[test]
fn each_solver_is_set_against_the_next_and_the_slowest_on_the_largest_shared_case() {
    let rows = [10_u64, 20, 40, 300].into_iter().flat_map(|n| {
        [
            sized("maze", n, "fast", Some(n * n)),
            sized("maze", n, "segments", Some(5 * n * n)),
            sized("maze", n, "naive", (n < 300).then(|| n.pow(4))),
        ]
    });
    let expected = [
        "fast is 5.00× faster than segments on maze, n = 300",
        "fast is 1600× faster than naive on maze, n = 40",
        "segments is 320× faster than naive on maze, n = 40; naive times out there from n = 300",
        "fast grows as n^2.0 on maze; hardest: maze, n = 300 (90.0 ms)",
        "segments grows as n^2.0 on maze; hardest: maze, n = 300 (450 ms)",
        "naive grows as n^4.0 on maze; hardest: maze, n = 300 (timeout)",
    ];
    assert_eq!(lines(rows), expected);
}

#[test]
fn running_only_the_easy_cases_does_not_make_a_solver_look_fast() {
    // Against the fastest of each case, `naive` is 4× behind and `segments` mostly 50×.
    let easy = [("fast", 500), ("segments", 1000), ("naive", 2000)];
    let easy = easy.map(|(solver, time)| sized("maze", 8, solver, Some(time)));
    let hard = (100..110).flat_map(|size| {
        [sized("maze", size, "fast", Some(1000)), sized("maze", size, "segments", Some(50_000))]
    });
    let rows = Vec::from_iter(easy.into_iter().chain(hard));
    assert_eq!(lines(rows.clone())[2], "segments is 2.00× faster than naive on maze, n = 8");
    assert_eq!(line(&table(rows), "segments"), "segments 11/11 50.0 ms 2.00× naive 1/1");
}

#[test]
fn cases_too_small_to_time_do_not_weigh_on_a_mean() {
    let tiny = (1..20).flat_map(|n| [sized("f", n, "a", Some(9)), sized("f", n, "b", Some(1))]);
    let large = [sized("f", 99, "a", Some(1000)), sized("f", 99, "b", Some(3000))];
    assert_eq!(line(&table(tiny.clone().chain(large)), "a"), "a 20/20 9.00 µs 3.00× b 1/1");
    assert_eq!(
        lines(tiny)[0],
        "b is 9.00× faster than a on f, n = 19, which is too small to time well"
    );
}

#[test]
fn of_several_largest_cases_the_typical_one_is_named() {
    let rows = [("x", 2000), ("y", 90_000), ("z", 3000)].map(|(family, time)| {
        [sized(family, 50, "a", Some(1000)), sized(family, 50, "b", Some(time))]
    });
    assert_eq!(lines(rows.concat())[0], "a is 3.00× faster than b on z, n = 50");
}

#[test]
fn a_largest_case_that_goes_against_the_mean_says_so() {
    let rows = [(1, 1000, 8000), (2, 2000, 1000)]
        .map(|(n, a, b)| [sized("f", n, "a", Some(a)), sized("f", n, "b", Some(b))]);
    let expected = "a is 2.00× slower than b on f, n = 2, but 2.00× faster on average";
    assert_eq!(lines(rows.concat())[0], expected);
}

#[test]
fn solvers_that_share_no_case_or_no_scope_are_not_compared() {
    let apart = [timed("x", "a", 1), timed("y", "b", 2), timed("x", "c", 4)];
    assert_eq!(lines(apart), ["a is 4.00× faster than c on x"]);
    let outer = Row { scope: Scope::Process, ..timed("x", "b", 9) };
    assert!(lines([timed("x", "a", 1), outer]).is_empty());
}

#[test]
fn one_wrong_answer_costs_a_solver_every_ratio() {
    let wrong = Row { verdict: Some(Verdict::Invalid), ..timed("y", "cheat", 1) };
    let rows = [timed("x", "cheat", 1), wrong, timed("x", "fair", 8), timed("y", "fair", 9)];
    let expected =
        ["For fair, the hardest input is y (9.00 ms)", "Not ranked: cheat (wrong answer)"];
    assert_eq!(lines(rows.clone()), expected);
    assert!(!table(rows).contains('×'));
}

#[test]
fn a_solver_that_is_free_to_fail_is_ranked_only_if_it_does_not() {
    let timeout = |expectation| Row { expectation, ..failed("t2", "slow.py", Outcome::Timeout) };
    let rows =
        |last| [timed("t1", "a.cc", 10), timed("t2", "a.cc", 20), timed("t1", "slow.py", 90), last];
    let expected = ["For a.cc, the hardest input is t2 (20.0 ms)", "Not ranked: slow.py (timeout)"];
    assert_eq!(lines(rows(timeout(Some(Expectation::Allowed)))), expected);
    let expected = "a.cc is 9.00× faster than slow.py on t1; slow.py times out on 1 case";
    assert_eq!(lines(rows(timeout(None)))[0], expected);
}

#[test]
fn an_exponent_needs_three_sizes_that_span_a_factor_of_two() {
    let line =
        |sizes: &[u64]| lines(sizes.iter().map(|&n| sized("f", n, "a", Some(n * n)))).concat();
    assert_eq!(line(&[10, 100]), "For a, the hardest input is f, n = 100 (10.0 ms)");
    assert_eq!(line(&[98, 99, 100]), line(&[10, 100]));
    assert_eq!(line(&[10, 30, 100]), "a grows as n^2.0 on f; hardest: f, n = 100 (10.0 ms)");
}

#[test]
fn sizes_that_show_only_the_start_of_a_process_are_not_fitted() {
    let line = |times: &[u64]| {
        let sizes = (1..).map(|power| 10_u64.pow(power));
        let rows = sizes.zip(times).map(|(n, &time)| sized("f", n, "a", Some(1000 * time)));
        lines(rows.map(|row| Row { scope: Scope::Process, ..row })).concat()
    };
    assert!(line(&[10, 11, 900]).starts_with("a grows at least as n^1.9"));
    assert!(line(&[100, 101, 102]).starts_with("a hardly grows with size"));
    assert!(line(&[1, 10, 100]).starts_with("a grows as n^1.0"));
}

#[test]
fn the_hardest_input_is_named_only_as_far_as_it_is_known() {
    let tiny = [sized("f", 1, "a", Some(9)), sized("f", 2, "a", Some(8))];
    assert_eq!(lines(tiny), [""; 0]);
    let spared = [timed("x", "a", 1), timed("y", "a", 2), timed("z", "b", 90)];
    assert_eq!(lines(spared), ["For a, the hardest input of its 2 is y (2.00 ms)"]);
}

#[test]
fn twenty_solvers_take_no_more_than_a_screen() {
    let rows =
        (1..=20).flat_map(|k| ["t1", "t2"].map(|case| timed(case, &format!("s{k}"), 10 * k)));
    let lines = lines(rows);
    assert_eq!(
        lines[..2],
        ["s1 is 2.00× faster than s2 on t1", "s1 is 20.0× faster than s20 on t1"]
    );
    assert!(lines.len() <= 16 && lines.last().unwrap().ends_with("ranks 15 more"), "{lines:#?}");
}

#[test]
fn the_count_of_verified_answers_names_the_others() {
    let judged = |verdict| Row { verdict: Some(verdict), ..timed("c", "a", 1) };
    let mut rows = vec![timed("c", "a", 1), timed("c", "a", 1), failed("c", "b", Outcome::Timeout)];
    assert_eq!(conclusions::answers(&rows), "All 2 answers were verified.");
    rows.extend([Verdict::Invalid, Verdict::Unconfirmed].map(judged));
    let expected = "Verified 2 of 4 answers; 1 wrong; 1 unconfirmed.";
    assert_eq!(conclusions::answers(&rows), expected);
}
