use super::*;
use crate::compare::findings::FindingKind;
use crate::record::Expectation;

/// The findings between two stored runs of one case, with whether each fails the gate.
fn between(old: fn(&mut Row), new: fn(&mut Row)) -> Vec<(FindingKind, bool)> {
    let comparison = stored(&run_of(1, old), &run_of(1, new), &wall()).unwrap();
    comparison.findings.iter().map(|finding| (finding.kind, finding.fails())).collect()
}

fn same(_: &mut Row) {}

fn end(row: &mut Row, outcome: Outcome) {
    (row.outcome, row.verdict, row.wall_ns) = (outcome, None, None);
}

fn time_out(row: &mut Row, limit_ms: f64) {
    end(row, Outcome::Timeout);
    row.time_limit_ns = Some((limit_ms * 1e6) as u64);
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
fn a_timeout_in_any_round_fails_unless_the_old_side_came_near_its_limit() {
    assert_eq!(between(same, |row| time_out(row, 1.2)), [(FindingKind::Timeout, false)]);
    let once = |row: &mut Row| {
        if row.round == 4 {
            time_out(row, 2.5);
        }
    };
    assert_eq!(between(same, once), [(FindingKind::Timeout, true)]);
}

#[test]
fn a_timeout_near_the_limit_is_settled_by_rounds_with_more_time() {
    let verdict = |later: fn(&mut Row)| {
        let run = two_builds(1, 11, |row| {
            row.stage = row.round.min(1);
            if row.round > 0 {
                later(row);
            } else if is_new(row) {
                time_out(row, 1.2);
            }
        });
        paired(&run, &Pairing::Builds, &wall()).unwrap()
    };
    let hangs_again = |row: &mut Row| {
        if is_new(row) && row.round == 7 {
            time_out(row, 3.6);
        }
    };
    assert_eq!(verdict(hangs_again).status, Status::Regression);
    let is_slower =
        |row: &mut Row| row.wall_ns = Some(if is_new(row) { 1_300_000 } else { 1_000_000 });
    assert_eq!(verdict(is_slower).cases[0].change, Change::Slower);
    assert!(verdict(same).headline().starts_with("Unsettled"));
}

#[test]
fn what_was_not_compared_is_never_called_no_regression() {
    type Spoil = fn(&mut Row);
    let crash: Spoil = |row| end(row, Outcome::Crash);
    let wrong: Spoil = |row| row.verdict = Some(Verdict::Invalid);
    let timeout: Spoil = |row| time_out(row, 2000.0);
    let kinds: [(Spoil, Spoil, &str); 4] = [
        (crash, same, "the old side crashed"),
        (wrong, same, "the old side gave a wrong answer"),
        (timeout, timeout, "both sides timed out"),
        (|row| row.case = "other".into(), same, "only one side ran"),
    ];
    for (old, new, detail) in kinds {
        let verdict = |cases| {
            let mut run = two_builds(cases, 8, |row| match (row.size, is_new(row)) {
                (0, false) => old(row),
                (0, true) => new(row),
                _ => (),
            });
            run.rows.retain(|row| &*row.case != "other");
            paired(&run, &Pairing::Builds, &wall())
        };
        let partly = verdict(2).unwrap();
        assert_eq!((partly.findings[0].detail.as_str(), partly.settled), (detail, false));
        assert!(partly.headline().ends_with("1 no change, 1 not compared."), "{detail}");
        assert!(!verdict(1).is_ok_and(|wholly| wholly.status == Status::Pass), "{detail}");
    }
}

#[test]
fn an_expected_timeout_or_one_of_the_old_side_alone_leaves_nothing_open() {
    let timeout = |row: &mut Row| end(row, Outcome::Timeout);
    let expected = |row: &mut Row| {
        end(row, Outcome::Timeout);
        row.expectation = Some(Expectation::Met);
    };
    let kinds: [[fn(&mut Row); 2]; 3] = [[timeout, same], [same, expected], [expected, expected]];
    for [old, new] in kinds {
        let comparison = stored(&run_of(1, old), &run_of(1, new), &wall()).unwrap();
        assert!(!comparison.findings[0].fails() && !comparison.findings[0].is_unsettled());
    }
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
    let found = between(same, |row| row.input_sha256 = "x".into());
    assert_eq!(found, [(FindingKind::Missing, true), (FindingKind::NotCompared, false)]);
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
    // The new side was stored when peaks still held gridbench's code.
    assert_eq!(between(|row| row.wait_ns = Some(0), grown), []);
    assert_eq!(between(same, |row| row.peak_rss_bytes = Some(9700 << 10)), []);
    assert_eq!(
        between(same, |row| row.peak_rss_bytes = Some((8 + u64::from(row.round)) << 20)),
        []
    );
}

#[test]
fn growth_that_the_programs_own_code_can_explain_is_not_more_memory() {
    let findings = |program_mebibytes: u64| {
        let mut run = two_builds(1, 5, |row| {
            row.peak_rss_bytes = Some(if is_new(row) { 14 << 20 } else { 8 << 20 });
        });
        run.info.as_mut().unwrap().solvers[0].program_bytes = program_mebibytes << 20;
        let findings = paired(&run, &Pairing::Builds, &wall()).unwrap().findings;
        Vec::from_iter(findings.iter().map(|finding| finding.kind))
    };
    assert_eq!(findings(5), []);
    assert_eq!(findings(3), [FindingKind::MoreMemory]);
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

#[test]
fn a_timeout_near_the_limit_does_not_hide_running_out_of_memory() {
    let both = |row: &mut Row| match row.round {
        0 => end(row, Outcome::Memory),
        _ => time_out(row, 1.2),
    };
    assert_eq!(between(same, both), [(FindingKind::OutOfMemory, true)]);
}

#[test]
fn a_gate_on_memory_does_not_pass_peaks_that_it_cannot_compare() {
    let (old, new) = (run_of(1, |row| row.wait_ns = Some(0)), run_of(1, same));
    let comparison = stored(&old, &new, &Settings::new(Metric::Memory, None)).unwrap();
    assert_eq!(comparison.status, Status::Unsettled);
    assert_eq!(comparison.findings[0].kind, FindingKind::NotCompared);
}
