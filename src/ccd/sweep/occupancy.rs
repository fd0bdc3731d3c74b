//! A hashed occupancy bitmap of the grid cells near fast bodies, which culls most slow bodies
//! before the sweep's broad phase.
//!
//! Cells share bits, as in a spatial hash, so the grid needs no bounds. A collision gives only a
//! false positive, which lets an extra body through.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::geometry::Aabb;
use crate::scratch::room;
use crate::simd::{LANES, bits};

/// With fewer bits for each body, hash collisions let many bodies through.
const BITS_PER_BODY: usize = 4;
/// Keeps the number of a cell, and the difference of two, within `i32`.
const FARTHEST_CELL: f32 = (1 << 29) as f32;

#[derive(Default)]
pub(super) struct CellBitmap {
    words: Vec<u32>,
    cells_per_unit: f32,
    /// The offset in bits from one grid row to the next. It is odd, so that a single column of
    /// cells spreads over every bit.
    stride: i32,
    /// The number of bits, a power of two, less one.
    bit_mask: i32,
}

impl CellBitmap {
    /// Marks every cell that could hold the minimum corner of a box, at most one cell in size, that
    /// overlaps one of `boxes`. Returns false if too many cells would be marked to cull anything
    /// much.
    pub fn mark(&mut self, bodies: usize, cell: f32, boxes: impl Iterator<Item = Aabb>) -> bool {
        let len = (bodies * BITS_PER_BODY).next_power_of_two().max(32);
        self.cells_per_unit = 1.0 / cell.max(1e-20);
        (self.stride, self.bit_mask) = ((len.isqrt() * 13 / 8) as i32 | 1, len as i32 - 1);
        room(&mut self.words, len / 32).fill(0);
        // The margin exceeds the rounding error of any small box that touches this edge.
        let cell = |edge: f32, outward: f32| {
            let cell = edge * self.cells_per_unit;
            let margin = cell.abs() * (4.0 * f32::EPSILON) + 1e-4;
            (cell + margin * outward).clamp(-FARTHEST_CELL, FARTHEST_CELL) as i32
        };
        let mut marked = 0;
        for Aabb { min, max } in boxes {
            let (columns, rows) = (
                cell(min.x, -1.0) - 1..cell(max.x, 1.0) + 1,
                cell(min.y, -1.0) - 1..cell(max.y, 1.0) + 1,
            );
            marked += columns.len() as u64 * rows.len() as u64;
            if marked > len as u64 / 2 {
                return false;
            }
            for row in rows {
                let first = row.wrapping_mul(self.stride);
                // A word at a time. The bits wrap around only where a word ends.
                let mut column = columns.start;
                while column < columns.end {
                    let bit = first.wrapping_add(column) & self.bit_mask;
                    let count = (columns.end - column).min(32 - bit % 32);
                    self.words[bit as usize / 32] |= u32::MAX >> (32 - count) << (bit % 32);
                    column += count;
                }
            }
        }
        true
    }

    /// A bit for each box of a block that may overlap a marked one. The boxes may have been
    /// rounded.
    #[inline(always)]
    pub fn admits<S: Simd>(&self, [min_x, min_y, max_x, max_y]: [f32x16<S>; 4]) -> u32 {
        let (column, row) = (self.cells(min_x), self.cells(min_y));
        let is_large =
            (self.cells(max_x) - column).simd_gt(1) | (self.cells(max_y) - row).simd_gt(1);
        let places: [i32; LANES] = ((row * self.stride + column) & self.bit_mask).to_array();
        let (words, mut lanes) = (&self.words[..], 0);
        for bit in places.into_iter().rev() {
            lanes = 2 * lanes + (words[bit as u32 as usize / 32] >> (bit & 31) & 1);
        }
        lanes | bits(is_large)
    }

    #[inline(always)]
    fn cells<S: Simd>(&self, values: f32x16<S>) -> i32x16<S> {
        (values * self.cells_per_unit).max(-FARTHEST_CELL).min(FARTHEST_CELL).to_int()
    }
}
