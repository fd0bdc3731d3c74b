//! The segments of all the walls, and the search structures that are built over them once.

use super::bvh::{SegmentBounds, SegmentBvh};
use super::cells::VoronoiCells;
use super::contact::SAME_DIRECTION;
use super::segment::{CenteredSegment, WallSegment};
use super::{SegmentId, Wall, Walls};
use crate::error::{Culprit, Error};
use crate::fault::{Fault, check_coordinate};
use crate::geometry::{DVec2, Vec2};
use crate::ids::BodyIndex;
use crate::profile::zone;

/// Far more than the relative error of a distance in `f64`, and far less than that of an `f32`.
const ROUNDING: f64 = 1e-13;
/// Where many segments share an endpoint, each is compared with at most this many others to find
/// straight joints.
const MAX_TRIED_AT_JOINT: usize = 16;

/// Segments are numbered through all the walls, in order. There is at least one.
#[derive(Debug)]
pub(super) struct WallIndex {
    /// The x and y of each segment's start and end.
    pub segments: Vec<[f32; 4]>,
    pub centered: Vec<CenteredSegment>,
    pub ids: Vec<SegmentId>,
    /// For each segment, the first of those that it forms one smooth line with.
    pub faces: Vec<u32>,
    pub cells: VoronoiCells,
    pub bvh: SegmentBvh,
}

impl WallIndex {
    /// `None` if there are no walls.
    pub fn new(walls: impl Iterator<Item = Wall>) -> Result<Option<Self>, Error> {
        zone!("build walls");
        let (mut segments, mut ids) = (Vec::new(), Vec::new());
        for (number, wall) in walls.enumerate() {
            let points = &wall.points;
            check(points).map_err(Error::body(Culprit::Index(BodyIndex(number as u32))))?;
            if segments.len() + points.len() - usize::from(!wall.is_closed) > Walls::MAX_SEGMENTS {
                let fault = Fault::TooMany("segments", Walls::MAX_SEGMENTS);
                return Err(Error::argument("walls")(fault));
            }
            let ends = points[1..].iter().chain(wall.is_closed.then_some(&points[0]));
            for (index, (start, end)) in points.iter().zip(ends).enumerate() {
                // Adding zero turns -0 into 0, so that equal points have equal bits.
                segments.push([start.x, start.y, end.x, end.y].map(|value| value + 0.0));
                ids.push(SegmentId::new(number as u32, index as u32));
            }
        }
        if segments.is_empty() {
            return Ok(None);
        }
        let wide = segments.iter().copied().map(WallSegment::new);
        let bounds = SegmentBounds::around(wide.flat_map(|segment| [segment.start, segment.end]));
        let magnitude = bounds.min.extent().max(bounds.max.extent());
        let margin = magnitude.max(f32::MIN_POSITIVE.into()) * ROUNDING;
        Ok(Some(Self {
            centered: segments
                .iter()
                .map(|&row| CenteredSegment::of(WallSegment::new(row)))
                .collect(),
            faces: faces(&segments),
            cells: VoronoiCells::new(&segments, bounds, margin),
            bvh: SegmentBvh::new(&segments, (bounds.max - bounds.min).extent() + margin, margin),
            segments,
            ids,
        }))
    }

    #[inline(always)]
    pub fn segment(&self, index: u32) -> WallSegment {
        WallSegment::new(self.segments[index as usize])
    }
}

fn check(points: &[Vec2]) -> Result<(), Fault> {
    if points.len() < 2 {
        return Err(Fault::OutOfRange { name: "a wall's points", must_be: "two or more" });
    }
    points.iter().try_for_each(|point| {
        check_coordinate("a wall's x", point.x).and(check_coordinate("a wall's y", point.y))
    })
}

/// Joins the segments that share an end and lie on one line, by union-find.
fn faces(segments: &[[f32; 4]]) -> Vec<u32> {
    let mut ends: Vec<([u32; 2], u32, DVec2)> = Vec::with_capacity(2 * segments.len());
    for (index, &row) in (0..).zip(segments) {
        let ([start_x, start_y, end_x, end_y], direction) =
            (row.map(f32::to_bits), WallSegment::new(row).direction());
        ends.extend([([start_x, start_y], index, direction), ([end_x, end_y], index, -direction)]);
    }
    ends.sort_unstable_by_key(|&(point, index, _)| (point, index));
    let mut parents: Vec<u32> = (0..segments.len() as u32).collect();
    for joint in ends.chunk_by(|a, b| a.0 == b.0) {
        for (at, &(_, first, direction)) in joint.iter().enumerate() {
            for &(_, second, other_direction) in joint[at + 1..].iter().take(MAX_TRIED_AT_JOINT) {
                if direction.cross(other_direction).abs()
                    < direction.dot(other_direction).abs() * SAME_DIRECTION
                {
                    let (first, second) = (root(&mut parents, first), root(&mut parents, second));
                    parents[first.max(second) as usize] = first.min(second);
                }
            }
        }
    }
    (0..segments.len() as u32).map(|segment| root(&mut parents, segment)).collect()
}

fn root(parents: &mut [u32], mut segment: u32) -> u32 {
    while parents[segment as usize] != segment {
        let grandparent = parents[parents[segment as usize] as usize];
        parents[segment as usize] = grandparent;
        segment = grandparent;
    }
    segment
}
