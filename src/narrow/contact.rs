//! What the narrow phase finds for a pair of circles or boxes.

use crate::geometry::Vec2;
use crate::ids::BodyIndex;

/// Two bodies that overlap. Moving `b` by `normal * depth` is the shortest move that parts them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct Contact {
    /// The lower index, or the body of the first set.
    pub a: BodyIndex,
    /// The higher index, or the body of the second set.
    pub b: BodyIndex,
    /// A unit vector from `a` to `b`; (1, 0) where every direction is as good.
    pub normal: Vec2,
    /// How far they overlap along the normal.
    pub depth: f32,
}
