//! The spatial index for queries and fixed bodies: a bounding volume hierarchy (BVH) with eight
//! children per node, so that one SIMD test covers all of a node's children. A child's slot in its
//! node is called a lane.
//!
//! The tree's shape depends on when it was last built, which differs between a world and its clone.
//! So no result may depend on the order in which it reports bodies.

mod build;
mod edit;
mod gather;
mod join;
mod node;
mod refit;
mod search;

mod stream;

pub(super) use build::BvhBuilder;
pub(super) use gather::{Ball, BoxAmongCircles, QueryRegion, ROW_BATCH, SETTLED, VisitRows};
pub(super) use join::Join;
pub(super) use node::{BvhEntry, WIDTH, lanes_in};
pub(super) use search::{PointProbe, Probe, RANK_TOLERANCE, SweptBox};

pub(super) use stream::{Stream, WALKS};

use node::BvhNode;

use super::paged::PagedVec;

/// A BVH over one set of bodies, which it identifies by their rows in that set.
#[derive(Clone, Debug, Default)]
pub(super) struct Bvh {
    nodes: PagedVec<BvhNode>,
    root: u32,
    /// How many bodies it holds.
    len: usize,
    /// For each row in the tree, the node and lane that hold it.
    locations: PagedVec<NodeLane>,
    /// How many more edits may degrade the tree before a rebuild is worthwhile.
    edits_left: usize,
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

/// The location of an entry: a node, and one of its eight lanes.
#[derive(Clone, Copy, Debug, Default)]
struct NodeLane {
    node: u32,
    lane: u8,
}
