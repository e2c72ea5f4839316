//! Reads the moves of a route off the distances.

use super::field::{Fields, Plan, Side};
use super::label::Label;
use crate::puzzles::bomberman::board::{Spot, Way};
use crate::puzzles::bomberman::{Answer, Board};

pub fn answer<L: Label>(fields: &Fields<L>, board: &Board, Plan { moves, bomb }: Plan) -> Answer {
    let mut letters = vec![0; moves as usize];
    let [from_start, from_goal] = Side::BOTH.map(|side| approach(fields, board, side, bomb));
    let (first, second) = letters.split_at_mut(from_start.moves as usize);
    walk_back(fields, &from_start, first.iter_mut().rev(), |way| way.opposite().letter());
    walk_back(fields, &from_goal, second.iter_mut(), Way::letter);
    Answer::new(bomb, letters)
}

/// The best way from a bomb to one end: `run` moves along the blast to `entry`, then on foot.
struct Approach {
    moves: u32,
    way: Way,
    run: u32,
    entry: usize,
}

fn approach<L: Label>(fields: &Fields<L>, board: &Board, side: Side, bomb: Spot) -> Approach {
    let ray = |way: Way| {
        let spots = std::iter::successors(Some(bomb), move |&spot| Some(way.step(spot)));
        spots.take_while(|&spot| !board.is_rock(spot)).zip(0..).map(move |(spot, run)| {
            let entry = fields.index(side, spot);
            Approach { moves: fields.entry(entry) + run, way, run, entry }
        })
    };
    let best = Way::ALL.into_iter().flat_map(ray).min_by_key(|approach| approach.moves);
    best.expect("the bomb is on no rock")
}

fn walk_back<'a, L: Label>(
    fields: &Fields<L>,
    approach: &Approach,
    mut letters: impl Iterator<Item = &'a mut u8>,
    spell: impl Fn(Way) -> u8,
) {
    letters.by_ref().take(approach.run as usize).for_each(|letter| *letter = spell(approach.way));
    let (labels, stride) = (&fields.labels[..], fields.stride);
    let mut here = approach.entry;
    for (left, letter) in (0..approach.moves - approach.run).rev().zip(letters) {
        let wanted = L::new(left + 1);
        let way;
        (here, way) = if labels[here - 1] == wanted {
            (here - 1, Way::Left)
        } else if labels[here + 1] == wanted {
            (here + 1, Way::Right)
        } else if labels[here - stride] == wanted {
            (here - stride, Way::Up)
        } else {
            (here + stride, Way::Down)
        };
        *letter = spell(way);
    }
}
