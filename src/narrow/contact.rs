//! What the narrow phase finds for a pair of circles or boxes.

use crate::broad::Pair;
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

/// Two points that are closer than a given distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct NearPair {
    /// The lower index.
    pub a: BodyIndex,
    /// The higher index.
    pub b: BodyIndex,
    /// A unit vector from `a` to `b`; (1, 0) if they coincide.
    pub direction: Vec2,
    /// How far apart they are.
    pub distance: f32,
}

/// Lets one kernel write either kind of result.
pub(crate) trait PairResult: Copy + Send + Sync {
    /// Whether the measure is the distance between centers, rather than the depth.
    const IS_DISTANCE: bool;

    fn new(a: BodyIndex, b: BodyIndex, direction: Vec2, measure: f32) -> Self;
    fn bodies(&self) -> Pair;
}

macro_rules! impl_pair_result {
    ($type:ident { $direction:ident, $measure:ident }, $is_distance:literal) => {
        impl PairResult for $type {
            const IS_DISTANCE: bool = $is_distance;

            #[inline(always)]
            fn new(a: BodyIndex, b: BodyIndex, $direction: Vec2, $measure: f32) -> Self {
                Self { a, b, $direction, $measure }
            }

            #[inline(always)]
            fn bodies(&self) -> Pair {
                Pair { a: self.a, b: self.b }
            }
        }
    };
}
impl_pair_result!(Contact { normal, depth }, false);
impl_pair_result!(NearPair { direction, distance }, true);
