//! Contact generation for one circle: one contact for each distinct face that it touches, with no
//! ghost collisions at the joints between segments.
//!
//! The closest point of each overlapped segment is a candidate, and is dropped if a nearer segment
//! covers it. What remains are the local minima of the distance to the walls that are visible from
//! the center. The rule needs no adjacency data, so it also works for T-junctions, and for walls
//! that cross, overlap or miss each other a little. A concave joint of a smooth curve has a minimum
//! on each facet, of which only the nearest counts.

use super::WallContact;
use super::faces::{MAX_JOINT_GAP, SAME_DIRECTION};
use super::float::WallFloat;
use super::layout::WallIndex;
use super::segment::{SegmentSide, Transform, WallSegment};
use crate::geometry::DVec2;
use crate::ids::BodyIndex;
use crate::sort::ShortSort;

/// The cosine of [`CREASE_ANGLE`](super::faces::CREASE_ANGLE).
const CREASE_COSINE: f64 = 0.955_336_489_125_606;

/// A circle, in the walls' coordinates.
#[derive(Clone, Copy)]
pub(super) struct Circle<T> {
    pub body: BodyIndex,
    pub center: DVec2,
    pub radius: T,
}

/// A local minimum of the distance to the walls.
struct Minimum {
    face: u32,
    normal: DVec2,
}

struct ContactCandidate {
    index: u32,
    segment: WallSegment,
    point: DVec2,
    at_end: bool,
    normal: DVec2,
    distance: f64,
}

impl ContactCandidate {
    fn covers(&self, farther: &Self, center: DVec2, tolerance: f64) -> bool {
        let (normal, other) = (self.normal, farther.normal);
        // A center on the segment is on neither side, so its normal hides nothing.
        self.distance > 0.0 && normal.cross(other).abs() < normal.dot(other) * SAME_DIRECTION
            || self.segment.distance_squared(farther.point) <= tolerance * tolerance
            || self.segment.separates(center, farther.point)
    }
}

/// Reused lists for one circle at a time.
pub(super) struct ContactFinder {
    segments: Vec<u32>,
    candidates: Vec<ContactCandidate>,
    minima: Vec<Minimum>,
}

impl Default for ContactFinder {
    fn default() -> Self {
        const USUAL_ROOM: usize = 64;
        Self {
            segments: Vec::with_capacity(USUAL_ROOM),
            candidates: Vec::with_capacity(USUAL_ROOM),
            minima: Vec::with_capacity(USUAL_ROOM),
        }
    }
}

impl ContactFinder {
    /// Appends a circle's contacts in the order of their segments, and returns the number of
    /// segments that it overlaps.
    pub fn find<T: WallFloat>(
        &mut self,
        layout: &WallIndex,
        transform: Transform,
        circle: Circle<T>,
        contacts: &mut Vec<WallContact<T::Vector, T>>,
    ) -> usize {
        self.gather(layout, transform, circle);
        let (candidates, center, radius) =
            (&mut self.candidates, circle.center, circle.radius.into());
        let magnitude = candidates.iter().map(|one| one.segment.magnitude()).fold(0.0, f64::max);
        let gap = radius * MAX_JOINT_GAP;
        let rounding = (magnitude * layout.rounding).min(gap);
        // In a near tie a face comes before an end, and an end before a lone point.
        let rank = |one: &ContactCandidate| {
            let is_point = one.segment.direction().extent() <= rounding;
            let lag = rounding * f64::from(u8::from(one.at_end | is_point) + u8::from(is_point));
            ((one.distance + lag).to_bits(), is_point, one.index)
        };
        candidates.sort_short_by_key(rank);

        let first = contacts.len();
        self.minima.clear();
        for (at, one) in candidates.iter().enumerate() {
            // Searching backward stops, at the latest, at the previous candidate in the same
            // direction. The number of distinct directions is bounded, so the whole loop takes
            // linear time.
            if candidates[..at].iter().rev().any(|nearer| nearer.covers(one, center, gap)) {
                continue;
            }
            let side = SegmentSide::facing(one.index, one.segment, one.normal);
            let face = layout.faces.of(side, radius, &layout.segments, &layout.bvh);
            let is_next_facet = |nearer: &Minimum| {
                nearer.face == face && nearer.normal.dot(one.normal) > CREASE_COSINE
            };
            if !self.minima.iter().any(is_next_facet) {
                contacts.push(WallContact {
                    body: circle.body,
                    segment: layout.ids[one.index as usize],
                    face: layout.ids[face as usize],
                    point: T::rounded_vector(transform.to_world(one.point)),
                    normal: T::rounded_vector(transform.direction_to_world(one.normal)),
                    depth: T::rounded(radius - one.distance),
                });
            }
            self.minima.push(Minimum { face, normal: one.normal });
        }
        let own = &mut contacts[first..];
        own.sort_short_by_key(|contact| contact.segment);
        for at in 1..own.len() {
            if own[..at].iter().any(|earlier| earlier.face == own[at].face) {
                own[at].face = own[at].segment;
            }
        }
        candidates.len()
    }

    fn gather(&mut self, layout: &WallIndex, transform: Transform, circle: Circle<impl WallFloat>) {
        let Circle { center, radius, .. } = circle;
        let radius_squared = radius.into() * radius.into();
        self.segments.clear();
        layout.bvh.search(center, radius_squared, |index| {
            if layout.segment(index).distance_squared(center) < radius_squared {
                self.segments.push(index);
            }
            radius_squared
        });
        self.segments.sort_unstable();
        self.segments.dedup();
        self.candidates.clear();
        self.candidates.extend(self.segments.iter().filter_map(|&index| {
            let segment = layout.segment(index);
            let projection = segment.project(center);
            let (normal, distance) = segment.normal(projection.offset, transform.world_x());
            let (point, at_end) = (center - projection.offset, projection.at_end);
            let candidate = ContactCandidate { index, segment, point, at_end, normal, distance };
            radius.exceeds(distance).then_some(candidate)
        }));
    }
}
