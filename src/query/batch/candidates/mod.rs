//! The candidate bodies of a packet of neighboring queries, in structure-of-arrays form.
//!
//! One BVH traversal serves the whole packet, and each query is then tested against all the
//! candidates with SIMD. Those tests give only conservative bounds on distance, with a margin for
//! rounding. The cases that the bounds cannot decide go to the exact tests.

pub(super) mod list;
mod overlap;
pub(super) mod rank;
