//! The positions that a moving piece must keep out of, so as not to overlap another.
//!
//! They form a rounded convex polygon, the Minkowski difference. Against it the mover is a point.

use smallvec::SmallVec;

use super::piece::{Piece, Points};
use super::touch::{Face, Path, Touch};
use crate::geometry::Precise;
use crate::geometry::real::Real;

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

#[derive(Clone, Debug)]
pub(crate) struct Keepout {
    /// Turning from +x to +y.
    pub edges: SmallVec<[Edge; 8]>,
    pub radius: f64,
}

/// A ray runs along a piece's boundary, or through one of its corners, without entering.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Graze {
    pub from: f64,
    pub to: f64,
    pub piece_on_left: bool,
    /// Of the face that leads to the first touch.
    pub normal: Precise,
}

/// The edges of a convex outline in order of their angle from +x.
fn edges_by_angle(points: &[Precise]) -> (Precise, impl Iterator<Item = (Precise, Precise)>) {
    let is_lower = |a: Precise, b: Precise| (a.y, a.x) < (b.y, b.x);
    let count = points.len();
    let first = (1..count).fold(0, |low, i| if is_lower(points[i], points[low]) { i } else { low });
    let at = move |i: usize| points[if i < count { i } else { i - count }];
    let edges = (first..first + count).map(move |i| (at(i + 1) - at(i), at(i + 1)));
    (points[first], edges.filter(|&(run, _)| run != Precise::ZERO))
}

fn turns_before(a: Precise, b: Precise) -> bool {
    let in_second_half = |run: Precise| (run.y, run.x) < (0.0, 0.0);
    if in_second_half(a) == in_second_half(b) { a.cross(b) >= 0.0 } else { in_second_half(b) }
}

impl Keepout {
    /// `mover` is relative to its position, and `target` is in world coordinates.
    pub fn new(mover: &Piece, target: &Piece) -> Self {
        let mirrored: Points = mover.with_points(|points| points.iter().map(|&p| -p).collect());
        let mut edges = SmallVec::new();
        target.with_points(|points| {
            let ((mut a, of_a), (mut b, of_b)) =
                (edges_by_angle(points), edges_by_angle(&mirrored));
            let (mut of_a, mut of_b) = (of_a.peekable(), of_b.peekable());
            loop {
                let start = a + b;
                let next_b = of_b.peek().map(|&(run, _)| run);
                let run;
                if let Some(edge) = of_a.next_if(|a| next_b.is_none_or(|b| turns_before(a.0, b))) {
                    (run, a) = edge;
                } else if let Some(edge) = of_b.next() {
                    (run, b) = edge;
                } else {
                    break;
                }
                edges.push(Edge { start, run, length: run.length() });
            }
            if edges.is_empty() {
                edges.push(Edge { start: a + b, run: Precise::ZERO, length: 0.0 });
            }
        });
        Self { edges, radius: mover.radius() + target.radius() }
    }

    /// Whether the pieces overlap with the mover here.
    pub fn contains(&self, point: Precise) -> bool {
        self.buries(point, 0.0)
    }

    /// Whether they overlap by more than a depth.
    pub fn buries(&self, point: Precise, depth: f64) -> bool {
        let radius = self.radius - depth;
        let within_reach = |edge: &Edge| {
            let offset = point - edge.start;
            offset.dot(offset) < radius * radius
                || edge.height(point).abs() < radius * edge.length && edge.is_beside(point)
        };
        self.edges.iter().all(|edge| edge.height(point) < radius.least(0.0) * edge.length)
            || radius > 0.0 && self.edges.iter().any(within_reach)
    }

    /// The direction and the length of the shortest way out from a point inside.
    pub fn way_out(&self, point: Precise) -> (Precise, f64) {
        let mut best = (Precise::new(1.0, 0.0), f64::INFINITY);
        // Along any direction, the way out ends past the corner that reaches farthest.
        let mut try_way = |normal: Precise| {
            let heights = self.edges.iter().map(|edge| normal.dot(edge.start - point));
            let depth = heights.fold(f64::NEG_INFINITY, Real::most) + self.radius;
            if (depth, -normal.x) < (best.1, -best.0.x) {
                best = (normal, depth);
            }
        };
        try_way(Precise::new(1.0, 0.0));
        for edge in &self.edges {
            if edge.length > 0.0 {
                try_way(edge.normal());
            }
            let offset = point - edge.start;
            if self.radius > 0.0 && offset.length() > 0.0 {
                try_way(offset / offset.length());
            }
        }
        best
    }

    /// How far the polygon reaches to the right (below zero) and left of the path.
    fn flanks(&self, path: &Path, speed: f64) -> (f64, f64) {
        let asides = self.edges.iter().map(|edge| path.by.cross(edge.start - path.from));
        let (right, left) = asides.fold((f64::INFINITY, f64::NEG_INFINITY), |span, aside| {
            (aside.least(span.0), aside.most(span.1))
        });
        (right / speed - self.radius, left / speed + self.radius)
    }

    fn before(&self, index: usize) -> &Edge {
        &self.edges[index.checked_sub(1).unwrap_or(self.edges.len() - 1)]
    }

    fn after(&self, index: usize) -> &Edge {
        self.edges.get(index + 1).unwrap_or(&self.edges[0])
    }

    /// Where a path that starts outside goes in. Its faces' points are left for the caller.
    pub fn entry(&self, path: &Path) -> Option<Touch<()>> {
        let speed = path.by.length();
        let (right, left) = self.flanks(path, speed);
        if !(right < -path.slack && left > path.slack) {
            return None;
        }
        let is_facing = |edge: &Edge| edge.run.outward().dot(path.by) < 0.0;
        let mut facing = self.edges.iter().enumerate().filter(|(_, edge)| is_facing(edge));
        if self.radius > 0.0 {
            let by_face = facing.find_map(|(_, edge)| self.entry_by_face(edge, path));
            return by_face.or_else(|| self.entry_by_arc(path, speed));
        }
        // The faces that look toward the mover run from its left to its right.
        let (index, edge, [start_aside, end_aside]) = facing.find_map(|(index, edge)| {
            let ends = [edge.start, self.after(index).start];
            let ends = ends.map(|end| path.by.cross(end - path.from) / speed);
            (ends[0] >= -path.slack && ends[1] <= path.slack).then_some((index, edge, ends))
        })?;
        let (left_face, right_face) = if start_aside <= path.slack {
            (self.before(index), edge)
        } else if end_aside >= -path.slack {
            (edge, self.after(index))
        } else {
            return self.entry_by_face(edge, path);
        };
        let corner = right_face.start;
        let ahead = path.by.dot(corner - path.from) / speed;
        if ahead < -path.slack {
            // Sliding almost along a face can start past its corner, and still head into it.
            return edge.is_beside(path.from).then(|| self.entry_by_face(edge, path)).flatten();
        }
        let faces = [left_face, right_face].map(|edge| Face::at_corner(edge.normal(), corner));
        Some(Touch { t: ahead.most(0.0) / speed, faces })
    }

    fn entry_by_face(&self, edge: &Edge, path: &Path) -> Option<Touch<()>> {
        let clearance = edge.height(path.from) - self.radius * edge.length;
        if clearance < -path.slack * edge.length {
            return None;
        }
        let t = clearance.most(0.0) / -edge.run.outward().dot(path.by);
        let (normal, mut position) = (edge.normal(), path.at(t));
        let along = edge.run.dot(position - edge.start) / edge.length;
        if self.radius > 0.0 && !(-path.slack..=edge.length + path.slack).contains(&along) {
            return None;
        }
        let on_face = edge.start + normal * self.radius;
        if normal.x == 0.0 {
            position.y = on_face.y;
        } else if normal.y == 0.0 {
            position.x = on_face.x;
        }
        Some(Touch::on(Face::flat(normal, position), t))
    }

    fn entry_by_arc(&self, path: &Path, speed: f64) -> Option<Touch<()>> {
        let (radius, heading) = (self.radius, path.by / speed);
        let entries = self.edges.iter().filter_map(|edge| {
            let offset = edge.start - path.from;
            let (ahead, aside) = (heading.dot(offset), path.by.cross(offset) / speed);
            let short = ((radius - aside) * (radius + aside)).sqrt();
            let normal = (heading.outward() * aside - heading * short) / radius;
            (aside.abs() < radius && ahead > 0.0).then_some((ahead - short, normal))
        });
        let (distance, normal) = entries.reduce(|a, b| if b.0 < a.0 { b } else { a })?;
        // Rounding alone puts the entry behind a start that is outside, unless the piece is behind.
        if distance * normal.dot(heading) > path.slack {
            return None;
        }
        let t = distance.most(0.0) / speed;
        Some(Touch::on(Face::rounded(normal, path.at(t)), t))
    }

    /// How a path that does not go in touches the boundary.
    pub fn graze(&self, path: &Path) -> Option<Graze> {
        let speed = path.by.length();
        let (right, left) = self.flanks(path, speed);
        let piece_on_left = right.abs() <= path.slack;
        if piece_on_left == (left.abs() <= path.slack) {
            return None;
        }
        let touching = self.edges.iter().enumerate().filter_map(|(index, edge)| {
            let offset = edge.start - path.from;
            let gap = path.by.cross(offset).abs() / speed - self.radius;
            (gap <= path.slack).then(|| (path.by.dot(offset) / path.by.dot(path.by), index))
        });
        let (from, index) = touching.clone().reduce(|a, b| if b.0 < a.0 { b } else { a })?;
        let to = touching.fold(from, |to, (t, _)| t.most(to));
        let leading = if piece_on_left { self.before(index) } else { &self.edges[index] };
        let normal = if self.radius > 0.0 { -path.by / speed } else { leading.normal() };
        Some(Graze { from, to, piece_on_left, normal })
    }
}
