//! A straight move, and the tolerance within which two places on it are the same.

use std::cmp::Ordering;

use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2};

/// A visitor returns the `t` beyond which colliders may be skipped. This value ends the search.
pub(crate) const STOP: f64 = -1.0;
/// The value that a visitor returns to search to the end of the path.
pub(crate) const GO_ON: f64 = f64::INFINITY;

/// The relative tolerance: lengths below this fraction of the largest coordinate are `f64` rounding
/// error. It is four million times finer than `f32`, so callers cannot observe it as a margin.
pub(super) const NOISE: f64 = 64.0 * f64::EPSILON;
/// How far [`Path::just_before`] steps back along the path, in tolerances.
const JUST_BEFORE: f64 = 1024.0;

/// The positions `from + by * t`, for `t` up to `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub from: DVec2,
    pub by: DVec2,
    pub limit: f64,
    /// Positions closer than this count as equal.
    pub tolerance: f64,
}

impl Path {
    /// `size` is how far the mover reaches from its position.
    #[inline]
    pub fn new(from: DVec2, by: DVec2, limit: f64, size: f64) -> Self {
        Self { from, by, limit, tolerance: (from.extent() + size) * NOISE }
    }

    /// The same path, with its tolerance widened for the rounding error of coordinates of this
    /// magnitude.
    #[inline]
    pub fn among(&self, scale: f64) -> Self {
        Self { tolerance: self.tolerance + scale * NOISE, ..*self }
    }

    #[inline]
    pub fn at(&self, t: f64) -> DVec2 {
        self.from + self.by * t
    }

    /// A path that stays at one position.
    #[inline]
    pub fn resting_at(&self, from: DVec2) -> Self {
        Self { from, by: DVec2::ZERO, limit: 0.0, ..self.among(from.extent()) }
    }

    /// A position before the one at `t` by more than rounding error, but not before the start.
    pub fn just_before(&self, t: f64) -> DVec2 {
        let back = self.among(self.at(t).extent()).tolerance * JUST_BEFORE / self.by.extent();
        self.at((t - back).most(0.0))
    }

    /// Compares two times. They are equal if their positions are within the tolerance.
    #[inline]
    pub fn order(&self, a: f64, b: f64) -> Ordering {
        let speed = self.by.extent();
        let together = (a - b).abs() * speed <= self.among(a * speed).tolerance;
        match (together, a < b) {
            (true, _) => Ordering::Equal,
            (_, true) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }

    /// The bounds of all its positions, widened to cover rounding error.
    #[inline]
    pub fn bounds(&self) -> DAabb {
        let end = self.at(self.limit);
        let min = DVec2::new(self.from.x.least(end.x), self.from.y.least(end.y));
        let max = DVec2::new(self.from.x.most(end.x), self.from.y.most(end.y));
        DAabb { min, max }.grown(2.0 * self.among(end.extent()).tolerance)
    }
}

#[inline]
pub(crate) fn is_along_axis(direction: DVec2) -> bool {
    direction.x == 0.0 || direction.y == 0.0
}
