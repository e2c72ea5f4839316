//! A small Boggle solver that can be told to trust one tempting but wrong rule.
//!
//! Usage: `boggle VARIANT < word`, or `boggle --list` for the wrong variants. `right` is exact.
//! Compile with `rustc -O`.

use std::io::Read;

type Cell = (i32, i32);
type Cubes = Vec<(Cell, u8)>;

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    None,
    /// The easy bound can always be reached.
    EasyBound,
    /// The first step may be taken as orthogonal.
    StraightStart,
    /// k cubes fit a square of side ⌈√k⌉.
    Square,
    /// A cube in reach is always reused.
    EagerReuse,
    /// One end cell is as good as the set of them.
    OneEnd,
    /// `AAA` may be shortened to `AA`.
    ShortRuns,
    /// A letter that occurs once costs one cube more than the word without it.
    DropSingle,
    /// Two cubes a letter are enough.
    TwoCubes,
}

const WRONG: [(&str, Rule); 8] = [
    ("easy-bound", Rule::EasyBound),
    ("straight-start", Rule::StraightStart),
    ("square", Rule::Square),
    ("eager-reuse", Rule::EagerReuse),
    ("one-end", Rule::OneEnd),
    ("short-runs", Rule::ShortRuns),
    ("drop-single", Rule::DropSingle),
    ("two-cubes", Rule::TwoCubes),
];

const MOVES: [Cell; 8] = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];

struct Search<'a> {
    word: &'a [u8],
    rule: Rule,
    allowed: usize,
    /// Cubes still owed to each letter; negative once it has more than the easy bound gives it.
    owed: [i32; 256],
    spare: usize,
    cubes: Cubes,
    /// The layout that spelled most letters, and how many.
    furthest: (usize, Cubes),
}

impl Search<'_> {
    /// Whether the word can be finished when its first `done` letters can end on `ends`.
    fn finish(&mut self, done: usize, ends: &[Cell]) -> bool {
        if done > self.furthest.0 {
            self.furthest = (done, self.cubes.clone());
        }
        let Some(&letter) = self.word.get(done) else { return true };
        let mut next = self.reach(ends, letter, 1);
        if self.rule == Rule::OneEnd {
            next.truncate(1);
        }
        if !next.is_empty() {
            if self.finish(done + 1, &next) {
                return true;
            }
            if self.rule == Rule::EagerReuse {
                return false;
            }
        }
        let ways = match (done, self.rule) {
            (1, Rule::StraightStart) => 1,
            (1, _) => 2,
            _ => MOVES.len(),
        };
        let around = |end: Cell| MOVES[..ways].iter().map(move |by| (end.0 + by.0, end.1 + by.1));
        ends.iter().copied().flat_map(around).any(|cell| self.lay(done, cell))
    }

    fn lay(&mut self, done: usize, cell: Cell) -> bool {
        let letter = self.word[done];
        let extra = usize::from(self.owed[usize::from(letter)] <= 0);
        if extra > self.spare || !self.allows(cell, letter) {
            return false;
        }
        self.spare -= extra;
        self.owed[usize::from(letter)] -= 1;
        self.cubes.push((cell, letter));
        if self.has_hope(done, cell) && self.finish(done + 1, &[cell]) {
            return true;
        }
        self.cubes.pop();
        self.owed[usize::from(letter)] += 1;
        self.spare += extra;
        false
    }

    fn allows(&self, cell: Cell, letter: u8) -> bool {
        let mut cubes = self.cubes.iter();
        cubes.clone().all(|cube| cube.0 != cell)
            && match self.rule {
                Rule::Square => cubes.all(|cube| distance(cube.0, cell).pow(2) < self.allowed),
                Rule::TwoCubes => cubes.filter(|cube| cube.1 == letter).count() < 2,
                _ => true,
            }
    }

    /// With no cube to spare, the letters that have all theirs must lie within reach in turn.
    fn has_hope(&self, mut done: usize, cell: Cell) -> bool {
        let mut ends = vec![cell];
        for (at, &letter) in self.word.iter().enumerate().skip(done + 1) {
            if self.spare == 0 && self.owed[usize::from(letter)] <= 0 && !ends.is_empty() {
                ends = self.reach(&ends, letter, at - done);
                done = at;
            }
        }
        !ends.is_empty()
    }

    fn reach(&self, ends: &[Cell], letter: u8, steps: usize) -> Vec<Cell> {
        let moves = usize::from(steps == 1)..=steps;
        let near = |cell| ends.iter().any(|&end| moves.contains(&distance(end, cell)));
        self.cubes
            .iter()
            .filter(|cube| cube.1 == letter && near(cube.0))
            .map(|cube| cube.0)
            .collect()
    }
}

fn distance(one: Cell, other: Cell) -> usize {
    one.0.abs_diff(other.0).max(one.1.abs_diff(other.1)) as usize
}

/// The first layout found as the allowance grows from `start` cubes.
fn solve(word: &[u8], rule: Rule, start: usize) -> Cubes {
    let mut owed = [0; 256];
    for (at, &letter) in word.iter().enumerate() {
        let need = &mut owed[usize::from(letter)];
        *need = (*need).max(if word.get(at + 1) == Some(&letter) { 2 } else { 1 });
    }
    let easy = owed.iter().sum::<i32>() as usize;
    let last = match rule {
        Rule::EasyBound => easy,
        Rule::TwoCubes => 2 * owed.iter().filter(|&&need| need > 0).count(),
        _ => word.len(),
    };
    let mut furthest = (0, Vec::new());
    for allowed in start.max(easy)..=last {
        let spare = allowed - easy;
        let mut search = Search { word, rule, allowed, owed, spare, cubes: Vec::new(), furthest };
        if search.lay(0, (0, 0)) {
            return search.cubes;
        }
        furthest = search.furthest;
    }
    furthest.1
}

fn answer(word: &[u8], rule: Rule) -> Cubes {
    let once = |letter: &u8| word.iter().filter(|other| *other == letter).count() == 1;
    match (rule, word.iter().rposition(once)) {
        (Rule::ShortRuns, _) => {
            let runs = word.chunk_by(|one, other| one == other);
            let shortened: Vec<u8> = runs.flat_map(|run| run.iter().take(2)).copied().collect();
            solve(&shortened, rule, 1)
        }
        (Rule::DropSingle, Some(at)) if word.len() > 1 => {
            let rest = [&word[..at], &word[at + 1..]].concat();
            solve(word, rule, word.len().min(solve(&rest, rule, 1).len() + 1))
        }
        _ => solve(word, rule, 1),
    }
}

fn print(cubes: &Cubes) {
    let span = |axis: fn(&(Cell, u8)) -> i32| {
        cubes.iter().map(axis).min().unwrap_or(0)..=cubes.iter().map(axis).max().unwrap_or(0)
    };
    for row in span(|cube| cube.0.0) {
        let face = |column| cubes.iter().find(|cube| cube.0 == (row, column)).map(|cube| cube.1);
        let faces = span(|cube| cube.0.1).map(|column| char::from(face(column).unwrap_or(b' ')));
        println!("{}", faces.collect::<String>());
    }
}

fn main() {
    let name = std::env::args().nth(1).unwrap_or_default();
    let rule = match WRONG.iter().find(|row| row.0 == name) {
        Some(row) => row.1,
        None if name == "right" => Rule::None,
        None if name == "--list" => return WRONG.iter().for_each(|row| println!("{}", row.0)),
        None => {
            eprintln!("found `{name}`; expected `right`, `--list` or a name that it prints");
            std::process::exit(2);
        }
    };
    let mut text = String::new();
    std::io::stdin().read_to_string(&mut text).expect("a word on standard input");
    print(&answer(text.trim().as_bytes(), rule));
}
