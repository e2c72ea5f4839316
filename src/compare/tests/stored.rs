use super::*;

/// A run on a machine at `pace`, whose cases also wander by some 5% from run to run.
fn night(seed: u64, pace: f64, slowdown: fn(u64) -> f64) -> Run {
    let mut machine = Machine::new(seed, 0.05);
    let wander: Vec<f64> = (0..20).map(|_| machine.wobble()).collect();
    let time = |row: &mut Row| {
        row.wall_ns = machine.time(pace * wander[row.size as usize] * slowdown(row.size));
    };
    calibrate(run_of(20, time), pace)
}

fn against_usual(new: &Run) -> Comparison {
    stored(&night(0, 1.0, |_| 1.0), new, &wall()).unwrap()
}

#[test]
fn a_slower_machine_is_no_regression() {
    for seed in 1..=20 {
        let comparison = against_usual(&night(seed, 1.6, |_| 1.0));
        assert_eq!(comparison.status, Status::Pass);
        assert!((comparison.drift.unwrap() - 1.6).abs() < 1e-3);
    }
}

#[test]
fn a_faster_machine_hides_no_regression() {
    let comparison = against_usual(&night(1, 0.5, |_| 2.0));
    assert_eq!(
        (comparison.status, comparison.totals[0].change),
        (Status::Regression, Change::Slower)
    );
}

#[test]
fn one_case_three_times_as_slow_is_named() {
    let comparison = against_usual(&night(1, 1.0, |case| if case == 7 { 3.0 } else { 1.0 }));
    let worst = &comparison.cases[0];
    assert_eq!((worst.case.as_deref(), worst.change), (Some("maze/7"), Change::Slower));
}

#[test]
fn a_case_is_not_blamed_for_a_moment_that_one_workload_also_felt() {
    let with_second_workload = |mut run: Run, felt: u64| {
        let second = |sample: &Calibration| Calibration {
            workload: "flood".into(),
            wall_ns: if sample.case == "maze/7" { felt } else { sample.wall_ns },
            ..sample.clone()
        };
        run.calibration.extend(Vec::from_iter(run.calibration.iter().map(second)));
        run
    };
    let old = with_second_workload(night(0, 1.0, |_| 1.0), 1_000_000);
    for (felt, expected) in [(1_000_000, Status::Regression), (1_300_000, Status::Pass)] {
        let new =
            with_second_workload(night(1, 1.0, |case| if case == 7 { 2.5 } else { 1.0 }), felt);
        assert_eq!(stored(&old, &new, &wall()).unwrap().status, expected);
    }
}

#[test]
fn times_of_another_scope_are_not_compared() {
    let mut new = night(1, 1.0, |_| 9.0);
    new.rows.iter_mut().for_each(|row| row.scope = Scope::Process);
    let comparison = against_usual(&new);
    assert_eq!((comparison.status, comparison.cases.len()), (Status::Unsettled, 0));
    assert!(comparison.findings[0].detail.contains("the scopes differ"));
}

#[test]
fn the_order_of_rows_does_not_matter() {
    let mut new = night(1, 1.0, |_| 1.1);
    let expected = against_usual(&new);
    new.rows.reverse();
    assert_eq!(against_usual(&new), expected);
}

#[test]
fn runs_in_which_nothing_finished_do_not_pass() {
    let run = run_of(1, |row| row.outcome = Outcome::Timeout);
    assert_eq!(stored(&run, &run, &wall()).unwrap().status, Status::Fault);
}

#[test]
fn a_slowdown_of_many_cases_is_not_taken_for_noise() {
    let slowdowns: [fn(u64) -> f64; 3] = [
        |case| if case % 2 == 0 { 30.0 } else { 1.0 },
        |case| if case % 2 == 0 { 1.7 } else { 1.0 },
        |case| 1.3_f64.powi(case as i32 - 8),
    ];
    for slowdown in slowdowns {
        assert_eq!(against_usual(&night(1, 1.0, slowdown)).status, Status::Regression);
    }
}

#[test]
fn a_lone_case_has_the_threshold_of_its_solver() {
    let slower = run_of(1, |row| row.wall_ns = Some(1_500_000));
    let comparison = stored(&run_of(1, |_| ()), &slower, &wall()).unwrap();
    assert_eq!((comparison.status, comparison.case_threshold), (Status::Regression, 0.25));
}

#[test]
fn one_round_shows_a_huge_slowdown() {
    let once = |wall_ns| {
        let mut run = run_of(1, |row| row.wall_ns = Some(wall_ns));
        run.rows.truncate(1);
        run
    };
    let comparison = stored(&once(1_000_000), &once(30_000_000), &wall()).unwrap();
    assert_eq!(comparison.status, Status::Regression);
}

#[test]
fn a_brief_stall_in_one_of_two_runs_is_no_alarm_and_a_long_sleep_is() {
    let off_processor = |ns: u64| {
        run_of(1, |row| (row.wall_ns, row.cpu_ns) = (Some(1_000_000 + ns), Some(1_000_000)))
    };
    let verdict = |ns| stored(&off_processor(0), &off_processor(ns), &wall()).unwrap();
    assert_eq!(verdict(3_000_000).cases[0].reason, Some(Reason::BusyMachine));
    assert_eq!(verdict(100_000_000).status, Status::Regression);
}
