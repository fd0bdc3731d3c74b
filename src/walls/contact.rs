//! Contact generation for one circle: one contact for each distinct face that it touches, with no
//! ghost collisions at the joints between segments.
//!
//! The closest point of each overlapped segment is a candidate, and is dropped if a nearer segment
//! covers it. What remains are the local minima of the distance to the walls that are visible from
//! the center. The rule needs no adjacency data, so it also works for T-junctions, and for walls
//! that cross, overlap or miss each other by a rounding error.

use super::WallContact;
use super::layout::WallIndex;
use super::nearest::is_within;
use super::segment::{Transform, WallSegment};
use crate::geometry::DVec2;
use crate::ids::BodyIndex;

/// Directions less than this many radians apart count as one. A straight wall whose points were
/// rounded to `f32` bends slightly at each, and must not give two contacts there.
pub(super) const SAME_DIRECTION: f64 = 0.01;
/// A point that was meant to lie on a segment may miss it by this fraction of their coordinates.
const JOINT_ROUNDING: f64 = 2.0 * f32::EPSILON as f64;
/// A gap wider than this fraction of the circle's radius is real, however large the coordinates.
const MAX_JOINT_GAP: f64 = 0.01;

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
}

impl Default for ContactFinder {
    fn default() -> Self {
        const USUAL_ROOM: usize = 64;
        Self {
            segments: Vec::with_capacity(USUAL_ROOM),
            candidates: Vec::with_capacity(USUAL_ROOM),
        }
    }
}

impl ContactFinder {
    /// Appends a circle's contacts in the order of their segments, and returns the number of
    /// segments that it overlaps.
    pub fn find(
        &mut self,
        layout: &WallIndex,
        transform: Transform,
        (body, center, radius): (BodyIndex, DVec2, f32),
        contacts: &mut Vec<WallContact>,
    ) -> usize {
        self.gather(layout, transform, center, radius);
        let (candidates, radius) = (&mut self.candidates, f64::from(radius));
        let magnitude = candidates.iter().map(|one| one.segment.magnitude()).fold(0.0, f64::max);
        let tolerance = (magnitude * JOINT_ROUNDING).min(radius * MAX_JOINT_GAP);
        // In a near tie a face comes before an end, and an end before a lone point.
        let rank = |one: &ContactCandidate| {
            let distance = one.distance + if one.at_end { tolerance } else { 0.0 };
            (distance.to_bits(), one.segment.start == one.segment.end, one.index)
        };
        candidates.sort_unstable_by_key(rank);

        let first = contacts.len();
        for (at, one) in candidates.iter().enumerate() {
            // Searching backward stops, at the latest, at the previous candidate in the same
            // direction. The number of distinct directions is bounded, so the whole loop takes
            // linear time.
            if !candidates[..at].iter().rev().any(|nearer| nearer.covers(one, center, tolerance)) {
                contacts.push(WallContact {
                    body,
                    segment: layout.ids[one.index as usize],
                    face: layout.ids[layout.faces[one.index as usize] as usize],
                    point: transform.to_world(one.point),
                    normal: transform.direction_to_world(one.normal),
                    depth: (radius - one.distance) as f32,
                });
            }
        }
        let own = &mut contacts[first..];
        own.sort_unstable_by_key(|contact| contact.segment);
        for at in 1..own.len() {
            if own[..at].iter().any(|earlier| earlier.face == own[at].face) {
                own[at].face = own[at].segment;
            }
        }
        candidates.len()
    }

    fn gather(&mut self, layout: &WallIndex, transform: Transform, center: DVec2, radius: f32) {
        let radius_squared = f64::from(radius) * f64::from(radius);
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
            is_within(distance, radius).then_some(candidate)
        }));
    }
}
