//! Moving blocks of values between memory and vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::LANES;
use crate::scratch::prefetch_address;

/// The block that starts at `start`.
#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdBase<S>>(simd: S, column: &[V::Element], start: usize) -> V {
    V::from_slice(simd, &column[start..start + LANES])
}

/// Overwrites the block that starts at `start`.
#[inline(always)]
pub(crate) fn store<S: Simd, V: SimdBase<S>>(block: V, column: &mut [V::Element], start: usize) {
    block.store_slice(&mut column[start..start + LANES]);
}

/// The block that starts at `start`, where lanes past the column's end repeat its last value.
#[inline(always)]
pub(crate) fn load_padded<S: Simd>(simd: S, column: &[f32], start: usize) -> f32x16<S> {
    match column.get(start..start + LANES) {
        Some(block) => f32x16::from_slice(simd, block),
        None => f32x16::load_array(simd, padded(&column[start..])),
    }
}

#[cold]
fn padded(tail: &[f32]) -> [f32; LANES] {
    let mut block = [tail.last().copied().unwrap_or_default(); LANES];
    block[..tail.len()].copy_from_slice(tail);
    block
}

/// `start`, `start + 1` and so on.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S, start: usize) -> u32x16<S> {
    u32x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) + start as u32
}

/// One bit for each lane that is true.
#[inline(always)]
pub(crate) fn bits<S: Simd>(mask: mask32x16<S>) -> u32 {
    mask.to_bitmask() as u32
}

/// One bit for each of the first `count` lanes.
#[inline(always)]
pub(crate) fn lanes_below(count: usize) -> u32 {
    (1 << count.min(LANES)) - 1
}

/// The lanes whose bits are set, in order.
#[inline(always)]
pub(crate) fn set_lanes(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Prefetches the cache line at a position, which may be past the end of the slice.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], position: usize) {
    prefetch_address(items.as_ptr().wrapping_add(position));
}

/// Transposes a block of rows into a vector for each field.
#[inline(always)]
pub(crate) fn to_columns<S: Simd, V: SimdBase<S>>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let ((even_low, odd_low), (even_high, odd_high)) = (a.deinterleave(b), c.deinterleave(d));
    let (first, third) = even_low.deinterleave(even_high);
    let (second, fourth) = odd_low.deinterleave(odd_high);
    [first, second, third, fourth]
}

/// Writes a vector for each field as a block of rows.
#[inline(always)]
pub(crate) fn to_rows<S: Simd>(columns: [f32x16<S>; 4], rows: &mut [[f32; 4]]) {
    let [first, second, third, fourth] = columns;
    let (even_low, even_high) = first.interleave(third);
    let (odd_low, odd_high) = second.interleave(fourth);
    let ((a, b), (c, d)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
    let values = rows[..LANES].as_flattened_mut();
    store(a, values, 0);
    store(b, values, LANES);
    store(c, values, 2 * LANES);
    store(d, values, 3 * LANES);
}

/// The block of rows that starts at `start`, as a vector for each field.
#[inline(always)]
pub(crate) fn load_rows<S: Simd>(simd: S, rows: &[[f32; 4]], start: usize) -> [f32x16<S>; 4] {
    let values = rows[start..start + LANES].as_flattened();
    to_columns([
        load(simd, values, 0),
        load(simd, values, LANES),
        load(simd, values, 2 * LANES),
        load(simd, values, 3 * LANES),
    ])
}
