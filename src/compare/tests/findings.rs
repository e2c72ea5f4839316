use super::*;
use crate::compare::findings::FindingKind;
use crate::record::Expectation;

/// The findings between two stored runs of one case, with whether each fails the gate.
fn between(old: fn(&mut Row), new: fn(&mut Row)) -> Vec<(FindingKind, bool)> {
    let comparison = stored(&run_of(1, old), &run_of(1, new), &wall()).unwrap();
    comparison.findings.iter().map(|finding| (finding.kind, finding.fails)).collect()
}

fn same(_: &mut Row) {}

fn end(row: &mut Row, outcome: Outcome) {
    (row.outcome, row.verdict, row.wall_ns) = (outcome, None, None);
}

fn time_out(row: &mut Row, limit: &str) {
    end(row, Outcome::Timeout);
    row.note = format!("over the time limit of {limit}").into();
}

fn bound(row: &mut Row, lower: u64, best: u64) {
    row.verdict = Some(Verdict::Unconfirmed);
    (row.lower_bound, row.objective) =
        (Some(Objective::Value(lower)), Some(Objective::Value(best)));
}

#[test]
fn new_timeout_is_a_regression() {
    assert_eq!(between(same, |row| end(row, Outcome::Timeout)), [(FindingKind::Timeout, true)]);
    assert_eq!(between(same, |row| end(row, Outcome::Memory)), [(FindingKind::OutOfMemory, true)]);
}

#[test]
fn a_timeout_is_judged_by_the_limit_of_its_own_case() {
    let near = |row: &mut Row| {
        end(row, Outcome::Timeout);
        row.note = format!("over the time limit of {}", crate::units::time(1.2e6)).into();
    };
    assert_eq!(between(same, near), [(FindingKind::Timeout, false)]);
}

#[test]
fn a_timeout_near_the_limit_is_settled_by_a_round_with_more_time() {
    let with_last_round = |last: fn(&mut Row)| {
        two_builds(1, 2, |row| {
            row.stage = row.round;
            if row.round == 1 {
                last(row);
            } else if is_new(row) {
                time_out(row, "1.20 ms");
            }
        })
    };
    let verdict = |run: &Run| paired(run, &Pairing::Builds, &wall()).unwrap();
    let hung = with_last_round(|row| {
        if is_new(row) {
            time_out(row, "2.40 ms");
        }
    });
    assert_eq!(verdict(&hung).status, Status::Regression);

    let stalled_machine = with_last_round(|row| time_out(row, "2.40 ms"));
    assert!(verdict(&stalled_machine).findings[0].unsettled);
    let mut slower_machine = with_last_round(|row| row.wall_ns = Some(1_800_000));
    assert_eq!(verdict(&slower_machine).heading(), "Unsettled");
    assert_eq!(near_their_limit(&slower_machine, &Pairing::Builds), []);
    slower_machine.rows.retain(|row| row.stage == 0);
    assert_eq!(near_their_limit(&slower_machine, &Pairing::Builds).len(), 1);
}

#[test]
fn the_verdict_owns_up_to_cases_without_a_time() {
    let verdict = |stops: fn(&Row) -> bool| {
        let stop = |row: &mut Row| {
            if row.size == 1 && stops(row) {
                time_out(row, "2.00 s");
            }
        };
        paired(&two_builds(2, 8, stop), &Pairing::Builds, &wall()).unwrap()
    };
    assert!(verdict(is_new).sensitivity().starts_with("In the other cases"));
    assert_eq!(verdict(|_| true).warnings, ["1 of 2 cases timed out on both sides, with segments"]);
}

#[test]
fn sliding_into_a_timeout_is_a_regression() {
    let sliding = |row: &mut Row| {
        row.wall_ns = Some(2_400_000);
        if row.round == 4 {
            end(row, Outcome::Timeout);
            row.note = "over the time limit of 2.50 ms".into();
        }
    };
    assert_eq!(between(same, sliding), [(FindingKind::Timeout, true)]);
}

#[test]
fn old_expected_or_mended_timeout_is_not() {
    let timeout = |row: &mut Row| end(row, Outcome::Timeout);
    assert_eq!(between(timeout, timeout), []);
    assert_eq!(between(timeout, same), [(FindingKind::Mended, false)]);
    let expected = |row: &mut Row| {
        end(row, Outcome::Timeout);
        row.expectation = Some(Expectation::Met);
    };
    assert_eq!(between(same, expected), [(FindingKind::Timeout, false)]);
}

#[test]
fn one_crash_or_wrong_answer_fails() {
    let crash = |row: &mut Row| {
        if row.round == 3 {
            end(row, Outcome::Crash);
        }
    };
    assert_eq!(between(same, crash), [(FindingKind::Crash, true)]);
    assert_eq!(between(crash, crash), [(FindingKind::Crash, true)]);
    let wrong = |row: &mut Row| row.verdict = Some(Verdict::Suboptimal);
    assert_eq!(between(crash, wrong), [(FindingKind::WrongAnswer, true)]);
}

#[test]
fn a_changed_optimum_fails_in_either_direction() {
    let changed = [(FindingKind::ChangedOptimum, true)];
    assert_eq!(between(same, |row| bound(row, 99, 99)), changed);
    assert_eq!(between(same, |row| row.objective = Some(Objective::Impossible)), changed);
}

#[test]
fn a_case_is_matched_by_its_input_and_not_its_name() {
    assert_eq!(between(same, |row| row.case = "renamed".into()), []);
    assert_eq!(between(same, |row| row.input_sha256 = "x".into()), [(FindingKind::Missing, true)]);
}

#[test]
fn any_more_work_fails() {
    assert_eq!(between(same, |row| row.work = Some(1001)), [(FindingKind::MoreWork, true)]);
    assert_eq!(between(same, |row| row.work = Some(999)), []);
}

#[test]
fn more_memory_fails_but_its_jitter_does_not() {
    let grown = |row: &mut Row| row.peak_rss_bytes = Some(11 << 20);
    assert_eq!(between(same, grown), [(FindingKind::MoreMemory, true)]);
    assert_eq!(between(same, |row| row.peak_rss_bytes = Some(9700 << 10)), []);
    assert_eq!(
        between(same, |row| row.peak_rss_bytes = Some((8 + u64::from(row.round)) << 20)),
        []
    );
}

#[test]
fn a_bounded_search_is_judged_by_its_bounds_alone() {
    let open = |row: &mut Row| bound(row, 60, 100);
    let busier = |row: &mut Row| {
        bound(row, 60, 100);
        (row.wall_ns, row.work) = (Some(9_000_000), Some(9999));
    };
    let comparison = stored(&run_of(1, open), &run_of(1, busier), &wall()).unwrap();
    assert_eq!((comparison.status, comparison.cases.len()), (Status::Pass, 0));
    assert_eq!(between(open, |row| bound(row, 60, 110)), [(FindingKind::WorseBound, true)]);
    assert_eq!(between(open, |row| bound(row, 50, 100)), [(FindingKind::WorseBound, true)]);
    assert_eq!(between(open, |row| bound(row, 59, 102)), [(FindingKind::WorseBound, false)]);
    assert_eq!(between(open, |row| bound(row, 60, 100 + 9 * u64::from(row.round))), []);
}

#[test]
fn a_lost_proof_fails_unless_it_used_to_take_most_of_the_budget() {
    let long_budget = |row: &mut Row| {
        bound(row, 99, 100);
        row.wall_ns = Some(50_000_000);
    };
    assert_eq!(between(same, long_budget), [(FindingKind::WorseBound, true)]);
    assert_eq!(between(same, |row| bound(row, 99, 100)), [(FindingKind::WorseBound, false)]);
}
