use std::path::Path;

use super::*;

/// `level(night, case)` is the true time. Beyond the drift that the calibration shows, each night
/// is off by about 1%, and so is each execution.
fn nights(seed: u64, count: i32, level: impl Fn(i32, u64) -> f64) -> Vec<RunSummary> {
    let mut machine = Machine::new(seed, 0.01);
    let night = |night| {
        let (pace, unseen) = (machine.wobble().powi(10), machine.wobble());
        let time =
            |row: &mut Row| row.wall_ns = machine.time(pace * unseen * level(night, row.size));
        let mut run = calibrate(run_of(6, time), pace);
        run.path = format!("night-{night}").into();
        summary(&run)
    };
    (0..count).map(night).collect()
}

impl History {
    fn alarm(&self) -> bool {
        self.status == Status::Regression
    }
}

fn summary(run: &Run) -> RunSummary {
    RunSummary::of(run, Metric::Wall)
}

fn histories(count: i32, level: impl Fn(i32, u64) -> f64) -> impl Iterator<Item = History> {
    (0..20).map(move |seed| history(nights(seed, count, &level), None, &wall()))
}

fn step_nights(series: &Series) -> Vec<usize> {
    series.steps.iter().map(|step| step.run).collect()
}

#[test]
fn a_step_of_ten_percent_is_placed_on_its_night() {
    for at in [2, 17, 28] {
        for history in histories(30, |night, _| if night >= at { 1.1 } else { 1.0 }) {
            assert_eq!(step_nights(&history.totals[0]), [at as usize]);
            assert!(history.alarm());
        }
    }
}

#[test]
fn a_step_of_one_case_is_found_in_that_case() {
    for history in histories(30, |night, case| if night >= 9 && case == 4 { 1.2 } else { 1.0 }) {
        assert_eq!((step_nights(&history.cases[4]), history.alarm()), (vec![9], true));
    }
}

#[test]
fn ten_nights_of_two_percent_raise_an_alarm() {
    for calm in [0, 15] {
        let level = |night: i32, _| 1.02_f64.powi((night - calm).max(0));
        assert!(histories(calm + 11, level).all(|history| history.alarm()));
    }
}

#[test]
fn one_odd_night_raises_no_alarm_wherever_it_falls() {
    for (odd, factor) in [(0, 0.6), (1, 1.5), (8, 1.5), (14, 1.5), (15, 1.5)] {
        for history in histories(16, |night, _| if night == odd { factor } else { 1.0 }) {
            let slower = history.series().find(|series| series.change == Change::Slower);
            assert_eq!((step_nights(&history.totals[0]), slower), (vec![], None));
        }
    }
}

#[test]
fn two_bad_nights_of_one_case_raise_no_alarm() {
    let level = |night, case| if night >= 14 && case == 4 { 1.15 } else { 1.0 };
    assert!(
        histories(16, level)
            .all(|history| history.cases[4].change == Change::Unsettled && !history.alarm())
    );
}

#[test]
fn a_later_pin_accepts_a_step() {
    let nights = nights(1, 20, |night, _| if night >= 9 { 1.3 } else { 1.0 });
    let history = history(nights, Some(Path::new("night-9")), &wall());
    assert_eq!((step_nights(&history.totals[0]), history.alarm()), (vec![9], false));
}

#[test]
fn a_step_on_the_night_after_a_chosen_pin_raises_an_alarm() {
    for pin in [0, 6] {
        let nights = nights(1, 12, |night, _| if night > pin { 1.2 } else { 1.0 });
        let pin = format!("night-{pin}");
        assert!(history(nights, Some(Path::new(&pin)), &wall()).alarm());
    }
}

/// The history of a single series with these times.
fn history_of(times: impl Iterator<Item = f64>) -> History {
    let night = |(night, time): (usize, f64)| {
        let run = run_of(1, |row| row.wall_ns = Some((1e6 * time) as u64));
        summary(&Run { path: night.to_string().into(), ..run })
    };
    history(times.enumerate().map(night).collect(), None, &wall())
}

#[test]
fn a_step_of_twice_the_noise_is_placed() {
    let is_placed = |seed: &u64| {
        let mut machine = Machine::new(*seed, 0.04);
        let times = (0..120).map(|night| machine.wobble() * if night < 60 { 1.0 } else { 1.08 });
        matches!(step_nights(&history_of(times).totals[0])[..], [55..=65])
    };
    assert!((0..20).filter(is_placed).count() >= 18);
}

#[test]
fn a_second_mode_makes_no_step() {
    for seed in 0..20 {
        let mut machine = Machine::new(seed, 0.01);
        let time = |_| machine.wobble() * if machine.rng.random_bool(0.2) { 1.3 } else { 1.0 };
        let history = history_of((0..120).map(time));
        assert_eq!((step_nights(&history.totals[0]), history.alarm()), (vec![], false));
    }
}

#[test]
fn two_equally_common_modes_seldom_make_a_step() {
    let has_step = |seed: &u64| {
        let mut machine = Machine::new(*seed, 0.01);
        let time = |_| machine.wobble() * if machine.rng.random_bool(0.5) { 1.3 } else { 1.0 };
        !history_of((0..120).map(time)).totals[0].steps.is_empty()
    };
    assert!((0..30).filter(has_step).count() <= 3);
}

#[test]
fn a_slope_raises_an_alarm_but_seldom_blames_a_commit() {
    let steps = |seed| {
        let mut machine = Machine::new(seed, 0.02);
        let history = history_of((0..100).map(|night| machine.wobble() * 1.003_f64.powi(night)));
        assert!(history.alarm());
        history.totals[0].steps.len()
    };
    // Each of these series is cut into about four levels.
    assert!((0..10).map(steps).sum::<usize>() < 10);
}

#[test]
fn a_slowdown_that_was_mended_is_two_steps_and_no_alarm() {
    let history =
        history_of((0..500).map(|night| if (300..306).contains(&night) { 1.2 } else { 1.0 }));
    assert_eq!((step_nights(&history.totals[0]), history.settled), (vec![300, 306], true));
    assert!(!history.alarm());
}

#[test]
fn a_time_comes_from_the_planned_rounds_without_their_wait() {
    let run = run_of(1, |row| {
        row.stage = (row.round > 0).into();
        let wall = if row.stage == 0 { 1_500_000 } else { 9_000_000 };
        (row.wall_ns, row.wait_ns) = (Some(wall), Some(500_000));
    });
    assert_eq!(history(vec![summary(&run)], None, &wall()).cases[0].points[0].ns.round(), 1e6);
}

#[test]
fn what_was_not_compared_does_not_pass() {
    assert_eq!(history_of([1.0].into_iter()).status, Status::Unsettled);
    let night = |night: usize, change: fn(&mut Row, usize)| {
        summary(&Run { path: night.to_string().into(), ..run_of(2, |row| change(row, night)) })
    };
    let eight = |change| history((0..8).map(|at| night(at, change)).collect(), None, &wall());
    let new_inputs = eight(|row, night| row.input_sha256 = format!("{night}-{}", row.case).into());
    assert_eq!(new_inputs.status, Status::Unsettled);
    assert!(new_inputs.headline().starts_with("Nothing was compared"));
    let never_finished = eight(|row, _| {
        if row.size == 1 {
            (row.outcome, row.verdict, row.wall_ns) = (Outcome::Timeout, None, None);
        }
    });
    assert_eq!(never_finished.headline(), "Unsettled: segments may be worse than at 0.");
}

#[test]
fn a_case_that_joins_the_suite_makes_no_step() {
    let night = |night: usize| {
        let time = |row: &mut Row| row.wall_ns = Some(1000 + 1_000_000 * row.size);
        summary(&Run { path: night.to_string().into(), ..run_of(1 + night / 5, time) })
    };
    let history = history((0..10).map(night).collect(), None, &wall());
    assert_eq!((step_nights(&history.totals[0]), history.alarm()), (vec![], false));
}

#[test]
fn no_change_means_ruled_out() {
    for history in histories(12, |night, case| if night == 11 && case == 4 { 1.74 } else { 1.0 }) {
        assert_eq!(history.cases[4].change, Change::Unsettled);
        assert!(!history.settled);
    }
    let wild =
        |night: i32, case| if case == 4 { [1.0, 1.3, 0.8, 1.1][night as usize % 4] } else { 1.0 };
    let history = history(nights(1, 20, wild), None, &wall());
    assert_eq!(history.cases[4].change, Change::Unsettled);
    assert!(history.cases[4].noise > Some(0.1) && history.cases[0].noise < Some(0.03));
}

#[test]
fn one_gross_night_is_enough() {
    assert!(
        histories(2, |night, case| if night == 1 && case == 4 { 30.0 } else { 1.0 })
            .all(|it| it.alarm())
    );
}

#[test]
fn a_case_that_begins_to_fail_raises_an_alarm_until_it_is_pinned() {
    let night = |night: usize| {
        let fail = |row: &mut Row| {
            if night >= 4 && (row.size, row.round) == (1, 2) {
                (row.outcome, row.verdict, row.wall_ns) = (Outcome::Timeout, None, None);
            }
        };
        summary(&Run { path: night.to_string().into(), ..run_of(3, fail) })
    };
    let since = |pin| history((0..8).map(night).collect(), Some(Path::new(pin)), &wall());
    assert_eq!(since("0").headline(), "Regression since 0: segments (new timeout).");
    assert_eq!(since("0").findings[0].detail, "no value after 3: took up to 1.00 ms before");
    assert!(!since("4").alarm());
}

#[test]
fn a_case_that_is_no_longer_measured_is_not_called_unchanged() {
    let night = |night: usize| {
        summary(&Run { path: night.to_string().into(), ..run_of([3, 4, 1][night / 4], |_| ()) })
    };
    let since = |pin| history((0..12).map(night).collect(), Some(Path::new(pin)), &wall());
    assert_eq!(since("0").headline(), "Unsettled: segments may be worse than at 0.");
    let details = Vec::from_iter(since("0").findings.into_iter().map(|finding| finding.detail));
    assert_eq!(details, ["not measured after 7: only one side ran"; 2]);
    assert_eq!(since("8").findings, []);
}

#[test]
fn pairs_that_cannot_be_placed_are_owned_up_to() {
    let bare = summary(&Run { info: None, ..two_builds(2, 6, |_| ()) });
    assert!(history(vec![bare], None, &wall()).warnings[0].contains("pairs of run are not used"));
}

/// Two paired nights, five commits apart. The second is three times as slow.
fn two_nights(change: fn(&mut Run)) -> History {
    let night = |night: u64| {
        let mut info = info("commit-0", &format!("commit-{night}"));
        info.as_mut().unwrap().build.commit_depth = Some(1 + 5 * night);
        let time = |row: &mut Row| {
            let slowdown = if is_new(row) { 1 + 2 * night } else { 1 };
            row.wall_ns = Some(slowdown * 1_000_000 + u64::from(row.round));
        };
        let mut run = calibrate(two_builds(3, 20, time), 1.0);
        if night == 1 {
            change(&mut run);
        }
        summary(&Run { path: night.to_string().into(), info, ..run })
    };
    history(vec![night(0), night(1)], None, &wall())
}

#[test]
fn a_step_names_the_commits_that_no_run_measured() {
    let history = two_nights(|_| ());
    assert_eq!(history.totals[0].steps[0].caveat.as_deref(), Some("or in the 4 commits before it"));
}

#[test]
fn the_latest_time_of_a_paired_series_is_that_of_the_latest_run() {
    let history = two_nights(|run| {
        run.calibration[..40].iter_mut().for_each(|sample| sample.wall_ns = 1_150_000);
    });
    assert!(history.series().all(|series| series.points.last().unwrap().ns > 2.5e6));
}

/// Paired nights on a machine that turns 30% slower on night 3, which no calibration shows.
fn paired_history(baseline_of: fn(i32) -> i32, level: fn(i32) -> f64) -> History {
    let mut machine = Machine::new(1, 0.01);
    let night = |night: i32| {
        let speed = if night >= 3 { 1.3 } else { 1.0 };
        let old = baseline_of(night);
        let time = |row: &mut Row| {
            row.wall_ns = machine.time(speed * level(if is_new(row) { night } else { old }))
        };
        let info = info(&format!("commit-{old}"), &format!("commit-{night}"));
        summary(&Run { path: night.to_string().into(), info, ..two_builds(3, 20, time) })
    };
    history((0..12).map(night).collect(), None, &wall())
}

#[test]
fn pairs_tell_a_slower_commit_from_a_slower_machine() {
    let baselines: [fn(i32) -> i32; 3] = [|night| night - 1, |_| 0, |night| (night - 1).min(7)];
    for baseline_of in baselines {
        let innocent = paired_history(baseline_of, |_| 1.0);
        assert!(!innocent.alarm() && innocent.series().all(|series| series.steps.is_empty()));
        let guilty = paired_history(baseline_of, |night| if night >= 8 { 1.2 } else { 1.0 });
        assert!(guilty.alarm() && guilty.series().all(|series| step_nights(series) == [8]));
        assert!((guilty.totals[0].since_pin.unwrap() - 1.2).abs() < 0.03);
    }
}

#[test]
fn pairs_add_up_a_creep_that_no_night_fails() {
    assert!(paired_history(|night| night - 1, |night| 1.02_f64.powi(night)).alarm());
}

/// The names of nights in the order of their history. Each has a commit and that commit's time.
fn order_of(commits: &[(&str, i64)]) -> Vec<String> {
    let night = |(night, &(commit, time)): (usize, &(&str, i64))| {
        let mut info = info("old", commit).unwrap();
        (info.build.commit_time, info.machine.host) = (Some(time), format!("host-{night}"));
        // Each force-push has left fewer ancestors.
        info.build.commit_depth = Some(9 - night as u64);
        summary(&Run { path: night.to_string().into(), info: Some(info), ..run_of(1, |_| ()) })
    };
    let history = history(commits.iter().enumerate().map(night).collect(), None, &wall());
    assert_eq!(history.warnings.len(), 1, "the changing host is named once");
    history.runs.into_iter().map(|run| run.name).collect()
}

#[test]
fn runs_follow_the_times_of_their_commits() {
    assert_eq!(order_of(&[("b", 20), ("c", 30), ("a", 10)]), ["2", "0", "1"]);
    assert_eq!(order_of(&[("a", 10), ("b", 10), ("a", 10), ("c", 10)]), ["0", "2", "1", "3"]);
}
