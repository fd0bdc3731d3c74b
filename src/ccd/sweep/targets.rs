//! The unfixed bodies that fast ones may hit, in an index that was made for where they stand.
//!
//! A margin covers those that have moved a little. The few that have moved far, the strays, are kept
//! in a list beside the index.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::discs::{BlockCandidates, MovingDisc, MovingDiscs};
use super::scene::SweepScene;
use crate::bodies::CellGroups;
use crate::bodies::{BodyCells, BodyRef, CellGrid, Flags};
use crate::broad::Gather;
use crate::broad::layers::LayerFilter;
use crate::bvh::RANK_TOLERANCE;
use crate::ccd::impact::motion;
use crate::geometry::Vec2;
use crate::geometry::real::Real;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{keep_headroom, room};
use crate::simd::{
    LANES, bits, dispatch, lane_numbers, lanes_below, load, load_padded, set_lanes, store, to_rows,
};
use crate::tiles::AREA_BLOCK;

/// A path is short if it spans up to this many cells. A longer one is quicker in the BVH.
const SHORT_PATH: f32 = 8.0;
/// Sorting the grid pays once there is a fast body for this many others.
const BODIES_PER_FAST: usize = 32;
/// A body is a stray if it has moved this many times its usual size.
const STRAY_MOTION: f32 = 1.0;
/// Testing a fast body against this many strays takes as long as a body's share of a search of
/// swept boxes. That search lists all that lies beyond a stop, so it costs more with long stoppers.
const STRAYS_PER_BODY: usize = 256;
const STRAYS_PER_BODY_WITH_STOPS: usize = 4096;

/// Which index holds the bodies that are not strays.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TargetIndex {
    Cells,
    Bvh,
}

#[derive(Default)]
pub(super) struct Targets {
    /// For each grid that is searched: its number, its margin, and its bodies by slot. A stray's
    /// radius there is NaN.
    pub grids: Vec<(usize, f32)>,
    pub slots: Vec<MovingDiscs>,
    /// The margin for the BVH.
    pub margin: f32,
    /// Ascending.
    pub stray_rows: Vec<u32>,
    pub strays: MovingDiscs,
    /// For each row, the center of its disc at the start, and its motion.
    paths: Vec<[f32; 4]>,
}

impl Targets {
    /// Readies an index for the fast bodies in these rows, unless a search of swept boxes is quicker.
    pub fn prepare(
        &mut self,
        scene: &SweepScene<'_>,
        cells: &mut BodyCells,
        fast: &[u32],
    ) -> Option<TargetIndex> {
        zone!("targets");
        let set = &scene.store.moving;
        let body = |row: u32| BodyRef { set, row: row as usize };
        let size = set.median(|row| extent(set.local_bounds[row].local().size()));
        let (mut filter, mut long_paths, mut beyond_stops) = (LayerFilter::NONE, 0, 0.0);
        for &row in fast {
            let length = extent(motion(body(row)));
            filter = filter.union(set.layer_filters[row as usize]);
            if length > size * SHORT_PATH {
                long_paths += 1;
                beyond_stops +=
                    if set.flags[row as usize].any(Flags::STOPS_AT_SOLIDS) { length } else { 0.0 };
            }
        }
        let has_long_stoppers = beyond_stops > size * set.len() as f32;
        let per_body = if has_long_stoppers { STRAYS_PER_BODY_WITH_STOPS } else { STRAYS_PER_BODY };
        let most_strays = set.len().saturating_mul(per_body) / fast.len();

        self.stray_rows.clear();
        self.grids.clear();
        let index = if scene.store.changes.is_complete || has_long_stoppers {
            self.cover_bvh(scene, filter, size * STRAY_MOTION);
            TargetIndex::Bvh
        } else if long_paths <= fast.len() / 256 {
            self.cover_cells(scene, cells, filter, fast.len())?;
            TargetIndex::Cells
        } else {
            return None;
        };
        keep_headroom(&mut self.stray_rows);
        if self.stray_rows.len() > most_strays {
            return None;
        }
        self.stray_rows.sort_unstable();
        self.strays
            .fill(self.stray_rows.len(), |at| MovingDisc::of(scene, body(self.stray_rows[at])));
        Some(index)
    }

    /// Fills a list of candidates for each grid, and one for the strays, for a block of fast bodies.
    #[inline]
    pub fn rank<'b>(
        &self,
        scene: &SweepScene<'_>,
        cells: &CellGroups,
        bodies: impl ExactSizeIterator<Item = BodyRef<'b>>,
        lists: &mut [BlockCandidates],
    ) {
        let (mut discs, mut filters, len) =
            ([MovingDisc::default(); AREA_BLOCK], [LayerFilter::NONE; AREA_BLOCK], bodies.len());
        for ((disc, filter), body) in discs.iter_mut().zip(&mut filters).zip(bodies) {
            (*disc, *filter) =
                (MovingDisc::of(scene, body).widened(), body.set.layer_filters[body.row]);
        }
        for ((&(group, margin), slots), list) in self.grids.iter().zip(&self.slots).zip(&mut *lists)
        {
            let grid = &cells.grids()[group];
            list.rank(
                scene,
                &discs[..len],
                (slots, &grid.ids),
                #[inline(always)]
                |body| {
                    let MovingDisc { center, motion, radius } = discs[body];
                    let (end, reach) =
                        (center + motion, (radius + grid.largest_radius + margin) * RANK_TOLERANCE);
                    let min =
                        Vec2::new(center.x.least(end.x) - reach, center.y.least(end.y) - reach);
                    let max = Vec2::new(center.x.most(end.x) + reach, center.y.most(end.y) + reach);
                    grid.filter.meets(filters[body]).then(|| grid.runs(min, max))
                },
            );
        }
        let (strays, list) = (0..self.stray_rows.len(), &mut lists[self.grids.len()]);
        list.ranges.clear();
        if !strays.is_empty() {
            list.rank(scene, &discs[..len], (&self.strays, &self.stray_rows), |_| {
                Some(std::iter::once(strays.clone()))
            });
        }
    }

    fn cover_bvh(&mut self, scene: &SweepScene<'_>, filter: LayerFilter, most: f32) {
        let (store, set) = (scene.store, &scene.store.moving);
        self.margin = 0.0;
        let mut cover = |body: BodyRef| {
            if !body.is_fixed() && set.layer_filters[body.row].meets(filter) {
                match extent(motion(body)) {
                    length if length <= most && scene.paths.curved(body).is_none() => {
                        self.margin = length.most(self.margin)
                    }
                    _ => self.stray_rows.push(body.row as u32),
                }
            }
        };
        match store.changes.few() {
            Some(changed) => changed.iter().flat_map(|&body| store.find(body)).for_each(cover),
            None => (0..set.len()).for_each(|row| cover(BodyRef { set, row })),
        }
    }

    fn list_paths(&mut self, scene: &SweepScene<'_>, cells: &BodyCells) {
        let (set, len) = (&scene.store.moving, scene.store.moving.len());
        let [xs, ys, start_xs, start_ys] =
            [&set.xs, &set.ys, &set.start_xs, &set.start_ys].map(|column| column.flat());
        let paths = room(&mut self.paths, len + LANES);
        dispatch!(scene.isa, simd => for start in (0..len).step_by(LANES) {
            let (x, y) = (load_padded(simd, start_xs, start), load_padded(simd, start_ys, start));
            to_rows([x, y, load_padded(simd, xs, start) - x, load_padded(simd, ys, start) - y], &mut paths[start..]);
        });
        for ([x, y, ..], offset) in paths.iter_mut().zip(cells.offsets()) {
            (*x, *y) = (*x + offset.x, *y + offset.y);
        }
        for row in 0..if scene.paths.are_straight() { 0 } else { len } {
            if scene.paths.curved(BodyRef { set, row }).is_some() {
                // No margin covers this, so the body becomes a stray.
                paths[row][0] = f32::INFINITY;
            }
        }
    }

    fn cover_cells(
        &mut self,
        scene: &SweepScene<'_>,
        cells: &mut BodyCells,
        filter: LayerFilter,
        fast: usize,
    ) -> Option<()> {
        let set = &scene.store.moving;
        let is_worth_sorting = |bodies: usize| bodies <= fast * BODIES_PER_FAST;
        if !is_worth_sorting(set.len()) && !cells.has_recent() {
            return None;
        }
        cells.regroup(set);
        self.list_paths(scene, cells);
        for group in 0..cells.groups.grids().len() {
            if !cells.groups.grids()[group].filter.meets(filter) {
                continue;
            }
            if !cells.is_recent(group) {
                cells.sort(scene.isa, set, group);
            }
            let slots = parallel::states(&mut self.slots, self.grids.len() + 1).last_mut()?;
            let grid = &cells.groups.grids()[group];
            let most_drift = cells.usual_cell().most(grid.least_cell()) * 2.0 * STRAY_MOTION;
            let margin =
                cover_grid(scene, most_drift, (grid, &self.paths), slots, &mut self.stray_rows);
            self.grids.push((group, margin));
        }
        Some(())
    }
}

/// Copies a grid's paths into its order, lists its strays, and returns the margin for the rest.
/// `paths` has each row's start and motion.
fn cover_grid(
    scene: &SweepScene<'_>,
    most_drift: f32,
    (grid, paths): (&CellGrid, &[[f32; 4]]),
    slots: &mut MovingDiscs,
    strays: &mut Vec<u32>,
) -> f32 {
    let len = grid.len();
    let [xs, ys, dxs, dys, radii] =
        slots.columns.each_mut().map(|column| room(column, len + LANES));
    dispatch!(scene.isa, simd => {
        let (zero, mut last_ids) = (f32x16::splat(simd, 0.0), [0; LANES]);
        last_ids[..len % LANES].copy_from_slice(&grid.ids[len - len % LANES..len]);
        let mut margins = zero;
        for start in (0..len).step_by(LANES) {
            let ids = grid.ids[..len].get(start..start + LANES).unwrap_or(&last_ids);
            let [x, y, dx, dy] = Gather::new(simd, paths, ids).columns(|_, _| {});
            let (sorted_x, sorted_y): (f32x16<_>, f32x16<_>) = (load(simd, &grid.xs, start), load(simd, &grid.ys, start));
            let (off_x, off_y) = (x - sorted_x, y - sorted_y);
            let drift = off_x.abs().max(off_y.abs()).max((off_x + dx).abs()).max((off_y + dy).abs());
            let is_covered = drift.simd_le(most_drift) & lane_numbers(simd, start).simd_lt(len as u32);
            margins = is_covered.select(margins.max(drift), margins);
            store(x, xs, start);
            store(y, ys, start);
            store(dx, dxs, start);
            store(dy, dys, start);
            store(is_covered.select(load(simd, &grid.radii, start), f32x16::splat(simd, f32::NAN)), radii, start);
            for lane in set_lanes(!bits(is_covered) & lanes_below(len - start)) {
                strays.push(ids[lane]);
            }
        }
        margins.reduce_max()
    })
}

#[inline(always)]
fn extent(vector: Vec2) -> f32 {
    vector.x.abs().most(vector.y.abs())
}
