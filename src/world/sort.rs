//! Sorting pairs of numbers, on top of the broad phase's radix sort.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::buffers::keep_headroom;
use crate::broad::sort::{Keyed, Sorter};
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, load};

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

/// Sorts items by their upper halves. A few are placed by counting those below each, which has
/// no branch to mispredict.
pub(super) fn sort_by_upper_half(isa: Isa, items: &mut [u64]) {
    const FEW: usize = 2 * LANES;
    if isa.is_scalar() || !(4..=FEW).contains(&items.len()) {
        return items.sort_unstable();
    }
    dispatch!(vector isa, simd => {
        let (mut unsorted, mut keys) = ([0; FEW], [0; FEW]);
        for ((copy, key), &item) in unsorted.iter_mut().zip(&mut keys).zip(&*items) {
            (*copy, *key) = (item, (item >> 32) as u32);
        }
        let (low, high): (u32x16<_>, u32x16<_>) = (load(simd, &keys, 0), load(simd, &keys, LANES));
        let live = (1u64 << items.len()) - 1;
        for (at, &item) in unsorted.iter().enumerate().take(items.len()) {
            let key = (item >> 32) as u32;
            let below = low.simd_lt(key).to_bitmask() | high.simd_lt(key).to_bitmask() << LANES;
            let equal = low.simd_eq(key).to_bitmask() | high.simd_eq(key).to_bitmask() << LANES;
            items[(below & live | equal & ((1 << at) - 1)).count_ones() as usize] = item;
        }
    });
}
