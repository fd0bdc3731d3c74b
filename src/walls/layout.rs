//! The segments of all the walls, and the search structures that are built over them once.

use super::bvh::SegmentBvh;
use super::cells::VoronoiCells;
use super::faces::Faces;
use super::segment::{CenteredSegment, WallSegment};
use super::{SegmentId, Wall};
use crate::error::{Culprit, Error};
use crate::fault::{Fault, check_coordinate};
use crate::geometry::DAabb;
use crate::geometry::DVec2;
use crate::ids::BodyIndex;
use crate::profile::zone;

pub(super) const MAX_SEGMENTS: usize = 1 << 20;
/// Far more than the relative error of a distance in `f64`, and far less than that of an `f32`.
const ROUNDING: f64 = 1e-13;

/// Segments are numbered through all the walls, in order. There is at least one.
#[derive(Debug)]
pub(super) struct WallIndex {
    pub segments: Vec<WallSegment>,
    pub centered: Vec<CenteredSegment>,
    pub ids: Vec<SegmentId>,
    /// A point that was meant to lie on a segment may miss it by this fraction of their coordinates.
    pub rounding: f64,
    pub faces: Faces,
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
            if segments.len() + points.len() - usize::from(!wall.is_closed) > MAX_SEGMENTS {
                let fault = Fault::TooMany("segments", MAX_SEGMENTS);
                return Err(Error::argument("walls")(fault));
            }
            let ends = points[1..].iter().chain(wall.is_closed.then_some(&points[0]));
            for (index, (&start, &end)) in points.iter().zip(ends).enumerate() {
                segments.push(WallSegment { start, end });
                ids.push(SegmentId::new(number as u32, index as u32));
            }
        }
        if segments.is_empty() {
            return Ok(None);
        }
        let mut ends = segments.iter().flat_map(|segment| [segment.start, segment.end]);
        let bounds = DAabb::around(ends.clone());
        let is_single = ends.all(|end| DVec2::from(end.rounded()) == end);
        let rounding = if is_single { 2.0 * f64::from(f32::EPSILON) } else { ROUNDING };
        let magnitude = bounds.min.extent().max(bounds.max.extent());
        let margin = magnitude.max(f32::MIN_POSITIVE.into()) * ROUNDING;
        let bvh = SegmentBvh::new(&segments, (bounds.max - bounds.min).extent() + margin, margin);
        let index = Self {
            centered: segments.iter().copied().map(CenteredSegment::of).collect(),
            rounding,
            faces: Faces::new(&segments, &bvh, rounding),
            cells: VoronoiCells::new(&segments, bounds, margin),
            bvh,
            segments,
            ids,
        };
        Error::check_interrupt().map(|()| Some(index))
    }

    #[inline(always)]
    pub fn segment(&self, index: u32) -> WallSegment {
        self.segments[index as usize]
    }
}

fn check(points: &[DVec2]) -> Result<(), Fault> {
    if points.len() < 2 {
        return Err(Fault::OutOfRange { name: "a wall's points", must_be: "two or more" });
    }
    points.iter().try_for_each(|point| {
        check_coordinate("a wall's x", point.x).and(check_coordinate("a wall's y", point.y))
    })
}
