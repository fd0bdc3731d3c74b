//! Chooses how a query finds the bodies of a set: through its BVH, or by a SIMD linear scan.
//!
//! A bulk move invalidates the BVH, and a few scans cost less than bringing it up to date. Both
//! make the same test on the same bounds, so no result depends on the choice.

use std::ops::ControlFlow;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::set::BodySet;
use crate::broad::layers::Layers;
use crate::bvh::{Bvh, Probe, QueryRegion, RANK_TOLERANCE, ROW_BATCH, VisitRows, WIDTH, lanes_in};
use crate::simd::{Isa, dispatch, prefetch};

#[derive(Clone, Copy)]
pub(crate) enum Lookup<'a> {
    Tree(&'a Bvh),
    Scan(&'a BodySet),
}

impl Lookup<'_> {
    /// As [`Bvh::gather`].
    #[inline]
    pub fn gather(
        self,
        isa: Isa,
        region: impl QueryRegion,
        mask: Layers,
        visit: &mut VisitRows,
    ) -> ControlFlow<()> {
        match self {
            Self::Tree(tree) => tree.gather(isa, region, mask, visit),
            Self::Scan(set) => set.scan_region(isa, region, mask, visit),
        }
    }

    /// As [`Bvh::visit_ranked`], but a scan goes in order of row.
    #[inline]
    pub fn visit_ranked(
        self,
        isa: Isa,
        probe: impl Probe,
        mask: Layers,
        limit: f32,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        match self {
            Self::Tree(tree) => tree.visit_ranked(isa, probe, mask, limit, visit),
            Self::Scan(set) => set.scan_ranked(isa, probe, mask, limit, visit),
        }
    }
}

impl BodySet {
    /// What one query should search, unless no body of the set can be in its mask.
    #[inline]
    pub fn lookup(&self, isa: Isa, mask: Layers) -> Option<Lookup<'_>> {
        self.lookup_for(isa, mask, 1)
    }

    /// As [`Self::lookup`], for a few queries.
    #[inline]
    pub fn lookup_for(&self, isa: Isa, mask: Layers, queries: usize) -> Option<Lookup<'_>> {
        if !mask.intersects(self.counts.layers.into()) {
            return None;
        }
        if !self.is_fixed
            && self.len() > 0
            && self.query_counter.allows_scans(queries as u32)
            && self.index.get().is_none()
        {
            return Some(Lookup::Scan(self));
        }
        self.tree(isa).map(Lookup::Tree)
    }

    /// Prefetches what an exact test of a body reads, and the user data for its result.
    #[inline(always)]
    pub fn prefetch_with_user_data(&self, row: u32) {
        self.prefetch(&[row]);
        self.user_data.prefetch(row as usize);
    }

    /// Prefetches what the sweep of a fast circle reads of an unfixed circle that it hits.
    #[inline(always)]
    pub fn prefetch_for_sweep(&self, row: usize) {
        prefetch(self.layer_filters.flat(), row);
        prefetch(self.radii.flat(), row);
        prefetch(self.handles.flat(), row);
        prefetch(self.user_data.flat(), row);
    }

    /// False for the lanes of a last block that lie past the end.
    #[inline(always)]
    fn is_on_layers(&self, row: usize, mask: Layers) -> bool {
        self.layer_filters.get(row).is_some_and(|layer_filter| layer_filter.layers.intersects(mask))
    }

    #[inline(never)]
    fn scan_region(
        &self,
        isa: Isa,
        region: impl QueryRegion,
        mask: Layers,
        visit: &mut VisitRows,
    ) -> ControlFlow<()> {
        let (mut batch, mut rows) = (BoundsBatch::EMPTY, [0; ROW_BATCH]);
        dispatch!(isa, simd => {
            for start in (0..self.len()).step_by(ROW_BATCH) {
                let mut found = 0;
                for at in (0..batch.fill(self, start)).step_by(WIDTH) {
                    let reached = region.overlapping_lanes(simd, batch.boxes(simd, at));
                    for row in lanes_in(reached.to_bitmask()).map(|lane| start + at + lane) {
                        rows[found] = row as u32;
                        found += usize::from(self.is_on_layers(row, mask));
                    }
                }
                if found > 0 {
                    visit(&rows[..found])?;
                }
            }
            ControlFlow::Continue(())
        })
    }

    #[inline(never)]
    fn scan_ranked(
        &self,
        isa: Isa,
        probe: impl Probe,
        mask: Layers,
        mut limit: f32,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        let mut batch = BoundsBatch::EMPTY;
        dispatch!(isa, simd => for start in (0..self.len()).step_by(ROW_BATCH) {
            for at in (0..batch.fill(self, start)).step_by(WIDTH) {
                let (ranks, reached) = probe.rank(simd, batch.boxes(simd, at));
                let found = reached & ranks.simd_le(limit * RANK_TOLERANCE);
                for row in lanes_in(found.to_bitmask()).map(|lane| start + at + lane) {
                    if self.is_on_layers(row, mask) {
                        limit = visit(row as u32);
                    }
                }
            }
        });
    }
}

/// The edges of a batch of rows, a column for each.
struct BoundsBatch([[f32; ROW_BATCH]; 4]);

impl BoundsBatch {
    const EMPTY: Self = Self([[0.0; ROW_BATCH]; 4]);

    /// Returns how many rows there were.
    #[inline(always)]
    fn fill(&mut self, set: &BodySet, start: usize) -> usize {
        let len = ROW_BATCH.min(set.len() - start);
        let [min_x, min_y, max_x, max_y] = &mut self.0;
        set.fill_bounds(start, [&mut min_x[..len], min_y, max_x, max_y], |local_bounds, at, _| {
            local_bounds.bounds_at(at)
        });
        len
    }

    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, at: usize) -> [f32x8<S>; 4] {
        let [min_x, min_y, max_x, max_y] = &self.0;
        [
            f32x8::from_slice(simd, &min_x[at..at + WIDTH]),
            f32x8::from_slice(simd, &min_y[at..at + WIDTH]),
            f32x8::from_slice(simd, &max_x[at..at + WIDTH]),
            f32x8::from_slice(simd, &max_y[at..at + WIDTH]),
        ]
    }
}
