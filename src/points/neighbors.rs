//! The results of a detector's point search, which have directions in place of offsets.

use super::columns::{Detail, ResultItem};
use super::results::NeighborLists;
use crate::geometry::Vec2;
use crate::ids::BodyIndex;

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

impl ResultItem<f32, 2> for NearPair {
    const DETAIL: Detail = Detail::Direction;

    #[inline(always)]
    fn new(a: BodyIndex, b: BodyIndex, [x, y]: [f32; 2], distance: f32) -> Self {
        Self { a, b, direction: Vec2::new(x, y), distance }
    }
}

/// A point near another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// Which point it is.
    pub index: BodyIndex,
    /// A unit vector toward it. Two points that coincide get opposite directions along x.
    pub direction: Vec2,
    /// How far away it is.
    pub distance: f32,
}

impl ResultItem<f32, 2> for Neighbor {
    const DETAIL: Detail = Detail::Direction;

    #[inline(always)]
    fn new(_: BodyIndex, index: BodyIndex, [x, y]: [f32; 2], distance: f32) -> Self {
        Self { index, direction: Vec2::new(x, y), distance }
    }

    fn part_coincident(&mut self, own: BodyIndex) {
        if self.distance == 0.0 && self.index < own {
            self.direction = -self.direction;
        }
    }
}

/// Every point's neighbors, from [`Detector::neighbors`](crate::Detector::neighbors).
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a>(pub(crate) NeighborLists<'a, Neighbor>);

impl<'a> Neighbors<'a> {
    /// The neighbors of the point at this position; none if there is no such point.
    #[inline]
    pub fn of(&self, point: impl Into<usize>) -> &'a [Neighbor] {
        self.0.of(point)
    }

    /// Each point's neighbors, in the order of the points.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [Neighbor]> + use<'a> {
        self.0.iter()
    }
}
