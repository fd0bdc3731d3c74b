//! What the kernels need of `f32` and `f64`, so that each kernel is written once.

use fearless_simd::prelude::*;
use fearless_simd::{
    SimdFloatElement, f32x8, f32x16, f64x4, f64x8, mask32x8, mask32x16, mask64x8, u32x8,
};

use crate::broad::Gather;
use crate::simd::{compress, to_columns};

/// The points in a block, and the lanes in a vector, at every SIMD level. Blocks of 16 would be
/// larger in space, and so have 1.4 times as many candidates to test for each point.
pub const WIDTH: usize = 8;

pub type FloatVector<T, S> = <T as SimdScalar>::FloatVector<S>;
pub type Mask<T, S> = <FloatVector<T, S> as SimdBase<S>>::Mask;

pub type WideVector<T, S> = <T as SimdScalar>::WideVector<S>;
pub type WideMask<T, S> = <WideVector<T, S> as SimdBase<S>>::Mask;

/// A floating-point type with a vector of [`WIDTH`] lanes.
pub trait SimdScalar: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    type FloatVector<S: Simd>: SimdFloat<S, Element = Self, Array = [Self; WIDTH]>;
    /// A vector of 512 bits, for the kernels whose results do not depend on the width.
    type WideVector<S: Simd>: SimdFloat<S, Element = Self>;

    /// The lanes of a wide vector.
    const WIDE: usize;
    /// A bound on the relative error of a distance.
    const TOLERANCE: Self;
    /// A bound on the relative error of rounding to this type, times two.
    const EPSILON: f64;
    const ZERO: Self;
    const INFINITY: Self;
    /// Whether this type's arithmetic may misjudge a pair that `f64` arithmetic decides.
    const NEEDS_F64_CHECK: bool;
    /// Squares below this have lost bits to underflow.
    const TINY_SQUARE: Self;
    /// A power of two that lifts any length with such a square out of underflow.
    const UNDERFLOW_SCALE: Self;
    /// The smallest bin width whose reciprocal, times any number of bins, is still finite.
    const MIN_BIN_WIDTH: f64;

    /// The nearest value of this type.
    fn nearest_to(value: f64) -> Self;

    fn square_root(self) -> Self;

    /// The next value toward minus infinity.
    fn step_down(self) -> Self;

    /// The nearest whole number, for a value from 0 to 65,535. Adding a large power of two leaves
    /// it in the low bits, which is faster than a saturating cast.
    fn round_to_u16(self) -> u16;

    /// Keeps the chosen lanes and zeroes the others. Unlike a `select`, it compiles to a bitwise
    /// AND.
    fn keep<S: Simd>(chosen: Mask<Self, S>, values: FloatVector<Self, S>) -> FloatVector<Self, S>;

    /// As [`keep`](Self::keep).
    fn keep_wide<S: Simd>(
        chosen: WideMask<Self, S>,
        values: WideVector<Self, S>,
    ) -> WideVector<Self, S>;

    /// The rows of a table at a wide vector of places, as a vector for each field.
    fn gather<S: Simd>(simd: S, table: &[[Self; 4]], places: &[u32]) -> [WideVector<Self, S>; 4];

    /// A value that holds the bits of an id, and the reverse.
    fn holding(id: u32) -> Self;
    fn held_id(self) -> u32;

    /// Each lane, rounded to `f32`.
    fn narrow<S: Simd>(values: FloatVector<Self, S>) -> f32x8<S>;

    /// Converts a mask to one with 32-bit lanes.
    fn narrow_mask<S: Simd>(mask: Mask<Self, S>) -> mask32x8<S>;

    /// The reverse of [`narrow_mask`](Self::narrow_mask).
    fn widen_mask<S: Simd>(mask: mask32x8<S>) -> Mask<Self, S>;

    /// Writes the lanes whose bits are set to the front of `output`. The rest of it is unspecified.
    fn compress_to<S: Simd>(values: FloatVector<Self, S>, lanes: u8, output: &mut [Self; WIDTH]);
}

impl SimdScalar for f32 {
    type FloatVector<S: Simd> = f32x8<S>;
    type WideVector<S: Simd> = f32x16<S>;

    const WIDE: usize = 16;
    const TOLERANCE: Self = 1.0 / (1u64 << 20) as f32;
    const EPSILON: f64 = f32::EPSILON as f64;
    const ZERO: Self = 0.0;
    const INFINITY: Self = f32::INFINITY;
    const NEEDS_F64_CHECK: bool = true;
    const TINY_SQUARE: Self = 1e-30;
    const UNDERFLOW_SCALE: Self = (1u128 << 100) as f32;
    const MIN_BIN_WIDTH: f64 = 1e-33;

    #[inline(always)]
    fn nearest_to(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    fn step_down(self) -> Self {
        self.next_down()
    }

    #[inline(always)]
    fn round_to_u16(self) -> u16 {
        (self + (1 << 23) as f32).to_bits() as u16
    }

    #[inline(always)]
    fn keep<S: Simd>(chosen: mask32x8<S>, values: f32x8<S>) -> f32x8<S> {
        (chosen.to_vector().cast_unsigned() & values.to_bits()).bitcast()
    }

    #[inline(always)]
    fn keep_wide<S: Simd>(chosen: mask32x16<S>, values: f32x16<S>) -> f32x16<S> {
        (chosen.to_vector().cast_unsigned() & values.to_bits()).bitcast()
    }

    #[inline(always)]
    fn gather<S: Simd>(simd: S, table: &[[Self; 4]], places: &[u32]) -> [f32x16<S>; 4] {
        Gather::new(simd, table, places).columns(|_, _| {})
    }

    #[inline(always)]
    fn holding(id: u32) -> Self {
        Self::from_bits(id)
    }

    #[inline(always)]
    fn held_id(self) -> u32 {
        self.to_bits()
    }

    #[inline(always)]
    fn narrow<S: Simd>(values: f32x8<S>) -> f32x8<S> {
        values
    }

    #[inline(always)]
    fn narrow_mask<S: Simd>(mask: mask32x8<S>) -> mask32x8<S> {
        mask
    }

    #[inline(always)]
    fn widen_mask<S: Simd>(mask: mask32x8<S>) -> mask32x8<S> {
        mask
    }

    #[inline(always)]
    fn compress_to<S: Simd>(values: f32x8<S>, lanes: u8, output: &mut [Self; WIDTH]) {
        compress::narrow(values.bitcast(), lanes).bitcast::<f32x8<S>>().store_array(output);
    }
}

impl SimdScalar for f64 {
    type FloatVector<S: Simd> = f64x8<S>;
    type WideVector<S: Simd> = f64x8<S>;

    const WIDE: usize = 8;
    const TOLERANCE: Self = 1.0 / (1u64 << 48) as f64;
    const EPSILON: f64 = f64::EPSILON;
    const ZERO: Self = 0.0;
    const INFINITY: Self = f64::INFINITY;
    const NEEDS_F64_CHECK: bool = false;
    const TINY_SQUARE: Self = 1e-290;
    const UNDERFLOW_SCALE: Self = f64::from_bits((1023 + 700) << 52);
    const MIN_BIN_WIDTH: f64 = 1e-200;

    #[inline(always)]
    fn nearest_to(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    fn step_down(self) -> Self {
        self.next_down()
    }

    #[inline(always)]
    fn round_to_u16(self) -> u16 {
        (self + (1u64 << 52) as f64).to_bits() as u16
    }

    #[inline(always)]
    fn keep<S: Simd>(chosen: mask64x8<S>, values: f64x8<S>) -> f64x8<S> {
        (chosen.to_vector().cast_unsigned() & values.to_bits()).bitcast()
    }

    #[inline(always)]
    fn keep_wide<S: Simd>(chosen: mask64x8<S>, values: f64x8<S>) -> f64x8<S> {
        Self::keep(chosen, values)
    }

    #[inline(always)]
    fn gather<S: Simd>(simd: S, table: &[[Self; 4]], places: &[u32]) -> [f64x8<S>; 4] {
        let mut pairs = [f64x8::splat(simd, 0.0); 4];
        for (at, pair) in pairs.iter_mut().enumerate() {
            let (low, high) =
                (&table[places[2 * at] as usize], &table[places[2 * at + 1] as usize]);
            *pair = f64x4::load_array_ref(simd, low).combine(f64x4::load_array_ref(simd, high));
        }
        to_columns(pairs)
    }

    #[inline(always)]
    fn holding(id: u32) -> Self {
        Self::from_bits(id.into())
    }

    #[inline(always)]
    fn held_id(self) -> u32 {
        self.to_bits() as u32
    }

    #[inline(always)]
    fn narrow<S: Simd>(values: f64x8<S>) -> f32x8<S> {
        let (low, high) = values.split();
        low.narrow(high)
    }

    #[inline(always)]
    fn narrow_mask<S: Simd>(mask: mask64x8<S>) -> mask32x8<S> {
        let (low, high) = mask.token().split_mask64x8(mask);
        low.narrow(high)
    }

    #[inline(always)]
    fn widen_mask<S: Simd>(mask: mask32x8<S>) -> mask64x8<S> {
        let (low, high) = mask.widen();
        mask.token().combine_mask64x4(low, high)
    }

    #[inline(always)]
    fn compress_to<S: Simd>(values: f64x8<S>, lanes: u8, output: &mut [Self; WIDTH]) {
        compress::wide(values, lanes, output);
    }
}

/// The `WIDTH` elements of a column that begin at `start`.
#[inline(always)]
pub fn window<V>(column: &mut [V], start: usize) -> &mut [V; WIDTH] {
    (&mut column[start..start + WIDTH]).try_into().expect("the slice is as long as a vector")
}

/// The same value in every lane.
#[inline(always)]
pub fn splat<T: SimdScalar, S: Simd>(simd: S, value: T) -> FloatVector<T, S> {
    SimdBase::splat(simd, value)
}

/// The vector at the front of a slice.
#[inline(always)]
pub fn load<T: SimdScalar, S: Simd>(simd: S, values: &[T]) -> FloatVector<T, S> {
    SimdBase::from_slice(simd, &values[..WIDTH])
}

/// `start`, `start + 1` and so on.
#[inline(always)]
pub fn counting_from<S: Simd>(simd: S, start: usize) -> u32x8<S> {
    u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + start as u32
}

/// One bit for each lane that is true.
#[inline(always)]
pub fn lane_bits<S: Simd>(mask: impl SimdMask<S>) -> u8 {
    mask.to_bitmask() as u8
}

/// How many lanes are true.
#[inline(always)]
pub fn count_true<S: Simd>(mask: impl SimdMask<S>) -> usize {
    lane_bits(mask).count_ones() as usize
}

/// Unlike `f32::min`, this spends no instructions on NaN.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Unlike `f32::max`, this spends no instructions on NaN.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
