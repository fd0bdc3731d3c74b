//! One band's entries, sorted into columns.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use super::layout::{BEGINS_HERE, GridLayout};
use super::scatter::{PAGE, Pool};
use crate::broad::records::PADDING;
use crate::broad::sort::{Keyed, RadixSorter};
use crate::broad::table::{EdgeBlock, Table};
use crate::broad::{Records, RowLayout};
use crate::profile::zone;
use crate::scratch::{Aligned, room};
use crate::simd::{Isa, LANES, dispatch, load, store};

#[derive(Debug, Default)]
pub(super) struct Band {
    pub table: Table,
    /// Each entry's key. The padding is above all of `last_keys`, which ends the sweep.
    pub keys: Aligned<i32>,
    /// The key of the last cell that each entry overlaps. The padding is below every key.
    pub last_keys: Aligned<i32>,
    unsorted: Records,
    unsorted_keys: Vec<u32>,
    order: Vec<Keyed>,
    sorter: RadixSorter,
}

impl Band {
    pub fn fill<'a>(
        &mut self,
        isa: Isa,
        layout: &GridLayout,
        pools: impl Iterator<Item = &'a Pool> + Clone,
        band: usize,
        usual_len: usize,
    ) {
        zone!("sort");
        let len = pools.clone().map(|pool| pool.len(band)).sum();
        let kind = pools.clone().next().map_or(RowLayout::Circles, |pool| pool.records.kind);
        self.reset(kind, usual_len);
        self.reset(kind, len);
        self.copy_from(pools.clone(), band);
        self.sorter.sort(isa, &self.unsorted_keys[..len], 1, &mut self.order);
        self.order[len..len + LANES].fill([0, 0]);
        let mut next_band =
            pools.flat_map(|pool| pool.pages(band + 1).map(move |page| (pool, page)));
        for start in (0..len).step_by(PAGE) {
            let coming = next_band.next().map(|(pool, page)| (pool, page.start));
            self.gather(isa, layout, start..len.min(start + PAGE), coming);
        }
        self.keys[len..len + PADDING].fill(i32::MAX);
        self.last_keys[len..len + PADDING].fill(-1);
    }

    /// Whether any body has its first row in this band. A pair is reported only in the first row of
    /// one of its bodies, so other bands need no sweep. In a pile of tall bodies, that sweep would
    /// test every pair and report none.
    pub fn has_beginnings(&self) -> bool {
        self.keys[..self.table.len()].iter().any(|key| key & BEGINS_HERE != 0)
    }

    fn reset(&mut self, kind: RowLayout, len: usize) {
        self.table.reset(kind, len);
        self.unsorted.reset(kind, len);
        self.sorter.reserve(len);
        room(&mut self.unsorted_keys, len);
        room(&mut self.order, len + LANES);
        self.keys.room(len + PADDING);
        self.last_keys.room(len + PADDING);
    }

    /// Copies the band's pages into one run. The hardware prefetcher can follow pages read in
    /// order, but not a gather from them.
    fn copy_from<'a>(&mut self, pools: impl Iterator<Item = &'a Pool>, band: usize) {
        let mut done = 0;
        for pool in pools {
            for page in pool.pages(band) {
                let place = done..done + page.len();
                done = place.end;
                self.unsorted.rows[place.clone()].copy_from_slice(&pool.records.rows[page.clone()]);
                self.unsorted_keys[place.clone()].copy_from_slice(&pool.keys[page.clone()]);
                if self.unsorted.kind.fills_row() {
                    self.unsorted.indices[place].copy_from_slice(&pool.records.indices[page]);
                }
            }
        }
    }

    /// Gathers a page's worth of entries into the columns in sorted order, and meanwhile prefetches
    /// a page of the next band.
    fn gather(
        &mut self,
        isa: Isa,
        layout: &GridLayout,
        range: Range<usize>,
        coming: Option<(&Pool, usize)>,
    ) {
        dispatch!(scalar isa, simd => {
            let (layout, mut writer) = (*layout, self.table.writer());
            let (order, all_keys, last_keys) =
                (&self.order[..], &mut *self.keys, &mut *self.last_keys);
            for at in range.clone().step_by(LANES) {
                if let Some((pool, page_start)) = coming {
                    pool.prefetch(page_start + at - range.start);
                }
                let bounds = writer.gather(simd, at, &self.unsorted, order);
                let EdgeBlock([min_x, _, max_x, _]) = layout.oriented(bounds);
                let words = order[at..][..LANES].as_flattened();
                let (low, high): (u32x16<_>, u32x16<_>) =
                    (load(simd, words, 0), load(simd, words, LANES));
                let keys: i32x16<_> = low.unzip_low(high).bitcast();
                let extra_columns = layout.column(max_x) - layout.column(min_x);
                store(keys, all_keys, at);
                store((keys | BEGINS_HERE) + extra_columns + extra_columns, last_keys, at);
            }
        });
    }
}
