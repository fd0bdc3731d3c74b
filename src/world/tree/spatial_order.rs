//! Sorting entries along a Morton curve.

use super::Entry;
use crate::geometry::Aabb;
use crate::world::sort::sort_by_high_half;

const CELLS_PER_AXIS: f32 = ((1 << 15) - 1) as f32;
/// A key's bit for an entry that would bloat the boxes of its small neighbors.
const OVERSIZED: u32 = 1 << 30;
/// An entry is oversized from this many doublings above the typical size.
const OVERSIZED_DOUBLINGS: u64 = 4;

/// An entry's place on the curve in the high half, and its position in a list in the low.
pub(super) type Keyed = u64;

#[inline]
pub(super) fn key_of(keyed: Keyed) -> u32 {
    (keyed >> 32) as u32
}

#[inline]
pub(super) fn position_of(keyed: Keyed) -> usize {
    keyed as u32 as usize
}

/// Gives the listed entries keys on a curve that spans just them, and sorts the list.
pub(super) fn sort(order: &mut [Keyed], entries: &[Entry], spare: &mut Vec<u64>) {
    let mut span = Entry::VACANT.bounds;
    let (mut exponents, mut sized) = (0, 0);
    for &keyed in order.iter() {
        let bounds = entries[position_of(keyed)].bounds;
        span = span.union(Aabb::new(bounds.center(), bounds.center()));
        let exponent = size_exponent(bounds);
        exponents += exponent;
        sized += u64::from(exponent > 0);
    }
    let oversized_from = exponents / sized.max(1) + OVERSIZED_DOUBLINGS;
    let scale = CELLS_PER_AXIS / span.size().x.max(span.size().y).max(f32::MIN_POSITIVE);
    let cell = |offset: f32| spread((offset * scale).min(CELLS_PER_AXIS) as u32);
    for keyed in order.iter_mut() {
        let bounds = entries[position_of(*keyed)].bounds;
        let offset = bounds.center() - span.min;
        let size_bit = if size_exponent(bounds) > oversized_from { OVERSIZED } else { 0 };
        let key = size_bit | cell(offset.x) | cell(offset.y) << 1;
        *keyed = u64::from(key) << 32 | position_of(*keyed) as u64;
    }
    sort_by_high_half(order, spare);
}

#[inline]
fn size_exponent(bounds: Aabb) -> u64 {
    let size = bounds.size();
    u64::from((size.x + size.y).abs().to_bits() >> (f32::MANTISSA_DIGITS - 1))
}

/// Puts a zero between each two of the low 16 bits.
#[inline]
fn spread(bits: u32) -> u32 {
    let bits = (bits | bits << 8) & 0x00ff_00ff;
    let bits = (bits | bits << 4) & 0x0f0f_0f0f;
    let bits = (bits | bits << 2) & 0x3333_3333;
    (bits | bits << 1) & 0x5555_5555
}
