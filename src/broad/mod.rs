//! Broad phases: finding the pairs of bodies whose bounds overlap.

mod bodies;
mod brute;
mod built_in;
mod check;
pub(crate) mod curve;
mod filter;
mod gather;
mod grid;
mod hits;
pub(crate) mod layers;
mod output;
mod plug_in;
#[cfg(feature = "serde")]
mod saved;
mod search;
pub(crate) mod sort;
mod strategy;
mod table;
mod tree;

pub use bodies::{Bodies, MAX_BODIES};
pub(crate) use bodies::{RowLayout, Sets};
pub(crate) use built_in::Method;
pub use built_in::{BruteForce, Grid, Quadtree, RTree};
pub(crate) use filter::{Filter, LABEL_INDEX, PASSIVE};
pub(crate) use gather::Gather;
pub(crate) use hits::{BATCH, CandidateBatch};
pub(crate) use output::Output;
pub use plug_in::{Bounds, BroadPhase, DEFAULT_PAIR_LIMIT, Pair, PairList};
pub(crate) use plug_in::{BoundsColumns, push_pairs};
pub(crate) use search::{Budget, PairSearch, Sink, Workspace};
pub use strategy::Strategy;
pub(crate) use table::{EdgeBlock, Records};
