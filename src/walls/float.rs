//! The two precisions in which walls take bodies and give results. Both are searched in `f64`.

use fearless_simd::prelude::*;

use crate::geometry::{DVec2, Vec2};
use crate::simd::load_padded;

pub(super) trait WallFloat: Copy + Default + PartialOrd + Into<f64> + Send + Sync {
    type Vector: Copy + Send + Sync;

    fn rounded(value: f64) -> Self;

    fn vector(components: [Self; 2]) -> Self::Vector;

    /// Whether a vector's worth of bodies from `start` on, with their reaches, certainly lie within
    /// `clearance` of the first.
    fn is_run_within<S: Simd>(simd: S, columns: [&[Self]; 3], start: usize, clearance: f32)
    -> bool;

    #[inline(always)]
    fn rounded_vector(vector: DVec2) -> Self::Vector {
        Self::vector(Self::components(vector))
    }

    /// Adding zero turns -0 into 0.
    #[inline(always)]
    fn components(DVec2 { x, y }: DVec2) -> [Self; 2] {
        [Self::rounded(x + 0.0), Self::rounded(y + 0.0)]
    }

    /// Comparing in the caller's precision keeps the rounding of `f64` from turning a touch in
    /// `f32` into an overlap.
    #[inline(always)]
    fn exceeds(self, distance: f64) -> bool {
        Self::rounded(distance) < self
    }
}

impl WallFloat for f32 {
    type Vector = Vec2;

    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn vector(components: [Self; 2]) -> Vec2 {
        components.into()
    }

    #[inline(always)]
    fn is_run_within<S: Simd>(
        simd: S,
        [xs, ys, reaches]: [&[Self]; 3],
        start: usize,
        clearance: f32,
    ) -> bool {
        /// The test uses only this fraction of the clearance. The rest covers its rounding.
        const SAFE_SHARE: f32 = 0.999;
        let (x, y) = (load_padded(simd, xs, start), load_padded(simd, ys, start));
        let spread =
            (x - xs[start]).abs() + (y - ys[start]).abs() + load_padded(simd, reaches, start);
        spread.simd_lt(clearance * SAFE_SHARE).all_true()
    }
}

impl WallFloat for f64 {
    type Vector = [f64; 2];

    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn vector(components: [Self; 2]) -> [f64; 2] {
        components
    }

    #[inline(always)]
    fn is_run_within<S: Simd>(
        _: S,
        [xs, ys, reaches]: [&[Self]; 3],
        start: usize,
        clearance: f32,
    ) -> bool {
        let run =
            xs[start..].iter().zip(&ys[start..]).zip(&reaches[start..]).take(crate::simd::LANES);
        run.fold(true, |all, ((x, y), reach)| {
            all & ((x - xs[start]).abs() + (y - ys[start]).abs() + reach < clearance.into())
        })
    }
}
