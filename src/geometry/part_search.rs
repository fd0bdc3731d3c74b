//! The region in which a shape's parts are searched for.

use std::cell::Cell;

use super::real::{DVec2, Real};
use super::{Aabb, DAabb};

/// A rotation's length differs from 1 by less than this, which bounds the relative error of a
/// radius in a rotated frame.
pub(super) const UNIT_ERROR: f64 = 1e-6;

/// How far a search for pairs of parts goes. A visitor may tighten the limits as it learns more.
pub(super) struct SearchLimits {
    /// The motion of the first shape.
    pub motion: DVec2,
    pub max_t: Cell<f64>,
    /// The widest gap of interest.
    pub margin: Cell<f64>,
}

impl SearchLimits {
    pub fn within(margin: f64) -> Self {
        Self { motion: DVec2::ZERO, max_t: Cell::new(0.0), margin: Cell::new(margin) }
    }

    pub fn along(motion: DVec2, max_t: f64) -> Self {
        Self { motion, max_t: Cell::new(max_t), margin: Cell::new(0.0) }
    }
}

/// A moving box, in the coordinates of the shape that is searched.
pub(super) struct PartSearch<'a> {
    pub start: DAabb,
    pub motion: DVec2,
    pub limits: &'a SearchLimits,
}

impl PartSearch<'_> {
    pub fn max_t(&self) -> f64 {
        self.limits.max_t.get()
    }

    pub fn width(&self) -> f64 {
        (self.start.max - self.start.min).extent()
    }

    fn widened(&self) -> DAabb {
        self.start.grown(self.limits.margin.get() * (1.0 + UNIT_ERROR))
    }

    /// What the box covers between two times.
    pub fn covered(&self, from: f64, to: f64) -> DAabb {
        let [from, to] = [from, to].map(|t| self.widened().moved(self.motion * t));
        DAabb::around([from.min, from.max, to.min, to.max])
    }

    /// Whether the box ever touches some bounds.
    #[inline]
    pub fn touches(&self, bounds: Aabb) -> bool {
        if self.motion != DVec2::ZERO {
            return self.span(bounds).is_some();
        }
        // The gap is measured in a straight line, or a wide margin would let in all that is near
        // the corners of its box.
        let DAabb { min, max } = DAabb::from(bounds).minus(self.start);
        let gap = DVec2::new(min.x.most(-max.x).most(0.0), min.y.most(-max.y).most(0.0));
        let margin = self.limits.margin.get() * (1.0 + UNIT_ERROR);
        gap.dot(gap) <= margin * margin
    }

    /// When the box first and last touches some bounds.
    #[inline]
    pub fn span(&self, bounds: Aabb) -> Option<(f64, f64)> {
        DAabb::from(bounds)
            .minus(self.widened())
            .crossed_by(self.motion, self.max_t())
            .map(Into::into)
    }
}
