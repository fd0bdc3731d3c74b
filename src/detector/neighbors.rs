//! Points within a distance, through the point search.

use super::near_buffers::NearBuffers;
use super::{Detector, FrameStats};
use crate::broad::Strategy;
use crate::error::Error;
use crate::geometry::check_length;
use crate::points::{NearPair, Neighbors, Reach, Searcher, Settings};
use crate::profile::{plot, zone};
use crate::simd::SimdLevel;

impl Detector {
    /// The pairs of points that are less than `distance` apart.
    ///
    /// Whatever the strategy, this is a [`PointSearch`](crate::PointSearch), which can also sum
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
        zone!("frame");
        self.sort_points(xs, ys, distance)?;
        let NearBuffers { searcher, pairs, .. } = &mut self.buffers.near;
        let pairs = searcher.pairs(pairs)?;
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
        zone!("frame");
        self.sort_points(xs, ys, distance)?;
        let NearBuffers { searcher, lists, .. } = &mut self.buffers.near;
        let neighbors = Neighbors(searcher.neighbors(lists)?);
        self.stats = frame_stats(searcher, self.engine.isa().name);
        Ok(neighbors)
    }

    fn sort_points(&mut self, xs: &[f32], ys: &[f32], distance: f32) -> Result<(), Error> {
        check_length("distance", distance).map_err(Error::argument("distance"))?;
        let (isa, space, pair_limit) = (self.isa(), self.wrap.space(), self.pair_limit());
        let near = &mut self.buffers.near;
        near.searcher.index(
            &Settings { isa, space, pair_limit, ..Settings::default() },
            ([xs, ys], None),
            Reach::Cutoff(distance),
            false,
        )?;
        self.engine.is_current = false;
        Ok(())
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
