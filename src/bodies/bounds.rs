//! Local-space bounding boxes, cached so that a moved body's AABB needs only additions and no
//! access to its shape.

use crate::geometry::{Aabb, Rotation, Shape, Vec2, sum_up};

/// The AABB of a rotated shape, relative to the body's position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalBounds(Aabb);

#[inline]
pub(crate) fn local_bounds_of(shape: &Shape, rotation: Rotation) -> LocalBounds {
    LocalBounds(match shape.as_circle() {
        Some(radius) => Aabb::new([0.0 - radius; 2], [radius + 0.0; 2]),
        None => shape.turned_bounds(rotation),
    })
}

impl LocalBounds {
    pub fn of_box(local: Aabb) -> Self {
        Self(local)
    }

    #[inline(always)]
    pub fn local(self) -> Aabb {
        self.0
    }

    /// The world-space AABB at a position. It is rounded outward only where the sum is inexact, so
    /// boxes that exactly touch do not come to overlap.
    #[inline]
    pub fn bounds_at(self, position: Vec2) -> Aabb {
        self.bounds_over(Aabb { min: position, max: position })
    }

    /// The AABB that holds the shape at every position within a box.
    #[inline(always)]
    pub fn bounds_over(self, Aabb { min: low, max: high }: Aabb) -> Aabb {
        let Aabb { min, max } = self.0;
        Aabb::new(
            [-sum_up(-low.x, -min.x), -sum_up(-low.y, -min.y)],
            [sum_up(high.x, max.x), sum_up(high.y, max.y)],
        )
    }
}

/// The box grown by `margin` all round, rounded outward.
#[inline(always)]
pub(crate) fn grown(bounds: Aabb, margin: f32) -> Aabb {
    LocalBounds(Aabb::new([-margin; 2], [margin; 2])).bounds_over(bounds)
}
