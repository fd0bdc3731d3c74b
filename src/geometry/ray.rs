//! Rays.

use super::{Fault, MAX_COORDINATE, Vec2, check_coordinate};

/// The points `origin + t * direction`, for `t` from zero up to and including a limit.
///
/// The direction need not be of unit length; `t` is a distance only if it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec2,
    direction: Vec2,
    max_t: f32,
}

impl Ray {
    /// A ray without end.
    #[inline]
    pub fn new(origin: impl Into<Vec2>, direction: impl Into<Vec2>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), max_t: f32::INFINITY }
    }

    /// The ray that leaves `from` at `t` = 0 and ends on `to` at `t` = 1.
    #[inline]
    pub fn between(from: impl Into<Vec2>, to: impl Into<Vec2>) -> Self {
        let from = from.into();
        Self::new(from, to.into() - from).with_max_t(1.0)
    }

    /// The same ray, ending at `max_t`.
    #[inline]
    #[must_use]
    pub fn with_max_t(self, max_t: f32) -> Self {
        Self { max_t, ..self }
    }

    /// Where it starts.
    #[inline]
    pub fn origin(self) -> Vec2 {
        self.origin
    }

    /// How far it goes for each unit of `t`.
    #[inline]
    pub fn direction(self) -> Vec2 {
        self.direction
    }

    /// The greatest `t`, which may be infinite.
    #[inline]
    pub fn max_t(self) -> f32 {
        self.max_t
    }

    /// The point at `t`.
    #[inline]
    pub fn point_at(self, t: f32) -> Vec2 {
        self.origin + self.direction * t
    }

    /// A test with no branch, which passes all but the longest of the valid rays.
    #[inline(always)]
    pub(crate) fn is_surely_valid(self) -> bool {
        let Self { origin, direction, max_t } = self;
        let is_within =
            |Vec2 { x, y }: Vec2| (x.abs() <= MAX_COORDINATE) & (y.abs() <= MAX_COORDINATE);
        is_within(origin) & is_within(direction) & (max_t >= 0.0)
    }

    #[inline]
    pub(crate) fn check(self) -> Result<(), Fault> {
        self.origin.check()?;
        // Halved, since a ray between two valid points can span twice the limit.
        for (name, value) in [("direction x", self.direction.x), ("direction y", self.direction.y)]
        {
            check_coordinate(name, value * 0.5).or_else(|_| check_coordinate(name, value))?;
        }
        if self.max_t >= 0.0 {
            Ok(())
        } else {
            Err(Fault::OutOfRange { name: "max_t", must_be: "zero or more" })
        }
    }
}
