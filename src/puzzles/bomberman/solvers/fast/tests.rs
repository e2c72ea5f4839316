//! Holds the tuned solver equal to its plain twin on each instruction set that this processor has.

use proptest::prelude::*;
use rand::SeedableRng;

use super::*;
use crate::objective::Objective;
use crate::puzzles::bomberman::board::{Cell, Terrain};
use crate::puzzles::bomberman::check::check;
use crate::puzzles::bomberman::solvers::segments;
use crate::puzzles::bomberman::testing::{boards, levels};
use crate::puzzles::bomberman::{families, symmetry};
use crate::task::{ParamValue, Params, Rng};

/// Also runs the later stages where an earlier one would have answered: the corridors, the search
/// by cells alone, by tiles alone and by each in turn, and both widths of label.
fn assert_equals_twin(board: &Board) -> Objective {
    let optimum = segments::solve(board).lower_bound;
    let first = solve(board, Level::new());
    for level in levels() {
        let solution = solve(board, level);
        assert_eq!(solution.work, first.work, "{level:?} on {board:?}");
        let some_steps = 4 * board.size();
        let (narrow, search) = start_search(board, level, some_steps, &mut 0);
        let answers = [
            ("all stages", solution.answer),
            ("corridors", follow_corridors(board, level, usize::MAX, &mut 0).unwrap()),
            ("cells", join_searches(board, level, 0, &mut 0)),
            ("tiles", join_searches(board, level, usize::MAX / 2, &mut 0)),
            ("tiles, then cells", join_searches(board, level, some_steps, &mut 0)),
            ("wide labels", finish_wide(board, level, narrow, search, &mut 0)),
        ];
        for (path, answer) in answers {
            assert_eq!(check(board, &answer), Ok(optimum), "{path} at {level:?} on {board:?}");
        }
    }
    let is_straight = optimum == Objective::Value(board.span() as u64);
    assert_eq!(straight::route(board, &mut 0).is_some(), is_straight, "{board:?}");
    optimum
}

fn generate(name: &str, size: usize, brick: f64) -> Board {
    let family = families::ALL.iter().find(|family| family.name == name).unwrap();
    let params = Params([("brick".to_owned(), ParamValue::Number(brick))].into());
    (family.generate)(size, &params, &mut Rng::seed_from_u64(size as u64)).unwrap().input
}

#[test]
fn equals_its_twin_around_every_vector_word_and_band_boundary() {
    let sizes = [8, 16, 32, 48, 64, 96, 128].into_iter().flat_map(|edge| edge - 1..=edge + 1);
    let mut which = 0;
    for size in sizes {
        for family in families::ALL.iter().filter(|family| family.min_size <= size) {
            which = (which + 3) % symmetry::COUNT;
            assert_equals_twin(&symmetry::apply(generate(family.name, size, 0.3), which));
        }
    }
}

#[test]
fn equals_its_twin_on_routes_too_long_for_sixteen_bits() {
    for (name, brick) in [("serpentine", 0.01), ("diagonal-snake", 0.0), ("labyrinth", 0.0)] {
        let optimum = assert_equals_twin(&symmetry::apply(generate(name, 520, brick), 5));
        assert!(optimum > Objective::Value(1 << 16), "{name}: {optimum}");
    }
}

#[test]
fn equals_its_twin_where_the_route_just_fits_sixteen_bits_or_just_does_not() {
    // A brick half way keeps the two searches apart, and each within half the range.
    let mut terrain = generate("serpentine", 364, 0.0).terrain().clone();
    terrain.set((180, 100), Cell::Brick);
    for moves in 65_532..=65_537 {
        // Lane 179 begins after 179 × 365 moves, and runs leftwards.
        let goal = (2 * 179, 363 - (moves - 179 * 365));
        let board = terrain.clone().with_ends((0, 0), goal);
        assert_eq!(assert_equals_twin(&board), Objective::Value(moves as u64));
    }
}

#[test]
fn equals_its_twin_on_corridors_that_fill_whole_words() {
    for (which, name) in ["serpentine", "spiral"].into_iter().cycle().take(8).enumerate() {
        assert_equals_twin(&symmetry::apply(generate(name, 192 + which % 3, 0.002), which));
    }
}

#[test]
fn a_winding_corridor_has_few_nodes() {
    assert!(follow_corridors(&generate("labyrinth", 200, 0.0), Level::new(), 50, &mut 0).is_some());
}

#[test]
fn tiles_cross_an_open_field_in_half_the_steps() {
    let (board, mut by_cells) = (generate("two-tails", 500, 0.0), 0);
    join_searches(&board, Level::new(), 0, &mut by_cells);
    let work = solve(&board, Level::new()).work;
    assert!(2 * work < by_cells, "{work} against {by_cells}");
}

#[test]
fn a_wall_of_rock_is_found_without_a_search() {
    for name in ["sealed", "sealed-maze"] {
        for which in 0..symmetry::COUNT {
            assert!(flood::parts_ends(&symmetry::apply(generate(name, 200, 0.0), which), &mut 0));
        }
    }
}

#[test]
fn a_short_route_spares_the_rest_of_the_board() {
    let mut terrain = Terrain::from_fn(500, |_| Cell::Empty);
    terrain.set((250, 250), Cell::Rock);
    terrain.set((0, 0), Cell::Brick);
    let solution = solve(&terrain.with_ends((250, 249), (250, 251)), Level::new());
    assert_eq!(solution.lower_bound, Objective::Value(4));
    assert!(solution.work < 500 * 500 / 10, "{}", solution.work);
}

proptest! {
    #![proptest_config(crate::testing::seeded(1500))]

    #[test]
    fn equals_its_twin_on_random_boards(board in prop_oneof![4 => boards(2..=20), 1 => boards(21..=140)]) {
        assert_equals_twin(&board);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    /// The sweep leaves out most blocks, and the route often needs a long blast through several.
    #[test]
    fn equals_its_twin_where_a_few_bricks_open_lines_through_rock(
        size in 10..=90_usize,
        lines in prop::collection::vec(any::<(bool, [prop::sample::Index; 3])>(), 4..40),
    ) {
        let (mut terrain, mut ends) = (Terrain::rock(size), Vec::new());
        for (is_row, places) in lines {
            let [line, from, to] = places.map(|place| place.index(size));
            let spot = |along| if is_row { (line, along) } else { (along, line) };
            terrain.fill((from.min(to)..=from.max(to)).map(spot), Cell::Empty);
            terrain.set(spot(from.midpoint(to)), Cell::Brick);
            ends.push(spot(from));
        }
        prop_assume!(ends[0] != ends[1]);
        assert_equals_twin(&terrain.with_ends(ends[0], ends[1]));
    }

    #[test]
    fn equals_its_twin_on_corridors_with_the_ends_anywhere(
        name in prop::sample::select(&["maze", "labyrinth", "spiral", "diagonal-snake"][..]),
        size in 5..=70_usize,
        brick in prop::sample::select(&[0.0, 0.003, 0.03][..]),
        ends: [prop::sample::Index; 2],
    ) {
        let [start, goal] = ends.map(|end| end.index(size * size)).map(|at| (at / size, at % size));
        prop_assume!(start != goal);
        assert_equals_twin(&generate(name, size, brick).terrain().clone().with_ends(start, goal));
    }
}
