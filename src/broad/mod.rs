//! Broad phases: finding the pairs of bodies whose bounds overlap.
//!
//! `workspace` picks one of `grid`, `tree` and `brute`. Each copies the bodies into a `table`,
//! tests them a block at a time, and passes batches of candidate pairs to a [`Sink`]. A block is 16
//! values, one for each SIMD lane.

mod bodies;
mod brute;
mod budget;
mod built_in;
mod check;
pub(crate) mod curve;
mod filter;
mod gather;
mod grid;
mod hits;
pub(crate) mod layers;
mod output;
pub(crate) mod pair_sort;
mod plug_in;
pub(crate) mod rank_sort;
mod records;
#[cfg(feature = "serde")]
mod saved;
mod search;
pub(crate) mod sort;
mod strategy;
mod table;
mod tree;
mod workspace;

pub use bodies::{Bodies, MAX_BODIES};
pub(crate) use bodies::{RowLayout, Sets};
pub(crate) use budget::Budget;
pub(crate) use built_in::Method;
pub use built_in::{BruteForce, Grid, Quadtree, RTree};
pub(crate) use filter::{Filter, LABEL_INDEX, PASSIVE};
pub(crate) use gather::Gather;
pub(crate) use hits::{BATCH, CandidateBatch, Sink};
pub(crate) use output::Output;
pub use plug_in::{Bounds, BroadPhase, DEFAULT_PAIR_LIMIT, Pair, PairList};
pub(crate) use plug_in::{BoundsColumns, push_pairs};
pub(crate) use records::Records;
pub(crate) use search::PairSearch;
pub use strategy::Strategy;
pub(crate) use table::EdgeBlock;
pub(crate) use workspace::Workspace;
