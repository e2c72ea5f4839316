use super::*;

fn verdict(run: &Run) -> Comparison {
    paired(run, &Pairing::Builds, &wall()).unwrap()
}

/// Two copies of one binary on a noisy machine, where `slowdown` gives each case's true ratio.
fn copies(seed: u64, cases: usize, rounds: u32, slowdown: impl Fn(u64) -> f64) -> Run {
    let mut machine = Machine::new(seed, 0.02);
    let time = |row: &mut Row| {
        row.wall_ns = machine.time(if is_new(row) { slowdown(row.size) } else { 1.0 });
    };
    Run { info: info("same", "same"), ..two_builds(cases, rounds, time) }
}

#[test]
fn the_interval_holds_however_often_it_is_looked_at() {
    let ever_misses = |seed: &u64| {
        let run = copies(*seed, 1, 60, |_| 1.0);
        (5..=60).any(|pairs| {
            let so_far = Run { rows: run.rows[..2 * pairs].into(), ..run.clone() };
            let interval = verdict(&so_far).cases[0].interval.unwrap();
            !(interval.low..=interval.high).contains(&1.0)
        })
    };
    assert!((0..200).filter(ever_misses).count() <= 10);
}

#[test]
fn five_rounds_show_a_slowdown_of_the_whole_solver() {
    let comparison = verdict(&copies(1, 40, 5, |_| 1.15));
    assert_eq!(comparison.status, Status::Regression);
    assert_eq!(comparison.totals[0].change, Change::Slower);
}

#[test]
fn a_huge_ratio_fails_on_any_number_of_pairs_and_a_mild_one_needs_more() {
    for rounds in 1..=6 {
        assert_eq!(verdict(&copies(1, 1, rounds, |_| 10.0)).status, Status::Regression);
    }
    let run = copies(1, 1, 2, |_| 1.5);
    assert_eq!(verdict(&run).status, Status::Pass);
    assert!(verdict(&run).headline().starts_with("Unsettled"));
    assert!(verdict(&run).may_be_slower());
    let strict = paired(&run, &Pairing::Builds, &wall().strict(true)).unwrap();
    assert_eq!(strict.status, Status::Unsettled);
}

#[test]
fn a_case_with_few_pairs_borrows_its_noise_from_the_others() {
    let two_pairs_beside = |others: usize| {
        let mut run = copies(2, 1 + others, 16, |_| 1.0);
        run.rows.retain(|row| row.size > 0 || row.round < 2);
        verdict(&run).cases.into_iter().find(|case| case.samples == 2).unwrap()
    };
    assert!(two_pairs_beside(30).rules_out(0.2) && !two_pairs_beside(0).rules_out(0.5));
}

#[test]
fn the_slowdown_that_is_called_detectable_is_caught_four_times_in_five() {
    for (cases, rounds) in [(1, 10), (12, 5), (12, 32)] {
        let is_caught = |seed: &u64| {
            let detectable = verdict(&copies(*seed, cases, rounds, |_| 1.0)).cases[0].detectable;
            let slowdown = |case| if case == 0 { 1.0 + detectable } else { 1.0 };
            verdict(&copies(seed + 1000, cases, rounds, slowdown)).status == Status::Regression
        };
        let caught = (0..100).filter(is_caught).count();
        assert!(caught >= 75, "{caught} of 100 with {cases} cases of {rounds} rounds");
    }
}

#[test]
fn a_wait_for_a_core_is_left_out_and_a_sleep_is_not() {
    let off_processor = |wait_ns: u64| {
        verdict(&two_builds(1, 8, |row| {
            row.cpu_ns = row.wall_ns;
            if is_new(row) {
                (row.wall_ns, row.wait_ns) = (Some(9_000_000), Some(wait_ns));
            }
        }))
    };
    assert_eq!(off_processor(8_000_000).cases[0].ratio, 1.0);
    assert_eq!(off_processor(7_000_000).status, Status::Regression);
}

/// Five ordinary pairs with the first ratio, then eight on a shared core with the second.
fn with_shared_core(ordinary: f64, shared: f64) -> Difference {
    let run = two_builds(1, 13, |row| {
        let is_shared = row.round >= 5;
        let ratio =
            if is_shared { shared } else { ordinary * (0.98 + 0.01 * f64::from(row.round)) };
        row.cpu_ns = Some((1e6 * if is_new(row) { ratio } else { 1.0 }) as u64);
        row.wall_ns = if is_shared { Some(5_000_000) } else { row.cpu_ns };
        (row.stage, row.shared_core) = (is_shared.into(), is_shared.then_some(true));
    });
    verdict(&run).cases.remove(0)
}

#[test]
fn pairs_on_a_shared_core_decide_unless_ordinary_ones_disagree() {
    let agreed = with_shared_core(1.07, 1.08);
    assert_eq!((agreed.samples, agreed.change, agreed.old), (8, Change::Slower, 1e6));
    let hidden = with_shared_core(1.4, 1.0);
    assert_eq!((hidden.samples, hidden.change), (5, Change::Slower));
    assert!(hidden.sampling.sharing_misleads && !agreed.sampling.sharing_misleads);
}

#[test]
fn one_pair_on_a_shared_core_decides_nothing() {
    let run = two_builds(1, 6, |row| {
        row.cpu_ns = row.wall_ns;
        (row.stage, row.shared_core) = (row.round / 5, (row.round == 5).then_some(true));
    });
    assert_eq!(verdict(&run).cases[0].samples, 5);
}

#[test]
fn a_busy_machine_is_reported_and_a_sleeping_solver_is_not() {
    let with = |wait_ns| {
        busy(&run_of(9, |row| (row.wall_ns, row.wait_ns) = (Some(9_000_000), Some(wait_ns))))
    };
    assert!(with(4_500_000).unwrap().contains("50% of their time"));
    assert_eq!(with(0), None);
}

#[test]
fn one_bad_round_voids_the_time_of_its_case() {
    let run = two_builds(2, 8, |row| {
        if (row.build, row.size, row.round) == (Build::Baseline, 0, 3) {
            row.verdict = Some(Verdict::Invalid);
        }
    });
    assert_eq!(verdict(&run).cases.len(), 1);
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
