//! A formula that is satisfiable exactly if a word has a layout of at most so many cubes. Any SAT
//! solver can then confirm an optimum. This file shares no code with the solvers.
//!
//! The formula has no grid and no coordinates. It only orders the cubes, with ties, from left to
//! right and from top to bottom. No two cubes tie in both orders, and two cubes may *touch* only if
//! no third lies strictly between them in either order. The walk steps between cubes that touch.
//!
//! A layout gives such orders, once its unused cubes are put far away. Such orders also give a
//! layout: take a cube's two ranks as its column and row, and cubes that touch are neighbours.

use std::collections::HashMap;

use Fact::*;

/// A formula of this many clauses fills about 200 MB.
const MOST_CLAUSES: usize = 10_000_000;

/// The variables of the formula. Cubes are numbered from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// Along this axis, 0 or 1, the first cube lies strictly before the second.
    Before(usize, usize, usize),
    /// The walk may step from the first cube to the second.
    Touch(usize, usize),
    /// This spare cube shows this letter.
    Shows(usize, u8),
    /// At this position of the word, the walk stands on this cube.
    At(usize, usize),
    /// Before this position of the word, the walk has stood on this spare cube.
    Visited(usize, usize),
}

/// A formula in conjunctive normal form.
#[derive(Default)]
struct Formula {
    variables: HashMap<Fact, i32>,
    clauses: usize,
    /// A line for each clause.
    text: String,
}

/// The formula, in the DIMACS format, which says that `word` has a layout of at most `cubes` cubes.
pub(super) fn layout_exists(word: &[u8], cubes: usize) -> Result<String, String> {
    let mut letters = word.to_vec();
    letters.sort_unstable();
    letters.dedup();
    let mut formula = Formula::default();
    let Some(spares) = cubes.checked_sub(letters.len()) else {
        // Each letter needs a cube, so the formula is the empty clause.
        formula.imply(&[], &[]);
        return Ok(formula.dimacs(word, cubes));
    };
    let clauses = 4 * cubes.pow(3) + word.len() * (spares + 1).pow(2);
    if clauses > MOST_CLAUSES {
        return Err(format!(
            "a proof that {cubes} cubes are too few needs about {clauses} clauses; the limit is \
             {MOST_CLAUSES}"
        ));
    }
    // The commonest letters come first, since the symmetry of the grid is broken on cubes 0 and 1.
    letters.sort_by_key(|letter| word.iter().filter(|&other| other != letter).count());
    formula.place_cubes(cubes);
    formula.walk(word, &letters, cubes);
    Ok(formula.dimacs(word, cubes))
}

impl Formula {
    /// Adds a clause: if all of `premises` hold, then at least one of `conclusions` does.
    fn imply(&mut self, premises: &[Fact], conclusions: &[Fact]) {
        for (sign, facts) in [(-1, premises), (1, conclusions)] {
            for &fact in facts {
                let literal = sign * self.variable(fact);
                self.text += &format!("{literal} ");
            }
        }
        self.text += "0\n";
        self.clauses += 1;
    }

    fn dimacs(&self, word: &[u8], cubes: usize) -> String {
        let (word, variables) = (String::from_utf8_lossy(word), self.variables.len());
        let comment = format!("c satisfiable exactly if {cubes} cubes can spell {word}");
        format!("{comment}\np cnf {variables} {}\n{}", self.clauses, self.text)
    }

    fn variable(&mut self, fact: Fact) -> i32 {
        let next = self.variables.len() as i32 + 1;
        *self.variables.entry(fact).or_insert(next)
    }

    fn place_cubes(&mut self, cubes: usize) {
        for a in 0..cubes {
            self.imply(&[Touch(a, a)], &[]);
            for b in (0..cubes).filter(|&b| b != a) {
                self.imply(&[Touch(a, b)], &[Touch(b, a)]);
                self.imply(
                    &[],
                    &[Before(0, a, b), Before(0, b, a), Before(1, a, b), Before(1, b, a)],
                );
                for axis in 0..2 {
                    let before = |one, other| Before(axis, one, other);
                    self.imply(&[before(a, b), before(b, a)], &[]);
                    for c in (0..cubes).filter(|&c| c != a && c != b) {
                        // With the clause above, this makes `before` an order with ties.
                        self.imply(&[before(a, b)], &[before(a, c), before(c, b)]);
                        self.imply(&[Touch(a, b), before(a, c), before(c, b)], &[]);
                    }
                }
            }
        }
        // Any layout can be turned and mirrored until cube 1 is right of cube 0, and not above it.
        if cubes >= 2 {
            self.imply(&[], &[Before(0, 0, 1)]);
            self.imply(&[Before(1, 1, 0)], &[]);
        }
    }

    /// Cube i is the first cube of `letters[i]` that the walk visits. The other cubes are spares,
    /// which may show any letter, and are numbered in the order of their first visits.
    fn walk(&mut self, word: &[u8], letters: &[u8], cubes: usize) {
        let spares = letters.len()..cubes;
        for spare in spares.clone() {
            self.imply(&[Visited(0, spare)], &[]);
            for (index, &one) in letters.iter().enumerate() {
                for &other in &letters[..index] {
                    self.imply(&[Shows(spare, one), Shows(spare, other)], &[]);
                }
            }
        }
        let mut previous = Vec::new();
        for (position, &letter) in word.iter().enumerate() {
            let mut choices = Vec::from_iter(letters.iter().position(|&other| other == letter));
            if word[..position].contains(&letter) {
                choices.extend(spares.clone());
            }
            self.imply(&[], &Vec::from_iter(choices.iter().map(|&cube| At(position, cube))));
            for &to in &choices {
                for &from in &previous {
                    self.imply(&[At(position - 1, from), At(position, to)], &[Touch(from, to)]);
                }
            }
            for spare in spares.clone() {
                let here = At(position, spare);
                self.imply(&[here], &[Shows(spare, letter)]);
                self.imply(&[Visited(position + 1, spare)], &[Visited(position, spare), here]);
                if spare > spares.start {
                    self.imply(&[here], &[Visited(position, spare - 1)]);
                }
            }
            previous = choices;
        }
    }
}
