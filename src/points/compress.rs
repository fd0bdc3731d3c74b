//! SIMD compress (left-packing) by a table of permutations: the chosen lanes move to the front, and
//! the other lanes hold unspecified values.
//!
//! fearless_simd's own `compress` is one instruction only with AVX-512. With AVX2 it also zeroes
//! the other lanes, which triples its cost, and below that it is slower than copying lane by lane.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x8, mask64x8, u32x8};

use crate::simd::SET_BITS;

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
