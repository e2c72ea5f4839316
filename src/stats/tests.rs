use serde::Deserialize;

use super::*;

/// A line of `scipy.jsonl`, which scripts/scipy_reference.py writes.
#[derive(Deserialize)]
struct Reference {
    sample: Vec<f64>,
    other: Vec<f64>,
    median: f64,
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
fn median_and_its_interval_agree_with_scipy() {
    for Reference { sample, median: centre, median_interval: ends, .. } in references() {
        assert_close([median(&sample).unwrap()], [centre]);
        let Interval { low, high } = median_interval(&sample).unwrap();
        assert_close([low, high], ends.or(range(&sample)).unwrap());
    }
}

#[test]
fn line_agrees_with_scipy() {
    for (sample, expected) in references().filter_map(|case| Some((case.sample, case.line?))) {
        let found = slope(&Vec::from_iter((0..).map(f64::from).zip(sample))).unwrap();
        assert_close([found], [expected[0]]);
    }
}

#[test]
fn difference_of_trimmed_means_agrees_with_scipy() {
    for (expected, case) in references().filter_map(|case| Some((case.yuen?, case))) {
        let [new, old] = [&case.sample, &case.other].map(|s| Estimate::trimmed_mean(s).unwrap());
        let difference = Estimate::sum(&[new, old.times(-1.0)]);
        let (value, reach) = (difference.value, difference.reach(0.05));
        assert_close([difference.p_value(), value - reach, value + reach], expected);
    }
}

#[test]
fn the_levels_of_one_look_and_of_all_looks_are_inverses() {
    // z² = 1.2 · ln(6 / 0.05²) gives z = 3.0561, whose two tails hold 0.002242.
    assert!((level_of_one_look(0.05, 5) - 0.002_242).abs() < 1e-6);
    assert_close([level_of_all_looks(level_of_one_look(0.001, 40), 40)], [0.001]);
    assert_eq!((level_of_all_looks(0.0, 5), level_of_all_looks(1.0, 5)), (0.0, 1.0));
}

#[test]
fn empty_and_constant_samples_show_nothing() {
    assert_eq!((median(&[]), median_interval(&[])), (None, None));
    assert_eq!(slope(&[(1.0, 2.0), (1.0, 3.0)]), None);
    assert_eq!(Estimate::trimmed_mean(&[1.0]), None);
    let still = Estimate::trimmed_mean(&[0.0; 5]).unwrap();
    assert_eq!((still.p_value(), still.reach(0.05)), (1.0, 0.0));
}
