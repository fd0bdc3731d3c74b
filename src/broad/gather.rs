//! A SIMD gather: loads 16 rows from scattered positions and transposes them to a vector per field.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, u32x16};

use crate::simd::{LANES, to_columns};

/// The rows at a block of positions, which are all in range.
#[derive(Clone, Copy)]
pub(crate) struct Gather<'a, S: Simd> {
    simd: S,
    rows: &'a [[f32; 4]],
    positions: &'a [u32],
    /// The distance from one lane's position to the next in `positions`.
    stride: usize,
}

impl<'a, S: Simd> Gather<'a, S> {
    /// Gathers the rows that the first 16 `positions` name.
    #[inline(always)]
    pub fn new(simd: S, rows: &'a [[f32; 4]], positions: &'a [u32]) -> Self {
        let positions = &positions[..LANES];
        assert_in_range(u32x16::from_slice(simd, positions), rows);
        // Left to itself, the compiler extracts each position from the vector, which is slower.
        // As an array, the positions keep their known length and need no check.
        let positions = black_box::<&[u32; LANES]>(&positions.as_chunks().0[0]);
        Self { simd, rows, positions, stride: 1 }
    }

    /// Gathers the rows that the first 16 `[key, position]` items name.
    #[inline(always)]
    pub fn keyed(simd: S, rows: &'a [[f32; 4]], items: &'a [[u32; 2]]) -> Self {
        let words = items[..LANES].as_flattened();
        let (low, high) = words.split_at(LANES);
        assert_in_range(
            u32x16::from_slice(simd, low).unzip_high(u32x16::from_slice(simd, high)),
            rows,
        );
        Self { simd, rows, positions: &words[1..], stride: 2 }
    }

    #[inline(always)]
    pub fn row(self, lane: usize) -> f32x4<S> {
        let position = self.positions[lane * self.stride] as usize;
        // SAFETY: `positions` ends with the block, whose every position was checked to be in range.
        f32x4::load_array_ref(self.simd, unsafe { self.rows.get_unchecked(position) })
    }

    /// Returns a vector for each field, and calls `visit` with each lane's row as it is loaded.
    #[inline(always)]
    pub fn columns(self, mut visit: impl FnMut(usize, f32x4<S>)) -> [f32x16<S>; 4] {
        let simd = self.simd;
        #[cfg(target_arch = "x86_64")]
        if let fearless_simd::Level::Avx2(avx2) = simd.level() {
            let mut fields = [[0.0; LANES]; 4];
            for half in [0, 8] {
                let mut pairs = [[0.0; 8]; 4];
                for (at, pair) in pairs.iter_mut().enumerate() {
                    let (low, high) = (self.row(half + at), self.row(half + at + 4));
                    visit(half + at, low);
                    visit(half + at + 4, high);
                    *pair = low.combine(high).to_array();
                }
                for (field, values) in fields.iter_mut().zip(transpose_halves(avx2, pairs)) {
                    field[half..half + 8].copy_from_slice(&values);
                }
            }
            let [a, b, c, d] = fields;
            let (a, b) = (f32x16::load_array(simd, a), f32x16::load_array(simd, b));
            return [a, b, f32x16::load_array(simd, c), f32x16::load_array(simd, d)];
        }
        let mut vectors = [f32x16::splat(simd, 0.0); 4];
        for (quarter, vector) in vectors.iter_mut().enumerate() {
            let mut four = [f32x4::splat(simd, 0.0); 4];
            for (lane, row) in (4 * quarter..).zip(&mut four) {
                *row = self.row(lane);
                visit(lane, *row);
            }
            *vector = four[0].combine(four[1]).combine(four[2].combine(four[3]));
        }
        to_columns(vectors)
    }
}

/// One check for a block costs far less than one for each lane.
#[inline(always)]
fn assert_in_range<S: Simd>(positions: u32x16<S>, rows: &[[f32; 4]]) {
    assert!(positions.simd_lt(rows.len().min(u32::MAX as usize) as u32).all_true());
}

// Transposes the four low halves, and the four high ones. The portable operations span whole
// vectors, which with AVX2 takes twice the shuffles, and slower ones.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_halves(avx2: Avx2, rows: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
        use std::arch::x86_64::{
            __m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps,
        };

        use fearless_simd::f32x8;
        let load = |row: usize| -> __m256 { f32x8::load_array(avx2, rows[row]).into() };
        let (a, b, c, d) = (load(0), load(1), load(2), load(3));
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        [
            f32x8::simd_from(avx2, _mm256_shuffle_ps::<0x44>(ab_low, cd_low)).to_array(),
            f32x8::simd_from(avx2, _mm256_shuffle_ps::<0xee>(ab_low, cd_low)).to_array(),
            f32x8::simd_from(avx2, _mm256_shuffle_ps::<0x44>(ab_high, cd_high)).to_array(),
            f32x8::simd_from(avx2, _mm256_shuffle_ps::<0xee>(ab_high, cd_high)).to_array(),
        ]
    }
);
