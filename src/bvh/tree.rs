//! The tree itself: its nodes, and where each body is among them.

use super::node::{BvhNode, NodeLane};
use crate::paged::PagedVec;

/// A BVH over one set of bodies, which it identifies by their rows in that set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bvh {
    pub(super) nodes: PagedVec<BvhNode>,
    pub(super) root: u32,
    /// How many bodies it holds.
    pub(super) len: usize,
    /// For each row in the tree, the node and lane that hold it.
    pub(super) locations: PagedVec<NodeLane>,
    /// How many more edits may degrade the tree before a rebuild is worthwhile.
    pub(super) edits_left: usize,
}

impl Bvh {
    /// A copy whose clones share its nodes until they are edited.
    pub fn shared(&self) -> Self {
        let (mut nodes, mut locations) = (PagedVec::shared(true), PagedVec::shared(true));
        nodes.extend(self.nodes.iter().cloned());
        locations.extend(self.locations.iter().copied());
        Self { nodes, locations, ..*self }
    }
}
