//! Rotations that are the same on every platform.

use std::f64::consts::{FRAC_PI_2, PI};

use super::{Fault, Vec2};

/// Beyond this many quarter turns, `f32` angles are too coarse to be snapped to an exact one.
const MAX_EXACT_QUARTERS: f64 = 65_536.0;
/// The relative error of a value that took a few `f32` operations to compute.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// However large an angle is, an error of more than this many radians is not taken for rounding.
const MAX_ROUNDING: f64 = 1e-4;

/// A turn about the origin. A positive angle turns +x toward +y.
///
/// A turn that misses a whole number of quarter turns only by rounding is made exact, so that boxes
/// stay axis-aligned and their seams flush. One made from an angle that is not finite is refused
/// where it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    pub(super) cos: f32,
    pub(super) sin: f32,
}

impl Rotation {
    /// No turn.
    pub const IDENTITY: Self = Self { cos: 1.0, sin: 0.0 };

    /// The turn by an angle in radians.
    pub fn from_radians(angle: f32) -> Self {
        Self::near_quarter_turn(angle.into()).unwrap_or_else(|| {
            let (sin, cos) = libm::sincosf(angle);
            Self { cos, sin }
        })
    }

    /// The turn by an angle in degrees.
    pub fn from_degrees(angle: f32) -> Self {
        Self::near_quarter_turn(f64::from(angle).to_radians()).unwrap_or_else(|| {
            let angle = libm::fmod(f64::from(angle), 360.0);
            let quarters = libm::round(angle / 90.0);
            let (sin, cos) = libm::sincos((angle - quarters * 90.0).to_radians());
            Self::from_unit(turned_by_quarters(Vec2::new(cos as f32, sin as f32), quarters))
        })
    }

    /// The turn that points +x along a direction, unless that is zero or not finite.
    pub fn from_direction(direction: impl Into<Vec2>) -> Option<Self> {
        let axis = direction.into().normalized()?;
        Some(Self::from_unit(without_noise(axis, Vec2::new(1.0, 1.0))))
    }

    /// The whole number of quarter turns that an angle in radians was meant to be, if any. An angle
    /// near zero has all its digits, and so is taken as it is.
    fn near_quarter_turn(angle: f64) -> Option<Self> {
        let quarters = libm::round(angle / FRAC_PI_2);
        let exact = quarters * FRAC_PI_2;
        let rounding = (angle.abs().max(PI) * f64::from(ROUNDING)).min(MAX_ROUNDING);
        let is_near = exact as f32 == angle as f32 || (angle - exact).abs() <= rounding;
        (is_near && (1.0..=MAX_EXACT_QUARTERS).contains(&quarters.abs()))
            .then(|| Self::from_unit(turned_by_quarters(Vec2::X, quarters)))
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
        let terms = Vec2::new(next.cos * self.cos, next.sin * self.cos);
        let axis = without_noise(next.apply([self.cos, self.sin]), terms * 2.0);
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

fn turned_by_quarters(vector: Vec2, quarters: f64) -> Vec2 {
    (0..(quarters as i32).rem_euclid(4)).fold(vector, |vector, _| vector.perpendicular())
}

/// Zeroes each component that is no more than the rounding of the terms that it was computed from,
/// whose sizes are given.
fn without_noise(vector: Vec2, terms: Vec2) -> Vec2 {
    let kept =
        |value: f32, term: f32| if value.abs() <= term.abs() * ROUNDING { 0.0 } else { value };
    Vec2::new(kept(vector.x, terms.x), kept(vector.y, terms.y))
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}
