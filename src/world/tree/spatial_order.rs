//! Sorting boxes along a Hilbert curve.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::Entry;
use crate::broad::curve::Curve;
use crate::broad::sort::{Keyed, Sorter};
use crate::geometry::Aabb;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, load_padded, store};

/// The curve has this many levels more than evenly spread entries need. Finer keys take longer to
/// sort, and a crowded cell gets a curve of its own anyway.
const EXTRA_LEVELS: u32 = 3;
const MOST_LEVELS: u32 = 15;
/// From this many doublings above the typical size, an entry would bloat the boxes of its
/// neighbors, so it sorts after all of them.
const OVERSIZED_DOUBLINGS: u32 = 4;
/// A cell with up to this many items is not worth a curve of its own.
const UNCROWDED: usize = 12;

/// The memory for sorting.
#[derive(Debug, Default)]
pub(in crate::world) struct SpatialOrder {
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// The exponent of each entry's size.
    scales: Vec<f32>,
    keys: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: Sorter,
}

/// Lists the positions up to `count`, without keys.
pub(in crate::world) fn unsorted(order: &mut Vec<Keyed>, count: usize) -> &mut [Keyed] {
    let order = room(order, count);
    order.iter_mut().zip(0..).for_each(|(keyed, position)| *keyed = [0, position]);
    order
}

impl SpatialOrder {
    /// Lists the positions up to `count` in the order of their boxes, each with its key on a curve
    /// that spans them all.
    pub fn sort_all<'a>(
        &mut self,
        isa: Isa,
        order: &'a mut Vec<Keyed>,
        count: usize,
        bounds: impl Fn(usize) -> Aabb,
    ) -> &'a mut [Keyed] {
        let order = room(order, count);
        self.make_keys(isa, (0..count).map(bounds));
        self.sorter.sort(isa, &self.keys[..count], 0, order);
        order
    }

    /// Gives the listed entries keys on a curve that spans just them, and sorts the list.
    pub fn sort(&mut self, isa: Isa, order: &mut [Keyed], entries: &[Entry]) {
        self.sort_part(isa, order, |at| entries[at].bounds);
    }

    /// Sorts the items of each crowded cell of a sorted list along a curve of their own, and so on
    /// down. The keys are then no longer in order.
    pub fn sort_crowded_cells(
        &mut self,
        isa: Isa,
        order: &mut [Keyed],
        bounds: &impl Fn(usize) -> Aabb,
    ) {
        let (mut done, mut at) = (0, 0);
        while at + UNCROWDED < order.len() {
            let key = order[at][0];
            if key != order[at + UNCROWDED][0] {
                at += UNCROWDED / 2;
                continue;
            }
            let in_cell = |keyed: &&Keyed| keyed[0] == key;
            let start = at - order[done..at].iter().rev().take_while(in_cell).count();
            at += order[at..].iter().take_while(in_cell).count();
            done = at;
            let cell = &mut order[start..at];
            self.sort_part(isa, cell, bounds);
            if cell[0][0] != cell[cell.len() - 1][0] {
                self.sort_crowded_cells(isa, cell, bounds);
            }
        }
    }

    fn sort_part(&mut self, isa: Isa, order: &mut [Keyed], bounds: impl Fn(usize) -> Aabb) {
        self.make_keys(isa, order.iter().map(|&[_, position]| bounds(position as usize)));
        let sorted = room(&mut self.sorted, order.len());
        self.sorter.sort(isa, &self.keys[..order.len()], 0, sorted);
        for [_, position] in sorted.iter_mut() {
            *position = order[*position as usize][1];
        }
        order.copy_from_slice(sorted);
    }

    fn make_keys(&mut self, isa: Isa, boxes: impl ExactSizeIterator<Item = Aabb>) {
        let count = boxes.len();
        let [xs, ys, scales] =
            [&mut self.xs, &mut self.ys, &mut self.scales].map(|c| room(c, count));
        // Any part of these may be sorted next.
        room(&mut self.sorted, count);
        let (mut total_scale, mut sized) = (0u64, 0u64);
        for (at, bounds) in (0..count).zip(boxes) {
            let girth = bounds.size().x + bounds.size().y;
            let scale = girth.abs().to_bits() >> (f32::MANTISSA_DIGITS - 1);
            (xs[at], ys[at], scales[at]) = (bounds.center().x, bounds.center().y, scale as f32);
            total_scale += u64::from(scale);
            sized += u64::from(scale > 0);
        }
        let oversized = ((total_scale / sized.max(1)) as u32 + OVERSIZED_DOUBLINGS) as f32;
        let keys = room(&mut self.keys, count.next_multiple_of(LANES));
        fill_keys_at(isa, [xs, ys, scales], oversized, keys);
    }
}

/// Not generic, so that the vector code is compiled once for each level.
fn fill_keys_at(isa: Isa, columns: [&[f32]; 3], oversized: f32, keys: &mut [u32]) {
    let Some(bits) = columns[0].len().checked_ilog2() else { return };
    let levels = (bits / 2 + EXTRA_LEVELS).min(MOST_LEVELS);
    dispatch!(isa, simd => fill_keys(simd, columns, levels, oversized, keys));
}

#[inline(always)]
fn fill_keys<S: Simd>(
    simd: S,
    [xs, ys, scales]: [&[f32]; 3],
    levels: u32,
    oversized: f32,
    keys: &mut [u32],
) {
    let ((left, width), (top, height)) = (span(simd, xs), span(simd, ys));
    let last_cell = ((1u32 << levels) - 1) as f32;
    let scale = ((last_cell + 1.0) / width.max(height)).min(f32::MAX);
    for start in (0..xs.len()).step_by(LANES) {
        let x = ((load_padded(simd, xs, start) - left) * scale).min(last_cell).to_int();
        let y = ((load_padded(simd, ys, start) - top) * scale).min(last_cell).to_int();
        let key: u32x16<S> = Curve::Hilbert.keys(x, y, levels);
        let is_oversized = load_padded(simd, scales, start).simd_gt(oversized);
        store(is_oversized.select(key | 1 << (2 * levels), key), keys, start);
    }
}

/// The least value, and how far above it the greatest is.
#[inline(always)]
fn span<S: Simd>(simd: S, values: &[f32]) -> (f32, f32) {
    let mut least = f32x16::splat(simd, values[0]);
    let mut most = least;
    for start in (0..values.len()).step_by(LANES) {
        let block = load_padded(simd, values, start);
        (least, most) = (least.min(block), most.max(block));
    }
    (least.reduce_min(), (most.reduce_max() - least.reduce_min()).abs())
}
