//! SIMD compress (left-packing) by a table of permutations: the chosen lanes move to the front, and
//! the other lanes hold unspecified values.
//!
//! fearless_simd's own `compress` is one instruction only with AVX-512. With AVX2 it also zeroes
//! the other lanes, which triples its cost, and below that it is slower than copying lane by lane.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x8, mask32x16, mask64x8, u32x8, u32x16};

use super::LANES;
use super::ops::lane_numbers;

/// For each byte, the positions of its set bits.
pub(crate) static SET_BITS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut count) = (byte, 0);
        while rest != 0 {
            table[byte][count] = usize::trailing_zeros(rest);
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        byte += 1;
    }
    table
};

/// For each choice among four 64-bit lanes, the positions of their 32-bit halves.
static SET_HALVES: [[u32; 8]; 16] = {
    let mut table = [[0; 8]; 16];
    let mut entry = 0;
    while entry < 16 * 8 {
        let (lanes, half) = (entry / 8, entry % 8);
        table[lanes][half] = 2 * SET_BITS[lanes][half / 2] + half as u32 % 2;
        entry += 1;
    }
    table
};

/// Compresses 32-bit values. `lanes` has a bit for each chosen lane.
#[inline(always)]
pub fn narrow<S: Simd>(values: u32x8<S>, lanes: u8) -> u32x8<S> {
    if is_one_instruction(values.simd) {
        return values.compress(mask32x8::from_bitmask(values.simd, lanes.into()));
    }
    permute(values, &SET_BITS[usize::from(lanes)])
}

/// Writes the chosen lanes to the front of `output`, and returns their count.
#[inline(always)]
pub fn pack<S: Simd>(values: u32x8<S>, lanes: mask32x8<S>, output: &mut [u32]) -> usize {
    let lanes = lanes.to_bitmask() as u8;
    narrow(values, lanes).store_slice(&mut output[..8]);
    lanes.count_ones() as usize
}

/// Stream compaction: writes `start + lane` for each chosen lane to the front of `output`. The rest
/// of the first 16 values are junk.
#[inline(always)]
pub(crate) fn compress_into<S: Simd>(simd: S, lanes: u32, start: usize, output: &mut [u32]) {
    let output = &mut output[..LANES];
    if is_one_instruction(simd) {
        let chosen = lane_numbers(simd, 0).compress(mask32x16::from_bitmask(simd, lanes.into()));
        return (chosen + start as u32).store_slice(output);
    }
    let (low, high) = (lanes as u8, (lanes >> 8) as u8);
    let low_count = low.count_ones() as usize;
    let low = u32x8::load_array_ref(simd, &SET_BITS[usize::from(low)]) + start as u32;
    let high = u32x8::load_array_ref(simd, &SET_BITS[usize::from(high)]) + (start as u32 + 8);
    low.store_slice(&mut output[..8]);
    high.store_slice(&mut output[low_count..low_count + 8]);
}

/// Writes the chosen ones of 16 values to the front of `output`.
#[inline(always)]
pub(crate) fn pack_sixteen<S: Simd>(simd: S, values: &[u32], lanes: u32, output: &mut [u32]) {
    let (values, output) = (u32x16::from_slice(simd, &values[..LANES]), &mut output[..LANES]);
    if is_one_instruction(simd) {
        return values.compress(mask32x16::from_bitmask(simd, lanes.into())).store_slice(output);
    }
    let ((low, high), low_count) = (values.split(), (lanes as u8).count_ones() as usize);
    narrow(low, lanes as u8).store_slice(&mut output[..8]);
    narrow(high, (lanes >> 8) as u8).store_slice(&mut output[low_count..low_count + 8]);
}

/// Compresses 64-bit values into `output`.
#[inline(always)]
pub fn wide<S: Simd>(values: f64x8<S>, lanes: u8, output: &mut [f64; 8]) {
    if is_one_instruction(values.simd) {
        return values
            .compress(mask64x8::from_bitmask(values.simd, lanes.into()))
            .store_array(output);
    }
    let ((low, high), low_lanes) = (values.split(), usize::from(lanes & 0xf));
    let low: fearless_simd::f64x4<S> = permute(low.bitcast(), &SET_HALVES[low_lanes]).bitcast();
    let high: fearless_simd::f64x4<S> =
        permute(high.bitcast(), &SET_HALVES[usize::from(lanes >> 4)]).bitcast();
    low.store_slice(&mut output[..4]);
    high.store_slice(&mut output[low_lanes.count_ones() as usize..][..4]);
}

#[inline(always)]
fn is_one_instruction<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        fearless_simd::Level::Avx512(_) => true,
        _ => false,
    }
}

/// The lanes at these positions.
#[inline(always)]
fn permute<S: Simd>(values: u32x8<S>, positions: &[u32; 8]) -> u32x8<S> {
    let (simd, values) = (values.simd, values.to_array());
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = simd.level() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn permute(avx2: Avx2, values: [u32; 8], positions: [u32; 8]) -> [u32; 8] {
                let (values, positions) =
                    (u32x8::load_array(avx2, values), u32x8::load_array(avx2, positions));
                let moved =
                    std::arch::x86_64::_mm256_permutevar8x32_epi32(values.into(), positions.into());
                u32x8::simd_from(avx2, moved).to_array()
            }
        );
        return u32x8::load_array(simd, permute(avx2, values, *positions));
    }
    let mut moved = [0; 8];
    for (lane, &position) in moved.iter_mut().zip(positions) {
        *lane = values[position as usize % 8];
    }
    u32x8::load_array(simd, moved)
}
