//! Combining a crowd member's pushes by their maximum in each axis direction.

use crate::geometry::Vec2;
use crate::geometry::real::Real;

/// The farthest that any of some vectors reaches along +x, +y, -x and -y. Unlike a sum, it has the
/// same bits in any order, and two neighbors on one side do not count twice.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Extremes([f32; 4]);

impl Extremes {
    #[inline(always)]
    pub fn add(&mut self, Vec2 { x, y }: Vec2) {
        let reach = [x, y, -x, -y];
        self.0 = std::array::from_fn(|side| reach[side].most(self.0[side]));
    }

    #[inline]
    pub fn net(self) -> Vec2 {
        Vec2::new(self.0[0] - self.0[2], self.0[1] - self.0[3])
    }

    /// How hard the vectors squeeze: the lesser of two opposite extremes, on the axis where that is
    /// greater.
    pub fn opposed(self) -> f32 {
        self.0[0].least(self.0[2]).most(self.0[1].least(self.0[3]))
    }

    /// Clamps a vector to the extremes.
    pub fn clamp(self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(x.least(self.0[0]).most(-self.0[2]), y.least(self.0[1]).most(-self.0[3]))
    }
}
