//! Finding the filled cells along a move, nearest first, at a cost that ignores empty space.

use std::cell::Cell as Shared;

use super::store::{
    CHUNK_SHIFT, CHUNKS_SHIFT, Chunk, REGION_SHIFT, Region, Store, Window, block_of, parts_of,
};
use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise};
use crate::ids::{Cell, CellRange, TileId};

/// A move of up to this many cells is treated as the rectangle that it covers.
const SHORT_MOVE: f64 = 2.0;

/// A box that moves by `by * t` for `t` up to `limit`, measured in cells.
pub(super) struct Corridor {
    start: Extent,
    by: Precise,
    /// Shrinks as the visitor finds hits, and is negative once it has seen enough.
    limit: Shared<f64>,
}

/// `f64::floor` is a library call on baseline x86-64. This one saturates.
#[inline]
pub(super) fn floor(value: f64) -> i32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let value = f64::from(i32::MAX).least(f64::from(i32::MIN).most(value));
    let sum = value + ROUNDER;
    (sum.to_bits() as i32).wrapping_sub(i32::from(sum - ROUNDER > value))
}

/// From one end to the other, backward if the move goes that way.
#[inline]
fn toward(first: i32, last: i32, by: f64) -> impl Iterator<Item = i32> {
    let (first, last) = (i64::from(first), i64::from(last));
    (0..last - first + 1).map(move |step| if by < 0.0 { last - step } else { first + step } as i32)
}

/// The set bits for columns `first..=last` of a row of `1 << shift` columns, as columns.
#[inline]
fn columns(bits: u32, first: i32, last: i32, shift: u32, by: f64) -> impl Iterator<Item = i32> {
    let base = first >> shift << shift;
    let mut bits = bits & u32::MAX << (first - base) & u32::MAX >> (31 - (last - base));
    std::iter::from_fn(move || {
        let bit = if by < 0.0 { bits.checked_ilog2()? } else { bits.trailing_zeros() };
        bits ^= 1u32.checked_shl(bit)?;
        Some(base + bit as i32)
    })
}

fn shared(a: CellRange, b: CellRange) -> Option<CellRange> {
    let min = Cell::new(a.min.column.max(b.min.column), a.min.row.max(b.min.row));
    let max = Cell::new(a.max.column.min(b.max.column), a.max.row.min(b.max.row));
    (min.column <= max.column && min.row <= max.row).then_some(CellRange { min, max })
}

fn blocks_of(cells: CellRange, shift: u32) -> CellRange {
    CellRange { min: block_of(cells.min, shift), max: block_of(cells.max, shift) }
}

impl Corridor {
    #[inline]
    pub fn new(start: Extent, by: Precise, limit: f64) -> Self {
        Self { start, by, limit: Shared::new(limit) }
    }

    /// Calls `visit` with each filled cell on the way. It returns the `t` past which it wants
    /// no more, or a negative number to stop.
    #[inline(always)]
    pub fn walk(&self, store: &Store, mut visit: impl FnMut(Cell, TileId) -> f64) {
        let cells = self.cells();
        let Some(window) = Window::of(cells).filter(|_| self.is_short()) else {
            return self.walk_wide(store, cells, &mut visit);
        };
        let Some(chunk) = store.chunk(block_of(cells.min, CHUNK_SHIFT)) else { return };
        let mut bits = chunk.filled_in(window);
        while bits != 0 {
            let cell = window.cell(bits.trailing_zeros());
            if visit(cell, chunk.id(cell)) < 0.0 {
                return;
            }
            bits &= bits - 1;
        }
    }

    #[inline]
    fn is_short(&self) -> bool {
        self.by.extent() * self.limit.get() <= SHORT_MOVE
    }

    #[inline(never)]
    fn walk_wide(&self, store: &Store, cells: CellRange, visit: &mut Visit) {
        let chunks = blocks_of(cells, CHUNK_SHIFT);
        let is_short = self.is_short()
            && chunks.max.column - chunks.min.column <= 1
            && chunks.max.row - chunks.min.row <= 1;
        if !is_short {
            return self.walk_far(store, cells, visit);
        }
        for row in chunks.min.row..chunks.max.row + 1 {
            for column in chunks.min.column..chunks.max.column + 1 {
                let key = Cell::new(column, row);
                let (Some(chunk), Some(CellRange { min, max })) =
                    (store.chunk(key), shared(cells, parts_of(key, CHUNK_SHIFT)))
                else {
                    continue;
                };
                for row in toward(min.row, max.row, 0.0) {
                    for column in
                        columns(chunk.filled(row), min.column, max.column, CHUNK_SHIFT, 0.0)
                    {
                        let cell = Cell::new(column, row);
                        if visit(cell, chunk.id(cell)) < 0.0 {
                            return;
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn cells(&self) -> CellRange {
        let travel = Extent::around([Precise::ZERO, self.by * self.limit.get()]);
        let (min, max) = (self.start.min + travel.min, self.start.max + travel.max);
        CellRange::new([floor(min.x), floor(min.y)], [floor(max.x), floor(max.y)])
    }

    /// The first and last column that the box reaches in a row of blocks, `1 << shift` cells a
    /// side, within a range of such blocks.
    fn span(&self, row: i32, shift: u32, within: CellRange) -> Option<(i32, i32)> {
        let (Extent { min, max }, by) = (self.start, self.by);
        let side = f64::from(1 << shift);
        let (to_top, to_bottom) =
            (f64::from(row) * side - max.y, (f64::from(row) + 1.0) * side - min.y);
        let (mut enter, mut leave) = (0.0, self.limit.get());
        if by.y != 0.0 {
            let (a, b) = (to_top / by.y, to_bottom / by.y);
            (enter, leave) = (a.least(b).most(enter), a.most(b).least(leave));
        }
        let (a, b) = (by.x * enter, by.x * leave);
        let first = (floor(min.x + a.least(b)) >> shift).max(within.min.column);
        let last = (floor(max.x + a.most(b)) >> shift).min(within.max.column);
        (enter <= leave && first <= last).then_some((first, last))
    }

    /// The filled blocks in a range that lie on the way, as far as the way still goes.
    fn blocks(
        &self,
        within: CellRange,
        shift: u32,
        row_shift: u32,
        filled: impl Fn(i32) -> u32,
    ) -> impl Iterator<Item = Cell> {
        let rows = toward(within.min.row, within.max.row, self.by.y);
        let rows = rows.map(move |row| (row, filled(row))).filter(|&(_, bits)| bits != 0);
        let spans = rows.filter_map(move |(row, bits)| {
            let (first, last) = self.span(row, shift, within)?;
            let columns = columns(bits, first, last, row_shift, self.by.x);
            Some(columns.map(move |column| Cell::new(column, row)))
        });
        spans.flatten().take_while(|_| self.limit.get() >= 0.0)
    }

    // Not generic, so that the rare path is compiled once.
    fn walk_far(&self, store: &Store, cells: CellRange, visit: &mut Visit) {
        let Some(cells) = store.ever_filled().and_then(|filled| shared(filled, cells)) else {
            return;
        };
        let regions = blocks_of(cells, REGION_SHIFT);
        // Looking regions up is best until it has cost as much as going through all that exist.
        let mut lookups = store.regions().len() + 2;
        for row in toward(regions.min.row, regions.max.row, self.by.y) {
            let span = self.span(row, REGION_SHIFT, regions);
            let (first, last) = span.unwrap_or((regions.min.column, regions.min.column));
            for column in toward(first, last, self.by.x) {
                let key = Cell::new(column, row);
                if lookups == 0 {
                    return self.walk_listed(store, cells, key, visit);
                }
                lookups -= 1;
                if let Some(region) = span.and_then(|_| store.region(key)) {
                    self.walk_region(key, region, cells, visit);
                }
                // A hit on the way may have shortened it.
                let CellRange { min, max } = blocks_of(self.cells(), REGION_SHIFT);
                if self.limit.get() < 0.0 || row < min.row || row > max.row {
                    return;
                }
                if column < min.column || column > max.column {
                    break;
                }
            }
        }
    }

    /// Goes on from the region `next`, through those that exist.
    #[cold]
    fn walk_listed(&self, store: &Store, cells: CellRange, next: Cell, visit: &mut Visit) {
        let signed = |index: i32, by: f64| if by < 0.0 { -index } else { index };
        let order = |key: Cell| (signed(key.row, self.by.y), signed(key.column, self.by.x));
        let regions = blocks_of(cells, REGION_SHIFT);
        let is_ahead = |key: Cell| {
            order(key) >= order(next)
                && regions.contains(key)
                && self.span(key.row, REGION_SHIFT, CellRange::new(key, key)).is_some()
        };
        let mut ahead: Vec<_> = store.regions().filter(|&(key, _)| is_ahead(key)).collect();
        ahead.sort_unstable_by_key(|&(key, _)| order(key));
        for (key, region) in ahead {
            self.walk_region(key, region, cells, visit);
        }
    }

    fn walk_region(&self, key: Cell, region: &Region, cells: CellRange, visit: &mut Visit) {
        let Some(within) = shared(blocks_of(cells, CHUNK_SHIFT), parts_of(key, CHUNKS_SHIFT))
        else {
            return;
        };
        for key in self.blocks(within, CHUNK_SHIFT, CHUNKS_SHIFT, |row| region.filled(row)) {
            if let Some(chunk) = region.chunk(key) {
                self.walk_chunk(key, chunk, visit);
            }
        }
    }

    fn walk_chunk(&self, key: Cell, chunk: &Chunk, visit: &mut Visit) {
        let Some(within) = shared(self.cells(), parts_of(key, CHUNK_SHIFT)) else { return };
        for cell in self.blocks(within, 0, CHUNK_SHIFT, |row| chunk.filled(row)) {
            self.limit.set(visit(cell, chunk.id(cell)).least(self.limit.get()));
        }
    }
}

type Visit<'a> = dyn FnMut(Cell, TileId) -> f64 + 'a;
