//! Adding up a body's pushes in fixed point, which gives the same bits in any order.

use crate::geometry::{Precise, Vec2};

/// The deepest overlap is just under two to this power in fixed point. That leaves room to add up
/// as many pushes as a world has bodies.
const DEEPEST_BITS: u64 = 36;

/// How many steps of fixed point make one unit of length. It is a power of two, so scaling is exact.
#[derive(Clone, Copy)]
pub(super) struct Scale(f64);

impl Scale {
    pub fn for_depths_up_to(deepest: f32) -> Self {
        const EXPONENT_SHIFT: u32 = f64::MANTISSA_DIGITS - 1;
        const BIAS: u64 = 1023;
        let exponent = f64::from(deepest.max(f32::MIN_POSITIVE)).to_bits() >> EXPONENT_SHIFT;
        Self(f64::from_bits((2 * BIAS + DEEPEST_BITS - 1 - exponent) << EXPONENT_SHIFT))
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct PushSum {
    sum: [i64; 2],
    squares: u128,
}

fn squared_length(vector: [i64; 2]) -> u128 {
    let [x, y] = vector.map(|part| u128::from(part.unsigned_abs()));
    x * x + y * y
}

impl PushSum {
    #[inline(always)]
    pub fn add(&mut self, push: Vec2, Scale(scale): Scale) {
        let [x, y] = [push.x, push.y].map(|part| (f64::from(part) * scale) as i64);
        self.sum = [self.sum[0].wrapping_add(x), self.sum[1].wrapping_add(y)];
        self.squares = self.squares.wrapping_add(squared_length([x, y]));
    }

    /// The sum, scaled down by as much as the pushes repeat each other: two floor boxes lift a body
    /// once, while a floor and a wall both have their full effect, however they are turned.
    #[inline]
    pub fn combined(self, Scale(scale): Scale) -> Vec2 {
        let whole = squared_length(self.sum);
        let share = if whole > self.squares { self.squares as f64 / whole as f64 } else { 1.0 };
        (Precise::new(self.sum[0] as f64, self.sum[1] as f64) * (share / scale)).rounded()
    }
}
