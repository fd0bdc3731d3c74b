//! One band's entries, sorted into columns.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::layout::{BEGINS_HERE, Layout};
use super::scatter::Pool;
use crate::broad::sort::{Keyed, Sorter, load_keyed};
use crate::broad::table::{EdgeBlock, PADDING, Table};
use crate::broad::{Kind, Records};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, store};

#[derive(Debug, Default)]
pub(super) struct Band {
    pub table: Table,
    /// Each entry's key. Those past the end are above every `last_key`.
    pub keys: Vec<i32>,
    /// The greatest key that each entry reaches. Those past the end reach none.
    pub last_keys: Vec<i32>,
    unsorted: Records,
    unsorted_keys: Vec<u32>,
    order: Vec<Keyed>,
    sorter: Sorter,
}

impl Band {
    pub fn fill<'a>(
        &mut self,
        isa: Isa,
        layout: &Layout,
        pools: impl Iterator<Item = &'a Pool> + Clone,
        band: usize,
        usual_len: usize,
    ) {
        zone!("sort");
        let len = pools.clone().map(|pool| pool.len(band)).sum();
        let kind = pools.clone().next().map_or(Kind::Circles, |pool| pool.records.kind);
        self.reset(kind, usual_len);
        self.reset(kind, len);
        self.copy_from(pools, band);
        self.sorter.sort(isa, &self.unsorted_keys[..len], 1, &mut self.order);
        dispatch!(isa, simd => self.gather(simd, layout, len));
        self.keys[len..len + PADDING].fill(i32::MAX);
        self.last_keys[len..len + PADDING].fill(-1);
    }

    fn reset(&mut self, kind: Kind, len: usize) {
        self.table.reset(kind, len);
        self.unsorted.reset(kind, len);
        self.sorter.reserve(len);
        room(&mut self.unsorted_keys, len);
        room(&mut self.order, len + LANES);
        room(&mut self.keys, len + PADDING);
        room(&mut self.last_keys, len + PADDING);
    }

    /// Reading the pages in order lets the processor fetch ahead, which a gather would not.
    fn copy_from<'a>(&mut self, pools: impl Iterator<Item = &'a Pool>, band: usize) {
        let mut done = 0;
        for pool in pools {
            for page in pool.pages(band) {
                let place = done..done + page.len();
                done = place.end;
                self.unsorted.rows[place.clone()].copy_from_slice(&pool.records.rows[page.clone()]);
                self.unsorted_keys[place.clone()].copy_from_slice(&pool.keys[page.clone()]);
                if self.unsorted.kind == Kind::Boxes {
                    self.unsorted.indices[place].copy_from_slice(&pool.records.indices[page]);
                }
            }
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, layout: &Layout, len: usize) {
        for at in (0..len).step_by(LANES) {
            let (keys, positions) = load_keyed(simd, &self.order, at);
            let bounds = self.table.gather(simd, at, &self.unsorted, positions);
            let EdgeBlock([min_x, _, max_x, _]) = layout.oriented(bounds);
            let keys: i32x16<S> = keys.bitcast();
            let extra_columns = layout.column(max_x) - layout.column(min_x);
            store(keys, &mut self.keys, at);
            store((keys | BEGINS_HERE) + extra_columns + extra_columns, &mut self.last_keys, at);
        }
    }
}
