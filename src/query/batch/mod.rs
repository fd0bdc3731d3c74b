//! Batched queries.
//!
//! A batch is sorted along a Hilbert curve and split into tasks. Neighboring queries then find the
//! same BVH nodes in the cache, and can share one traversal as a packet (as in packet ray tracing).
//! Grouping affects only the cost: every result is decided by the same tests as in a single query.

mod candidates;
mod casts;
mod nearest;
mod overlaps;
mod staging;
mod workspace;

pub(crate) use workspace::Workspaces;
