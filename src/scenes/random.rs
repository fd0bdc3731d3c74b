//! Random numbers that are the same on every platform.

use std::f32::consts::TAU;

use crate::geometry::Vec2;

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub(super) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in (0, 1], so that it has a logarithm and a reciprocal.
    pub fn unit(&mut self) -> f32 {
        ((self.bits() >> 40) + 1) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// Uniform in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        (((self.bits() >> 32) * count as u64) >> 32) as usize
    }

    /// A unit vector.
    pub fn direction(&mut self) -> Vec2 {
        let (sin, cos) = libm::sincosf(TAU * self.unit());
        Vec2::new(cos, sin)
    }

    /// Uniform in a square centered on the origin.
    pub fn point_in_square(&mut self, side: f32) -> Vec2 {
        Vec2::new(self.between(-0.5, 0.5), self.between(-0.5, 0.5)) * side
    }

    /// Samples the Maxwell distribution, the length of a vector of three standard Gaussians, by the
    /// Box-Muller transform.
    pub fn maxwell(&mut self) -> f32 {
        let two_squared = -2.0 * libm::logf(self.unit());
        let along = self.direction().x;
        let third_squared = -2.0 * libm::logf(self.unit()) * along * along;
        (two_squared + third_squared).sqrt()
    }
}
