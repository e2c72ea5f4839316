//! A contest-style Bomberman solver with a choice of mistakes, for the tests to catch.
//!
//! Build it with `rustc -O`. It reads a board on stdin and writes an answer on stdout. Its argument
//! is `right`, the name of a mistake, or `--list` for those names.

use std::collections::VecDeque;
use std::io::Read;

#[derive(Clone, Copy, PartialEq)]
enum Mistake {
    None,
    /// Right length, but the path is traced back through a brick that still stands.
    StandingBrick,
    /// A sweep carries on across a rock.
    ThroughRock,
    /// The leftward sweep was pasted from the rightward one and not turned round.
    SweepDirection,
    /// The mark for "not reached" is used as a distance.
    Unreached,
    /// A segment is entered at its nearest cell, not at the least distance plus offset.
    NearestEntry,
    /// Depth-first depth is taken for distance.
    DepthFirst,
    BombIgnored,
    /// The buffer for the moves is too short for the longest paths.
    LongPath,
}

const MISTAKES: [(&str, Mistake); 8] = [
    ("standing-brick", Mistake::StandingBrick),
    ("through-rock", Mistake::ThroughRock),
    ("sweep-direction", Mistake::SweepDirection),
    ("unreached", Mistake::Unreached),
    ("nearest-entry", Mistake::NearestEntry),
    ("depth-first", Mistake::DepthFirst),
    ("bomb-ignored", Mistake::BombIgnored),
    ("long-path", Mistake::LongPath),
];

const FAR: i32 = 1_000_000_000;
const SHORT_BUFFER: usize = 300_000;
/// Up, down, right, left: a way's opposite is its index with the lowest bit flipped.
const LETTERS: &[u8; 4] = b"GDPL";
const RIGHT: usize = 2;
const LEFT: usize = 3;
/// Round the board. It stops even a sweep that crosses rocks.
const BORDER: u8 = 0;

struct Solver {
    cells: Vec<u8>,
    width: usize,
    mistake: Mistake,
}

/// A way to reach a bomb: walk to `entry`, then run straight along the blast.
#[derive(Clone, Copy)]
struct Approach {
    steps: i32,
    entry: usize,
}

impl Solver {
    fn next(&self, at: usize, way: usize) -> usize {
        [at - self.width, at + self.width, at + 1, at - 1][way]
    }

    fn is_solid(&self, at: usize) -> bool {
        self.cells[at] == b'X' || self.cells[at] == BORDER
    }

    /// Steps on foot. A brick can be entered but not left.
    fn search(&self, source: usize) -> Vec<i32> {
        let unreached = if self.mistake == Mistake::Unreached { -1 } else { FAR };
        let mut steps = vec![unreached; self.cells.len()];
        let mut waiting = VecDeque::from(vec![(source, 0)]);
        while let Some((here, depth)) = waiting.pop_front() {
            let shunned = self.mistake == Mistake::BombIgnored && self.cells[here] == b'#';
            if self.is_solid(here) || shunned || steps[here] != unreached {
                continue;
            }
            steps[here] = depth;
            if self.cells[here] == b'#' {
                continue;
            }
            let onward = (0..4).map(|way| (self.next(here, way), depth + 1));
            if self.mistake == Mistake::DepthFirst {
                onward.rev().for_each(|call| waiting.push_front(call));
            } else {
                waiting.extend(onward);
            }
        }
        steps
    }

    /// The best approach to each cell.
    fn sweep(&self, steps: &[i32]) -> Vec<Approach> {
        let mut best: Vec<Approach> =
            steps.iter().enumerate().map(|(entry, &steps)| Approach { steps, entry }).collect();
        let stops = |at: usize| match self.mistake {
            Mistake::ThroughRock => self.cells[at] == BORDER,
            _ => self.is_solid(at),
        };
        for mut way in 0..4 {
            if self.mistake == Mistake::SweepDirection && way == LEFT {
                way = RIGHT;
            }
            for first in (0..steps.len()).filter(|&at| !stops(at) && stops(self.next(at, way ^ 1)))
            {
                let line = std::iter::successors(Some(first), |&at| {
                    Some(self.next(at, way)).filter(|&next| !stops(next))
                });
                let only_entry = match self.mistake {
                    Mistake::NearestEntry => line.clone().min_by_key(|&at| steps[at]),
                    _ => None,
                };
                let mut run = Approach { steps: FAR, entry: first };
                for at in line {
                    run.steps += 1;
                    if steps[at] < run.steps && self.may_enter(at, only_entry) {
                        run = Approach { steps: steps[at], entry: at };
                    }
                    if run.steps < best[at].steps {
                        best[at] = run;
                    }
                }
            }
        }
        best
    }

    fn may_enter(&self, at: usize, only_entry: Option<usize>) -> bool {
        match self.mistake {
            Mistake::BombIgnored => false,
            // Sound for true distances, and it keeps the sweeps from mending false ones.
            Mistake::DepthFirst => self.cells[at] == b'#',
            _ => only_entry.unwrap_or(at) == at,
        }
    }

    /// The ways from the bomb back to the source of `steps`.
    fn retrace(&self, steps: &[i32], bomb: usize, entry: usize) -> Vec<usize> {
        let in_row = bomb / self.width == entry / self.width;
        let along = 2 * usize::from(in_row) + usize::from((entry > bomb) != in_row);
        let (mut here, mut ways) = (bomb, Vec::new());
        while here != entry {
            ways.push(along);
            here = self.next(here, along);
        }
        let walkable = |at: usize| self.cells[at] != b'#' || self.mistake == Mistake::StandingBrick;
        while let Some(way) = (0..4).rev().find(|&way| {
            let there = self.next(here, way);
            steps[here] > 0 && steps[there] == steps[here] - 1 && walkable(there)
        }) {
            ways.push(way);
            here = self.next(here, way);
        }
        ways
    }

    fn solve(&self) -> String {
        let steps = [b'P', b'K'].map(|end| {
            self.search(self.cells.iter().position(|&cell| cell == end).expect("both ends"))
        });
        let (there, back) = (self.sweep(&steps[0]), self.sweep(&steps[1]));
        let time = |bomb: usize| there[bomb].steps + back[bomb].steps;
        let bombs = (0..self.cells.len()).rev().filter(|&at| !self.is_solid(at) && time(at) < FAR);
        let bomb = match bombs.min_by_key(|&at| (time(at), self.cells[at] != b'K')) {
            Some(bomb) => bomb,
            None => return "NIE".to_owned(),
        };
        let first = self.retrace(&steps[0], bomb, there[bomb].entry);
        let second = self.retrace(&steps[1], bomb, back[bomb].entry);
        let ways = first.into_iter().rev().map(|way| way ^ 1).chain(second);
        let mut moves: String = ways.map(|way| char::from(LETTERS[way])).collect();
        if self.mistake == Mistake::LongPath {
            moves.truncate(SHORT_BUFFER);
        }
        format!("{}\n{} {}\n{}", time(bomb), bomb / self.width, bomb % self.width, moves)
    }
}

fn main() {
    let choice = std::env::args().nth(1).unwrap_or_default();
    let mistake = match (choice.as_str(), MISTAKES.iter().find(|known| known.0 == choice)) {
        (_, Some(known)) => known.1,
        ("right", _) => Mistake::None,
        ("--list", _) => return MISTAKES.iter().for_each(|known| println!("{}", known.0)),
        _ => {
            eprintln!("expected `right`, `--list` or a name that it prints");
            std::process::exit(2);
        }
    };

    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).expect("a board on stdin");
    let rows: Vec<&str> = text.split_whitespace().skip(1).collect();
    let width = rows.len() + 2;
    let mut cells = vec![BORDER; width * width];
    for (index, row) in rows.iter().enumerate() {
        cells[(index + 1) * width + 1..][..row.len()].copy_from_slice(row.as_bytes());
    }
    println!("{}", Solver { cells, width, mistake }.solve());
}
