//! Selecting the k nearest candidates for all the points of a packet at once, one point per SIMD
//! lane.
//!
//! The selection is a branchless partial insertion sort made of min/max compare-exchanges, so every
//! lane runs the same instructions.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::list::{MOST_CANDIDATES, NearKeys, PACKET, PacketCandidates, TOLERANCE};
use crate::geometry::Vec2;
use crate::geometry::basic_overlap::Disc;
use crate::query::nearest::closest_on_circle;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// A sort key: a lower bound on a candidate's distance in the high bits, and its index in the low
/// bits. Keys sort by that distance, since non-negative floats order as their bits do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NearKey(pub u32);

impl NearKey {
    const POSITION: u32 = MOST_CANDIDATES as u32 - 1;
    /// Stands for no candidate, at an infinite distance.
    const NONE: Self = Self(f32::INFINITY.to_bits());

    #[inline]
    pub fn position(self) -> usize {
        (self.0 & Self::POSITION) as usize
    }

    #[inline]
    pub fn least_distance(self) -> f32 {
        f32::from_bits(self.0 & !Self::POSITION)
    }
}

/// For each query of a packet, the distance to one candidate and its closest point.
#[derive(Clone, Copy, Default)]
pub struct Closest {
    pub distances: [f32; PACKET],
    pub xs: [f32; PACKET],
    pub ys: [f32; PACKET],
}

impl PacketCandidates {
    /// Gives every candidate a key for each of a packet's points, and fills `least` with each
    /// point's least keys in order.
    pub fn rank(&mut self, isa: Isa, &[xs, ys]: &[[f32; PACKET]; 2], least: &mut [NearKeys]) {
        /// How many keys are inserted in one pass over the sorted list.
        const TOGETHER: usize = 4;
        let count = self.ids.len();
        let keys = room(&mut self.keys, count.next_multiple_of(TOGETHER));
        keys[count..].fill([NearKey::NONE.0; PACKET]);
        least.fill([NearKey::NONE.0; PACKET]);
        let [min_x, min_y, max_x, max_y, outer, _] = self.columns.each_ref().map(|c| &c[..count]);
        dispatch!(isa, simd => {
            let (x, y) = (f32x16::load_array(simd, xs), f32x16::load_array(simd, ys));
            for at in 0..count {
                let dx = (f32x16::splat(simd, min_x[at]) - x).max(x - max_x[at]).max(0.0);
                let dy = (f32x16::splat(simd, min_y[at]) - y).max(y - max_y[at]).max(0.0);
                let distance = (dx * dx + dy * dy).sqrt() * (1.0 - TOLERANCE) - outer[at];
                let bits: u32x16<_> = distance.max(0.0).abs().to_bits();
                (bits & !NearKey::POSITION | at as u32).store_slice(&mut keys[at]);
            }
            for [a, b, c, d] in keys.as_chunks::<TOGETHER>().0 {
                let mut sinking = [
                    u32x16::load_array_ref(simd, a),
                    u32x16::load_array_ref(simd, b),
                    u32x16::load_array_ref(simd, c),
                    u32x16::load_array_ref(simd, d),
                ];
                for place in least.iter_mut() {
                    let mut held = u32x16::load_array_ref(simd, place);
                    for key in &mut sinking {
                        (held, *key) = (held.min(*key), held.max(*key));
                    }
                    held.store_slice(place);
                }
            }
        });
    }

    /// The keys that [`Self::rank`] made for one point.
    pub fn near_keys(&self, lane: usize) -> impl Iterator<Item = NearKey> {
        self.keys[..self.ids.len()].iter().map(move |keys| NearKey(keys[lane]))
    }

    /// For each point of a packet, what [`closest_on_circle`] gives for the candidate with its key.
    /// The distance is NaN where that is not a circle.
    pub fn closest_on_circles(
        &self,
        isa: Isa,
        [xs, ys]: &[[f32; PACKET]; 2],
        keys: &[NearKeys],
        closest: &mut [Closest],
    ) {
        let [center_xs, center_ys, ..] = &self.columns;
        dispatch!(isa, _simd => for (keys, closest) in keys.iter().zip(closest) {
            let [mut at_xs, mut at_ys, mut radii] = [[0.0; PACKET]; 3];
            for lane in 0..PACKET {
                let at = NearKey(keys[lane]).position();
                (at_xs[lane], at_ys[lane]) = (center_xs[at], center_ys[at]);
                radii[lane] = self.radii[at];
            }
            let mut found = Closest::default();
            for lane in 0..PACKET {
                let (center, radius) = (Vec2::new(at_xs[lane], at_ys[lane]), radii[lane]);
                let (distance, point) =
                    closest_on_circle(Disc { center, radius }, Vec2::new(xs[lane], ys[lane]));
                found.distances[lane] = if radius > 0.0 { distance } else { f32::NAN };
                (found.xs[lane], found.ys[lane]) = (point.x, point.y);
            }
            *closest = found;
        });
    }
}
