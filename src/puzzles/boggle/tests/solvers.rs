use std::sync::atomic::AtomicBool;

use proptest::prelude::*;

use super::families::generate;
use super::*;
use crate::puzzle::ParamValue;
use crate::testing::seeded;

fn words(alphabet: u8, lengths: std::ops::Range<usize>) -> impl Strategy<Value = Word> {
    prop::collection::vec(b'a'..b'a' + alphabet, lengths).prop_map(Word::new)
}

#[test]
fn dp_agrees_with_the_known_optima() {
    for known in known_words().filter(|known| known.word.len() <= 25) {
        assert_eq!(optimum("dp", &word(&known.word)), known.lower, "{}", known.word);
    }
}

#[test]
fn a_stopped_solver_returns_a_valid_layout_of_the_longest_word() {
    let stop = AtomicBool::new(true);
    let control = Control { interrupt: Some(&stop), ..Control::UNLIMITED };
    for alphabet in [1.0, 2.0, 7.0, 94.0] {
        let params = [("alphabet", ParamValue::Number(alphabet))];
        let word = generate("random", 10_000, &params, 1).unwrap().input;
        for solver in Boggle::SOLVERS {
            run(solver.info.name, &word, &control);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn dp_agrees_with_naive(word in words(4, 1..10), which in 0..Boggle::SYMMETRIES) {
        prop_assert_eq!(optimum("naive", &word), optimum("dp", &Boggle::symmetry(word, which)));
    }
}
