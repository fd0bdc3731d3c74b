//! Bounding boxes, rounded outward so that the broad phase never misses an overlapping pair.

use super::convex::{Convex, Core, box_corners, turn_box};
use super::real::Real;
use super::{Aabb, Pose, Rotation, Vec2};

/// The rounding error of rotating a point in `f32` is below this fraction of the largest coordinate
/// of its box.
const TURN_ERROR: f32 = 4.0 * f32::EPSILON;

impl Convex<'_> {
    /// The bounding box. It is exact if `f32` can represent its edges and the rotation is a
    /// multiple of a quarter turn.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let position = self.position.rounded();
        let mut radius = self.radius;
        let rounding = (self.position - position.into()).extent();
        if rounding > 0.0 {
            radius = sum_up(radius, (rounding as f32).next_up());
        }
        core_bounds(&self.core, radius, Pose::new(position, self.rotation))
    }
}

#[inline]
pub(super) fn core_bounds(core: &Core, radius: f32, Pose { position, rotation }: Pose) -> Aabb {
    outward(turned_bounds(core, radius, rotation), position, position)
}

#[inline(always)]
pub(super) fn turned_bounds(core: &Core, radius: f32, rotation: Rotation) -> Aabb {
    let corner = |&point: &Vec2| {
        let point = rotation.apply(point);
        Aabb::new(point, point)
    };
    let around =
        |points: &[Vec2]| points[1..].iter().map(corner).fold(corner(&points[0]), Aabb::union);
    let mut local = match core {
        &Core::Box(aabb) if rotation.keeps_axes() => turn_box(aabb, rotation),
        &Core::Box(aabb) => around(&box_corners(aabb)),
        Core::Point(point) => corner(point),
        Core::Segment(ends) => around(ends),
        Core::Polygon(points) => around(points),
    };
    if !rotation.keeps_axes() {
        let largest = (-local.min.x).most(-local.min.y).most(local.max.x).most(local.max.y);
        let error = Vec2::new(largest, largest) * TURN_ERROR;
        local = Aabb::new(local.min - error, local.max + error);
    }
    if radius > 0.0 {
        outward(local, Vec2::new(-radius, -radius), Vec2::new(radius, radius))
    } else {
        local
    }
}

/// Moves the lower and the upper edges, and rounds them outward.
#[inline(always)]
fn outward(Aabb { min, max }: Aabb, lower: Vec2, upper: Vec2) -> Aabb {
    Aabb::new(
        [0.0 - sum_up(-min.x, -lower.x), 0.0 - sum_up(-min.y, -lower.y)],
        [sum_up(max.x, upper.x), sum_up(max.y, upper.y)],
    )
}

/// The least `f32` that is not below `a + b`.
#[inline]
pub(crate) fn sum_up(a: f32, b: f32) -> f32 {
    let sum = a + b;
    // This is the Fast2Sum error test, done in both orders: subtracting the larger term from the
    // sum is exact.
    let rounded_down = (sum - a < b) | (sum - b < a);
    // A sum that was rounded is not zero, so its neighbor is one step away in the bits.
    let step = if sum < 0.0 { u32::MAX } else { 1 };
    f32::from_bits(sum.to_bits().wrapping_add(if rounded_down { step } else { 0 }))
}
