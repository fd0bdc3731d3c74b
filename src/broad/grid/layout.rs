//! The cells of one frame, and the keys that they give.
//!
//! Any layout gives the right pairs; a poor one only costs time. Columns are clamped to a
//! range and rows wrap around, so a far body needs no room of its own.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::broad::table::EdgeBlock;
use crate::geometry::{Aabb, Vec2};

/// A band of about this many bodies, with its sort and columns, stays near the first-level cache.
const BODIES_PER_BAND: usize = 2048;
/// Each band is a stream of writes, and the caches cannot keep up with more streams than this.
const MAX_BANDS: usize = 1024;
/// Beyond this, `f32` cannot tell neighboring cells apart.
const MAX_CELLS_ON_AXIS: f32 = (1 << 24) as f32;
/// Keeps keys, with their [`BEGINS_HERE`] bit, below 2³⁰, so that signed comparisons order them.
const MAX_CELLS_IN_BAND: u32 = 1 << 29;
/// Keeps the number of a row, and the difference of two, within `i32`.
const FARTHEST_ROW: f32 = (1 << 29) as f32;
/// Debug drawing shows at most this many cells along each axis of a view.
const MAX_DRAWN_ON_AXIS: f32 = 512.0;

/// The lowest bit of a key: set in the row where the body begins.
pub(super) const BEGINS_HERE: i32 = 1;

/// Here x runs along a row and y across the rows, whichever way those lie in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct GridLayout {
    /// Whether rows run along the world's y.
    pub transposed: bool,
    area: Aabb,
    pub cell: Vec2,
    /// Where row 0 starts. It is a multiple of the height at which the rows wrap around, so that a
    /// body keeps its row when the area shifts.
    row_origin: f32,
    cells_per_unit: Vec2,
    columns: i32,
    /// The number of rows, a power of two, less one.
    row_mask: i32,
    band_bits: u32,
    bodies: usize,
}

impl GridLayout {
    /// A layout whose cells cover `area` before they clamp or wrap.
    pub fn new(transposed: bool, area: Aabb, cell: Vec2, bodies: usize) -> Self {
        const SMALLEST_CELL: f32 = 1e-25;
        let size = area.size();
        let at_least = |cell: f32, size: f32| cell.max(size / MAX_CELLS_ON_AXIS).max(SMALLEST_CELL);
        let cell = Vec2::new(at_least(cell.x, size.x), cell.y.max(SMALLEST_CELL));
        let columns = (size.x / cell.x) as u32 + 2;
        let rows_needed = (size.y / cell.y).min(MAX_CELLS_ON_AXIS) as usize + 1;
        let bands = (bodies / BODIES_PER_BAND).clamp(1, MAX_BANDS).next_power_of_two();
        let most_rows = bands as u64 * (1 << (MAX_CELLS_IN_BAND / columns).ilog2());
        // A very tall body gets an entry in every row, so rows must be far fewer than bodies.
        let rows = rows_needed.min(bodies / 4 + 1).next_power_of_two().max(bands);
        let rows = most_rows.min(rows as u64);
        let round_down = |value: f32, unit: f32| {
            (libm::floor(f64::from(value) / f64::from(unit)) * f64::from(unit)) as f32
        };
        let min = Vec2::new(round_down(area.min.x, cell.x), round_down(area.min.y, cell.y));
        Self {
            transposed,
            area: Aabb { min, ..area },
            row_origin: round_down(area.min.y, cell.y * rows as f32),
            cell,
            cells_per_unit: Vec2::new(1.0 / cell.x, 1.0 / cell.y),
            columns: columns as i32,
            row_mask: rows as i32 - 1,
            band_bits: bands.ilog2(),
            bodies,
        }
    }

    pub fn with_taller_rows(self) -> Self {
        Self::new(
            self.transposed,
            self.area,
            Vec2::new(self.cell.x, self.cell.y * 4.0),
            self.bodies,
        )
    }

    pub fn bands(&self) -> usize {
        1 << self.band_bits
    }

    /// The capacity to reserve for a band: well above the mean, so that later frames allocate
    /// nothing.
    pub fn usual_band_room(&self, bodies: usize) -> usize {
        (bodies * 2).min(4 * (bodies >> self.band_bits))
    }

    /// The edges with x along the rows.
    #[inline(always)]
    pub fn oriented<S: Simd>(&self, EdgeBlock(edges): EdgeBlock<S>) -> EdgeBlock<S> {
        let [min_x, min_y, max_x, max_y] = edges;
        EdgeBlock(if self.transposed { [min_y, min_x, max_y, max_x] } else { edges })
    }

    #[inline(always)]
    pub fn column<S: Simd>(&self, x: f32x16<S>) -> i32x16<S> {
        let column = (x - self.area.min.x) * self.cells_per_unit.x;
        column.max(0.0).min((self.columns - 1) as f32).to_int()
    }

    /// The row before wrapping.
    #[inline(always)]
    pub fn row<S: Simd>(&self, y: f32x16<S>) -> i32x16<S> {
        let row = (y - self.row_origin) * self.cells_per_unit.y;
        row.max(-FARTHEST_ROW).min(FARTHEST_ROW).to_int()
    }

    /// The most entries that a body has beyond its first.
    pub fn most_extra_rows(&self) -> i32 {
        self.row_mask
    }

    /// The band of a row, and the key of a cell within that band, with [`BEGINS_HERE`] clear.
    #[inline(always)]
    pub fn place<T>(&self, row: T, column: T) -> (T, T)
    where
        T: Copy + std::ops::Add<Output = T> + std::ops::Mul<i32, Output = T>,
        T: std::ops::BitAnd<i32, Output = T> + std::ops::Shr<u32, Output = T>,
    {
        let cell = ((row & self.row_mask) >> self.band_bits) * self.columns + column;
        (row & ((1 << self.band_bits) - 1), cell + cell)
    }

    /// Visits the cells in view. Columns are drawn several to a cell, to be about square.
    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        let turn = |v: Vec2| if self.transposed { Vec2::new(v.y, v.x) } else { v };
        let (low, high, origin) = (turn(view.min), turn(view.max), self.area.min);
        let steps = |low: f32, high: f32, start: f32, end: f32, cell: f32| {
            let (low, high) = (low.max(start), high.min(end));
            let step = cell * libm::ceilf((high - low) / cell / MAX_DRAWN_ON_AXIS).max(1.0);
            let first = libm::floorf((low - start) / step);
            let count =
                if low <= high { libm::floorf((high - start) / step) - first + 1.0 } else { 0.0 };
            (0..count.min(2.0 * MAX_DRAWN_ON_AXIS) as u32).map(move |n| {
                let from = start + (first + n as f32) * step;
                (from, from + step)
            })
        };
        let width = self.cell.x * libm::roundf(self.cell.y / self.cell.x).max(1.0);
        for (top, bottom) in steps(low.y, high.y, origin.y, self.area.max.y, self.cell.y) {
            for (left, right) in steps(low.x, high.x, origin.x, self.area.max.x, width) {
                let cell = Aabb::new(turn(Vec2::new(left, top)), turn(Vec2::new(right, bottom)));
                if cell.overlaps(view) {
                    visit(cell);
                }
            }
        }
    }
}
