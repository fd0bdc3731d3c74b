//! The points that could be the nearest one outside a union of convex areas.
//!
//! That point is either the nearest on one boundary, or where two boundaries cross. Boundaries
//! are made of segments and arcs; whole circles stand in for the arcs.

use super::escape::Area;
use crate::geometry::DVec2;
use crate::geometry::cast::is_along_axis;
use crate::geometry::real::Real;

/// Segments that cross within this share of their length past an end still count.
const END_TOLERANCE: f64 = 1e-12;

#[derive(Clone, Copy)]
struct Segment {
    start: DVec2,
    run: DVec2,
}

#[derive(Clone, Copy)]
struct Circle {
    center: DVec2,
    radius: f64,
}

fn segments(area: &Area) -> impl Iterator<Item = Segment> {
    let edges = area.edges.iter().filter(|edge| edge.length > 0.0);
    edges.map(|edge| Segment { start: edge.start + edge.normal() * area.radius, run: edge.run })
}

fn circles(area: &Area) -> impl Iterator<Item = Circle> {
    let corners = area.edges.iter().filter(|_| area.radius > 0.0);
    corners.map(|edge| Circle { center: edge.start, radius: area.radius })
}

impl Segment {
    /// The nearest point on the endless line. It is exact if that runs along an axis.
    fn foot(self, point: DVec2) -> DVec2 {
        match (self.run.x == 0.0, self.run.y == 0.0) {
            (true, _) => DVec2::new(self.start.x, point.y),
            (_, true) => DVec2::new(point.x, self.start.y),
            _ => self.start + self.run * self.share(point),
        }
    }

    fn share(self, point: DVec2) -> f64 {
        self.run.dot(point - self.start) / self.run.dot(self.run)
    }

    fn spans(self, point: DVec2) -> bool {
        (-END_TOLERANCE..=1.0 + END_TOLERANCE).contains(&self.share(point))
    }

    fn crossing(self, other: Self) -> Option<DVec2> {
        // An edge along an axis may be far longer than anything else, so it only gives a coordinate.
        let (along, across) = if is_along_axis(self.run) { (other, self) } else { (self, other) };
        let t = across.run.cross(across.start - along.start) / across.run.cross(along.run);
        let point = across.foot(along.start + along.run * t);
        (t.is_finite() && along.spans(point) && across.spans(point)).then_some(point)
    }

    fn crossings(self, circle: Circle) -> impl Iterator<Item = DVec2> {
        let foot = self.foot(circle.center);
        let half_chord = half_chord(circle.radius, (foot - circle.center).length());
        let ends = half_chord.map(|half| self.run / self.run.length() * half);
        ends.into_iter()
            .flat_map(move |half| [foot + half, foot - half])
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

/// Gives the points on an area's boundary that are nearer to `from` than their neighbors.
pub(super) fn nearest_on(area: &Area, from: DVec2, mut found: impl FnMut(DVec2)) {
    for segment in segments(area) {
        let foot = segment.foot(from);
        found(if segment.spans(foot) { foot } else { segment.start });
    }
    for Circle { center, radius } in circles(area) {
        let distance = (from - center).length();
        let heading =
            if distance > 0.0 { (from - center) / distance } else { DVec2::new(1.0, 0.0) };
        found(center + heading * radius);
    }
}

/// Gives the points where the boundaries of two areas cross.
pub(super) fn crossings(a: &Area, b: &Area, mut found: impl FnMut(DVec2)) {
    for segment in segments(a) {
        segments(b).filter_map(|other| segment.crossing(other)).for_each(&mut found);
        circles(b).flat_map(|circle| segment.crossings(circle)).for_each(&mut found);
    }
    for circle in circles(a) {
        segments(b).flat_map(|segment| segment.crossings(circle)).for_each(&mut found);
        circles(b).flat_map(|other| circle.crossings(other)).for_each(&mut found);
    }
}
