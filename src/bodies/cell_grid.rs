//! Discs of like size, sorted by the cells of a uniform grid, so that a row of cells is one run.
//!
//! The rows wrap around a table with about two cells for each disc. So the grid has no bounds and
//! takes no memory for empty space, and discs that are far apart only add candidates to each other.

use std::ops::Range;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::broad::layers::LayerFilter;
use crate::broad::sort::counts_to_starts;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, Vec2};
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch};
use crate::simd::{load_padded, store};
use crate::sort::ShortSort;

const LEAST_CELLS: usize = 1024;
/// Up to this many discs are one run.
const FEW: usize = 16;
/// The shape and spacing of a group are judged from this many of its discs.
const SAMPLES: usize = 16;
/// A cell is a little wider than a disc, so that a search around one spans three cells.
const CELL_IN_RADII: f32 = 2.02;
/// A search reaches this much farther, relative to its coordinates, to cover rounding.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Bounding discs, as columns that an id indexes.
#[derive(Clone, Copy)]
pub(crate) struct Discs<'a> {
    pub xs: &'a [f32],
    pub ys: &'a [f32],
    pub radii: &'a [f32],
}

/// A disc's place in the sorted order is its slot. The columns by slot have a block of padding.
#[derive(Debug, Default)]
pub(crate) struct CellGrid {
    /// The ids of the discs, ascending.
    pub members: Vec<u32>,
    /// The union of their filters, and whether they all have the same.
    pub filter: LayerFilter,
    pub has_one_filter: bool,
    pub largest_radius: f32,

    pub ids: Vec<u32>,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub radii: Vec<f32>,
    /// A box around the centers.
    pub bounds: Aabb,
    cells_per_unit: f32,
    /// The cells from one row to the next, and in the whole table, which is a power of two.
    stride: u32,
    size: u32,
    /// The slot at which each cell starts, and at which the last ends.
    starts: Vec<u32>,
    /// The centers and the cells, in the order of the members.
    centers: [Vec<f32>; 2],
    keys: Vec<u32>,
}

impl CellGrid {
    #[inline]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    #[inline]
    pub fn is_one_run(&self) -> bool {
        self.len() <= FEW
    }

    /// The members, if no id between them is missing.
    #[inline]
    pub fn run_of_members(&self) -> Option<Range<usize>> {
        let run = *self.members.first()? as usize..*self.members.last()? as usize + 1;
        (run.len() == self.len()).then_some(run)
    }

    /// A cell is at least this wide.
    pub fn least_cell(&self) -> f32 {
        self.largest_radius * CELL_IN_RADII
    }

    /// The order depends only on the discs. `usual_radius` is that of the bodies that will search.
    pub fn sort(&mut self, isa: Isa, discs: Discs<'_>, usual_radius: f32) {
        let (len, run) = (self.len(), self.run_of_members());
        self.fit(discs, usual_radius);
        let [xs, ys] = self.centers.each_mut().map(|column| room(column, len));
        let (xs, ys) = match run {
            Some(run) => (&discs.xs[run.clone()], &discs.ys[run]),
            None => {
                for ((x, y), &id) in xs.iter_mut().zip(&mut *ys).zip(&self.members) {
                    (*x, *y) = (discs.xs[id as usize], discs.ys[id as usize]);
                }
                (&*xs, &*ys)
            }
        };
        let (keys, scale) = (room(&mut self.keys, len + LANES), self.cells_per_unit);
        let (stride, last) = (self.stride, self.size - 1);
        self.bounds = dispatch!(isa, simd => {
            let first = [load_padded(simd, xs, 0), load_padded(simd, ys, 0)];
            let (mut least, mut most) = (first, first);
            for start in (0..len).step_by(LANES) {
                let (x, y) = (load_padded(simd, xs, start), load_padded(simd, ys, start));
                (least, most) = ([least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]);
                let column: i32x16<_> = (x * scale).max(-LAST_CELL).min(LAST_CELL).to_int();
                let row: i32x16<_> = (y * scale).max(-LAST_CELL).min(LAST_CELL).to_int();
                store((column.cast_unsigned() + row.cast_unsigned() * stride) & last, keys, start);
            }
            Aabb::new([least[0].reduce_min(), least[1].reduce_min()], [most[0].reduce_max(), most[1].reduce_max()])
        });
        let starts = room(&mut self.starts, self.size as usize + 1);
        starts.fill(0);
        let next = &mut starts[1..];
        keys[..len].iter().for_each(|&key| next[key as usize] += 1);
        counts_to_starts(isa, next);
        let ids = room(&mut self.ids, len + LANES);
        let [sorted_xs, sorted_ys, radii] =
            [&mut self.xs, &mut self.ys, &mut self.radii].map(|column| room(column, len + LANES));
        for (&id, &key) in self.members.iter().zip(&*keys) {
            let slot = &mut next[key as usize];
            ids[*slot as usize] = id;
            *slot += 1;
        }
        for (slot, &id) in ids[..len].iter().enumerate() {
            let id = id as usize;
            (sorted_xs[slot], sorted_ys[slot], radii[slot]) =
                (discs.xs[id], discs.ys[id], discs.radii[id]);
        }
    }

    /// Chooses the cells, and gives the table the proportions of the middle half of the discs.
    fn fit(&mut self, discs: Discs<'_>, usual_radius: f32) {
        let len = self.len();
        let [[left, right], [top, bottom]] = [discs.xs, discs.ys].map(|column| {
            let mut sample: [f32; SAMPLES] =
                std::array::from_fn(|at| column[self.members[at * len / SAMPLES] as usize]);
            sample.sort_short_by(f32::total_cmp);
            [sample[SAMPLES / 4], sample[SAMPLES * 3 / 4]]
        });
        let (width, height) = (2.0 * (right - left), 2.0 * (bottom - top));
        // Small discs get cells as large as the searches, unless that would crowd them.
        let spacing = (width * height / len as f32).sqrt().most(width.most(height) / len as f32);
        let resolution = left.abs().most(top.abs()) * ROUNDING * 4.0 + f32::MIN_POSITIVE;
        let cell =
            self.least_cell().most(spacing.least(usual_radius * CELL_IN_RADII)).most(resolution);
        let size = (2 * len).next_power_of_two().max(LEAST_CELLS);
        let across = (size as f32 * ((width + cell) / (height + cell))).sqrt() as usize;
        // With a stride of 3 modulo 8, columns and diagonals spread over the table as rows do.
        let stride = across.clamp(8, size / 32) & !7 | 3;
        (self.cells_per_unit, self.stride, self.size) = (cell.recip(), stride as u32, size as u32);
    }

    /// The runs of slots that hold, once each, at least the discs whose centers are in a box.
    #[inline(always)]
    pub fn runs(&self, min: Vec2, max: Vec2) -> Runs<'_> {
        let margin = (min.x.abs() + min.y.abs() + max.x.abs() + max.y.abs()) * ROUNDING;
        let Aabb { min: low, max: high } = self.bounds;
        let (left, top) = ((min.x - margin).most(low.x), (min.y - margin).most(low.y));
        let (right, bottom) = ((max.x + margin).least(high.x), (max.y + margin).least(high.y));
        if (left > right) | (top > bottom) {
            return Runs { grid: self, cell: 0, cells: 0, rows: 0, wrapped: 0 };
        }
        let [left, top, right, bottom] =
            [self.line(left), self.line(top), self.line(right), self.line(bottom)];
        let cell = left.wrapping_add(top.wrapping_mul(self.stride));
        self.runs_from(cell, right.wrapping_sub(left), bottom.wrapping_sub(top))
    }

    /// As [`Self::runs`], for the centers within a distance of any in some slots, along each axis. There
    /// are none if that is so many cells that searching around each slot is quicker.
    #[inline(always)]
    pub fn runs_beside(&self, slots: Range<usize>, distance: f32) -> Option<Runs<'_>> {
        const MOST_CELLS_AWAY: f32 = 2.0;
        let away =
            Some(distance * self.cells_per_unit).filter(|&away| away < MOST_CELLS_AWAY)? as u32 + 1;
        let [first, last] = [slots.start, slots.end - 1].map(|slot| {
            self.line(self.xs[slot])
                .wrapping_add(self.line(self.ys[slot]).wrapping_mul(self.stride))
                & (self.size - 1)
        });
        let corner = first.wrapping_sub(away * (self.stride + 1));
        Some(self.runs_from(corner, last - first + 2 * away, 2 * away))
    }

    /// The runs of a cell, and of this many more columns and rows.
    #[inline(always)]
    fn runs_from(&self, cell: u32, columns: u32, rows: u32) -> Runs<'_> {
        let span = u64::from(rows) * u64::from(self.stride) + u64::from(columns);
        let mut runs = Runs { grid: self, cell, cells: 0, rows: 0, wrapped: 0 };
        if (span >= self.size.into()) | (self.len() <= FEW.max(4 * rows as usize)) {
            runs.wrapped = self.len() as u32;
        } else if columns >= self.stride {
            (runs.cells, runs.rows) = (span as u32 + 1, 1);
        } else {
            (runs.cells, runs.rows) = (columns + 1, rows + 1);
        }
        runs
    }

    /// The column or the row of a coordinate. It never falls as the coordinate rises.
    #[inline(always)]
    fn line(&self, along: f32) -> u32 {
        let cell = (along * self.cells_per_unit).most(-LAST_CELL).least(LAST_CELL);
        // SAFETY: the value was just clamped, and `most` turns NaN into its other argument.
        unsafe { cell.to_int_unchecked::<i32>() }.cast_unsigned()
    }
}

const LAST_CELL: f32 = (1 << 29) as f32;

pub(crate) struct Runs<'a> {
    grid: &'a CellGrid,
    /// The first cell of the next row, the cells in each row, and the rows that are left.
    cell: u32,
    cells: u32,
    rows: u32,
    /// The end of a run that is due from the start of the table.
    wrapped: u32,
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        if self.wrapped != 0 {
            return Some(0..std::mem::take(&mut self.wrapped) as usize);
        }
        self.rows = self.rows.checked_sub(1)?;
        let CellGrid { starts, size, stride, .. } = self.grid;
        let first = self.cell & (size - 1);
        let mut end = first + self.cells;
        self.cell = first + stride;
        if end > *size {
            (self.wrapped, end) = (starts[(end - size) as usize], *size);
        }
        Some(starts[first as usize] as usize..starts[end as usize] as usize)
    }
}
