//! Groups segments into faces: the stretches of wall that a circle rolls along with one contact.
//!
//! Each segment has two sides, and each side is followed to the one that continues it, whichever
//! wall that is in. A face ends at a crease, at a gap, and in a bend that is tighter than the circle,
//! since the circle can touch the wall before and after such a bend at once. For the same reason
//! it is cut between the two sides of a neck (`necks`). All this depends on the circle's size, so
//! faces are found for each class of radius, when it is first needed.

use std::sync::OnceLock;

use super::bvh::SegmentBvh;
use super::necks::{Link, NeckCutter};
use super::segment::{SegmentSide, WallSegment};
use crate::caller;
use crate::geometry::MAX_COORDINATE;

/// A joint that turns by less than this many radians is part of a smooth curve. That takes in a
/// circle of 21 facets or more, and leaves a corner of 20° a corner.
pub(super) const CREASE_ANGLE: f64 = 0.3;
/// Directions less than this many radians apart count as one, even on walls that do not meet.
pub(super) const SAME_DIRECTION: f64 = 0.01;
/// A gap that is narrower than this fraction of a circle's radius is a flaw of the mesh.
pub(super) const MAX_JOINT_GAP: f64 = 0.01;
/// The search for what continues a side looks at no more than this many segments, near ones first.
const MAX_TRIED_AT_JOINT: usize = 128;
/// Each search for it that fails is followed by one that reaches this many times as far.
const REACH_GROWTH: f64 = 16.0;
/// A radius's class is its `f32` bits without this many, which leaves four classes to an octave.
const CLASS_SHIFT: u32 = 21;
const CLASSES: usize = (f32::MAX.to_bits() >> CLASS_SHIFT) as usize + 1;

/// Where one side ends and another goes on.
#[derive(Clone, Copy, Debug)]
struct Joint {
    next: SegmentSide,
    gap: f64,
    /// In radians. It is positive where the wall is concave, as seen from this side.
    turn: f64,
}

/// What lies at the end of a side.
#[derive(Clone, Copy, Debug, Default)]
struct SideEnd {
    joint: Option<Joint>,
    /// The first side that lies on top of this one there, as where two walls overlap.
    twin: Option<SegmentSide>,
}

#[derive(Debug)]
pub(super) struct Faces {
    ends: Vec<SideEnd>,
    /// For each class of radius and each side, the first segment of its face.
    by_class: Vec<OnceLock<Vec<u32>>>,
}

impl Faces {
    /// `rounding` is the relative error of the segments' coordinates.
    pub fn new(segments: &[WallSegment], bvh: &SegmentBvh, rounding: f64) -> Self {
        let sides = (0..2 * segments.len() as u32).map(SegmentSide);
        Self {
            ends: sides
                .take_while(|_| !caller::should_stop())
                .map(|side| end_of(side, segments, bvh, rounding))
                .collect(),
            by_class: vec![OnceLock::new(); CLASSES],
        }
    }

    /// The first segment of the face that a side belongs to, for a circle of this radius.
    #[inline]
    pub fn of(
        &self,
        side: SegmentSide,
        radius: f64,
        segments: &[WallSegment],
        bvh: &SegmentBvh,
    ) -> u32 {
        let class = (radius as f32).to_bits() >> CLASS_SHIFT;
        let largest = || f32::from_bits((class + 1) << CLASS_SHIFT).into();
        self.by_class[class as usize].get_or_init(|| self.group(largest(), segments, bvh))
            [side.number()]
    }

    /// Joins sides by union-find, walking along each chain of joints.
    #[cold]
    fn group(&self, radius: f64, segments: &[WallSegment], bvh: &SegmentBvh) -> Vec<u32> {
        let sides = (0..self.ends.len() as u32).map(SegmentSide);
        let joint = |side: SegmentSide| {
            self.ends[side.number()].joint.filter(|joint| joint.gap <= radius * MAX_JOINT_GAP)
        };
        // How much more the wall has lately turned than the circle's outline would in that length.
        let excess_after = |excess: f64, side: SegmentSide, joint: Joint| {
            let length = side.walked(segments).direction().length();
            (excess.min(CREASE_ANGLE) - length / radius).max(0.0) + joint.turn
        };
        let mut is_continuation = vec![false; self.ends.len()];
        sides
            .clone()
            .filter_map(joint)
            .for_each(|joint| is_continuation[joint.next.number()] = true);
        let heads = sides.clone().filter(|side| !is_continuation[side.number()]);

        let mut parents: Vec<u32> = sides.clone().map(|side| side.0).collect();
        let mut is_walked = vec![false; self.ends.len()];
        let (mut chain, mut necks) = (Vec::new(), NeckCutter::new(segments, bvh, radius));
        for first in heads.chain(sides.clone()) {
            let mut side = first;
            chain.clear();
            while let Some(joint) = joint(side).filter(|_| !is_walked[side.number()]) {
                is_walked[side.number()] = true;
                chain.push((side, joint));
                side = joint.next;
            }
            // A loop starts anywhere, perhaps within a bend, so go around it once first.
            let lap = if side == first { &chain[..] } else { &[] };
            let mut excess =
                lap.iter().fold(0.0, |sum, &(side, joint)| excess_after(sum, side, joint));
            let mut links: Vec<Link> = Vec::with_capacity(chain.len() + 1);
            for &(side, joint) in &chain {
                excess = excess_after(excess, side, joint);
                links.push(Link { side, joins_next: excess < CREASE_ANGLE });
            }
            if side != first {
                links.push(Link { side, joins_next: false });
            }
            necks.cut(&mut links);
            for (link, (_, joint)) in links.iter().zip(&chain).filter(|(link, _)| link.joins_next) {
                join(&mut parents, [link.side, joint.next]);
            }
        }
        for (side, end) in sides.clone().zip(&self.ends) {
            end.twin.into_iter().for_each(|twin| join(&mut parents, [side, twin]));
        }
        sides.map(|side| root(&mut parents, side.0) / 2).collect()
    }
}

/// A side's joint is with the nearest side that goes on past its end with no crease. Where several
/// start at that end, it is with the outermost, since that hides the others.
fn end_of(side: SegmentSide, segments: &[WallSegment], bvh: &SegmentBvh, rounding: f64) -> SideEnd {
    let own = side.walked(segments);
    let length = own.direction().length();
    if length == 0.0 {
        return SideEnd::default();
    }
    let (heading, noise) = (own.direction() / length, 2.0 * own.end.extent() * rounding);
    let (mut best, mut twin) = (None::<Joint>, None::<SegmentSide>);
    let mut offer = |index: u32| {
        let is_reversed = segments[index as usize].direction().dot(heading) < 0.0;
        let next = SegmentSide(2 * index + u32::from(is_reversed));
        let other = next.walked(segments);
        let (sine, cosine) = (heading.cross(other.direction()), heading.dot(other.direction()));
        if (other.end - own.end).dot(heading) > noise && sine.abs() < cosine {
            let (gap, turn) = (other.distance_squared(own.end).sqrt(), libm::atan2(sine, cosine));
            let rank = |joint: Joint| (joint.gap.max(noise), -joint.turn, joint.next.0);
            let joint = Joint { next, gap, turn };
            if turn.abs() < CREASE_ANGLE && best.is_none_or(|best| rank(joint) < rank(best)) {
                best = Some(joint);
            }
        }
        let is_twin = next != side
            && sine.abs() < cosine * SAME_DIRECTION
            && (own.end - other.start).dot(heading) > noise
            && other.distance_squared(own.end) <= noise * noise;
        if is_twin && twin.is_none_or(|twin| next.0 < twin.0) {
            twin = Some(next);
        }
        best.map(|best| best.gap.max(noise))
    };
    // Most ends are joined with no gap, so look close by first.
    let (mut reach, mut tried, mut is_found) = (noise, 0, false);
    while !is_found && tried < MAX_TRIED_AT_JOINT && reach < f64::from(MAX_COORDINATE) {
        bvh.search(own.end, reach * reach, |index| {
            let gap = offer(index).filter(|&gap| gap <= reach);
            (tried, is_found) = (tried + 1, gap.is_some());
            if tried < MAX_TRIED_AT_JOINT {
                gap.map_or(reach * reach, |gap| gap * gap)
            } else {
                -1.0
            }
        });
        reach = (reach * REACH_GROWTH).max(length / REACH_GROWTH);
    }
    SideEnd { joint: best, twin }
}

fn join(parents: &mut [u32], sides: [SegmentSide; 2]) {
    let [a, b] = sides.map(|side| root(parents, side.0));
    parents[a.max(b) as usize] = a.min(b);
}

fn root(parents: &mut [u32], mut side: u32) -> u32 {
    while parents[side as usize] != side {
        let grandparent = parents[parents[side as usize] as usize];
        parents[side as usize] = grandparent;
        side = grandparent;
    }
    side
}
