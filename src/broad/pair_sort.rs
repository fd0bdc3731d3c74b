//! Sorting pairs of integers by the radix sort.

use super::sort::{Keyed, RadixSorter};
use crate::scratch::{keep_headroom, room};
use crate::simd::Isa;
use crate::sort::ShortSort;

/// A list of pairs, with the memory to sort it.
#[derive(Debug, Default)]
pub(crate) struct PairSorter {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: RadixSorter,
}

impl PairSorter {
    pub fn clear(&mut self) {
        self.firsts.clear();
        self.seconds.clear();
    }

    #[inline]
    pub fn push(&mut self, [first, second]: [u32; 2]) {
        self.firsts.push(first);
        self.seconds.push(second);
    }

    /// The pairs in order of their first number, and then of `rank` of their second.
    pub fn sorted_by<K: Ord>(&mut self, isa: Isa, rank: impl Fn(u32) -> K) -> &[[u32; 2]] {
        keep_headroom(&mut self.firsts);
        keep_headroom(&mut self.seconds);
        let sorted = room(&mut self.sorted, self.firsts.len());
        self.sorter.sort(isa, &self.firsts, 0, sorted);
        for [_, second] in sorted.iter_mut() {
            *second = self.seconds[*second as usize];
        }
        for run in sorted.chunk_by_mut(|a, b| a[0] == b[0]) {
            run.sort_short_by_key(|&[_, second]| rank(second));
        }
        sorted
    }
}
