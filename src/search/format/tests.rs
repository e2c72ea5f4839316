//! Tasks of several shapes, each with a generator and a validator that shares no code with it.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{Edit, Format};
use crate::task::Rng;

type Rows = Vec<Vec<i64>>;

fn text(rows: Rows) -> String {
    let line = |row: &Vec<i64>| Vec::from_iter(row.iter().map(i64::to_string)).join(" ") + "\n";
    rows.iter().map(line).collect()
}

fn rows(text: &str) -> Rows {
    let row = |line: &str| line.split_whitespace().map(|token| token.parse().unwrap()).collect();
    text.lines().map(row).collect()
}

fn numbers(count: i64, rng: &mut Rng) -> Vec<i64> {
    (0..count).map(|_| rng.random_range(1..=1000)).collect()
}

fn has_length<T>(items: &[T], length: i64) -> bool {
    items.len() as i64 == length
}

fn versions(format: &Format, text: &[u8], bold: bool) -> impl Iterator<Item = Vec<u8>> {
    Edit::all(bold).iter().flat_map(|&edit| format.shrink(text, edit)).flatten()
}

/// Shrinks a failing sample without a validator. Every version on the way must be `valid`.
fn shrunk(
    generate: impl Fn(i64, &mut Rng) -> String,
    valid: impl Fn(&str) -> bool,
    fails: impl Fn(&str) -> bool,
) -> String {
    let mut rng = Rng::seed_from_u64(1);
    let samples = Vec::from_iter((0..12).map(|_| generate(rng.random_range(8..20), &mut rng)));
    let format = Format::learn(&samples);
    let mut current = samples.iter().find(|sample| fails(sample)).unwrap().clone();
    loop {
        let next = versions(&format, current.as_bytes(), false)
            .map(|version| String::from_utf8(version).unwrap())
            .inspect(|version| assert!(valid(version), "from\n{current}to\n{version}"))
            .find(|version| *version != current && fails(version));
        match next {
            Some(next) => current = next,
            None => return current,
        }
    }
}

#[test]
fn a_list_keeps_its_count_and_its_order() {
    let generate = |n, rng: &mut Rng| {
        let mut list = numbers(n, rng);
        list.sort_unstable();
        text(vec![vec![n, rng.random_range(100..200)], list])
    };
    let valid =
        |text: &str| has_length(&rows(text)[1], rows(text)[0][0]) && rows(text)[1].is_sorted();
    let three_values = |text: &str| rows(text)[1].chunk_by(i64::eq).count() >= 3;
    assert_eq!(shrunk(generate, valid, three_values), "3 1\n1 2 3\n");
}

#[test]
fn a_permutation_stays_one() {
    let generate = |n, rng: &mut Rng| {
        let mut list = Vec::from_iter(1..=n);
        list.shuffle(rng);
        text(vec![vec![n], list])
    };
    let valid = |text: &str| {
        let mut rows = rows(text);
        rows[1].sort_unstable();
        rows[1] == Vec::from_iter(1..=rows[0][0])
    };
    let falls_twice =
        |text: &str| rows(text)[1].windows(3).any(|at| at[0] > at[1] && at[1] > at[2]);
    assert_eq!(shrunk(generate, valid, falls_twice), "3\n3 2 1\n");
}

#[test]
fn a_matrix_loses_rows_and_columns() {
    let generate = |n, rng: &mut Rng| {
        let m = rng.random_range(3..12);
        text([vec![n, m]].into_iter().chain((0..n).map(|_| numbers(m, rng))).collect())
    };
    let valid = |text: &str| {
        let rows = rows(text);
        has_length(&rows[1..], rows[0][0])
            && rows[1..].iter().all(|row| has_length(row, rows[0][1]))
    };
    let two_columns = |text: &str| rows(text)[0][1] >= 2;
    assert_eq!(shrunk(generate, valid, two_columns), "1 2\n1 2\n");
}

#[test]
fn a_grid_of_letters_stays_square() {
    let generate = |n, rng: &mut Rng| {
        let mut row = |_| String::from_iter((0..n).map(|_| if rng.random() { '#' } else { '.' }));
        format!("{n}\n{}\n", Vec::from_iter((0..n).map(&mut row)).join("\n"))
    };
    let valid = |text: &str| {
        let lines = Vec::from_iter(text.lines());
        let n: usize = lines[0].parse().unwrap();
        lines.len() == n + 1 && lines[1..].iter().all(|row| row.len() == n)
    };
    assert!(shrunk(generate, valid, |text| text.contains("#.#")).starts_with("3\n"));
}

#[test]
fn a_string_without_a_count_loses_letters() {
    let generate = |n, rng: &mut Rng| {
        String::from_iter((0..3 * n).map(|_| rng.random_range('a'..='c'))) + "\n"
    };
    assert_eq!(shrunk(generate, |text| text.len() > 1, |text| text.contains("cab")), "cab\n");
}

#[test]
fn a_tree_stays_a_tree() {
    let generate = |n, rng: &mut Rng| {
        let edge = |child: i64| vec![rng.random_range(1.max(child - 3)..child), child];
        text([vec![n]].into_iter().chain((2..=n).map(edge)).collect())
    };
    let valid = |text: &str| {
        let rows = rows(text);
        let mut parts = Vec::from_iter(1..=rows[0][0]);
        for edge in &rows[1..] {
            let [one, other] = [edge[0], edge[1]].map(|end| parts[end as usize - 1]);
            parts.iter_mut().filter(|part| **part == one).for_each(|part| *part = other);
        }
        rows.len() == parts.len() && parts.iter().all(|&part| part == parts[0])
    };
    let has_fork = |text: &str| {
        let ends = rows(text)[1..].concat();
        ends.iter().any(|end| ends.iter().filter(|&other| other == end).count() >= 3)
    };
    assert!(shrunk(generate, valid, has_fork).starts_with("4\n"));
}

#[test]
fn a_list_before_a_trees_edges_is_not_taken_for_an_edge() {
    let generate = |n, rng: &mut Rng| {
        let header = [vec![n], numbers(n, rng)];
        text(
            header
                .into_iter()
                .chain((2..=n).map(|end| vec![rng.random_range(1..end), end]))
                .collect(),
        )
    };
    let valid = |text: &str| {
        let rows = rows(text);
        has_length(&rows[1], rows[0][0]) && has_length(&rows[2..], rows[0][0] - 1)
    };
    assert!(shrunk(generate, valid, |text| rows(text)[0][0] >= 3).starts_with("3\n"));
}

#[test]
fn queries_stay_inside_their_list() {
    let generate = |n, rng: &mut Rng| {
        let (count, list) = (rng.random_range(3..9), numbers(n, rng));
        let query = |_| {
            let left = rng.random_range(1..=n);
            vec![left, rng.random_range(left..=n)]
        };
        text([vec![n, count], list].into_iter().chain((0..count).map(query)).collect())
    };
    let valid = |text: &str| {
        let rows = rows(text);
        let is_inside = |query: &Vec<i64>| [1, query[0], query[1], rows[0][0]].is_sorted();
        has_length(&rows[1], rows[0][0])
            && has_length(&rows[2..], rows[0][1])
            && rows[2..].iter().all(is_inside)
    };
    let is_wide = |text: &str| rows(text)[2..].iter().any(|query| query[1] - query[0] >= 2);
    assert_eq!(shrunk(generate, valid, is_wide), "3 1\n3 1 2\n1 3\n");
}

#[test]
fn several_cases_in_one_file_are_dropped_whole() {
    let generate = |count, rng: &mut Rng| {
        let case = |_| {
            let n = rng.random_range(1..9);
            [vec![n], numbers(n, rng)]
        };
        text([vec![count]].into_iter().chain((0..count).flat_map(case)).collect())
    };
    let valid = |text: &str| {
        let rows = rows(text);
        has_length(&rows[1..], 2 * rows[0][0])
            && rows[1..].chunks(2).all(|case| has_length(&case[1], case[0][0]))
    };
    let shorter_than_before = |text: &str| !rows(text)[1..].iter().step_by(2).is_sorted();
    assert_eq!(shrunk(generate, valid, shorter_than_before), "2\n2\n2 1\n1\n1\n");
}

#[test]
fn cases_of_a_length_and_a_string_keep_both() {
    let generate = |count, rng: &mut Rng| {
        let case = |_| {
            let n = rng.random_range(2..20);
            format!("{n}\n{}\n", String::from_iter((0..n).map(|_| rng.random_range('a'..='c'))))
        };
        format!("{count}\n{}", String::from_iter((0..count).map(case)))
    };
    let valid = |text: &str| {
        let lines = Vec::from_iter(text.lines());
        has_length(&lines[1..], 2 * lines[0].parse::<i64>().unwrap())
            && lines[1..].chunks(2).all(|case| case[0] == case[1].len().to_string())
    };
    assert_eq!(shrunk(generate, valid, |text| text.contains("cab")), "1\n3\ncab\n");
}

#[test]
fn a_list_whose_count_is_not_understood_is_left_whole() {
    let generate = |n, rng: &mut Rng| text(vec![vec![n], numbers(3 * n + 2, rng)]);
    let valid = |text: &str| has_length(&rows(text)[1], 3 * rows(text)[0][0] + 2);
    shrunk(generate, valid, |_| true);
}

#[test]
fn a_mutation_keeps_the_counts_and_the_range() {
    let mut rng = Rng::seed_from_u64(1);
    let samples = Vec::from_iter((0..12).map(|_| text(vec![vec![9], numbers(9, &mut rng)])));
    let (format, mut current) = (Format::learn(&samples), samples[0].clone());
    for _ in 0..500 {
        current = String::from_utf8(format.mutate(current.as_bytes(), &mut rng).unwrap()).unwrap();
        let rows = rows(&current);
        assert_eq!((rows[0][0], rows[1].len()), (9, 9));
        assert!(rows[1].iter().all(|number| (1..=1000).contains(number)));
    }
    assert_ne!(current, samples[0]);
}

#[test]
fn any_text_can_be_shrunk_and_mutated() {
    const TOKENS: [&str; 12] = [
        "0",
        "1",
        "2",
        "3",
        "-1",
        "9223372036854775807",
        "-9223372036854775808",
        "ab",
        "ż",
        "\n",
        "\n",
        "\n",
    ];
    let mut rng = Rng::seed_from_u64(1);
    for turn in 0..150 {
        let mut text = |_| {
            let length = rng.random_range(0..12);
            Vec::from_iter((0..length).map(|_| TOKENS[rng.random_range(0..TOKENS.len())])).join(" ")
        };
        let samples = Vec::from_iter((0..=turn % 2).map(&mut text));
        let (format, first) = (Format::learn(&samples), samples[0].as_bytes());
        for version in versions(&format, first, true).chain(format.mutate(first, &mut rng)) {
            assert!(super::count_tokens(&version) <= super::count_tokens(first));
        }
    }
}
