use super::*;

/// The verdict on two builds of one case, where the new one takes `ratio` times as long.
fn verdict(ratio: f64, change: impl Fn(&mut Run)) -> (Change, Option<Reason>) {
    let mut machine = Machine::new(1, 0.003);
    let mut run = two_builds(1, 64, |row| {
        row.wall_ns = machine.time(if is_new(row) { ratio } else { 1.0 });
    });
    change(&mut run);
    let case = &paired(&run, &Pairing::Builds, &wall()).unwrap().cases[0];
    (case.change, case.reason)
}

const SLOWER: (Change, Option<Reason>) = (Change::Slower, None);
const MAYBE_LAYOUT: (Change, Option<Reason>) = (Change::Unsettled, Some(Reason::Layout));

#[test]
fn a_slowdown_within_the_allowance_is_unsettled_and_one_beyond_it_fails() {
    let verdicts = [1.02, 1.04, 1.08].map(|ratio| verdict(ratio, |_| ()));
    assert_eq!(verdicts, [(Change::Same, None), MAYBE_LAYOUT, SLOWER]);
}

#[test]
fn more_instructions_take_the_allowance_away() {
    let counted = |new: u64| {
        move |run: &mut Run| {
            let count =
                |row: &mut Row| row.instructions = Some(if is_new(row) { new } else { 1000 });
            run.rows.iter_mut().for_each(count);
        }
    };
    assert_eq!([1005, 1020].map(|new| verdict(1.04, counted(new))), [MAYBE_LAYOUT, SLOWER]);
}

#[test]
fn a_batch_of_small_solves_may_move_further() {
    let batched = |run: &mut Run| {
        for row in &mut run.rows {
            (row.iterations, row.wall_ns) = (Some(100), row.wall_ns.map(|ns| ns / 25));
        }
    };
    assert_eq!([1.1, 1.3].map(|ratio| verdict(ratio, batched)), [MAYBE_LAYOUT, SLOWER]);
}

#[test]
fn the_same_machine_code_has_no_allowance() {
    assert_eq!(verdict(1.04, |run| run.info = info("same", "same")), SLOWER);
    let script = |interpreted| {
        move |run: &mut Run| {
            let setup = &mut run.info.as_mut().unwrap().solvers[0];
            (setup.command, setup.interpreted) = (Some("mine.py".into()), interpreted);
        }
    };
    assert_eq!([true, false].map(|it| verdict(1.04, script(it))), [SLOWER, MAYBE_LAYOUT]);
}

/// Turns all rounds but five into further rounds, in which each of 16 layouts has its own `effect`.
fn in_layouts(effect: fn(u32) -> f64) -> impl Fn(&mut Run) {
    move |run| {
        run.info.as_mut().unwrap().solvers[0].layouts = 16;
        for row in run.rows.iter_mut().filter(|row| row.round >= 5) {
            let factor = if is_new(row) { effect(row.round % 16) } else { 1.0 };
            (row.stage, row.wall_ns) = (1, row.wall_ns.map(|ns| (ns as f64 * factor) as u64));
        }
    }
}

#[test]
fn layouts_tell_a_slower_program_from_an_unlucky_build() {
    assert_eq!(verdict(1.04, in_layouts(|_| 1.0)), SLOWER);
    assert_eq!(verdict(1.08, in_layouts(|_| 1.0 / 1.08)), (Change::Same, None));
}

#[test]
fn many_rounds_do_not_make_up_for_layouts_that_disagree() {
    let wild = in_layouts(|layout| if layout % 2 == 0 { 1.1 } else { 0.9 });
    assert_eq!(verdict(1.05, wild).0, Change::Unsettled);
}
