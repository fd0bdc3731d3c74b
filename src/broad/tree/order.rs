//! Sorting bodies along a curve, more finely where they crowd.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::curve::Curve;
use crate::broad::sort::{Keyed, Sorter};
use crate::broad::table::Table;
use crate::broad::{Bodies, Records};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, gather_rows, prefetch, store, to_columns};

/// Levels of the curve beyond those that evenly spread bodies need.
const SPARE_LEVELS: u32 = 2;
/// Two passes of the sort. Where that is too coarse, a run is sorted again on its own.
const MAX_LEVELS: u32 = 11;

#[derive(Debug, Default)]
pub(super) struct Order {
    pub isa: Isa,
    curve: Curve,
    records: Records,
    /// Each body's key and its position in `records`, followed by a block of zeros.
    items: Vec<Keyed>,
    /// Twice the center of each body in the run being sorted.
    centers: [Vec<f32>; 2],
    keys: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: Sorter,
}

impl Order {
    /// Sorts all the bodies once.
    pub fn start(&mut self, isa: Isa, curve: Curve, bodies: Bodies<'_>) {
        let len = bodies.len();
        (self.isa, self.curve) = (isa, curve);
        {
            zone!("keys");
            self.records.copy(isa, bodies);
            self.centers.iter_mut().for_each(|column| _ = room(column, len + LANES));
            room(&mut self.keys, len + LANES);
            room(&mut self.items, len + LANES)[len..].fill([0, 0]);
            room(&mut self.sorted, len);
            dispatch!(isa, simd => for at in (0..len).step_by(LANES) {
                self.put_centers(at, bodies.block(simd, at));
            });
            self.make_keys(len);
        }
        zone!("sort");
        self.sorter.sort(isa, &self.keys[..len], 0, &mut self.items);
    }

    pub fn len(&self) -> usize {
        self.records.len
    }

    #[inline]
    pub fn items(&self, run: Range<usize>) -> &[Keyed] {
        &self.items[run]
    }

    /// Gives a run new keys that span its own bounds, and sorts it by them.
    /// Returns whether they differ, which they do unless every center is the same.
    pub fn refine(&mut self, run: Range<usize>) -> bool {
        let len = run.len();
        dispatch!(self.isa, simd => for at in (0..len).step_by(LANES) {
            let items = &self.items[run.start + at..][..LANES];
            let rows = gather_rows(simd, &self.records.rows, |lane| items[lane][1]);
            self.put_centers(at, to_columns(rows));
        });
        self.make_keys(len);
        let (items, sorted) = (&mut self.items[run], &mut self.sorted[..len]);
        self.sorter.sort(self.isa, &self.keys[..len], 0, sorted);
        sorted.iter_mut().for_each(|[_, position]| *position = items[*position as usize][1]);
        items.copy_from_slice(sorted);
        items[0][0] != items[len - 1][0]
    }

    /// Copies the bodies into a table, in this order.
    pub fn fill(&self, table: &mut Table) {
        table.reset(self.records.kind, self.len());
        dispatch!(self.isa, simd => {
            let (mut writer, rows) = (table.writer(), &*self.records.rows);
            for at in (0..self.len()).step_by(LANES) {
                let coming = self.items.get(at + 2 * LANES..at + 3 * LANES).unwrap_or_default();
                coming.iter().for_each(|&[_, position]| prefetch(rows, position as usize));
                writer.gather(simd, at, &self.records, &self.items);
            }
        });
    }

    #[inline(always)]
    fn put_centers<S: Simd>(&mut self, at: usize, block: [f32x16<S>; 4]) {
        let [min_x, min_y, max_x, max_y] = self.records.kind.edges(block);
        store(min_x + max_x, &mut self.centers[0], at);
        store(min_y + max_y, &mut self.centers[1], at);
    }

    fn make_keys(&mut self, len: usize) {
        let levels = (len.ilog2() / 2 + SPARE_LEVELS).min(MAX_LEVELS);
        let last_cell = ((1 << levels) - 1) as f32;
        for column in &mut self.centers {
            let first = column[0];
            column[len..len + LANES].fill(first);
        }
        let [xs, ys] = self
            .centers
            .each_ref()
            .map(|column| column[..len.next_multiple_of(LANES)].as_chunks().0);
        let keys = self.keys.as_chunks_mut::<LANES>().0;
        dispatch!(self.isa, simd => {
            let ((left, width), (top, height)) = (extent(simd, xs), extent(simd, ys));
            let scale = last_cell / width.max(height).max(1e-30);
            for ((x, y), keys) in xs.iter().zip(ys).zip(keys) {
                let x: i32x16<_> = ((f32x16::load_array_ref(simd, x) - left) * scale).to_int();
                let y: i32x16<_> = ((f32x16::load_array_ref(simd, y) - top) * scale).to_int();
                self.curve.keys(x.bitcast(), y.bitcast(), levels).store_array(keys);
            }
        });
    }
}

/// The least value, and how far the greatest is from it.
#[inline(always)]
fn extent<S: Simd>(simd: S, blocks: &[[f32; LANES]]) -> (f32, f32) {
    let (mut least, mut most) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, f32::MIN));
    for block in blocks {
        let block = f32x16::load_array_ref(simd, block);
        (least, most) = (least.min(block), most.max(block));
    }
    (least.reduce_min(), most.reduce_max() - least.reduce_min())
}
