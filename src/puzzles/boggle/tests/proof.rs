//! The formula of `--proof`, held against `naive` with a small SAT solver.

use super::{optimum, word};
use crate::puzzles::boggle::proof::layout_exists;

type Clauses = Vec<Vec<i32>>;

fn read_dimacs(text: &str) -> Clauses {
    let mut lines = text.lines().filter(|line| !line.starts_with('c'));
    let header = lines.next().unwrap();
    let clause = |line: &str| {
        let literals = line.strip_suffix('0').unwrap().split_whitespace();
        literals.map(|literal| literal.parse().unwrap()).collect()
    };
    let clauses: Clauses = lines.map(clause).collect();
    let variables = clauses.iter().flatten().map(|literal| literal.abs()).max().unwrap_or(0);
    assert_eq!(header, format!("p cnf {variables} {}", clauses.len()));
    clauses
}

/// What is left to satisfy once `literal` is true.
fn assume(clauses: &Clauses, literal: i32) -> Clauses {
    let open = clauses.iter().filter(|clause| !clause.contains(&literal));
    open.map(|clause| clause.iter().copied().filter(|&other| other != -literal).collect()).collect()
}

/// DPLL. It takes a clause of one literal if there is one, and otherwise the last clause with no
/// negation. Without such a clause, making everything false satisfies the rest.
fn is_satisfiable(clauses: &Clauses) -> bool {
    let is_positive = |clause: &&Vec<i32>| clause.iter().all(|&literal| literal > 0);
    let forced = clauses.iter().min_by_key(|clause| clause.len()).filter(|clause| clause.len() < 2);
    let Some(clause) = forced.or_else(|| clauses.iter().rfind(is_positive)) else { return true };
    clause.first().is_some_and(|&literal| {
        is_satisfiable(&assume(clauses, literal)) || is_satisfiable(&assume(clauses, -literal))
    })
}

fn formula_agrees_with_naive(text: &str) {
    let least = optimum("naive", &word(text));
    for cubes in [least - 1, least, least + 1] {
        let clauses = read_dimacs(&layout_exists(text.as_bytes(), cubes).unwrap());
        assert_eq!(is_satisfiable(&clauses), cubes >= least, "{text} on {cubes} cubes");
    }
}

#[test]
fn the_formula_is_satisfiable_exactly_where_naive_finds_a_layout_for_every_short_word() {
    // Up to renaming, a word goes on with a letter that it has, or with the next new one.
    let mut words = vec![String::from("A")];
    while let Some(text) = words.pop() {
        formula_agrees_with_naive(&text);
        let newest = text.bytes().max().unwrap();
        let longer = (b'A'..=newest + 1).map(|letter| format!("{text}{}", char::from(letter)));
        words.extend(longer.filter(|text| text.len() <= 5));
    }
}

#[test]
fn the_formula_agrees_with_naive_where_the_shape_of_the_grid_decides() {
    for text in ["ABCADBECDE", "ABBCADBBDC", "ABCADBECDFE", "ABCADBBCDBBD", "MISSISSIPPI"] {
        formula_agrees_with_naive(text);
    }
}

#[test]
fn a_formula_that_would_be_too_large_is_refused_with_the_limit() {
    let error = layout_exists(&b"ABC".repeat(1000), 200).unwrap_err();
    assert!(error.ends_with("the limit is 10000000"), "{error}");
}
