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
    let (left, up) = (1_usize.wrapping_neg(), stride.wrapping_neg());
    let (mut here, mut step, mut way) = (approach.entry, left, spell(Way::Left));
    for (wanted, letter) in (1..approach.moves - approach.run + 1).rev().zip(letters) {
        let leads_back = |step: usize| labels[here.wrapping_add(step)] == L::new(wanted);
        // Going straight on is tried first, which touches the least memory.
        if !leads_back(step) {
            (step, way) = if leads_back(left) {
                (left, spell(Way::Left))
            } else if leads_back(1) {
                (1, spell(Way::Right))
            } else if leads_back(up) {
                (up, spell(Way::Up))
            } else {
                (stride, spell(Way::Down))
            };
        }
        (here, *letter) = (here.wrapping_add(step), way);
    }
}
