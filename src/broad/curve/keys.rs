//! Curve keys for bodies: each center is quantized to a grid that spans all the centers.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::Curve;
use crate::broad::{Bodies, RowLayout};
use crate::geometry::Aabb;
use crate::simd::{Isa, LANES, dispatch, store};

/// Levels of the curve beyond those that evenly spread bodies need.
const SPARE_LEVELS: u32 = 2;
/// Where this resolution is too coarse, the bodies that share a key are sorted again on their own.
const MAX_LEVELS: u32 = 11;

/// The bounding box of some bodies' centers, doubled so that a box's center is just `min + max`.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::broad) struct Centers(Aabb);

impl Centers {
    /// The range must end where a block or the set does.
    pub fn of(isa: Isa, bodies: Bodies<'_>, range: Range<usize>) -> Self {
        dispatch!(isa, simd => {
            let (high, low) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, f32::MIN));
            let [mut left, mut top, mut right, mut bottom] = [high, high, low, low];
            for start in range.clone().step_by(LANES) {
                let [x, y] = doubled_centers(simd, bodies, start);
                (left, top, right, bottom) = (left.min(x), top.min(y), right.max(x), bottom.max(y));
            }
            let min = [left.reduce_min(), top.reduce_min()];
            Self(Aabb::new(min, [right.reduce_max(), bottom.reduce_max()]))
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.union(other.0))
    }
}

/// Maps centers to keys on a curve with `2^levels` cells along each axis.
#[derive(Clone, Copy)]
pub(in crate::broad) struct Keyer {
    curve: Curve,
    centers: Centers,
    levels: u32,
}

impl Keyer {
    pub fn new(curve: Curve, centers: Centers, bodies: usize) -> Self {
        Self { curve, centers, levels: (bodies.ilog2() / 2 + SPARE_LEVELS).min(MAX_LEVELS) }
    }

    /// As [`Self::new`], with finer cells. A BVH is built seldom, and can afford longer keys.
    pub fn fine(curve: Curve, centers: Centers, bodies: usize) -> Self {
        const MOST_LEVELS: u32 = 15;
        Self { curve, centers, levels: (bodies.ilog2() / 2 + SPARE_LEVELS + 1).min(MOST_LEVELS) }
    }

    pub fn key_bits(self) -> u32 {
        2 * self.levels
    }

    /// Writes the keys of a range of the bodies to the front of `keys`, in whole blocks.
    pub fn fill(self, isa: Isa, bodies: Bodies<'_>, range: Range<usize>, keys: &mut [u32]) {
        let Self { curve, centers: Centers(area), levels } = self;
        let scale = ((1 << levels) - 1) as f32 / area.size().x.max(area.size().y).max(1e-30);
        dispatch!(isa, simd => for start in range.clone().step_by(LANES) {
            let [x, y] = doubled_centers(simd, bodies, start);
            let x: i32x16<_> = ((x - area.min.x) * scale).to_int();
            let y: i32x16<_> = ((y - area.min.y) * scale).to_int();
            store(curve.keys(x.bitcast(), y.bitcast(), levels), keys, start - range.start);
        });
    }
}

#[inline(always)]
fn doubled_centers<S: Simd>(simd: S, bodies: Bodies<'_>, start: usize) -> [f32x16<S>; 2] {
    let [a, b, c, d] = bodies.block(simd, start);
    match bodies.kind {
        RowLayout::Circles | RowLayout::Centered => [a + a, b + b],
        RowLayout::Boxes => [a + c, b + d],
    }
}
