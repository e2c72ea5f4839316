use proptest::prelude::*;
use serde::Deserialize;

use super::*;

/// A line of `scipy.jsonl`, which scripts/scipy_reference.py writes.
#[derive(Deserialize)]
struct Reference {
    sample: Vec<f64>,
    other: Vec<f64>,
    median: f64,
    deviation: f64,
    signed_rank: f64,
    pseudo_median: f64,
    shift_interval: Option<[f64; 2]>,
    median_interval: Option<[f64; 2]>,
    line: Option<[f64; 2]>,
    yuen: Option<[f64; 3]>,
}

fn references() -> impl Iterator<Item = Reference> {
    include_str!("scipy.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

#[track_caller]
fn assert_close<const N: usize>(found: [f64; N], expected: [f64; N]) {
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-6 * b.abs() + 1e-15;
    assert!(found.iter().zip(&expected).all(close), "found {found:?}, expected {expected:?}");
}

/// The whole range stands in where SciPy has no 95% interval.
fn range(sample: &[f64]) -> Option<[f64; 2]> {
    let sorted = order::sorted(sample);
    (sorted.len() < 6).then(|| [sorted[0], sorted[sorted.len() - 1]])
}

#[test]
fn signed_rank_test_agrees_with_scipy() {
    for case in references() {
        assert_close([signed_rank_test(&case.sample)], [case.signed_rank]);
    }
}

#[test]
fn pseudo_median_and_its_interval_agree_with_scipy() {
    for case in references() {
        let (centre, Interval { low, high }) = pseudo_median(&case.sample).unwrap();
        assert_close([centre], [case.pseudo_median]);
        if let Some(expected) = case.shift_interval.or(range(&case.sample)) {
            assert_close([low, high], expected);
        }
    }
}

#[test]
fn median_its_interval_and_deviation_agree_with_scipy() {
    for Reference { sample, median: centre, deviation, median_interval: ends, .. } in references() {
        assert_close([median, robust_deviation].map(|f| f(&sample).unwrap()), [centre, deviation]);
        let Interval { low, high } = median_interval(&sample).unwrap();
        assert_close([low, high], ends.or(range(&sample)).unwrap());
    }
}

#[test]
fn line_agrees_with_scipy() {
    for (sample, expected) in references().filter_map(|case| Some((case.sample, case.line?))) {
        let line = fit_line(&Vec::from_iter((0..).map(f64::from).zip(sample))).unwrap();
        assert_close([line.slope, line.intercept], expected);
    }
}

#[test]
fn difference_of_trimmed_means_agrees_with_scipy() {
    for (expected, case) in references().filter_map(|case| Some((case.yuen?, case))) {
        let [new, old] = [&case.sample, &case.other].map(|s| Estimate::trimmed_mean(s).unwrap());
        let difference = Estimate::sum(&[new, old.times(-1.0)]);
        let Interval { low, high } = difference.interval();
        assert_close([difference.p_value(0.0), low, high], expected);
    }
}

#[test]
fn holm_steps_down_and_never_reorders() {
    assert_close(holm(&[0.04, 0.01, 0.03, 0.005]).try_into().unwrap(), [0.06, 0.03, 0.06, 0.02]);
    assert_eq!(holm(&[0.9, 0.6]), [1.0, 1.0]);
}

#[test]
fn empty_and_constant_samples_show_nothing() {
    assert_eq!((median(&[]), median_interval(&[]), pseudo_median(&[])), (None, None, None));
    assert_eq!((signed_rank_test(&[]), signed_rank_test(&[0.0; 99])), (1.0, 1.0));
    assert_eq!(fit_line(&[(1.0, 2.0), (1.0, 3.0)]), None);
    assert_eq!(Estimate::trimmed_mean(&[1.0]), None);
    let still = Estimate::trimmed_mean(&[0.0; 5]).unwrap();
    assert_eq!((still.p_value(0.0), still.interval()), (1.0, Interval { low: 0.0, high: 0.0 }));
}

#[test]
fn a_step_is_found_and_a_slope_is_not() {
    let step: Vec<f64> = (0..20).map(|at| f64::from(at >= 7)).collect();
    assert_eq!(find_steps(&step, 0.1), [(7, 1.0)]);
    let slope: Vec<f64> = (0..20).map(f64::from).collect();
    assert_eq!((find_steps(&slope, 0.1), rise(&slope, 0.1)), (vec![], 18.0));
}

proptest! {
    #![proptest_config(crate::testing::seeded(128))]

    #[test]
    fn pseudo_median_is_the_median_of_all_pair_means(
        sample in prop::collection::vec((-20..20).prop_map(|n| f64::from(n) / 7.0), 1..70),
    ) {
        let pairs = (0..sample.len()).flat_map(|j| (0..=j).map(move |i| (i, j)));
        let means: Vec<f64> = pairs.map(|(i, j)| (sample[i] + sample[j]) / 2.0).collect();
        prop_assert_eq!(pseudo_median(&sample).map(|found| found.0), median(&means));
    }
}
