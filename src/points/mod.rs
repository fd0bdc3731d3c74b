//! The search for points that share a cutoff, and for their nearest neighbors.
//!
//! ```text
//! columns -> check -> sort into rows of blocks -> each block's candidates -> a sum, batches or lists
//! ```

mod block;
mod candidates;
mod columns;
mod compress;
mod cutoff;
mod engine;
mod index;
mod input;
mod lists;
mod near;
mod nearest;
mod neighbors;
mod ranking;
mod real;
mod results;
mod rows;
mod search;
mod sort;
mod space;
mod sum;
mod sweep;
mod tree;
mod verlet;
mod worker;

pub(crate) use engine::Searcher;
pub(crate) use index::Settings;
pub use near::NearPoints;
pub(crate) use neighbors::SpatialLists;
pub use neighbors::{Neighbor, Neighbors};
pub use results::{Nearest, NeighborLists, PairBatch, PointNeighbor, PointPair, PointStats};
pub use search::{Coordinate, PointSearch};
pub(crate) use space::{Period, Space};
