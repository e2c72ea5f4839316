//! How the summary sets solvers against each other.

use super::*;
use crate::record::Expectation;

#[test]
fn a_row_holds_the_largest_times_the_ratio_with_its_range_and_the_size_finished() {
    let rows = [("maze", 1), ("open", 2), ("snake", 4)].into_iter().flat_map(|(family, factor)| {
        [10_u64, 20, 1000].into_iter().flat_map(move |n| {
            let naive = sized(family, n, 1, "naive", (n < 1000).then(|| n.pow(4)));
            [naive, sized(family, n, 1, "segments", Some(factor * n * n / 10))]
        })
    });
    let table = table(rows);
    assert_eq!(line(&table, "naive"), "naive timeout timeout n ≤ 20");
    let expected = "segments 200 ms 400 ms 2000× faster 1000× to 4000× n ≤ 1000";
    assert_eq!(line(&table, "segments"), expected);
    assert!(table.contains("on the 3 largest of 9 cases (n = 1000, "), "{table}");
    assert!(table.contains("Hardest input: snake for segments."), "{table}");
}

#[test]
fn timeouts_on_some_seeds_count_as_the_time_limit() {
    let quad = (1..=4).map(|seed| sized("f", 1000, seed, "quad", (seed < 3).then_some(40_000)));
    let linear = (1..=4).map(|seed| sized("f", 1000, seed, "linear", Some(40_000)));
    let expected = "linear 40.0 ms 40.0 ms >5.00× faster 1.00× to >25.0× n ≤ 1000";
    assert_eq!(line(&table(quad.clone().chain(linear.clone())), "linear"), expected);
    let expected = "quad timeout timeout >5.00× slower 1.00× to >25.0× 2 of 4";
    assert_eq!(line(&table(linear.chain(quad)), "quad"), expected);
}

#[test]
fn a_timeout_at_a_larger_size_outweighs_a_win_at_a_smaller_one() {
    let rows = [(10, Some(1000), 2000), (99, None, 50_000)].map(|(n, quad, linear)| {
        [sized("f", n, 1, "quad", quad), sized("f", n, 1, "linear", Some(linear))]
    });
    assert_eq!(
        line(&table(rows.concat()), "linear"),
        "linear 50.0 ms 50.0 ms >20.0× faster n ≤ 99"
    );
}

#[test]
fn cases_too_quick_to_time_do_not_weigh_on_a_ratio() {
    let pair =
        |family, a, b| [sized(family, 9, 1, "a", Some(a)), sized(family, 9, 1, "b", Some(b))];
    let quick = [pair("x", 1, 9), pair("y", 1, 9)].concat();
    assert!(table(quick.clone()).contains("Times under 100 µs are largely overhead."));
    let all = table(quick.into_iter().chain(pair("z", 3000, 1000)));
    assert!(line(&all, "b").contains("3.00× faster") && !all.contains("overhead"), "{all}");
}

#[test]
fn a_solver_that_was_spared_cases_is_named_and_compared_on_shared_ones() {
    let table = table([timed("x", "busy", 30), timed("y", "busy", 90), timed("x", "spared", 10)]);
    assert_eq!(line(&table, "spared"), "spared 10.0 ms 10.0 ms 3.00× faster 1 of 1");
    assert!(table.contains("Some ran on fewer of these cases: spared on 1."), "{table}");
}

#[test]
fn noise_changes_no_conclusion() {
    for noise in [0, 4, 8] {
        let times = [("x", "a", 96 + noise), ("y", "a", 104), ("x", "b", 95), ("y", "b", 105)];
        let table = table(times.map(|(case, solver, time)| timed(case, solver, time)));
        assert!(line(&table, "b").contains("within 10%"), "{table}");
        assert!(!table.contains("Hardest"), "{table}");
    }
}

#[test]
fn without_a_run_json_ratios_are_to_the_first_solver_by_name() {
    let bare = Run { info: None, ..run([timed("c", "b", 10), timed("c", "a", 40)]) };
    assert_eq!(line(&summary(&bare, Format::Table, 80), "b"), "b 10.0 ms 4.00× faster");
}

#[test]
fn a_solver_that_was_free_to_fail_and_did_has_no_ratio() {
    let expectation = Some(Expectation::Allowed);
    let timeout = Row { expectation, ..failed("t2", "slow", Outcome::Timeout) };
    let table = table([timed("t1", "slow", 90), timeout, timed("t1", "a", 9), timed("t2", "a", 9)]);
    assert!(line(&table, "slow").ends_with("timeout (allowed) failed 1 of 2"), "{table}");
    assert!(!table.contains('×'), "{table}");
}

#[test]
fn a_ratio_from_one_noisy_case_is_too_close_to_tell() {
    let rounds = |solver, times: [u64; 3]| {
        let at = move |size| times.map(|time| sized("f", size, 1, solver, Some(time * size)));
        [at(10), at(1000)].concat()
    };
    let table = table([rounds("a", [10, 15, 20]), rounds("b", [9, 12, 18])].concat());
    assert!(line(&table, "b").contains("too close to tell"), "{table}");
}

#[test]
fn a_small_win_on_every_case_is_a_win() {
    let times = [("x", "a", 105), ("y", "a", 210), ("x", "b", 100), ("y", "b", 200)];
    let table = table(times.map(|(case, solver, time)| timed(case, solver, time)));
    assert!(line(&table, "b").contains("1.05× faster"), "{table}");
}

#[test]
fn a_ratio_of_unconfirmed_times_is_marked() {
    let doubtful = Row { verdict: Some(Verdict::Unconfirmed), ..timed("c", "a", 40) };
    assert_eq!(line(&table([doubtful, timed("c", "b", 10)]), "b"), "b 10.0 ms ?4.00× faster");
}

#[test]
fn the_legend_explains_what_the_table_holds() {
    let pair = |family, a, b| [sized(family, 9, 1, "a", a), sized(family, 9, 1, "b", b)];
    let (x, y) = (pair("x", Some(9000), Some(1000)), pair("y", Some(8000), Some(1000)));
    let bounded = table([x, y, pair("z", None, Some(1000))].concat());
    assert!(bounded.contains("A > means") && bounded.contains("Ratios go by"), "{bounded}");
    let timeouts = table([pair("x", None, None), pair("y", None, None)].concat());
    assert!(!timeouts.contains("Ratios go by"), "{timeouts}");
}
