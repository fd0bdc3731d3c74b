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
mod tree;

pub(crate) use build::BvhBuilder;
pub(crate) use gather::{Ball, BoxAmongCircles, QueryRegion, ROW_BATCH, SETTLED, VisitRows};
pub(crate) use join::Join;
pub(crate) use node::{BvhEntry, WIDTH, lanes_in};
pub(crate) use search::{PointProbe, Probe, RANK_TOLERANCE, SweptBox};
pub(crate) use stream::{Stream, WALKS};
pub(crate) use tree::Bvh;
