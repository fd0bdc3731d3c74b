//! Finding the rows and keys of a few hundred bodies at a time.

use fearless_simd::prelude::*;

use super::layout::{BEGINS_HERE, GridLayout};
use crate::broad::Bodies;
use crate::broad::table::EdgeBlock;
use crate::simd::{LANES, bits, compress_into, lanes_below, store, to_rows};

/// Bodies are processed in chunks of this many: keyed with SIMD, then scattered one by one.
pub(super) const CHUNK: usize = 256;

/// A chunk of bodies, keyed for the rows where they begin.
#[repr(C, align(64))]
pub(super) struct KeyedChunk {
    /// Each body's record. The other fields that mention rows mean rows of the grid.
    pub rows: [[f32; 4]; CHUNK],
    /// Filled only for boxes, whose rows have no spare field for a label.
    pub labels: [u32; CHUNK],
    pub bands: [i32; CHUNK],
    pub keys: [i32; CHUNK],
    pub columns: [i32; CHUNK],
    pub first_rows: [i32; CHUNK],
    pub extra_rows: [i32; CHUNK],
    pub second_bands: [i32; CHUNK],
    pub second_keys: [i32; CHUNK],
    /// The bodies that reach a second row.
    pub tall: Subset,
    /// The bodies that reach a third.
    pub taller: Subset,
}

impl KeyedChunk {
    pub const EMPTY: Self = Self {
        rows: [[0.0; 4]; CHUNK],
        labels: [0; CHUNK],
        bands: [0; CHUNK],
        keys: [0; CHUNK],
        columns: [0; CHUNK],
        first_rows: [0; CHUNK],
        extra_rows: [0; CHUNK],
        tall: Subset::EMPTY,
        second_bands: [0; CHUNK],
        second_keys: [0; CHUNK],
        taller: Subset::EMPTY,
    };

    /// The number of entries beyond each body's first.
    pub fn extra_entries(&self) -> u64 {
        let beyond_second = self.taller.bodies().map(|body| self.extra_rows[body] as u64 - 1);
        self.tall.len as u64 + beyond_second.sum::<u64>()
    }

    #[inline(always)]
    pub fn key<S: Simd>(
        &mut self,
        simd: S,
        layout: GridLayout,
        bodies: Bodies<'_>,
        start: usize,
        len: usize,
    ) {
        (self.tall.len, self.taller.len) = (0, 0);
        for at in (0..len.min(CHUNK)).step_by(LANES) {
            let block = bodies.block(simd, start + at);
            let EdgeBlock([min_x, min_y, _, max_y]) =
                layout.oriented(EdgeBlock(bodies.kind.edges(block)));
            let (column, first_row) = (layout.column(min_x), layout.row(min_y));
            let extra_rows = (layout.row(max_y) - first_row).min(layout.most_extra_rows());
            let (band, key) = layout.place(first_row, column);
            to_rows(block, &mut self.rows[at..]);
            if bodies.kind.fills_row() {
                store(bodies.label_block(simd, start + at), &mut self.labels, at);
            }
            store(band, &mut self.bands, at);
            store(key | BEGINS_HERE, &mut self.keys, at);
            store(column, &mut self.columns, at);
            store(first_row, &mut self.first_rows, at);
            store(extra_rows, &mut self.extra_rows, at);
            let (second_band, second_key) = layout.place(first_row + 1, column);
            store(second_band, &mut self.second_bands, at);
            store(second_key, &mut self.second_keys, at);
            let live = lanes_below(len - at);
            self.tall.push(simd, bits(extra_rows.simd_gt(0)) & live, at);
            let is_taller = extra_rows.simd_gt(1);
            if is_taller.any_true() {
                self.taller.push(simd, bits(is_taller) & live, at);
            }
        }
    }
}

/// Some of a chunk's bodies.
pub(super) struct Subset {
    bodies: [u32; CHUNK + LANES],
    len: usize,
}

impl Subset {
    const EMPTY: Self = Self { bodies: [0; CHUNK + LANES], len: 0 };

    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, lanes: u32, start: usize) {
        compress_into(simd, lanes, start, &mut self.bodies[self.len..]);
        self.len += lanes.count_ones() as usize;
    }

    #[inline(always)]
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.bodies[..self.len].iter().map(|&body| body as usize % CHUNK)
    }
}
