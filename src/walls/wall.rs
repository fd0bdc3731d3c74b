//! What walls are made of, and what a search of them finds.

use crate::geometry::{DVec2, Vec2};
use crate::ids::BodyIndex;

/// A line of one or more segments, for [`Walls::new`](super::Walls::new). It has no thickness, and
/// both of its sides are solid.
#[derive(Clone, Debug, PartialEq)]
pub struct Wall {
    pub(super) points: Vec<DVec2>,
    pub(super) is_closed: bool,
}

impl Wall {
    /// One segment. If its ends are equal, it is a point.
    pub fn segment(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        Self::polyline([a.into(), b.into()])
    }

    /// An open line, whose segment `i` runs from point `i` to the next.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        let points = points.into_iter().map(|point| DVec2::from(point.into()));
        Self { points: points.collect(), is_closed: false }
    }

    /// A [`polyline`](Self::polyline) whose points keep the precision of `f64`. To close it, end it
    /// with its first point.
    pub fn polyline_f64(points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let points = points.into_iter().map(|[x, y]| DVec2::new(x, y));
        Self { points: points.collect(), is_closed: false }
    }

    /// A polyline with one more segment, from the last point to the first. It may be concave, and
    /// in either winding. It is hollow, so it serves as a container or as an obstacle.
    pub fn outline(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        Self { is_closed: true, ..Self::polyline(points) }
    }
}

/// Names one segment among [`Walls`](super::Walls).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentId {
    wall: u32,
    index: u32,
}

impl SegmentId {
    /// The segment at position `index` along the wall at position `wall`.
    pub const fn new(wall: u32, index: u32) -> Self {
        Self { wall, index }
    }

    /// The position of its wall among those given to [`Walls::new`](super::Walls::new).
    #[inline]
    pub const fn wall(self) -> usize {
        self.wall as usize
    }

    /// Its position along that wall.
    #[inline]
    pub const fn index(self) -> usize {
        self.index as usize
    }
}

/// A circle that overlaps a wall. Moving it by `normal * depth` is its shortest way out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallContact<Vector = Vec2, Length = f32> {
    /// The circle.
    pub body: BodyIndex,
    /// The segment that it touches.
    pub segment: SegmentId,
    /// A name for the contact that lasts while the circle rolls along a smooth wall, however that is
    /// cut into segments: the first of those segments. No two contacts of a circle share it: a
    /// second contact with one face, as in a narrow neck, has its own `segment` here.
    pub face: SegmentId,
    /// The point of the segment that is nearest to the circle's center.
    pub point: Vector,
    /// A unit vector from that point toward the center. For a center on the segment, it is the
    /// [perpendicular](Vec2::perpendicular) of the segment's direction.
    pub normal: Vector,
    /// How far they overlap along the normal.
    pub depth: Length,
}

/// The point of all the walls that is nearest to a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearWall<Vector = Vec2, Length = f32> {
    /// The body.
    pub body: BodyIndex,
    /// The segment that the point is on; at a joint, either of the two.
    pub segment: SegmentId,
    /// The point.
    pub point: Vector,
    /// A unit vector from the point toward the body, as for a [`WallContact`].
    pub normal: Vector,
    /// How far the body is from the point.
    pub distance: Length,
}
