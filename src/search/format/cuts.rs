//! Simpler versions of an input, with its counts kept in step.

use std::cmp::Reverse;
use std::iter::successors;
use std::ops::Range;

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::counted::Indices;
use super::outline::{Field, Length, Subcase};
use super::tokens::{self, Line, Token};
use super::{Format, Place};
use crate::task::Rng;

/// Up to this length every stretch of a list is cut; beyond it, aligned ones of halving widths.
const SHORT: usize = 8;
/// How many random cuts are tried, each with a change to what is left.
const RANDOM_CUTS: usize = 120;

/// A list in a subcase.
#[derive(Clone, Copy)]
enum List {
    /// All that the field counts or bounds.
    Counted(Field, Indices),
    Lines {
        block: usize,
    },
    Tokens {
        block: usize,
        line: usize,
    },
    Letters(Place),
}

#[derive(Clone)]
struct Cut {
    subcase: usize,
    list: List,
    items: Range<usize>,
}

/// The kinds of simpler input, in the order in which they are worth a try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    Cut,
    Lower,
    /// Edits that break the samples' patterns. They are tried only if there is a validator.
    Bold,
    Random,
}

impl Edit {
    pub fn all(has_validator: bool) -> &'static [Self] {
        if has_validator {
            &[Self::Cut, Self::Lower, Self::Bold, Self::Random]
        } else {
            &[Self::Cut, Self::Lower, Self::Random]
        }
    }
}

impl Format {
    /// Versions of `text` that are shorter or have smaller numbers, boldest first. An item is
    /// None where an edit gave nothing worth a try, so that no step of the iterator takes long.
    pub fn shrink(
        &self,
        text: &[u8],
        edit: Edit,
    ) -> Box<dyn Iterator<Item = Option<Vec<u8>>> + Send + '_> {
        let lines = tokens::read(text).unwrap_or_default();
        let subcases = self.split(&lines).unwrap_or_default();
        let if_it_fits = |text: Option<Vec<u8>>| text.filter(|text| self.fits(text));
        match edit {
            Edit::Cut => Box::new(self.shorter(subcases, false).map(if_it_fits)),
            Edit::Lower => Box::new(self.lower(subcases).map(if_it_fits)),
            Edit::Random => Box::new(self.random_edits(subcases).map(if_it_fits)),
            Edit::Bold => {
                let shorter = self.shorter(subcases.clone(), true).chain(blind_cuts(lines));
                Box::new(shorter.chain(self.lower(subcases)))
            }
        }
    }

    /// With `bold`, also cuts lists whose length may not be free.
    fn shorter(&self, subcases: Vec<Subcase>, bold: bool) -> impl Iterator<Item = Option<Vec<u8>>> {
        let (whole, cuts) = (subcases.clone(), self.cuts(&subcases, bold));
        let groups = stretches(subcases.len()).filter(|_| self.outline.repeated);
        let fewer = groups.map(move |gone| {
            Some(self.write(&[&whole[..gone.start], &whole[gone.end..]].concat()))
        });
        fewer
            .chain(cuts.into_iter().map(move |cut| Some(self.write(&self.apply(&subcases, &cut)?))))
    }

    fn lower(&self, subcases: Vec<Subcase>) -> impl Iterator<Item = Option<Vec<u8>>> {
        (0..subcases.len()).flat_map(move |at| self.lowered(subcases.clone(), at))
    }

    /// Where no single cut keeps the failure, a cut together with another change may.
    fn random_edits(&self, subcases: Vec<Subcase>) -> impl Iterator<Item = Option<Vec<u8>>> {
        let (cuts, mut rng) = (self.cuts(&subcases, false), Rng::seed_from_u64(0));
        let length = |text: &[u8]| (tokens::count(text), text.len());
        let before = length(&self.write(&subcases));
        (0..RANDOM_CUTS).map(move |turn| {
            let mut shorter = self.apply(&subcases, cuts.choose(&mut rng)?)?;
            for _ in 0..=turn % 3 {
                self.change(&mut shorter, &mut rng)?;
            }
            Some(self.write(&shorter)).filter(|text| length(text) < before)
        })
    }

    /// Widest first.
    fn cuts(&self, subcases: &[Subcase], bold: bool) -> Vec<Cut> {
        let mut cuts = Vec::new();
        for (subcase, blocks) in subcases.iter().enumerate() {
            for (list, length) in self.lists(blocks, bold) {
                cuts.extend(stretches(length).map(|items| Cut { subcase, list, items }));
            }
        }
        cuts.sort_by_key(|cut| Reverse(cut.items.len()));
        cuts
    }

    /// Each list with its length.
    fn lists(&self, subcase: &Subcase, bold: bool) -> Vec<(List, usize)> {
        use Indices::*;
        let may_cut = |length| match length {
            Length::Free | Length::Prefixed => true,
            Length::Fixed(1) | Length::Counted(_) => false,
            Length::Fixed(_) | Length::Unknown => bold,
        };
        let mut lists = Vec::new();
        for field in self.sizes() {
            let is_bound = self.indices(field).next().is_some();
            let ways: &[_] =
                if is_bound { &[Dropped, Moved, Ranked, Merged, Unchanged] } else { &[Unchanged] };
            let length = field.value(subcase).unwrap_or(0);
            lists.extend(ways.iter().map(|&way| (List::Counted(field, way), length)));
        }
        for (block, lines) in subcase.iter().enumerate() {
            if may_cut(self.outline.blocks[block]) {
                lists.push((List::Lines { block }, lines.len()));
            }
            let length = self.blocks[block].tokens;
            for (line, tokens) in lines.iter().enumerate().filter(|_| may_cut(length)) {
                let items = tokens.len() - usize::from(length == Length::Prefixed);
                lists.push((List::Tokens { block, line }, items));
            }
        }
        for column in self.columns.iter().filter(|column| column.letters.is_some_and(may_cut)) {
            let list = |place: Place| (List::Letters(place), place.get(subcase).letters().len());
            lists.extend(self.places(column, subcase).into_iter().map(list));
        }
        lists
    }

    fn apply(&self, subcases: &[Subcase], cut: &Cut) -> Option<Vec<Subcase>> {
        let mut subcases = subcases.to_vec();
        let (subcase, items) = (&mut subcases[cut.subcase], cut.items.clone());
        match cut.list {
            List::Counted(field, indices) => self.cut_counted(subcase, field, items, indices)?,
            List::Lines { block } => drop(subcase[block].drain(items)),
            List::Tokens { block, line } if self.blocks[block].tokens == Length::Prefixed => {
                let line = &mut subcase[block][line];
                line.drain(items.start + 1..items.end + 1);
                line[0] = Token::Number(line.len() as i64 - 1);
            }
            List::Tokens { block, line } => drop(subcase[block][line].drain(items)),
            List::Letters(place) => {
                let mut letters = place.get(subcase).letters();
                letters.drain(items);
                (!letters.is_empty()).then(|| place.set(subcase, Token::of_letters(letters)))?;
            }
        }
        Some(subcases)
    }
}

/// The parts of a list that are worth cutting, widest first.
fn stretches(length: usize) -> impl Iterator<Item = Range<usize>> {
    /// A bound such as 10⁹ has too many parts to list.
    const MOST: usize = 1 << 12;
    let short = length <= SHORT;
    let narrower = move |&width: &usize| {
        (width > 1).then(|| if short { width - 1 } else { width.div_ceil(2) })
    };
    let widths = successors((length > 0).then_some(length), narrower);
    let of_width = move |width| {
        let starts = (0..length).step_by(if short { 1 } else { width });
        let whole = starts.filter(move |start| !short || start + width <= length);
        whole.map(move |start| start..length.min(start + width))
    };
    widths.flat_map(of_width).take(MOST)
}

/// Cuts for when the format was guessed wrong. Each drops a line or a token, and may also lower by
/// one a number that might count it.
fn blind_cuts(lines: Vec<Line>) -> impl Iterator<Item = Option<Vec<u8>>> {
    let mut cuts = Vec::new();
    for (line, tokens) in lines.iter().enumerate() {
        let headers = [0, 1, line.saturating_sub(1), line].into_iter().filter(|&at| at <= line);
        let counts = headers.flat_map(|at| (0..lines[at].len().min(3)).map(move |nth| (at, nth)));
        let counts: Vec<_> = counts.map(Some).chain([None]).collect();
        cuts.push((line, tokens.len(), counts));
    }
    let cuts = cuts.into_iter().flat_map(|(line, width, counts)| {
        let targets = [None].into_iter().chain((0..width).map(Some));
        targets.flat_map(move |token| counts.clone().into_iter().map(move |at| (line, token, at)))
    });
    cuts.map(move |(line, token, count)| {
        let mut lines = lines.clone();
        if let Some((line, token)) = count {
            let number = lines[line][token].number().filter(|&number| number > 0)?;
            lines[line][token] = Token::Number(number - 1);
        }
        match token {
            Some(token) => drop(lines[line].remove(token)),
            None => drop(lines.remove(line)),
        }
        Some(tokens::write(&lines))
    })
}
