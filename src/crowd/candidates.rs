//! Finding the neighbors of a vector of bodies at once, with a lane for each body.
//!
//! Bodies in consecutive slots lie along one row of cells, so their neighbors in the same grid are in
//! a few short runs. Each disc there is tested against all the lanes, and sets a bit in those that it
//! reaches. In any other grid, each body tests a vector of discs at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16, u32x16};

use crate::bodies::CellGrid;
use crate::geometry::Vec2;
use crate::scratch::room;
use crate::simd::{LANES, bits, lanes_below, load, set_lanes};

/// The test of two bounding discs passes this much more than their overlap, to cover rounding.
const ROUNDING: f32 = 1e-5;
const MASK_BITS: usize = u32::BITS as usize;
/// Neighbors are taken from this many spans at a time, since each costs time in every pass.
const SPANS_AT_ONCE: usize = 4;

/// The bits of a mask one after another, between a vector of zeros at each end.
static SINGLE_BITS: [u32; LANES + MASK_BITS + LANES] = {
    let (mut table, mut bit) = ([0; _], 0);
    while bit < MASK_BITS {
        table[LANES + bit] = 1 << bit;
        bit += 1;
    }
    table
};

/// For each lane, a first slot, and a bit for each neighbor among the slots from there on.
#[derive(Clone, Copy, Default)]
struct Span {
    firsts: [u32; LANES],
    masks: [u32; LANES],
}

/// The discs that search.
#[derive(Clone, Copy)]
pub(super) struct Searchers<S: Simd> {
    pub xs: f32x16<S>,
    pub ys: f32x16<S>,
    /// With their margins.
    pub radii: f32x16<S>,
    /// A bit for each lane that takes part. There is at least one.
    pub lanes: u32,
    /// The slot of the first lane, if they are in the grid that they search.
    pub first: Option<usize>,
}

#[derive(Default)]
pub(super) struct Candidates {
    spans: Vec<Span>,
    len: usize,
}

impl Candidates {
    /// Finds the discs of a grid that each lane may overlap.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, grid: &CellGrid, mut own: Searchers<S>) {
        let simd = own.xs.simd;
        let is_on = fearless_simd::mask32x16::from_bitmask(simd, own.lanes.into());
        let rounding = (own.radii + grid.largest_radius) * ROUNDING
            + (own.xs.abs() + own.ys.abs()) * (2.0 * f32::EPSILON);
        own.radii += rounding;
        let reach = is_on.select(own.radii + rounding, f32x16::splat(simd, 0.0)).reduce_max()
            + grid.largest_radius;
        let lanes = own.lanes.trailing_zeros() as usize..own.lanes.ilog2() as usize + 1;
        self.len = 0;
        if let Some(first) = own.first
            && let Some(runs) = grid.runs_beside(first + lanes.start..first + lanes.end, reach)
        {
            for run in runs {
                self.test_together(grid, own, run);
            }
            return;
        }
        let (low, high) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, f32::MAX));
        let min = Vec2::new(
            is_on.select(own.xs, high).reduce_min(),
            is_on.select(own.ys, high).reduce_min(),
        );
        let max = Vec2::new(
            is_on.select(own.xs, low).reduce_max(),
            is_on.select(own.ys, low).reduce_max(),
        );
        let around = Vec2::new(reach, reach);
        // A few discs, or none, are near most vectors of another grid's bodies.
        let (mut few, mut count) = ([const { 0..0 }; SPANS_AT_ONCE], 0);
        for run in grid.runs(min - around, max + around).filter(|run| !run.is_empty()) {
            if count == few.len() || run.len() > MASK_BITS {
                return self.test_each(grid, own);
            }
            (few[count], count) = (run, count + 1);
        }
        for run in few.into_iter().take(count) {
            self.test_together(grid, own, run);
        }
    }

    #[inline(always)]
    fn test_together<S: Simd>(
        &mut self,
        grid: &CellGrid,
        own: Searchers<S>,
        mut run: Range<usize>,
    ) {
        let simd = own.xs.simd;
        let is_on = fearless_simd::mask32x16::from_bitmask(simd, own.lanes.into());
        while !run.is_empty() {
            let slots = run.start..run.end.min(run.start + MASK_BITS);
            let (xs, ys, radii) =
                (&grid.xs[slots.clone()], &grid.ys[slots.clone()], &grid.radii[slots.clone()]);
            let (zero, mut bit) = (u32x16::splat(simd, 0), u32x16::splat(simd, 1));
            let mut masks = zero;
            for ((&x, &y), &radius) in xs.iter().zip(ys).zip(radii) {
                let (dx, dy, reach) = (own.xs - x, own.ys - y, own.radii + radius);
                masks = (dx * dx + dy * dy).simd_le(reach * reach).select(masks | bit, masks);
                bit = bit + bit;
            }
            let itself = own.first.map_or(0, |first| {
                (first + LANES).saturating_sub(slots.start).min(LANES + MASK_BITS)
            });
            let itself: u32x16<S> = load(simd, &SINGLE_BITS, itself);
            let masks = is_on.select(masks & !itself, zero).to_array();
            room(&mut self.spans, self.len + 1)[self.len] =
                Span { firsts: [slots.start as u32; LANES], masks };
            (self.len, run.start) = (self.len + 1, slots.end);
        }
    }

    #[inline(always)]
    fn test_each<S: Simd>(&mut self, grid: &CellGrid, own: Searchers<S>) {
        let (simd, [xs, ys, radii]) =
            (own.xs.simd, [own.xs.to_array(), own.ys.to_array(), own.radii.to_array()]);
        for lane in set_lanes(own.lanes).map(|lane| lane % LANES) {
            let (center, radius, mut count) = (Vec2::new(xs[lane], ys[lane]), radii[lane], 0);
            let (reach, itself) = (
                Vec2::new(1.0, 1.0) * (radius + grid.largest_radius),
                own.first.map_or(usize::MAX / 2, |first| first + lane),
            );
            for run in grid.runs(center - reach, center + reach) {
                let mut start = run.start;
                // An empty run is tested too, which is quicker than a mispredicted branch.
                loop {
                    let dx = f32x8::from_slice(simd, &grid.xs[start..start + 8]) - center.x;
                    let dy = f32x8::from_slice(simd, &grid.ys[start..start + 8]) - center.y;
                    let reach = f32x8::from_slice(simd, &grid.radii[start..start + 8]) + radius;
                    let near = (dx * dx + dy * dy).simd_le(reach * reach).to_bitmask() as u32;
                    let mask = near
                        & lanes_below(run.end - start)
                        & !(1 << itself.wrapping_sub(start).min(8));
                    if count == self.len {
                        room(&mut self.spans, count + 1)[count] = Span::default();
                        self.len += 1;
                    }
                    let span = &mut self.spans[count];
                    (span.firsts[lane], span.masks[lane]) = (start as u32, mask);
                    (count, start) = (count + usize::from(mask != 0), start + 8);
                    if start >= run.end {
                        break;
                    }
                }
            }
        }
    }

    /// Calls `visit` with one neighbor for each lane that has any left, and a bit for each such lane,
    /// until none has. The other lanes have slot zero.
    #[inline(always)]
    pub fn drain<S: Simd>(&mut self, simd: S, mut visit: impl FnMut(u32x16<S>, u32)) {
        let zero = u32x16::splat(simd, 0);
        for spans in self.spans[..self.len].chunks(SPANS_AT_ONCE) {
            let (mut firsts, mut masks) = ([zero; SPANS_AT_ONCE], [zero; SPANS_AT_ONCE]);
            for at in 0..SPANS_AT_ONCE {
                if let Some(span) = spans.get(at) {
                    (firsts[at], masks[at]) = (
                        u32x16::load_array_ref(simd, &span.firsts),
                        u32x16::load_array_ref(simd, &span.masks),
                    );
                }
            }
            loop {
                let (mut first, mut lowest) = (zero, zero);
                for at in 0..SPANS_AT_ONCE {
                    let is_open = lowest.simd_eq(0);
                    (first, lowest) = (
                        is_open.select(firsts[at], first),
                        is_open.select(masks[at] & (zero - masks[at]), lowest),
                    );
                    masks[at] = is_open.select(masks[at] ^ lowest, masks[at]);
                }
                let is_spent = lowest.simd_eq(0);
                let lanes = !bits(is_spent) & lanes_below(LANES);
                if lanes == 0 {
                    break;
                }
                // The position of a single bit is its exponent as a float.
                let signed: i32x16<S> = lowest.bitcast();
                let float: f32x16<S> = signed.to_float();
                let position = (float.abs().to_bits() >> (f32::MANTISSA_DIGITS - 1))
                    - (f32::MAX_EXP as u32 - 1);
                visit(is_spent.select(zero, first + position), lanes);
            }
        }
    }
}
