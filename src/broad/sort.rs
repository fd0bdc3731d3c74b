//! A stable least-significant-digit (LSD) radix sort of keys, each with a position.
//!
//! It takes linear time. Each pass is a counting sort, and a narrow range of keys needs only one.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, load, prefetch, store};
use crate::sort::ShortSort;

/// A key and a position.
pub(crate) type Keyed = [u32; 2];

/// The counts of a wider digit do not fit the first-level cache.
const MAX_DIGIT_BITS: u32 = 13;
/// A single counting sort beats two radix passes while the range of the keys is at most this many
/// times the number of items.
const KEYS_PER_ITEM: usize = 6;
const MAX_ONE_PASS_KEYS: usize = 1 << 16;
/// Below this, clearing a table of counts costs more than comparing.
const FEW_ITEMS: usize = 24;
/// With more items than this, writes miss the cache unless each bucket's next line is prefetched.
const CACHED_ITEMS: usize = 16_384;

/// The sort's working memory.
#[derive(Debug, Default)]
pub(crate) struct RadixSorter {
    counts: Vec<u32>,
    spare: Vec<Keyed>,
}

/// The part of a key that one pass sorts by.
#[derive(Clone, Copy)]
struct Digit {
    least: u32,
    shift: u32,
    mask: u32,
    values: usize,
}

impl RadixSorter {
    /// Makes room to sort this many items without allocating.
    pub fn reserve(&mut self, len: usize) {
        room(&mut self.spare, len);
        let most_keys = (len * KEYS_PER_ITEM).clamp(1 << MAX_DIGIT_BITS, MAX_ONE_PASS_KEYS);
        room(&mut self.counts, most_keys + LANES);
    }

    /// Fills `sorted` with each key and its position in `keys`, in the order of the keys.
    /// The lowest `ignored_bits` of a key play no part in the order.
    pub fn sort(&mut self, isa: Isa, keys: &[u32], ignored_bits: u32, sorted: &mut [Keyed]) {
        let len = keys.len();
        let numbered = keys.iter().zip(0..).map(|(&key, position)| [key, position]);
        let sorted = &mut sorted[..len];
        if len <= FEW_ITEMS {
            sorted.iter_mut().zip(numbered).for_each(|(slot, item)| *slot = item);
            return sorted.sort_short_by_key(|&[key, position]| (key >> ignored_bits, position));
        }
        self.reserve(len);
        let (least, most) = dispatch!(isa, simd => extremes(simd, keys));
        let least = least >> ignored_bits << ignored_bits;
        let span = (most - least) >> ignored_bits;
        if (span as usize) < (len * KEYS_PER_ITEM).min(MAX_ONE_PASS_KEYS) {
            let digit =
                Digit { least, shift: ignored_bits, mask: u32::MAX, values: span as usize + 1 };
            return pass(isa, digit, &mut self.counts, numbered, sorted);
        }
        let key_bits = span.ilog2() + 1;
        let passes = key_bits.div_ceil(MAX_DIGIT_BITS.min(len.ilog2() + 2));
        let width = key_bits.div_ceil(passes);
        let digit = |pass: u32| {
            let shift = (ignored_bits + pass * width).min(31);
            Digit { least, shift, mask: (1 << width) - 1, values: 1 << width }
        };
        let spare = &mut self.spare[..len];
        let (mut to, mut from) = if passes % 2 == 1 { (sorted, spare) } else { (spare, sorted) };
        pass(isa, digit(0), &mut self.counts, numbered, to);
        for later in 1..passes {
            (to, from) = (from, to);
            pass(isa, digit(later), &mut self.counts, from.iter().copied(), to);
        }
    }
}

/// The least and greatest of at least a block of keys.
#[inline(always)]
fn extremes<S: Simd>(simd: S, keys: &[u32]) -> (u32, u32) {
    let last: u32x16<S> = load(simd, keys, keys.len() - LANES);
    let (mut least, mut most) = (last, last);
    for block in keys.as_chunks::<LANES>().0 {
        let block = u32x16::load_array_ref(simd, block);
        (least, most) = (least.min(block), most.max(block));
    }
    (least.reduce_min(), most.reduce_max())
}

/// A counting sort by one digit.
#[inline(always)]
fn pass(
    isa: Isa,
    digit: Digit,
    counts: &mut [u32],
    items: impl Iterator<Item = Keyed> + Clone,
    sorted: &mut [Keyed],
) {
    let counts = &mut counts[..digit.values.next_multiple_of(LANES)];
    let bucket = |key: u32| ((key - digit.least) >> digit.shift & digit.mask) as usize;
    counts.fill(0);
    items.clone().for_each(|[key, _]| counts[bucket(key)] += 1);
    counts_to_starts(isa, counts);
    let is_large = sorted.len() > CACHED_ITEMS;
    for item in items {
        let next = &mut counts[bucket(item[0])];
        sorted[*next as usize] = item;
        if is_large {
            prefetch(sorted, *next as usize + 8);
        }
        *next += 1;
    }
}

/// An exclusive prefix sum: replaces each count with the sum of those before it. The counts must
/// fill whole blocks.
pub(crate) fn counts_to_starts(isa: Isa, counts: &mut [u32]) {
    dispatch!(isa, simd => {
        let mut total = 0;
        for start in (0..counts.len()).step_by(LANES) {
            let block: u32x16<_> = load(simd, counts, start);
            let sums = block + block.shift_elements_right::<1>(0);
            let sums = sums + sums.shift_elements_right::<2>(0);
            let sums = sums + sums.shift_elements_right::<4>(0);
            let sums = sums + sums.shift_elements_right::<8>(0);
            store(sums - block + total, counts, start);
            total += sums[LANES - 1];
        }
    });
}
