//! Moving a block of pairs into vectors, and its contacts out of them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::outcomes::{BatchSlot, Outcomes};
use crate::geometry::basic_overlap::Penetration;
use crate::geometry::real::{Real, Vector};
use crate::geometry::{Manifold, Vec2};
use crate::simd::{LANES, bits, lanes_below, load, set_lanes, to_columns};

/// Four numbers for each lane. Lanes past the end of a block hold stale values.
pub(super) type LaneRows = [[f32; 4]; LANES];

impl<S: Simd> Real for f32x16<S> {
    type Mask = mask32x16<S>;

    const TINY_SQUARE: f64 = <f32 as Real>::TINY_SQUARE;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value as f32)
    }

    #[inline(always)]
    fn below(self, other: Self) -> mask32x16<S> {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn select(mask: mask32x16<S>, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn any(mask: mask32x16<S>) -> bool {
        mask.any_true()
    }

    #[inline(always)]
    fn step<T>(self, step: impl FnOnce() -> T) -> T {
        self.simd.vectorize(step)
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }
}

#[inline(always)]
pub(super) fn row(first: Vec2, second: Vec2) -> [f32; 4] {
    [first.x, first.y, second.x, second.y]
}

/// The two points of each [`row`].
#[inline(always)]
pub(super) fn load_points<S: Simd>(simd: S, rows: &LaneRows) -> [Vector<f32x16<S>>; 2] {
    let values = rows.as_flattened();
    let [x, y, next_x, next_y] = to_columns([
        load(simd, values, 0),
        load(simd, values, LANES),
        load(simd, values, 2 * LANES),
        load(simd, values, 3 * LANES),
    ]);
    [Vector::new(x, y), Vector::new(next_x, next_y)]
}

/// What a kernel finds for a block.
pub(super) struct ContactBlock<S: Simd> {
    pub hit: mask32x16<S>,
    /// The lanes left to the scalar test. None of them is also in `hit`.
    pub undecided: mask32x16<S>,
    pub normal: Vector<f32x16<S>>,
    pub depth: f32x16<S>,
    pub points: [Vector<f32x16<S>>; 2],
}

impl<S: Simd> ContactBlock<S> {
    #[inline(always)]
    pub fn record(self, slots: &[BatchSlot], outcomes: &mut Outcomes) {
        let Self { normal, depth, points: [first, second], .. } = self;
        let columns = [
            normal.x.to_array(),
            normal.y.to_array(),
            depth.to_array(),
            first.x.to_array(),
            first.y.to_array(),
            second.x.to_array(),
            second.y.to_array(),
        ];
        record(&columns, [bits(self.hit), bits(self.undecided)], slots, outcomes);
    }
}

/// Not inlined, so that it is compiled once rather than for each instruction set.
#[inline(never)]
fn record(
    columns: &[[f32; LANES]; 7],
    masks: [u32; 2],
    slots: &[BatchSlot],
    outcomes: &mut Outcomes,
) {
    let [hit, undecided] = masks.map(|lanes| set_lanes(lanes & lanes_below(slots.len())));
    for lane in hit {
        let vector = |column: usize| Vec2::new(columns[column][lane], columns[column + 1][lane]);
        let penetration = Penetration { normal: vector(0), depth: columns[2][lane] };
        outcomes.record(slots[lane].into(), Manifold::new(penetration, [vector(3), vector(5)]));
    }
    undecided.for_each(|lane| outcomes.undecided.insert(slots[lane].into()));
}
