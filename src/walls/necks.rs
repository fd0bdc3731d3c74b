//! Cuts a smooth wall where it comes back to itself, as at the neck of an hourglass or the outlet of
//! a drum.
//!
//! A circle there touches the wall twice, and each contact needs a face of its own for as long as it
//! lasts. So the wall is cut halfway along the way from one side of the neck to the other, as far
//! from the neck as can be.

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::ops::Range;

use super::bvh::SegmentBvh;
use super::segment::{SegmentSide, WallSegment};

/// The wall is probed at joints that are at least this many radii apart.
const PROBE_SPACING: f64 = 0.25;
/// No bend within a face is tighter than the circle, so places that are a diameter apart are at most
/// half a turn apart along it. This many radii leave a margin for coarse facets.
const LEAST_DETOUR: f64 = 1.25 * PI;

/// A side in a chain, whose last link is followed by its first if it joins the next.
pub(super) struct Link {
    pub side: SegmentSide,
    pub joins_next: bool,
}

pub(super) struct NeckCutter<'a> {
    segments: &'a [WallSegment],
    bvh: &'a SegmentBvh,
    radius: f64,
    /// The place of each side in the chain that it was last part of.
    places: Vec<u32>,
}

impl<'a> NeckCutter<'a> {
    pub fn new(segments: &'a [WallSegment], bvh: &'a SegmentBvh, radius: f64) -> Self {
        Self { segments, bvh, radius, places: vec![0; 2 * segments.len()] }
    }

    /// Makes sure that each way along the chain between the sides of a neck has a cut.
    pub fn cut(&mut self, chain: &mut [Link]) {
        let len = chain.len();
        if len < 3 {
            return;
        }
        (0..).zip(&*chain).for_each(|(at, link)| self.places[link.side.number()] = at);
        // The distance to the start of each link, over two laps.
        let mut starts = vec![0.0];
        for (at, link) in chain.iter().chain(&*chain).enumerate() {
            starts.push(starts[at] + link.side.walked(self.segments).direction().length());
        }
        let mut detours = self.detours(chain, &starts);
        detours.sort_unstable();
        let mut cuts: BTreeSet<usize> =
            (0..2 * len).filter(|at| !chain[at % len].joins_next).collect();
        for [links, first] in
            detours.into_iter().map(|key| [(key >> 32) as usize, key as u32 as usize])
        {
            let last = first + links;
            if cuts.range(first..last).next().is_none() {
                let middle = (starts[first + 1] + starts[last]) / 2.0;
                let at = first + starts[first + 1..last].partition_point(|&start| start < middle);
                chain[at % len].joins_next = false;
                cuts.extend([at % len, at % len + len]);
            }
        }
    }

    /// Each way between the sides of a neck, as its number of joints above its first link.
    fn detours(&self, chain: &[Link], starts: &[f64]) -> Vec<u64> {
        let (len, reach_squared) = (chain.len(), 4.0 * self.radius * self.radius);
        let is_tip = |at: usize| !chain[at].joins_next || !chain[(at + len - 1) % len].joins_next;
        let (mut detours, mut next_probe) = (Vec::new(), 0.0);
        for (at, link) in chain.iter().enumerate() {
            if starts[at + 1] < next_probe && !is_tip(at) {
                continue;
            }
            next_probe = starts[at + 1] + PROBE_SPACING * self.radius;
            let own = link.side.walked(self.segments);
            for probe in [own.start, own.end] {
                self.bvh.search(probe, reach_squared, |index| {
                    for side in [SegmentSide(2 * index), SegmentSide(2 * index + 1)] {
                        let (other_at, other) =
                            (self.places[side.number()] as usize, side.walked(self.segments));
                        if other_at == at
                            || chain.get(other_at).is_none_or(|link| link.side != side)
                        {
                            continue;
                        }
                        let (first, last) = (at.min(other_at), at.max(other_at));
                        let ways = [first..last, last..first + len];
                        let is_detour = |way: &Range<usize>| {
                            starts[way.end] - starts[way.start + 1] > LEAST_DETOUR * self.radius
                                || !chain[len - 1].joins_next && way.end >= len
                        };
                        // A circle can reach around the tip of a wall, but not through the wall.
                        let faces_probe = other.direction().cross(probe - other.start) > 0.0;
                        if (faces_probe || is_tip(at))
                            && other.distance_squared(probe) < reach_squared
                            && ways.iter().all(is_detour)
                        {
                            detours.extend(
                                ways.map(|way| (way.len() as u64) << 32 | way.start as u64),
                            );
                        }
                    }
                    reach_squared
                });
            }
        }
        detours
    }
}
