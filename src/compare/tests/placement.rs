use super::*;
use crate::compare::findings::FindingKind;

/// Two builds on six cases with ample rounds. In the new one, the first `slowed` cases take
/// `slowdown` times as long on the processor, and then `change` is made to them.
fn run_with(slowed: u64, slowdown: f64, change: impl Fn(&mut Row)) -> Run {
    let mut machine = Machine::new(1, 0.005);
    two_builds(6, 24, |row| {
        let is_slowed = is_new(row) && row.size < slowed;
        row.wall_ns =
            Some((2e6 * machine.wobble() * if is_slowed { slowdown } else { 1.0 }) as u64);
        (row.cpu_ns, row.instructions) = (row.wall_ns, Some(1_000_000));
        if is_slowed {
            change(row);
        }
    })
}

fn verdict(run: &Run) -> (Status, Change, Vec<FindingKind>) {
    let comparison = paired(run, &Pairing::Builds, &wall().strict(true)).unwrap();
    let kinds = comparison.findings.iter().map(|finding| finding.kind).collect();
    (comparison.status, comparison.cases[0].change, kinds)
}

#[test]
fn a_small_slowdown_without_a_cause_is_unsettled() {
    let unsettled = (Status::Unsettled, Change::Unsettled, vec![FindingKind::MaybePlacement]);
    assert_eq!(verdict(&run_with(1, 1.06, |_| ())), unsettled);
    assert_eq!(verdict(&run_with(1, 1.06, |row| row.instructions = None)), unsettled);
    let comparison = paired(&run_with(6, 1.06, |_| ()), &Pairing::Builds, &wall()).unwrap();
    assert_eq!((comparison.status, comparison.totals[0].change), (Status::Pass, Change::Unsettled));
    assert!(
        comparison.headline().starts_with("Unsettled: there may be a regression in segments (+")
    );
}

#[test]
fn a_small_slowdown_fails_with_more_instructions_work_or_waiting() {
    let causes: [(fn(&mut Row), _); 3] = [
        (|row| row.instructions = Some(1_020_000), FindingKind::MoreInstructions),
        (|row| row.work = Some(1001), FindingKind::MoreWork),
        (|row| row.cpu_ns = Some(2_000_000), FindingKind::MoreWaiting),
    ];
    for (cause, kind) in causes {
        assert_eq!(
            verdict(&run_with(1, 1.06, cause)),
            (Status::Regression, Change::Slower, vec![kind])
        );
    }
}

#[test]
fn more_instructions_fail_when_placement_hides_some_of_their_time_but_not_when_they_cost_none() {
    let more = |row: &mut Row| row.instructions = Some(1_050_000);
    assert_eq!(verdict(&run_with(1, 1.02, more)).0, Status::Regression);
    assert_eq!(verdict(&run_with(1, 0.99, more)).0, Status::Pass);
}

#[test]
fn a_slowdown_beyond_placement_fails_whatever_the_counts_say() {
    assert_eq!(verdict(&run_with(1, 1.15, |_| ())), (Status::Regression, Change::Slower, vec![]));
}

#[test]
fn a_batch_of_short_solves_may_move_further() {
    for (slowdown, expected) in [(1.15, Change::Unsettled), (1.24, Change::Slower)] {
        let mut run = run_with(1, slowdown, |_| ());
        for row in &mut run.rows {
            (row.wall_ns, row.cpu_ns, row.iterations) =
                (row.wall_ns.map(|ns| ns / 100), None, Some(100));
        }
        assert_eq!(verdict(&run).1, expected);
    }
}

#[test]
fn one_program_on_both_sides_has_no_excuse() {
    let mut run = Run { info: info("same", "same"), ..run_with(1, 1.06, |_| ()) };
    assert_eq!(verdict(&run).1, Change::Slower);
    // For an external solver, the hash of gridbench says nothing.
    run.info.as_mut().unwrap().solvers[0].command = Some("./mine".into());
    assert_eq!(verdict(&run).1, Change::Unsettled);
}

#[test]
fn a_case_at_the_edge_of_the_range_gets_more_rounds() {
    for (slowdown, stages) in [(1.06, 0), (1.12, 1), (1.3, 0)] {
        assert_eq!(
            follow_up(&run_with(1, slowdown, |_| ()), &Pairing::Builds, &wall()).len(),
            stages
        );
    }
}

#[test]
fn only_uncounted_suspects_are_worth_counting() {
    assert_eq!(worth_counting(&run_with(1, 1.06, |_| ()), &wall()), []);
    let mut run = run_with(1, 1.06, |_| ());
    run.rows.iter_mut().for_each(|row| row.instructions = None);
    let cases =
        Vec::from_iter(worth_counting(&run, &wall()).into_iter().map(|suspect| suspect.case));
    assert_eq!(cases, ["maze/0".into()]);
}

/// Two builds in 16 layouts, whose first case has `fresh` rounds after the planned ones. There the
/// new side is slower by what `slowdown` gives for the layout, and in the planned rounds by 6%.
fn relinked(fresh: u32, slowdown: impl Fn(u32) -> f64) -> Run {
    let mut machine = Machine::new(1, 0.005);
    let mut run = two_builds(6, 24 + fresh, |row| {
        row.stage = u32::from(row.round >= 24);
        let factor = if row.stage == 0 { 1.06 } else { slowdown(row.round % 16) };
        let factor = if is_new(row) && row.size == 0 { factor } else { 1.0 };
        row.wall_ns = Some((2e6 * machine.wobble() * factor) as u64);
    });
    run.rows.retain(|row| row.stage == 0 || row.size == 0);
    let info = run.info.as_mut().unwrap();
    (info.build.layouts, info.baseline.as_mut().unwrap().layouts) = (16, 16);
    run
}

#[test]
fn several_layouts_tell_a_slower_program_from_moved_code() {
    assert_eq!(follow_up(&relinked(0, |_| 1.0), &Pairing::Builds, &wall()).len(), 1);
    assert_eq!(verdict(&relinked(32, |_| 1.06)), (Status::Regression, Change::Slower, vec![]));
    assert_eq!(verdict(&relinked(32, |_| 1.0)).0, Status::Pass);
}

#[test]
fn many_rounds_do_not_make_up_for_layouts_that_disagree() {
    let run = relinked(320, |layout| if layout < 9 { 1.1 } else { 0.99 });
    assert_eq!(verdict(&run).1, Change::Unsettled);
}

#[test]
fn with_time_to_spare_a_case_that_passes_is_counted_if_placement_could_hide_a_slowdown() {
    let mut run = run_with(1, 0.95, |_| ());
    run.rows.iter_mut().for_each(|row| row.instructions = None);
    let cases = worth_counting_at_leisure(&run, &wall());
    assert!(cases.len() >= 4 && cases.iter().all(|case| &*case.case != "maze/0"), "{cases:?}");
    assert_eq!(worth_counting_at_leisure(&run, &Settings::new(Metric::Wall, Some(0.2))), []);
}

#[test]
fn a_case_with_more_instructions_gets_rounds_until_its_time_shows_what_they_cost() {
    for (spread, stages) in [(0.03, 1), (0.001, 0)] {
        let run = run_with(1, 1.0, |row| {
            let wobble = spread * (f64::from(row.round % 5) - 2.0);
            (row.wall_ns, row.cpu_ns) = (Some((2e6 * (1.0 + wobble)) as u64), None);
            row.instructions = Some(1_050_000);
        });
        assert_eq!(verdict(&run).1, Change::Same);
        assert_eq!(follow_up(&run, &Pairing::Builds, &wall()).len(), stages);
    }
}
