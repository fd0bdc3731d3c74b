//! The Minkowski difference of two convex parts: the positions at which one overlaps the other.
//!
//! It is a rounded convex polygon, and building it turns a shape cast into a ray cast with a
//! closed-form answer. A ray enters a box by the slab test, and any other polygon through the front
//! face whose ends lie on either side of the ray.

use smallvec::SmallVec;

use super::edges::{Edge, EdgeBuffer, merge_edges, merge_with_box};
use super::impact::ContactFeature;
use super::part::ConvexPart;
use super::path::Path;
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2};

/// A path that ends this many tolerances short of a face cannot tie with one that ends on it.
const CLEAR_MISS: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct MinkowskiDifference<'a> {
    /// The bounds of the polygon, without the radius.
    pub core: DAabb,
    pub radius: f64,
    /// The edges, winding from +x to +y. Empty if the polygon is the box `core`.
    pub edges: &'a [Edge],
}

/// Where a path enters a Minkowski difference.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub t: f64,
    /// The mover's position. It is exact along the normal, if that is an axis.
    pub position: DVec2,
    /// The normals of the faces to the left and to the right of the path. They differ only at a
    /// corner.
    pub normals: [DVec2; 2],
    pub feature: ContactFeature,
}

impl Crossing {
    #[inline]
    pub(super) fn new(t: f64, position: DVec2, normal: DVec2, feature: ContactFeature) -> Self {
        Self { t, position, normals: [normal; 2], feature }
    }
}

impl<'a> MinkowskiDifference<'a> {
    /// `mover` is relative to its position. The edges are written to `buffer`, which must be empty.
    #[inline(always)]
    pub(super) fn new(mover: &ConvexPart, target: &ConvexPart, buffer: &'a mut EdgeBuffer) -> Self {
        if !mover.has_box_core() {
            mover.with_corners(|own| target.with_corners(|other| merge_edges(own, other, buffer)));
        } else if !target.has_box_core() {
            target.with_corners(|other| merge_with_box(mover.core, other, buffer));
        }
        Self { edges: buffer, ..Self::of_bounds(mover, target) }
    }

    /// The whole difference, if both parts have box cores.
    #[inline(always)]
    pub(super) fn of_bounds(mover: &ConvexPart, target: &ConvexPart) -> Self {
        Self {
            core: target.core.minus(mover.core),
            radius: mover.radius + target.radius,
            edges: &[],
        }
    }

    #[inline]
    pub fn bounds(&self) -> DAabb {
        self.core.grown(self.radius)
    }

    /// Calls `read` with the edges, building them first if the polygon is a box.
    pub fn with_edges<T>(&self, read: impl FnOnce(&[Edge]) -> T) -> T {
        if !self.edges.is_empty() {
            return read(self.edges);
        }
        let mut edges = SmallVec::<[Edge; 4]>::new();
        merge_edges(&[DVec2::ZERO], &self.core.corners(), &mut edges);
        read(&edges)
    }

    /// Whether the parts overlap by more than a depth, with the mover at a position.
    #[inline(always)]
    pub fn contains(&self, point: DVec2, depth: f64) -> bool {
        let radius = self.radius - depth;
        let (below, above) = (self.core.min - point, point - self.core.max);
        let outside = DVec2::new(below.x.most(above.x), below.y.most(above.y));
        if outside.x.most(outside.y) >= radius {
            return false;
        }
        if self.edges.is_empty() {
            return outside.x.least(outside.y) <= 0.0 || outside.dot(outside) < radius * radius;
        }
        self.polygon_contains(point, radius)
    }

    fn polygon_contains(&self, point: DVec2, radius: f64) -> bool {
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
            offset.dot(offset) < radius * radius
                || edge.height(point) >= 0.0 && edge.is_beside(point)
        };
        is_in_core || self.edges.iter().any(within_radius)
    }

    /// The minimum translation out of the difference from a point inside, as a normal and a depth.
    pub fn penetration(&self, point: DVec2) -> (DVec2, f64) {
        let mut best = (DVec2::new(1.0, 0.0), f64::INFINITY);
        self.with_edges(|edges| {
            // The depth along a direction is the support function, measured from the point.
            let mut try_axis = |normal: DVec2| {
                let heights = edges.iter().map(|edge| normal.dot(edge.start - point));
                let depth = heights.fold(f64::NEG_INFINITY, Real::most) + self.radius;
                if (depth, -normal.x) < (best.1, -best.0.x) {
                    best = (normal, depth);
                }
            };
            try_axis(DVec2::new(1.0, 0.0));
            for edge in edges {
                if edge.length > 0.0 {
                    try_axis(edge.normal());
                }
                let offset = point - edge.start;
                if self.radius > 0.0 && offset.length() > 0.0 {
                    try_axis(offset / offset.length());
                }
            }
        });
        best
    }

    /// Where a path enters, up to its limit. A path that starts inside or only grazes gives `None`.
    #[inline(always)]
    pub fn entry(&self, path: &Path) -> Option<Crossing> {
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
    fn enter_rounded_box(&self, path: &Path) -> Option<Crossing> {
        let DAabb { min, max } = self.core;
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
        let nearest =
            DVec2::new(point.x.most(min.x).least(max.x), point.y.most(min.y).least(max.y));
        let off = point - nearest;
        if off.x.abs().least(off.y.abs()) > path.tolerance {
            return enter_circle(nearest, self.radius, path);
        }
        outer
    }

    fn enter_polygon(&self, path: &Path) -> Option<Crossing> {
        let (edges, tolerance) = (self.edges, path.tolerance);
        let closing = |edge: &Edge| -edge.run.outward().dot(path.by);
        // Most paths that miss stay in front of one edge, which is a separating axis.
        let margin = path.among(path.at(path.limit).extent()).tolerance * CLEAR_MISS;
        let is_separating = |edge: &Edge| {
            let (gap, closing) =
                (edge.height(path.from) - self.radius * edge.length, closing(edge));
            (gap >= 0.0) & ((closing < 0.0) | (gap - closing * path.limit > margin * edge.length))
        };
        if edges.iter().any(is_separating) {
            return None;
        }
        let speed = path.by.length();
        let (right, left) = lateral_extent(edges, self.radius, path, speed);
        if !(right < -tolerance && left > tolerance) {
            return None;
        }
        let mut facing = edges.iter().enumerate().filter(|(_, edge)| closing(edge) > 0.0);
        if self.radius > 0.0 {
            return facing.find_map(|(_, edge)| self.enter_face(edge, path)).or_else(|| {
                let arcs =
                    edges.iter().filter_map(|edge| enter_circle(edge.start, self.radius, path));
                let first = arcs.reduce(|a, b| if b.t < a.t { b } else { a });
                first.filter(|_| !self.contains(path.from, tolerance))
            });
        }
        // The faces that look toward the mover run from its left to its right.
        let after = |index: usize| edges.get(index + 1).unwrap_or(&edges[0]);
        let (index, edge, [start_lateral, end_lateral]) = facing.find_map(|(index, edge)| {
            let ends = [edge.start, after(index).start].map(|end| path.by.cross(end - path.from));
            let spans = ends[0] >= -tolerance * speed && ends[1] <= tolerance * speed;
            spans.then_some((index, edge, ends))
        })?;
        let (left_face, right_face) = if start_lateral <= tolerance * speed {
            (edge_before(edges, index), edge)
        } else if end_lateral >= -tolerance * speed {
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
        Some(Crossing {
            t: ahead.most(0.0) / speed,
            position,
            normals,
            feature: ContactFeature::Corner,
        })
    }

    fn enter_face(&self, edge: &Edge, path: &Path) -> Option<Crossing> {
        let clearance = edge.height(path.from) - self.radius * edge.length;
        let tolerance = path.tolerance * edge.length;
        if clearance < -tolerance {
            return None;
        }
        let t = clearance.most(0.0) / -edge.run.outward().dot(path.by);
        let mut position = path.at(t);
        let along = edge.run.dot(position - edge.start);
        if self.radius > 0.0 && !(-tolerance..=edge.run.dot(edge.run) + tolerance).contains(&along)
        {
            return None;
        }
        let normal = edge.normal();
        let on_face = edge.start + normal * self.radius;
        if normal.x == 0.0 {
            position.y = on_face.y;
        } else if normal.y == 0.0 {
            position.x = on_face.x;
        }
        Some(Crossing::new(t, position, normal, ContactFeature::Flat))
    }
}

pub(super) fn edge_before(edges: &[Edge], index: usize) -> &Edge {
    &edges[index.checked_sub(1).unwrap_or(edges.len() - 1)]
}

/// How far a rounded polygon reaches to the right (below zero) and to the left of a path.
pub(super) fn lateral_extent(edges: &[Edge], radius: f64, path: &Path, speed: f64) -> (f64, f64) {
    let laterals = edges.iter().map(|edge| path.by.cross(edge.start - path.from));
    let (right, left) = laterals.fold((f64::INFINITY, f64::NEG_INFINITY), |span, lateral| {
        (lateral.least(span.0), lateral.most(span.1))
    });
    (right / speed - radius, left / speed + radius)
}

#[inline]
pub(super) fn enter_circle(center: DVec2, radius: f64, path: &Path) -> Option<Crossing> {
    // Starting from the center's distance to the ray avoids the cancellation in the quadratic
    // formula. Each length here is multiplied by the speed.
    let (offset, by) = (center - path.from, path.by);
    let (ahead, lateral, speed_squared) = (by.dot(offset), by.cross(offset), by.dot(by));
    let inner = radius - path.tolerance.least(radius * 0.5);
    if ahead <= 0.0 || lateral * lateral >= inner * inner * speed_squared {
        return None;
    }
    let widest = radius * speed_squared.sqrt();
    let half_chord = ((widest - lateral) * (widest + lateral)).most(0.0).sqrt();
    let radial = (by.outward() * lateral - by * half_chord) / speed_squared;
    let (t, normal) = ((ahead - half_chord) / speed_squared, radial / radius);
    let is_outside = t * normal.dot(by) <= path.tolerance;
    is_outside.then(|| Crossing::new(t.most(0.0), center + radial, normal, ContactFeature::Arc))
}

/// The interval of time in which a path is between two parallel faces.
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

/// The slab test. A path that enters within the tolerance of a corner gets the normals of both
/// faces.
#[inline(always)]
fn enter_box(DAabb { min, max }: DAabb, path: &Path) -> Option<Crossing> {
    let Path { from, by, tolerance, .. } = *path;
    let x = Slab::crossed(min.x, max.x, from.x, by.x, tolerance)?;
    let y = Slab::crossed(min.y, max.y, from.y, by.y, tolerance)?;
    // A difference of times, multiplied by a speed, is a distance that can be compared with the
    // tolerance.
    let speed = DVec2::new(by.x.abs(), by.y.abs());
    let is_outside = x.enter * speed.x >= -tolerance || y.enter * speed.y >= -tolerance;
    if !is_outside || x.leave.least(y.leave) <= 0.0 {
        return None;
    }
    let t = x.enter.most(y.enter).most(0.0);
    let across_x = DVec2::new(-by.x.signum(), 0.0);
    let across_y = DVec2::new(0.0, -by.y.signum());
    if by.x != 0.0 && by.y != 0.0 {
        if ((y.leave - x.enter) * speed.y).least((x.leave - y.enter) * speed.x) <= tolerance {
            return None;
        }
        if ((x.enter - y.enter) * speed.y).most((y.enter - x.enter) * speed.x) <= tolerance {
            let normals =
                if by.x * by.y > 0.0 { [across_x, across_y] } else { [across_y, across_x] };
            let position = DVec2::new(x.face, y.face);
            return Some(Crossing { t, position, normals, feature: ContactFeature::Corner });
        }
    }
    Some(if x.enter > y.enter {
        Crossing::new(t, DVec2::new(x.face, from.y + by.y * t), across_x, ContactFeature::Flat)
    } else {
        Crossing::new(t, DVec2::new(from.x + by.x * t, y.face), across_y, ContactFeature::Flat)
    })
}
