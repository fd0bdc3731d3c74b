//! The moment at which a mover meets something, and which face it meets.
//!
//! This is where inner faces vanish. At a corner an impact keeps both faces. Impacts at the same
//! moment merge by keeping the widest face on each side of the path, which gives the outline of
//! their union. A face along a seam lies within that outline, so it is never the one kept.

use std::cmp::Ordering;

use super::path::{NOISE, Path, is_along_axis};
use crate::geometry::DVec2;
use crate::geometry::real::Real;

/// A path this close to parallel can sink into a wall by less than the tolerance, and so first
/// meet it at a seam. That is no tie between two faces.
const GLANCING: f64 = 1e-6;

/// The kinds of place at which two parts touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ContactFeature {
    Flat,
    /// Corner met corner, at the end of a flat face.
    Corner,
    /// Something round met a corner, or something else that is round.
    Arc,
}

/// A face that was met. `N` names its owner.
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
    pub spot: ContactFeature,
    pub name: N,
    pub part: u32,
}

impl<N: Copy + Ord> Face<N> {
    /// Settles a tie between faces that lie in line.
    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        (self.spot, self.name, self.part) < (other.spot, other.name, other.part)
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

    /// Takes a face for the left side (0) or the right (1), if the outline is wider with it.
    #[inline]
    pub(super) fn widen(&mut self, side: usize, new: &Face<N>, path: &Path) {
        let kept = &mut self.faces[side];
        let lean = path.by.cross(new.normal - kept.normal) * [1.0, -1.0][side];
        let is_parallel = lean.abs() <= path.by.extent() * NOISE;
        if if is_parallel { new.precedes(kept) } else { lean < 0.0 } {
            *kept = *new;
        }
    }

    /// The face that a cast reports: of two, the one that is nearer to facing y.
    #[inline]
    pub fn face(&self, path: &Path) -> &Face<N> {
        self.choose(path, |_, _| true)
    }

    /// The face to go on along. At a square corner that is the one across y. At any other it is
    /// the one that hinders less, so that a mover goes up a slope from its very foot.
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
        } else if (left.spot == ContactFeature::Arc) != (right.spot == ContactFeature::Arc) {
            right.spot == ContactFeature::Arc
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
