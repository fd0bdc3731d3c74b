//! Rotations that are the same on every platform.

use std::f64::consts::FRAC_PI_2;

use super::{Fault, Vec2};

/// Beyond this many quarter turns, `f32` angles are too coarse to be snapped to an exact one.
const MAX_EXACT_QUARTERS: f64 = 65_536.0;

/// A turn about the origin. A positive angle turns +x toward +y.
///
/// One made from an angle that is not finite is refused where it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    pub(super) cos: f32,
    pub(super) sin: f32,
}

impl Rotation {
    /// No turn.
    pub const IDENTITY: Self = Self { cos: 1.0, sin: 0.0 };

    /// The turn by an angle in radians. The nearest `f32` to a multiple of a quarter turn is that
    /// turn exactly, so boxes stay axis-aligned.
    pub fn from_radians(angle: f32) -> Self {
        let quarters = libm::round(f64::from(angle) / FRAC_PI_2);
        if quarters.abs() <= MAX_EXACT_QUARTERS && (quarters * FRAC_PI_2) as f32 == angle {
            return Self::from_degrees(quarters as f32 * 90.0);
        }
        let (sin, cos) = libm::sincosf(angle);
        Self { cos, sin }
    }

    /// The turn by an angle in degrees. Multiples of 90 are exact, so boxes stay axis-aligned.
    pub fn from_degrees(angle: f32) -> Self {
        let angle = libm::fmod(f64::from(angle), 360.0);
        let quarters = libm::round(angle / 90.0);
        let (sin, cos) = libm::sincos((angle - quarters * 90.0).to_radians());
        let turns = (quarters as i32).rem_euclid(4);
        let axis = (0..turns).fold(Vec2::new(cos as f32, sin as f32), |v, _| v.perpendicular());
        Self::from_unit(axis)
    }

    /// The turn that points +x along a direction, unless that is zero or not finite.
    pub fn from_direction(direction: impl Into<Vec2>) -> Option<Self> {
        direction.into().normalized().map(Self::from_unit)
    }

    // Adding zero turns -0 into 0, so equal rotations have equal bits.
    fn from_unit(axis: Vec2) -> Self {
        Self { cos: axis.x + 0.0, sin: axis.y + 0.0 }
    }

    /// The angle, from -π to π.
    pub fn radians(self) -> f32 {
        libm::atan2f(self.sin, self.cos)
    }

    /// The cosine of the angle.
    #[inline]
    pub fn cos(self) -> f32 {
        self.cos
    }

    /// The sine of the angle.
    #[inline]
    pub fn sin(self) -> f32 {
        self.sin
    }

    /// The turn that undoes this one.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        Self { cos: self.cos, sin: 0.0 - self.sin }
    }

    /// This turn followed by another. The result stays of unit length however many are chained.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let axis = next.apply([self.cos, self.sin]);
        Self::from_unit(axis.normalized().unwrap_or(axis))
    }

    /// Turns a vector.
    #[inline]
    #[must_use]
    pub fn apply(self, vector: impl Into<Vec2>) -> Vec2 {
        let Vec2 { x, y } = vector.into();
        Vec2::new(self.cos * x - self.sin * y, self.sin * x + self.cos * y)
    }

    /// Whether this is exactly a whole number of quarter turns.
    #[inline]
    pub(crate) fn keeps_axes(self) -> bool {
        (self.sin == 0.0) | (self.cos == 0.0)
    }

    #[inline]
    pub(crate) fn check(self) -> Result<(), Fault> {
        if (self.cos + self.sin).is_finite() { Ok(()) } else { Err(Fault::NotFinite("rotation")) }
    }
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}
