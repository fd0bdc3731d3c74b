//! Axis-aligned boxes in `f64`.

use super::Aabb;
use super::real::{DVec2, Real, Vector};

/// An axis-aligned box in `f64`, for edges that `f32` would round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DAabb {
    pub min: DVec2,
    pub max: DVec2,
}

impl DAabb {
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let far = DVec2::new(f64::INFINITY, f64::INFINITY);
        points.into_iter().fold(Self { min: far, max: -far }, |Self { min, max }, point| Self {
            min: Vector::new(point.x.least(min.x), point.y.least(min.y)),
            max: Vector::new(point.x.most(max.x), point.y.most(max.y)),
        })
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - Vector::new(by, by), max: self.max + Vector::new(by, by) }
    }

    #[inline]
    pub fn moved(self, by: DVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// A box of no size.
    #[inline]
    pub const fn at(point: DVec2) -> Self {
        Self { min: point, max: point }
    }

    /// The Minkowski difference: the positions at which the other box meets this one.
    #[inline]
    pub fn minus(self, other: Self) -> Self {
        Self { min: self.min - other.max, max: self.max - other.min }
    }

    /// The Minkowski sum: all that the other box covers from positions in this one.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    /// Whether the boxes overlap or touch.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// Whether no part of the other box lies outside this one.
    #[inline]
    pub fn surrounds(self, other: Self) -> bool {
        (self.min.x <= other.min.x)
            & (self.min.y <= other.min.y)
            & (other.max.x <= self.max.x)
            & (other.max.y <= self.max.y)
    }

    /// Whether a point is inside or on an edge.
    #[inline]
    pub fn holds(self, point: DVec2) -> bool {
        self.touches(Self::at(point))
    }

    /// The slab test: the first and last time, from 0 to `limit`, at which a point that leaves the
    /// origin is in the box.
    #[inline]
    pub fn crossed_by(self, velocity: DVec2, limit: f64) -> Option<[f64; 2]> {
        let (Self { min, max }, mut first, mut last) = (self, 0.0, limit);
        for (low, high, speed) in [(min.x, max.x, velocity.x), (min.y, max.y, velocity.y)] {
            if speed != 0.0 {
                let (a, b) = (low / speed, high / speed);
                (first, last) = (a.least(b).most(first), a.most(b).least(last));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (first <= last).then_some([first, last])
    }

    #[inline]
    pub fn is_flat(self) -> bool {
        self.min.x == self.max.x || self.min.y == self.max.y
    }

    #[inline]
    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    #[inline]
    pub fn center(self) -> DVec2 {
        (self.min + self.max) * 0.5
    }

    /// The center of the intersection of two boxes.
    #[inline]
    pub fn shared_middle(self, other: Self) -> DVec2 {
        let min = Vector::new(self.min.x.most(other.min.x), self.min.y.most(other.min.y));
        (min + Vector::new(self.max.x.least(other.max.x), self.max.y.least(other.max.y))) * 0.5
    }

    /// The corners, winding from +x to +y.
    #[inline]
    pub fn corners(self) -> [DVec2; 4] {
        let Self { min, max } = self;
        [min, Vector::new(max.x, min.y), max, Vector::new(min.x, max.y)]
    }

    /// An `f32` box that holds it.
    #[inline]
    pub fn enclosing(self) -> Aabb {
        let (min, max) = (self.min.rounded(), self.max.rounded());
        Aabb::new([min.x.next_down(), min.y.next_down()], [max.x.next_up(), max.y.next_up()])
    }

    /// The largest magnitude of an edge.
    #[inline]
    pub fn scale(self) -> f64 {
        self.min.extent().most(self.max.extent())
    }
}

impl From<Aabb> for DAabb {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        Self { min: aabb.min.into(), max: aabb.max.into() }
    }
}
