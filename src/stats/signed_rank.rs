//! Wilcoxon's signed-rank test and the Hodges–Lehmann estimate that goes with it.
//!
//! Assumes only that, when nothing changed, each difference is as likely negative as positive.
//! Running the two sides of a pair in random order makes that true, whatever the noise is like.

use statrs::function::erf::erfc;

use super::order::sorted;
use super::{Interval, TAIL, normal_quantile};

/// Beyond this many differences the normal approximation is used; far out it errs on the safe side.
const MOST_EXACT: usize = 50;

/// The two-sided p-value for "the differences are symmetric about zero". Zeros are dropped, and
/// ties share their mean rank.
pub fn signed_rank_test(differences: &[f64]) -> f64 {
    let mut signed: Vec<f64> = differences.iter().copied().filter(|&value| value != 0.0).collect();
    signed.sort_unstable_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Ranks are doubled, which keeps the mean rank of a tie whole.
    let mut ranks = Vec::with_capacity(signed.len());
    for tie in signed.chunk_by(|a, b| a.abs() == b.abs()) {
        let doubled_mean = 2 * ranks.len() + tie.len() + 1;
        ranks.resize(ranks.len() + tie.len(), doubled_mean);
    }
    let total: usize = ranks.iter().sum();
    let positive: usize =
        ranks.iter().zip(&signed).filter(|(_, value)| **value > 0.0).map(|(rank, _)| rank).sum();
    let smaller = positive.min(total - positive);
    if ranks.len() <= MOST_EXACT {
        return (2.0 * subset_sums(&ranks, smaller).iter().sum::<f64>()).min(1.0);
    }
    let variance = ranks.iter().map(|&rank| (rank as f64).powi(2)).sum::<f64>() / 4.0;
    erfc((total as f64 / 2.0 - smaller as f64) / (2.0 * variance).sqrt())
}

/// The least two-sided p-value that signs alone can give: that of `count` differences all one way.
pub fn least_p_value(count: usize) -> f64 {
    (1.0 - count as f64).exp2().min(1.0)
}

/// The chance that a random subset of `ranks` adds up to 0, 1, … `most`.
fn subset_sums(ranks: &[usize], most: usize) -> Vec<f64> {
    let mut chance = vec![0.0; most + 1];
    chance[0] = (-(ranks.len() as f64)).exp2();
    for &rank in ranks {
        for sum in (rank..=most).rev() {
            chance[sum] += chance[sum - rank];
        }
    }
    chance
}

/// The median of the means of all pairs of differences, and its 95% interval: the shifts that the
/// signed-rank test does not reject. Under six values the interval is the whole range.
pub fn pseudo_median(differences: &[f64]) -> Option<(f64, Interval)> {
    let sorted = sorted(differences);
    let count = sorted.len();
    let last = (count * (count + 1) / 2).checked_sub(1)?;
    let rejected = if count <= MOST_EXACT {
        let ranks: Vec<usize> = (1..=count).collect();
        let mut tail = 0.0;
        let within_tail = |chance: &f64| {
            tail += chance;
            tail <= TAIL
        };
        subset_sums(&ranks, last / 2).into_iter().take_while(within_tail).count()
    } else {
        let (n, means) = (count as f64, (last + 1) as f64);
        let deviation = (means * (2.0 * n + 1.0) / 12.0).sqrt();
        (means / 2.0 + normal_quantile(TAIL) * deviation) as usize + 1
    };
    let cut = rejected.saturating_sub(1);
    let nth = |index| nth_pair_sum(&sorted, index) / 2.0;
    let centre = nth(last / 2).midpoint(nth(last.div_ceil(2)));
    Some((centre, Interval { low: nth(cut), high: nth(last - cut) }))
}

/// Of all `sorted[i] + sorted[j]` with i ≤ j, the one at `index` in order. Bisects on the value,
/// so that the n² sums are never stored.
fn nth_pair_sum(sorted: &[f64], index: usize) -> f64 {
    let (mut low, mut high) = (2.0 * sorted[0], 2.0 * sorted[sorted.len() - 1]);
    while low < high {
        let pivot = low.midpoint(high).min(high.next_down());
        // Both ends move to sums that exist, so each pass discards at least one.
        let (mut count, mut below, mut above) = (0, low, high);
        let mut end = sorted.len();
        for (start, first) in sorted.iter().enumerate() {
            while end > start && first + sorted[end - 1] > pivot {
                end -= 1;
            }
            if end > start {
                count += end - start;
                below = below.max(first + sorted[end - 1]);
            }
            if let Some(second) = sorted.get(end.max(start)) {
                above = above.min(first + second);
            }
        }
        if count > index { high = below } else { low = above }
    }
    low
}
