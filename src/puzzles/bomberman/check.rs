//! Replays an answer by the rules alone; nothing here searches.

use std::ops::RangeInclusive;

use super::answer::{Answer, Route};
use super::board::{Board, Cell, Spot, Way};
use crate::objective::Objective;
use crate::text::quote;

/// The cross that a bomb clears.
pub struct Blast {
    bomb: Spot,
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
}

impl Blast {
    /// `None` if no bomb can be set there.
    pub fn new(board: &Board, bomb: Spot) -> Option<Self> {
        let tip = |way: Way| {
            let ray = std::iter::successors(Some(bomb), |&spot| Some(way.step(spot)));
            ray.take_while(|&spot| !board.is_rock(spot)).last()
        };
        let rows = tip(Way::Up)?.0..=tip(Way::Down)?.0;
        Some(Self { bomb, rows, columns: tip(Way::Left)?.1..=tip(Way::Right)?.1 })
    }

    pub fn covers(&self, (row, column): Spot) -> bool {
        row == self.bomb.0 && self.columns.contains(&column)
            || column == self.bomb.1 && self.rows.contains(&row)
    }
}

/// A broken rule.
pub struct Fault {
    /// The cell of the board at or nearest to the fault, if it has one.
    pub spot: Option<Spot>,
    pub cause: String,
}

pub fn check(board: &Board, answer: &Answer) -> Result<Objective, String> {
    if let Some(route) = answer.route() {
        replay(board, route, |_| {}).map_err(|fault| fault.cause)?;
    }
    Ok(answer.objective())
}

/// Walks the route, and tells `visit` each cell that it lawfully reaches, P first.
pub fn replay(board: &Board, route: &Route, mut visit: impl FnMut(Spot)) -> Result<(), Fault> {
    let terrain = board.terrain();
    let blast = Blast::new(board, route.bomb).ok_or_else(|| {
        let spot = terrain.contains(route.bomb).then_some(route.bomb);
        let why = if spot.is_some() { "on a rock" } else { "off the board" };
        Fault { spot, cause: format!("the bomb at {} is {why}", name(route.bomb)) }
    })?;

    let mut here = board.start();
    visit(here);
    for (index, &letter) in route.moves.iter().enumerate() {
        let fault = |spot, what: String| {
            let cause = format!("move {} ({}) {what}", index + 1, quote(&[letter]));
            Err(Fault { spot: Some(spot), cause })
        };
        let Some(way) = Way::from_letter(letter) else {
            return fault(here, "is not one of `L`, `P`, `G`, `D`".to_owned());
        };
        let there = way.step(here);
        match terrain.cell(there) {
            Cell::Rock if !terrain.contains(there) => {
                return fault(here, format!("leaves the board from {}", name(here)));
            }
            Cell::Rock => return fault(there, format!("enters the rock at {}", name(there))),
            Cell::Brick if !blast.covers(there) => {
                return fault(
                    there,
                    format!("enters a brick that still stands at {}", name(there)),
                );
            }
            Cell::Brick | Cell::Empty => here = there,
        }
        visit(here);
    }

    if here != board.goal() {
        let cause = format!("the walk ends at {}; K is at {}", name(here), name(board.goal()));
        return Err(Fault { spot: Some(here), cause });
    }
    if route.time != route.moves.len() {
        let cause =
            format!("the answer states {} moves but lists {}", route.time, route.moves.len());
        return Err(Fault { spot: None, cause });
    }
    Ok(())
}

/// A spot as the puzzle's statement counts it.
pub fn name((row, column): Spot) -> String {
    format!("row {}, column {}", row.saturating_add(1), column.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use super::super::answer;
    use super::super::testing::board;
    use super::*;

    fn judge(rows: &str, text: &str) -> Result<Objective, String> {
        check(&board(rows), &answer::read(text.as_bytes()).unwrap())
    }

    #[test]
    fn blast_passes_bricks_along_both_arms() {
        assert_eq!(judge("P##/XX#/..K", "4 1 3 PPDD"), Ok(Objective::Value(4)));
    }

    #[test]
    fn bomb_may_stand_on_either_end() {
        for text in ["2 1 1 PP", "2 1 3 PP"] {
            assert_eq!(judge("P#K/XXX/...", text), Ok(Objective::Value(2)));
        }
    }

    #[test]
    fn blast_stops_at_rock() {
        assert_eq!(judge("..#/XXP/XXK", "3 1 1 GDD"), Ok(Objective::Value(3)));
        assert!(judge(".X#/XXP/XXK", "3 1 1 GDD").unwrap_err().contains("still stands"));
    }

    #[test]
    fn a_longer_walk_and_nie_are_left_to_the_cross_check() {
        assert_eq!(judge("PK/..", "3 1 1 DPG"), Ok(Objective::Value(3)));
        assert_eq!(judge("PK/..", "NIE"), Ok(Objective::Impossible));
    }

    #[test]
    fn each_broken_rule_is_named() {
        for (text, expected) in [
            ("4 2 2 PPDD", "the bomb at row 2, column 2 is on a rock"),
            ("4 1 4 PPDD", "the bomb at row 1, column 4 is off the board"),
            ("4 1 1 PPDD", "move 3 (`D`) enters a brick that still stands at row 2, column 3"),
            ("4 1 3 PDPD", "move 2 (`D`) enters the rock at row 2, column 2"),
            ("6 1 3 GDPPDD", "move 1 (`G`) leaves the board from row 1, column 1"),
            ("6 1 3 PPPLDD", "move 3 (`P`) leaves the board from row 1, column 3"),
            ("4 1 3 RRDD", "move 1 (`R`) is not one of `L`, `P`, `G`, `D`"),
            ("3 1 3 PPD", "the walk ends at row 2, column 3; K is at row 3, column 3"),
            ("5 1 3 PPDDL", "the walk ends at row 3, column 2; K is at row 3, column 3"),
            ("3 1 3 PPDD", "the answer states 3 moves but lists 4"),
        ] {
            assert_eq!(judge("P##/XX#/..K", text), Err(expected.to_owned()));
        }
    }
}
