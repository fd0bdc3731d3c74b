//! Sorting pairs of numbers, on top of the broad phase's radix sort.

use super::buffers::keep_headroom;
use crate::broad::sort::{Keyed, Sorter};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// A list of pairs, with the memory to sort it.
#[derive(Debug, Default)]
pub(super) struct PairSorter {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: Sorter,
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
            run.sort_unstable_by_key(|&[_, second]| rank(second));
        }
        sorted
    }
}

/// Sorts distinct keys. A few are placed by counting those below each, which has no branch to
/// mispredict.
pub(super) fn sort_distinct(isa: Isa, keys: &mut [u64]) {
    const FEW: usize = 32;
    if !(3..=FEW).contains(&keys.len()) {
        return keys.sort_unstable();
    }
    dispatch!(isa, _simd => {
        let mut unsorted = [u64::MAX; FEW];
        unsorted[..keys.len()].copy_from_slice(keys);
        let mut places = [0u64; FEW];
        for &key in &*keys {
            for (place, &other) in places.iter_mut().zip(&unsorted) {
                *place += u64::from(key < other);
            }
        }
        for (&place, &key) in places.iter().zip(&unsorted).take(keys.len()) {
            keys[place as usize] = key;
        }
    });
}
