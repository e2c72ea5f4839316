//! Lower bounds by counting, in time linear in the word.

use super::spelling::{Letters, Spelling, each};

/// What any layout of a word must hold.
pub(super) struct Needs {
    /// Cubes of each letter.
    pub letters: Vec<usize>,
    /// Cubes in all.
    pub total: usize,
}

pub(super) fn needs(spelling: &Spelling) -> Needs {
    let contacts = contacts(spelling);
    let letters: Vec<usize> = (0..spelling.alphabet())
        .map(|letter| by_contacts(letter, &contacts[letter]).max(as_hub(spelling, letter)))
        .collect();
    let pairs: usize = contacts.iter().enumerate().flat_map(|(letter, row)| &row[..=letter]).sum();
    let mut total = letters.iter().sum();
    while most_pairs(total) < pairs {
        total += 1;
    }
    Needs { letters, total }
}

/// For letters a and b, how many adjacent pairs of an a-cube and a b-cube there must be.
///
/// One if ab or ba occurs. And for each x other than b such that xab or bax occurs, some a-cube
/// touches both a b and an x; one that touches a b has room for seven such x.
fn contacts(spelling: &Spelling) -> Vec<Vec<usize>> {
    let size = spelling.alphabet();
    let mut across: Vec<Letters> = vec![0; size * size];
    for triple in spelling.text.windows(3).filter(|triple| triple[0] != triple[2]) {
        let middle = usize::from(triple[1]) * size;
        across[middle + usize::from(triple[0])] |= 1 << triple[2];
        across[middle + usize::from(triple[2])] |= 1 << triple[0];
    }
    let cubes = |a: usize, b: usize| (across[a * size + b].count_ones() as usize).div_ceil(7);
    let mut contacts = vec![vec![0; size]; size];
    for (a, row) in contacts.iter_mut().enumerate() {
        for b in each(spelling.partners[a]) {
            // One pair of a-cubes can serve at both its ends.
            row[b] =
                if a == b { cubes(a, a).div_ceil(2) } else { cubes(a, b).max(cubes(b, a)) }.max(1);
        }
    }
    contacts
}

/// A cube has eight neighbours, and a pair of cubes of one letter uses up two of that letter's.
/// Such a pair also shares at least two neighbours, so it touches at most 12 other cells.
fn by_contacts(letter: usize, contacts: &[usize]) -> usize {
    let by_count = (contacts.iter().sum::<usize>() + contacts[letter]).div_ceil(8);
    if contacts[letter] == 0 {
        return by_count.max(1);
    }
    let others = contacts.iter().filter(|&&count| count > 0).count() - 1;
    by_count.max(2 + others.saturating_sub(12).div_ceil(8))
}

/// While at least every second letter is a, as in xayaza, the walk goes from one a-cube to another
/// only if they have a neighbour in common. So each after the first touches at most seven new
/// cells, and h of them reach at most 7h + 1 different letters.
fn as_hub(spelling: &Spelling, letter: usize) -> usize {
    let stretches = spelling.positions[letter].chunk_by(|one, next| next - one <= 2);
    let reached = stretches.map(|stretch| {
        let beside = stretch.iter().flat_map(|&at| [at.wrapping_sub(1), at + 1]);
        let met = beside.filter_map(|at| spelling.text.get(at));
        met.fold(0 as Letters, |all, &other| all | 1 << other).count_ones() as usize
    });
    reached.max().unwrap_or(0).saturating_sub(1).div_ceil(7)
}

/// The most adjacent pairs among `cubes` cubes.
///
/// Along each of the four directions, every occupied line has fewer pairs than cubes. A row and a
/// column meet in one cell and so do two diagonals at most, so rows × columns ≥ k, which makes
/// rows + columns ≥ 2√k; and the same holds for the diagonals.
fn most_pairs(cubes: usize) -> usize {
    let lines = (4 * cubes - 1).isqrt() + 1;
    4 * cubes - 2 * lines
}
