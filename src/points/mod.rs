//! Fixed-radius and k-nearest-neighbor search among points in 2D or 3D.
//!
//! A fixed-radius search sorts the points into a cell list (`rows`), whose rows are cut into blocks
//! of eight points, one in each SIMD lane. For each block, `sweep` finds the candidates: the points
//! within the cutoff of the block's bounding box. The kernels then test the whole block against one
//! candidate at a time. With a skin, Verlet lists (`verlet`) keep the candidates from step to step.
//! A k-nearest search (`nearest`) takes its candidates from a k-d tree (`tree`) instead.
//!
//! Throughout, the *queries* are the points whose neighbors are wanted, and the *targets* are the
//! points among which they are sought. The two may be the same set.
//!
//! ```text
//! columns -> check -> cell list of blocks -> each block's candidates -> a sum, batches or lists
//! ```

mod block;
mod candidates;
mod columns;
mod cutoff;
mod engine;
mod index;
mod input;
mod lists;
mod near;
mod nearest;
mod neighbors;
mod pairs;
mod ranking;
mod real;
mod results;
mod rows;
mod search;
mod sort;
mod space;
mod spacing;
mod sum;
mod sweep;
mod tree;
mod verlet;
mod worker;

pub use engine::Coordinate;
pub(crate) use engine::Searcher;
pub(crate) use index::Settings;
pub(crate) use lists::CsrLists;
pub use near::NearPoints;
pub use neighbors::{NearPair, Neighbor, Neighbors};
pub(crate) use pairs::PairBuffers;
pub use results::{Nearest, NeighborLists, PairBatch, PointNeighbor, PointPair, PointStats};
pub use search::PointSearch;
pub(crate) use space::{Period, Space};
