//! The outline of the Minkowski difference of two convex polygons, made by merging their edges in
//! order of angle. That takes linear time, where the convex hull of all the sums would not.

use smallvec::{Array, SmallVec};

use crate::geometry::{DAabb, DVec2, Shape};

/// A side of a polygon, and the corner at which it starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub start: DVec2,
    /// The vector to the next corner. It is zero only if the polygon is a single point.
    pub run: DVec2,
    pub length: f64,
}

impl Edge {
    /// A unit vector out of the polygon.
    pub fn normal(&self) -> DVec2 {
        self.run.outward() / self.length
    }

    /// The distance in front of the edge's line, times its length. Unlike the distance itself,
    /// this is exactly zero for a point on the line.
    #[inline]
    pub(super) fn height(&self, point: DVec2) -> f64 {
        self.run.outward().dot(point - self.start)
    }

    /// Whether a point's projection onto the edge's line falls within the edge.
    #[inline]
    pub(super) fn is_beside(&self, point: DVec2) -> bool {
        let along = self.run.dot(point - self.start);
        self.length > 0.0 && 0.0 <= along && along <= self.run.dot(self.run)
    }
}

/// A buffer that holds the edges of any two parts without allocating.
pub(super) type EdgeBuffer = SmallVec<[Edge; 2 * Shape::MAX_CONVEX_POINTS]>;

/// The edges of `target` and of the mirror image of `mover`, in order of their angle from +x.
pub(super) fn merge_edges<A: Array<Item = Edge>>(
    mover: &[DVec2],
    target: &[DVec2],
    edges: &mut SmallVec<A>,
) {
    let (mut a, mut b) = (EdgeWalk::new(target, 1.0), EdgeWalk::new(mover, -1.0));
    loop {
        let start = a.corner + b.corner;
        let takes_a = a.range < b.range || a.range == b.range && a.run.cross(b.run) >= 0.0;
        let run = if takes_a { a.run } else { b.run };
        edges.push(Edge { start, run, length: run.length() });
        if takes_a {
            a.advance();
        } else {
            b.advance();
        }
        if (a.range, b.range) == (AngleRange::Done, AngleRange::Done) {
            return;
        }
    }
}

/// What [`merge_edges`] gives for a mover that is a box, in a third of the time. Most movers and
/// all rays are boxes here, since a circle's core is a box of no size.
pub(super) fn merge_with_box(mover: DAabb, target: &[DVec2], edges: &mut EdgeBuffer) {
    let (corners, size) = (DAabb { min: -mover.max, max: -mover.min }.corners(), mover.size());
    let sides = [(1.0, 0.0, size.x), (0.0, 1.0, size.y), (-1.0, 0.0, size.x), (0.0, -1.0, size.y)];
    let (mut walk, mut done) = (EdgeWalk::new(target, 1.0), 0);
    loop {
        // The number of the box's sides whose angles are below that of the target's next edge.
        let DVec2 { x, y } = walk.run;
        let due = match walk.range {
            AngleRange::FirstHalf => usize::from(y > 0.0) + usize::from(x < 0.0),
            AngleRange::SecondHalf => 2 + usize::from(y < 0.0) + usize::from(x > 0.0),
            AngleRange::Done => 4,
        };
        while done < due {
            let (x, y, length) = sides[done];
            if length > 0.0 {
                let (start, run) = (walk.corner + corners[done], DVec2::new(x, y) * length);
                edges.push(Edge { start, run, length });
            }
            done += 1;
        }
        if walk.range == AngleRange::Done {
            return;
        }
        let (start, run) = (walk.corner + corners[done % 4], walk.run);
        edges.push(Edge { start, run, length: run.length() });
        walk.advance();
    }
}

/// Which half of the circle an edge's direction lies in. The variants sort in order of angle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AngleRange {
    FirstHalf,
    SecondHalf,
    Done,
}

/// A walk once around a convex outline, from its lowest corner, past any repeated ones.
struct EdgeWalk<'a> {
    corners: &'a [DVec2],
    /// Minus one mirrors the outline.
    sign: f64,
    corner: DVec2,
    /// The vector to the next corner, which is at `index`. It is zero once the walk is done.
    run: DVec2,
    range: AngleRange,
    index: usize,
    steps_left: usize,
}

impl<'a> EdgeWalk<'a> {
    #[inline(always)]
    fn new(corners: &'a [DVec2], sign: f64) -> Self {
        let (mut index, mut lowest) = (0, corners[0] * sign);
        for (at, corner) in corners.iter().map(|&corner| corner * sign).enumerate().skip(1) {
            if (corner.y < lowest.y) | (corner.y == lowest.y) & (corner.x < lowest.x) {
                (index, lowest) = (at, corner);
            }
        }
        let (run, range, steps_left) = (DVec2::ZERO, AngleRange::Done, corners.len());
        let mut walk = Self { corners, sign, corner: lowest, run, range, index, steps_left };
        walk.advance();
        walk
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.corner = self.corners[self.index] * self.sign;
        while self.steps_left > 0 {
            self.steps_left -= 1;
            self.index = if self.index + 1 < self.corners.len() { self.index + 1 } else { 0 };
            self.run = self.corners[self.index] * self.sign - self.corner;
            let lead = if self.run.y == 0.0 { self.run.x } else { self.run.y };
            if lead != 0.0 {
                self.range =
                    if lead < 0.0 { AngleRange::SecondHalf } else { AngleRange::FirstHalf };
                return;
            }
        }
        (self.run, self.range) = (DVec2::ZERO, AngleRange::Done);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Rotation, ShapeView, Vec2};
    use crate::hash::digest;

    #[test]
    fn a_box_merges_as_its_corners_do() {
        for seed in 0..2000 {
            // Small whole numbers give many flat boxes, and many edges along the axes.
            let number = |stream: u32| (digest([seed, stream, 0]) % 5) as f32;
            let point = |at: u32| Vec2::new(number(2 * at), number(2 * at + 1));
            let hull = Shape::convex_hull((0..5).map(point));
            let ends = [
                point(0),
                point(0) + Rotation::from_degrees(number(20) * 50.0 + 10.0).apply(Vec2::X),
            ];
            let corners = match hull.as_ref().map(Shape::view) {
                Ok(ShapeView::Polygon(corners)) if seed % 4 > 0 => corners,
                _ => &ends,
            };
            let target = Vec::from_iter(corners.iter().map(|&corner| DVec2::from(corner)));
            let mover = DAabb::around([point(6).into(), point(7).into()]);
            let (mut quick, mut plain) = (EdgeBuffer::new(), EdgeBuffer::new());
            merge_with_box(mover, &target, &mut quick);
            merge_edges(&mover.corners(), &target, &mut plain);
            assert_eq!(quick, plain, "seed {seed}");
        }
    }
}
