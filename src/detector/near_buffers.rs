//! A detector's point search, and what it last sorted.

use crate::geometry::Aabb;
use crate::ids::BodyIndex;
use crate::points::{CsrLists, NearPair, Neighbor, PairBuffers, Searcher};

#[derive(Default)]
pub(super) struct NearBuffers {
    pub searcher: Searcher<f32, 2>,
    pub pairs: PairBuffers<NearPair>,
    pub lists: CsrLists<Neighbor>,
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
