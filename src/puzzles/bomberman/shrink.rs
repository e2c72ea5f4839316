//! Simpler boards: smaller ones, then ones with fewer obstacles.

use std::ops::Range;

use super::board::{Board, Cell, MIN_SIZE, Spot, Terrain};

/// Up to this many bands of rows, each is cut with every band of columns. Beyond it that would be
/// too many, and each is cut only with the bands that it meets on the two diagonals.
const MOST_PAIRED: usize = 16;

/// Each candidate is built only when it is asked for.
pub fn candidates(board: &Board) -> impl Iterator<Item = Board> {
    let size = board.size();
    let cuts = widths(size - MIN_SIZE).flat_map(move |width| {
        let count = size.div_ceil(width);
        let pairs = grid(0..count, 0..count).filter(move |&(row, column)| {
            count <= MOST_PAIRED || row == column || row + column + 1 == count
        });
        pairs.filter_map(move |pair| cut(board, corner(size, width, pair), width))
    });
    let clearings = widths(size).flat_map(move |width| {
        let count = size.div_ceil(width);
        grid(0..count, 0..count)
            .filter_map(move |pair| clear(board, corner(size, width, pair), width))
    });
    cuts.chain(clearings)
}

/// The powers of two up to `most`, largest first.
fn widths(most: usize) -> impl Iterator<Item = usize> {
    (0..usize::BITS).rev().map(|power| 1 << power).filter(move |&width| width <= most)
}

fn grid(rows: Range<usize>, columns: Range<usize>) -> impl Iterator<Item = Spot> + Clone {
    rows.flat_map(move |row| columns.clone().map(move |column| (row, column)))
}

/// Where a band of rows and a band of columns begin. The last bands overlap those before them.
fn corner(size: usize, width: usize, (row, column): Spot) -> Spot {
    ((row * width).min(size - width), (column * width).min(size - width))
}

/// Removes `width` rows and columns. P and K step out of them, unless that makes them meet.
fn cut(board: &Board, (top, left): Spot, width: usize) -> Option<Board> {
    let size = board.size() - width;
    let after = |index: usize, first: usize| {
        if index < first { index } else { index.saturating_sub(width).max(first).min(size - 1) }
    };
    let before = |index, first| if index < first { index } else { index + width };
    let [start, goal] =
        [board.start(), board.goal()].map(|(row, column)| (after(row, top), after(column, left)));
    let cell = |(row, column)| board.terrain().cell((before(row, top), before(column, left)));
    (start != goal).then(|| Terrain::from_fn(size, cell).with_ends(start, goal))
}

/// Empties a square, unless it is empty.
fn clear(board: &Board, (top, left): Spot, width: usize) -> Option<Board> {
    let square = grid(top..top + width, left..left + width);
    square.clone().any(|spot| board.terrain().cell(spot) != Cell::Empty).then(|| {
        let mut terrain = board.terrain().clone();
        terrain.fill(square, Cell::Empty);
        terrain.with_ends(board.start(), board.goal())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::testing::{board, boards};
    use super::*;

    fn count(board: &Board, wanted: impl Fn(Cell) -> bool) -> usize {
        let side = 0..board.size();
        grid(side.clone(), side).filter(|&spot| wanted(board.terrain().cell(spot))).count()
    }

    #[test]
    fn any_row_goes_with_any_column_on_a_small_board() {
        let found: Vec<Board> = candidates(&board("P#X./..../X.../#..K")).collect();
        assert!(found.contains(&board("P#./X../#.K")));
    }

    #[test]
    fn a_large_board_shrinks_to_its_essence_in_few_tries() {
        let mut terrain = Terrain::from_fn(1000, |_| Cell::Brick);
        terrain.set((617, 333), Cell::Rock);
        let mut least = terrain.with_ends((0, 0), (999, 999));
        let mut tries = 0;
        loop {
            let has_rock = |board: &Board| count(board, |cell| cell == Cell::Rock) > 0;
            let Some(next) = candidates(&least).inspect(|_| tries += 1).find(has_rock) else {
                break;
            };
            least = next;
        }
        assert_eq!((least.size(), count(&least, |cell| cell != Cell::Empty)), (2, 1));
        assert!(tries < 100, "{tries}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn every_candidate_is_simpler(board in boards(2..=20)) {
            let weight = |board: &Board| (board.size(), count(board, |cell| cell != Cell::Empty));
            for candidate in candidates(&board) {
                prop_assert!(candidate.size() >= MIN_SIZE && weight(&candidate) < weight(&board));
            }
        }
    }
}
