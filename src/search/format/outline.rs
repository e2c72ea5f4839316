//! How an input's lines fall into blocks, and which numbers say how long they are.

use std::collections::VecDeque;

use super::tokens::{Line, Token};

/// A line with more tokens than this is taken for data, and none of them for a count.
const WIDEST_HEADER: usize = 5;
const MOST_BLOCKS: usize = 7;
/// How many outlines are tried before the lines are taken for a plain list.
const MOST_TRIES: usize = 20_000;

pub type Block = Vec<Line>;
/// The whole input, or one of the several that it holds.
pub type Subcase = Vec<Block>;

/// A number on a header, which is a block of one short line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub block: usize,
    pub token: usize,
}

/// A length of `scale` times the field, plus `offset`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub field: Field,
    pub scale: usize,
    pub offset: isize,
}

/// How many lines a block has, or tokens a line, or letters a token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Fixed(usize),
    Counted(Count),
    /// The line's first token counts the others.
    Prefixed,
    Free,
    /// It follows a rule that was not found.
    Unknown,
}

const ONE: Length = Length::Fixed(1);

impl Field {
    pub fn value(self, blocks: &[impl AsRef<[Line]>]) -> Option<usize> {
        blocks.get(self.block)?.as_ref().first()?.get(self.token)?.number()?.try_into().ok()
    }

    pub fn set(self, subcase: &mut Subcase, value: usize) {
        subcase[self.block][0][self.token] = Token::Number(value as i64);
    }
}

impl Count {
    pub fn length(self, blocks: &[impl AsRef<[Line]>]) -> Option<usize> {
        self.field.value(blocks)?.checked_mul(self.scale)?.checked_add_signed(self.offset)
    }
}

impl Length {
    pub fn count(self) -> Option<Count> {
        match self {
            Self::Counted(count) => Some(count),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    /// Whether the first line says how many subcases follow.
    pub repeated: bool,
    /// The number of lines in each block.
    pub blocks: Vec<Length>,
}

impl Outline {
    /// The simplest outline that accounts for every line of every sample.
    pub fn learn(samples: &[Vec<Line>]) -> Self {
        let start = |repeated| Self { repeated, blocks: vec![ONE] };
        let mut queue = VecDeque::from([start(false), start(true)]);
        let mut best: Option<(usize, Self)> = None;
        for _ in 0..MOST_TRIES {
            let Some(outline) = queue.pop_front() else { break };
            if best.as_ref().is_some_and(|(least, _)| *least <= outline.blocks.len()) {
                break;
            }
            let split: Option<Vec<_>> = samples.iter().map(|lines| outline.split(lines)).collect();
            if let Some(split) = split {
                let cost = outline.cost(&split.concat());
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, outline));
                }
            } else if outline.blocks.len() < MOST_BLOCKS && queue.len() < MOST_TRIES {
                queue.extend(outline.extensions(samples));
            }
        }
        best.map_or_else(|| Self::plain_list(samples), |(_, outline)| outline)
    }

    /// The number of blocks, plus a penalty for each sign that the outline fits only by chance.
    fn cost(&self, subcases: &[Vec<&[Line]>]) -> usize {
        // Two blocks of `n` lines also read as `n` cases of two, but true cases have a header.
        let lacks_headers = self.blocks.len() == 1 || self.fields(1, subcases).is_empty();
        // A list and then `n - 1` edges also read as one block of `n` lines.
        let has_odd_end = |&block: &usize| {
            let long = subcases.iter().map(|blocks| blocks[block]).filter(|lines| lines.len() > 2);
            [<[Line]>::split_first, <[Line]>::split_last].into_iter().any(|split| {
                let ends = long.clone().filter_map(split);
                let odd =
                    ends.filter(|(end, rest)| rest.iter().all(|line| line.len() != end.len()));
                4 * odd.count() > 3 * long.clone().count()
            })
        };
        let odd_ends = (0..self.blocks.len()).filter(has_odd_end).count();
        self.blocks.len() + 3 * (usize::from(self.repeated && lacks_headers) + odd_ends)
    }

    /// This outline with each block that could come next.
    fn extensions(&self, samples: &[Vec<Line>]) -> Vec<Self> {
        let first = |lines| self.take(&mut <[Line]>::get(lines, usize::from(self.repeated)..)?);
        let starts: Option<Vec<_>> = samples.iter().map(|lines| first(lines)).collect();
        let Some(starts) = starts else { return Vec::new() };
        let fields = self.fields(self.blocks.len(), &starts);
        let counts = [0, -1, 1].into_iter().flat_map(|offset| {
            fields.iter().map(move |&field| Length::Counted(Count { field, scale: 1, offset }))
        });
        let with = |last| Self { blocks: [&self.blocks[..], &[last]].concat(), ..*self };
        counts.chain([ONE]).map(with).collect()
    }

    /// Lines up to the end of the input, perhaps after a header.
    fn plain_list(samples: &[Vec<Line>]) -> Self {
        let of = |blocks: &[Length]| Self { repeated: false, blocks: blocks.into() };
        let with_header = of(&[ONE, Length::Free]);
        let parts: Option<Vec<_>> =
            samples.iter().map(|lines| with_header.take(&mut &lines[..])).collect();
        let Some(parts) = parts else { return of(&[Length::Free]) };
        let lengths = Vec::from_iter(parts.iter().map(|blocks| (&blocks[..], blocks[1].len())));
        let is_even = |lines: &Vec<Line>| lines.iter().all(|line| line.len() == lines[0].len());
        if with_header.fields(1, &parts).into_iter().any(|field| grows_with(field, &lengths)) {
            of(&[ONE, Length::Unknown])
        } else if samples.iter().all(is_even) {
            of(&[Length::Free])
        } else {
            with_header
        }
    }

    /// The fields that all of `subcases` have in their first `blocks` blocks.
    pub fn fields<B: AsRef<[Line]>>(&self, blocks: usize, subcases: &[Vec<B>]) -> Vec<Field> {
        let is_header = |&block: &usize| {
            let width = |subcase: &Vec<B>| subcase[block].as_ref()[0].len();
            let is_even = || subcases.windows(2).all(|pair| width(&pair[0]) == width(&pair[1]));
            self.blocks[block] == ONE
                && subcases.first().is_some_and(|first| width(first) <= WIDEST_HEADER)
                && is_even()
        };
        (0..blocks)
            .filter(is_header)
            .flat_map(|block| (0..WIDEST_HEADER).map(move |token| Field { block, token }))
            .filter(|field| subcases.iter().all(|subcase| field.value(subcase).is_some()))
            .collect()
    }

    /// Takes one subcase off the front of `lines`.
    fn take<'a>(&self, lines: &mut &'a [Line]) -> Option<Vec<&'a [Line]>> {
        let mut blocks = Vec::new();
        for length in &self.blocks {
            let length = match length {
                Length::Fixed(length) => *length,
                Length::Counted(count) => count.length(&blocks)?,
                _ => lines.len(),
            };
            blocks.push(lines.split_off(..length)?);
        }
        Some(blocks)
    }

    /// None unless the outline accounts for every line.
    pub fn split<'a>(&self, mut lines: &'a [Line]) -> Option<Vec<Vec<&'a [Line]>>> {
        let mut count = 1;
        if self.repeated {
            let [Token::Number(stated @ 1..)] = lines.split_off_first()?[..] else { return None };
            count = stated;
        }
        let subcases = (0..count).map(|_| self.take(&mut lines)).collect::<Option<_>>()?;
        lines.is_empty().then_some(subcases)
    }
}

/// Whether the field decides a length, and a larger field never gives a shorter one.
pub fn grows_with<B: AsRef<[Line]>>(field: Field, lengths: &[(&[B], usize)]) -> bool {
    let mut pairs = Vec::from_iter(lengths.iter().map(|&(of, length)| (field.value(of), length)));
    pairs.sort_unstable();
    pairs.dedup();
    pairs.is_sorted_by(|one, next| one.0 < next.0 && one.1 <= next.1)
}
