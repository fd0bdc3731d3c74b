//! Grid traversal: finding the filled cells along a swept box, roughly nearest first, while
//! skipping empty space.
//!
//! A long move uses conservative scanline rasterization at each level of the store, stepping from
//! row to row with a digital differential analyzer (DDA). The cells that it covers in one row are a
//! run of bits, so one AND tests them all against the row's occupancy mask.

use std::ops::Range;

use super::store::{
    CHUNK_SHIFT, CellWindow, REGION_SHIFT, Region, TileChunk, TileStore, block_of, parts_of,
};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2};
use crate::ids::{Cell, CellRange, TileId};
use crate::sort::ShortSort;

/// A move of up to this many cells is treated as the rectangle that it covers.
const SHORT_MOVE: f64 = 2.0;

/// A box that moves by `by * t` for `t` up to `limit`, measured in cells.
#[derive(Clone, Copy)]
pub(super) struct Corridor {
    start: DAabb,
    by: DVec2,
    limit: f64,
}

/// Rounds down to an `i32`, saturating. It avoids `f64::floor`, which is a library call on baseline
/// x86-64.
#[inline]
pub(super) fn floor(value: f64) -> i32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let value = f64::from(i32::MAX).least(f64::from(i32::MIN).most(value));
    let sum = value + ROUNDER;
    (sum.to_bits() as i32).wrapping_sub(i32::from(sum - ROUNDER > value))
}

/// A range in order, or backward if the move goes that way.
#[inline]
fn toward(range: Range<i64>, by: f64) -> impl Iterator<Item = i32> {
    let (first, step) = if by < 0.0 { (range.end - 1, -1) } else { (range.start, 1) };
    (0..range.end - range.start).map(move |steps| (first + steps * step) as i32)
}

#[inline]
fn from_to(first: i32, last: i32) -> Range<i64> {
    first.into()..i64::from(last) + 1
}

/// The columns in a range whose bits are set, in a row that starts at the column `base`.
#[inline]
fn columns(bits: u32, base: i32, range: Range<i64>, by: f64) -> impl Iterator<Item = i32> {
    let below = |column: i64| ((1u64 << (column - i64::from(base))) - 1) as u32;
    let mut bits = bits & below(range.end) & !below(range.start);
    std::iter::from_fn(move || {
        let bit = if by < 0.0 { bits.checked_ilog2()? } else { bits.trailing_zeros() };
        bits ^= 1u32.checked_shl(bit)?;
        Some(base + bit as i32)
    })
}

#[inline]
fn intersection(a: CellRange, b: CellRange) -> Option<CellRange> {
    let min = Cell::new(a.min.column.max(b.min.column), a.min.row.max(b.min.row));
    let max = Cell::new(a.max.column.min(b.max.column), a.max.row.min(b.max.row));
    (min.column <= max.column && min.row <= max.row).then_some(CellRange { min, max })
}

fn blocks_of(cells: CellRange, shift: u32) -> CellRange {
    CellRange { min: block_of(cells.min, shift), max: block_of(cells.max, shift) }
}

impl Corridor {
    #[inline]
    pub fn new(start: DAabb, by: DVec2, limit: f64) -> Self {
        Self { start, by, limit }
    }

    /// Calls `visit` with each filled cell that the box sweeps over. `visit` returns the greatest
    /// `t` still of interest, or a negative number to stop.
    #[inline(always)]
    pub fn walk(&self, store: &TileStore, mut visit: impl FnMut(Cell, TileId) -> f64) {
        let cells = self.cells();
        let Some(window) = CellWindow::of(cells).filter(|_| self.is_short()) else {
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
        self.by.extent() * self.limit <= SHORT_MOVE
    }

    #[inline(never)]
    fn walk_wide(&self, store: &TileStore, cells: CellRange, visit: &mut CellVisitor) {
        let chunks = blocks_of(cells, CHUNK_SHIFT);
        let is_short = self.is_short()
            && chunks.max.column - chunks.min.column <= 1
            && chunks.max.row - chunks.min.row <= 1;
        if !is_short {
            let cells = store.ever_filled().and_then(|filled| intersection(filled, cells));
            return cells
                .into_iter()
                .for_each(|cells| LongWalk::new(*self, cells, visit).walk(store));
        }
        for row in chunks.min.row..chunks.max.row + 1 {
            for column in chunks.min.column..chunks.max.column + 1 {
                let key = Cell::new(column, row);
                let whole = parts_of(key, CHUNK_SHIFT);
                let (Some(chunk), Some(CellRange { min, max })) =
                    (store.chunk(key), intersection(cells, whole))
                else {
                    continue;
                };
                for row in toward(from_to(min.row, max.row), 0.0) {
                    let reached = from_to(min.column, max.column);
                    for column in columns(chunk.filled(row), whole.min.column, reached, 0.0) {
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
        let travel = DAabb::around([DVec2::ZERO, self.by * self.limit]);
        let (min, max) = (self.start.min + travel.min, self.start.max + travel.max);
        CellRange::new([floor(min.x), floor(min.y)], [floor(max.x), floor(max.y)])
    }
}

/// The two lines that bound a corridor, as functions from one axis to the other.
#[derive(Clone, Copy)]
struct CorridorEdges {
    slope: f64,
    /// The box's extent at the start, on the input axis and on the output axis.
    input: [f64; 2],
    output: [f64; 2],
}

impl CorridorEdges {
    /// Where the corridor begins and ends within one row or column, in blocks from `first`. The row
    /// is `1 << line_shift` cells wide, and a block is `1 << shift` long.
    #[inline(always)]
    fn ends(&self, line: i32, [line_shift, shift]: [u32; 2], first: i32) -> [f64; 2] {
        let side = f64::from(1 << line_shift);
        let near = f64::from(line) * side;
        let (a, b) =
            ((near - self.input[1]) * self.slope, (near + side - self.input[0]) * self.slope);
        let (back, ahead) = if self.slope > 0.0 { (a, b) } else { (b, a) };
        let offset = |cells: f64| cells / f64::from(1 << shift) - f64::from(first);
        [offset(self.output[0] + back), offset(self.output[1] + ahead) + 1.0]
    }

    /// Which of the blocks from `first` to `last` the corridor reaches within one row or column.
    #[inline(always)]
    fn span(&self, line: i32, shifts: [u32; 2], [first, last]: [i32; 2]) -> Range<i64> {
        let ([start, end], blocks) = (self.ends(line, shifts, first), from_to(first, last));
        // A corridor along the line has no slope. These comparisons turn NaN into the whole range.
        let count = (blocks.end - blocks.start) as f64;
        let (start, end) = (start.most(0.0).least(count), end.least(count).most(0.0));
        blocks.start + i64::from(start as i32)..blocks.start + i64::from(end as i32)
    }

    /// The [spans](Self::span) of up to 32 rows from `row` on, possibly widened. This is the DDA:
    /// each span follows from the last by a fixed-point addition.
    #[inline(always)]
    fn spans(
        &self,
        row: i32,
        by: f64,
        shift: u32,
        [first, last]: [i32; 2],
    ) -> impl Iterator<Item = Range<i64>> {
        const FRACTION_BITS: u32 = 32;
        /// The greatest step per row. A shallower corridor crosses the whole block within a row or
        /// two, so its spans are simply whole rows.
        const MAX_STEP: f64 = 64.0;
        /// Ends are clamped to this distance, from which they cannot reach the block within 32
        /// rows.
        const FAR: f64 = 64.0 * MAX_STEP;
        let (ends, step) = match self.slope.abs() <= MAX_STEP {
            true => {
                (self.ends(row, [shift; 2], first), if by < 0.0 { -self.slope } else { self.slope })
            }
            false => ([-FAR, FAR], 0.0),
        };
        let fixed =
            |value: f64| (value.most(-FAR).least(FAR) * (1u64 << FRACTION_BITS) as f64) as i64;
        let ([start, end], step, blocks) = (ends.map(fixed), fixed(step), from_to(first, last));
        let column = move |end: i64| {
            (blocks.start + (end >> FRACTION_BITS)).max(blocks.start).min(blocks.end)
        };
        (0..).map(move |rows| column(start + rows * step)..column(end + rows * step))
    }
}

/// A walk through regions, chunks and cells. It is not generic, so it is compiled once.
struct LongWalk<'a, 'v> {
    corridor: Corridor,
    /// Bounds the cells that are still of interest. It shrinks as the visitor finds hits.
    cells: Option<CellRange>,
    columns_by_row: CorridorEdges,
    rows_by_column: CorridorEdges,
    visit: &'a mut CellVisitor<'v>,
}

impl<'a, 'v> LongWalk<'a, 'v> {
    #[inline]
    fn new(corridor: Corridor, cells: CellRange, visit: &'a mut CellVisitor<'v>) -> Self {
        let Corridor { start: DAabb { min, max }, by, .. } = corridor;
        let (xs, ys) = ([min.x, max.x], [min.y, max.y]);
        Self {
            corridor,
            cells: Some(cells),
            columns_by_row: CorridorEdges { slope: by.x / by.y, input: ys, output: xs },
            rows_by_column: CorridorEdges { slope: by.y / by.x, input: xs, output: ys },
            visit,
        }
    }

    /// The blocks of `1 << shift` cells a side that are still of interest.
    #[inline(always)]
    fn blocks(&self, shift: u32) -> Option<CellRange> {
        self.cells.map(|cells| blocks_of(cells, shift))
    }

    fn walk(&mut self, store: &TileStore) {
        let (Some(regions @ CellRange { min, max }), by) =
            (self.blocks(REGION_SHIFT), self.corridor.by)
        else {
            return;
        };
        // Look up each region along the path, until that has cost as much as scanning all the
        // regions that exist. Then switch to that scan.
        let mut lookups = store.regions().len() + 2;
        for row in toward(from_to(min.row, max.row), by.y) {
            let span = self.columns_by_row.span(row, [REGION_SHIFT; 2], [min.column, max.column]);
            // A row that the corridor misses still counts as one lookup, which bounds the loop.
            let span = if span.is_empty() { from_to(min.column, min.column) } else { span };
            for column in toward(span, by.x) {
                let key = Cell::new(column, row);
                if lookups == 0 {
                    return self.walk_listed(store, regions, key);
                }
                lookups -= 1;
                if let Some(region) = store.region(key) {
                    self.walk_region(key, region);
                }
                match self.blocks(REGION_SHIFT) {
                    Some(left) if left.contains(key) => {}
                    Some(left) if (left.min.row..=left.max.row).contains(&row) => break,
                    _ => return,
                }
            }
        }
    }

    /// Continues from the region `next` by sorting the existing regions that lie ahead.
    #[cold]
    fn walk_listed(&mut self, store: &TileStore, regions: CellRange, next: Cell) {
        let by = self.corridor.by;
        let signed = |index: i32, by: f64| if by < 0.0 { -index } else { index };
        let order = |key: Cell| (signed(key.row, by.y), signed(key.column, by.x));
        let is_ahead = |key: Cell| {
            order(key) >= order(next)
                && regions.contains(key)
                && !self.columns_by_row.span(key.row, [REGION_SHIFT; 2], [key.column; 2]).is_empty()
        };
        let mut ahead: Vec<_> = store.regions().filter(|&(key, _)| is_ahead(key)).collect();
        ahead.sort_short_by_key(|&(key, _)| order(key));
        for (key, region) in ahead {
            self.walk_region(key, region);
        }
    }

    fn walk_region(&mut self, key: Cell, region: &Region) {
        let filled = |row| region.filled(row);
        self.scan(key, [REGION_SHIFT, CHUNK_SHIFT], filled, |walk, key| {
            if let Some(chunk) = region.chunk(key) {
                walk.walk_chunk(key, chunk);
            }
        });
    }

    #[inline(never)]
    fn walk_chunk(&mut self, key: Cell, chunk: &TileChunk) {
        let filled = |row| chunk.filled(row);
        self.scan(key, [CHUNK_SHIFT, 0], filled, |walk, cell| {
            let limit = (walk.visit)(cell, chunk.id(cell));
            if limit < walk.corridor.limit {
                walk.corridor.limit = limit;
                let cells = walk.cells.filter(|_| limit >= 0.0);
                walk.cells = cells.and_then(|cells| intersection(cells, walk.corridor.cells()));
            }
        });
    }

    /// Visits the filled children of a block that lie in the corridor. The shifts give the sides of
    /// the block and of a child.
    #[inline(always)]
    fn scan(
        &mut self,
        block: Cell,
        [block_shift, shift]: [u32; 2],
        filled: impl Fn(i32) -> u32,
        mut visit: impl FnMut(&mut Self, Cell),
    ) {
        let (children, by) = (parts_of(block, block_shift - shift), self.corridor.by);
        let Some(CellRange { min, max }) =
            self.blocks(shift).and_then(|left| intersection(left, children))
        else {
            return;
        };
        let rows = self.rows_by_column.span(block.column, [block_shift, shift], [min.row, max.row]);
        let first_row = if by.y < 0.0 { rows.end - 1 } else { rows.start };
        let edges = self.columns_by_row;
        let spans = edges.spans(first_row as i32, by.y, shift, [min.column, max.column]);
        for (row, span) in toward(rows, by.y).zip(spans) {
            for column in columns(filled(row), children.min.column, span, by.x) {
                let child = Cell::new(column, row);
                match self.blocks(shift) {
                    Some(left) if left.contains(child) => visit(self, child),
                    Some(left) if (left.min.row..=left.max.row).contains(&row) => break,
                    _ => return,
                }
            }
        }
    }
}

type CellVisitor<'a> = dyn FnMut(Cell, TileId) -> f64 + 'a;
