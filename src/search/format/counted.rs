//! Cutting a list that a field counts, with all that refers to its items.

use std::ops::Range;

use super::outline::{Count, Field, Length, Subcase};
use super::tokens::{Line, Token};
use super::{Column, Format};

/// What becomes of the indices of a list's items when some of the items go.
#[derive(Clone, Copy, PartialEq)]
pub enum Indices {
    /// A line that names a lost item goes too, as an edge goes with its vertex.
    Dropped,
    /// An index of a removed item moves to the next item.
    Moved,
    /// They are replaced by their ranks, so that a permutation stays a permutation.
    Ranked,
    /// The removed vertex is merged into a neighbour, so that a tree stays a tree.
    Merged,
    Unchanged,
}

impl Format {
    /// Takes `items` out of every list that `field` counts, and mends the indices into them.
    pub(super) fn cut_counted(
        &self,
        subcase: &mut Subcase,
        field: Field,
        items: Range<usize>,
        indices: Indices,
    ) -> Option<()> {
        let left = field.value(subcase)? - items.len();
        let lines_before: Vec<usize> = subcase.iter().map(Vec::len).collect();
        match indices {
            Indices::Dropped => self.drop_mentions(subcase, field, &items),
            Indices::Merged if items.len() == 1 => self.merge(subcase, field, items.start)?,
            Indices::Merged => return None,
            _ => {}
        }
        let counted = |length: Length| length.count().filter(|count| count.field == field);
        for (block, lines) in subcase.iter_mut().enumerate() {
            let is_whole = lines.len() == lines_before[block];
            if let Some(count) = counted(self.outline.blocks[block]).filter(|_| is_whole) {
                remove(lines, count, &items)?;
            }
            if let Some(count) = counted(self.blocks[block].tokens) {
                lines.iter_mut().try_for_each(|line| remove(line, count, &items))?;
            }
        }
        for column in &self.columns {
            let Some(count) = column.letters.and_then(counted) else { continue };
            for place in self.places(column, subcase) {
                let mut letters = place.get(subcase).letters();
                remove(&mut letters, count, &items)?;
                place.set(subcase, Token::of_letters(letters));
            }
        }
        for column in self.indices(field) {
            let first = column.first_index();
            let [start, end, left] = [items.start, items.end, left].map(|at| at as i64);
            let moved =
                |at: i64| if at < end { at.min(start).min(left - 1) } else { at - end + start };
            match indices {
                Indices::Unchanged => {}
                Indices::Ranked => self.rank(column, subcase),
                _ => self.renumber(column, subcase, |number| moved(number - first) + first),
            }
        }
        field.set(subcase, left);
        for (block, length) in self.outline.blocks.iter().enumerate() {
            if let Some(other) = length.count().filter(|count| count.field != field) {
                other.field.set(subcase, subcase[block].len().checked_add_signed(-other.offset)?);
            }
        }
        Some(())
    }

    pub(super) fn indices(&self, field: Field) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |column| column.bound == Some(field))
    }

    /// The indices into `field`'s list that stand on lines which can be dropped.
    fn edge_columns(&self, field: Field) -> impl Iterator<Item = &Column> {
        self.indices(field).filter(|column| self.outline.blocks[column.block] != Length::Fixed(1))
    }

    fn drop_mentions(&self, subcase: &mut Subcase, field: Field, items: &Range<usize>) {
        for column in self.edge_columns(field) {
            let is_lost = |line: &Line| {
                let number = line.get(column.position).and_then(Token::number);
                number.is_some_and(|at| items.contains(&((at - column.first_index()) as usize)))
            };
            subcase[column.block].retain(|line| !is_lost(line));
        }
    }

    /// Drops the first edge at the vertex, and gives its other edges to that edge's far end.
    fn merge(&self, subcase: &mut Subcase, field: Field, vertex: usize) -> Option<()> {
        let one = self.edge_columns(field).next()?;
        let other = self.edge_columns(field).nth(1).filter(|other| other.block == one.block)?;
        let vertex = vertex as i64 + one.first_index();
        let far_end = |(at, line): (usize, &Line)| {
            let ends = [line.get(one.position)?.number()?, line.get(other.position)?.number()?];
            ends.contains(&vertex).then(|| (at, ends[0] ^ ends[1] ^ vertex))
        };
        let (edge, neighbour) = subcase[one.block].iter().enumerate().find_map(far_end)?;
        subcase[one.block].remove(edge);
        for column in self.indices(field) {
            self.renumber(column, subcase, |at| if at == vertex { neighbour } else { at });
        }
        Some(())
    }
}

/// Removes what stands for `items` in a list that `count` gives the length of.
fn remove<T>(list: &mut Vec<T>, count: Count, items: &Range<usize>) -> Option<()> {
    let width = items.len() * count.scale;
    let start = (items.start * count.scale).saturating_add_signed(count.offset);
    let start = start.min(list.len().checked_sub(width)?);
    list.drain(start..start + width);
    Some(())
}
