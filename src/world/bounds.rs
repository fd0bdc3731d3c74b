//! Bounds that follow a position without a look at the shape.

use crate::geometry::{Aabb, Rotation, Shape, Vec2, sum_up};

/// A turned shape's bounds about its origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach(Aabb);

#[inline]
pub(super) fn reach_of(shape: &Shape, rotation: Rotation) -> Reach {
    Reach(shape.turned_bounds(rotation))
}

impl Reach {
    /// Rounded outward, but only where the sum is inexact: boxes that touch stay apart.
    #[inline]
    pub fn bounds_at(self, Vec2 { x, y }: Vec2) -> Aabb {
        let Aabb { min, max } = self.0;
        Aabb::new([-sum_up(-x, -min.x), -sum_up(-y, -min.y)], [sum_up(x, max.x), sum_up(y, max.y)])
    }
}

/// The box grown by `margin` all round, rounded outward.
pub(super) fn grown(bounds: Aabb, margin: f32) -> Aabb {
    let margin = Reach(Aabb::new([-margin; 2], [margin; 2]));
    margin.bounds_at(bounds.min).union(margin.bounds_at(bounds.max))
}
