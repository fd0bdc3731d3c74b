//! Convex polygons, stored in a canonical form that does not depend on the order of the input.
//!
//! Hulls are built by Andrew's monotone chain, which needs only a sort and an orientation test.

use std::sync::Arc;

use super::quick_contact::QUICK_POINTS;
use super::real::DVec2;
use super::{Fault, Vec2};
use crate::sort::ShortSort;

pub(super) const MAX_CORNERS: usize = 256;

/// Strictly convex, turning from +x to +y, and starting at the lowest of the corners with the
/// greatest x.
#[derive(Clone, PartialEq)]
#[repr(C)]
pub(crate) struct Polygon {
    /// The number of corners, if there is padding. It comes first so that a shape can use this
    /// `Option`'s niche for its own tag, which makes a shape 24 bytes instead of 32.
    count: Option<u8>,
    /// Filled up to [`QUICK_POINTS`] with the first corner, so that kernels copy a fixed size.
    padded: Arc<[Vec2]>,
}

impl Polygon {
    /// The convex hull of valid points.
    pub fn around(mut points: Vec<Vec2>) -> Result<Self, Fault> {
        points.sort_short_by(|a, b| b.x.total_cmp(&a.x).then(b.y.total_cmp(&a.y)));
        let mut corners = half_hull(points.iter().copied());
        corners.extend(half_hull(points.iter().rev().copied()));
        let count = corners.len();
        if count < 3 {
            return Err(Fault::NoArea);
        }
        if count > MAX_CORNERS {
            return Err(Fault::TooMany("corners", MAX_CORNERS));
        }
        if corners[count - 1].x == corners[0].x {
            corners.rotate_right(1);
        }
        corners.resize(count.max(QUICK_POINTS), corners[0]);
        Ok(Self { padded: corners.into(), count: (count < QUICK_POINTS).then_some(count as u8) })
    }

    /// Its image under a flip or a quarter turn, which moves points exactly.
    pub fn flipped(&self, flip: &dyn Fn(Vec2) -> Vec2) -> Self {
        let mut corners: Vec<Vec2> = self.points().iter().map(|&point| flip(point)).collect();
        if flip(Vec2::X).cross(flip(Vec2::Y)) < 0.0 {
            corners.reverse();
        }
        let rank = |index: usize| (-corners[index].x, corners[index].y);
        let first =
            (1..corners.len()).fold(0, |best, i| if rank(i) < rank(best) { i } else { best });
        corners.rotate_left(first);
        corners.resize(self.padded.len(), corners[0]);
        Self { padded: corners.into(), count: self.count }
    }

    #[inline]
    pub fn points(&self) -> &[Vec2] {
        &self.padded[..self.count()]
    }

    /// The number of corners, read without following the pointer.
    #[inline]
    pub fn count(&self) -> usize {
        self.count.map_or(self.padded.len(), usize::from)
    }

    /// At least [`QUICK_POINTS`] points.
    #[inline]
    pub fn padded(&self) -> &[Vec2] {
        &self.padded
    }
}

/// The orientation test: positive if the path through the points turns from +x to +y, and zero if
/// they are collinear.
#[inline]
pub(super) fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    let [a, b, c] = [a, b, c].map(DVec2::from);
    (b - a).cross(c - b)
}

/// One side of the hull of sorted points, without its last corner.
fn half_hull(sorted: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
    let mut chain: Vec<Vec2> = Vec::new();
    for point in sorted {
        while matches!(chain[..], [.., a, b] if turn(a, b, point) <= 0.0) {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}
