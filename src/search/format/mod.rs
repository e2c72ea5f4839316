//! The format of a user's task, guessed from samples of its inputs.
//!
//! ```text
//! 2          Two subcases follow.
//! 4 3        A header: 4 bounds the numbers below, and 3 counts their lines.
//! 1 2 70
//! 2 4 15     A block of three columns. The first two hold indices.
//! 3 4 20
//! ...
//! ```
//!
//! The guess tells which edits are worth a try. Only a validator knows whether they are valid.

mod counted;
mod cuts;
mod mutate;
mod numbers;
mod outline;
mod patterns;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashSet;

pub use cuts::Edit;
use outline::{Block, Count, Field, Length, Outline, Subcase, grows_with};
use patterns::Pattern;
pub use tokens::count as count_tokens;
use tokens::{Line, Token};

/// Lines of up to this many tokens have a column for each. Longer ones are lists.
const WIDEST_RECORD: usize = 6;

pub struct Format {
    outline: Outline,
    blocks: Vec<BlockFormat>,
    columns: Vec<Column>,
}

struct BlockFormat {
    tokens: Length,
    /// Tokens from this position on share the block's last column.
    last_column: usize,
    patterns: Vec<Pattern>,
}

/// The tokens of a block that mean the same kind of thing.
struct Column {
    block: usize,
    position: usize,
    /// None for numbers.
    letters: Option<Length>,
    /// The field that no number exceeds, if they are indices.
    bound: Option<Field>,
    least: i64,
    most: i64,
}

/// Where a token is in its subcase.
#[derive(Clone, Copy)]
struct Place {
    block: usize,
    line: usize,
    token: usize,
}

impl Place {
    fn get(self, subcase: &Subcase) -> &Token {
        &subcase[self.block][self.line][self.token]
    }

    fn set(self, subcase: &mut Subcase, token: Token) {
        subcase[self.block][self.line][self.token] = token;
    }
}

impl Format {
    /// Samples that are not UTF-8 are left out.
    pub fn learn(samples: &[impl AsRef<[u8]>]) -> Self {
        let samples = Vec::from_iter(samples.iter().filter_map(|text| tokens::read(text.as_ref())));
        let mut format =
            Self { outline: Outline::learn(&samples), blocks: Vec::new(), columns: Vec::new() };
        let subcases: Vec<Subcase> =
            samples.iter().filter_map(|lines| format.split(lines)).flatten().collect();
        for block in 0..format.outline.blocks.len() {
            format.learn_block(block, &subcases);
        }
        for at in 0..format.columns.len() {
            format.columns[at].bound = format.learn_bound(&format.columns[at], &subcases);
        }
        // Sizes get no bound: if one never exceeds another, that is seldom a rule of the task.
        let sizes = format.sizes();
        for column in format.columns.iter_mut().filter(|column| sizes.contains(&column.field())) {
            column.bound = None;
        }
        for block in (0..format.blocks.len()).filter(|&at| sizes.iter().all(|of| of.block != at)) {
            let is_kept = |&pattern: &Pattern| {
                subcases.iter().all(|subcase| format.has_pattern(subcase, block, pattern))
            };
            format.blocks[block].patterns = patterns::ALL.iter().copied().filter(is_kept).collect();
        }
        format
    }

    fn learn_block(&mut self, block: usize, subcases: &[Subcase]) {
        let lines = || subcases.iter().flat_map(|of| of[block].iter().map(move |line| (of, line)));
        let widths = Vec::from_iter(lines().map(|(of, line)| (&of[..], line.len())));
        let widest = widths.iter().map(|&(_, width)| width).max().unwrap_or(0);
        let is_single = self.outline.blocks[block] == Length::Fixed(1);
        let tokens = match self.learn_length(block, &widths, subcases) {
            counted @ Length::Counted(_) => counted,
            _ if widest > 2 && lines().all(|(_, line)| is_prefixed(line)) => Length::Prefixed,
            // Short lines of varying length are probably queries of several kinds.
            Length::Free if !is_single && widest <= WIDEST_RECORD => Length::Unknown,
            other => other,
        };
        let last_column = match tokens {
            Length::Prefixed => 1,
            Length::Fixed(_) | Length::Unknown if widest <= WIDEST_RECORD => widest.max(1) - 1,
            _ => 0,
        };
        self.blocks.push(BlockFormat { tokens, last_column, patterns: Vec::new() });
        for position in 0..=last_column {
            let mut column =
                Column { block, position, letters: None, bound: None, least: 0, most: 0 };
            let cells: Vec<(&Subcase, &Token)> = (subcases.iter())
                .flat_map(|of| self.places(&column, of).into_iter().map(move |at| (of, at.get(of))))
                .collect();
            let numbers = || cells.iter().filter_map(|(_, token)| token.number());
            column.least = numbers().min().unwrap_or(0);
            column.most = numbers().max().unwrap_or(0);
            column.letters = self.learn_letters(block, &cells, subcases);
            self.columns.push(column);
        }
    }

    fn learn_letters(
        &self,
        block: usize,
        cells: &[(&Subcase, &Token)],
        subcases: &[Subcase],
    ) -> Option<Length> {
        if cells.iter().all(|(_, token)| token.number().is_some()) {
            return None;
        }
        let tokens = || cells.iter().map(|&(_, token)| token);
        let lengths = cells.iter().map(|(of, token)| (&of[..], token.letters().len()));
        let are_keywords = 4 * HashSet::<&Token>::from_iter(tokens()).len() <= cells.len();
        let is_fraction = |text: String| text.contains('.') && text.parse::<f64>().is_ok();
        Some(match self.learn_length(block, &Vec::from_iter(lengths), subcases) {
            Length::Free if are_keywords || tokens().map(Token::to_string).any(is_fraction) => {
                Length::Unknown
            }
            length => length,
        })
    }

    /// What decides `lengths`, which are those of things in `block`.
    fn learn_length(
        &self,
        block: usize,
        lengths: &[(&[Block], usize)],
        subcases: &[Subcase],
    ) -> Length {
        let first = lengths.first().map_or(0, |&(_, length)| length);
        let is_fixed = lengths.iter().all(|&(_, length)| length == first);
        let mut fields = self.outline.fields(block, subcases);
        let sizes = self.sizes();
        fields.sort_by_key(|field| sizes.contains(field));
        // Where the length never varies, a match is more likely to be chance.
        let forms: &[_] = match (is_fixed, first) {
            (true, 0..=2) => &[],
            (true, 3..=WIDEST_RECORD) => &[(1, 0)],
            _ => &[(1, 0), (1, -1), (1, 1), (2, 0)],
        };
        let mut counts = forms.iter().flat_map(|&(scale, offset)| {
            fields.iter().map(move |&field| Count { field, scale, offset })
        });
        let matches = |count: &Count| lengths.iter().all(|&(of, n)| count.length(of) == Some(n));
        match counts.find(matches) {
            Some(count) => Length::Counted(count),
            None if is_fixed && (lengths.len() > 1 || first <= WIDEST_RECORD) => {
                Length::Fixed(first)
            }
            None if fields.iter().any(|&field| grows_with(field, lengths)) => Length::Unknown,
            None => Length::Free,
        }
    }

    /// The smallest field that bounds the column's numbers. They must come near it even in the
    /// samples where it is large, or it would be a bound only by chance.
    fn learn_bound(&self, column: &Column, subcases: &[Subcase]) -> Option<Field> {
        let highest = |of: &Subcase| {
            self.places(column, of).into_iter().filter_map(|at| at.get(of).number()).max()
        };
        let highest: Vec<usize> =
            subcases.iter().map(|of| highest(of).unwrap_or(0) as usize).collect();
        let median_if_bound = |field: Field| {
            let values = subcases.iter().filter_map(|of| field.value(of));
            let mut pairs: Vec<(usize, &usize)> = values.zip(&highest).collect();
            pairs.sort_unstable();
            let larger = &pairs[pairs.len() / 2..];
            let is_bound = pairs.iter().all(|&(value, &high)| high <= value)
                && larger.iter().any(|&(value, &high)| high >= value - value / 3);
            is_bound.then(|| (larger[0].0, field))
        };
        if column.letters.is_some() || column.least < 0 {
            return None;
        }
        let fields = self.outline.fields(column.block + 1, subcases);
        let others = fields.into_iter().filter(|&field| field != column.field());
        others.filter_map(median_if_bound).min_by_key(|&(median, _)| median).map(|(_, field)| field)
    }

    /// The fields that count or bound something.
    fn sizes(&self) -> Vec<Field> {
        let lengths = (self.outline.blocks.iter().copied())
            .chain(self.blocks.iter().map(|block| block.tokens))
            .chain(self.columns.iter().filter_map(|column| column.letters));
        let counts = lengths.filter_map(Length::count).map(|count| count.field);
        let mut sizes: Vec<Field> =
            counts.chain(self.columns.iter().filter_map(|column| column.bound)).collect();
        sizes.sort_by_key(|field| (field.block, field.token));
        sizes.dedup();
        sizes
    }

    /// The columns that say nothing about a length.
    fn data_columns(&self) -> impl Iterator<Item = &Column> {
        let sizes = self.sizes();
        // Any number before a list whose length is not understood may be what decides it.
        let first = (0..self.blocks.len()).rfind(|&block| match self.outline.blocks[block] {
            Length::Fixed(_) => self.blocks[block].tokens == Length::Unknown,
            lines => lines == Length::Unknown,
        });
        self.columns.iter().filter(move |column| {
            let is_prefix =
                self.blocks[column.block].tokens == Length::Prefixed && column.position == 0;
            column.block >= first.unwrap_or(0) && !is_prefix && !sizes.contains(&column.field())
        })
    }

    fn places(&self, column: &Column, subcase: &Subcase) -> Vec<Place> {
        let Column { block, position, .. } = *column;
        let most = if position == self.blocks[block].last_column { usize::MAX } else { 1 };
        let in_line = |(line, tokens): (usize, &Line)| {
            (position..tokens.len()).take(most).map(move |token| Place { block, line, token })
        };
        subcase[block].iter().enumerate().flat_map(in_line).collect()
    }

    fn has_pattern(&self, subcase: &Subcase, block: usize, pattern: Pattern) -> bool {
        let first = self.columns.iter().find(|column| column.block == block);
        pattern(&subcase[block], first.and_then(|column| column.bound?.value(subcase)))
    }

    fn split(&self, lines: &[Line]) -> Option<Vec<Subcase>> {
        let own = |blocks: Vec<&[Line]>| blocks.into_iter().map(Vec::from).collect();
        Some(self.outline.split(lines)?.into_iter().map(own).collect())
    }

    fn write(&self, subcases: &[Subcase]) -> Vec<u8> {
        let count = self.outline.repeated.then(|| vec![Token::Number(subcases.len() as i64)]);
        tokens::write(count.iter().chain(subcases.iter().flatten().flatten()))
    }

    /// Whether `text` has all that the samples have in common.
    fn fits(&self, text: &[u8]) -> bool {
        let subcases = tokens::read(text).and_then(|lines| self.split(&lines));
        subcases.is_some_and(|subcases| {
            subcases.iter().all(|subcase| {
                (0..self.blocks.len()).all(|block| self.block_fits(block, subcase))
                    && self.columns.iter().all(|column| self.column_fits(column, subcase))
            })
        })
    }

    fn block_fits(&self, block: usize, subcase: &Subcase) -> bool {
        let BlockFormat { tokens, patterns, .. } = &self.blocks[block];
        let line_fits = |line: &Line| match tokens {
            Length::Prefixed => is_prefixed(line),
            length => has_length(line.len(), *length, subcase),
        };
        subcase[block].iter().all(line_fits)
            && patterns.iter().all(|&pattern| self.has_pattern(subcase, block, pattern))
    }

    fn column_fits(&self, column: &Column, subcase: &Subcase) -> bool {
        // Indices that start from 0 end before the bound.
        let end = column.bound.and_then(|field| field.value(subcase));
        let last = end.map_or(i64::MAX, |end| end as i64 - 1 + column.first_index());
        let token_fits = |token: &Token| match column.letters {
            Some(length) => has_length(token.letters().len(), length, subcase),
            None => token.number().is_some_and(|n| (column.least.min(1)..=last).contains(&n)),
        };
        self.places(column, subcase).into_iter().all(|place| token_fits(place.get(subcase)))
    }
}

impl Column {
    /// The field that this column is, if its block is a header.
    fn field(&self) -> Field {
        Field { block: self.block, token: self.position }
    }

    fn first_index(&self) -> i64 {
        self.least.clamp(0, 1)
    }
}

fn is_prefixed(line: &Line) -> bool {
    line.first().and_then(Token::number) == Some(line.len() as i64 - 1)
}

fn has_length(found: usize, length: Length, subcase: &Subcase) -> bool {
    match length {
        Length::Fixed(length) => found == length,
        Length::Counted(count) => count.length(subcase) == Some(found),
        Length::Prefixed | Length::Free | Length::Unknown => true,
    }
}
