//! A seeded generator, so that every run of a game is the same.

#![allow(dead_code, reason = "no one example uses all of this")]

use hitgrid::{Rotation, Vec2};

/// A linear congruential generator, read from its high bits.
#[derive(Clone, Copy)]
pub struct Random(pub u64);

impl Random {
    /// From 0 up to 1.
    pub fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f32) as usize
    }

    pub fn direction(&mut self) -> Vec2 {
        Rotation::from_degrees(self.share() * 360.0).apply(Vec2::X)
    }
}
