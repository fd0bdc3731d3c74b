//! Axis-aligned boxes.

use super::vec2::Vec2;
use crate::fault::{Fault, check_coordinate};

/// An axis-aligned box, given by its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// The corner with the least x and y.
    pub min: Vec2,
    /// The corner with the greatest x and y.
    pub max: Vec2,
}

impl Aabb {
    /// The box between two corners.
    #[inline]
    pub fn new(min: impl Into<Vec2>, max: impl Into<Vec2>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The width and height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The middle.
    #[inline]
    pub fn center(self) -> Vec2 {
        (self.min + self.max) * 0.5
    }

    /// Whether the boxes overlap. Touching is not overlapping.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.x < other.max.x)
            & (other.min.x < self.max.x)
            & (self.min.y < other.max.y)
            & (other.min.y < self.max.y)
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        // Unlike f32::min, a comparison picks the same signed zero on every platform.
        let least = |a: f32, b: f32| if a < b { a } else { b };
        let most = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            min: Vec2::new(least(self.min.x, other.min.x), least(self.min.y, other.min.y)),
            max: Vec2::new(most(self.max.x, other.max.x), most(self.max.y, other.max.y)),
        }
    }

    /// Accepts a box within the coordinate limit whose edges are in order.
    #[inline]
    pub(crate) fn check(self) -> Result<(), Fault> {
        check_coordinate("min_x", self.min.x)?;
        check_coordinate("min_y", self.min.y)?;
        check_coordinate("max_x", self.max.x)?;
        check_coordinate("max_y", self.max.y)?;
        if self.min.x > self.max.x {
            return Err(Fault::MinAboveMax("x"));
        }
        if self.min.y > self.max.y {
            return Err(Fault::MinAboveMax("y"));
        }
        Ok(())
    }
}
