//! The inner loop of the search: from one level's cells to the next's.

use std::hint::select_unpredictable;

use super::field::Fields;
use super::label::Label;
use super::pages::prefetch;

/// The most levels in one call of [`Front::advance`].
pub const ROUND: u32 = 32;

/// The queue has room for a whole round, or else for one level and this many cells more.
const MOST_SPARE: usize = 1 << 18;

/// The cells at one distance, as indices of labels.
pub struct Front {
    pub level: u32,
    /// Only the first `width` count; the rest is room for the levels of a round.
    queue: Vec<u32>,
    width: usize,
}

impl Front {
    pub fn new(level: u32, cells: Vec<u32>) -> Self {
        Self { level, width: cells.len(), queue: cells }
    }

    pub fn cells(&self) -> &[u32] {
        &self.queue[..self.width]
    }

    /// Whether the front is wide and mostly runs in straight lines, as it does in open country.
    pub fn is_smooth(&self) -> bool {
        const SAMPLES: usize = 32;
        let is_straight =
            |cells: &&[u32]| cells[0].wrapping_add(cells[2]) == cells[1].wrapping_mul(2);
        let spacing = self.width / SAMPLES;
        spacing > 2
            && 2 * self.cells().windows(3).step_by(spacing).filter(is_straight).count() > SAMPLES
    }

    #[inline(always)]
    pub fn retain(&mut self, mut wanted: impl FnMut(u32) -> bool) {
        let mut kept = 0;
        for index in 0..self.width {
            let cell = self.queue[index];
            self.queue[kept] = cell;
            kept += usize::from(wanted(cell));
        }
        self.width = kept;
    }

    /// Labels a round of levels, and returns the number of cells expanded.
    ///
    /// Branching on each neighbour is about three times as fast as not branching where the
    /// processor can guess the way, and three times as slow where it cannot.
    #[inline(never)]
    pub fn advance<L: Label, const BRANCH: bool>(&mut self, fields: &mut Fields<L>) -> u64 {
        let room = ((ROUND as usize + 8) * (self.width + 4)).min(5 * self.width + MOST_SPARE);
        if self.queue.len() < room {
            self.queue.resize(room * 3 / 2, 0);
        }
        let (labels, stride, queue) = (&mut fields.labels[..], fields.stride, &mut self.queue[..]);
        let inner = labels.len().saturating_sub(2 * stride);
        assert!(stride > 0);
        let (mut head, mut tail, mut label) = (0, self.width, self.level + 1);
        let last_label = label + ROUND;
        // A cell adds at most four to the queue. A front that outgrows it ends the round early.
        while label < last_label && head < tail && tail + 4 * (tail - head) < queue.len() {
            label += 1;
            let (level_end, mut next) = (tail, queue[head]);
            while head < level_end {
                // Each load comes before the stores, or the processor would make it wait for them.
                let here = next as usize;
                head += 1;
                // SAFETY: `head` is at most `level_end`, which is within the queue.
                next = unsafe { *queue.get_unchecked(head) };
                assert!(here.wrapping_sub(stride) < inner);
                if !BRANCH {
                    // The cache lines that the front will come to next, whichever way it is going.
                    prefetch(labels, here.wrapping_sub(2 * stride + 16));
                    prefetch(labels, here + 2 * stride + 16);
                }
                let neighbours = [here - stride, here - 1, here + 1, here + stride];
                // SAFETY: by the assertions `here` is at least a stride from either end of `labels`.
                let olds = neighbours.map(|at| unsafe { *labels.get_unchecked(at) }.into());
                for (at, old) in neighbours.into_iter().zip(olds) {
                    let unseen = old > label;
                    if !BRANCH || unseen {
                        let new = L::new(select_unpredictable(unseen, label, old));
                        // SAFETY: `at` is as above, and the queue has room for this whole level.
                        unsafe {
                            *labels.get_unchecked_mut(at) = new;
                            *queue.get_unchecked_mut(tail) = at as u32;
                        }
                        tail += usize::from(unseen);
                    }
                }
            }
        }
        queue.copy_within(head..tail, 0);
        (self.level, self.width) = (label - 1, tail - head);
        head as u64
    }
}
