//! The eight symmetries of a square, each with and without a swap of P and K.

use super::board::{Board, Spot, Terrain};

pub const COUNT: usize = 16;

/// The bits of `which`, lowest first: mirror left and right, mirror top and bottom, then
/// transpose, then swap P and K.
pub fn apply(board: Board, which: usize) -> Board {
    if which == 0 {
        return board;
    }
    let [mirror_columns, mirror_rows, transposed, swapped] =
        [1, 2, 4, 8].map(|bit| which & bit != 0);
    let last = board.size() - 1;
    let mirror = |(row, column): Spot| {
        let flip = |wanted, index| if wanted { last - index } else { index };
        (flip(mirror_rows, row), flip(mirror_columns, column))
    };
    let transpose = |(row, column): Spot| if transposed { (column, row) } else { (row, column) };

    let terrain =
        Terrain::from_fn(board.size(), |spot| board.terrain().cell(mirror(transpose(spot))));
    let [start, goal] = [board.start(), board.goal()].map(|spot| transpose(mirror(spot)));
    if swapped { terrain.with_ends(goal, start) } else { terrain.with_ends(start, goal) }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::super::testing::board;
    use super::*;

    #[test]
    fn a_lopsided_board_has_sixteen_forms() {
        let lopsided = board("P#./..K/X..");
        let forms = (0..COUNT).map(|which| format!("{:?}", apply(lopsided.clone(), which)));
        assert_eq!(forms.collect::<HashSet<_>>().len(), COUNT);
        assert_eq!(apply(lopsided.clone(), 0), lopsided);
        assert_eq!(apply(lopsided, 1 | 4 | 8), board(".P./#../K.X"));
    }
}
