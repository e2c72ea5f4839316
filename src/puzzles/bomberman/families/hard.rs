//! The worst cases of `fast` and `segments`: none has a straight route, and no flood from P
//! settles one.

use rand::RngExt;

use super::Made;
use super::corridors::{WALL_BRICK, carve_maze, corridor};
use super::paint::{Mix, impossible, rectangle, unknown};
use crate::puzzles::bomberman::board::{Cell, Terrain, Way};
use crate::task::{Params, Rng};

/// One corridor that runs all round the passages of a maze, which become its inner wall. It adds
/// eight cells for each room, and is cut once, between P and K. A brick beside P leaves all of it to
/// the search from K.
pub fn labyrinth(size: usize, params: &Params, rng: &mut Rng) -> Made {
    let brick = params.fraction(&WALL_BRICK)?;
    let mut plan = Terrain::rock((size - 1) / 2);
    carve_maze(&mut plan, rng);
    let passages = rectangle((0, 0), (plan.size - 1, plan.size - 1));
    let passages = passages.filter(|&spot| plan.cell(spot) == Cell::Empty);

    let wall = Mix::wall(brick);
    let mut terrain = wall.terrain(size, rng);
    for (row, column) in passages.clone() {
        terrain.fill(rectangle((2 * row, 2 * column), (2 * row + 2, 2 * column + 2)), Cell::Empty);
    }
    for spot in passages {
        let centre = (2 * spot.0 + 1, 2 * spot.1 + 1);
        terrain.set(centre, wall.draw(rng));
        for way in [Way::Right, Way::Down] {
            if plan.cell(way.step(spot)) == Cell::Empty {
                terrain.set(way.step(centre), wall.draw(rng));
            }
        }
    }
    terrain.set((1, 0), Cell::Rock);
    terrain.set((0, 1), Cell::Brick);
    let rooms = plan.size.div_ceil(2).pow(2);
    corridor(terrain.with_ends((0, 0), (2, 0)), 8 * rooms - 2, brick)
}

/// P and K each lie at the end of a winding tail, above and below one ragged field. The route is so
/// long that neither search can leave out any of the field.
pub fn two_tails(size: usize, _: &Params, rng: &mut Rng) -> Made {
    with_tails(Mix::LIGHT.terrain(size, rng), (size / 5).min(4))
}

/// Both searches of `fast` cover every cell. One brick is enough to keep it from stopping where they
/// meet, and two lanes make the route so long that no cell of the field can be left out.
pub fn open_field(size: usize, _: &Params, rng: &mut Rng) -> Made {
    let mut terrain = Terrain::from_fn(size, |_| Cell::Empty);
    terrain.set((rng.random_range(5..size - 5), rng.random_range(0..size)), Cell::Brick);
    with_tails(terrain, 2)
}

/// A third of the field is rock: about the most that leaves it connected. Each of the eight sweeps
/// of `segments` asks every cell whether it is rock, and the processor cannot guess the answers.
pub fn rubble(size: usize, _: &Params, rng: &mut Rng) -> Made {
    with_tails(Mix { brick: 0.02, rock: 0.33 }.terrain(size, rng), 1)
}

/// Puts P and K at the ends of tails of so many lanes, at the top and the bottom.
fn with_tails(mut terrain: Terrain, lanes: usize) -> Made {
    let last = terrain.size - 1;
    for lane in 0..lanes {
        let door = if lane % 2 == 0 { last } else { 0 };
        for (row, inwards) in [(2 * lane, Way::Down), (last - 2 * lane, Way::Up)] {
            let (wall, _) = inwards.step((row, 0));
            terrain.fill(rectangle((row, 0), (row, last)), Cell::Empty);
            terrain.fill(rectangle((wall, 0), (wall, last)), Cell::Rock);
            terrain.set((wall, door), Cell::Empty);
        }
    }
    for row in [2 * lanes, last - 2 * lanes] {
        terrain.fill(rectangle((row, 0), (row, last)), Cell::Empty);
    }
    unknown(terrain.with_ends((0, 0), (last, 0)))
}

/// A maze with walls of rock, but for one brick, and K walled in by rock in its last room.
pub fn sealed_maze(size: usize, _: &Params, rng: &mut Rng) -> Made {
    let mut terrain = Terrain::rock(size);
    let goal = carve_maze(&mut terrain, rng);
    terrain.set((1, 1), Cell::Brick);
    terrain.fill([Way::Up.step(goal), Way::Left.step(goal)], Cell::Rock);
    impossible(terrain.with_ends((0, 0), goal))
}

#[cfg(test)]
mod tests {
    use crate::puzzles::bomberman::Bomberman;
    use crate::task::{Control, Params, Puzzle, Variant};

    #[test]
    fn no_family_costs_fast_more_work_than_the_open_field() {
        let fast = Bomberman::SOLVERS.iter().find(|solver| solver.info.name == "fast").unwrap();
        let work = |family: &str| {
            let board = Bomberman::generate(&Variant::new(family, Params::default()), 150, 1);
            (fast.solve)(&board.unwrap().input, &Control::UNLIMITED).work
        };
        let costliest = Bomberman::FAMILIES.iter().max_by_key(|family| work(family.name));
        assert_eq!(costliest.unwrap().name, "open-field");
    }
}
