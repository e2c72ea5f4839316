//! What a task may promise about a block of its input. Without a validator, a pattern that all
//! samples have is taken for a promise.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::tokens::{Line, Token};

/// A test of a block's lines. The number bounds their first column, as a vertex count does.
pub type Pattern = fn(&[Line], Option<usize>) -> bool;

pub const ALL: &[Pattern] = &[
    |lines, _| !lines.is_empty(),
    |lines, _| lines.iter().all(|line| !line.is_empty()),
    |lines, _| lines.iter().all(|line| line.is_sorted()),
    |lines, _| lines.iter().all(|line| line.iter().rev().is_sorted()),
    |lines, _| lines.iter().all(|line| are_distinct(line.iter())),
    |lines, _| lines.iter().map(|line| line.first()).is_sorted(),
    |lines, _| are_distinct(lines.iter().map(|line| line.first())),
    |lines, _| pairs(lines).all(|(one, other)| one <= other),
    |lines, _| pairs(lines).all(|(one, other)| one != other),
    |lines, _| are_distinct(pairs(lines)),
    |lines, _| are_distinct(pairs(lines).map(|(one, other)| (one.min(other), one.max(other)))),
    |lines, _| is_symmetric(lines),
    |lines, vertices| vertices.is_some_and(|vertices| is_connected(lines, vertices)),
];

fn are_distinct(mut items: impl Iterator<Item: Eq + Hash>) -> bool {
    let mut seen = HashSet::new();
    items.all(|item| seen.insert(item))
}

/// The first two tokens of each line, such as the ends of an edge or of an interval.
fn pairs(lines: &[Line]) -> impl Iterator<Item = (&Token, &Token)> {
    lines.iter().filter_map(|line| Some((line.first()?, line.get(1)?)))
}

fn is_symmetric(lines: &[Line]) -> bool {
    lines.iter().all(|line| line.len() == lines.len())
        && (0..lines.len()).all(|row| (0..row).all(|at| lines[row][at] == lines[at][row]))
}

fn is_connected(edges: &[Line], vertices: usize) -> bool {
    let mut neighbours: HashMap<&Token, Vec<&Token>> = HashMap::new();
    for (one, other) in pairs(edges) {
        neighbours.entry(one).or_default().push(other);
        neighbours.entry(other).or_default().push(one);
    }
    let mut stack = Vec::from_iter(pairs(edges).map(|(one, _)| one).take(1));
    let mut reached = 0;
    while let Some(vertex) = stack.pop() {
        if let Some(next) = neighbours.remove(vertex) {
            reached += 1;
            stack.extend(next);
        }
    }
    reached.max(1) == vertices
}
