//! The time of impact, and the choice of the face that is hit.
//!
//! This is what prevents ghost collisions with the inner faces between adjacent solids. At a
//! corner, an impact keeps both faces. Simultaneous impacts merge by keeping the outermost face on
//! each side of the path, which gives the outline of their union. A face along a seam lies within
//! that outline, so it is never kept.

use std::cmp::Ordering;

use super::path::{NOISE, Path, is_along_axis};
use crate::geometry::DVec2;
use crate::geometry::real::Real;

/// A path this close to parallel with a wall can sink into it by less than the tolerance, and so
/// first hit it at a seam. Such a hit is not treated as a tie between two faces.
const GLANCING: f64 = 1e-6;

/// The kinds of place at which two parts touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ContactFeature {
    Flat,
    /// Corner met corner, at the end of a flat face.
    Corner,
    /// A rounded part met a corner or another rounded part.
    Arc,
}

/// A face that was hit. `N` identifies the solid that owns it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face<N> {
    /// A unit vector out of the owner.
    pub normal: DVec2,
    /// Where the mover is. Exact along the normal, if that is an axis.
    pub position: DVec2,
    /// Where the two touch.
    pub point: DVec2,
    /// The size of the bumps that the surface is made of: a mask's pixels, or else zero.
    pub roughness: f32,
    pub feature: ContactFeature,
    pub name: N,
    pub part: u32,
}

impl<N: Copy + Ord> Face<N> {
    /// Breaks a tie between collinear faces.
    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        (self.feature, self.name, self.part) < (other.feature, other.name, other.part)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact<N> {
    pub t: f64,
    /// The faces to the left and to the right of the path. They differ only at a corner.
    pub faces: [Face<N>; 2],
}

impl<N: Copy + Ord> Impact<N> {
    /// Keeps the earlier of two impacts, or their union if they are at the same moment.
    #[inline]
    pub fn merge_into(&self, first: &mut Option<Self>, path: &Path) {
        match first.as_mut().map(|first| (path.order(self.t, first.t), first)) {
            Some((Ordering::Greater, _)) => {}
            Some((Ordering::Equal, first)) => {
                first.t = first.t.least(self.t);
                (0..2).for_each(|side| first.widen(side, &self.faces[side], path));
            }
            _ => *first = Some(*self),
        }
    }

    /// Replaces the face on the left (0) or the right (1) of the path, if the new one makes the
    /// outline wider.
    #[inline]
    pub(super) fn widen(&mut self, side: usize, new: &Face<N>, path: &Path) {
        let kept = &mut self.faces[side];
        let lean = path.by.cross(new.normal - kept.normal) * [1.0, -1.0][side];
        let is_parallel = lean.abs() <= path.by.extent() * NOISE;
        if if is_parallel { new.precedes(kept) } else { lean < 0.0 } {
            *kept = *new;
        }
    }

    /// The face that a cast reports. At a corner, it is the one whose normal is closer to the y
    /// axis.
    #[inline]
    pub fn face(&self, path: &Path) -> &Face<N> {
        self.choose(path, |_, _| true)
    }

    /// The face to slide along. At an axis-aligned corner it is the one whose normal is along y. At
    /// any other it is the one that opposes the motion less, so that a mover climbs a slope from
    /// its very foot.
    #[inline]
    pub fn sliding_face(&self, path: &Path) -> &Face<N> {
        self.choose(path, |left, right| is_along_axis(left) && is_along_axis(right))
    }

    #[inline]
    fn choose(&self, path: &Path, prefers_y: impl Fn(DVec2, DVec2) -> bool) -> &Face<N> {
        let [left, right] = &self.faces;
        let [left_closing, right_closing] = [left, right].map(|face| -face.normal.dot(path.by));
        let left_wins = if left.normal == right.normal {
            !right.precedes(left)
        } else if (left.feature == ContactFeature::Arc) != (right.feature == ContactFeature::Arc) {
            right.feature == ContactFeature::Arc
        } else if prefers_y(left.normal, right.normal)
            && left_closing.least(right_closing) > path.by.extent() * GLANCING
        {
            left.normal.y.abs() >= right.normal.y.abs()
        } else {
            left_closing <= right_closing
        };
        if left_wins { left } else { right }
    }
}
