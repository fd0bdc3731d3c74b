//! Bodies copied as rows (an array of structures), the form that the narrow phase gathers from.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Bodies, RowLayout};
use crate::ids::BodyIndex;
use crate::scratch::{Aligned, room};
use crate::simd::{Isa, LANES, dispatch, store, to_rows};

/// The spare entries at the end of each column that goes with the records. They let a kernel load
/// whole blocks past the last body.
pub(super) const PADDING: usize = 2 * LANES;

/// Bodies as rows, so that fetching one costs a single load.
#[derive(Debug, Default)]
pub(crate) struct Records {
    pub kind: RowLayout,
    pub len: usize,
    /// Each body's four fields, in the order of [`Bodies::block`].
    pub rows: Aligned<[f32; 4]>,
    /// The labels of boxes, whose rows have no spare field.
    pub indices: Vec<u32>,
}

impl Records {
    /// Makes room for `len` bodies and a block more.
    pub fn reset(&mut self, kind: RowLayout, len: usize) {
        (self.kind, self.len) = (kind, len);
        self.rows.room(len + LANES);
        if kind.fills_row() {
            room(&mut self.indices, len + LANES);
        }
    }

    /// Copies all the bodies, in the caller's order.
    pub fn copy(&mut self, isa: Isa, bodies: Bodies<'_>) {
        self.reset(bodies.kind, bodies.len());
        dispatch!(isa, simd => for start in (0..bodies.len()).step_by(LANES) {
            put(simd, (&mut self.rows, &mut self.indices), start, (&bodies, start));
        });
    }

    /// The label of the body at this position: by default, where it is in the caller's slices.
    #[inline(always)]
    pub fn index(&self, position: u32) -> BodyIndex {
        BodyIndex(match self.kind {
            RowLayout::Circles => self.rows[position as usize][3].to_bits(),
            RowLayout::Boxes | RowLayout::Centered => self.indices[position as usize],
        })
    }
}

/// Writes the block of bodies from `start` on to the place `at`, and returns it.
#[inline(always)]
pub(super) fn put<S: Simd>(
    simd: S,
    (rows, indices): (&mut [[f32; 4]], &mut [u32]),
    at: usize,
    (bodies, start): (&Bodies<'_>, usize),
) -> [f32x16<S>; 4] {
    let block = bodies.block(simd, start);
    to_rows(block, &mut rows[at..]);
    if bodies.kind.fills_row() {
        store(bodies.label_block(simd, start), indices, at);
    }
    block
}
