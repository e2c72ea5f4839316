use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use proptest::prelude::*;

use super::families::generate;
use super::*;
use crate::objective::Objective;
use crate::task::ParamValue;
use crate::testing::seeded;

fn words(alphabet: u8, lengths: Range<usize>) -> impl Strategy<Value = Word> {
    prop::collection::vec(b'a'..b'a' + alphabet, lengths).prop_map(Word::new)
}

fn drawn(family: &str, size: usize, alphabet: usize, seed: u64) -> Word {
    generate(family, size, &[("alphabet", ParamValue::Number(alphabet as f64))], seed)
        .unwrap()
        .input
}

/// A walk of `size` letters over `hidden` cubes.
fn hidden_walk(size: usize, hidden: usize, alphabet: usize, seed: u64) -> Word {
    let params = [("cubes", hidden), ("alphabet", alphabet)];
    let params = params.map(|(name, count)| (name, ParamValue::Number(count as f64)));
    generate("hidden-repeats", size, &params, seed).unwrap().input
}

/// Runs a solver on one thread until its upper bound is at most `enough`. Returns its reports too.
fn run_until(solver: &str, word: &Word, enough: usize) -> (Solution<Layout>, Vec<[Objective; 2]>) {
    let (stop, reports) = (AtomicBool::new(false), Mutex::new(Vec::new()));
    let tell = |lower, upper| {
        reports.lock().unwrap().push([lower, upper]);
        stop.fetch_or(upper <= cubes(enough), Ordering::Relaxed);
    };
    let control = Control { interrupt: Some(&stop), on_bounds: Some(&tell), ..Control::UNLIMITED };
    (run(solver, word, &control), reports.into_inner().unwrap())
}

#[test]
fn exact_solvers_agree_with_the_known_optima() {
    for known in known_words().filter(|known| known.lower == known.upper) {
        let word = word(&known.word);
        let (length, excess) = (known.word.len(), known.upper - check::simple_bound(&word));
        for (solver, quick) in [
            ("naive", length <= 10),
            ("dp", length <= 25),
            ("propagate", excess <= 3 && !known.word.contains("*Y*")),
            ("portfolio", excess <= 3),
        ] {
            if quick {
                assert_eq!(optimum(solver, &word), known.upper, "{solver} on {word}");
            }
        }
    }
}

#[test]
fn exact_solvers_agree_above_the_easy_bound_in_every_symmetry() {
    const KINDS: [(&str, usize, usize); 8] = [
        ("random", 26, 4),
        ("random", 20, 5),
        ("random", 19, 7),
        ("clique", 12, 5),
        ("clique", 15, 6),
        ("doubled", 24, 4),
        ("singles", 20, 4),
        ("hidden-repeats", 50, 5),
    ];
    let mut above = 0;
    for seed in 0..3600 {
        let (family, size, alphabet) = KINDS[seed % KINDS.len()];
        let word = drawn(family, size, alphabet, seed as u64);
        let expected = optimum("dp", &word);
        above += usize::from(expected > check::simple_bound(&word));
        for (solver, which) in [("propagate", seed / 8), ("portfolio", seed / 8 + 1)] {
            let form = Boggle::symmetry(word.clone(), which % Boggle::SYMMETRIES);
            assert_eq!(optimum(solver, &form), expected, "{solver} on {form}");
        }
    }
    assert!(above >= 1000, "only {above} words were above the easy bound");
}

#[test]
fn no_lower_bound_exceeds_a_hidden_board() {
    for seed in 0..150 {
        let hidden = 6 + seed as usize % 9;
        let word = hidden_walk(200, hidden, 3 + hidden / 2, seed);
        assert!(optimum("propagate", &word) <= hidden, "{word}");
    }
}

#[test]
fn counting_never_exceeds_a_known_layout() {
    let stop = AtomicBool::new(true);
    let control = Control { interrupt: Some(&stop), ..Control::UNLIMITED };
    let bound = |word: &Word| run("heuristic", word, &control).lower_bound;
    for known in known_words().chain(open_words()) {
        assert!(bound(&word(&known.word)) <= cubes(known.upper), "{}", known.word);
    }
    // Long walks use nearly every pair of neighbours, which is where counting is tightest.
    for (seed, (hidden, alphabet)) in (0..).zip([(9, 2), (30, 30), (60, 12), (200, 20), (400, 94)])
    {
        let word = hidden_walk(10_000, hidden, alphabet, seed);
        assert!(bound(&word) <= cubes(hidden));
    }
    let random = drawn("random", 1000, 10, 0);
    assert!(bound(&random) > Boggle::simple_bound(&random));
}

#[test]
fn layouts_wider_than_the_window_are_found() {
    let all = crate::puzzles::boggle::input::ALPHABET;
    // Each column of a strip two cubes high touches all of the next, so the strip cannot bend.
    let strip = all.windows(4).step_by(2).flat_map(|at| [0, 1, 2, 0, 3, 1, 2, 3].map(|to| at[to]));
    let doubles = all.iter().flat_map(|&letter| [letter; 2]);
    for (letters, count) in [(all.repeat(2), 94), (strip.collect(), 94), (doubles.collect(), 188)] {
        assert_eq!(optimum("propagate", &Word::new(letters)), count);
    }
    let board = generate("hidden-board", 3000, &[("side", ParamValue::Number(9.0))], 0).unwrap();
    assert_eq!(Some(cubes(optimum("propagate", &board.input))), board.optimum);
}

#[test]
fn the_heuristic_reaches_the_optimum_of_a_middling_word() {
    let word = word("pneumonoultramicroscopicsilicovolcanoconiosis");
    assert_eq!(run_until("heuristic", &word, 18).0.answer.count(), 18);
}

#[test]
fn the_heuristic_saves_cubes_on_the_longest_words() {
    for (alphabet, enough) in [(5, 40), (26, 8500), (94, 9900)] {
        let word = drawn("random", 10_000, alphabet, 0);
        assert!(run_until("heuristic", &word, enough).0.answer.count() <= enough);
    }
}

#[test]
fn one_thread_repeats_itself_and_its_bounds_only_tighten() {
    let word = word("Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch");
    let (solution, reports) = run_until("portfolio", &word, 0);
    assert_eq!(reports.last(), Some(&[cubes(25); 2]));
    assert!(reports.is_sorted_by(|old, new| old[0] <= new[0] && new[1] <= old[1]), "{reports:?}");
    assert_eq!(run_until("portfolio", &word, 0), (solution, reports));
}

#[test]
fn near_misses_often_give_the_best_layout_before_the_bound_reaches_it() {
    let mut early = 0;
    for seed in 0..12 {
        let (solution, reports) = run_until("propagate", &drawn("random", 46, 12, seed), 0);
        let best = solution.answer.count();
        early += usize::from(reports.contains(&[cubes(best - 1), cubes(best)]));
    }
    assert!(early >= 3, "only {early} layouts came early");
}

#[test]
fn the_portfolio_adds_little_work_to_a_long_easy_proof() {
    let word = hidden_walk(1000, 16, 10, 0);
    let work = |solver| run(solver, &word, &Control::UNLIMITED).work;
    // Turns are whole slices, so the heuristic may be two of them ahead.
    assert!(work("portfolio") <= work("propagate") * 3 / 2 + (2 << 16));
}

#[test]
fn several_threads_prove_what_one_does() {
    for seed in 0..12 {
        let word = drawn("random", 44, 12, seed);
        let control = Control { threads: 2 + seed as usize % 3, ..Control::UNLIMITED };
        let solution = run("portfolio", &word, &control);
        assert_eq!(solution.lower_bound, cubes(solution.answer.count()), "{word}");
        assert_eq!(solution.answer.count(), optimum("propagate", &word), "{word}");
    }
}

#[test]
fn a_stopped_solver_returns_a_valid_layout_of_the_longest_word() {
    let stop = AtomicBool::new(true);
    let control = Control { interrupt: Some(&stop), ..Control::UNLIMITED };
    for alphabet in [1, 2, 7, 94] {
        let word = drawn("random", 10_000, alphabet, 1);
        for solver in Boggle::SOLVERS {
            run(solver.info.name, &word, &control);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_solver_agrees_with_naive(word in words(4, 1..10), which in 0..Boggle::SYMMETRIES) {
        let expected = optimum("naive", &word);
        let word = Boggle::symmetry(word, which);
        for solver in ["dp", "propagate", "portfolio"] {
            prop_assert_eq!(optimum(solver, &word), expected);
        }
        prop_assert_eq!(run_until("heuristic", &word, expected).0.answer.count(), expected);
    }
}
