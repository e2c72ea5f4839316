//! `export`.

use super::*;

#[test]
fn exports_hold_verified_times_only() {
    let scratch = Scratch::new();
    scratch.derive("run", |row| set(row, "verdict", "invalid"));
    let bencher = scratch.json(0, "export run --format bencher");
    let latency = json!({"latency": {"value": 1e6, "lower_value": 1e6, "upper_value": 1e6}});
    assert_eq!(Vec::from_iter(bencher.as_object().unwrap().values()), [&latency; 3]);
    let action = scratch.json(0, "export run --format github-action");
    assert_eq!((&action[2]["value"], &action[2]["unit"]), (&json!(1e6), &json!("ns")));

    let go = scratch.expect(0, "export run --format gobench");
    assert_eq!(go.lines().count(), 1 + 15);
    for line in go.lines().skip(1) {
        let words: Vec<&str> = line.split(' ').collect();
        assert!(words[0].starts_with("BenchmarkBomberman/solver=layered/case="), "{line}");
        assert!(words[1].parse::<u64>().is_ok() && words[2..] == ["1000000", "ns/op"], "{line}");
    }
    scratch.says(2, "export run --format gobench --build baseline", "holds no verified time");
}

#[test]
fn exports_leave_out_a_void_time_and_give_no_interval_for_a_few_rounds() {
    let scratch = Scratch::new();
    scratch.derive("run", |row| match (&*row["size"], &*row["round"]) {
        ("5", "2") => set(row, "verdict", "invalid"),
        ("7", "1" | "2") => set(row, "outcome", "skipped"),
        _ => (),
    });
    let bencher = scratch.json(0, "export run --format bencher");
    let own = bencher.as_object().unwrap().iter().filter(|(name, _)| name.contains("segments"));
    let fields = own.map(|(_, entry)| entry["latency"].as_object().unwrap().len());
    assert_eq!(Vec::from_iter(fields), [1, 3]);
}

#[test]
fn exported_names_stay_distinct() {
    let scratch = Scratch::new();
    scratch.derive("run", |row| {
        let case =
            [("5", "a b"), ("7", "a_b"), ("9", "a/b")].into_iter().find(|it| it.0 == row["size"]);
        set(row, "case", case.unwrap().1);
        set(row, "size", 1);
    });
    let go = scratch.expect(0, "export run --format gobench");
    let names = go.lines().filter_map(|line| line.split(' ').next());
    assert_eq!(BTreeSet::from_iter(names.filter(|name| name.contains("/case=a_b~"))).len(), 3);
}
