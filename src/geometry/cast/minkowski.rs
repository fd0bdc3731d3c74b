//! The Minkowski difference of two convex parts: the positions at which one overlaps the other.
//!
//! It is a rounded convex polygon. A path enters a box by the slab test, and any other polygon by
//! the face that spans it.

use smallvec::SmallVec;

use super::impact::Spot;
use super::part::Part;
use super::path::Path;
use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise};

/// A side of the polygon, and the corner at which it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub start: Precise,
    /// Zero only if the polygon is a single point.
    pub run: Precise,
    pub length: f64,
}

impl Edge {
    /// A unit vector out of the polygon.
    pub fn normal(&self) -> Precise {
        self.run.outward() / self.length
    }

    /// The distance in front of the edge's line, times its length. Unlike the distance itself,
    /// this is exactly zero for a point on the line.
    fn height(&self, point: Precise) -> f64 {
        self.run.outward().dot(point - self.start)
    }

    fn is_beside(&self, point: Precise) -> bool {
        let along = self.run.dot(point - self.start);
        self.length > 0.0 && 0.0 <= along && along <= self.run.dot(self.run)
    }
}

pub(super) type Edges = SmallVec<[Edge; 12]>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct MinkowskiDifference<'a> {
    /// The bounds of the polygon, without the radius.
    pub core: Extent,
    pub radius: f64,
    /// Turning from +x to +y. There are none if the polygon fills its bounds.
    pub edges: &'a [Edge],
}

/// Where a path goes in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub t: f64,
    /// Exact along the normal, if that is an axis.
    pub position: Precise,
    /// Of the faces to the left and to the right of the path. They differ only at a corner.
    pub normals: [Precise; 2],
    pub spot: Spot,
}

impl Entry {
    #[inline]
    pub(super) fn new(t: f64, position: Precise, normal: Precise, spot: Spot) -> Self {
        Self { t, position, normals: [normal; 2], spot }
    }
}

impl<'a> MinkowskiDifference<'a> {
    /// `mover` is relative to its position. The edges are written to `room`.
    #[inline(always)]
    pub(super) fn new(mover: &Part, target: &Part, room: &'a mut Edges) -> Self {
        let edges: &[Edge] = if mover.has_box_core() && target.has_box_core() {
            &[]
        } else {
            mover.with_corners(|own| target.with_corners(|other| merge_edges(own, other, room)));
            room
        };
        Self { core: target.core.minus(mover.core), radius: mover.radius + target.radius, edges }
    }

    #[inline]
    pub fn bounds(&self) -> Extent {
        self.core.grown(self.radius)
    }

    /// Lends its edges, those of a box too.
    pub fn with_edges<T>(&self, read: impl FnOnce(&[Edge]) -> T) -> T {
        if !self.edges.is_empty() {
            return read(self.edges);
        }
        let mut edges = Edges::new();
        merge_edges(&[Precise::ZERO], &self.core.corners(), &mut edges);
        read(&edges)
    }

    /// Whether the parts overlap by more than a depth, with the mover at a position.
    #[inline]
    pub fn contains(&self, point: Precise, depth: f64) -> bool {
        let radius = self.radius - depth;
        let (below, above) = (self.core.min - point, point - self.core.max);
        let outside = Precise::new(below.x.most(above.x), below.y.most(above.y));
        if outside.x.most(outside.y) >= radius {
            return false;
        }
        if self.edges.is_empty() {
            return outside.x.least(outside.y) <= 0.0 || outside.dot(outside) < radius * radius;
        }
        self.polygon_contains(point, radius)
    }

    fn polygon_contains(&self, point: Precise, radius: f64) -> bool {
        let mut is_in_core = true;
        for edge in self.edges {
            let height = edge.height(point);
            if height >= radius * edge.length {
                return false;
            }
            is_in_core &= height < 0.0;
        }
        let within_radius = |edge: &Edge| {
            let offset = point - edge.start;
            offset.dot(offset) < radius * radius || edge.height(point) >= 0.0 && edge.is_beside(point)
        };
        is_in_core || self.edges.iter().any(within_radius)
    }

    /// The direction and the length of the shortest way out from a point inside.
    pub fn penetration(&self, point: Precise) -> (Precise, f64) {
        let mut best = (Precise::new(1.0, 0.0), f64::INFINITY);
        self.with_edges(|edges| {
            // Along any direction, the way out ends past the corner that reaches farthest.
            let mut try_way = |normal: Precise| {
                let heights = edges.iter().map(|edge| normal.dot(edge.start - point));
                let depth = heights.fold(f64::NEG_INFINITY, Real::most) + self.radius;
                if (depth, -normal.x) < (best.1, -best.0.x) {
                    best = (normal, depth);
                }
            };
            try_way(Precise::new(1.0, 0.0));
            for edge in edges {
                if edge.length > 0.0 {
                    try_way(edge.normal());
                }
                let offset = point - edge.start;
                if self.radius > 0.0 && offset.length() > 0.0 {
                    try_way(offset / offset.length());
                }
            }
        });
        best
    }

    /// Where a path goes in, up to its limit. One that starts inside or only grazes does not.
    #[inline(always)]
    pub(super) fn entry(&self, path: &Path) -> Option<Entry> {
        let entry = if !self.edges.is_empty() {
            self.enter_polygon(path)
        } else if self.radius == 0.0 {
            enter_box(self.core, path)
        } else {
            self.enter_rounded_box(path)
        };
        entry.filter(|entry| path.order(entry.t, path.limit).is_le())
    }

    #[inline]
    fn enter_rounded_box(&self, path: &Path) -> Option<Entry> {
        let Extent { min, max } = self.core;
        if min == max {
            return enter_circle(min, self.radius, path);
        }
        // A path that meets the bounds in a corner can go in only through that corner's circle.
        let outer = enter_box(self.bounds(), path);
        let point = match outer {
            Some(outer) => outer.position,
            None if self.bounds().holds(path.from) => path.from,
            None => return None,
        };
        let nearest = Precise::new(point.x.most(min.x).least(max.x), point.y.most(min.y).least(max.y));
        let off = point - nearest;
        if off.x.abs().least(off.y.abs()) > path.tolerance {
            return enter_circle(nearest, self.radius, path);
        }
        outer
    }

    fn enter_polygon(&self, path: &Path) -> Option<Entry> {
        let (edges, speed, tolerance) = (self.edges, path.by.length(), path.tolerance);
        let (right, left) = flanks(edges, self.radius, path, speed);
        if !(right < -tolerance && left > tolerance) {
            return None;
        }
        let closing = |edge: &Edge| -edge.run.outward().dot(path.by);
        let is_left_behind = |edge: &Edge| {
            closing(edge) < 0.0 && edge.height(path.from) >= self.radius * edge.length
        };
        if edges.iter().any(is_left_behind) {
            return None;
        }
        let mut facing = edges.iter().enumerate().filter(|(_, edge)| closing(edge) > 0.0);
        if self.radius > 0.0 {
            return facing.find_map(|(_, edge)| self.enter_face(edge, path)).or_else(|| {
                let arcs = edges.iter().filter_map(|edge| enter_circle(edge.start, self.radius, path));
                let first = arcs.reduce(|a, b| if b.t < a.t { b } else { a });
                first.filter(|_| !self.contains(path.from, tolerance))
            });
        }
        // The faces that look toward the mover run from its left to its right.
        let after = |index: usize| edges.get(index + 1).unwrap_or(&edges[0]);
        let (index, edge, [start_aside, end_aside]) = facing.find_map(|(index, edge)| {
            let ends = [edge.start, after(index).start].map(|end| path.by.cross(end - path.from));
            let spans = ends[0] >= -tolerance * speed && ends[1] <= tolerance * speed;
            spans.then_some((index, edge, ends))
        })?;
        let (left_face, right_face) = if start_aside <= tolerance * speed {
            (edge_before(edges, index), edge)
        } else if end_aside >= -tolerance * speed {
            (edge, after(index))
        } else {
            return self.enter_face(edge, path);
        };
        let position = right_face.start;
        let ahead = path.by.dot(position - path.from) / speed;
        if ahead < -tolerance {
            // Sliding almost along a face can start past its corner, and still head into it.
            return edge.is_beside(path.from).then(|| self.enter_face(edge, path)).flatten();
        }
        let normals = [left_face.normal(), right_face.normal()];
        Some(Entry { t: ahead.most(0.0) / speed, position, normals, spot: Spot::Corner })
    }

    fn enter_face(&self, edge: &Edge, path: &Path) -> Option<Entry> {
        let clearance = edge.height(path.from) - self.radius * edge.length;
        let tolerance = path.tolerance * edge.length;
        if clearance < -tolerance {
            return None;
        }
        let t = clearance.most(0.0) / -edge.run.outward().dot(path.by);
        let mut position = path.at(t);
        let along = edge.run.dot(position - edge.start);
        if self.radius > 0.0 && !(-tolerance..=edge.run.dot(edge.run) + tolerance).contains(&along) {
            return None;
        }
        let normal = edge.normal();
        let on_face = edge.start + normal * self.radius;
        if normal.x == 0.0 {
            position.y = on_face.y;
        } else if normal.y == 0.0 {
            position.x = on_face.x;
        }
        Some(Entry::new(t, position, normal, Spot::Flat))
    }
}

/// The edges of `target` and of the mirror image of `mover`, in order of their angle from +x.
fn merge_edges(mover: &[Precise], target: &[Precise], edges: &mut Edges) {
    let mut rims = [Rim::new(target, 1.0), Rim::new(mover, -1.0)];
    let in_second_half = |run: Precise| run.y < 0.0 || run.y == 0.0 && run.x < 0.0;
    edges.clear();
    loop {
        let start = rims[0].corner + rims[1].corner;
        let (next, run) = match (rims[0].run, rims[1].run) {
            (Some(a), Some(b)) => match (in_second_half(a), in_second_half(b)) {
                (false, true) => (0, a),
                (true, false) => (1, b),
                _ if a.cross(b) >= 0.0 => (0, a),
                _ => (1, b),
            },
            (Some(a), None) => (0, a),
            (None, Some(b)) => (1, b),
            (None, None) if edges.is_empty() => (0, Precise::ZERO),
            (None, None) => return,
        };
        edges.push(Edge { start, run, length: run.length() });
        rims[next].advance();
    }
}

/// A walk once around a convex outline, from its lowest corner, past any repeated ones.
struct Rim<'a> {
    corners: &'a [Precise],
    sign: f64,
    corner: Precise,
    /// To the next corner, which is at `index`.
    run: Option<Precise>,
    index: usize,
    steps_left: usize,
}

impl<'a> Rim<'a> {
    #[inline]
    fn new(corners: &'a [Precise], sign: f64) -> Self {
        let rank = |index: usize| (corners[index].y * sign, corners[index].x * sign);
        let index = (1..corners.len()).fold(0, |low, i| if rank(i) < rank(low) { i } else { low });
        let steps_left = corners.len();
        let mut rim = Self { corners, sign, corner: Precise::ZERO, run: None, index, steps_left };
        rim.advance();
        rim
    }

    #[inline]
    fn advance(&mut self) {
        (self.corner, self.run) = (self.corners[self.index] * self.sign, None);
        while self.run.is_none() && self.steps_left > 0 {
            self.steps_left -= 1;
            self.index = if self.index + 1 < self.corners.len() { self.index + 1 } else { 0 };
            let run = self.corners[self.index] * self.sign - self.corner;
            self.run = (run != Precise::ZERO).then_some(run);
        }
    }
}

pub(super) fn edge_before(edges: &[Edge], index: usize) -> &Edge {
    &edges[index.checked_sub(1).unwrap_or(edges.len() - 1)]
}

/// How far a rounded polygon reaches to the right (below zero) and to the left of a path.
pub(super) fn flanks(edges: &[Edge], radius: f64, path: &Path, speed: f64) -> (f64, f64) {
    let asides = edges.iter().map(|edge| path.by.cross(edge.start - path.from));
    let (right, left) = asides.fold((f64::INFINITY, f64::NEG_INFINITY), |span, aside| {
        (aside.least(span.0), aside.most(span.1))
    });
    (right / speed - radius, left / speed + radius)
}

#[inline]
pub(super) fn enter_circle(center: Precise, radius: f64, path: &Path) -> Option<Entry> {
    // Working from the distance to the side avoids the cancellation in the quadratic formula.
    // Each length here is times the speed.
    let (offset, by) = (center - path.from, path.by);
    let (ahead, aside, speed_squared) = (by.dot(offset), by.cross(offset), by.dot(by));
    let inner = radius - path.tolerance.least(radius * 0.5);
    if ahead <= 0.0 || aside * aside >= inner * inner * speed_squared {
        return None;
    }
    let widest = radius * speed_squared.sqrt();
    let short = ((widest - aside) * (widest + aside)).most(0.0).sqrt();
    let way_out = (by.outward() * aside - by * short) / speed_squared;
    let (t, normal) = ((ahead - short) / speed_squared, way_out / radius);
    let is_outside = t * normal.dot(by) <= path.tolerance;
    is_outside.then(|| Entry::new(t.most(0.0), center + way_out, normal, Spot::Arc))
}

/// When a path is between two parallel faces.
struct Slab {
    enter: f64,
    leave: f64,
    /// The coordinate of the face by which it enters.
    face: f64,
}

impl Slab {
    #[inline(always)]
    fn crossed(min: f64, max: f64, from: f64, by: f64, tolerance: f64) -> Option<Self> {
        if by == 0.0 {
            let always = Self { enter: f64::NEG_INFINITY, leave: f64::INFINITY, face: from };
            return (min + tolerance < from && from < max - tolerance).then_some(always);
        }
        let (face, back) = if by > 0.0 { (min, max) } else { (max, min) };
        Some(Self { enter: (face - from) / by, leave: (back - from) / by, face })
    }
}

#[inline(always)]
fn enter_box(Extent { min, max }: Extent, path: &Path) -> Option<Entry> {
    let Path { from, by, tolerance, .. } = *path;
    let x = Slab::crossed(min.x, max.x, from.x, by.x, tolerance)?;
    let y = Slab::crossed(min.y, max.y, from.y, by.y, tolerance)?;
    // Each difference of times, by a speed, is a distance along an axis.
    let speed = Precise::new(by.x.abs(), by.y.abs());
    let is_outside = x.enter * speed.x >= -tolerance || y.enter * speed.y >= -tolerance;
    if !is_outside || x.leave.least(y.leave) <= 0.0 {
        return None;
    }
    let t = x.enter.most(y.enter).most(0.0);
    let across_x = Precise::new(-by.x.signum(), 0.0);
    let across_y = Precise::new(0.0, -by.y.signum());
    if by.x != 0.0 && by.y != 0.0 {
        if ((y.leave - x.enter) * speed.y).least((x.leave - y.enter) * speed.x) <= tolerance {
            return None;
        }
        if ((x.enter - y.enter) * speed.y).most((y.enter - x.enter) * speed.x) <= tolerance {
            let normals = if by.x * by.y > 0.0 { [across_x, across_y] } else { [across_y, across_x] };
            let position = Precise::new(x.face, y.face);
            return Some(Entry { t, position, normals, spot: Spot::Corner });
        }
    }
    Some(if x.enter > y.enter {
        Entry::new(t, Precise::new(x.face, from.y + by.y * t), across_x, Spot::Flat)
    } else {
        Entry::new(t, Precise::new(from.x + by.x * t, y.face), across_y, Spot::Flat)
    })
}
