use super::*;

/// Plays `run --baseline` with one binary, where `slowdown` gives each case's true ratio and `budget` is the most
/// follow-up rounds.
fn play(seed: u64, cases: usize, slowdown: fn(usize) -> f64, mut budget: u32) -> Comparison {
    let mut machine = Machine::new(seed, 0.03);
    let mut run = Run { info: info("same", "same"), ..run_of(0, |_| ()) };
    let mut done = vec![0; cases];
    let mut add = |rows: &mut Vec<Row>, case: usize, stage: u32, rounds: u32| {
        for round in done[case]..done[case] + rounds {
            for (build, factor) in [(Build::Baseline, 1.0), (Build::Current, slowdown(case))] {
                rows.push(Row { build, stage, wall_ns: machine.time(factor), ..row(case, round) });
            }
        }
        done[case] += rounds;
    };
    (0..cases).for_each(|case| add(&mut run.rows, case, 0, 5));
    for stage in 1.. {
        let next = follow_up(&run, &Pairing::Builds, &wall());
        if next.is_empty() || budget == 0 {
            break;
        }
        for FollowUp { case, rounds, .. } in next {
            let rounds = rounds.min(budget);
            budget -= rounds;
            add(&mut run.rows, case["maze/".len()..].parse().unwrap(), stage, rounds);
        }
    }
    paired(&run, &Pairing::Builds, &wall()).unwrap()
}

fn alarms(slowdown: fn(usize) -> f64) -> usize {
    (0..50).filter(|&seed| play(seed, 10, slowdown, u32::MAX).status != Status::Pass).count()
}

#[test]
fn identical_builds_raise_no_alarm() {
    assert_eq!(alarms(|_| 1.0), 0);
}

#[test]
fn a_slowdown_under_the_threshold_passes() {
    assert_eq!(alarms(|_| 1.005), 0);
}

#[test]
fn five_percent_on_one_case_is_caught() {
    assert!(alarms(|case| if case == 3 { 1.05 } else { 1.0 }) >= 48);
}

#[test]
fn a_large_suite_spends_its_budget_on_the_right_case() {
    let comparison = play(1, 500, |case| if case == 321 { 1.1 } else { 1.0 }, 2500);
    let slower = comparison.cases.iter().filter(|timing| timing.change == Change::Slower);
    assert_eq!(Vec::from_iter(slower.map(|timing| timing.case.as_deref())), [Some("maze/321")]);
}

#[test]
fn a_gain_is_followed_up_and_is_no_regression() {
    let comparison = play(1, 3, |case| if case == 0 { 0.9 } else { 1.0 }, u32::MAX);
    let best = &comparison.cases[2];
    assert_eq!((comparison.status, best.change), (Status::Pass, Change::Faster));
    assert!(best.interval.is_some_and(|it| it.low < 0.9 && 0.9 < it.high), "{best:?}");
}

#[test]
fn five_rounds_alone_cannot_convict_one_case_of_a_small_slowdown() {
    for budget in [0, 2] {
        let comparison = play(1, 1, |_| 1.06, budget);
        let timing = &comparison.cases[0];
        assert_eq!((timing.change, timing.samples), (Change::TooFewSamples, 5));
        assert_eq!(comparison.status, Status::Pass);
    }
}

#[test]
fn five_rounds_alone_show_a_gross_slowdown() {
    assert_eq!(play(1, 1, |_| 10.0, 0).cases[0].change, Change::Slower);
}

#[test]
fn five_rounds_alone_show_a_slowdown_of_the_whole_solver() {
    let comparison = play(1, 20, |_| 1.06, 0);
    assert_eq!(
        (comparison.status, comparison.totals[0].change),
        (Status::Regression, Change::Slower)
    );
}

/// One case with the given ratios, a list for each stage.
fn staged(stages: &[&[f64]]) -> Run {
    let mut run = Run { info: info("same", "same"), ..run_of(0, |_| ()) };
    let ratios =
        (0..).zip(stages).flat_map(|(stage, ratios)| ratios.iter().map(move |r| (stage, r)));
    for (round, (stage, ratio)) in (0..).zip(ratios) {
        run.rows.push(Row { stage, build: Build::Baseline, ..row(0, round) });
        run.rows.push(Row { stage, wall_ns: Some((1e6 * ratio) as u64), ..row(0, round) });
    }
    run
}

#[test]
fn a_suspect_is_decided_on_fresh_rounds_alone() {
    let run = staged(&[&[1.2; 5], &[1.0; 16]]);
    let timing = &paired(&run, &Pairing::Builds, &wall()).unwrap().cases[0];
    assert_eq!((timing.change, timing.ratio, timing.samples), (Change::Same, 1.0, 16));
}

#[test]
fn follow_up_ends_for_a_case_that_never_settles_or_stops_finishing() {
    let next = |run: &Run| follow_up(run, &Pairing::Builds, &wall());
    let wild: &[f64] = &[0.5, 2.0, 0.5, 2.0];
    assert_eq!(next(&staged(&[wild; 6]))[0].rounds, 512 - 20);
    assert_eq!(next(&staged(&[wild; 7])), []);
    let mut run = staged(&[wild]);
    run.rows[1].outcome = Outcome::Timeout;
    assert_eq!(next(&run), []);
}

#[test]
fn a_huge_ratio_fails_on_any_number_of_pairs_and_gets_no_false_interval() {
    for pairs in 1..=4 {
        let run = staged(&[&[100.0, 90.0, 130.0, 40.0][..pairs]]);
        let comparison = paired(&run, &Pairing::Builds, &wall()).unwrap();
        assert_eq!((comparison.status, comparison.cases[0].interval), (Status::Regression, None));
        assert!(follow_up(&run, &Pairing::Builds, &wall())[0].urgent);
    }
}

#[test]
fn one_mild_pair_does_not_excuse_huge_ones_and_huge_ones_need_a_majority() {
    let status = |ratios| paired(&staged(&[ratios]), &Pairing::Builds, &wall()).unwrap().status;
    assert_eq!(status(&[50.0, 50.0, 1.5, 50.0]), Status::Regression);
    assert_eq!(status(&[50.0, 1.0, 1.0, 50.0]), Status::Pass);
}

#[test]
fn a_mean_is_slower_once_fresh_rounds_have_shown_it_in_a_case() {
    let mut machine = Machine::new(1, 0.01);
    let run = two_builds(2, 17, |row| {
        row.stage = u32::from(row.round > 0);
        row.wall_ns = machine.time(if is_new(row) { 4.0 } else { 1.0 });
    });
    assert_eq!(paired(&run, &Pairing::Builds, &wall()).unwrap().totals[0].change, Change::Slower);
}

#[test]
fn a_large_ratio_that_is_not_shown_is_unsettled_and_fails_a_strict_gate() {
    let mut stalled = staged(&[&[8.0]]);
    stalled.rows.iter_mut().for_each(|row| row.cpu_ns = Some(1_000_000));
    for run in [staged(&[&[1.9, 1.5]]), stalled] {
        let comparison = paired(&run, &Pairing::Builds, &wall()).unwrap();
        assert_eq!((comparison.status, comparison.heading()), (Status::Pass, "Unsettled"));
        let strict = paired(&run, &Pairing::Builds, &wall().strict(true)).unwrap();
        assert_eq!(strict.status, Status::Unsettled);
    }
}

#[test]
fn the_slowdown_that_is_called_detectable_is_caught_four_times_in_five() {
    for (rounds, jitter) in [(5, 0.005), (10, 0.03), (24, 0.03)] {
        let case = |seed: u64, slowdown: f64| {
            let mut machine = Machine::new(seed, jitter);
            let time = |row: &mut Row| {
                row.wall_ns =
                    machine.time(if is_new(row) && row.size == 0 { slowdown } else { 1.0 });
            };
            let run = Run { info: info("same", "same"), ..two_builds(2, rounds, time) };
            let cases = paired(&run, &Pairing::Builds, &wall()).unwrap().cases;
            cases.into_iter().find(|case| case.case.as_deref() == Some("maze/0")).unwrap()
        };
        let is_caught = |&seed: &u64| {
            // The slowdown is stated by one run, and meets fresh noise in another.
            case(seed + 1000, 1.0 + case(seed, 1.0).detectable.unwrap()).change == Change::Slower
        };
        let caught = (0..100).filter(is_caught).count();
        assert!(caught >= 80, "{caught} of 100 on {rounds} pairs with a jitter of {jitter}");
    }
}

#[test]
fn a_few_quiet_pairs_show_a_fifth_more_on_one_case_of_twelve() {
    for rounds in [5, 10] {
        let mut machine = Machine::new(1, 0.005);
        let run = two_builds(12, rounds, |row| {
            let slowdown = if is_new(row) && row.size == 0 { 1.2 } else { 1.0 };
            row.wall_ns = Some((1e7 * slowdown * machine.wobble()) as u64);
        });
        assert_eq!(
            paired(&run, &Pairing::Builds, &wall()).unwrap().cases[0].change,
            Change::Slower
        );
    }
}

#[test]
fn one_bad_round_voids_the_time_of_its_case() {
    let run = two_builds(2, 8, |row| {
        if (row.build, row.size, row.round) == (Build::Baseline, 0, 3) {
            row.verdict = Some(Verdict::Invalid);
        }
    });
    assert_eq!(paired(&run, &Pairing::Builds, &wall()).unwrap().cases.len(), 1);
}

#[test]
fn a_shared_core_is_reported_and_a_sleeping_solver_is_not() {
    let with = |wall_ns, cpu_ns| {
        busy(&run_of(2, |row| (row.wall_ns, row.cpu_ns) = (Some(wall_ns), Some(cpu_ns))))
    };
    assert!(with(20_000_000, 10_000_000).unwrap().contains("the machine was busy"));
    assert_eq!((with(10_100_000, 10_000_000), with(300_000_000, 4_000_000)), (None, None));
}

fn two_solvers(change: fn(&mut Row)) -> anyhow::Result<Comparison> {
    let mut run = run_of(2, |row| row.solver = "old".into());
    run.rows.extend(run_of(2, change).rows);
    let pairing = Pairing::Solvers { old: "old".into(), new: "segments".into() };
    paired(&run, &pairing, &wall())
}

#[test]
fn work_and_memory_do_not_decide_between_two_solvers() {
    let comparison =
        two_solvers(|row| (row.work, row.peak_rss_bytes) = (Some(9999), Some(1 << 30)));
    assert_eq!(comparison.unwrap().status, Status::Pass);
}

#[test]
fn two_scopes_are_refused() {
    let refusal = two_solvers(|row| row.scope = Scope::Process).unwrap_err().to_string();
    assert!(
        refusal.contains("`old` has scope solve but `segments` has scope process"),
        "{refusal}"
    );
}

#[test]
fn a_wrong_answer_is_a_fault_and_gets_no_ratio() {
    let comparison = two_solvers(|row| row.verdict = Some(Verdict::Invalid)).unwrap();
    assert_eq!((comparison.status, comparison.cases.len()), (Status::Fault, 0));
}
