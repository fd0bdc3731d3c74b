//! Radix sorts for two 32-bit numbers packed into one.

use crate::scratch::room;

const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Below this, clearing the counts costs more than comparing.
const LEAST_FOR_RADIX: usize = 512;

/// Sorts by the high half, with ties in no stated order.
pub(super) fn sort_by_high_half(values: &mut [u64], spare: &mut Vec<u64>) {
    sort_by_bits(values, spare, u64::MAX << 32);
}

/// Sorts by both halves.
pub(super) fn sort_packed(values: &mut [u64], spare: &mut Vec<u64>) {
    sort_by_bits(values, spare, u64::MAX);
}

fn sort_by_bits(values: &mut [u64], spare: &mut Vec<u64>, bits: u64) {
    if values.len() < LEAST_FOR_RADIX {
        return values.sort_unstable();
    }
    let mut unsorted = bits & values.iter().fold(0, |differ, value| differ | (value ^ values[0]));
    let (mut to, mut from) = (room(spare, values.len()), values);
    let mut in_spare = false;
    while unsorted != 0 {
        let shift = unsorted.trailing_zeros();
        scatter_by_digit(from, to, shift);
        unsorted &= !((DIGITS as u64 - 1) << shift);
        std::mem::swap(&mut from, &mut to);
        in_spare = !in_spare;
    }
    if in_spare {
        to.copy_from_slice(from);
    }
}

fn scatter_by_digit(from: &[u64], to: &mut [u64], shift: u32) {
    let digit = |value: u64| (value >> shift) as usize % DIGITS;
    let mut next = [0usize; DIGITS];
    for &value in from {
        next[digit(value)] += 1;
    }
    let mut total = 0;
    for start in &mut next {
        total += std::mem::replace(start, total);
    }
    for &value in from {
        to[next[digit(value)]] = value;
        next[digit(value)] += 1;
    }
}
