//! The index behind queries and fixed bodies: a bounding volume hierarchy (BVH) with eight
//! children to a node.
//!
//! Its shape depends on when it was last built, which differs between a world and its clone.
//! So no result may follow the order in which it reports bodies.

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
pub(super) use search::{PointProbe, Probe, RANK_SLACK, SweptBox};

pub(super) use stream::{Stream, WALKS};

use node::BvhNode;

use super::paged::PagedVec;

/// Bodies are named by their row in the set that the tree indexes.
#[derive(Clone, Debug, Default)]
pub(super) struct Bvh {
    nodes: PagedVec<BvhNode>,
    root: u32,
    /// How many bodies it holds.
    len: usize,
    /// For each row in the tree, the node and lane that hold it.
    seats: PagedVec<NodeLane>,
    /// How many more edits may loosen the tree before building afresh is the better deal.
    edits_left: usize,
}

impl Bvh {
    /// A copy whose clones share its nodes until they are edited.
    pub fn shared(&self) -> Self {
        let (mut nodes, mut seats) = (PagedVec::shared(true), PagedVec::shared(true));
        nodes.extend(self.nodes.iter().cloned());
        seats.extend(self.seats.iter().copied());
        Self { nodes, seats, ..*self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct NodeLane {
    node: u32,
    lane: u8,
}
