//! The closest point on a segment. It uses `f64`, since a wall may be millions of times as long as
//! the circles that touch it.

use crate::geometry::{DVec2, Pose, Vec2};

/// A segment in the walls' own coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WallSegment {
    pub start: DVec2,
    pub end: DVec2,
}

/// The result of projecting a point onto a segment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Projection {
    /// From the segment to the point.
    pub offset: DVec2,
    /// Whether the nearest point is one of the segment's ends.
    pub at_end: bool,
}

impl WallSegment {
    #[inline(always)]
    pub fn direction(self) -> DVec2 {
        self.end - self.start
    }

    /// Finds the closest point. Segments that share an end give bit-identical results there, so
    /// ties at a joint are exact. It is branchless, so that loops over it vectorize.
    #[inline(always)]
    pub fn project(self, point: DVec2) -> Projection {
        let (direction, from_start) = (self.direction(), point - self.start);
        let (along, length_squared) = (from_start.dot(direction), direction.dot(direction));
        // Scale the perpendicular, so that the offset has the right direction however short it is.
        let across = direction.outward() * (from_start.cross(direction) / length_squared);
        let (before, beyond) = (along <= 0.0, along >= length_squared);
        let offset = DVec2::select(beyond, point - self.end, across);
        Projection { offset: DVec2::select(before, from_start, offset), at_end: before | beyond }
    }

    #[inline(always)]
    pub fn distance_squared(self, point: DVec2) -> f64 {
        let offset = self.project(point).offset;
        offset.dot(offset)
    }

    /// The unit vector along an offset from the segment, and the offset's length. With no offset
    /// it is the segment's perpendicular, or `otherwise` if the segment is a point.
    #[inline(always)]
    pub fn normal(self, offset: DVec2, otherwise: DVec2) -> (DVec2, f64) {
        let (direction, is_apart) = (self.direction(), offset.dot(offset) > 0.0);
        let side = DVec2::select(direction.dot(direction) > 0.0, -direction.outward(), otherwise);
        let vector = DVec2::select(is_apart, offset, side);
        let length = vector.length();
        (vector * (1.0 / length), if is_apart { length } else { 0.0 })
    }

    /// Whether the line from one point to another crosses the segment, from one side to the other.
    pub fn separates(self, from: DVec2, to: DVec2) -> bool {
        let side = |point: DVec2| self.direction().cross(point - self.start);
        let turn = |end: DVec2| (to - from).cross(end - from);
        side(from) * side(to) < 0.0 && turn(self.start) * turn(self.end) <= 0.0
    }

    /// The largest magnitude of its coordinates, which sets how much they were rounded.
    pub fn magnitude(self) -> f64 {
        self.start.extent().max(self.end.extent())
    }
}

/// A segment as a midpoint, a unit direction and a half-length, which gives a distance with no
/// division.
#[derive(Clone, Copy, Debug)]
pub(super) struct CenteredSegment {
    pub middle: DVec2,
    pub unit: DVec2,
    pub half_length: f64,
}

impl CenteredSegment {
    pub fn of(segment: WallSegment) -> Self {
        let length = segment.direction().length();
        let unit = if length > 0.0 { segment.direction() / length } else { Vec2::X.into() };
        Self { middle: (segment.start + segment.end) * 0.5, unit, half_length: length / 2.0 }
    }
}

/// A [`Pose`] in `f64`, with an axis of unit length so that it keeps distances.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transform {
    origin: DVec2,
    axis: DVec2,
}

impl Transform {
    pub fn new(pose: Pose) -> Self {
        let axis = DVec2::from(pose.rotation);
        Self { origin: pose.position.into(), axis: axis / axis.length() }
    }

    pub fn from_f64([x, y]: [f64; 2], angle: f64) -> Self {
        let (sin, cos) = libm::sincos(angle);
        Self { origin: DVec2::new(x, y), axis: DVec2::new(cos, sin) }
    }

    /// The world's +x in the walls' coordinates.
    #[inline(always)]
    pub fn world_x(self) -> DVec2 {
        DVec2::new(self.axis.x, -self.axis.y)
    }

    #[inline(always)]
    pub fn to_local(self, x: impl Into<f64>, y: impl Into<f64>) -> DVec2 {
        (DVec2::new(x.into(), y.into()) - self.origin).turned(self.world_x())
    }

    #[inline(always)]
    pub fn to_world(self, point: DVec2) -> DVec2 {
        point.turned(self.axis) + self.origin
    }

    #[inline(always)]
    pub fn direction_to_world(self, direction: DVec2) -> DVec2 {
        direction.turned(self.axis)
    }
}

/// One side of a segment: the segment, walked in the direction that has this side on its left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SegmentSide(pub u32);

impl SegmentSide {
    /// The side of a segment that a direction points out of.
    #[inline]
    pub fn facing(index: u32, segment: WallSegment, direction: DVec2) -> Self {
        Self(2 * index + u32::from(segment.direction().cross(direction) < 0.0))
    }

    #[inline]
    pub fn number(self) -> usize {
        self.0 as usize
    }

    pub fn walked(self, segments: &[WallSegment]) -> WallSegment {
        let WallSegment { start, end } = segments[self.number() / 2];
        if self.0.is_multiple_of(2) {
            WallSegment { start, end }
        } else {
            WallSegment { start: end, end: start }
        }
    }
}
