//! Ranking the bodies that a block of fast ones may hit, by tests of their moving bounding discs.
//!
//! Each stage is a loop with no branch on the data, so that its cache misses overlap.

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::scene::SweepScene;
use crate::bodies::{BodyRef, RankedSlots, bounding_disc};
use crate::bvh::RANK_TOLERANCE;
use crate::ccd::impact::{motion, start};
use crate::geometry::Vec2;
use crate::scratch::room;
use crate::simd::{LANES, dispatch};
use crate::tiles::AREA_BLOCK;

/// A bound on the relative error of a test of moving discs.
const ROUNDING: f32 = 1e-5;
const WIDTH: usize = 8;

/// A disc around a body at the start of its path, and its motion.
#[derive(Clone, Copy, Default)]
pub(super) struct MovingDisc {
    pub center: Vec2,
    pub motion: Vec2,
    pub radius: f32,
}

impl MovingDisc {
    /// With a margin for the rounding of its coordinates, and one that keeps squares from underflowing.
    #[inline(always)]
    pub fn widened(self) -> Self {
        let scale =
            self.center.x.abs() + self.center.y.abs() + self.motion.x.abs() + self.motion.y.abs();
        Self { radius: self.radius + scale * (4.0 * f32::EPSILON) + 1e-8, ..self }
    }

    #[inline(always)]
    pub fn of(scene: &SweepScene<'_>, body: BodyRef) -> Self {
        let (mut offset, mut radius) = (Vec2::ZERO, body.set.radii[body.row]);
        if radius == 0.0 || !scene.paths.are_straight() {
            (offset, radius) = bounding_disc(scene.paths.swept_local_bounds(body).local());
        }
        Self { center: start(body) + offset, motion: motion(body), radius }
    }
}

/// Moving discs as columns, with a vector of padding.
#[derive(Default)]
pub(super) struct MovingDiscs {
    /// The centers and the motions along x and y, and the radii.
    pub columns: [Vec<f32>; 5],
}

impl MovingDiscs {
    #[inline(always)]
    pub fn fill(&mut self, len: usize, mut disc: impl FnMut(usize) -> MovingDisc) {
        let [xs, ys, dxs, dys, radii] =
            self.columns.each_mut().map(|column| &mut room(column, len + LANES)[..len]);
        for at in 0..len {
            let MovingDisc { center, motion, radius } = disc(at);
            (xs[at], ys[at], dxs[at], dys[at], radii[at]) =
                (center.x, center.y, motion.x, motion.y, radius);
        }
    }
}

/// Up to a vector of slots that one body of the block is tested against.
#[derive(Clone, Copy, Default)]
struct Test {
    body: u32,
    start: u32,
    end: u32,
}

/// The candidates of a block of fast bodies among some moving discs.
#[derive(Default)]
pub(super) struct BlockCandidates {
    tests: Vec<Test>,
    /// Their rows, with lower bounds on the times.
    pub ranked: RankedSlots,
    /// For each body, the range of its own.
    pub ranges: Vec<Range<usize>>,
}

impl BlockCandidates {
    /// `runs` gives the slots to test for each of `own`, and `rows` has each slot's row.
    #[inline(always)]
    pub fn rank<Runs: Iterator<Item = Range<usize>>>(
        &mut self,
        scene: &SweepScene<'_>,
        own: &[MovingDisc],
        (others, rows): (&MovingDiscs, &[u32]),
        runs: impl Fn(usize) -> Option<Runs>,
    ) {
        let mut len = 0;
        for body in 0..own.len() {
            let Some(runs) = runs(body) else { continue };
            for run in runs {
                let (mut start, end) = (run.start as u32, run.end as u32);
                let tests = room(&mut self.tests, len + run.len() / WIDTH + 1);
                loop {
                    tests[len] = Test { body: body as u32, start, end };
                    (len, start) = (len + usize::from(start < end), start + WIDTH as u32);
                    if start >= end {
                        break;
                    }
                }
            }
        }
        let mut ends = [0; AREA_BLOCK];
        let padded = others.columns[0].len();
        let [xs, ys, dxs, dys, radii] = others.columns.each_ref().map(|column| &column[..padded]);
        dispatch!(scene.isa, simd => for test in &self.tests[..len] {
            let (own, slots) = (own[test.body as usize], test.start as usize..test.start as usize + WIDTH);
            let x = f32x8::from_slice(simd, &xs[slots.clone()]) - own.center.x;
            let y = f32x8::from_slice(simd, &ys[slots.clone()]) - own.center.y;
            let dx = f32x8::splat(simd, own.motion.x) - f32x8::from_slice(simd, &dxs[slots.clone()]);
            let dy = f32x8::splat(simd, own.motion.y) - f32x8::from_slice(simd, &dys[slots.clone()]);
            let reach = f32x8::from_slice(simd, &radii[slots.clone()]) + own.radius;
            let reach = reach + (reach + x.abs() + y.abs()) * ROUNDING;
            let (ahead, aside, speed_squared) = (x * dx + y * dy, x * dy - y * dx, dx * dx + dy * dy);
            let (is_inside, room) = ((x * x + y * y).simd_le(reach * reach), speed_squared * reach * reach - aside * aside);
            let is_met = is_inside | ahead.simd_gt(0.0) & room.simd_ge(0.0);
            let time = is_inside.select(f32x8::splat(simd, 0.0), (ahead - room.abs().sqrt()) / speed_squared);
            ends[test.body as usize % AREA_BLOCK] = self.ranked.push(slots.start..test.end as usize, time, is_met & time.simd_le(RANK_TOLERANCE));
        });
        for slot in self.ranked.slots_mut() {
            *slot = rows[*slot as usize];
            scene.store.moving.prefetch_for_sweep(*slot as usize);
        }
        self.ranked.close();
        self.ranges.clear();
        let mut first = 0;
        self.ranges.extend(ends.map(|end| {
            let end = end.max(first);
            std::mem::replace(&mut first, end)..end
        }));
    }
}
