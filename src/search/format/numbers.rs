//! Lowering an input's numbers.

use super::outline::{Length, Subcase};
use super::tokens::Token;
use super::{Column, Format};

/// A way to lower many numbers at once that keeps something of how they relate.
#[derive(Clone, Copy)]
enum Step {
    /// Keeps their order.
    Rank,
    /// Keeps their ratios, roughly.
    Divide(i64),
    /// Keeps their differences.
    Subtract,
    /// Keeps their last digits, and so whether they are even.
    Remainder(i64),
}

impl Step {
    fn all() -> impl Iterator<Item = Self> {
        let divisions = [1_000_000, 1000, 10, 2].map(Self::Divide);
        let remainders = [10, 1000].map(Self::Remainder);
        [Self::Rank].into_iter().chain(divisions).chain([Self::Subtract]).chain(remainders)
    }
}

impl Format {
    /// No number becomes 0 or changes its sign, since many tasks forbid that.
    fn lower_column(&self, column: &Column, subcase: &mut Subcase, step: Step) {
        let numbers =
            self.places(column, subcase).into_iter().filter_map(|at| at.get(subcase).number());
        let least = numbers.min().unwrap_or(0).max(1);
        match step {
            Step::Rank => self.rank(column, subcase),
            Step::Divide(by) => {
                self.renumber(column, subcase, |n| (n - n.signum()) / by + n.signum())
            }
            Step::Subtract => self.renumber(column, subcase, |n| n - (least - 1)),
            Step::Remainder(by) => {
                self.renumber(column, subcase, |n| (n - n.signum()) % by + n.signum())
            }
        }
    }

    pub(super) fn renumber(
        &self,
        column: &Column,
        subcase: &mut Subcase,
        new: impl Fn(i64) -> i64,
    ) {
        for place in self.places(column, subcase) {
            if let Some(number) = place.get(subcase).number() {
                place.set(subcase, Token::Number(new(number)));
            }
        }
    }

    /// Brings the numbers as near to 0 as they can be with their order and signs kept.
    pub(super) fn rank(&self, column: &Column, subcase: &mut Subcase) {
        let places = self.places(column, subcase);
        let mut sorted = Vec::from_iter(places.iter().filter_map(|at| at.get(subcase).number()));
        sorted.sort_unstable();
        sorted.dedup();
        let below = |number| sorted.partition_point(|&other| other < number) as i64;
        let first = if sorted.contains(&0) { 0 } else { column.first_index() };
        self.renumber(column, subcase, |number| {
            below(number) - below(0) + if number < 0 { 0 } else { first }
        });
    }

    /// Versions with smaller numbers in one subcase. All columns change together, then each column,
    /// then one number at a time: a failure often depends on how the numbers relate.
    pub(super) fn lowered(
        &self,
        subcases: Vec<Subcase>,
        at: usize,
    ) -> impl Iterator<Item = Option<Vec<u8>>> {
        // A line's first number may say what the others mean.
        let is_kind =
            |of: &Column| self.blocks[of.block].tokens == Length::Unknown && of.position == 0;
        let columns: Vec<&Column> = self
            .data_columns()
            .filter(|column| column.letters.is_none() && !is_kind(column))
            .collect();
        let groups = [columns.clone()].into_iter().chain(columns.iter().map(|&one| vec![one]));
        let (groups, whole) = (Vec::from_iter(groups), subcases.clone());
        let steps =
            groups.into_iter().flat_map(|group| Step::all().map(move |step| (group.clone(), step)));
        let together = steps.map(move |(group, step)| {
            let mut lower = whole.clone();
            group.iter().for_each(|column| self.lower_column(column, &mut lower[at], step));
            Some(self.write(&lower))
        });
        let mut numbers = Vec::new();
        for place in columns.into_iter().flat_map(|column| self.places(column, &subcases[at])) {
            numbers.extend(place.get(&subcases[at]).number().map(|number| (place, number)));
        }
        let changes = (numbers.into_iter())
            .flat_map(|(place, number)| smaller(number).map(move |number| (place, number)));
        together.chain(changes.map(move |(place, number)| {
            let mut lower = subcases.clone();
            place.set(&mut lower[at], Token::Number(number));
            Some(self.write(&lower))
        }))
    }
}

/// Numbers of the same sign that are nearer to 0, nearest first.
fn smaller(number: i64) -> impl Iterator<Item = i64> {
    let sign = number.signum();
    // Ever smaller steps find the least number that still fails, as a binary search would.
    let steps = (1..i64::BITS - 1).map(move |shift| number - number / (1 << shift));
    let numbers = [0, sign, 2 * sign, number / 1000, number / 10].into_iter().chain(steps);
    numbers.chain([number - sign]).filter(move |lower| lower.unsigned_abs() < number.unsigned_abs())
}
