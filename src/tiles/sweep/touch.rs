//! The moment at which a mover meets something, and which face it meets.
//!
//! This is where inner faces vanish. At a corner a touch keeps both faces. Touches at the same
//! moment merge by keeping the widest face on each side of the path, which gives the outline of
//! their union. A face along a seam lies within that outline, so it is never the one kept.

use std::cmp::Ordering;

use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise, Side, Sides};

/// Lengths below this share of the largest coordinate are the noise of `f64`. It is four
/// million times finer than `f32` can express, so it is no margin that a caller could see.
const SLACK: f64 = 64.0 * f64::EPSILON;

/// A path this close to parallel can sink into a wall by less than the slack, and so first meet it
/// at a seam. That is no tie between x and y.
const GLANCING: f64 = 1e-6;

/// A straight move: the positions `from + by * t`, for `t` up to `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub from: Precise,
    pub by: Precise,
    pub limit: f64,
    /// Things this close are in the same place.
    pub slack: f64,
}

impl Path {
    /// `size` is how far the mover reaches from its position.
    #[inline]
    pub fn new(from: Precise, by: Precise, limit: f64, size: f64) -> Self {
        Self { from, by, limit, slack: (from.extent() + size) * SLACK }
    }

    /// The same path, allowing for the noise in coordinates this large.
    #[inline]
    pub fn among(&self, scale: f64) -> Self {
        Self { slack: self.slack + scale * SLACK, ..*self }
    }

    #[inline]
    pub fn at(&self, t: f64) -> Precise {
        self.from + self.by * t
    }

    /// Which of two moments comes first, if they can be told apart.
    #[inline]
    pub fn order(&self, a: f64, b: f64) -> Ordering {
        let speed = self.by.extent();
        let together = (a - b).abs() * speed <= self.among(a * speed).slack;
        if together { Ordering::Equal } else { a.total_cmp(&b) }
    }

    /// All that a mover with these bounds about its position can reach.
    #[inline]
    pub fn cover(&self, bounds: Extent) -> Extent {
        let ends = Extent::around([self.from, self.at(self.limit)]);
        let slack = self.among(ends.scale()).slack;
        Extent { min: ends.min + bounds.min, max: ends.max + bounds.max }.grown(2.0 * slack)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spot {
    Flat,
    /// Corner met corner, at the end of a flat face.
    Corner,
    Rounded,
}

/// A face that was met. `N` names its owner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face<N> {
    /// A unit vector out of the owner.
    pub normal: Precise,
    /// Where the mover is. Exact along the normal, if that is an axis.
    pub position: Precise,
    /// Where the two touch.
    pub point: Precise,
    pub spot: Spot,
    pub name: N,
}

impl Face<()> {
    #[inline]
    pub fn flat(normal: Precise, position: Precise) -> Self {
        Self { normal, position, point: position, spot: Spot::Flat, name: () }
    }

    #[inline]
    pub fn at_corner(normal: Precise, position: Precise) -> Self {
        Self { spot: Spot::Corner, ..Self::flat(normal, position) }
    }

    pub fn rounded(normal: Precise, position: Precise) -> Self {
        Self { spot: Spot::Rounded, ..Self::flat(normal, position) }
    }

    #[inline]
    pub fn named<N>(self, name: N) -> Face<N> {
        let Self { normal, position, point, spot, name: () } = self;
        Face { normal, position, point, spot, name }
    }

    /// A slanted face belongs to both sides that it leans toward, and a curve to the nearer.
    fn is_on(&self, sides: Sides) -> bool {
        if self.spot == Spot::Rounded {
            return sides.contains(Side::facing(self.normal.rounded()));
        }
        sides.iter().any(|side| self.normal.dot(side.normal().into()) > SLACK)
    }
}

#[inline]
pub(crate) fn is_along_axis(direction: Precise) -> bool {
    direction.x == 0.0 || direction.y == 0.0
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch<N> {
    pub t: f64,
    /// The faces to the left and to the right of the path. They differ only at a corner.
    pub faces: [Face<N>; 2],
}

impl Touch<()> {
    #[inline]
    pub fn on(face: Face<()>, t: f64) -> Self {
        Self { t, faces: [face; 2] }
    }

    #[inline]
    pub fn named<N: Copy>(self, name: N) -> Touch<N> {
        Touch { t: self.t, faces: [self.faces[0].named(name), self.faces[1].named(name)] }
    }

    /// What is left of the touch if only some sides are solid.
    #[inline]
    pub fn on_sides(self, sides: Sides) -> Option<Self> {
        if sides == Sides::ALL {
            return Some(self);
        }
        match self.faces.map(|face| face.is_on(sides)) {
            [true, true] => Some(self),
            [true, false] => Some(Self::on(self.faces[0], self.t)),
            [false, true] => Some(Self::on(self.faces[1], self.t)),
            [false, false] => None,
        }
    }
}

impl<N: Copy + Ord> Touch<N> {
    /// Keeps the earlier of two touches, or their union if they are at the same moment.
    #[inline]
    pub fn merge_into(self, first: &mut Option<Self>, path: &Path) {
        let Some(first) = first else {
            *first = Some(self);
            return;
        };
        match path.order(self.t, first.t) {
            Ordering::Less => *first = self,
            Ordering::Equal => first.widen(&self, path),
            Ordering::Greater => {}
        }
    }

    fn widen(&mut self, other: &Self, path: &Path) {
        self.t = self.t.least(other.t);
        for (side, toward) in [(0, 1.0), (1, -1.0)] {
            let (kept, new) = (&mut self.faces[side], &other.faces[side]);
            let lean = path.by.cross(new.normal - kept.normal) * toward;
            let parallel = lean.abs() <= path.by.extent() * SLACK;
            if if parallel { (new.spot, new.name) < (kept.spot, kept.name) } else { lean < 0.0 } {
                *kept = *new;
            }
        }
    }

    /// The face that counts as hit. At a square corner that is the one across y. At any other it
    /// is the one that hinders less, so that a mover goes up a slope from its very foot.
    #[inline]
    pub fn face(&self, path: &Path) -> &Face<N> {
        let [left, right] = &self.faces;
        let left_wins = if left.normal == right.normal {
            (left.spot, left.name) <= (right.spot, right.name)
        } else if (left.spot == Spot::Rounded) != (right.spot == Spot::Rounded) {
            right.spot == Spot::Rounded
        } else if is_along_axis(left.normal)
            && is_along_axis(right.normal)
            && path.by.x.abs() > path.by.y.abs() * GLANCING
        {
            left.normal.x == 0.0
        } else {
            left.normal.dot(path.by) >= right.normal.dot(path.by)
        };
        if left_wins { left } else { right }
    }
}
