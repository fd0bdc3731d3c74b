//! Candidate points for depenetration: those that could be the nearest point outside a union of
//! convex regions.
//!
//! That point is either the closest point on one boundary, or an intersection of two boundaries.
//! Boundaries are made of segments and arcs; whole circles stand in for the arcs.

use smallvec::SmallVec;

use crate::geometry::DAabb;
use crate::geometry::DVec2;
use crate::geometry::cast::Edge;
use crate::geometry::cast::MinkowskiDifference;
use crate::geometry::cast::is_along_axis;
use crate::geometry::real::Real;

/// An intersection still counts if it is past a segment's end by this fraction of its length.
const END_TOLERANCE: f64 = 1e-12;

/// The positions that one convex piece blocks: a Minkowski difference that owns its edges.
#[derive(Clone)]
pub(super) struct BlockedRegion {
    pub core: DAabb,
    pub radius: f64,
    pub edges: SmallVec<[Edge; 4]>,
    pub is_box: bool,
}

impl BlockedRegion {
    pub fn new(difference: &MinkowskiDifference) -> Self {
        let MinkowskiDifference { core, radius, edges } = *difference;
        Self {
            core,
            radius,
            edges: difference.with_edges(SmallVec::from_slice),
            is_box: edges.is_empty(),
        }
    }

    pub fn contains(&self, point: DVec2, depth: f64) -> bool {
        let edges = if self.is_box { &[] } else { &self.edges[..] };
        MinkowskiDifference { core: self.core, radius: self.radius, edges }.contains(point, depth)
    }
}

#[derive(Clone, Copy)]
struct BoundarySegment {
    start: DVec2,
    run: DVec2,
}

#[derive(Clone, Copy)]
struct Circle {
    center: DVec2,
    radius: f64,
}

fn segments(region: &BlockedRegion) -> impl Iterator<Item = BoundarySegment> {
    let edges = region.edges.iter().filter(|edge| edge.length > 0.0);
    edges.map(|edge| BoundarySegment {
        start: edge.start + edge.normal() * region.radius,
        run: edge.run,
    })
}

fn circles(region: &BlockedRegion) -> impl Iterator<Item = Circle> {
    let corners = region.edges.iter().filter(|_| region.radius > 0.0);
    corners.map(|edge| Circle { center: edge.start, radius: region.radius })
}

impl BoundarySegment {
    /// The projection of a point onto the segment's infinite line. It is exact if the line is
    /// axis-aligned.
    fn project(self, point: DVec2) -> DVec2 {
        match (self.run.x == 0.0, self.run.y == 0.0) {
            (true, _) => DVec2::new(self.start.x, point.y),
            (_, true) => DVec2::new(point.x, self.start.y),
            _ => self.start + self.run * self.fraction(point),
        }
    }

    fn fraction(self, point: DVec2) -> f64 {
        self.run.dot(point - self.start) / self.run.dot(self.run)
    }

    fn spans(self, point: DVec2) -> bool {
        (-END_TOLERANCE..=1.0 + END_TOLERANCE).contains(&self.fraction(point))
    }

    fn crossing(self, other: Self) -> Option<DVec2> {
        // An axis-aligned edge may be very long, which would cost precision. So step along the
        // other segment, and take only the constant coordinate from this one.
        let (along, across) = if is_along_axis(self.run) { (other, self) } else { (self, other) };
        let t = across.run.cross(across.start - along.start) / across.run.cross(along.run);
        let point = across.project(along.start + along.run * t);
        (t.is_finite() && along.spans(point) && across.spans(point)).then_some(point)
    }

    fn crossings(self, circle: Circle) -> impl Iterator<Item = DVec2> {
        let projection = self.project(circle.center);
        let half_chord = half_chord(circle.radius, (projection - circle.center).length());
        let ends = half_chord.map(|half| self.run / self.run.length() * half);
        ends.into_iter()
            .flat_map(move |half| [projection + half, projection - half])
            .filter(move |&p| self.spans(p))
    }
}

impl Circle {
    fn crossings(self, other: Self) -> impl Iterator<Item = DVec2> {
        let offset = other.center - self.center;
        let (distance, radii) = (offset.length(), [self.radius, other.radius]);
        let along = (distance + (radii[0] - radii[1]) * (radii[0] + radii[1]) / distance) * 0.5;
        let (heading, half) = (offset / distance, half_chord(self.radius, along.abs()));
        let middle = self.center + heading * along;
        half.into_iter().flat_map(move |half| [half, -half].map(|h| middle + heading.outward() * h))
    }
}

fn half_chord(radius: f64, distance: f64) -> Option<f64> {
    (distance <= radius).then(|| ((radius - distance) * (radius + distance)).most(0.0).sqrt())
}

/// Reports the closest point to `from` on each segment and circle of a region's boundary.
pub(super) fn nearest_on(region: &BlockedRegion, from: DVec2, mut found: impl FnMut(DVec2)) {
    for segment in segments(region) {
        let projection = segment.project(from);
        found(if segment.spans(projection) { projection } else { segment.start });
    }
    for Circle { center, radius } in circles(region) {
        let distance = (from - center).length();
        let heading =
            if distance > 0.0 { (from - center) / distance } else { DVec2::new(1.0, 0.0) };
        found(center + heading * radius);
    }
}

/// Reports the points where the boundaries of two regions intersect.
pub(super) fn crossings(a: &BlockedRegion, b: &BlockedRegion, mut found: impl FnMut(DVec2)) {
    for segment in segments(a) {
        segments(b).filter_map(|other| segment.crossing(other)).for_each(&mut found);
        circles(b).flat_map(|circle| segment.crossings(circle)).for_each(&mut found);
    }
    for circle in circles(a) {
        segments(b).flat_map(|segment| segment.crossings(circle)).for_each(&mut found);
        circles(b).flat_map(|other| circle.crossings(other)).for_each(&mut found);
    }
}
