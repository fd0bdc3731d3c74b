//! Points within a distance: through the point search, or as circles if a strategy was chosen.

use super::{Buffers, Detector, FrameStats, NearPair, find};
use crate::broad::{Bodies, Output, Sets, Strategy};
use crate::error::Error;
use crate::geometry::{Aabb, check_length};
use crate::ids::BodyIndex;
use crate::points::{Neighbors, PairBuffers, Searcher, Settings, SpatialLists};
use crate::profile::{plot, zone};
use crate::simd::SimdLevel;

#[derive(Default)]
pub(super) struct NearBuffers {
    searcher: Searcher<f32, 2>,
    point_pairs: PairBuffers<NearPair>,
    pairs: Vec<NearPair>,
    pair_parts: Output<NearPair>,
    radii: Vec<f32>,
    lists: SpatialLists,
}

impl Detector {
    /// The pairs of points that are less than `distance` apart.
    ///
    /// Under [`Strategy::Auto`] this is a [`PointSearch`](crate::PointSearch), which can also sum
    /// forces with no list at all.
    ///
    /// # Errors
    /// As for [every search](Self#errors), or if the distance is negative or beyond the coordinate
    /// limit.
    pub fn pairs_within(
        &mut self,
        xs: &[f32],
        ys: &[f32],
        distance: f32,
    ) -> Result<&[NearPair], Error> {
        check_length("distance", distance).map_err(Error::argument("distance"))?;
        if self.strategy() != Some(Strategy::Auto) {
            self.pair_as_circles(xs, ys, distance)?;
            return Ok(&self.buffers.near.pairs);
        }
        zone!("frame");
        self.sort_points(xs, ys, distance)?;
        let NearBuffers { searcher, point_pairs, .. } = &mut self.buffers.near;
        let pairs = searcher.pairs(point_pairs)?;
        self.stats = frame_stats(searcher, self.engine.isa().name);
        Ok(pairs)
    }

    /// For each point, the others that are less than `distance` away. Each list can be read on
    /// its own thread, so forces can be summed in parallel.
    ///
    /// # Errors
    /// As for [`pairs_within`](Self::pairs_within).
    pub fn neighbors(
        &mut self,
        xs: &[f32],
        ys: &[f32],
        distance: f32,
    ) -> Result<Neighbors<'_>, Error> {
        check_length("distance", distance).map_err(Error::argument("distance"))?;
        if self.strategy() != Some(Strategy::Auto) {
            self.pair_as_circles(xs, ys, distance)?;
            let NearBuffers { lists, pairs, .. } = &mut self.buffers.near;
            return Ok(lists.regroup(xs.len(), pairs));
        }
        zone!("frame");
        self.sort_points(xs, ys, distance)?;
        let NearBuffers { searcher, lists, .. } = &mut self.buffers.near;
        let neighbors = searcher.neighbors_into(lists)?;
        self.stats = frame_stats(searcher, self.engine.isa().name);
        Ok(neighbors)
    }

    fn sort_points(&mut self, xs: &[f32], ys: &[f32], distance: f32) -> Result<(), Error> {
        let (isa, space, pair_limit) =
            (self.isa().or_baseline(), self.wrap.space(), self.pair_limit());
        let near = &mut self.buffers.near;
        near.searcher.index(
            &Settings { isa, space, skin: 0.0, pair_limit },
            ([xs, ys], None),
            distance,
        )?;
        self.engine.is_current = false;
        Ok(())
    }

    fn pair_as_circles(&mut self, xs: &[f32], ys: &[f32], distance: f32) -> Result<(), Error> {
        let Buffers { images, near: NearBuffers { radii, pairs, pair_parts, .. }, .. } =
            &mut *self.buffers;
        radii.clear();
        radii.resize(xs.len(), distance / 2.0);
        let sets = Sets::within(Bodies::circles(xs, ys, radii));
        self.stats = find(&mut self.engine, self.wrap, images, sets, pair_parts, pairs)?;
        Ok(())
    }
}

impl NearBuffers {
    /// Appends the points in the order of the searcher's blocks.
    pub fn spatial_order(&self, order: &mut Vec<BodyIndex>) {
        let blocks = self.searcher.sweep().queries.blocks();
        order.extend(blocks.iter().flat_map(|block| block.points()).map(|&id| BodyIndex(id)));
    }

    /// Visits the boxes of the searcher's blocks that overlap `view`.
    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        for block in self.searcher.sweep().queries.blocks() {
            let corners = (0..block.points().len()).map(|lane| block.point(lane));
            let bounds = corners.map(|at| Aabb::new(at, at)).reduce(Aabb::union);
            bounds.filter(|bounds| bounds.overlaps(view)).into_iter().for_each(&mut *visit);
        }
    }
}

/// The point search is a grid with no separate narrow phase, so its candidates are its pairs.
fn frame_stats(searcher: &Searcher<f32, 2>, simd: SimdLevel) -> FrameStats {
    let stats = searcher.stats;
    plot!("bodies", stats.points);
    plot!("candidates", stats.pairs);
    plot!("contacts", stats.pairs);
    FrameStats {
        bodies: stats.points,
        candidates: stats.pairs,
        contacts: stats.pairs,
        broad_time: stats.index_time,
        narrow_time: stats.search_time,
        ..FrameStats::new(Strategy::Grid.name(), simd)
    }
}
