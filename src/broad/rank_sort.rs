//! Sorting short lists by a branchless SIMD rank sort.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use crate::simd::{Isa, LANES, dispatch, load, store};

/// Sorts items by their upper 32 bits. A short list uses a rank sort, which places each item by
/// counting the smaller ones and so has no branch to mispredict.
pub(crate) fn sort_by_upper_half(isa: Isa, items: &mut [u64]) {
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

/// Up to this many keys, counting those below each one beats a radix sort.
pub(crate) const MOST_RANKED: usize = 16 * LANES;

/// A rank sort: gives each of up to [`MOST_RANKED`] different keys its position in their order.
pub(crate) fn rank_distinct(isa: Isa, keys: &[u32], ranks: &mut [i32; MOST_RANKED]) {
    // Signed comparisons are the cheap ones, and flipping the top bit keeps the order.
    let mut signed = [0; MOST_RANKED];
    signed.iter_mut().zip(keys).for_each(|(signed, key)| *signed = key.cast_signed() ^ i32::MIN);
    dispatch!(isa, simd => for start in (0..keys.len()).step_by(2 * LANES) {
        let (low, high): (i32x16<_>, i32x16<_>) =
            (load(simd, &signed, start), load(simd, &signed, start + LANES));
        let (minus_one, zero) = (i32x16::splat(simd, -1), i32x16::splat(simd, 0));
        let (mut low_ranks, mut high_ranks) = (zero, zero);
        for &key in &signed[..keys.len()] {
            low_ranks -= low.simd_gt(key).select(minus_one, zero);
            high_ranks -= high.simd_gt(key).select(minus_one, zero);
        }
        store(low_ranks, ranks, start);
        store(high_ranks, ranks, start + LANES);
    });
}
