//! The nearest bodies within a short distance, by searching ever larger boxes of the step's grid.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::filter::Filter;
use super::nearest::{KNearest, NearestLimits};
use super::queries::Queries;
use crate::bodies::{BodyCells, BodyRef, CellGrid, CellGroups, RankedSlots};
use crate::geometry::Vec2;
use crate::geometry::real::Real;
use crate::simd::dispatch;

/// The grid is used for up to this many neighbors, this many cells away. A search that finds nothing
/// then takes about as long as one in the BVH.
const MOST_WANTED: usize = 8;
const MOST_CELLS_AWAY: f32 = 16.0;
/// Fewer queries scan the bodies. With more than this share of the bodies, the BVH pays for itself.
const LEAST_QUERIES: usize = 9;
const BODIES_PER_QUERY: usize = 16;
/// Among more bodies each query waits on memory, and the grid was measured to win only with far fewer.
const MOST_BODIES_IN_CACHE: usize = 1 << 15;
const BODIES_PER_SLOW_QUERY: usize = 200;
/// A query saves the time of sorting this many bodies, against one in a BVH that is up to date.
const BODIES_PER_SAVING: usize = 32;
/// The first box reaches half a cell beyond the discs, and each later one this many times as far.
const GROWTH: f32 = 4.0;
/// A bound on the relative error of a gap in `f32`.
const ROUNDING: f32 = 1e-5;

impl Queries<'_> {
    /// The grid, sorted for a batch, if that is quicker than bringing the BVH up to date.
    pub(super) fn cells_for_nearest<'c>(
        &self,
        cells: &'c mut BodyCells,
        queries: usize,
        wanted: NearestLimits,
        filter: &Filter<'_>,
    ) -> Option<&'c CellGroups> {
        let set = &self.store.moving;
        let bodies_per_query = if set.len() <= MOST_BODIES_IN_CACHE {
            BODIES_PER_QUERY
        } else {
            BODIES_PER_SLOW_QUERY
        };
        let is_small = wanted.count <= MOST_WANTED
            && (LEAST_QUERIES..=set.len() / bodies_per_query).contains(&queries);
        let pays_for_a_sort = queries * BODIES_PER_SAVING >= set.len();
        if !is_small || set.index.get().is_some() && !pays_for_a_sort {
            return None;
        }
        cells.regroup(set);
        let is_wanted = |grid: &CellGrid| grid.filter.layers.intersects(filter.layers());
        let is_near = |grid: &CellGrid| {
            grid.is_one_run() || wanted.max_distance <= grid.least_cell() * MOST_CELLS_AWAY
        };
        if !cells.groups.grids().iter().all(|grid| !is_wanted(grid) || is_near(grid)) {
            return None;
        }
        for group in 0..cells.groups.grids().len() {
            if is_wanted(&cells.groups.grids()[group]) {
                cells.sort(self.isa, set, group);
            }
        }
        Some(&cells.groups)
    }
}

impl KNearest {
    /// As [`Self::search`], with the unfixed bodies in sorted grids.
    pub fn search_cells(
        &mut self,
        queries: &Queries<'_>,
        cells: &CellGroups,
        ranked: &mut RankedSlots,
        filter: &Filter<'_>,
    ) {
        let (set, point) = (&queries.store.moving, self.point());
        for grid in
            cells.grids().iter().filter(|grid| grid.filter.layers.intersects(filter.layers()))
        {
            let slack = (point.x.abs() + point.y.abs()) * 4.0 * f32::EPSILON
                + grid.largest_radius * ROUNDING
                + 1e-18;
            let (mut done, mut radius) = (f32::NEG_INFINITY, grid.least_cell() * 0.5);
            while done < self.farthest() {
                radius =
                    if grid.is_one_run() { self.farthest() } else { radius.least(self.farthest()) };
                let reach = Vec2::new(1.0, 1.0)
                    * ((radius + grid.largest_radius + 2.0 * slack) * (1.0 + 4.0 * ROUNDING));
                dispatch!(queries.isa, simd => for run in grid.runs(point - reach, point + reach) {
                    for start in run.clone().step_by(8) {
                        let dx = f32x8::from_slice(simd, &grid.xs[start..start + 8]) - point.x;
                        let dy = f32x8::from_slice(simd, &grid.ys[start..start + 8]) - point.y;
                        let radii = f32x8::from_slice(simd, &grid.radii[start..start + 8]);
                        let gaps = (dx * dx + dy * dy).sqrt() * (1.0 - ROUNDING) - radii - slack;
                        ranked.push(start..run.end, gaps, gaps.simd_gt(done) & gaps.simd_le(radius));
                    }
                });
                let mut found = ranked.close();
                while let Some(slot) = ranked.pop(&mut found, self.farthest()) {
                    let row = grid.ids[slot] as usize;
                    if grid.has_one_filter
                        || set.layer_filters[row].layers.intersects(filter.layers())
                    {
                        self.consider(BodyRef { set, row }, filter);
                    }
                }
                (done, radius) = (radius, radius * GROWTH);
            }
        }
        self.search_set(queries.isa, queries.store.fixed(), filter);
    }
}
