//! Summing a body's pushes in fixed point. Integer addition is associative, so the sum is
//! bit-identical in any order.

use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};

/// The scale is chosen to put the deepest overlap just under `2^DEEPEST_BITS`. That leaves room to
/// add up as many pushes as a world has bodies.
const DEEPEST_BITS: u64 = 36;
/// A square has twice the bits of a push, so it is kept as two digits in this base.
const BASE: f64 = (2u64 << DEEPEST_BITS) as f64;

/// How many steps of fixed point make one unit of length. It is a power of two, so scaling is
/// exact.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    steps_per_unit: f64,
    step: f64,
}

impl Scale {
    pub fn for_depths_up_to(deepest: f32) -> Self {
        const EXPONENT_SHIFT: u32 = f64::MANTISSA_DIGITS - 1;
        const BIAS: u64 = 1023;
        let exponent = f64::from(deepest.max(f32::MIN_POSITIVE)).to_bits() >> EXPONENT_SHIFT;
        let steps_per_unit =
            f64::from_bits((2 * BIAS + DEEPEST_BITS - 1 - exponent) << EXPONENT_SHIFT);
        Self { steps_per_unit, step: steps_per_unit.recip() }
    }
}

/// The sums of x, of y, and of the high and the low digit of the squared length.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct PushSum([i64; 4]);

/// The nearest whole number, as a float and as an integer. This is far cheaper than a cast.
#[inline(always)]
fn rounded(value: f64) -> (f64, i64) {
    // Magic-number rounding: adding this leaves the nearest integer in the low mantissa bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let sum = value + ROUNDER;
    (sum - ROUNDER, sum.to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed())
}

impl PushSum {
    /// A sum that holds a single push.
    #[inline(always)]
    pub fn of(push: Vec2, scale: Scale) -> Self {
        let push = DVec2::from(push) * scale.steps_per_unit;
        let (x, y) = (rounded(push.x), rounded(push.y));
        let square = x.0 * x.0 + y.0 * y.0;
        let high = rounded(square / BASE);
        Self([x.1, y.1, high.1, rounded(square - high.0 * BASE).1])
    }

    /// The same pushes in the opposite directions.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        let [x, y, high, low] = self.0;
        Self([x.wrapping_neg(), y.wrapping_neg(), high, low])
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.0 = std::array::from_fn(|at| self.0[at].wrapping_add(other.0[at]));
    }

    /// The sum, scaled down by as much as the pushes repeat each other: two floor boxes lift a body
    /// once, while a floor and a wall both have their full effect, however they are turned.
    #[inline(always)]
    pub fn combined(self, scale: Scale) -> Vec2 {
        let [x, y, high, low] = self.0.map(|sum| sum as f64);
        // Pushes that cancel give NaN or infinity here, which the comparison turns into one.
        let share = ((high * BASE + low) / (x * x + y * y)).least(1.0);
        (DVec2::new(x, y) * (share * scale.step)).rounded()
    }
}
